"""A first pass over a file, to find its maps' grids and one unit for all pixels of each."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from polymerid.errors import InputError
from polymerid.io.blocks import Block
from polymerid.io.layouts import positions
from polymerid.io.options import ReadOptions
from polymerid.io.units import interpret, shapes, terms
from polymerid.io.units.interpret import MapUnit
from polymerid.spectra import MapGeometry

_BARE_PIXEL = 1e-12  # The weight of a pixel without bands. It matters only if all are such.
_BASELINE_EDGES = (-np.inf, 1.15, interpret.PERCENT_FROM, 10, np.inf)


class Maps(NamedTuple):
    """The maps in one block or sheet of a file.

    Attributes:
        unit: The unit of all their pixels, or None if they declare `terms.FINAL`.
        in_table: For a table, each map's grid and geometry, by its cell in the column "map".
    """

    unit: MapUnit | None
    in_table: dict[str, tuple[positions.Grid, MapGeometry]]


def find_maps(blocks: Iterable[Block], options: ReadOptions) -> dict[str, Maps]:
    """The maps among a file's blocks, by the blocks' name. The blocks' values are overwritten.

    Raises:
        InputError: A map has no usable pixel, or holds no infrared spectra.
    """
    tallies: dict[str, _Tally] = defaultdict(_Tally)
    tables: dict[str, _TablePositions] = defaultdict(_TablePositions)
    for block in blocks:
        if block.pixels is None:
            if (places := positions.read_positions(block.notes)) is None:
                continue
            tables[block.name].add(block.notes, places)
        tally = tallies[block.name]
        tally.add(block, options)
        if block.pixels is not None and tally.is_plain(options):
            break
    found = {name: table.maps(name if len(tables) > 1 else "") for name, table in tables.items()}
    return {
        name: Maps(tally.unit(options), found.get(name, {}))
        for name, tally in tallies.items()
        if name not in found or found[name]
    }


def placed(geometry: MapGeometry, file: str, options: ReadOptions) -> MapGeometry:
    """With its file in its name, and with the user's pixel size if there is one."""
    if size := options.pixel_size:
        geometry = geometry._replace(pixel_width=size, pixel_height=size)
    return geometry._replace(name=f"{file}#{geometry.name}" if geometry.name else file)


class _TablePositions:
    """The positions of all a table's rows, usable or not, by their cell in the column "map"."""

    def __init__(self) -> None:
        self._places: dict[str, list[np.ndarray]] = defaultdict(list)
        self._first_rows: dict[str, dict[str, str]] = {}

    def add(self, notes: dict[str, list[str]], places: np.ndarray) -> None:
        micrometres, cells = positions.read_micrometres(notes), positions.map_names(notes)
        both = np.hstack([places, places * np.nan if micrometres is None else micrometres])
        for cell in dict.fromkeys(cells):
            rows = np.flatnonzero(cells == cell)
            self._places[cell].append(both[rows])
            if cell not in self._first_rows:
                self._first_rows[cell] = {name: column[rows[0]] for name, column in notes.items()}
                # A declared shape that is too large is refused before the other rows are read.
                positions.as_declared(MapGeometry("", 1, 1), self._first_rows[cell])

    def maps(self, sheet: str) -> dict[str, tuple[positions.Grid, MapGeometry]]:
        found = {}
        for cell, row in self._first_rows.items():
            places, micrometres = np.hsplit(np.concatenate(self._places[cell]), 2)
            if grid := positions.find_grid(places, row):
                geometry = positions.measure(grid.pixels(places), micrometres)
                name = "#".join(filter(None, [sheet, cell]))
                found[cell] = grid, positions.as_declared(geometry, row)._replace(name=name)
        return found


@dataclass
class _Tally:
    """Sums over a map's pixels. Most are bare filter, so those with bands weigh far more."""

    stated: str | None = None
    basis: str = ""
    final: bool = False
    usable: int = 0
    weight: float = 0
    evidence: float = 0
    raman_weight: float = 0
    baselines: np.ndarray = field(default_factory=lambda: np.zeros(4, int))
    refused: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    @np.errstate(over="ignore", invalid="ignore")
    def add(self, block: Block, options: ReadOptions) -> None:
        read = interpret.clean(block, options)
        self.final |= not read.checked.all()
        self._note("empty", read.problems)
        self._note("impossible", wrong := interpret.impossible(read))
        usable = read.checked.copy()
        usable[[*read.problems, *wrong, *block.problems]] = False
        if not usable.any():
            return
        if self.stated is None:
            self.stated, self.basis = read.units[usable][0], read.unit_bases[usable][0]
        read = read.only(np.flatnonzero(usable))
        others: dict[int, str] = {}
        if self.stated:
            outline = shapes.Outline.of(read.wavenumbers, read.values)
            evidence = shapes.weigh(outline, read.lowest)
        else:
            evidence, others = interpret.judge(read)
        weights = evidence.bands**4 + _BARE_PIXEL
        self.usable += len(weights)
        self.weight += weights.sum()
        self.evidence += (weights * evidence.for_absorbance).sum()
        self.baselines += np.histogram(evidence.baseline, _BASELINE_EDGES)[0]
        raman = {row: cause for row, cause in others.items() if terms.seems("Raman") in cause}
        self.raman_weight += weights[list(raman)].sum()
        self._note("Raman", raman)
        self._note("other", {row: cause for row, cause in others.items() if row not in raman})

    def _note(self, kind: str, problems: dict[int, str]) -> None:
        if problems:
            self.refused[kind] += len(problems)
            self.examples.setdefault(kind, next(iter(problems.values())))

    def is_plain(self, options: ReadOptions) -> bool:
        """Whether it declares absorbance and has usable pixels, so the pass can stop early."""
        undisputed = self.stated == "absorbance" and options.unit in (None, "absorbance")
        return undisputed and self.usable > self.refused["impossible"]

    def unit(self, options: ReadOptions) -> MapUnit | None:
        if self.final:
            return None
        if self.stated is None or self.refused["impossible"] > self.usable:
            cause = self.examples.get("impossible") or self.examples.get("empty", "it is damaged")
            amount = "too few usable pixels" if self.usable else "no usable pixel"
            raise InputError(f"the map has {amount}; the first bad pixel: {cause}")
        if self.raman_weight > self.weight / 2:
            raise InputError(self.examples["Raman"])
        if self.refused["other"] > self.usable / 2:
            raise InputError(self.examples["other"])

        _, over_full_light, dim, bright = self.baselines / self.usable
        # Percent, if over 1% of the baselines are above 10 or over half of them are above 2.
        percent = bright > 0.01 or dim + bright > 0.5
        # A fraction cannot be well above 1, so many such baselines speak for absorbance.
        raised = over_full_light > 0.1 and not percent
        evidence = np.array([self.evidence / self.weight + raised])
        if not self.stated:
            (unit,), (basis,) = interpret.by_shape(evidence)
        elif self.basis == "declared":
            stated = np.array([self.stated])
            (unit,), (basis,) = interpret.unless_mislabelled(stated, evidence, options.unit)
        else:
            unit, basis = self.stated, self.basis
        return MapUnit(
            self.stated, str(terms.RATIOS.get(unit, unit) if percent else unit), str(basis)
        )
