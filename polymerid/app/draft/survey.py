"""A survey at the Samples step. Each change is saved before it is shown."""

from __future__ import annotations

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from polymerid.app.draft.choices import Choices
from polymerid.app.draft.found import Found, find_samples
from polymerid.app.draft.reading import Reading, files_stamp
from polymerid.app.draft.sheets import (
    as_sheets,
    check_sheets,
    fault_of,
    is_as_found,
    levels_that_hold,
    notes_on,
    uncounted,
)
from polymerid.app.draft.table import Edits, SampleTable
from polymerid.app.workspace import unused_path
from polymerid.errors import InputError
from polymerid.io.names import natural_order
from polymerid.storage.files import sha256
from polymerid.storage.tables import write_table
from polymerid.survey.samples.levels import Levels, read_levels, suggest_levels
from polymerid.survey.samples.rows import read_rows
from polymerid.survey.samples.sheets import Sheet, Sheets
from polymerid.survey.samples.tree import FolderTree

_MOST_UNDOABLE = 30


class DraftSurvey:
    """What was read, and what the user has made of it.

    Attributes:
        out: The results folder.
        key: What a page names with each change, so that it never changes another survey.
        counted_levels: The levels of folders that hold until others are chosen.
    """

    def __init__(
        self, out: Path, choices: Choices, reading: Reading, counted_levels: Levels
    ) -> None:
        self.out, self.choices, self.reading = out, choices, reading
        self.paths = list(reading.sheets.inputs)
        self._stamp = files_stamp(self.paths, but=out)
        self.key = hashlib.sha256(os.fsencode(out)).hexdigest()[:16]
        self.counted_levels = read_levels(counted_levels)
        try:
            self.found, self.table = self._laid_out(choices.edits, reading)
        except InputError as error:  # A folder was added that does not fit the levels.
            self.choices = replace(choices, edits=replace(choices.edits, levels=[]))
            self.found, self.table = self._laid_out(self.choices.edits, reading)
            self.found = self.found._replace(fault=f"“Folder levels” were cleared. {error}")

    def _laid_out(self, edits: Edits, reading: Reading) -> tuple[Found, SampleTable]:
        levels = self.counted_levels if edits.levels is None else tuple(edits.levels)
        found = find_samples(reading, levels)
        table = SampleTable(found.rows, found.parts, levels, edits)
        return found, table.with_added_rows_joined().tidied()

    @property
    def revision(self) -> str:
        """Changes with all that a page shows."""
        return hashlib.sha256(repr((self.choices, self._stamp)).encode()).hexdigest()[:16]

    @property
    def is_outdated(self) -> bool:
        """Whether its files, or the user's own sheets, have changed since they were read."""
        checksums = {sheet.path: sheet.checksum for sheet in self.reading.sheets.sheets}
        present = [path for path in checksums if path and path.exists()]
        is_edited = any(sha256(path) != checksums[path] for path in present)
        is_moved = self.choices.paths not in (None, self.paths)
        return is_edited or is_moved or files_stamp(self.paths, but=self.out) != self._stamp

    def choose(self, **choices: Any) -> None:
        chosen = replace(self.choices, **choices)
        chosen.write(self.out)
        self.choices = chosen

    def change(self, table: SampleTable, words: str) -> None:
        """Take a changed table. `words` say what undo would take back."""
        if table.edits != self.table.edits:
            undoable = [*self.choices.undoable, (words, self.table.edits)][-_MOST_UNDOABLE:]
            self.choose(edits=table.edits, undoable=undoable)
            self.table = table

    def set_levels(self, typed: list[str]) -> None:
        edits = replace(self.table.edits, levels=list(read_levels(typed)))
        found, table = self._laid_out(edits, self.reading)
        self.change(table, "the folder levels")
        self.found = found

    def undo(self, revision: str) -> None:
        if revision != self.revision:
            raise InputError("The table was changed in another tab, so nothing was undone.")
        if not self.choices.undoable:
            raise InputError("There is nothing to undo.")
        *undoable, (_, edits) = self.choices.undoable
        found, table = self._laid_out(edits, self.reading)
        self.choose(edits=table.edits, undoable=undoable)
        self.found, self.table = found, table

    def use_sheet_of_files(self, sheet: Sheet) -> None:
        """In place of any other with a row for each file."""
        sheets = [other for other in self.found.sheets if not other.lists_files]
        read_rows([*sheets, sheet])
        paths = [*map(self._lasting, sheets), self._save(sheet.cells, "sheet-of-files")]
        reading = self.reading._replace(sheets=self.reading.sheets.given(paths), fault="")
        found, table = self._laid_out(self.table.edits, reading)
        self.choose(sheets=paths)
        self.reading, self.found, self.table = reading, found, table

    def for_counting(self, counted: Sheets | None) -> dict[str, Any]:
        """The `samples` and `folders` that give the table. `counted` are the results' sheets."""
        table, found, sheets = self.table, self.found, self.reading.sheets
        if is_as_found(table, found) and (sheets.paths or not sheets.are_given):
            given = sheets.paths if sheets.are_given else None
            return {"samples": given, "folders": "/".join(table.levels)}
        tables, levels = as_sheets(table, found), levels_that_hold(table)
        check_sheets(tables, levels, table, found, self.reading)
        paths = [self._save(cells, stem) for stem, cells in tables.items()]
        earlier = [sheet.checksum for sheet in counted.sheets] if counted else []
        self.choose(
            sheets=list(map(self._lasting, found.sheets)),
            edits=replace(table.edits, levels=list(table.levels)),
            known=[earlier, list(map(sha256, paths))],
        )
        self.table = replace(table, edits=self.choices.edits)
        return {"samples": paths, "folders": "/".join(levels)}

    def _lasting(self, sheet: Sheet) -> Path:
        """A sheet that came in a zip, or whose file is gone, gets a copy."""
        return sheet.path if sheet.path and sheet.path.exists() else self._save(sheet.cells, "own")

    def _save(self, cells: pd.DataFrame, stem: str) -> Path:
        """Write a sheet under a new name, because earlier results may use the earlier sheets."""
        path = unused_path(self.out / "sheets", stem, ".csv")
        write_table(cells, path)
        return path

    def files_of(self, row: str) -> list[dict[str, Any]]:
        parts = self.found.parts.drop(columns="sample")
        return parts[[own == row for own in self.table.row_of_part]].to_dict("records")

    def describe(self) -> dict[str, Any]:
        table, found, inventory = self.table, self.found, self.reading.inventory
        held = found.parts[["spectra", "maps"]].groupby(table.row_of_part).sum().to_dict("index")
        left_out = uncounted(table, found)
        rows = [
            {
                "key": row,
                "cells": list(table.rows[row].values()),
                "closed": [name for name in table.headings if not table.is_open(row, name)],
                "faults": table.faults(row),
                "is_fraction": row in table.wholes,
                "fractions": len(table.fractions.get(row, ())),
                "holds": held.get(row),
                "is_unreadable": row in found.unreadable,
                "is_missing": row in left_out,
            }
            for row in table.order
        ]
        tree = FolderTree(inventory, found.members["name"])
        folders = sorted({tree.plain(folder) for folder in inventory.folders}, key=natural_order)
        fault = fault_of(table, found)
        return {
            "key": self.key,
            "revision": self.revision,
            "name": inventory.top,
            "headings": table.headings,
            "rows": rows,
            "undo": self.choices.undoable[-1][0] if self.choices.undoable else "",
            "fault": fault,
            "sheets": [sheet.name for sheet in found.sheets],
            "sheet_fault": found.fault,
            "sheet_files": list(self.reading.sheet_files),
            "levels": table.levels,
            "suggested_levels": suggest_levels(list(found.members["folder"].unique())),
            "folders": [folder for folder in folders if folder],
            "refused": [failure._asdict() for failure in inventory.refused],
            "notes": ([] if fault else notes_on(table, found)) + found.notes,
        }
