"""From positions to a map: whether they lie on a grid, and its shape and pixel size."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from polymerid.errors import InputError
from polymerid.io import limits, names
from polymerid.io.dialect import parse_number
from polymerid.spectra import MapGeometry

UNHEADED = ("unheaded x", "unheaded y")  # For two columns of numbers that have no heading.

_WORDS = (
    r"(?:map|pixel|px|stage|pos|position|coord|coordinate|index|idx|[uμm]m|microns?|in|unheaded)*"
)
_POSITION = re.compile(rf"({_WORDS})(x|y|col|column|row)({_WORDS})")
_PAIRS = (("x", "y"), ("column", "row"), ("col", "row"))
_LENGTH = re.compile(r"[uμm]m|micron")
_SAYS_MAP = re.compile(r"map|pixel")
_JITTER = 0.25  # Of a step: how far a stage may miss a pixel's place.
_MERGED = (0.25, 0.05)  # Shares of the widest gap, which is wider where lines are missing.
_FEW = 9  # Fewer points than this can lie near a grid by chance.


class Grid(NamedTuple):
    """Where a map's first pixel is, and how far apart its pixels are, in x and y."""

    corner: np.ndarray
    step: np.ndarray

    def pixels(self, positions: np.ndarray) -> np.ndarray:
        """Each position's column and row."""
        return np.rint((positions - self.corner) / self.step)


def position_headings(headings: Collection[str]) -> tuple[str, str] | None:
    """The columns of x and y, such as map_x or "X (µm)". Those that say map or pixel come first."""
    found: dict[str, str] = {}
    for heading in sorted(headings, key=lambda heading: not _SAYS_MAP.search(heading.casefold())):
        if match := _POSITION.fullmatch(names.simplify(heading)):
            found.setdefault(match[2], heading)
    return next(((found[x], found[y]) for x, y in _PAIRS if x in found and y in found), None)


def are_pixel_numbers(pair: tuple[str, str]) -> bool:
    return list(map(names.simplify, pair)) == list(map(names.simplify, names.PIXEL_NAMES))


def say_map(pair: tuple[str, str]) -> bool:
    return bool(_SAYS_MAP.search(pair[0].casefold()))


def are_wells(pair: tuple[str, str]) -> bool:
    """Whether the positions are rows and columns, as a well plate's are."""
    return "row" in pair[1].casefold()


def read_positions(notes: dict[str, list[str]]) -> np.ndarray | None:
    """(rows, 2), with NaN for a row that has no position."""
    headings = position_headings(notes)
    if not headings:
        return None
    columns = [notes[heading] for heading in headings]
    numbers = {cell: parse_number(cell) for cell in {*columns[0], *columns[1]}}
    return np.array([[numbers[cell] for cell in cells] for cells in columns], float).T


def read_micrometres(notes: dict[str, list[str]]) -> np.ndarray | None:
    """As `read_positions`, from the columns whose headings name a unit of length."""
    lengths = {heading: cells for heading, cells in notes.items() if _in_micrometres(heading)}
    headings, positions = position_headings(lengths), read_positions(lengths)
    if headings is None or positions is None:
        return None
    return positions * list(map(_in_micrometres, headings))


def _in_micrometres(heading: str) -> float:
    """The unit that a position's heading names; 0 if it names none."""
    match = _POSITION.fullmatch(names.simplify(heading))
    unit = match and _LENGTH.search(f"{match[1]} {match[3]}")
    return 0 if not unit else 1000 if unit[0] == "mm" else 1


def map_names(notes: dict[str, list[str]]) -> np.ndarray:
    """Each row's cell of the column "map", which keeps the maps of one table apart."""
    heading = names.find_column(notes, names.MAP_NAMES[:1])
    return np.array(notes[heading] if heading else [""] * len(next(iter(notes.values()))), object)


def find_grid(positions: np.ndarray, headings: Collection[str]) -> Grid | None:
    """The grid of a table's map. None if the points are scattered, or few of them touch."""
    points = np.unique(positions[np.isfinite(positions).all(axis=1)], axis=0)
    pair = position_headings(headings)
    if not len(points) or not pair:
        return None
    if are_pixel_numbers(pair) and (points >= 0).all() and not (points % 1).any():
        return Grid(np.zeros(2), np.ones(2))
    says_map = say_map(pair)
    if len(points) < 3:  # Any two points lie on a grid.
        return None
    # Row numbers beside a constant lie in a line too.
    numbered = pair == UNHEADED or names.find_column(headings, names.ID_NAMES + names.SAMPLE_NAMES)

    for grid in _fitting_grids(points):
        places = np.unique(grid.pixels(points) @ [1, 1j])
        beside = np.isin(places + 1, places) | np.isin(places - 1, places)
        above = np.isin(places + 1j, places) | np.isin(places - 1j, places)
        line = len(places) > 3 and not numbered and (beside.all() or above.all())
        if line or np.mean(beside | above if says_map else beside & above) > 0.5:
            return grid
    return None


def pixels_on_grid(positions: np.ndarray) -> np.ndarray | None:
    """Each position's column and row, on the coarsest grid that they all lie on."""
    if not np.isfinite(positions).all():
        return None
    grids = _fitting_grids(positions)
    grid = max(grids, key=lambda grid: grid.step.prod(), default=None)
    return None if grid is None else grid.pixels(positions).astype(int)


def _fitting_grids(points: np.ndarray) -> Iterator[Grid]:
    """The grids with each point near a pixel, and nearly each at a pixel of its own."""
    for merged in (0, *_MERGED) if len(points) >= _FEW else (0,):
        grid = Grid(*np.transpose([_spacing(along, merged) for along in points.T]))
        pixels = grid.pixels(points)
        near = (np.abs(pixels - (points - grid.corner) / grid.step) <= _JITTER).all()
        if near and len(np.unique(pixels @ [1, 1j])) >= 0.9 * len(points):
            yield grid


def _spacing(along: np.ndarray, merged: float) -> tuple[float, float]:
    """A grid's first line and its step. Readings within `merged` of the widest gap are one line."""
    readings = np.unique(along)
    if len(readings) == 1:
        return readings[0], 1
    gaps = np.diff(readings)
    starts = np.flatnonzero(np.append(True, gaps > merged * gaps.max()))
    lines = np.add.reduceat(readings, starts) / np.diff(starts, append=len(readings))
    steps = np.diff(lines)
    return lines[0], np.ptp(lines) / np.rint(steps / steps.min()).sum()


def measure(pixels: np.ndarray, micrometres: np.ndarray | None = None) -> MapGeometry:
    """The map that reaches to these (points, 2) pixels. Their positions give the pixel's size."""
    columns, rows = np.nanmax(pixels, axis=0).astype(int).tolist()
    sizes = () if micrometres is None else map(_pixel_size, pixels.T, micrometres.T)
    return MapGeometry("", columns + 1, rows + 1, *sizes)


def _pixel_size(lines: np.ndarray, micrometres: np.ndarray) -> float | None:
    known = np.isfinite(lines + micrometres)
    if not (known.any() and np.ptp(lines[known]) and np.ptp(micrometres[known])):
        return None
    return rounded_size(np.polyfit(lines[known], micrometres[known], 1)[0])


def rounded_size(micrometres: float | None) -> float | None:
    """A pixel's size without the noise of single precision: 50 for 49.999998. None for 0 or NaN."""
    size = abs(micrometres or 0)
    return float(f"{size:.5g}") if 0 < size < math.inf else None


def as_declared(measured: MapGeometry, row: dict[str, str]) -> MapGeometry:
    """With the shape and pixel size that a table's row gives, as those of `convert` do."""
    declared: list[float] = []
    for heading in (names.find_column(row, [name]) for name in names.MAP_NAMES[1:]):
        number = parse_number(row[heading]) if heading else math.nan
        if number is None or number <= 0 or number == math.inf:
            raise InputError(f"its column {heading!r} needs numbers above 0, or empty cells")
        declared.append(0 if math.isnan(number) else number)
    columns, rows, width, height = declared
    columns, rows = max(int(columns), measured.columns), max(int(rows), measured.rows)
    limits.check_pixels(columns * rows)
    return measured._replace(
        columns=columns,
        rows=rows,
        pixel_width=width or measured.pixel_width,
        pixel_height=height or measured.pixel_height,
    )
