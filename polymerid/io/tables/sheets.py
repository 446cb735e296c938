"""Ordinary tables, such as label and sample sheets, as people save them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.dialect import MISSING, find_marks, is_number, parse_number
from polymerid.io.failures import cause_of
from polymerid.io.names import TOTAL, printable_name
from polymerid.io.tables.opening import Table, open_tables

_SENTENCE = re.compile(r": | \S+ .*[^\d ]")  # More than a name, such as "Field blank 2".


def read_table(
    path: str | Path, *, text: bool = False, names: Sequence[str] | None = None, tab: str = ""
) -> pd.DataFrame:
    """Read a text, Excel or Parquet table, without its titles, footers and empty rows.

    Args:
        path: The file. Of a workbook, the first sheet that holds a table is read.
        text: Keep every cell as text, so that "007" and "NA" stay. Otherwise a column of numbers
            becomes numbers, however they are spelled, and "NA" and the like are missing.
        names: The headings of a table that has none.
        tab: The name of the sheet of a workbook to read, if not that first one.

    Raises:
        InputError: The file is missing, damaged or ambiguous.
    """
    try:
        limits.check_size(Path(path).stat().st_size, limits.WHOLE_FILE_BYTES)
        table, rows = _first_table(str(path), tab)
        headings, columns = _columns(rows, names)
        if text:
            cells = [pd.Series([c or None for c in column], dtype="str") for column in columns]
        else:
            cells = _typed(table, dict(zip(headings, columns, strict=True)))
    except (InputError, OSError) as error:
        raise InputError(f"{printable_name(path)}: {cause_of(error)}") from error
    return pd.DataFrame(dict(zip(headings, cells, strict=True)))


def _first_table(path: str, tab: str) -> tuple[Table, dict[int, list[str]]]:
    """The first sheet with two columns and rows, else with anything; its filled rows by line."""
    fallback = None
    for table in open_tables(path):
        if tab and table.sheet != tab:
            continue
        rows = {line: row for line, row in enumerate(table.rows(), 1) if any(row)}
        if sum(_filled(row) > 1 for row in rows.values()) > 1:
            return table, rows
        fallback = fallback or (rows and (table, rows))
    if not fallback:
        raise InputError("the file is empty")
    return fallback


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _reach(row: list[str]) -> int:
    return next(place for place in range(len(row), 0, -1) if row[place - 1])


def _columns(
    rows: dict[int, list[str]], names: Sequence[str] | None
) -> tuple[list[str], list[list[str]]]:
    lines = list(rows)
    usual = Counter(map(_filled, rows.values())).most_common()
    filled = max(usual, key=lambda entry: (entry[0] > 1, entry[1], entry[0]))[0]
    top = _header_place([rows[line] for line in lines], filled)
    header = list(names) if names is not None else rows[lines[top]]
    lines = [line for line in lines[top + (names is None) :] if rows[line] != header]
    lines = _without_footer(lines, rows, filled)

    if lines and all(len(rows[line]) == len(header) + 1 and rows[line][-1] for line in lines):
        header = ["", *header]  # R leaves out the heading of its row names.
    for line in lines:
        if _reach(rows[line]) > len(header):
            raise InputError(
                f"line {line} has {_reach(rows[line])} cells, but the header has {len(header)}; "
                "put quotes around a cell that holds the separator"
            )
    body = [rows[line] + [""] * (len(header) - len(rows[line])) for line in lines]
    columns = [[row[place] for row in body] for place in range(len(header))]
    used = [place for place, name in enumerate(header) if name or any(columns[place])]
    headings = [header[place] or f"Unnamed: {place}" for place in used]
    if repeated := [name for name, count in Counter(headings).items() if count > 1]:
        raise InputError(f"more than one column is called {repeated[0]!r}")
    return headings, [columns[place] for place in used]


def _header_place(rows: list[list[str]], filled: int) -> int:
    """The first row about as full as the body, passing over titles set apart by lone cells."""
    for place, row in enumerate(rows):
        following = rows[place + 1 : place + 2]
        narrower = following and _reach(row) + 1 < _reach(following[0])
        heads_nothing = following and filled > 1 and len(following[0]) == 1
        full = _filled(row) >= min(filled, max(2, filled - 1))
        outdone = following and row[0] and _filled(row) < filled == _filled(following[0])
        outdone = outdone and not any(map(is_number, following[0]))
        if full and not (narrower or heads_nothing or outdone or row[0].startswith("# ")):
            return place
    return 0


def _without_footer(lines: list[int], rows: dict[int, list[str]], filled: int) -> list[int]:
    """Drop comments, and last rows that are totals or a lone remark."""
    if filled == 1:
        return lines
    lines = [line for line in lines if _filled(rows[line]) > 1 or not rows[line][0].startswith("#")]
    while lines:
        last = rows[lines[-1]]
        apart = len(lines) > 1 and lines[-1] > lines[-2] + 1
        remark = _filled(last) == 1 and (apart or len(last) == 1 or _SENTENCE.search(last[0]))
        if not (remark or TOTAL.fullmatch(last[0])):
            break
        lines.pop()
    return lines


def _typed(table: Table, columns: dict[str, list[str]]) -> list[pd.Series]:
    parsed = {heading: list(map(parse_number, cells)) for heading, cells in columns.items()}
    numeric = {heading: columns[heading] for heading in columns if None not in parsed[heading]}
    grouping = _thousands_mark(table, numeric)
    typed = []
    for heading, cells in columns.items():
        if heading not in numeric:
            words = [None if cell.casefold() in MISSING else cell for cell in cells]
            typed.append(pd.Series(words, dtype="str"))
            continue
        numbers = [parse_number(cell, grouping) for cell in cells] if grouping else parsed[heading]
        whole = all(cell.lstrip("+-").isdecimal() and len(cell) < 16 for cell in cells)
        typed.append(pd.Series(np.array(numbers).astype(np.int64 if whole else np.float64)))
    return typed


def _thousands_mark(table: Table, numeric: dict[str, list[str]]) -> str:
    """The mark that the table's numbers prove to group thousands. An unproved comma is an error."""
    if table.format != "text" or not any("," in "".join(cells) for cells in numeric.values()):
        return ""
    decimal, grouping = find_marks(sorted({cell for cells in numeric.values() for cell in cells}))
    if not decimal and table.dialect.separator != ";":
        heading, cell = next((h, c) for h, cells in numeric.items() for c in cells if "," in c)
        raise InputError(
            f"{cell!r} in column {heading!r} could be {cell.replace(',', '')} or "
            f"{cell.replace(',', '.')}; write it without the comma"
        )
    return grouping
