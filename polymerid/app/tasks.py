"""What the app's child processes do. Each task is a call or two of the library."""

from __future__ import annotations

import pkgutil
import time
from pathlib import Path
from typing import Any

import polymerid
from polymerid.app.draft.reading import Reading, read_files
from polymerid.app.worker import send
from polymerid.errors import DataUnavailableError
from polymerid.example import write_example
from polymerid.storage.files import locked
from polymerid.survey.results import read_results

_NO_LIBRARY = (
    "The default model cannot be made, because its library is not on this machine and cannot be "
    "downloaded."
)


class _Progress:
    def __init__(self, text: str) -> None:
        self._text, self._sent_at = text, 0.0

    def __call__(self, done: int, files: int, spectra: int) -> None:
        if time.monotonic() - self._sent_at > 0.1 or done == files:
            text = f"{self._text}. Files: {done:,} of {files:,}. Spectra: {spectra:,}."
            send("progress", {"text": text, "share": done / files if files > 1 else None})
            self._sent_at = time.monotonic()


def read(arguments: dict[str, Any]) -> Reading:
    paths, sheets, options = (arguments[name] for name in ("paths", "samples", "options"))
    return read_files(paths, sheets, options, _Progress("Reading"))


def example(arguments: dict[str, Any]) -> Reading:
    write_example(arguments["paths"][0])
    return read(arguments)


def identify(out: Path, arguments: dict[str, Any]) -> None:
    """Only the store is written, so that the review can start while the tables follow."""
    try:
        polymerid.analyse(
            **arguments,
            out=out,
            on_failure=lambda failure: None,  # The results list them.
            on_progress=_Progress("Identifying"),
            write=False,
        )
    except DataUnavailableError as error:
        raise DataUnavailableError(f"{_NO_LIBRARY} {error.__cause__ or error}") from None


def change_samples(out: Path, arguments: dict[str, Any]) -> None:
    """Only the samples are saved, and the tables follow later."""
    with locked(out):
        read_results(out, arguments["samples"], arguments["folders"] or "").save_samples()


def count(folder: Path) -> None:
    """Write the tables, figures and report. The results are not sent back to the server."""
    polymerid.count(folder)


def draw(folder: Path, particle: str, reference: str) -> bytes:
    """The PDF of a particle's figure, whose files also stay in figures/."""
    pdf, *_ = polymerid.draw_spectra(folder, particle, reference)
    return pdf.read_bytes()


def teach(*arguments: Any) -> Any:
    return pkgutil.resolve_name("polymerid.app.teaching:teach")(*arguments)
