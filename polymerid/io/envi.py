"""ENVI maps: a text header beside a file of raw values."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from polymerid.errors import InputError
from polymerid.io import limits, units
from polymerid.io.model import Block

DATA_SUFFIXES = (".dat", ".img", ".raw", ".bsq", ".bil", ".bip", ".bin", "")

_FIELD = re.compile(r"^\s*([^=\n;]+?)\s*=\s*(?:\{([^}]*)\}|(.*?)\s*$)", re.MULTILINE)
_TYPES = {1: "u1", 2: "i2", 3: "i4", 4: "f4", 5: "f8", 12: "u2", 13: "u4", 14: "i8", 15: "u8"}
_ORDERS = {"bsq": "bls", "bil": "lbs", "bip": "lsb"}  # Of lines, samples and bands, slowest first.


def read_envi(header_path: str) -> Iterator[Block]:
    limits.check_size(Path(header_path).stat().st_size, limits.WHOLE_FILE_BYTES)
    text = Path(header_path).read_text(encoding="latin-1")
    fields = {name.lower(): listed or plain for name, listed, plain in _FIELD.findall(text)}
    try:
        sizes = {name[0]: int(fields[name]) for name in ("lines", "samples", "bands")}
        axis = np.array(fields["wavelength"].strip(", \n").split(","), float)
        dtype = np.dtype("<>"[int(fields.get("byte order", 0))] + _TYPES[int(fields["data type"])])
        order = _ORDERS[fields.get("interleave", "bsq").lower()]
        offset = int(fields.get("header offset", 0))
        ignored = float(fields.get("data ignore value", "nan"))
        scale = float(fields.get("reflectance scale factor", 1))
    except (LookupError, ValueError) as error:
        raise InputError(f"its ENVI header is truncated, or lacks a usable {error}") from error
    if len(axis) != sizes["b"] or min(sizes.values()) < 1 or offset < 0:
        raise InputError(f"its ENVI header has {len(axis)} wavelengths for a map of {sizes}")

    data = _data_file(Path(header_path))
    needed = offset + sizes["l"] * sizes["s"] * sizes["b"] * dtype.itemsize
    limits.check_size(needed, limits.STREAMED_FILE_BYTES, "the map")
    if (size := data.stat().st_size) < needed:
        raise InputError(f"{data.name} is truncated: it has {size:,} of {needed:,} bytes")

    x_title, _, y_title = fields.get("z plot titles", "").partition(",")
    step = max(1, limits.BATCH_VALUES // (sizes["s"] * sizes["b"]))
    for line in range(0, sizes["l"], step):
        # Mapped afresh each time, so that the pages already read do not stay in memory.
        cube = np.memmap(data, dtype, "r", offset, tuple(sizes[name] for name in order))
        stored = cube.transpose([order.index(name) for name in "lsb"])[line : line + step]
        values = np.array(stored, np.result_type(dtype, np.float32), order="C").reshape(
            -1, len(axis)
        )
        values[values == ignored] = np.nan
        first = line * sizes["s"]
        rows, columns = np.divmod(first + np.arange(len(values)), sizes["s"])
        yield Block(
            axis,
            values / scale,
            "ENVI",
            f"map in {data.name}",
            units.parse_axis_unit(x_title)
            or units.parse_axis_unit(fields.get("wavelength units", "")),
            units.parse_unit_or_symbol(y_title),
            pixels=np.column_stack([columns, rows]),
            first=first,
        )


def _data_file(header: Path) -> Path:
    for suffix in (*DATA_SUFFIXES, *map(str.upper, DATA_SUFFIXES)):
        if (data := header.with_name(header.stem + suffix)).is_file():
            return data
    raise InputError(f"the map's values, {header.stem}.dat or .img, are not beside this header")
