"""What the lines above a table's numbers declare about them."""

from __future__ import annotations

import re
from typing import NamedTuple

from polymerid.errors import InputError
from polymerid.io import units
from polymerid.io.names import simplify

_SETTING = re.compile(r"[#\s]*([^\t=:]+?)\s*[\t=:]+\s*(.*)")
_POINT_KEYS = {"npoints", "numberofpoints", "datapoints", "numberofdatapoints"}
_UNIT_KEYS = {"yunits", "yunit", "xyunits", "yaxis", "ylabel", "unit", "units", "ordinate"}
_AXIS_KEYS = {"xunits", "xunit", "xyunits", "xaxis", "xlabel", "abscissa"}
_GR_KEYS = {0: "xunits", 1: "yunits", 6: "npoints"}
_VENDORS = {"JASCO": "JASCO text", "##": "Shimadzu text", "PE IR": "PerkinElmer text"}


class Declarations(NamedTuple):
    unit: str | None
    axis_unit: str | None
    points: int | None
    vendor: str | None


def read_declarations(rows: list[list[str]]) -> Declarations:
    """Read settings such as YUNITS=%T, and lines that are just a unit. Titles declare nothing."""
    unit = axis_unit = points = vendor = None
    lines = ["\t".join(filter(None, row)) for row in rows if len(row) < 1000]
    for line in filter(None, _with_named_settings(lines)):
        vendor = vendor or next((name for mark, name in _VENDORS.items() if mark in line), None)
        setting = _SETTING.fullmatch(line)
        key, value = (simplify(setting[1]), setting[2]) if setting else ("", "")
        if not setting and line.count(" ") == 1 and simplify(line.split()[0]).endswith("units"):
            key, value = simplify(line.split()[0]), line.split()[1]
        if key in _UNIT_KEYS:
            unit = unit or units.parse_unit_or_symbol(value.replace("ABS", "Abs"))
        if key in _AXIS_KEYS:
            axis_unit = axis_unit or units.parse_axis_unit(value)
        if key in _POINT_KEYS and value.isdecimal():
            points = int(value)
        if key == "datatype":
            check_data_type(value)
        if line in ("%T", "%R"):
            unit = line
    return Declarations(unit, axis_unit, points, vendor)


def _with_named_settings(lines: list[str]) -> list[str]:
    """PerkinElmer's settings have no names, only their places after a line #GR."""
    values = lines[lines.index("#GR") + 1 :] if "#GR" in lines else []
    return lines + [f"{key}={values[at]}" for at, key in _GR_KEYS.items() if at < len(values)]


def check_data_type(data_type: str) -> None:
    """Refuse a JCAMP-DX data type, such as UV/VIS SPECTRUM, that is no infrared spectrum."""
    if re.search(r"\buv\b|ultraviolet|visible", data_type, re.IGNORECASE):
        raise InputError(units.UV_VIS)
    if (kind := units.parse_unit(data_type)) in units.NOT_SPECTRA:
        raise InputError(units.NOT_SPECTRA[kind])
    if other := re.search(r"\b(nmr|mass|fluorescence|chromatogram)\b", data_type, re.IGNORECASE):
        raise InputError(f"it holds {other[0]} data, not an infrared spectrum")
