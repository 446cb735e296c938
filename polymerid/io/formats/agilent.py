"""Agilent's focal plane array images: one tile, or a mosaic, whole or as its tiles.

openreadout decodes the header and checks the files. It reads values by the whole plane or by the
pixel, so they are read here: float32, band by band, with the bottom row first.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.formats.companions import AGILENT_SIGNATURE, AGILENT_TILE
from polymerid.io.formats.instruments import opened, pixel_size_of
from polymerid.io.formats.stored import Layout, StoredMap
from polymerid.io.formats.traces import axis_unit_of, spectra_among, unit_of
from polymerid.io.names import printable_name
from polymerid.spectra import MapGeometry

_HEADER_BYTES = 1020
_SHAPE = struct.Struct("<4s20xHH")


@contextmanager
def open_agilent(path: Path) -> Iterator[StoredMap]:
    """`path` is a .dat or .dms file, or the .dmt file of a mosaic that is kept as tiles."""
    tiles = _tiles(path) if path.suffix.lower() == ".dmt" else {(0, 0): path}
    first_tile = next(iter(tiles.values()))
    across, down = np.max(list(tiles), axis=0) + 1
    limits.check_pixels(int(across * down) * _tile_pixels(first_tile))
    with opened(str(first_tile)) as file:
        if file.traces[0]["extra"]["axis"]["quantity"] == "points":
            raise InputError("its wavenumbers are in a .bsp or .dmt file, which is not beside it")
        (trace,), image = spectra_among(file.traces, file.format), file.images[0]
        axis = np.asarray(file.trace_axis(0))
    height, width = image["size_y"], image["size_x"]
    layout = Layout(height, width, len(axis), "bls", np.dtype("<f4"), _HEADER_BYTES)
    if short := [tile for tile in tiles.values() if tile.stat().st_size < layout.end]:
        raise InputError(f"{printable_name(short[0].name)} is truncated")
    limits.check_size(int(across * down) * layout.end, limits.STREAMED_FILE_BYTES, "the map")

    def read_tile(tile: Path, first: int, last: int) -> np.ndarray:
        with tile.open("rb") as file:
            return layout.read(file, slice(height - last, height - first))[::-1]

    def read(rows: slice) -> np.ndarray:
        first, last, _ = rows.indices(down * height)
        if across == down == 1:
            return read_tile(tiles[0, 0], first, last)
        values = np.full((len(axis), last - first, across * width), np.nan, np.float32)
        values = values.transpose(1, 2, 0)
        for (x, y), tile in tiles.items():
            low, high = max(first, y * height), min(last, (y + 1) * height)
            if low < high:
                part = read_tile(tile, low - y * height, high - y * height)
                values[low - first : high - first, x * width : (x + 1) * width] = part
        return values

    geometry = MapGeometry("", int(across * width), int(down * height), *pixel_size_of(image))
    name = "image" if len(tiles) == 1 else f"mosaic of {len(tiles)} tiles"
    yield StoredMap(axis, "Agilent FPA", name, axis_unit_of(trace), unit_of(trace), geometry, read)


def _tile_pixels(tile: Path) -> int:
    """The pixels that a tile's header declares, or 0 for a file of another kind."""
    with tile.open("rb") as file:
        header = file.read(_SHAPE.size).ljust(_SHAPE.size, b"\0")
    signature, width, height = _SHAPE.unpack(header)
    return width * height if signature == AGILENT_SIGNATURE else 0


def _tiles(header: Path) -> dict[tuple[int, int], Path]:
    """A mosaic's tiles, by their column and row."""
    tiles = {}
    for path in sorted(header.parent.iterdir()):
        found = AGILENT_TILE.fullmatch(path.name.lower())
        if found and (found[1], found[4]) == (header.stem.lower(), ".dmd"):
            tiles[int(found[2]), int(found[3])] = path
    if not tiles:
        raise InputError("the mosaic's values, a .dms file or .dmd tiles, are not beside it")
    return tiles
