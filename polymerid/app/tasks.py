"""What the app's child processes do. Each task is a call or two of the library."""

from __future__ import annotations

import pkgutil
import time
from pathlib import Path
from typing import Any, NamedTuple

import polymerid
from polymerid.app.draft import DraftSamples, draft_of, read_draft
from polymerid.app.worker import send
from polymerid.errors import DataUnavailableError, InputError
from polymerid.example import write_example
from polymerid.io import read_table
from polymerid.io.listing import Listing
from polymerid.storage.files import locked
from polymerid.survey import store
from polymerid.survey.results import read_results
from polymerid.survey.samples.levels import read_levels
from polymerid.survey.samples.sample import SamplesError
from polymerid.survey.samples.sheets import is_sample_sheet

_NO_LIBRARY = (
    "The default model cannot be made, because its library is not on this machine and cannot be "
    "downloaded."
)


class SheetFault(NamedTuple):
    """Why the files cannot be put into samples, and the sheets in which that can be mended."""

    message: str
    sheets: list[dict[str, Any]]


class _Progress:
    def __init__(self, text: str) -> None:
        self._text, self._sent_at = text, 0.0

    def __call__(self, done: int, files: int, spectra: int) -> None:
        if time.monotonic() - self._sent_at > 0.1 or done == files:
            text = f"{self._text}. Files: {done:,} of {files:,}. Spectra: {spectra:,}."
            send("progress", {"text": text, "share": done / files if files > 1 else None})
            self._sent_at = time.monotonic()


def draft(arguments: dict[str, Any]) -> DraftSamples | SheetFault:
    """With no `samples`, the folder's sheets are used. With an empty list, none is."""
    paths, sheets = arguments["paths"], arguments.get("samples")
    levels = read_levels(arguments.get("folders"))
    try:
        return read_draft(paths, sheets, levels, arguments["options"], _Progress("Reading"))
    except SamplesError as error:
        with Listing(paths) as listing:
            found = [source for source in listing.sources if is_sample_sheet(source.path)]
            top = min((source.file.count("/") for source in found), default=0)
            files = sheets or [Path(sheet.path) for sheet in found if sheet.file.count("/") == top]
            return SheetFault(str(error), list(map(_cells, files)))


def draft_again(folder: Path) -> DraftSamples:
    """The samples of stored results. Their spectra are not read."""
    _, particles, samples = store.read_run(folder)
    return draft_of(
        particles.scans, particles.inventory, samples.sheets.refreshed(), samples.levels
    )


def _cells(sheet: Path) -> dict[str, Any]:
    try:
        table = read_table(sheet, text=True).fillna("")
    except InputError:
        return {"name": sheet.name, "headings": ["sample"], "rows": []}
    return {"name": sheet.name, "headings": list(table), "rows": table.to_numpy().tolist()}


def example(arguments: dict[str, Any]) -> DraftSamples | SheetFault:
    write_example(arguments["paths"][0])
    return draft(arguments)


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


def teach(folder: Path, base: str | Path, candidate: Path) -> dict[str, Any]:
    return pkgutil.resolve_name("polymerid.app.teaching:teach")(folder, base, candidate)
