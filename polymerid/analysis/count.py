"""`polymerid.count`: the tables, figures and report of a results folder. It needs no model."""

from __future__ import annotations

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Literal, get_args

from polymerid.errors import InputError
from polymerid.io.listing import RESULT_TABLES, Paths
from polymerid.reports.survey.figures import write_figures
from polymerid.reports.survey.methods import methods
from polymerid.reports.survey.page import write_report
from polymerid.storage.files import locked, write_text
from polymerid.storage.outputs import make_room_in, refuse_inputs
from polymerid.survey import settings, store
from polymerid.survey.results import Results, read_results
from polymerid.survey.samples.levels import Levels
from polymerid.survey.settings import By, SizeClasses

Missing = Literal["restore", "forget"]

REPORT, METHODS = "report.html", "methods.txt"


def count(
    folder: str | Path,
    *,
    samples: Paths | None = None,
    folders: Levels = None,
    by: By = None,
    size_classes: SizeClasses = None,
    missing: Missing | None = None,
    figures: bool = True,
) -> Results:
    """Write a results folder's tables, figures and report again. No spectrum is read.

    It applies the folder's corrections.csv, and reads the sample sheet again if it has changed.

    Args:
        samples: As for `analyse`. By default, as the folder was last counted.
        folders: Likewise.
        by: Likewise.
        size_classes: Likewise.
        missing: "restore" or "forget" the saved corrections that corrections.csv has lost.
        figures: As for `analyse`.
    """
    if missing not in (None, *get_args(Missing)):
        raise InputError(f"missing must be 'restore' or 'forget', not {missing!r}.")
    folder = Path(folder).expanduser()
    store.require(folder)
    with locked(folder):
        results = read_results(folder, sheet_paths(samples), folders)
        refuse_inputs(written_files(folder), results.survey.samples.sheets.paths)
        results = results.with_saved_counting(by, size_classes)
        corrections = results.corrections.remembered()
        if missing:
            corrections = corrections.with_missing(restored=missing == "restore")
        return write_results(replace(results, corrections=corrections), figures)


def write_results(results: Results, figures: bool) -> Results:
    """Write all but the store. The results then have a note on any edited file that was kept."""
    folder = results.folder
    notes = make_room_in(folder, written_files(folder))
    results.write_tables()
    write_text(methods(results).text, folder / METHODS)
    write_report(results, folder / REPORT)
    notes += write_figures(results, figures)
    return results.with_notes(notes)


def written_files(folder: Path) -> list[Path]:
    """The files that `write_results` replaces, apart from the figures."""
    tables = [f"{name}.csv" for name in RESULT_TABLES]
    return [folder / name for name in (settings.FILE, REPORT, METHODS, *tables)]


def sheet_paths(samples: Paths | None) -> list[Path] | None:
    """The argument `samples` as a list. None leaves the choice of sheets to the folder."""
    paths = [samples] if isinstance(samples, str | PathLike) else samples or ()
    return [Path(path).expanduser() for path in paths] or None
