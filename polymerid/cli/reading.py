"""What the commands that read spectra share: options, progress and the report of failures."""

from __future__ import annotations

import re
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from rich.progress import Progress

    from polymerid.io import Failure

_PANEL = "Reading"
_QUIET_SECONDS = 1.0
_BAR_SECONDS = 0.1
_LOG_SECONDS = 5.0

Paths = Annotated[
    list[Path],
    typer.Argument(help="Files, folders or zips of spectra.", readable=False, show_default=False),
]
Unit = Annotated[
    Literal["absorbance", "transmittance", "reflectance"] | None,
    typer.Option(
        help="The unit of the values, for files that declare none or a plainly wrong one. "
        "Default: judged by the spectrum's shape.",
        case_sensitive=False,
        rich_help_panel=_PANEL,
    ),
]
AxisUnit = Annotated[
    Literal["cm-1", "um", "nm"] | None,
    typer.Option(
        help="The unit of the axis, for files that declare none. Default: judged by its range.",
        case_sensitive=False,
        rich_help_panel=_PANEL,
    ),
]
PixelSize = Annotated[
    float | None,
    typer.Option(
        help="The distance between a map's pixels, in µm. Default: what its file says.",
        metavar="UM",
        rich_help_panel=_PANEL,
    ),
]
Grid = Annotated[
    str | None,
    typer.Option(
        help="The columns and rows of maps whose files give no shape, such as 14x10. "
        "With none, spectra that could be pixels are particles.",
        metavar="COLUMNSxROWS|none",
        rich_help_panel=_PANEL,
    ),
]
LabelColumn = Annotated[
    str | None,
    typer.Option(
        help="The column of classes. Default: class, label, polymer or the like.",
        rich_help_panel=_PANEL,
    ),
]
SampleColumn = Annotated[
    str | None,
    typer.Option(
        help="The column that replicates share. Default: sample or the like.",
        rich_help_panel=_PANEL,
    ),
]
LabelSheet = Annotated[
    Path | None,
    typer.Option(help="A table that gives each file its class.", rich_help_panel=_PANEL),
]


def printable(text: object) -> str:
    """Text from users' files, without the control characters that a terminal would obey."""
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f\udc80-\udcff]", lambda found: ascii(found[0])[1:-1], str(text)
    )


class Reading(ExitStack):
    """Shows, on standard error, each file that fails and the progress of long work."""

    def __init__(self) -> None:
        super().__init__()
        self.failures: list[Failure] = []
        self._bar: Progress | None = None
        self._next_report = time.monotonic() + _QUIET_SECONDS

    def report(self, failure: Failure) -> None:
        self.failures.append(failure)
        print(f"Cannot use {printable(failure)}", file=sys.stderr)

    def advance(self, done: int, total: int, spectra: int) -> None:
        if time.monotonic() < self._next_report:
            return
        status = f"File {done:,} of {total:,}"
        status += f", {spectra:,} spectra so far" if spectra else ""
        if self._bar is None and sys.stderr.isatty():
            self._bar = self.enter_context(_progress_bar())
        if self._bar is None:
            print(status, file=sys.stderr)
            self._next_report = time.monotonic() + _LOG_SECONDS
        else:
            task = self._bar.task_ids[0]
            self._bar.update(task, description=status, completed=done, total=max(total, done + 1))
            self._bar.refresh()
            self._next_report = time.monotonic() + _BAR_SECONDS

    def finish(self) -> None:
        """End the command with status 1 if anything could not be read."""
        if count := len({failure.file for failure in self.failures}):
            files = "1 file" if count == 1 else f"{count:,} files"
            print(f"{files} could not be used, wholly or in part; see above.", file=sys.stderr)
            raise typer.Exit(1)


def _progress_bar() -> Progress:
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(
        console=Console(stderr=True),
        auto_refresh=False,  # `Reading.advance` redraws it, so it needs no thread.
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    bar.add_task("Reading")
    return bar
