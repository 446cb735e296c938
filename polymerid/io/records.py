"""Giving interpreted spectra their ids, labels and origins."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from polymerid.errors import InputError
from polymerid.io import names, units
from polymerid.io.interpret import Majority, interpret
from polymerid.io.model import Block, Failure, ReadOptions, Source
from polymerid.spectra import Origin, Spectra


class Recorder:
    """Turns blocks into `Spectra` whose ids are unique across one reading."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._taken: set[str] = set()
        self._majority = Majority()

    def record(self, block: Block, sources: Sequence[Source]) -> list[Spectra | Failure]:
        """`sources` is the block's file, or one file for each of its rows."""
        count = len(block.values)
        declared = list(map(units.parse_unit_or_symbol, _note(block, names.UNIT_NAMES) or []))
        if any(declared):
            block.units = declared
        if not block.first:
            self._majority = Majority()
        read = interpret(block, self._options, None if block.alone else self._majority)
        sources = list(sources) * (count // len(sources))
        pixels = _pixels(block)
        numbers = range(block.first + 1, block.first + 1 + count)
        ids = list(map(self._unique, _ids(block, sources, pixels), sources, numbers))
        origins = [
            Origin(
                source.file,
                source.folder,
                block.format,
                block.name,
                unit,
                basis,
                read.axis_unit,
                (low, high),
                pixel,
            )
            for source, unit, basis, (low, high), pixel in zip(
                sources, read.units, read.unit_bases, read.trimmed.tolist(), pixels, strict=True
            )
        ]
        spectra = Spectra(
            read.wavenumbers,
            read.absorbance,
            np.array(ids, object),
            self._chosen(block, self._options.label_column, names.LABEL_NAMES),
            self._chosen(block, self._options.sample_column, names.SAMPLE_NAMES),
            self._chosen(block, None, names.SUBSTANCE_NAMES),
            np.fromiter(origins, object, count),
        )
        if not read.problems:
            return [spectra]
        usable = np.delete(np.arange(count), list(read.problems))
        return [*_failures(read.problems, ids, sources, block.alone), spectra[usable]]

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


def _pixels(block: Block) -> list[tuple[int, int] | None]:
    if block.pixels is not None:
        return [(x, y) for x, y in block.pixels.tolist()]
    columns, rows = (_note(block, [name]) for name in names.PIXEL_NAMES)
    if columns is None or rows is None:
        return [None] * len(block.values)
    pairs = zip(columns, rows, strict=True)
    return [(int(x), int(y)) if x.isdecimal() and y.isdecimal() else None for x, y in pairs]


def _ids(block: Block, sources: list[Source], pixels: list[tuple[int, int] | None]) -> list[str]:
    if block.alone:
        return [source.file for source in sources]
    file = sources[0].file
    if block.pixels is not None:
        return [f"{file}#x{x}y{y}" for x, y in filter(None, pixels)]
    given = _note(block, names.ID_NAMES) or block.titles or _first_note(block)
    given = given or [""] * len(sources)
    return [name or f"{file}#{number}" for number, name in enumerate(given, block.first + 1)]


def _first_note(block: Block) -> list[str] | None:
    """A table's first column names its rows, unless it is their classes or the like."""
    heading = next(iter(block.notes), None)
    described = (*names.LABEL_NAMES, *names.UNIT_NAMES, *names.PIXEL_NAMES, "x", "y")
    if heading is None or names.find_column([heading], described):
        return _note(block, names.SAMPLE_NAMES)
    return _note(block, names.SAMPLE_NAMES) or block.notes[heading]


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
