"""The sheet that says which samples are blanks, how large they were and how much was analysed."""

from __future__ import annotations

import math
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from polymerid.errors import InputError
from polymerid.identification.headings import AMOUNTS, Column, find_columns, understand
from polymerid.io import read_table
from polymerid.io.names import fold, some_of

_YES = re.compile(r"y|yes|true|t|1(\.0*)?|x|ja|oui|wahr|vrai|(\w+ )?blank")
_NO = re.compile(r"-|n|no|false|f|0(\.0*)?|nein|non|falsch|faux|((field|environmental) )?sample")
_BLANK_WORD = re.compile(r"blanks?(?-i:(?![a-z]))", re.I)
_FOLDER_OF_BLANKS = re.compile(r"([^\W_]+[\W_]*)?blanks?[\W\d_]*", re.I)
_BLANK_TYPE = re.compile(r"(negative|procedural|contamination|lab(oratory)?|field|air) control")
_MISSING = ("", "–", "na", "n/a", "nan")
_QUANTITY = re.compile(
    r"(?P<number>[-+]?[\d.,]+(e[-+]?\d+)?)( ?[/\u2044] ?(?P<divisor>[1-9]\d*))?"
    r" ?(?P<unit>%|[^\W\d]+(\^?[23])?( \D+)?)?",
    re.I,
)
_UNIT_SPELLINGS = {"l": "L", "ml": "mL", "litre": "L", "litres": "L", "liter": "L", "liters": "L"}


class Sample(NamedTuple):
    """One sample or blank: `amount` is its volume or mass in `unit`, `share` the part analysed."""

    name: str
    blank: bool = False
    amount: float = math.nan
    unit: str = ""
    share: float = 1.0


@dataclass
class SampleSheet:
    """What a sheet says.

    Attributes:
        samples: By name, in the sheet's order.
        members: The sample of each file, folder or spectrum that the sheet lists, by `name_key`.
        notes: What the user should know of how it was read.
    """

    samples: dict[str, Sample] = field(default_factory=dict)
    members: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing, slashes or how accents are encoded."""
    return fold(name).replace("\\", "/").removeprefix("./").strip("/")


def is_blank_name(name: str) -> bool:
    """True of "blank 2" and "field blanks/May", but not of "survey with its blanks/river"."""
    *around, last = name.split("/")
    is_named_so = _BLANK_WORD.search(last.lower() if last.isupper() else last)
    return bool(is_named_so) or any(map(_FOLDER_OF_BLANKS.fullmatch, around))


def describes_samples(path: Path) -> bool:
    """Whether a table names samples and says more of them, without the many columns of spectra."""
    try:
        headings = read_table(path, text=True).columns
    except InputError:
        return False
    roles = {understand(heading).role for heading in headings} if len(headings) < 50 else set()
    named, described = {"sample", "folder", "name", "place"}, {"blank", "share", *AMOUNTS}
    return bool(roles & named and roles & described) or (
        "sample" in roles and bool(roles & {"member", "folder", "name"})
    )


def read_sample_sheet(path: str | Path) -> SampleSheet:
    """Read a sheet with a row for each sample, or for each file with its sample beside it."""
    texts, typed = read_table(path, text=True).fillna(""), read_table(path)
    try:
        return _sheet(*_cells(texts, typed))
    except ValueError as error:
        raise InputError(f"{path}: {error}.") from None


def _cells(cells: pd.DataFrame, typed: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Column]]:
    """The sheet as text with plain numbers, and the column of each role."""
    columns = find_columns(cells.columns)
    if "sample" not in columns:
        raise ValueError(f"it has no column 'sample', only: {some_of(list(cells.columns), 10)}")
    measures = [columns[role].heading for role in (*AMOUNTS, "share") if role in columns]
    for heading in measures:
        # The table reader sees the whole file, so knows best what a comma in a number means.
        if pd.api.types.is_numeric_dtype(typed[heading]):
            is_bare = cells[heading].str.contains(r"\d$")
            cells.loc[is_bare, heading] = typed[heading][is_bare].astype("str")
    if len(cells) and not cells[columns["sample"].heading].iat[0]:
        units = cells[measures].iloc[0]
        if units.any() and not units.str.match(r"[\d.,]").any():  # A row of units under the header.
            cells = cells[1:].rename(columns={name: f"{name} {units[name]}" for name in measures})
            columns = find_columns(cells.columns)
    if "share" in columns and columns["share"].unit == "%":
        heading = columns["share"].heading
        if pd.to_numeric(cells[heading], errors="coerce").max() <= 1:
            raise ValueError(
                f"{heading!r} has no number above 1, so 0.5 may mean 0.5% or, as spreadsheets "
                "store it, 50%. Write a half as 0.5 under the heading 'share'"
            )
    return cells, columns


def _sheet(cells: pd.DataFrame, columns: dict[str, Column]) -> SampleSheet:
    sheet = SampleSheet()
    spellings: dict[str, str] = {}
    rows: dict[str, dict[str, str]] = {}
    for record in cells.to_dict("records"):
        row = {role: text for role, it in columns.items() if (text := record[it.heading].strip())}
        if "sample" not in row:
            if row:
                raise ValueError(f"a row has no sample name: {', '.join(row.values())}")
            continue
        name = spellings.setdefault(name_key(row["sample"]), row.pop("sample"))
        member = row.pop("member", None)
        if member and (other := sheet.members.setdefault(name_key(member), name)) != name:
            raise ValueError(
                f"{member} is listed under {other} and under {name}. "
                "If these are two files, put each one's folder before its name"
            )
        before = rows.get(name, {})
        rows[name] = before | row
        try:
            sheet.samples[name] = _sample(name, rows[name], columns)
            if _sample(name, row | before, columns) != sheet.samples[name]:
                raise ValueError("it has two rows that disagree")
        except ValueError as error:
            raise ValueError(f"sample {name}: {error}") from None
    if not sheet.samples:
        raise ValueError("it lists no samples")
    used = {column.heading for column in columns.values()}
    if unused := [heading for heading in cells.columns if heading not in used]:
        sheet.notes.append(f"Unused columns of the sample sheet: {some_of(unused, 10)}.")
    if any({"volume", "mass"} <= set(rows[it.name]) for it in sheet.samples.values() if it.unit):
        sheet.notes.append("Where a sample has a volume and a mass, concentrations are by volume.")
    return sheet


def _sample(name: str, row: dict[str, str], columns: dict[str, Column]) -> Sample:
    sample = Sample(name, _is_blank(name, row))
    if share := _quantity(row.get("share", ""), "share analysed"):
        sample = sample._replace(share=_share(share[0], share[1] or columns["share"].unit))
    for role in AMOUNTS:
        if not (quantity := _quantity(row.get(role, ""), role)):
            continue
        amount, unit = quantity
        if amount == 0 and sample.blank:
            continue
        if not 0 < amount < math.inf or unit == "%":
            raise ValueError(f"the {role} must be a number above 0, not {row[role]!r}")
        unit = unit or row.get("unit") or columns[role].unit or f"unit {role}"
        return sample._replace(amount=amount, unit=_UNIT_SPELLINGS.get(unit, unit))
    return sample


def _is_blank(name: str, row: dict[str, str]) -> bool:
    """By the column 'blank', else by the sample's type, else by its name."""
    answer, kind = fold(row.get("blank", "")), fold(row.get("type", ""))
    if answer not in _MISSING:
        if not (_YES.fullmatch(answer) or _NO.fullmatch(answer)):
            raise ValueError(f"'blank' must be yes or no, not {row['blank']!r}")
        return bool(_YES.fullmatch(answer))
    if is_blank_name(kind) or _BLANK_TYPE.fullmatch(kind):
        return True
    if kind == "control" and not is_blank_name(name):
        raise ValueError("a control may or may not be a blank; say which in a column 'blank'")
    return not _NO.fullmatch(kind) and is_blank_name(name)


def _share(value: float, unit: str) -> float:
    share = value / 100 if unit == "%" else value
    if unit not in ("", "%") or not 0 < share <= 1:
        raise ValueError(
            f"the share analysed must lie above 0 and up to 1, not {value:g}{unit}; "
            "write a quarter as 0.25 or 25%"
        )
    return share


def _quantity(text: str, what: str) -> tuple[float, str] | None:
    """The number and unit of "2.5", "2,5 L", "25%" or "1/4"; None for a missing value."""
    text = unicodedata.normalize("NFKC", text)
    if text.lower() in ("-", *_MISSING):
        return None
    if not (parts := _QUANTITY.fullmatch(text)) or len(re.findall("[.,]", parts["number"])) > 1:
        raise ValueError(f"the {what} must be a number, not {text!r}")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", parts["number"]):
        raise ValueError(f"the comma in the {what} {text!r} may mark decimals or thousands")
    value = float(parts["number"].replace(",", ".")) / int(parts["divisor"] or 1)
    return value, parts["unit"] or ""
