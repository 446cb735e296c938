"""Finding the spectra in a table: in rows under a header of wavenumbers, or in columns."""

from __future__ import annotations

import re
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from polymerid.io import limits, names
from polymerid.io.dialect import is_number, parse_number
from polymerid.io.failures import NoSpectraError, SheetError
from polymerid.io.tables.opening import Table
from polymerid.io.units.terms import parse_axis_unit

_HEAD_ROWS = 500
_HEAD_CELLS = 1_000_000
_SAMPLE_ROWS = 12
_LEADING_CELLS = 60  # Of a wide row, enough to tell what it is.
_NUMBERED_NAME = re.compile(
    r"((?:cm-1|[^\d+-])*?)\+?(\d+(?:[.,'\s]\d{3})*?(?:[.,]\d+(?:\.\d\d?(?<!\d{3}))?)?(?:e[+-]?\d+)?)"
    r"(\s*[^\d\s.,].*)?"
)
_CLEANED_NAME = re.compile(r"^(x\d+)_(?=\d+$)")  # MATLAB and R's janitor write 650.5 as x650_5.
_AXIS_WORDS = re.compile(r"^(x(axis|values?|data)|variable)$|wave|frequency|lambda")
_VALUE_NAMES = ("absorbance", "transmittance", "reflectance", "intensity", "value", "signal")
_VALUE_HEADING = re.compile(rf"% ?[tr]|(%|percent)? ?({'|'.join(_VALUE_NAMES)})( ?[(\[/%_].*)?")
_ERROR_NAMES = ("sd", "std", "stdev", "std dev", "se", "sem", "error", "uncertainty")
_MANY_POINTS = 50
_COLUMN_ROLE = re.compile(
    r"[-–—]*|[(\[]-?[)\]]|((continuous|discrete|string|text|time|meta|class|ignore|weight|[cdstmiw]"
    r"|\w+=\S*)( |$))+"
)


@dataclass(frozen=True)
class Head:
    """The top of a table: what stands above its numbers, and their first rows.

    Attributes:
        rows: Every row looked at, blank ones too.
        start: Where in `rows` the numbers begin.
        spaced: Whether spaces separate the cells, and so may have cut up the headings.
    """

    rows: list[list[str]]
    start: int
    spaced: bool = False

    @property
    def sample(self) -> list[list[str]]:
        return [row for row in self.rows[self.start :] if is_numeric(row)]


@dataclass(frozen=True)
class RowLayout:
    """One spectrum a row. `columns` are where `header`, row `line` from 0, names `axis`."""

    line: int
    header: list[str]
    columns: np.ndarray
    axis: np.ndarray
    axis_unit: str | None


@dataclass(frozen=True)
class ColumnLayout:
    """One spectrum a column, from row `start` on.

    Attributes:
        axes: For each column of wavenumbers, the columns of values that go with it.
        notes: Columns that may tell spectra apart, if they stand one below the other.
        named_axis: Whether the first column has names such as wvn1234.5 for wavenumbers.
    """

    start: int
    header: list[str]
    axes: dict[int, list[int]]
    notes: list[int]
    named_axis: bool = False


def find_layout(table: Table) -> tuple[Head, RowLayout | ColumnLayout]:
    head = _head(table)
    grouping = table.dialect.grouping
    by_rows, by_columns = _row_layout(head, grouping), _column_layout(head, grouping)
    if not by_rows:
        by_columns = _named_column_layout(head, grouping) or by_columns
    if by_rows and (not by_columns or _header_is_the_axis(by_rows, by_columns)):
        return head, by_rows
    if by_columns:
        return head, by_columns
    if _describes_samples(head):
        raise SheetError("it is a sheet of labels or samples, with no spectra in it")
    raise NoSpectraError(
        "no spectrum found: it needs a column of wavenumbers beside columns of values, "
        "or wavenumbers as the headings of a table"
    )


def is_numeric(row: list[str]) -> bool:
    """Two numbers, or one beside a missing value."""
    if sum(1 for _ in islice(filter(is_number, row), 2)) == 2:
        return True
    return len(row) > 1 and is_number(row[0]) and parse_number(row[1]) is not None


def _head(table: Table) -> Head:
    rows: list[list[str]] = []
    runs: list[list[int]] = [[]]
    cells = 0
    for line, row in enumerate(islice(table.rows(), _HEAD_ROWS)):
        limits.check_points(len(row))
        rows.append(row)
        cells += len(row)
        if is_numeric(row):
            runs[-1].append(line)
        elif any(row):
            runs.append([])
        if len(runs[-1]) == _SAMPLE_ROWS or (cells > _HEAD_CELLS and len(runs[-1]) > 3):
            break
    body = next((run for run in runs if len(run) >= 3), max(runs, key=len))
    return Head(rows, body[0] if body else len(rows), table.dialect.separator == " ")


def _could_be_axis(values: np.ndarray) -> bool:
    """Wavenumbers or nanometres in any order, or micrometres in order; not row numbers."""
    if len(values) < 2 or len(set(values.tolist())) < min(len(values) / 4, 3) or _counts(values):
        return False
    micrometres = values.min() > 0.15 and values.max() < 100 and _in_order(values)
    return bool(np.sort(values)[len(values) // 2] >= 150 or (micrometres and (values % 1).any()))


def _counts(values: np.ndarray) -> bool:
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())


def _in_order(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def names_an_axis(heading: str) -> bool:
    name = names.simplify(heading)
    named = parse_axis_unit(heading) == "cm-1" or bool(_AXIS_WORDS.search(name))
    return named and "resolution" not in name


def _row_layout(head: Head, grouping: str) -> RowLayout | None:
    for line, row in enumerate(head.rows[: head.start + 2]):
        families = _numbered_names(row, grouping) if len(row) >= limits.MIN_POINTS else {}
        if not families:
            continue
        (prefix, suffix), family = max(families.items(), key=lambda item: len(item[1]))
        axis = np.array(list(family.values()))
        axis_unit = parse_axis_unit(prefix) or parse_axis_unit(suffix)
        micrometres = (
            axis.max() < 100 and _could_be_axis(np.sort(axis)) and _text_sorted(row, family)
        )
        if len(axis) >= limits.MIN_POINTS and (_could_be_axis(axis) or micrometres):
            below = [other for other in head.rows[line + 1 :] if is_numeric(other)]
            extra = {len(other) - len(row) if other[-1] else 0 for other in below}
            # R leaves out the heading of its row names, and LabSpec those of two positions.
            unnamed = extra.pop() if extra in ({1}, {2}) else 0
            header = [""] * unnamed + row
            columns = np.array(list(family)) + unnamed
            corner_unit = parse_axis_unit(row[0]) if names_an_axis(row[0]) else None
            return RowLayout(line, header, columns, axis, axis_unit or corner_unit)
    return None


def _text_sorted(row: list[str], columns: dict[int, float]) -> bool:
    headings = [row[column] for column in columns]
    return headings == sorted(headings)


def _numbered_names(row: list[str], grouping: str) -> dict[tuple[str, str], dict[int, float]]:
    """Headings such as wvn1234.5, by the text around the number: their numbers by column."""
    families: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    for column, name in enumerate(row):
        if match := _NUMBERED_NAME.fullmatch(_CLEANED_NAME.sub(r"\1.", names.fold(name))):
            # pandas tells a repeated heading apart by adding .1 to it.
            spellings = match[2], match[2].rpartition(".")[0]
            if number := next(filter(None, (parse_number(s, grouping) for s in spellings)), None):
                families[match[1], match[3] or ""][column] = number
        elif name.startswith("-"):  # A Raman axis can start across the laser line.
            shift = parse_number(name, grouping) or 0
            if shift < 0:
                families["", ""][column] = shift
    return families


def _header_is_the_axis(by_rows: RowLayout, by_columns: ColumnLayout) -> bool:
    """Decide for a table whose first row and first column could both be the axis."""
    column = min(by_columns.axes)
    corner = by_rows.header[column] if column < len(by_rows.header) else ""
    wide = np.ptp(by_rows.axis) >= 300 or by_rows.axis.max() < 100
    if column in by_rows.columns:
        return _in_order(by_rows.axis) or by_rows.columns[0] > 0
    if names_an_axis(corner):
        return bool(np.ptp(by_rows.axis) >= 300 and by_columns.notes)
    if not corner:
        return bool(wide and (_in_order(by_rows.axis) or column))
    many = len(by_rows.axis) >= _MANY_POINTS
    return bool(column or (wide and (many or names.find_column([corner], names.NOTE_NAMES))))


def numbers_in_names(cells: list[str], grouping: str) -> np.ndarray:
    """The numbers in the commonest kind of name, such as wvn1234.5; NaN for other cells."""
    family = max(_numbered_names(cells, grouping).values(), key=len, default={})
    return np.array([family.get(row, np.nan) for row in range(len(cells))])


def _named_column_layout(head: Head, grouping: str) -> ColumnLayout | None:
    """A table turned on its side, whose first column still has names such as wvn1234.5."""
    first = [row[0] for row in head.rows]
    families = {} if is_number(first[-1]) else _numbered_names(first, grouping)
    if not families:
        return None
    affixes = max(families, key=lambda affixes: len(families[affixes]))
    if affixes != ("x", "") and not any(map(names_an_axis, affixes)):
        return None
    numbers = families[affixes]
    rows = [[str(numbers.get(n, row[0])), *row[1:]] for n, row in enumerate(head.rows)]
    layout = _column_layout(Head(rows, min(numbers)), "")
    return replace(layout, named_axis=True) if layout and list(layout.axes) == [0] else None


def _column_layout(head: Head, grouping: str) -> ColumnLayout | None:
    sample = head.sample[-_SAMPLE_ROWS:]
    if not sample:
        return None
    # The first numeric rows can be numbered headings, so judge the columns by the later half.
    later = sample[len(sample) // 2 :]
    width = max(map(len, later))
    words = {c for c in range(width) if _holds_words(sample, later, c)}
    series = {c: _series(sample, c, grouping) for c in range(min(width, _LEADING_CELLS))}
    key = next((c for c, values in series.items() if len(values) >= len(later)), None)
    if key is None:
        return None
    start = next(
        n for n in range(head.start, len(head.rows)) if is_number(cell_at(head.rows[n], key))
    )
    header = column_headings(head.rows[:start], width, key, head.spaced)

    axes = _axis_columns(header, series, words, _describes_samples(head))
    if not axes:
        return None
    others = [c for c in range(width) if c not in axes]
    counting = {c for c in others if len(series.get(c, ())) > 2 and _counts(series[c])}
    numeric = [c for c in others if c not in words and c not in counting]
    values = [c for c in numeric if c > axes[0]] or numeric
    if width < limits.MIN_POINTS:
        values = [c for c in values if not _describes_values(header[c], series[c])] or values
    named = [c for c in values if _names_values(header[c])]
    if len(named) == len(axes) == 1:
        values = named  # Beside "absorbance", other numbers are errors, times and the like.

    groups: dict[int, list[int]] = defaultdict(list)
    for column in values:
        groups[axes[max(0, bisect(axes, column) - 1)]].append(column)
    notes = sorted(set(others) - set(values) - counting)
    return ColumnLayout(start, header, dict(groups), notes) if groups else None


def _holds_words(sample: list[list[str]], later: list[list[str]], column: int) -> bool:
    if any(is_number(cell_at(row, column)) for row in later):
        return False
    return any(parse_number(cell_at(row, column)) is None for row in sample)


def _names_values(heading: str) -> bool:
    """Whether a heading is a quantity and no more, unlike a title such as "PE absorbance"."""
    return bool(_VALUE_HEADING.fullmatch(names.fold(heading)))


def _describes_values(heading: str, series: np.ndarray) -> bool:
    """Error bars, or a sample's number. A spectrum can be called "sample" or "blank" too."""
    is_whole = (series == series.round()).all()
    usual = _ERROR_NAMES + names.NOTE_NAMES if is_whole else _ERROR_NAMES
    return bool(names.find_column([heading], usual))


def _axis_columns(
    header: list[str], series: dict[int, np.ndarray], words: set[int], sheet: bool
) -> list[int]:
    """The columns of wavenumbers: by their headings if possible, and otherwise by their values."""
    numeric = {column: values for column, values in series.items() if len(values)}
    likely = [column for column, values in numeric.items() if _could_be_axis(values)]
    named = [c for c, name in enumerate(header) if names_an_axis(name) and c not in words]
    if named and any(map(_names_values, header)):
        return named
    if sheet:  # In a sample sheet, a column of sizes or settings can look like an axis.
        return [column for column in named if column in likely]
    if named:
        return named
    if not likely:  # Perhaps an interferogram. Accept it, so that the later refusal can say so.
        bare = len(header) == 2 and not words and not is_note_row(header, 0)
        return [min(numeric)] if bare else []
    ordered = [column for column in likely if _in_order(numeric[column])]
    if likely[:2] == [0, 1] and _is_row_number(header, numeric):
        likely, ordered = likely[1:], [column for column in ordered if column]
    first = ordered[0] if ordered and ordered[0] in likely[:2] else likely[0]
    pairs = list(range(first, len(header) - 1, 2))
    same_kind = {c for c in ordered if (numeric[c][0] >= 100) == (numeric[first][0] >= 100)}
    paired = same_kind == {column for column in pairs if column in numeric}
    return pairs if paired and pairs else [first]


def _is_row_number(header: list[str], series: dict[int, np.ndarray]) -> bool:
    """Whether the first column is the unnamed index that pandas and R write before the axis."""
    unnamed = not header[0] and len(header) > 2 and all(header[1:])
    axis_follows = series[1].min() >= 150 and _in_order(series[1]) and _is_even(series[1])
    return bool(unnamed and axis_follows and not (series[0] % 1).any())


def _is_even(values: np.ndarray) -> bool:
    """Whether each step is a multiple of the smallest, as on an axis that lost some points."""
    steps = np.abs(np.diff(np.unique(values)))
    return bool(np.allclose(steps / steps.min(), np.round(steps / steps.min()), atol=0.05))


def cell_at(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def _series(rows: list[list[str]], column: int, grouping: str) -> np.ndarray:
    cells = filter(is_number, (cell_at(row, column) for row in rows))
    return np.array([parse_number(cell, grouping) for cell in cells], float)


def column_headings(above: list[list[str]], width: int, key: int, spaced: bool) -> list[str]:
    """The headings of `width` columns: the last row above the numbers, other than notes."""
    rows = [row for row in above if any(row)][-6:]
    while rows and width > 2 and is_note_row(rows[-1], key):
        rows.pop()
    while len(rows) > 1 and len(rows[-2]) >= width > 2 and describes_columns(rows[-1]):
        rows.pop()
    header = rows[-1] if rows else []
    if spaced and len(header) > width:
        header = re.split(r" (?![(\[])", " ".join(header).lstrip("# "))
        header = header if len(header) == width else []
    if len(header) == width - 1 > 1:
        header = ["", *header]
    if len(header) < width - 1 or (width > 1 and len(header) == 1):
        return [""] * width
    return [cell_at(header, column).lstrip("# ") for column in range(width)]


def describes_columns(row: list[str]) -> bool:
    """Whether a row has only dashes, or the types and roles that Orange puts under headings."""
    return all(map(_COLUMN_ROLE.fullmatch, row))


def is_note_row(row: list[str], key: int) -> bool:
    noted = any(row[key + 1 :]) and names.find_column([row[key]], names.NOTE_NAMES)
    return bool(noted) and not any(map(names_an_axis, row[key + 1 : _LEADING_CELLS]))


def _describes_samples(head: Head) -> bool:
    """Whether a header with a name such as "file" or "sample" stands over a column of words."""
    rows = [row for row in head.rows if len(row) - row.count("") > 1]
    worded = sum(any(parse_number(cell) is None for cell in row) for row in rows[-_SAMPLE_ROWS:])
    mostly_words = worded > 0.8 * len(rows[-_SAMPLE_ROWS:])
    headers = rows[:-1][:5]
    return mostly_words and any(names.find_column(row, names.NOTE_NAMES) for row in headers)
