"""Giving interpreted spectra their ids, labels and origins."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import repeat, zip_longest

import numpy as np

from polymerid.errors import InputError
from polymerid.io import names
from polymerid.io.arrangement import Arrangement
from polymerid.io.blocks import Block, Source
from polymerid.io.checksums import exact_checksums
from polymerid.io.failures import Failure
from polymerid.io.layouts.positions import map_names, position_headings, read_positions
from polymerid.io.maps import Maps, placed
from polymerid.io.options import ReadOptions
from polymerid.io.units import raman, terms
from polymerid.io.units.interpret import Majority, interpret
from polymerid.spectra import MapGeometry, Origin, Spectra

Pixel = tuple[int, int] | None
Map = MapGeometry | None


class Recorder:
    """Turns blocks into `Spectra` whose ids are unique across one reading."""

    def __init__(self, options: ReadOptions, files: Iterable[str]) -> None:
        self._options = options
        # File names are reserved: a file's only spectrum has that id, even if a table uses it.
        self._taken = set(files)
        self._majority = Majority()
        self._id_heading: str | None = None

    def record(
        self, block: Block, sources: Sequence[Source], whole: Maps
    ) -> list[Spectra | Failure]:
        """`sources` is the block's file, or one file for each of its rows."""
        count = len(block.values)
        if not block.first:
            self._majority, self._id_heading = Majority(), _id_heading(block)
        # First, because interpreting changes the values in place.
        stored = exact_checksums(block.axis, block.values)
        majority = None if block.alone else self._majority
        read = interpret(block, self._options, whole.unit or majority)
        sources = list(sources) * (count // len(sources))
        pixels, maps = _pixels(block, whole.arrangement, sources[0].file, self._options)
        numbers = range(block.first + 1, block.first + 1 + count)
        given = _ids(block, sources, pixels, maps, self._id_heading)
        ids = given if block.alone else list(map(self._unique, given, sources, numbers))
        blanks = list(map(names.yes_or_no, _note(block, ["blank"]) or [""] * count))
        origins = map(
            Origin,
            [source.file for source in sources],
            [source.folder for source in sources],
            repeat(block.format),
            repeat(", ".join(filter(None, [block.name, whole.arrangement.reason]))),
            read.units,
            read.unit_bases,
            repeat(read.axis_unit),
            map(tuple, read.trimmed.tolist()),
            pixels,
            blanks,
            maps,
            map(tuple, stored.tolist()),
            read.other_units,
        )
        spectra = Spectra(
            read.wavenumbers,
            read.values,
            np.array(ids, object),
            self._chosen(block, self._options.label_column, names.LABEL_NAMES),
            self._chosen(block, self._options.sample_column, names.SAMPLE_NAMES),
            self._chosen(block, None, names.SUBSTANCE_NAMES),
            np.fromiter(origins, object, count),
        )
        if not read.problems:
            return [spectra]
        usable = np.delete(np.arange(count), list(read.problems))
        # An empty pixel is a gap in its map. A damaged line of a table is not.
        failed = {
            row: cause
            for row, cause in read.problems.items()
            if pixels[row] is None or row in block.problems
        }
        return [*_failures(failed, ids, sources, block.alone), spectra[usable]]

    def _unique(self, name: str, source: Source, number: int) -> str:
        unique = name
        if unique in self._taken:
            unique = f"{source.file}#{name}"
        while unique in self._taken:
            unique += f"#{number}"
        self._taken.add(unique)
        return unique

    def _chosen(self, block: Block, asked: str | None, usual: Sequence[str]) -> np.ndarray | None:
        cells = _note(block, [asked] if asked else usual)
        if cells is None and asked and block.notes and not self._options.label_sheet:
            raise InputError(f"it has no column {asked!r}; it has {', '.join(block.notes)}")
        return None if cells is None else np.array(cells, object)


def _note(block: Block, headings: Sequence[str]) -> list[str] | None:
    heading = names.find_column(block.notes, headings) if block.notes else None
    return None if heading is None else block.notes[heading]


def with_units(block: Block) -> Block:
    """The block, with what its columns of notes declare about each spectrum."""
    declared = list(map(terms.parse_unit_or_symbol, _note(block, names.UNIT_NAMES) or []))
    if any(declared):
        block.units = declared
    for heading in filter(raman.may_declare, block.notes):
        found = [raman.is_declared(heading, cell) for cell in block.notes[heading]]
        if any(found):
            block.units = np.where(found, "Raman", np.array(block.units, object)).tolist()
    return block


def _pixels(
    block: Block, arrangement: Arrangement, file: str, options: ReadOptions
) -> tuple[list[Pixel], list[Map]]:
    """Each row's column and row, and the map that it lies in."""
    count = len(block.values)
    if block.pixels is not None and block.map:
        geometry = placed(block.map, file, options)
        return [(x, y) for x, y in block.pixels.tolist()], [geometry] * count
    pixels: list[Pixel] = [None] * count
    maps: list[Map] = [None] * count
    positions = read_positions(block.notes) if arrangement.by_position else None
    if arrangement.by_position and positions is not None:
        cells = map_names(block.notes)
        for cell in arrangement.by_position.keys() & set(cells):
            grid, geometry = arrangement.by_position[cell]
            geometry = placed(geometry, file, options)
            rows = np.flatnonzero((cells == cell) & np.isfinite(positions).all(axis=1))
            for row, (x, y) in zip(rows, grid.pixels(positions[rows]).tolist(), strict=True):
                pixels[row], maps[row] = (int(x), int(y)), geometry
    return pixels, maps


def _ids(
    block: Block, sources: list[Source], pixels: list[Pixel], maps: list[Map], heading: str | None
) -> list[str]:
    if block.alone:
        return [source.file for source in sources]
    file = sources[0].file
    given = _note(block, names.ID_NAMES) if block.pixels is None else None
    if not given and not any(pixels):
        given = list(block.titles or []) or (None if heading is None else block.notes.get(heading))
    rows = enumerate(zip_longest(given or [], pixels, maps), block.first + 1)
    return [
        name or (f"{whole.name}#x{pixel[0]}y{pixel[1]}" if pixel and whole else f"{file}#{number}")
        for number, (name, pixel, whole) in rows
    ]


def _id_heading(block: Block) -> str | None:
    """The column that names the rows of a table with no id: the sample, or else the first.

    A column of classes, units or positions is not used, and nor is one whose values repeat.
    """
    described = (*names.LABEL_NAMES, *names.UNIT_NAMES, *(position_headings(block.notes) or ()))
    sample = names.find_column(block.notes, names.SAMPLE_NAMES)
    first = next((heading for heading in block.notes if heading != sample), None)
    if first is not None and names.find_column([first], (*described, "x", "y")):
        first = None
    for heading in (sample, first):
        if heading is not None and not _repeats(block.notes[heading]):
            return heading
    return None


def _repeats(cells: list[str]) -> bool:
    named = [names.fold(cell) for cell in cells if cell]
    return len(set(named)) < len(named)


def _failures(
    problems: dict[int, str], ids: list[str], sources: list[Source], alone: bool
) -> list[Failure]:
    if alone:
        return [Failure(sources[row].file, problems[row]) for row in sorted(problems)]
    by_cause: dict[str, list[str]] = defaultdict(list)
    for row in sorted(problems):
        by_cause[problems[row]].append(ids[row])
    return [
        Failure(sources[0].file, f"spectrum {names.some_of(some)}: {cause}")
        for cause, some in by_cause.items()
    ]
