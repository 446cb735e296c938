"""Choosing a file's reader, by its content if possible, and otherwise by its extension."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import chain, islice, repeat
from pathlib import Path

import numpy as np

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.blocks import Block
from polymerid.io.dialect import parse_number
from polymerid.io.failures import NoSpectraError
from polymerid.io.formats.agilent import open_agilent
from polymerid.io.formats.companions import AGILENT_SIGNATURE
from polymerid.io.formats.envi import open_envi
from polymerid.io.formats.instruments import read_instrument_file
from polymerid.io.formats.stored import StoredMap
from polymerid.io.formats.unsupported import why_unsupported
from polymerid.io.layouts.columns import read_columns
from polymerid.io.layouts.detection import RowLayout, find_layout
from polymerid.io.layouts.rows import read_rows
from polymerid.io.tables.opening import open_tables

_INSTRUMENT_SUFFIXES = {".spa", ".spg", ".srs", ".map", ".sp", ".fsm", ".spc", ".jws"}
_OPUS_SIGNATURE = b"\n\n\xfe\xfe"
_AGILENT_SUFFIXES = {".dms", ".dmt", ".dmd", ".seq", ".drd"}
_JCAMP_DATA = re.compile(rb"##\s*(XY ?DATA|XY ?POINTS|PEAK ?TABLE|NTUPLES|JCAMP)", re.IGNORECASE)
_ASP_HEADER_LINES = 6


def read_blocks(path: str) -> Iterator[Block]:
    """The spectra in a file, as it stores them."""
    file = Path(path)
    suffix = file.suffix.lower()
    with file.open("rb") as opened:
        start = opened.read(8192)
    if refusal := why_unsupported(file, start):
        raise InputError(refusal)
    limits.check_size(file.stat().st_size, limits.STREAMED_FILE_BYTES)
    if not start:
        raise InputError("the file is empty")
    if stored := stored_map(path):
        return _stored_blocks(stored)
    binary = suffix in _INSTRUMENT_SUFFIXES and not start.startswith(b"PE IR")
    if binary or start.startswith(_OPUS_SIGNATURE) or _JCAMP_DATA.search(start):
        return read_instrument_file(path)
    return iter([_read_asp(file)]) if suffix == ".asp" else _read_tables(path)


def stored_map(path: str) -> AbstractContextManager[StoredMap] | None:
    """An opener of the file's map, if its format allows reading single rows (ENVI, Agilent)."""
    file = Path(path)
    suffix = file.suffix.lower()
    if suffix not in (".hdr", ".dat", *_AGILENT_SUFFIXES):
        return None
    with file.open("rb") as opened:
        start = opened.read(4)
    if suffix == ".hdr":
        return open_envi(file) if start == b"ENVI" else None
    if start == AGILENT_SIGNATURE or suffix in (".dms", ".dmt"):
        return open_agilent(file)
    return None


def _stored_blocks(stored: AbstractContextManager[StoredMap]) -> Iterator[Block]:
    with stored as opened:
        yield from opened.blocks()


def _read_tables(path: str) -> Iterator[Block]:
    """The blocks of every sheet. A sheet's only spectrum is named after it, if there are others."""
    blocks = _sheet_blocks(path)
    ahead = list(islice(blocks, 2))
    for sheet, block in chain(ahead, blocks):
        if block.alone and len(ahead) > 1:
            block.titles, block.alone = [sheet], False
        yield block


def _sheet_blocks(path: str) -> Iterator[tuple[str, Block]]:
    """A workbook's sheets without spectra are passed over, if another has some."""
    refusals, found = [], False
    for table in open_tables(path):
        try:
            head, layout = find_layout(table)
        except NoSpectraError as refusal:
            refusals.append(refusal)
            continue
        found = True
        if isinstance(layout, RowLayout):
            blocks = read_rows(table, head, layout)
        else:
            blocks = read_columns(table, head, layout)
        yield from zip(repeat(table.sheet), blocks)
    if not found:
        raise refusals[0] if refusals else InputError("the workbook is empty")


def _read_asp(file: Path) -> Block:
    """Agilent's text: the count, the first and last wavenumber, three codes, then the values."""
    limits.check_size(file.stat().st_size, limits.LINE_BYTES)
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    numbers = [parse_number(word) for word in text.split()]
    if None in numbers:
        raise InputError(f"it has {text.split()[numbers.index(None)]!r} where a number belongs")
    header, values = np.split(np.array(numbers, float), [_ASP_HEADER_LINES])
    if not len(values) or not np.isfinite(header[:3]).all():
        raise InputError("it is truncated: no values follow its header")
    if len(values) != header[0]:
        raise InputError(
            f"it is truncated or damaged: the header declares {header[0]:g} points, "
            f"but there are {len(values)}"
        )
    axis = np.linspace(header[1], header[2], len(values))
    return Block(axis, values[None], "Agilent ASP", "one spectrum", "cm-1", alone=True)
