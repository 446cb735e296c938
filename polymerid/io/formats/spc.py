"""The parts of Galactic SPC that openreadout lacks: a map's geometry, and unlike subfiles.

The layout is that of Galactic's SPC.H.
"""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

import numpy as np

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.layouts.positions import measure, pixels_on_grid
from polymerid.spectra import MapGeometry

_HEADER = struct.Struct("<BBxbI16xI484x")
_MAP_HEADER = struct.Struct("<30xB281xfIfB187x")  # Z's type and step; W's planes, step and type.
_SUBHEADER = struct.Struct("<xb14xI12x")
_POSITION = struct.Struct("<4xff12xf4x")  # In a subheader: its Z, the next Z, and its W.
_DIRECTORY_ENTRY = struct.Struct("<I8x")
_NEW_LAYOUT = 0x4B
_SHORT_VALUES, _MULTIFILE, _LABELS, _OWN_AXES, _LISTED_AXIS = 0x01, 0x04, 0x20, 0x40, 0x80
_UNEVEN_Z = 0x08 | 0x10
_FLOAT = -128  # As an exponent.
_MICROMETRES = {2: 1, 27: 1e4, 28: 1e6, 29: 1e3}  # By the axis codes of µm, cm, m and mm.
_SERIES = {4, 5, 11, 12, 23, 24, 25, 30, 19, 20, 21}  # The codes of times, then of temperatures.


class _Subfile(NamedTuple):
    exponent: int
    points: int
    axis_at: int
    values_at: int
    header_at: int


@dataclass
class Subfiles:
    """Iterates over the spectra of a multifile, each as an SPC file of its own."""

    file: BinaryIO
    places: list[_Subfile]

    def __len__(self) -> int:
        return len(self.places)

    def __iter__(self) -> Iterator[bytes]:
        header = bytearray(_read(self.file, 0, _HEADER.size))
        flags = header[0]
        for offset, number in ((24, 1), (248, 0), (316, 0)):  # One subfile, no log, no planes.
            struct.pack_into("<I", header, offset, number)
        for exponent, points, axis_at, values_at, _ in self.places:
            width = _width(flags, exponent)
            header[0] = flags & (_LABELS | _LISTED_AXIS) | (_SHORT_VALUES if width == 2 else 0)
            struct.pack_into("<bI", header, 3, exponent, points)
            axis = _read(self.file, axis_at, 4 * points) if flags & _LISTED_AXIS else b""
            values = _read(self.file, values_at, width * points)
            yield b"".join([header, axis, _SUBHEADER.pack(exponent, 0), values])


def is_series(file: BinaryIO) -> bool:
    """Whether its spectra, or its planes of them, follow each other in time or temperature."""
    z_type, _, planes, _, w_type = _MAP_HEADER.unpack(_header(file))
    return z_type in _SERIES or (planes > 1 and w_type in _SERIES)


def find_map(file: BinaryIO) -> tuple[np.ndarray, MapGeometry] | None:
    """Each subfile's column and row. W planes are a map's rows, and a Z of lengths is one row."""
    header = _header(file)
    flags, version, _, _, count = _HEADER.unpack(header)
    z_type, z_step, planes, w_step, w_type = _MAP_HEADER.unpack(header)
    if version != _NEW_LAYOUT or count < 2 or not (planes or z_type in _MICROMETRES):
        return None
    if is_series(file):
        return None
    limits.check_pixels(count)
    rows, columns = np.divmod(np.arange(count), -(-count // max(planes, 1)))
    places = _find_subfiles(file, header)
    z, next_z, w = np.array([_unpack(_POSITION, file, place.header_at) for place in places]).T
    z = z - z[0] if flags & _UNEVEN_Z else columns * (z_step or next_z[0] - z[0])
    w = rows * w_step if w_step else w - w[0]
    lengths = np.abs([z * _MICROMETRES.get(z_type, 0), w * _MICROMETRES.get(w_type, 0)]).T
    in_order = np.column_stack([columns, rows])
    pixels = pixels_on_grid(np.where(lengths.any(axis=0), lengths, in_order))
    return (in_order, measure(in_order)) if pixels is None else (pixels, measure(pixels, lengths))


def unlike_subfiles(file: BinaryIO) -> Subfiles | None:
    """The subfiles, if each has its own axis or some are floats among fixed-point numbers."""
    header = _header(file)
    if file.tell() < _HEADER.size:
        return None
    flags, version, exponent, _, _ = _HEADER.unpack(header)
    if version != _NEW_LAYOUT or not flags & (_MULTIFILE | _OWN_AXES):
        return None
    places = _find_subfiles(file, header)
    floats = {place.exponent == _FLOAT for place in places} | {exponent == _FLOAT}
    if len(floats) == 1 and not flags & _OWN_AXES:
        return None
    return Subfiles(file, places)


def _header(file: BinaryIO) -> bytes:
    """The main header, padded with zeros if the file is shorter."""
    file.seek(0)
    return file.read(_HEADER.size).ljust(_HEADER.size, b"\0")


def _find_subfiles(file: BinaryIO, header: bytes) -> list[_Subfile]:
    flags, _, exponent, points, count = _HEADER.unpack(header)
    own_axes = bool(flags & _OWN_AXES)
    directory = points if own_axes else 0
    at = _HEADER.size + (4 * points if flags & _LISTED_AXIS and not own_axes else 0)
    places = []
    for number in range(count):
        if directory:
            (at,) = _unpack(_DIRECTORY_ENTRY, file, directory + number * _DIRECTORY_ENTRY.size)
        own_exponent, own_points = _unpack(_SUBHEADER, file, at)
        header_at, at = at, at + _SUBHEADER.size
        axis_at = at if own_axes else _HEADER.size
        if own_axes:
            points, at = own_points, at + 4 * own_points
        limits.check_points(points)
        own_exponent = own_exponent if flags & _MULTIFILE else exponent
        places.append(_Subfile(own_exponent, points, axis_at, at, header_at))
        at += _width(flags, own_exponent) * points
        _check_within(file, at)
    # Some writers mark floats in the main header alone.
    if exponent == _FLOAT and not any(place.exponent for place in places):
        return [place._replace(exponent=_FLOAT) for place in places]
    return places


def _width(flags: int, exponent: int) -> int:
    return 2 if flags & _SHORT_VALUES and exponent != _FLOAT else 4


def _check_within(file: BinaryIO, end: int) -> None:
    if end > os.fstat(file.fileno()).st_size:
        raise InputError("the file is truncated or damaged (a spectrum runs past its end)")


def _read(file: BinaryIO, at: int, size: int) -> bytes:
    _check_within(file, at + size)
    file.seek(at)
    return file.read(size)


def _unpack(layout: struct.Struct, file: BinaryIO, at: int) -> tuple[int, ...]:
    return layout.unpack(_read(file, at, layout.size))
