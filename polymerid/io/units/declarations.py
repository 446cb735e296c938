"""What the lines above a table's numbers declare about them."""

from __future__ import annotations

import re
from typing import NamedTuple

from polymerid.errors import InputError
from polymerid.io.names import fold, simplify
from polymerid.io.units import raman, terms

_SETTING = re.compile(r"[#\s]*([^\t=:]+?)\s*[\t=:]+\s*(.*)")
_POINT_KEYS = {"npoints", "numberofpoints", "datapoints", "numberofdatapoints"}
_UNIT_KEYS = {"yunits", "yunit", "xyunits", "yaxis", "ylabel", "unit", "units", "ordinate"}
_AXIS_KEYS = {"xunits", "xunit", "xyunits", "xaxis", "xlabel", "abscissa"}
_GR_KEYS = {0: "xunits", 1: "yunits", 6: "npoints"}
_VENDORS = {"JASCO": "JASCO text", "##": "Shimadzu text", "PE IR": "PerkinElmer text"}

_INFRARED = re.compile(r"infra.?r[eo]|\b(ft|n|m|f)?ir\b")
_OTHER_TECHNIQUE = re.compile(
    r"\b(nmr|mass|ms|e[ps]r|ims|xr[df]|xps|ed[sx]|dsc|tga|libs|fid|cd)\b|chromatogra|mobility"
    r"|escence|emission|x.?ray|diffract|dichroism|electron|m.{1,2}ssbauer|voltamm|thermo(gra|an)"
)
_OTHER_UNITS = (
    r"(milli|micro|nano|pico)?sec(ond)?s?|[mμn]s|min(ute)?s?|hours?|days?|[kmgt]?hz|hertz|ppm"
    r"|m ?/ ?[ze]|amu|[km]?ev|deg(ree)?s?( [cfk])?|°[cf]?|kelvin|gauss|m?tesla|mv|volts?"
)
_OTHER_AXIS = re.compile(
    rf"{_OTHER_UNITS}|[a-z ]+ ?[(\[/] ?({_OTHER_UNITS}|s)[)\]]?"
    r"|((retention|drift|elapsed) )?(time|temperature|mass( to charge)?|chemical shift|angle"
    r"|2.?(theta|θ)|(binding|kinetic) energy|(magnetic )?field|potential|depth|distance|diameter)"
    r"( ?[(\[/].*)?"
)
_OTHER_QUANTITY = re.compile(
    r"amp[eè]re|volt|\b([μm][av]|counts?|cps|phase|energy|kelvin|degrees)\b|abundance"
    r"|escence|emission|refractive"
)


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
        if raman.is_declared(key, value):
            raise InputError(terms.NOT_SPECTRA["Raman"])
        if key in _UNIT_KEYS:
            unit = unit or terms.parse_unit_or_symbol(value.replace("ABS", "Abs"))
        if key in _UNIT_KEYS and key.startswith("y"):
            check_quantity(value)
        if key in _AXIS_KEYS:
            check_axis(value)
            axis_unit = axis_unit or terms.parse_axis_unit(value)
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
    """Refuse a JCAMP-DX data type, such as UV/VIS SPECTRUM, that is not infrared."""
    if re.search(r"\buv\b|ultraviolet|visible", data_type, re.IGNORECASE):
        raise InputError(terms.UV_VIS)
    kind = terms.parse_unit(data_type)
    if kind in terms.NOT_SPECTRA:
        raise InputError(terms.NOT_SPECTRA[kind])
    text = fold(data_type)
    if "raman" in text:
        raise InputError(terms.NOT_SPECTRA["Raman"])
    if _OTHER_TECHNIQUE.search(text) and not _INFRARED.search(text):
        raise not_infrared(f"{data_type.strip()!r}")


def check_axis(name: str) -> None:
    """Refuse an axis's name or unit, such as Time (s), that no infrared spectrum has."""
    if terms.parse_unit(name) == "Raman":
        raise InputError(terms.NOT_SPECTRA["Raman"])
    text = fold(name).replace("_", " ")
    if _OTHER_AXIS.fullmatch(text) and terms.parse_axis_unit(name) != "cm-1":
        raise not_infrared(f"an axis of {name.strip()!r}")


def check_quantity(name: str) -> None:
    """Refuse a quantity or unit, such as picoamperes, that does not measure absorption."""
    text = fold(name).replace("_", " ")
    if _OTHER_QUANTITY.search(text) and not terms.parse_unit_or_symbol(name):
        raise not_infrared(f"its values as {name.strip()!r}")


def not_infrared(declared: str) -> InputError:
    return InputError(f"it declares {declared}, so it is not an infrared absorption spectrum")
