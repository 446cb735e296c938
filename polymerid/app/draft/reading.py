"""What the Samples step needs to know of a survey's files. No model is needed to read them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from polymerid.errors import InputError
from polymerid.io import ReadOptions
from polymerid.io.reader import OnProgress
from polymerid.maps.analysed import AnalysedMap, unanalysed
from polymerid.storage.folders import visible
from polymerid.survey import store
from polymerid.survey.particles.inputs import Inputs, take_sheets
from polymerid.survey.particles.table import Inventory
from polymerid.survey.samples.sample import SamplesError
from polymerid.survey.samples.sheets import Sheets, is_sample_sheet

_MOST_LISTED = 10


class Reading(NamedTuple):
    """A survey's scans, all else that lies among them, and its sheets.

    Attributes:
        fault: Why the sheets could not be loaded. There are then none.
        sheet_files: The content of the sheets at the top, by name, so that a faulty one can be
            taken into the table even if it came in a zip.
        is_stored: Whether it is that of the results, whose particles have been identified.
    """

    scans: pd.DataFrame
    inventory: Inventory
    sheets: Sheets
    fault: str
    sheet_files: dict[str, bytes]
    is_stored: bool


def read_files(
    paths: list[Path], sheets: list[Path] | None, options: ReadOptions, on_progress: OnProgress
) -> Reading:
    """Read the spectra, to find copies and faulty files. `sheets` replace the folder's own."""
    maps: list[AnalysedMap] = []
    with Inputs(paths) as inputs:
        sheet_files = {
            Path(source.path).name: Path(source.path).read_bytes()
            for source in inputs.listing.sources
            if "/" not in source.file.removeprefix(inputs.wrapper) and is_sample_sheet(source.path)
        }
        try:
            taken, fault = take_sheets(inputs, sheets), ""
        except SamplesError as error:
            taken, fault = take_sheets(inputs, []), str(error)
        batches = inputs.batches(options, on_progress, lambda cube: maps.append(unanalysed(cube)))
        spectra, refused = sum(map(len, batches)), inputs.refused
        if not (spectra or maps):
            lines = ["No spectrum could be read.", *map(str, refused[:_MOST_LISTED])]
            if len(refused) > _MOST_LISTED:
                lines.append(f"And {len(refused) - _MOST_LISTED:,} more.")
            raise InputError("\n".join(lines))
        return Reading(inputs.scans(maps), inputs.inventory(), taken, fault, sheet_files, False)


def stored_reading(folder: Path, sheets: list[Path] | None) -> Reading:
    """That of a results folder. With no `sheets`, they are those that it was counted with."""
    _, particles, samples = store.read_run(folder)
    own = samples.sheets.refreshed() if sheets is None else samples.sheets.given(sheets)
    return Reading(particles.scans, particles.inventory, own, "", {}, True)


def files_stamp(paths: Sequence[Path], but: Path) -> int:
    """Changes when a file or folder under `paths` comes or goes, or a file is written."""
    entries = [entry for path in paths if path.exists() for entry in visible(path)]
    stamps = [
        (entry.path, entry.kind == "file" and Path(entry.path).stat().st_mtime_ns)
        for entry in entries
        if not Path(entry.path).is_relative_to(but)
    ]
    return hash(tuple(stamps))
