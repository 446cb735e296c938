"""The cells of a dropped file, or of the clipboard."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from polymerid.app.draft.table import SampleTable
from polymerid.app.pasting.names import RowNames
from polymerid.errors import InputError
from polymerid.io.names import simplify
from polymerid.survey.samples.cells import read_quantity
from polymerid.survey.samples.headings import understand
from polymerid.survey.samples.meanings import find_columns
from polymerid.survey.samples.sheets import Sheet, read_cells, tabs_of, with_plain_numbers

_MOST_TITLE_LINES = 10


class Source(NamedTuple):
    """A table that the user brought, in a scratch file, and the cell at which it was pasted."""

    path: Path
    tab: str
    cells: pd.DataFrame
    has_headings: bool = True
    at: tuple[str, str] | None = None


def dropped(path: Path, table: SampleTable) -> Source:
    """Of a workbook, the tab that names the most samples."""
    tabs, faults, names = [], [], RowNames(table)
    for tab in tabs_of(path):
        try:
            tabs.append(Source(path, tab, read_cells(path, tab)))
        except InputError as error:
            faults.append(error)
    if not tabs:
        raise faults[0]
    return max(tabs, key=lambda source: names.best_column(source.cells)[1])


def as_sheet_of_files(source: Source, name: str) -> Sheet | None:
    """None unless it has a row for each file."""
    try:
        columns = find_columns(source.cells)
    except ValueError:
        return None
    if "member" not in columns:
        return None
    return Sheet(name, None, "", with_plain_numbers(source.cells, columns, source.path, source.tab))


def pasted(
    text: str, at: tuple[str, str] | None, has_headings: bool | None, table: SampleTable, path: Path
) -> Source:
    """Write the clipboard's cells to `path`, as a table that the sheet reader cannot mistake."""
    lines = list(csv.reader(io.StringIO(text.rstrip("\r\n"), newline=""), "excel-tab"))
    block = pd.DataFrame(lines, dtype="str").fillna("").map(str.strip)
    if not (block != "").any(axis=None):
        raise InputError("There is nothing to paste.")
    if block.shape[1] == 1:  # It may be the text of a CSV file.
        path.write_text(text, "utf-8")
        with suppress(InputError):
            source = dropped(path, table)
            if source.cells.shape[1] > 1 and _known_headings(source.cells.columns, table):
                return source._replace(at=at)
    if has_headings is not False:
        block = block[_line_of_headings(block, table) :]
    if has_headings is None:
        has_headings = _starts_with_headings(block, table)
    numbered = [f"column {place + 1}" for place in block]
    headings = (
        list(block.iloc[0].where(block.iloc[0] != "", numbered)) if has_headings else numbered
    )
    body = block[int(has_headings) :].set_axis(headings, axis=1)
    # With a filled cell at each end, no line is passed over as empty, or as a title or remark.
    line = range(len(body))
    framed = pd.concat([pd.Series(line, body.index, name="_line"), body], axis=1)
    framed.assign(_end=line).to_csv(path, sep="\t", index=False)
    cells = read_cells(path, "").reindex(columns=headings, fill_value="")
    return Source(path, "", cells, has_headings, at)


def _known_headings(texts: Iterable[str], table: SampleTable) -> int:
    known = set(map(simplify, table.headings))
    return sum(bool(understand(text).role or simplify(text) in known) for text in set(texts))


def _line_of_headings(block: pd.DataFrame, table: SampleTable) -> int:
    """A whole tab may have been copied, with its title."""
    counts = [
        0 if any(map(is_quantity, line)) else _known_headings(line, table)
        for line in block[:_MOST_TITLE_LINES].to_numpy()
    ]
    return counts.index(max(counts)) if max(counts) > 1 else 0


def _starts_with_headings(block: pd.DataFrame, table: SampleTable) -> bool:
    names, first = RowNames(table), block.iloc[0]
    column, matches = names.best_column(block)
    if (matches and names.rows_named(first[column])) or any(map(is_quantity, first)):
        return False
    return bool((matches and len(first) > 1) or _known_headings(first, table))


def is_quantity(text: str) -> bool:
    try:
        read_quantity(text, "")
    except ValueError:
        return False
    return True
