"""How a text table separates its cells and spells its numbers."""

from __future__ import annotations

import csv
import math
import re
import unicodedata
from collections import Counter
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

SEPARATORS = "\t;|, "
MISSING = frozenset(
    {"", "na", "n/a", "nan", "-nan", "#nan", "null", "-", "--"}
    | {"#n/a", "#num!", "#div/0!", "#value!", "#ref!", "#name?", "#null!"}
    | {"inf", "-inf", "+inf", "#+inf", "#-inf", "infinity", "-infinity"}
)

_SAMPLE_LINES = 24
_SAMPLE_CELLS = 40
_TIDY = str.maketrans("−–dD", "--ee", "%")
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*(?!\1)([.,]\d*)?")  # noqa: RUF001


class Dialect(NamedTuple):
    """`decimal` and `grouping` are the marks in 1,234.5; each is empty if the table shows none."""

    separator: str
    decimal: str = ""
    grouping: str = ""


TYPED_CELLS = Dialect("\t", ".")


def spell(cell: object) -> str:
    """A workbook's or Parquet file's cell as text, in the dialect `TYPED_CELLS`."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime):  # A workbook keeps a date as its midnight.
        return str(cell).removesuffix(" 00:00:00")
    return "" if cell is None else str(cell)


@lru_cache(maxsize=4096)
def parse_number(text: str, grouping: str = "") -> float | None:
    """The number in a cell; NaN if the cell says "missing", and None if it is other text.

    A lone point or comma is the decimal mark, unless the table is known to group thousands by it.
    """
    if _NUMBER.fullmatch(text) and "," not in text and grouping != ".":
        return float(text)
    text = unicodedata.normalize("NFKC", text).strip()
    if text.casefold() in MISSING:
        return math.nan
    text = text.translate(_TIDY).rstrip()
    plain, grouped = _NUMBER.fullmatch(text), _GROUPED.fullmatch(text)
    if grouped and (not plain or grouped[1] == grouping):
        return float(text.replace(grouped[1], "").replace(",", "."))
    return float(text.replace(",", ".")) if plain else None


def is_number(text: str) -> bool:
    number = parse_number(text)
    return number is not None and not math.isnan(number)


def could_be_thousands(text: str) -> bool:
    """Whether the mark in a cell such as 1,234 could be a decimal mark or a thousands mark."""
    return bool(_NUMBER.fullmatch(text) and _GROUPED.fullmatch(text))


def sniff(text: bytes, separators: str = SEPARATORS) -> Dialect:
    """The separator that cuts the most lines alike and into numbers, and the numbers' marks."""
    lines = _sample(text)
    present = [mark for mark in separators if any(mark in line for line in lines)]
    cuts = {mark: [_cut(line, mark) for line in lines] for mark in present or separators[0]}
    separator = max(cuts, key=lambda mark: _fit(cuts[mark], mark))
    cells = [cell for row in cuts[separator] for cell in row[:_SAMPLE_CELLS]]
    return Dialect(separator, *find_marks(cells))


def find_marks(cells: list[str]) -> tuple[str, str]:
    """The decimal and the thousands mark, as far as `cells` prove them."""
    decimals: Counter[str] = Counter()
    doubtful: set[str] = set()
    for cell in filter(is_number, cells):
        marks = [mark for mark in cell if mark in ".,"]
        if could_be_thousands(cell):
            doubtful.update(marks)
        elif len(marks) > 1:
            return (",", ".") if marks[0] == "." else (".", ",")
        else:
            decimals.update(marks)
    decimal = max(decimals, key=decimals.__getitem__, default="")
    grouping = doubtful - decimals.keys() if decimal else set()
    return decimal, "".join(grouping)


def _sample(text: bytes) -> list[str]:
    """Lines spread evenly over the bytes, so that the body outweighs any title and footer."""
    starts = {
        text.rfind(b"\n", 0, place) + 1
        for place in range(0, len(text), len(text) // _SAMPLE_LINES + 1)
    }
    lines = (text[start : text.find(b"\n", start)] for start in sorted(starts))
    return [line.decode().strip("\r ") for line in lines if line.strip(b"\r\t ;,")]


def _cut(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = " ".join(line.split())
    if '"' not in line or len(line) > csv.field_size_limit() or "\r" in line:
        return [cell.strip(' "') for cell in line.split(separator)]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]


def _fit(rows: list[list[str]], separator: str) -> float:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0
    alike = max(widths.values()) / len(rows)
    cells = [cell for row in rows for cell in row[:_SAMPLE_CELLS]]
    numeric = sum(len(cell) for cell in cells if is_number(cell)) / max(sum(map(len, cells)), 1)
    # Spaces occur inside text too, so they are the separator only if they cut out numbers.
    return alike * (0.5 + 1.45 * numeric) if separator == " " else alike + numeric
