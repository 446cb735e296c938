"""What each of a file's traces declares, and which of them are a sample's infrared spectra."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from polymerid.errors import InputError
from polymerid.io.units import declarations, terms

Trace = dict[str, Any]

# openreadout's names for SPC's and OPUS's codes. Each has bands that rise with absorption.
_LIKE_ABSORBANCE = {"log_1_r", "log_reflectance", "extinction_coefficient", "atr"}
_NO_ABSORPTION = {
    *("match", "power", "angle", "current", "length", "level", "temperature"),
    *("real", "imaginary", "complex"),
}
_VAGUE_AXIS = re.compile(r"^(\W*|x|none|unknown|a\.?u\.?)$|arb|^\W*(cm|inverse|reciprocal)", re.I)
_OPUS_TRACE = 7  # A quantity over time or place, such as a band's area.
_SPC_OTHER_TECHNIQUES = range(7, 15)  # UV-Vis, X-rays, mass, NMR, Raman, fluorescence and more.
_SPC_DOUBLE_INTERFEROGRAM = 255
_UV_VIS_NIR_END = 3400  # nm


def spectra_among(all_traces: Iterable[Mapping[str, Any]], format: str) -> list[Trace]:
    """The processed sample spectra, without the interferograms and beams that they came from."""
    spectra, refusals = [], []
    for trace in ({"extra": {}, **trace} for trace in all_traces if trace["channels"]):
        try:
            _check_kind(trace, format)
            _check_axis(trace)
            spectra.append(trace)
        except InputError as refusal:
            refusals.append(refusal)
    if not spectra:
        raise refusals[0] if refusals else InputError("it holds no spectrum")
    if format == "bruker-opus":  # Its later results are earlier stages of the same spectrum.
        return [max(spectra, key=lambda trace: (bool(unit_of(trace)), trace["sweep_count"]))]
    return spectra


def unit_of(trace: Trace) -> str | None:
    if labelled := terms.parse_unit_or_symbol(_label(trace, 1)):
        return labelled
    if trace["extra"].get("y_quantity") in _LIKE_ABSORBANCE:
        return "absorbance"
    return terms.parse_unit_or_symbol(_quantity(trace))


def axis_unit_of(trace: Trace) -> str | None:
    stored = trace["extra"]["axis"].get("unit") or ""
    return terms.parse_axis_unit(_label(trace, 0)) or terms.parse_axis_unit(stored)


def _label(trace: Trace, axis: int) -> str:
    """An SPC file's own text for its x (0) or y (1) axis, which overrides the axis's code."""
    return [*trace["extra"].get("axis_labels", ()), "", ""][axis].replace("ABS", "abs")


def _quantity(trace: Trace) -> str:
    words = trace["extra"].get("y_quantity"), trace["channels"][-1].get("unit")
    return " ".join(filter(None, words)).replace("ABS", "abs")


def _check_kind(trace: Trace, format: str) -> None:
    extra = trace["extra"]
    axis = extra.get("axis", {})
    # Unless the file says more, openreadout calls all that is in nanometres UV/VIS.
    end = max(axis.get("first") or 0, axis.get("last") or 0)
    if format == "jcamp-dx" or axis.get("unit") != "nm" or end < _UV_VIS_NIR_END:
        declarations.check_data_type(extra.get("data_type", ""))
    if extra.get("technique_code") in _SPC_OTHER_TECHNIQUES:
        declarations.check_data_type(extra["technique"])
        raise declarations.not_infrared(extra["technique"])
    if extra.get("x_type_code") == _SPC_DOUBLE_INTERFEROGRAM:
        raise InputError(terms.NOT_SPECTRA["interferogram"])
    unit = unit_of(trace)
    if unit in terms.NOT_SPECTRA:
        raise InputError(terms.NOT_SPECTRA[unit])
    if extra.get("spectrum_role") not in (None, "result"):
        raise InputError(terms.NOT_SPECTRA["single beam"])
    if unit is None:
        declarations.check_quantity(_label(trace, 1) or _quantity(trace))
        if extra.get("y_quantity") in _NO_ABSORPTION:
            raise declarations.not_infrared(f"its values as {extra['y_quantity']!r}")
    if "block_type" in extra:
        _, _, _, kind, derivative, _ = extra["block_type"]
        if derivative or kind == _OPUS_TRACE:
            raise declarations.not_infrared(f"a block of {trace['name']!r}")


def _check_axis(trace: Trace) -> None:
    axis, label = trace["extra"].get("axis"), _label(trace, 0)
    if axis is None:
        raise InputError("it holds no spectrum")
    declarations.check_axis(label)
    if terms.parse_axis_unit(label):
        return
    quantity, unit = axis.get("quantity", "x"), axis.get("unit") or ""
    name = unit if quantity == "x" else f"{quantity} {unit}".strip()
    declarations.check_axis(name)
    if not axis_unit_of(trace) and not _VAGUE_AXIS.search(name):
        raise declarations.not_infrared(f"an axis of {name!r}")
