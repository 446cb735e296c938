"""Reading a run of two-column files from one instrument in one pass.

Working out a file's layout costs more than parsing its numbers. So once a file has been read in
full, the files after it that begin with the same bytes are parsed together, and accepted only if
every one has exactly its wavenumbers. Any other file is read in full.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from polymerid.io.dialect import sniff
from polymerid.io.model import Block, Source
from polymerid.io.text import TextGrid

_COLUMNS = np.arange(2)
_LONGEST_RUN = 128
_LARGEST_BYTES = 500_000
_PARSED_BYTES = 250_000  # As much as stays in the processor's cache.


def read_twins(
    model: Block, sources: Sequence[Source], place: int
) -> Iterator[tuple[Block, Sequence[Source]]]:
    """The files right after `sources[place]`, which gave `model`, for as long as they are alike."""
    if not (model.alone and model.format.endswith("text")) or place + 1 == len(sources):
        return
    text, points = _read(sources[place]), len(model.axis)
    header = (
        text[: len(text.rsplit(b"\n", points + 1)[0]) + 1] if text.count(b"\n") > points else b""
    )
    opening = text[: len(header) + 4]
    if not opening or not _read(sources[place + 1]).startswith(opening):
        return
    if not text[len(header) :].isascii() or len(set(model.axis.tolist())) < points:
        return
    dialect = sniff(text[len(header) :])
    first_cell = text[len(header) :].lstrip().partition(dialect.separator.encode())[0]
    opening = text[: text.index(first_cell, len(header)) + len(first_cell) + 1]

    def parse(texts: list[bytes]) -> np.ndarray | None:
        """The values of each file, if all have the model's axis and nothing else."""
        body = b"".join([memoryview(text)[len(header) :] for text in texts])
        if not body.isascii():
            return None
        grid = TextGrid(body, dialect)
        if len(grid.widths) != len(texts) * points or (grid.widths != 2).any():
            return None
        numbers, words = grid.numbers(_COLUMNS)
        axes, values = numbers.T.reshape(2, len(texts), points)
        return values if not words and (axes == model.axis).all() else None

    size, place = 1, place + 1
    while texts := _alike(sources[place : place + size], opening):
        step = max(1, _PARSED_BYTES // len(text))
        parts = [parse(texts[start : start + step]) for start in range(0, len(texts), step)]
        if good := list(takewhile(lambda part: part is not None, parts)):
            values = np.concatenate(good)
            yield replace(model, values=values), sources[place : place + len(values)]
            place += len(values)
        elif size == 1:
            return
        size = min(4 * size, _LONGEST_RUN) if len(good) == len(parts) else 1


def _alike(sources: Sequence[Source], opening: bytes) -> list[bytes]:
    return list(takewhile(lambda text: text.startswith(opening), map(_read, sources)))


def _read(source: Source) -> bytes:
    """A small file, with its last line ended. Nothing, for one that needs the full reader."""
    try:
        with open(source.path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs a tenth more)
            small = os.fstat(file.fileno()).st_size <= _LARGEST_BYTES
            text = file.readall() if small else b""
    except OSError:
        return b""
    if text.endswith(b"\n"):
        return text
    return text + b"\n" if text.rstrip()[-1:].isdigit() else b""
