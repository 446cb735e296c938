"""A survey at the Samples step: its files have been read, and its samples can be changed."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from polymerid.app.draft import DraftSamples
from polymerid.app.settings import settings_of
from polymerid.app.tasks import SheetFault
from polymerid.app.workspace import Workspace, results_of, unused_path
from polymerid.errors import InputError
from polymerid.io.names import printable_name
from polymerid.storage.tables import write_table
from polymerid.survey.samples.levels import read_levels
from polymerid.survey.samples.rows import read_rows
from polymerid.survey.samples.sample import SamplesError
from polymerid.survey.samples.sheets import Sheets
from polymerid.survey.samples.wholes import gather_samples

Grid = dict[str, Any]  # A sheet's `headings`, and its `rows` of texts.


@dataclass
class DraftSurvey:
    """What was read, and what the run will be given.

    Attributes:
        arguments: For `analyse`. An empty list of `samples` means that the folder's is not used.
        out: The results folder, once there is one.
        is_identified: Whether `out` holds these very files, so that counting is enough.
    """

    workspace: Workspace
    arguments: dict[str, Any]
    out: Path | None
    found: DraftSamples | SheetFault
    is_identified: bool = False
    key: str = field(default_factory=lambda: secrets.token_hex(8))

    def results_folder(self) -> Path:
        name = self.arguments["paths"][0].stem
        self.out = self.out or results_of(self.workspace.new_survey(name))
        return self.out

    def describe(self) -> dict[str, Any]:
        about = {
            "key": self.key,
            "paths": list(map(printable_name, self.arguments["paths"])),
            "out": self.out and printable_name(self.out),
        }
        found = self.found
        if isinstance(found, SheetFault):
            return about | {"fault": found._asdict()}
        return about | {
            "sheet": _grid(found.samples),
            "parts": found.parts.to_dict("list"),
            "refused": found.refused,
            "notes": found.notes,
            "is_identified": self.is_identified,
            "settings": settings_of(self.arguments),
        }

    def chosen(self, sheet: Grid, samples: list[str]) -> dict[str, Any]:
        """The `samples` and `folders` that say what the user chose for each row and each part."""
        found = self.found
        given = {name: self.arguments.get(name) for name in ("samples", "folders")}
        if isinstance(found, SheetFault):
            raise InputError(found.message)
        table, is_unmoved = _table(sheet), samples == list(found.parts["sample"])
        if sheet == _grid(found.samples) and is_unmoved and given["samples"] != []:
            return given
        by_folders = ["sample", "fraction of", *read_levels(given["folders"])]
        is_as_folders = _grid(table.filter(by_folders)) == _grid(found.samples.filter(by_folders))
        paths = [self.save(table, "samples")]
        file_sheet = found.file_sheet(samples)
        if file_sheet is not None:
            paths.append(self.save(file_sheet, "sheet-of-files"))
        try:
            gather_samples(read_rows(Sheets().given(paths).sheets).samples)
        except SamplesError as error:
            for path in paths:
                path.unlink()
            raise InputError(
                f"The table cannot be used:{str(error).partition('.csv:')[2]}"
            ) from None
        return {
            "samples": paths,
            "folders": given["folders"] if is_unmoved and is_as_folders else None,
        }

    def mended(self, sheets: list[Grid]) -> list[Path]:
        return [self.save(_table(sheet), "samples") for sheet in sheets]

    def save(self, table: pd.DataFrame, stem: str) -> Path:
        """Write a sheet under a new name, because earlier results may use the earlier sheets."""
        path = unused_path(self.results_folder() / "sheets", stem, ".csv")
        write_table(table, path)
        return path


def _grid(table: pd.DataFrame) -> Grid:
    return {"headings": list(table), "rows": table.to_numpy().tolist()}


def _table(grid: Grid) -> pd.DataFrame:
    headings = [heading.strip() for heading in grid["headings"]]
    if any(len(row) != len(headings) for row in grid["rows"]):
        raise InputError("Each row needs a cell under each heading.")
    table = pd.DataFrame(grid["rows"], columns=headings, dtype="str")
    table = table.loc[:, (table.columns != "") | (table != "").any().to_numpy()]
    if table.columns.has_duplicates or "" in table:
        raise InputError("Each column needs a heading of its own.")
    return table
