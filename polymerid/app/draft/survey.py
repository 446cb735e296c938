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
from polymerid.survey.samples.sheets import Sheet, Sheets, load_sheet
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
            self.found, self.table = self._laid_out(choices.edits)
        except InputError as error:  # A folder was added that does not fit the levels.
            self.choices = replace(choices, edits=replace(choices.edits, levels=[]))
            self.found, self.table = self._laid_out(self.choices.edits)
            self.found = self.found._replace(fault=f"“Folder levels” were cleared. {error}")

    def _reading_with(self, of_files: list[Sheet]) -> Reading:
        """With these, if any, in place of the user's own sheets that have a row for each file."""
        own = self.reading.sheets
        kept = [sheet for sheet in own.sheets if not (of_files and sheet.lists_files)]
        return self.reading._replace(sheets=own._replace(sheets=kept + of_files))

    def _laid_out(self, edits: Edits) -> tuple[Found, SampleTable]:
        dropped = self.out / "sheets" / edits.sheet_of_files
        reading = self._reading_with(load_sheet(dropped) if dropped.is_file() else [])
        levels = self.counted_levels if edits.levels is None else tuple(edits.levels)
        found = find_samples(reading, levels)
        table = SampleTable(found.rows, found.parts, levels, edits)
        return found, table.with_late_fractions_joined().with_added_rows_joined().tidied()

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
        self._change_layout(edits, "the folder levels")

    def _change_layout(self, edits: Edits, words: str) -> None:
        found, table = self._laid_out(edits)
        self.change(table, words)
        self.found = found

    def undo(self, revision: str) -> None:
        if revision != self.revision:
            raise InputError("The table was changed in another tab, so nothing was undone.")
        if not self.choices.undoable:
            raise InputError("There is nothing to undo.")
        *undoable, (_, edits) = self.choices.undoable
        found, table = self._laid_out(edits)
        self.choose(edits=table.edits, undoable=undoable)
        self.found, self.table = found, table

    def try_sheet_of_files(self, sheet: Sheet) -> dict[str, int]:
        """How many files it would describe, and how many it would put in other samples."""
        found = find_samples(self._reading_with([sheet]), self.table.levels)
        if not any(used is sheet for used in found.sheets):
            raise InputError(found.fault)
        before, after = (own.sample_of_members() for own in (self.found, found))
        is_moved = after.reindex(before.index).fillna(before) != before
        return {
            "described": int((found.details != "").any(axis=1).sum()),
            "moved": int(is_moved.sum()),
        }

    def use_sheet_of_files(self, sheet: Sheet) -> None:
        self.try_sheet_of_files(sheet)
        saved = self._save(sheet.cells, "dropped")
        self._change_layout(replace(self.table.edits, sheet_of_files=saved.name), sheet.name)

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
        own = found.sheets
        if table.edits.sheet_of_files:  # Undo brings back the one whose place it took.
            own = [sheet for sheet in own if not sheet.lists_files]
            own += [sheet for sheet in sheets.sheets if sheet.lists_files]
        self.choose(
            sheets=list(map(self._lasting, own)),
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
            "sheet_fault": found.fault,
            "sheet_files": list(self.reading.sheet_files),
            "levels": table.levels,
            "suggested_levels": suggest_levels(list(found.members["folder"].unique())),
            "folders": [folder for folder in folders if folder],
            "refused": [failure._asdict() for failure in inventory.refused],
            "notes": ([] if fault else notes_on(table, found)) + found.notes,
        }
