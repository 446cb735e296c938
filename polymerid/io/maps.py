"""A first pass over a file, to find its maps' grids and one unit for all pixels of each."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from polymerid.errors import InputError
from polymerid.io.arrangement import Arrangement, Evidence
from polymerid.io.blocks import Block
from polymerid.io.layouts.positions import position_headings
from polymerid.io.options import ReadOptions
from polymerid.io.units import interpret, shapes, terms
from polymerid.io.units.interpret import MapUnit
from polymerid.spectra import MapGeometry

_HEAD_ROWS = 200
_BARE_PIXEL = 1e-12  # The weight of a pixel without bands. It matters only if all are such.
_BASELINE_EDGES = (-np.inf, 1.15, interpret.PERCENT_FROM, 10, np.inf)


class Maps(NamedTuple):
    """What one block or sheet of a file holds.

    Attributes:
        unit: The unit of all its maps' pixels. None if it has none, or they declare `terms.FINAL`.
    """

    unit: MapUnit | None = None
    arrangement: Arrangement = Arrangement()


def with_maps(
    read: Callable[[], Iterator[Block]], options: ReadOptions, only_file: bool
) -> Iterator[tuple[Block, Maps]]:
    """A file's blocks. At the first that may belong to a map, the file is `read` through."""
    found: dict[str, Maps] | None = None
    for name, blocks in groupby(read(), lambda block: block.name):
        head, is_whole = _head(blocks)
        if found is None and _may_be_map(head, is_whole, options):
            found = find_maps(read(), options, only_file)
        maps = (found or {}).get(name, Maps())
        done = 0
        for block in chain(head, blocks):
            if geometry := maps.arrangement.in_order:
                rows, columns = np.divmod(done + np.arange(len(block.values)), geometry.columns)
                block.pixels, block.map = np.column_stack([columns, rows]), geometry
            done += len(block.values)
            yield block, maps


def _head(blocks: Iterator[Block]) -> tuple[list[Block], bool]:
    """The first few hundred spectra, and whether there are no more."""
    head, rows = [], 0
    for block in blocks:
        head.append(block)
        if rows >= _HEAD_ROWS or block.pixels is not None:
            return head, False
        rows += len(block.values)
    return head, True


def _may_be_map(head: list[Block], is_whole: bool, options: ReadOptions) -> bool:
    first = head[0]
    if first.pixels is not None or first.declared_as == "image" or position_headings(first.notes):
        return True
    if options.grid:
        return options.shape is not None and not first.alone
    scan = None if first.alone else Evidence(head).scan
    if not scan:
        return False
    return scan.is_image() if is_whole else scan.may_begin_image()


def find_maps(
    blocks: Iterable[Block], options: ReadOptions, only_file: bool = False
) -> dict[str, Maps]:
    """What a file's blocks hold, by their name. The blocks' values are overwritten.

    Raises:
        InputError: A map has no usable pixel, or holds no infrared spectra.
    """
    tallies: dict[str, _Tally] = defaultdict(_Tally)
    evidence: dict[str, Evidence] = defaultdict(Evidence)
    for block in blocks:
        if block.pixels is None:
            evidence[block.name].add(block)
        tallies[block.name].add(block, options)
        if block.pixels is not None and tallies[block.name].is_plain(options):
            break
    found = {name: Maps(tallies[name].unit(options)) for name in tallies if name not in evidence}
    kinds = Counter(seen.has_positions for seen in evidence.values())
    for name, seen in evidence.items():
        sheet = name if kinds[seen.has_positions] > 1 else ""
        arrangement = seen.decide(options, sheet, only_file and len(evidence) == 1)
        # A file that is not infrared is refused as such, before the user is asked for a grid.
        has_one_unit = arrangement.is_map or arrangement.doubt
        found[name] = Maps(tallies[name].unit(options) if has_one_unit else None, arrangement)
    return found


def placed(geometry: MapGeometry, file: str, options: ReadOptions) -> MapGeometry:
    """With its file in its name, and with the user's pixel size if there is one."""
    if size := options.pixel_size:
        geometry = geometry._replace(pixel_width=size, pixel_height=size)
    return geometry._replace(name=f"{file}#{geometry.name}" if geometry.name else file)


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
        wrong = interpret.impossible(read)
        self._note("impossible", wrong)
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
