"""Vendors' own formats. This is the only module that knows openreadout."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import openreadout

from polymerid.errors import InputError
from polymerid.io import limits, units
from polymerid.io.declarations import check_data_type
from polymerid.io.model import Block

_FORMATS = {
    "bruker-opus": "Bruker OPUS",
    "thermo-omnic": "Thermo OMNIC",
    "perkinelmer-sp": "PerkinElmer SP",
    "perkinelmer-fsm": "PerkinElmer FSM",
    "galactic-spc": "SPC",
    "jcamp-dx": "JCAMP-DX",
    "jasco-jws": "JASCO JWS",
}
_PIXEL_COLUMNS = (("x_px", "y_px"), ("column", "row"), ("x_um", "y_um"))

Trace = dict[str, Any]


def read_instrument_file(path: str) -> Iterator[Block]:
    limits.check_size(Path(path).stat().st_size, limits.WHOLE_FILE_BYTES)
    try:
        with openreadout.File(path) as file:
            _check_whole(file)
            traces = _spectra_among(file)
            total, first = sum(trace["sweep_count"] for trace in traces), 0
            for trace in traces:
                yield from _blocks(file, trace, first, total)
                first += trace["sweep_count"]
    except openreadout.UnknownFormatError as error:
        raise InputError("it is truncated or damaged, or not what its extension says") from error
    except openreadout.UnsupportedFeatureError as error:
        if "old-format" in str(error):
            raise InputError(
                "it has the old SPC layout; save it again as new-format SPC"
            ) from error
        raise InputError(f"{_plain(error, path)}; export it as CSV or JCAMP-DX") from error
    except openreadout.OpenReadoutError as error:
        raise InputError(f"the file is truncated or damaged ({_plain(error, path)})") from error


def _plain(error: Exception, path: str) -> str:
    return str(error).partition(" (hint:")[0].replace(path, Path(path).name)


def _check_whole(file: openreadout.File) -> None:
    report: Any = file.check()
    for found in report["findings"]:
        # Some JCAMP-DX writers close the table with a 0 where a check value belongs.
        if found["severity"] == "error" and "DIF check value 0 " not in found["message"]:
            raise InputError(f"the file is truncated or damaged ({found['message']})")


def _unit(trace: Trace) -> str | None:
    channel = trace["channels"][-1]
    return units.parse_unit_or_symbol(
        f"{trace['extra'].get('y_quantity') or ''} {channel.get('unit') or ''}".replace(
            "ABS", "abs"
        )
    )


def _refusal(trace: Trace) -> InputError | None:
    try:
        check_data_type(trace["extra"].get("data_type", ""))
    except InputError as error:
        return error
    if (unit := _unit(trace)) in units.NOT_SPECTRA:
        return InputError(units.NOT_SPECTRA[unit])
    if trace["extra"].get("spectrum_role") not in (None, "result"):
        return InputError(units.NOT_SPECTRA["single beam"])
    return None if "axis" in trace["extra"] else InputError("it holds no spectrum")


def _spectra_among(file: openreadout.File) -> list[Trace]:
    """The processed sample spectra, without the interferograms and beams that they came from."""
    traces: list[Trace] = [{"extra": {}, **trace} for trace in file.traces if trace["channels"]]
    spectra = [trace for trace in traces if _refusal(trace) is None]
    if not spectra:
        raise (traces and _refusal(traces[0])) or InputError("it holds no spectrum")
    if file.format == "bruker-opus":  # Its later results are earlier stages of the same spectrum.
        return [max(spectra, key=lambda trace: trace["sweep_count"])]
    return spectra


def _blocks(file: openreadout.File, trace: Trace, first: int, total: int) -> Iterator[Block]:
    index, sweeps, extra = trace["index"], trace["sweep_count"], trace["extra"]
    limits.check_points(trace["sample_count"])
    if (axis := file.trace_axis(index)) is None or not np.isfinite(axis).all() or not len(axis):
        raise InputError("it has no usable wavenumber axis")
    titles = extra.get("spectrum_titles") or [trace.get("name", "")]
    pixels = _pixels(file, trace)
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
            units.parse_axis_unit(extra["axis"].get("unit") or ""),
            _unit(trace),
            titles=titles[rows] if len(titles) == sweeps else None,
            pixels=None if pixels is None else pixels[rows],
            first=first + start,
            alone=total == 1,
        )


def _pixels(file: openreadout.File, trace: Trace) -> np.ndarray | None:
    """Each spectrum's column and row, if the trace is a map."""
    table = trace["extra"].get("spectra_table")
    if table is None or trace["sweep_count"] == 1:
        return None
    headings = [column["name"] for column in file.tables[table]["columns"]]
    columns = dict(zip(headings, file.read_table(table).T, strict=True))
    for pair in _PIXEL_COLUMNS:
        if all(name in columns for name in pair):
            return np.column_stack([np.unique(columns[n], return_inverse=True)[1] for n in pair])
    return None
