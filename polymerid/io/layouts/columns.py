"""Reading a table with one spectrum in each column, which is what instruments export."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from polymerid.errors import InputError
from polymerid.io import limits, names
from polymerid.io.blocks import Block, TextLayout
from polymerid.io.dialect import is_number
from polymerid.io.layouts.detection import (
    ColumnLayout,
    Head,
    cell_at,
    is_note_row,
    numbers_in_names,
)
from polymerid.io.layouts.end_points import SPREADSHEET_ERROR, damaged_end
from polymerid.io.tables.opening import Grid, Table
from polymerid.io.units import raman, terms
from polymerid.io.units.declarations import check_axis, read_declarations

_FOOTER_NUMBERS = 2  # Up to this many lines of numbers after a remark belong to the footer.
_COMMENT = re.compile(rf"(?!(?:{SPREADSHEET_ERROR.pattern})$)#")
_TWO_NUMBERS = re.compile(r"[\d.,]+[;|\s]+-?[\d.,]+([eE][+-]?\d+)?|[\d.]+,-?[\d.]+")
_WHOLE_NUMBER = re.compile(r"-?\d+([eE][+-]?\d+)?")


@dataclass
class _Body:
    """The rows of numbers, the text beside them, and the rows of text among and under them."""

    parts: list[np.ndarray] = field(default_factory=list)
    notes: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    remarks: list[list[str]] = field(default_factory=list)
    sections: list[int] = field(default_factory=list)  # How many points stand above each remark.
    rows: int = 0
    interrupted: int | None = None  # The line of the first remark that numbers follow.


def read_columns(table: Table, head: Head, layout: ColumnLayout) -> Iterator[Block]:
    above = head.rows[: layout.start]
    declared = read_declarations(above)
    for axis_column in layout.axes:
        check_axis(layout.header[axis_column])
    columns = np.array(sorted({*layout.axes, *(c for some in layout.axes.values() for c in some)}))
    body = _read_body(table, layout, columns)
    if declared.points and body.rows < declared.points:
        raise InputError(
            f"it is truncated: the header declares {declared.points} points, "
            f"but there are {body.rows}"
        )
    numbers = np.concatenate(body.parts).T
    body.parts.clear()
    if table.dialect.separator == "," and not any(layout.header):
        _check_commas(head.sample)

    filled = set(columns[np.isfinite(numbers).any(axis=1)].tolist())
    axes = {axis: [c for c in some if c in filled] for axis, some in layout.axes.items()}
    total, count = sum(map(len, axes.values())), 0
    if not total:
        raise InputError("it has wavenumbers, but no values")
    before = above[-1] if above else []
    after = body.remarks[body.sections.index(body.rows)] if body.rows in body.sections else []
    for axis_column, value_columns in axes.items():
        if not value_columns:
            continue
        axis = numbers[columns.searchsorted(axis_column)]
        values, known = numbers[columns.searchsorted(value_columns)], np.isfinite(axis)
        if np.isfinite(values[:, ~known]).any():
            raise InputError(f"column {axis_column + 1} lacks the wavenumber of a value beside it")
        if len(axes) == 1:
            known &= ~_listed_peaks(axis, body.sections)
        axis_unit, unit, titles = _headings(above, layout.header, axis_column, value_columns)
        block = Block(
            axis[known],
            values if known.all() else values.compress(known, axis=1),
            declared.vendor or table.format,
            table.place("one spectrum" if total == 1 else "spectra in columns"),
            declared.axis_unit or axis_unit,
            declared.unit or unit,
            first=count,
            alone=total == 1,
        )
        if table.format == "text" and len(layout.header) == 2 and axes == {0: [1]}:
            block.text_layout = TextLayout(table.dialect, above)
        pair = axis_column, value_columns[0]
        if refusal := damaged_end(block.axis, block.values[0], before, after, pair):
            raise InputError(refusal)
        count += len(value_columns)
        if total > 1:
            rows = [row for row in above + body.remarks if is_note_row(row, min(axes))]
            notes = {row[min(axes)]: _cells(row, value_columns) for row in rows}
            block = replace(block, titles=titles, notes=notes)
        yield from _unstack(block, body, layout, known)


def _read_body(table: Table, layout: ColumnLayout, columns: np.ndarray) -> _Body:
    body = _Body()
    for above, grid in table.grids():
        if layout.start - above >= len(grid.widths):
            continue
        values, text = grid.numbers(columns[layout.named_axis :])
        if layout.named_axis:
            axis = numbers_in_names(grid.column(0), grid.dialect.grouping)
            values = np.column_stack([axis, values])
        known = np.isfinite(values)
        has_axis = known[:, columns.searchsorted(list(layout.axes))].any(axis=1)
        keep, remarks = _sort_rows(grid, above, layout, has_axis, known, text)

        body.remarks += map(grid.row, remarks)
        if remarks and keep[remarks[0] :].any():
            body.interrupted = body.interrupted or above + remarks[0] + 1
        body.sections += (body.rows + np.cumsum(keep)[remarks]).tolist()
        body.parts.append(values[keep])
        body.rows += len(body.parts[-1])
        limits.check_points(body.rows)
        limits.check_held(body.rows * len(columns))
        for column in layout.notes:
            body.notes[column] += compress(grid.column(column), keep)
    return body


def _sort_rows(
    grid: Grid,
    above: int,
    layout: ColumnLayout,
    has_axis: np.ndarray,
    known: np.ndarray,
    text: dict[int, int],
) -> tuple[np.ndarray, list[int]]:
    """Which rows are points of the spectra, and which are remarks. A damaged point is an error."""
    width, first = len(layout.header), max(layout.start - above, 0)
    keep, remarks = has_axis.copy(), []
    keep[:first] = False
    irregular = known.any(axis=1) & ~(keep & (grid.widths == width))
    irregular[list(text)] = True
    points_left = np.cumsum(keep[::-1])[::-1]
    ends_early = grid.cut_short and keep[-1] and not known[-1].all() and known[-2:-1].all()
    if ends_early and not any(cell[:1].isalpha() for cell in grid.row(len(keep) - 1)):
        raise InputError(f"it is truncated: line {above + len(keep)} ends early")

    for row in (first + np.flatnonzero(irregular[first:])).tolist():
        cells, line = grid.row(row), above + row + 1
        amid_numbers = has_axis[row + 1 : row + 3].any() and has_axis[max(row - 2, 0) : row].any()
        comment = _COMMENT.match(cells[0]) or cells[:width] == layout.header
        if amid_numbers and not comment:
            if row in text and (known[row].any() or _TWO_NUMBERS.fullmatch(cells[0])):
                raise InputError(f"line {line} has {cells[text[row]]!r} where a number belongs")
            if known[row].any() and not has_axis[row]:
                raise InputError(f"line {line} has a value, but no wavenumber")
        keep[row] &= row not in text and (amid_numbers or len(cells) > 1)
        if keep[row] and any(map(is_number, cells[width:])):
            raise InputError(f"line {line} has {len(cells)} cells, where others have {width}")
        if any(cells) and not keep[row]:
            remarks.append(row)
            if not comment and row in text and points_left[row] <= _FOOTER_NUMBERS:
                keep[row:] = False
    return keep, remarks


def _listed_peaks(axis: np.ndarray, sections: list[int]) -> np.ndarray:
    """The points of short lists, set apart by remarks, that fall within the spectrum's range."""
    pieces = np.split(axis, sections)
    main = max(pieces, key=len)
    low, high = main.min(), main.max()
    listed = [len(p) < len(main) / 10 and ((p > low) & (p < high)).any() for p in pieces]
    in_order = sections and (np.diff(main) * (main[-1] - main[0]) >= 0).all()
    return np.repeat(listed, list(map(len, pieces))) & bool(in_order)


def _check_commas(sample: list[list[str]]) -> None:
    whole = all(_WHOLE_NUMBER.fullmatch(cell) for row in sample for cell in row)
    if whole and max(map(len, sample)) in (3, 4):
        raise InputError(
            f"in {','.join(sample[0])!r}, commas seem to be both separators and decimal marks; "
            "export it with semicolons or tabs"
        )


def _cells(row: list[str], columns: list[int]) -> list[str]:
    return [cell_at(row, column) for column in columns]


def _headings(
    above: list[list[str]], header: list[str], axis: int, columns: list[int]
) -> tuple[str | None, list[str | None], list[str]]:
    """The axis's unit, and each column's unit and title. Units can have a row under the titles."""
    titles = _cells(header, columns)
    all_alike = len(set(titles)) == 1
    # A title such as "PE reflectance" can name a method, and "background" a sample.
    parse = terms.parse_unit_or_symbol if all_alike else terms.parse_unit
    found = [parse(title) for title in titles]
    axis_unit = terms.parse_axis_unit(header[axis])
    full_rows = [row for row in above if len(row) > columns[-1] and row[columns[-1]]]
    if all_alike and len(full_rows) > 1 and len(header) > 2 and full_rows[-1][:1] == header[:1]:
        titles = _cells(full_rows[-2], columns)
    elif found[0] and len(columns) == 1 and len(above) > 1 and len(above[-2]) > columns[0]:
        titles = [above[-2][axis] or titles[0]]  # Agilent puts a pair's title over its axis.
    return axis_unit, found, titles


def _unstack(block: Block, body: _Body, layout: ColumnLayout, known: np.ndarray) -> Iterator[Block]:
    """Split spectra that stand one below the other, told apart by a column such as id."""
    if (not body.notes and not body.interrupted) or len(set(block.axis)) > 0.75 * len(block.axis):
        if any(raman.is_declared(layout.header[c], cells[0]) for c, cells in body.notes.items()):
            raise InputError(terms.NOT_SPECTRA["Raman"])
        yield block
        return
    if not body.notes or len(block.values) > 1:
        raise InputError(
            f"its wavenumbers start again after line {body.interrupted or layout.start}; "
            "put each spectrum in a column or a file of its own"
        )
    notes = {layout.header[c]: np.array(cells, object)[known] for c, cells in body.notes.items()}
    points: dict[str, list[int]] = defaultdict(list)
    for point, title in enumerate(_stacked_titles(notes, block.axis)):
        points[title].append(point)
    for count, (title, rows) in enumerate(points.items()):
        yield replace(
            block,
            axis=block.axis[rows],
            values=block.values[:, rows],
            name=block.name.replace("one spectrum", "spectra one below the other"),
            titles=[title],
            notes={name: [cells[rows[0]]] for name, cells in notes.items()},
            first=count,
            alone=len(points) == 1,
        )


def _stacked_titles(notes: dict[str, np.ndarray], axis: np.ndarray) -> list[str]:
    """Each point's spectrum: its id, and whichever other notes tell equal wavenumbers apart."""
    key = names.find_column(notes, (*names.ID_NAMES, *names.SAMPLE_NAMES))
    titles: list[str] = notes[key].tolist() if key else [""] * len(axis)
    distinct = len(set(zip(titles, axis.tolist(), strict=True)))
    for cells in notes.values():
        if distinct < len(axis) and len(set(cells)) * limits.MIN_POINTS <= len(axis):
            finer = [f"{title} {cell}".strip() for title, cell in zip(titles, cells, strict=True)]
            count = len(set(zip(finer, axis.tolist(), strict=True)))
            if count > distinct:
                titles, distinct = finer, count
    return titles
