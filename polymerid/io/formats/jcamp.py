"""JCAMP-DX with decimal commas. openreadout would cut each number short at its comma."""

from __future__ import annotations

import math
import re
from typing import BinaryIO

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.dialect import parse_number

_START = re.compile(rb"[^\0]*?##")
_RECORD = re.compile(r"(##([^=\r\n]{1,80})=)((?:[^#]+|#(?!#))*+)")
_FIRST_LINE = re.compile(r"\s*((?:(?!\$\$)[^\r\n])*)(.*)", re.DOTALL)
_UNIT = re.compile(r"\s+(?![eEdD][+-]?\d)([A-Za-z%(]|1/).*")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_COMMA_SEPARATED = re.compile(r",[\d.]+,\d|\.\d+,\d|,\d+\.")
_NUMBERS = {"XFACTOR", "YFACTOR", "FIRSTX", "LASTX", "NPOINTS"}
_LISTS = {"FACTOR", "FIRST", "LAST"}  # In NTUPLES, with a number for each variable.
_TABLES = {"XYDATA", "DATATABLE"}


def with_decimal_points(file: BinaryIO) -> bytes | BinaryIO:
    """A JCAMP-DX file's text with the numbers that scale it spelled plainly; another file as is."""
    file.seek(0)
    is_jcamp = _START.match(file.read(8192))
    file.seek(0)
    if not is_jcamp:
        return file
    text, variables = file.read().decode("latin-1"), 0
    comma_locale = False

    def respell(record: re.Match[str]) -> str:
        nonlocal variables, comma_locale
        label, value = re.sub(r"[\s/_-]", "", record[2]).upper(), record[3]
        if label in _NUMBERS:
            comma_locale |= bool(_DECIMAL_COMMA.search(value))
            value = _plain_number(label, value)
        elif label == "SYMBOL":
            variables = len(_items(value))
        elif label in _LISTS and len(_items(value)) > variables > 0:
            value, comma_locale = _plain_list(label, value, variables), True
        elif label in _TABLES and comma_locale and not _COMMA_SEPARATED.search(value):
            value = _DECIMAL_COMMA.sub(".", value) if "++" in value else value
        return record[1] + value

    return _RECORD.sub(respell, text).encode("latin-1")


def _split(value: str) -> tuple[str, str]:
    """A value's first line, and the comment and lines after it."""
    match = _FIRST_LINE.fullmatch(value)
    assert match is not None
    return match[1].strip(" \t,;"), match[2]


def _items(value: str) -> list[str]:
    return _split(value)[0].split(",")


def _plain_number(label: str, value: str) -> str:
    written, rest = _split(value)
    if not written:
        return value
    text = _UNIT.sub("", written).replace(" ", "")
    number = parse_number(text)
    if number is None or math.isnan(number):
        raise InputError(f"its {label} is {written!r}, where a number belongs")
    if label == "NPOINTS" and (number % 1 or number < limits.MIN_POINTS):
        number = parse_number(text.replace(",", "."), ".")  # The mark must group thousands.
    return f"{number:.17G}{rest}"


def _plain_list(label: str, value: str, variables: int) -> str:
    written, rest = _split(value)
    plain = _DECIMAL_COMMA.sub(".", written).replace(";", ",")
    if len(_items(plain)) != variables:
        raise InputError(f"in {label}={written}, commas are both separators and decimal marks")
    return plain + rest
