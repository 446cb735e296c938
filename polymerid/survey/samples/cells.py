"""What a row of a sheet says, from its cells as people type them."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from polymerid.io.names import fold, yes_or_no
from polymerid.survey.samples.headings import AMOUNTS, MICROMETRES, Column, says_blank
from polymerid.survey.samples.names import is_blank_name

MISSING = ("", "-", "–", "na", "n/a", "nan")

_QUANTITY = re.compile(
    r"(?P<number>[-+]?[\d.,]+(e[-+]?\d+)?)( ?[/\u2044] ?(?P<divisor>[1-9]\d*))?"
    r" ?(?P<unit>%|[^\W\d]+(\^?[23])?( \D+)?)?",
    re.I,
)
_UNIT_SPELLINGS = {"l": "L", "ml": "mL", "litre": "L", "litres": "L", "liter": "L", "liters": "L"}


def read_values(
    name: str, texts: Mapping[str, str], columns: Mapping[str, Column]
) -> dict[str, Any]:
    """By role, what is said of "blank", "share", "unit", "batch", "fraction of" and the `AMOUNTS`.

    An amount is a number, and its unit if the row has one. Raises ValueError for an unclear cell.
    """
    texts = {role: text for role, text in texts.items() if fold(text) not in MISSING}
    values: dict[str, Any] = {role: texts.get(role) for role in ("unit", "batch", "fraction of")}
    values["blank"] = _is_blank(name, texts)
    if "share" in texts:
        values["share"] = _share(texts["share"], columns["share"].unit)
    elif texts.keys() & {"sorted", "analysed"}:
        values["share"] = _share_of_particles(texts, columns)
    for role in (role for role in AMOUNTS if role in texts):
        amount, unit = read_quantity(texts[role], role)
        if not 0 <= amount < math.inf or unit == "%":
            raise ValueError(f"the {role} must be a number above 0, not {texts[role]!r}")
        values[role] = amount, unit_spelling(unit or texts.get("unit") or columns[role].unit)
    return {role: value for role, value in values.items() if value is not None}


def _is_blank(name: str, texts: Mapping[str, str]) -> bool | None:
    """By the column 'blank', else by the sample's type. None leaves it to the sample's name."""
    if "blank" in texts:
        if not yes_or_no(texts["blank"]):
            raise ValueError(f"'blank' must be yes or no, not {texts['blank']!r}")
        return yes_or_no(texts["blank"]) == "yes"
    kind = texts.get("type", "")
    if re.match(r"no[nt]?\b", fold(kind)):
        return False
    if is_blank_name(fold(kind)) or says_blank(kind):
        return True
    if fold(kind) == "control" and not is_blank_name(name):
        raise ValueError("a control may or may not be a blank; say which in a column 'blank'")
    return False if yes_or_no(kind) == "no" else None


def _share(text: str, unit_of_column: str) -> float:
    value, unit = read_quantity(text, "share analysed")
    unit = unit or unit_of_column
    share = value / 100 if unit == "%" else value
    if unit not in ("", "%") or not 0 < share <= 1:
        raise ValueError(
            f"the share analysed must lie above 0 and up to 1, not {value:g}{unit}; "
            "write a quarter as 0.25 or 25%"
        )
    return share


def _share_of_particles(texts: Mapping[str, str], columns: Mapping[str, Column]) -> float:
    part, whole = (columns[role].heading for role in ("analysed", "sorted"))
    analysed, found = (
        read_quantity(texts.get(role, "0"), "number")[0] for role in ("analysed", "sorted")
    )
    if analysed == found:  # Also if there were none.
        return 1.0
    if not 0 < analysed < found:
        raise ValueError(
            f"{part!r} must lie above 0 and up to {whole!r}, not {analysed:g} of {found:g}"
        )
    return analysed / found


def read_micrometres(text: str, unit_of_column: str) -> float:
    """NaN unless it is a length with a known unit."""
    try:
        value, unit = read_quantity(text, "size")
    except ValueError:
        return math.nan
    length = value * MICROMETRES.get(fold(unit or unit_of_column), 0)
    return round(length, 6) if 0 < length < math.inf else math.nan


@lru_cache(maxsize=4096)
def read_quantity(text: str, what: str) -> tuple[float, str]:
    """The number and unit of "2.5", "2,5 L", "25%" or "1/4"."""
    spaced = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)  # Otherwise 1½ would be read as 11/2.
    parts = _QUANTITY.fullmatch(unicodedata.normalize("NFKC", spaced))
    if not parts or len(re.findall("[.,]", parts["number"])) > 1 or parts["number"] in ".,":
        raise ValueError(f"the {what} must be a number, not {text!r}")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", parts["number"]):
        raise ValueError(f"the comma in the {what} {text!r} may mark decimals or thousands")
    value = float(parts["number"].replace(",", ".")) / int(parts["divisor"] or 1)
    return value, parts["unit"] or ""


def unit_spelling(unit: str) -> str:
    return _UNIT_SPELLINGS.get(unit, unit)
