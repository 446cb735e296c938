"""From openreadout's traces to blocks of spectra."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import openreadout

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.blocks import Block
from polymerid.io.formats import jcamp, spc
from polymerid.io.formats.traces import Trace, axis_unit_of, spectra_among, unit_of
from polymerid.io.layouts.positions import measure, pixels_on_grid, rounded_size
from polymerid.io.names import printable_name
from polymerid.spectra import MapGeometry

_FORMATS = {
    "bruker-opus": "Bruker OPUS",
    "thermo-omnic": "Thermo OMNIC",
    "perkinelmer-sp": "PerkinElmer SP",
    "perkinelmer-fsm": "PerkinElmer FSM",
    "galactic-spc": "SPC",
    "jcamp-dx": "JCAMP-DX",
    "jasco-jws": "JASCO JWS",
}
_OMNIC_RECORD = re.compile(r"record \d+ \(key (\d+)\) at (\d+) of (\d+) bytes runs past the end")
_OMNIC_SPECTRUM_KEYS = {2, 3, 6, 301}  # Header, values, a map's positions, a series.
_OMNIC_OVERHANG = 4
_FSM_HEADER, _FSM_START = (b"PEPE", 5100), 1024

_Map = tuple[np.ndarray, MapGeometry]  # With each spectrum's column and row.


def read_instrument_file(path: str) -> Iterator[Block]:
    size = Path(path).stat().st_size
    limits.check_size(size, limits.WHOLE_FILE_BYTES)
    name = printable_name(Path(path).name)
    # openreadout cannot open a path that is not UTF-8, but it reads an open file.
    with _faults_reported(), Path(path).open("rb") as file:
        limits.check_pixels(_fsm_pixels(file))
        if name.lower().endswith(".spc"):
            in_time = spc.is_series(file)
            for block in _as_pixels(spc.find_map(file), _spc_blocks(file, name, size)):
                yield replace(block, declared_as="series") if in_time else block
        else:
            yield from _file_blocks(jcamp.with_decimal_points(file), name, size)


@contextmanager
def opened(path: str) -> Iterator[openreadout.File]:
    """One file of a set, which openreadout must find by its path."""
    if printable_name(path) != path:
        raise InputError("its path is not UTF-8; rename it")
    with _faults_reported(), openreadout.File(path) as file:
        yield file


@contextmanager
def _faults_reported() -> Iterator[None]:
    try:
        yield
    except openreadout.UnknownFormatError as error:
        raise InputError("it is truncated or damaged, or not what its extension says") from error
    except openreadout.UnsupportedFeatureError as error:
        if "old-format" in str(error):
            raise InputError(
                "it has the old SPC layout; save it again as new-format SPC"
            ) from error
        raise InputError(f"{_plain(error)}; export it as CSV or JCAMP-DX") from error
    except openreadout.OpenReadoutError as error:
        raise InputError(f"the file is truncated or damaged ({_plain(error)})") from error


def _plain(error: Exception) -> str:
    return str(error).partition(" (hint:")[0]


def _file_blocks(content: bytes | BinaryIO, name: str, size: int) -> Iterator[Block]:
    with openreadout.File(content, name=name) as file:
        _check_pixels(file)
        report: Any = file.check()
        for found in report["findings"]:
            if found["severity"] == "error" and not _is_harmless(found["message"], size):
                raise InputError(f"the file is truncated or damaged ({found['message']})")
        traces = spectra_among(file.traces, file.format)
        total, first = sum(trace["sweep_count"] for trace in traces), 0
        for trace in traces:
            label = f"block {trace['index'] + 1}" if len(traces) > 1 else ""
            blocks = _trace_blocks(file, trace, first, total)
            yield from _as_pixels(_find_map(file, trace), blocks, label)
            first += trace["sweep_count"]


def _fsm_pixels(file: BinaryIO) -> int:
    """The pixels of a PerkinElmer image, else 0. openreadout allocates them when it opens one."""
    start = file.read(_FSM_START)
    file.seek(0)
    with suppress(struct.error):
        signature, block, name_length = struct.unpack_from("<4s40xH4xH", start)
        if (signature, block) == _FSM_HEADER:  # After its name come ten doubles, then the shape.
            return math.prod(struct.unpack_from(f"<52x{name_length}x80xii", start))
    return 0


def _check_pixels(file: openreadout.File) -> None:
    """Refuse too large a map by its header, since `file.check` reads the values."""
    for trace in file.traces:
        limits.check_pixels(trace["sweep_count"])
        image = trace.get("extra", {}).get("map_image")
        if image is not None:
            limits.check_pixels(file.images[image]["size_x"] * file.images[image]["size_y"])


def _spc_blocks(file: BinaryIO, name: str, size: int) -> Iterator[Block]:
    subfiles = spc.unlike_subfiles(file)
    if not subfiles:
        yield from _file_blocks(jcamp.with_decimal_points(file), name, size)
        return
    for number, content in enumerate(subfiles):
        for block in _file_blocks(content, name, len(content)):
            yield replace(block, titles=None, first=number, alone=len(subfiles) == 1)


def _as_pixels(found: _Map | None, blocks: Iterator[Block], name: str = "") -> Iterator[Block]:
    """The blocks as the consecutive parts of a map, if one was found."""
    done = 0
    for block in blocks:
        if found:
            pixels, geometry = found
            block.pixels = pixels[done : done + len(block.values)]
            block.map = geometry._replace(name=name)
            done += len(block.values)
        yield block


def _is_harmless(finding: str, size: int) -> bool:
    """Whether an error that openreadout found is a known quirk of whole files."""
    if record := _OMNIC_RECORD.match(finding):  # OMNIC can overstate its last record's length.
        key, offset, length = map(int, record.groups())
        return key not in _OMNIC_SPECTRUM_KEYS and offset + length <= size + _OMNIC_OVERHANG
    # Some JCAMP-DX writers close the table with a 0 where a check value belongs.
    return "DIF check value 0 " in finding


def _trace_blocks(file: openreadout.File, trace: Trace, first: int, total: int) -> Iterator[Block]:
    index, sweeps, extra = trace["index"], trace["sweep_count"], trace["extra"]
    limits.check_points(trace["sample_count"])
    axis = file.trace_axis(index)
    if axis is None or not np.isfinite(axis).all() or not len(axis):
        raise InputError("it has no usable wavenumber axis")
    titles = extra.get("spectrum_titles") or [trace.get("name", "")]
    name = f"{extra.get('y_quantity') or 'spectrum'}, block {index + 1} of {len(file.traces)}"
    step = max(1, limits.BATCH_VALUES // len(axis))
    for start in range(0, sweeps, step):
        rows = slice(start, min(start + step, sweeps))
        values = [file.read_trace(index, sweep) for sweep in range(sweeps)[rows]]
        if extra["axis"].get("irregular") and not all(np.array_equal(v[0], axis) for v in values):
            raise InputError("its spectra each have their own axis; export them one to a file")
        yield Block(
            axis,
            np.array([channels[-1] for channels in values]),
            _FORMATS.get(file.format, file.format),
            name,
            axis_unit_of(trace),
            unit_of(trace),
            titles=titles[rows] if len(titles) == sweeps else None,
            declared_as="image" if _is_opus_3d(file, trace) else "",
            first=first + start,
            alone=total == 1,
        )


def _is_opus_3d(file: openreadout.File, trace: Trace) -> bool:
    """openreadout does not decode the positions of such a block."""
    return file.format == "bruker-opus" and trace["sweep_count"] > 1


def _find_map(file: openreadout.File, trace: Trace) -> _Map | None:
    sweeps, extra = trace["sweep_count"], trace["extra"]
    table = extra.get("spectra_table")
    if table is None or sweeps < 2 or _is_opus_3d(file, trace):
        return None
    headings = [column["name"] for column in file.tables[table]["columns"]]
    found = _map_from_positions(dict(zip(headings, file.read_table(table).T, strict=True)))
    if found is None or "map_image" not in extra:
        return found
    (pixels, measured), image = found, file.images[extra["map_image"]]
    width, height = pixel_size_of(image)
    return pixels, measured._replace(
        columns=max(image["size_x"], measured.columns),
        rows=max(image["size_y"], measured.rows),
        pixel_width=width or measured.pixel_width,
        pixel_height=height or measured.pixel_height,
    )


def pixel_size_of(image: Mapping[str, Any]) -> list[float | None]:
    return [rounded_size((image.get("physical_size") or {}).get(side)) for side in "xy"]


def _map_from_positions(columns: dict[str, np.ndarray]) -> _Map | None:
    def pair(x: str, y: str) -> np.ndarray | None:
        return np.column_stack([columns[x], columns[y]]) if {x, y} <= columns.keys() else None

    lengths = pair("x_um", "y_um")
    for pixels in (pair("x_px", "y_px"), pair("column", "row")):
        if pixels is not None and (pixels >= 0).all():
            return pixels.astype(int), measure(pixels, lengths)
    if lengths is None:
        return None
    pixels = pixels_on_grid(lengths)
    if pixels is not None:
        return pixels, measure(pixels, lengths)
    # Points on no grid keep their order, and have no size.
    ranks = np.column_stack([np.unique(along, return_inverse=True)[1] for along in lengths.T])
    return ranks, measure(ranks)
