"""corrections.csv as the analyst typed it. Saving it again keeps its other rows and columns."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.failures import cause_of
from polymerid.io.listing import CORRECTIONS
from polymerid.io.names import find_column, printable_name
from polymerid.io.tables.opening import open_tables
from polymerid.storage.tables import csv_text

FILE = CORRECTIONS
COLUMNS = ("id", "polymer", "reviewer", "note", "counts as")
MAX_BYTES, MAX_COLUMNS = 200 * limits.MB, 200

_HEADINGS = {"id": ("id", "particle id", "particle"), "note": ("note", "notes", "comment")}
_SEPARATORS = ",;\t|"


class CorrectionFile(NamedTuple):
    """The file's `cells`, whose row `header` holds the headings. A row's label is its line."""

    cells: pd.DataFrame = pd.DataFrame([COLUMNS[:4]], index=[1], dtype="str")
    header: int = 1
    separator: str = ","

    @property
    def entries(self) -> pd.DataFrame:
        """The rows that give a polymer, with all of `COLUMNS`."""
        body, places = self.cells.loc[self.header + 1 :], _places(self.cells.loc[self.header])
        table = pd.DataFrame(
            {name: body.get(places.get(name), "") for name in COLUMNS}, dtype="str"
        )
        # A row that was typed with another separator has all its text in one cell.
        is_unsplit = table["id"].str.contains(rf"[{_SEPARATORS}]")
        return table[(table["polymer"] != "") | is_unsplit]

    def changed(self, ids: pd.Series, dropped: pd.Index, entries: pd.DataFrame) -> CorrectionFile:
        """With new `ids` on their lines, without the `dropped` lines, and with more entries."""
        cells = self.cells.copy()
        cells.loc[ids.index, _places(cells.loc[self.header])["id"]] = ids
        cells = cells.drop(index=dropped)
        for name in COLUMNS:
            if name not in _places(cells.loc[self.header]) and (entries[name] != "").any():
                cells.loc[self.header, cells.shape[1]] = name
        places = _places(cells.loc[self.header])
        added = pd.DataFrame({place: entries[name] for name, place in places.items()})
        cells = pd.concat([cells, added]).astype("str").fillna("")
        return self._replace(cells=cells.set_axis(pd.RangeIndex(1, len(cells) + 1)))

    def to_bytes(self) -> bytes:
        text = csv_text(self.cells, header=False, separator=self.separator)
        return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the BOM.


def read_correction_file(path: Path) -> CorrectionFile:
    """A file that is missing or blank has no entries."""
    try:
        if not path.exists():
            return CorrectionFile()
        size = path.stat().st_size
        limits.check_size(size, MAX_BYTES)
        if size < 1000 and not path.read_bytes().strip(b"\xef\xbb\xbf\r\n\t ,;"):
            return CorrectionFile()
        # Ids and notes hold spaces and commas, so only the headings can tell the separator.
        for separator in _SEPARATORS:
            for table in open_tables(str(path), separator):
                if found := _with_header(list(table.rows()), separator):
                    return found
        raise InputError("it needs a row with the headings 'id' and 'polymer'")
    except (InputError, OSError) as error:
        raise InputError(f"{printable_name(path)}: {cause_of(error)}.") from error


def _with_header(rows: list[list[str]], separator: str) -> CorrectionFile | None:
    for line, row in enumerate(rows[:50], start=1):
        if {"id", "polymer"} <= _places(row).keys():
            width = max(map(len, rows))
            if width > MAX_COLUMNS:
                raise InputError(f"it has over {MAX_COLUMNS} columns")
            padded = [cells + [""] * (width - len(cells)) for cells in rows]
            cells = pd.DataFrame(padded, pd.RangeIndex(1, len(rows) + 1), dtype="str")
            return CorrectionFile(cells, line, separator)
    return None


def _places(headings: Collection[str]) -> dict[str, int]:
    found = {name: find_column(headings, _HEADINGS.get(name, [name])) for name in COLUMNS}
    return {
        name: list(headings).index(heading)
        for name, heading in found.items()
        if heading is not None
    }
