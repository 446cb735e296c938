"""Reusing the layout of a two-column text file for the files that follow it.

Finding a layout takes ten times as long as parsing the numbers, and the files from one instrument
share theirs. A file that does not clearly fit is left to be read alone.
"""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from polymerid.errors import InputError
from polymerid.io.blocks import Block, TextLayout
from polymerid.io.dialect import MISSING, Dialect, is_number
from polymerid.io.layouts.detection import column_headings, is_numeric, names_an_axis
from polymerid.io.layouts.end_points import damaged_end
from polymerid.io.tables.text import TextGrid, as_utf8
from polymerid.io.units.declarations import check_axis, read_declarations
from polymerid.io.units.terms import parse_axis_unit, parse_unit_or_symbol

_X, _Y = np.array([0]), np.array([1])
_LARGEST_FILE = 1_000_000  # Bytes.
_PARSED_POINTS = 30_000  # The text of this many stays in the processor's cache.
_BLOCK_POINTS = 400_000  # Each block is interpreted at once, which has a fixed cost.


class _File(NamedTuple):
    """A file's lines of numbers, and the rows before and after them."""

    body: bytes
    before: list[str]
    after: list[str]


def read_neighbours(example: Block, paths: Iterable[str]) -> Iterator[Block]:
    """Blocks with a row for each of `paths`, up to the first file that is not like `example`."""
    layout, axis = example.text_layout, example.axis
    if layout is None or layout.dialect.grouping:
        return
    steps = np.diff(axis)
    if not ((steps > 0).all() or (steps < 0).all()):  # Then the values could be taken for the axis.
        return
    spectra = _spectra(_fitting_files(paths, layout, len(axis)), layout.dialect, axis)
    while rows := list(islice(spectra, _BLOCK_POINTS // len(axis) + 1)):
        yield replace(example, values=np.array(rows))


def _fitting_files(paths: Iterable[str], layout: TextLayout, points: int) -> Iterator[_File]:
    """The files, while each has `points` lines between a like header and a footer of words."""
    dialect, meaning = layout.dialect, _meaning(layout.above, layout.dialect)
    # With one of these among its numbers, a file would have another dialect when read alone.
    foreign_marks = set(b'.,"') - {ord(dialect.separator), ord(dialect.decimal or ".")}
    with suppress(InputError, OSError):  # Reading that file alone will report the fault.
        for path in paths:
            header, body, footer = _split(path, len(layout.above), points)
            above, below = _rows(header, dialect), _rows(footer, dialect)
            if not body or any(mark in body for mark in foreign_marks):
                return
            if above != layout.above and _meaning(above, dialect) != meaning:
                return
            if header.count(b'"') % 2:  # A quoted cell could then reach across the numbers.
                return
            if any(is_number(row[0]) for row in below):
                return
            remarks = (row for row in below if not MISSING.issuperset(map(str.casefold, row[:2])))
            yield _File(body, above[-1] if above else [], next(remarks, []))


def _split(path: str, start: int, points: int) -> tuple[bytes, bytes, bytes]:
    """A file's first `start` lines, its next `points` lines, and the rest.

    All are empty if it has too few lines, or is too large to be read at once.
    """
    with io.FileIO(path) as file:
        is_small = os.fstat(file.fileno()).st_size <= _LARGEST_FILE
        (text,) = as_utf8([file.readall() if is_small else b""])
    if text[-1:].isalnum():  # A last line that stops at a separator may have been cut short.
        text += b"\n"
    lines_below = np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")) - start - points
    if lines_below < 0:
        return b"", b"", b""
    *header, rest = text.split(b"\n", start)
    body, *footer = rest.rsplit(b"\n", lines_below + 1)
    return b"\n".join([*header, b""]), body, b"\n".join(footer)


@lru_cache(maxsize=16)
def _rows(text: bytes, dialect: Dialect) -> list[list[str]]:
    if not text:
        return []
    grid = TextGrid(text, dialect)
    return list(map(grid.row, range(len(grid.widths))))


def _meaning(above: list[list[str]], dialect: Dialect) -> tuple[object, ...]:
    """All that `read_columns` takes from the rows above two columns. Titles and dates are not."""
    x, y = column_headings(above, 2, 0, dialect.separator == " ")
    check_axis(x)
    kinds = [(any(row), is_numeric(row)) for row in above]
    units = parse_axis_unit(x), parse_unit_or_symbol(y)
    return read_declarations(above), kinds, units, names_an_axis(x), names_an_axis(y)


def _spectra(files: Iterator[_File], dialect: Dialect, axis: np.ndarray) -> Iterator[np.ndarray]:
    """Each file's values, up to the first that has anything but `axis` and a value beside it."""
    size = 1  # It starts small, so that little is parsed in vain where the files differ.
    known = None
    while group := list(islice(files, size)):
        grid = TextGrid(b"\n".join([*(file.body for file in group), b""]), dialect)
        if len(grid.widths) != len(group) * len(axis):
            return
        # Only the first file's wavenumbers are parsed. The others must be written the same.
        wavenumbers = grid.written(_X)
        if known is None:
            known = wavenumbers
            if not np.array_equal(grid.numbers(_X)[0].ravel(), axis):
                return
        numbers, text = grid.numbers(_Y)
        is_point = grid.widths == 2
        is_point[list(text)] = False
        spectra = numbers.reshape(len(group), -1)
        fits = is_point.reshape(spectra.shape).all(axis=1) & np.isfinite(spectra).any(axis=1)
        fits &= (np.diff(spectra[:, :3]) != 1).any(axis=1)  # 1, 2, 3 would be row numbers.
        for number, (file, values) in enumerate(zip(group, spectra, strict=True)):
            if not (fits[number] and wavenumbers.slice(number * len(axis), len(axis)) == known):
                return
            if damaged_end(axis, values, file.before, file.after, (0, 1)):
                return
            yield values
        size = min(4 * size, _PARSED_POINTS // len(axis) + 1)
