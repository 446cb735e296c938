"""Pixels or particles: the one place that decides, where a file's format does not."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from polymerid.io import names
from polymerid.io.blocks import Block
from polymerid.io.imaging import FEWEST_PIXELS, Scan, coarse_levels
from polymerid.io.layouts import positions
from polymerid.io.options import ReadOptions
from polymerid.spectra import MapGeometry

BY_GRID = "a map by --grid"

_DECISIVE = 3  # More signs of specimens than other columns can give.
_JUDGED = 100_000  # The spectra that are looked at, from the start of a file.
_REPLICATES = 3  # The rows that may share a specimen's name.
_NAMING = (
    *names.ID_NAMES,
    *names.SAMPLE_NAMES,
    "col id",
    "well",
    "well id",
    "title",
    "label",
    "code",
    "mp id",
    "mp",
    "particle label",
    "particle code",
)
# Such as pixel 7, px7, x3y7, r3c7 or 3_7.
_PIXEL_NAME = re.compile(
    r"pixel|(?<![a-z])pi?x(?![a-z])|[xr]\W?\d+[\W_]*[yc]\W?\d|^x?\W*\d{1,4}[_,;/ ]+\d{1,4}\W*$",
    re.I,
)
_ASK = (
    "give its columns and rows, such as --grid 14x10, or --grid none if its spectra are particles"
)

TableMaps = dict[str, tuple[positions.Grid, MapGeometry]]


class Arrangement(NamedTuple):
    """How the spectra of one block or sheet lie. By default, they are particles.

    Attributes:
        by_position: Each map's grid and geometry, by its cell in the column "map".
        in_order: The map that the spectra fill row by row.
        reason: What decided, for `Origin.block`.
        doubt: Why they cannot be counted until the user decides.
    """

    by_position: TableMaps | None = None
    in_order: MapGeometry | None = None
    reason: str = ""
    doubt: str = ""

    @property
    def is_map(self) -> bool:
        return bool(self.by_position or self.in_order)


class Evidence:
    """What the consecutive blocks of one table or trace show of their arrangement."""

    def __init__(self, blocks: Iterable[Block] = ()) -> None:
        self.count = 0
        self._declared = ""
        self._levels: list[np.ndarray] = []
        self._names: dict[str, set[str]] = defaultdict(set)
        self._headings: tuple[str, str] | None = None
        self._places: dict[str, list[np.ndarray]] = defaultdict(list)
        self._first_rows: dict[str, dict[str, str]] = {}
        for block in blocks:
            self.add(block)

    def add(self, block: Block) -> None:
        self._declared = block.declared_as
        room = _JUDGED - self.count
        if room > 0:
            self._levels.append(coarse_levels(block.axis, block.values[:room]))
            for heading, cells in {"name": block.titles or [], **block.notes}.items():
                if names.find_column([heading], _NAMING):
                    self._names[heading].update(filter(None, cells[:room]))
        self.count += len(block.values)
        places = positions.read_positions(block.notes)
        if places is not None:
            self._add_positions(block.notes, places)

    def _add_positions(self, notes: dict[str, list[str]], places: np.ndarray) -> None:
        """Note the position of every row, even if its spectrum is unusable."""
        self._headings = positions.position_headings(notes)
        micrometres, cells = positions.read_micrometres(notes), positions.map_names(notes)
        both = np.hstack([places, places * np.nan if micrometres is None else micrometres])
        for cell in dict.fromkeys(cells):
            rows = np.flatnonzero(cells == cell)
            self._places[cell].append(both[rows])
            if cell not in self._first_rows:
                self._first_rows[cell] = {name: column[rows[0]] for name, column in notes.items()}
                # A declared shape that is too large is refused before the other rows are read.
                positions.as_declared(MapGeometry("", 1, 1), self._first_rows[cell])

    @property
    def has_positions(self) -> bool:
        return bool(self._places)

    @property
    def scan(self) -> Scan | None:
        """None for too few spectra to show anything, and for a series in time."""
        if self.count < FEWEST_PIXELS or self._declared == "series":
            return None
        return Scan(np.concatenate(self._levels))

    def decide(self, options: ReadOptions, sheet: str, only_file: bool) -> Arrangement:
        """`sheet` goes into the maps' names. If this is the `only_file`, --grid applies to it."""
        maps = self._maps_by_position(sheet)
        if maps and self._headings and positions.are_pixel_numbers(self._headings):
            return Arrangement(maps)
        if options.grid == "none":
            return Arrangement(reason="particles by --grid")
        if maps and self._headings:
            return self._on_grid(maps, self._headings, options.shape)
        return self._without_grid(options.shape, sheet, only_file)

    def _maps_by_position(self, sheet: str) -> TableMaps:
        found = {}
        for cell, row in self._first_rows.items():
            places, micrometres = np.hsplit(np.concatenate(self._places[cell]), 2)
            if grid := positions.find_grid(places, row):
                geometry = positions.measure(grid.pixels(places), micrometres)
                name = "#".join(filter(None, [sheet, cell]))
                found[cell] = grid, positions.as_declared(geometry, row)._replace(name=name)
        return found

    def _on_grid(
        self, maps: TableMaps, headings: tuple[str, str], shape: tuple[int, int] | None
    ) -> Arrangement:
        heading, signs = self._signs_of_specimens(headings)
        if not signs or positions.say_map(headings):
            return Arrangement(maps, reason="a map by its positions")
        _, first = next(iter(maps.values()))
        if shape == (first.columns, first.rows):
            return Arrangement(maps, reason=BY_GRID)
        scan = self.scan if signs < _DECISIVE else None
        if scan and signs == 1 and (scan.suits_map(first.columns) or scan.suits_map(first.rows)):
            return Arrangement(maps, reason="a map by its positions and spectra")
        if scan and scan.is_image():
            return _undecided(
                f"its column {heading!r} names particles, but its spectra look like an image; give "
                f"--grid {first.columns}x{first.rows} if it is a map, or else --grid none"
            )
        return Arrangement(reason=f"particles named by its column {heading!r}")

    def _without_grid(
        self, shape: tuple[int, int] | None, sheet: str, only_file: bool
    ) -> Arrangement:
        scan = self.scan
        by_format = self._declared == "image"
        is_image = by_format or bool(scan and scan.is_image())
        if shape is None:
            if not is_image:
                return Arrangement()
            sign = (
                "are a 3D block" if by_format else "are mostly bare filter, with the rest in runs"
            )
            return _undecided(
                f"its {self.count:,} spectra {sign}, so it seems to be an image, "
                f"but it gives no shape; {_ASK}"
            )
        is_meant = is_image or (only_file and self.count > 1)
        columns, rows = shape
        if columns * rows != self.count:
            misfit = f"--grid {columns}x{rows} is {columns * rows:,} pixels, but the file has"
            doubt = f"{misfit} {self.count:,} spectra; {_ASK}"
            return _undecided(doubt) if is_meant else Arrangement()
        # An ordinary table beside the image can have as many rows by chance.
        if is_meant or (scan and scan.suits_map(columns)):
            return Arrangement(in_order=MapGeometry(sheet, columns, rows), reason=BY_GRID)
        return Arrangement(reason="particles by their spectra, although --grid fits")

    def _signs_of_specimens(self, pair: tuple[str, str]) -> tuple[str, int]:
        """The column that best names the rows as separate specimens, and by how many signs.

        One sign is that the names are more than numbers. The other is that they are those of
        files or of a plate's wells. A column of particles needs no other sign.
        """
        if particles := names.find_column(self._names, names.PARTICLE_NAMES):
            return particles, _DECISIVE
        signs = {"": 0}
        for heading, cells in self._names.items():
            if len(cells) * _REPLICATES < min(self.count, _JUDGED) or len(cells) < 3:
                continue
            if all(map(_PIXEL_NAME.search, cells)):
                continue
            separate = names.find_column([heading], names.FILE_NAMES) or positions.are_wells(pair)
            signs[heading] = (not all(map(str.isdigit, cells))) + bool(separate)
        return max(signs.items(), key=lambda item: item[1])


def _undecided(doubt: str) -> Arrangement:
    return Arrangement(reason="pixels or particles (give --grid)", doubt=doubt)
