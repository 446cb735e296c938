"""Reading a table with one spectrum in each row, as a stream."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import compress, takewhile

import numpy as np
import pyarrow as pa

from polymerid.errors import InputError
from polymerid.io import names
from polymerid.io.blocks import Block
from polymerid.io.dialect import is_number, parse_number
from polymerid.io.layouts.detection import Head, RowLayout, cell_at, describes_columns
from polymerid.io.layouts.end_points import continues_spectrum
from polymerid.io.layouts.positions import UNHEADED, position_headings
from polymerid.io.tables.opening import Grid, Table
from polymerid.io.units import terms
from polymerid.io.units.declarations import read_declarations
from polymerid.threads import in_order

_FEW_VALUES = 3  # A remark under a table can hold a number or two.
_SUBHEADINGS = 3
_NO_HEADING = re.compile(r"#?|Unnamed: \d+|\.{3}\d+")  # The last two are pandas' and R's.

_Parsed = tuple[int, Grid, np.ndarray, dict[int, int]]


def read_rows(table: Table, head: Head, layout: RowLayout) -> Iterator[Block]:
    declared = read_declarations(head.rows[: layout.line])
    header = layout.header
    note_columns = np.setdiff1d(np.arange(len(header)), layout.columns).tolist()
    corner = terms.parse_unit(header[0]) if 0 in note_columns else None
    subheadings = _subheadings(head, layout)
    stated = _stated_unit(subheadings, layout)
    count, unheaded = 0, dict[str, int]()
    for above, grid, values, text in _parsed_grids(table, layout.columns):
        skipped = layout.line + 1 + len(subheadings) - above
        if skipped >= len(grid.widths):
            continue
        keep, problems = _check_rows(grid, layout, values, text, above)
        keep[: max(skipped, 0)] = False
        columns = {header[column]: grid.column(column) for column in reversed(note_columns)}
        if 0 in note_columns:
            keep &= [not names.TOTAL.fullmatch(cell) for cell in columns[header[0]]]
        rows = np.flatnonzero(keep)
        if not len(rows):
            continue
        notes = {name: list(compress(cells, keep)) for name, cells in reversed(columns.items())}
        if not count:
            _check_headings(layout, grid.row(rows[0]), values[rows[0]])
            unheaded = _unheaded_positions(header, note_columns, grid.row(rows[0]))
        notes |= {name: list(compress(grid.column(at), keep)) for name, at in unheaded.items()}
        yield Block(
            layout.axis,
            values if keep.all() else values[rows],
            table.format,
            table.place("spectra in rows"),
            layout.axis_unit or declared.axis_unit,
            declared.unit or corner or stated,
            notes=notes,
            problems={
                int(rows.searchsorted(row)): why for row, why in problems.items() if keep[row]
            },
            first=count,
        )
        count += len(rows)
    if not count:
        raise InputError("it has a header of wavenumbers, but no spectra under it")


def _unheaded_positions(header: list[str], notes: list[int], cells: list[str]) -> dict[str, int]:
    """The columns of x and y, if just two columns of numbers have no heading, as in LabSpec."""
    bare = [
        at for at in notes if _NO_HEADING.fullmatch(header[at]) and is_number(cell_at(cells, at))
    ]
    if len(bare) != 2 or position_headings([header[at] for at in notes]):
        return {}
    return dict(zip(UNHEADED, bare, strict=True))


def _parsed_grids(table: Table, columns: np.ndarray) -> Iterator[_Parsed]:
    """While the caller uses one grid, another thread parses the next, if Arrow may use two."""

    def parse(placed: tuple[int, Grid]) -> _Parsed:
        above, grid = placed
        return above, grid, *grid.numbers(columns)

    return in_order(parse, table.grids(), 1) if pa.cpu_count() > 1 else map(parse, table.grids())


def _subheadings(head: Head, layout: RowLayout) -> list[list[str]]:
    """The rows right under the header that give the columns' units, types or roles."""
    naming = names.find_column(layout.header, (*names.ID_NAMES, *names.SAMPLE_NAMES))
    notes = np.setdiff1d(np.arange(len(layout.header)), layout.columns).tolist()
    name_column = layout.header.index(naming) if naming else next(iter(notes), 0)

    def is_subheading(row: list[str]) -> bool:
        cells = _under_wavenumbers(row, layout)
        if any(map(is_number, cells)):
            return False
        name = cell_at(row, name_column)
        calls_itself_units = names.find_column([name, *row[:1]], names.UNIT_NAMES)
        worded = any(parse_number(cell) is None for cell in cells)
        dashed = describes_columns([name, *cells])
        return bool(calls_itself_units or worded or dashed)

    return list(takewhile(is_subheading, head.rows[layout.line + 1 :][:_SUBHEADINGS]))


def _under_wavenumbers(row: list[str], layout: RowLayout) -> set[str]:
    return {row[column] for column in layout.columns.tolist() if column < len(row)}


def _stated_unit(subheadings: list[list[str]], layout: RowLayout) -> str | None:
    """The unit that a row gives under every wavenumber, such as %T."""
    rows = (_under_wavenumbers(row, layout) for row in subheadings)
    units = (terms.parse_unit_or_symbol(*cells) for cells in rows if len(cells) == 1)
    return next(filter(None, units), None)


def _check_headings(layout: RowLayout, cells: list[str], values: np.ndarray) -> None:
    """Refuse a column among or beside the values whose wavenumber heading is damaged."""
    first, last = layout.columns[[0, -1]]
    nearby = np.arange(max(first - 1, 0), min(last + 2, len(cells), len(layout.header)))
    for column in np.setdiff1d(nearby, layout.columns).tolist():
        heading, cell, inwards = layout.header[column], cells[column], -1 if column > last else 1
        if first < column < last:
            damaged = is_number(cell) and not names.find_column([heading], names.NOTE_NAMES)
        else:
            damaged = continues_spectrum(heading, cell, layout.axis[::inwards], values[::inwards])
        if damaged:
            raise InputError(f"column {column + 1} is headed {heading!r}, not by a wavenumber")


def _check_rows(
    grid: Grid, layout: RowLayout, values: np.ndarray, text: dict[int, int], above: int
) -> tuple[np.ndarray, dict[int, str]]:
    """Which rows are meant as spectra, not blanks, remarks or headers; and why any is damaged."""
    width, middle = len(layout.header), values.shape[1] // 2
    keep, problems = grid.widths > 1, {}
    doubtful = (grid.widths != width) | np.isnan(values[:, middle])
    doubtful |= values[:, middle] == layout.axis[middle]
    doubtful[list(text)] = True
    for row in np.flatnonzero(doubtful & keep).tolist():
        known = np.count_nonzero(np.isfinite(values[row]))
        if known > _FEW_VALUES and grid.widths[row] == width and row not in text:
            keep[row] = not np.array_equal(values[row], layout.axis)
            continue
        cells, line = grid.row(row), above + row + 1
        cut = grid.cut_short and row == len(values) - 1 and known > 0
        if known <= _FEW_VALUES and not cut:
            described = len(cells) - cells.count("") > 1 and not known and row not in text
            keep[row] = described and len(cells) == width
        elif len(cells) <= layout.columns[-1] or any(cells[width:]):
            ending = ": the file seems truncated" if cut else ""
            problems[row] = f"line {line} has {len(cells)} cells, the header {width}{ending}"
        elif row in text:
            problems[row] = f"line {line} has {cells[text[row]]!r} where a number belongs"
    return keep, problems
