"""ENVI maps: a text header beside a file of raw values."""

from __future__ import annotations

import gzip
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import numpy as np

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.dialect import parse_number
from polymerid.io.failures import damage_reported
from polymerid.io.formats.companions import ENVI_VALUES
from polymerid.io.formats.stored import Layout, StoredMap
from polymerid.io.layouts.positions import rounded_size
from polymerid.io.names import printable_name
from polymerid.io.tables.text import CHUNK_BYTES, GZIP_ERRORS, GZIP_SIGNATURE
from polymerid.io.units import terms
from polymerid.io.units.declarations import check_axis, check_quantity
from polymerid.spectra import MapGeometry

_FIELD = re.compile(r"^([^=\n;]+)=(?:\s*\{([^{}]*)\}|(.*))", re.MULTILINE)
_TYPES = {1: "u1", 2: "i2", 3: "i4", 4: "f4", 5: "f8", 12: "u2", 13: "u4", 14: "i8", 15: "u8"}
_ORDERS = {"bsq": "bls", "bil": "lbs", "bip": "lsb"}  # Of lines, samples and bands, slowest first.
_UNITS = re.compile(r"units\s*=\s*([^\s,]*)")
_MICROMETRES = {"m$|met": 1e6, "cm|centi": 1e4, "mm|milli": 1e3, "um|.?µm|micr": 1, "nm|nano": 1e-3}
_LARGEST_PIXEL = 1e4  # µm. Programs write 1 metre where they know no size.


@contextmanager
def open_envi(header: Path) -> Iterator[StoredMap]:
    limits.check_size(header.stat().st_size, limits.WHOLE_FILE_BYTES)
    fields = _parse_header(header.read_bytes())
    try:
        sizes = {name[0]: int(fields[name]) for name in ("lines", "samples", "bands")}
        axis = _numbers(fields["wavelength"])
        dtype = np.dtype("<>"[int(fields.get("byte order", 0))] + _TYPES[int(fields["data type"])])
        order = _ORDERS[fields.get("interleave", "bsq").lower()]
        offset = int(fields.get("header offset", 0))
        ignored = float(fields.get("data ignore value", "nan"))
        packed = bool(int(fields.get("file compression", 0)))
        gain, shift = _calibration(fields, len(axis))
    except InputError:
        raise
    except (LookupError, ValueError, ZeroDivisionError) as error:
        raise InputError(f"its ENVI header is truncated, or lacks a usable {error}") from error
    if len(axis) != sizes["b"] or min(sizes.values()) < 1 or offset < 0:
        raise InputError(
            f"its ENVI header is inconsistent: {sizes['l']} lines, {sizes['s']} samples, "
            f"{sizes['b']} bands, {len(axis)} wavelengths, and a header offset of {offset}"
        )
    limits.check_pixels(sizes["l"] * sizes["s"])
    axis_unit, unit = _declared_units(fields)
    geometry = MapGeometry("", sizes["s"], sizes["l"], *_pixel_size(fields))

    data = _data_file(header)
    layout = Layout(sizes["l"], sizes["s"], sizes["b"], order, dtype, offset)
    limits.check_size(layout.end, limits.STREAMED_FILE_BYTES, "the map")
    with _open_values(data, layout.end, packed) as file:

        @np.errstate(over="ignore", invalid="ignore")
        def read(rows: slice) -> np.ndarray:
            values = layout.read(file, rows)
            if not np.isnan(ignored):
                values[values == ignored] = np.nan
            if (gain != 1).any() or shift.any():
                values *= gain.astype(values.dtype)
                values += shift.astype(values.dtype)
            return values

        name = f"map in {printable_name(data.name)}"
        yield StoredMap(axis, "ENVI", name, axis_unit, unit, geometry, read)


def is_over_limit(header: bytes) -> bool:
    """Whether `open_envi` will refuse this header's map for its number of pixels."""
    fields = _parse_header(header)
    with suppress(LookupError, ValueError):
        return int(fields["lines"]) * int(fields["samples"]) > limits.MAP_PIXELS
    return False


def _parse_header(header: bytes) -> dict[str, str]:
    """The fields that have a value."""
    text = re.sub(r"\r\n?", "\n", header.decode("latin-1"))
    fields = ((name, (listed or plain).strip()) for name, listed, plain in _FIELD.findall(text))
    return {" ".join(name.lower().split()): value for name, value in fields if value}


def _numbers(listed: str) -> np.ndarray:
    return np.array(listed.strip(", \n").split(","), float)


def _calibration(fields: dict[str, str], bands: int) -> tuple[np.ndarray, np.ndarray]:
    """Each band's gain and offset. The gain of a band that is marked as bad is NaN."""

    def by_band(name: str, default: float) -> np.ndarray:
        numbers = _numbers(fields.get(name, str(default)))
        if len(numbers) not in (1, bands):
            raise InputError(f"its ENVI header has {len(numbers)} of {name!r} for {bands} bands")
        return numbers

    kind = "data reflectance" if "data reflectance gain values" in fields else "data"
    scale = 1 / float(fields.get("reflectance scale factor", 1))
    gain, shift = by_band(f"{kind} gain values", 1), by_band(f"{kind} offset values", 0)
    return np.where(by_band("bbl", 1), gain * scale, np.nan), shift * scale


def _declared_units(fields: dict[str, str]) -> tuple[str | None, str | None]:
    x_title, _, y_title = fields.get("z plot titles", "").partition(",")
    axis_names = x_title, fields.get("wavelength units", "")
    for name in axis_names:
        check_axis(name)
    check_quantity(y_title)
    axis_unit = next(filter(None, map(terms.parse_axis_unit, axis_names)), None)
    return axis_unit, terms.parse_unit_or_symbol(y_title)


def _pixel_size(fields: dict[str, str]) -> list[float | None]:
    """The pixel's width and height in µm, or nothing. ENVI's unit is metres, if none is named."""
    # Before the sizes, "map info" has the projection, a tie point and its coordinates.
    for name, place in (("pixel size", 0), ("map info", 5)):
        text = fields.get(name, "").lower()
        default = "degrees" if text.startswith("geographic") else "metres"
        named = _UNITS.search(text)
        unit = named[1] if named else default
        scale = next((size for form, size in _MICROMETRES.items() if re.match(form, unit)), 0)
        numbers = map(parse_number, text.split(",")[place : place + 2])
        sizes = [rounded_size(scale * (number or 0)) for number in numbers]
        if len(sizes) == 2 and all(size and size <= _LARGEST_PIXEL for size in sizes):
            return sizes
    return []


def _data_file(header: Path) -> Path:
    for suffix in (*ENVI_VALUES, *map(str.upper, ENVI_VALUES)):
        data = header.with_name(header.stem + suffix)
        if data.is_file():
            return data
    stem = printable_name(header.stem)
    raise InputError(f"the map's values, {stem}.dat or .img, are not beside this header")


@contextmanager
def _open_values(data: Path, needed: int, packed: bool) -> Iterator[IO[bytes]]:
    """The raw values. Gzipped ones pass through a temporary file, as they are not read in order."""

    def check_whole(size: int) -> None:
        if size < needed:
            name = printable_name(data.name)
            raise InputError(f"{name} is truncated: it has {size:,} of {needed:,} bytes")

    size = data.stat().st_size
    with data.open("rb") as file:
        packed = packed or size < needed or data.suffix.lower() == ".gz"
        if not (packed and file.peek(2).startswith(GZIP_SIGNATURE)):
            check_whole(size)
            yield file
            return
        limits.check_unpacked(needed, size)
        with tempfile.TemporaryFile() as spool, gzip.GzipFile(fileobj=file) as content:
            with damage_reported(*GZIP_ERRORS):
                while chunk := content.read(CHUNK_BYTES):
                    spool.write(chunk)
                    if spool.tell() > needed:  # Reading past the last value tests gzip's checksum.
                        break
            check_whole(spool.tell())
            spool.flush()
            yield spool
