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
from polymerid.io import read_table
from polymerid.io.names import some_of

_ID = r"( (id|name|no|code))?"
_ANALYSED = r"analy[sz]ed"
_PERCENT = r"percent(age)?|pct"
# Headings, in lower case, with single spaces for punctuation.
_HEADINGS = {
    "sample": rf"sample{_ID}|sampleid|samplename",
    "member": r"file( ?name)?|path|(sub ?)?folder|spectrum( id)?|particle( id)?",
    "blank": r"(is ?)?blank( or not| y(es)? no?)?|(sample )?(type|kind)",
    "share": rf"(share|fraction|proportion|portion|sub ?sample|aliquot|{_PERCENT}|{_ANALYSED})"
    rf"( ?(of (the )?(sample|filter)|{_ANALYSED}|share|fraction|{_PERCENT}))*",
    "volume": r"((sample|water|filtered) )?vol(ume)?( (sampled|filtered))?( in)?( (?P<unit>\w+))?",
    "mass": r"((sample|sediment|dry|wet) )?(mass|weight)( in)?( (?P<unit>\w+( dw| ww)?))?",
    "unit": r"((volume|mass) )?units?",
    "name": r"name|id",
}
_YES = re.compile(r"y|yes|true|t|1(\.0*)?|x|ja|oui|wahr|vrai|(\w+ )?blank")
_NO = re.compile(r"|-|n|no|false|f|0(\.0*)?|nein|non|falsch|faux|((field|environmental) )?sample")
_BLANK_NAME = re.compile(r"(?<![a-z])blanks?(?![a-z])|(?<=[a-z])(?-i:Blank)(?![a-z])", re.I)
_QUANTITY = re.compile(
    r"(?P<number>[-+]?[\d.,]+(e[-+]?\d+)?)( ?/ ?(?P<divisor>[1-9]\d*))? ?(?P<unit>%|[^\W\d].*)?",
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
    plain = unicodedata.normalize("NFKC", name).casefold().replace("\\", "/")
    return " ".join(plain.split()).removeprefix("./").strip("/")


def is_blank_name(name: str) -> bool:
    return bool(_BLANK_NAME.search(name))


def is_sample_sheet(path: Path) -> bool:
    """Whether a table describes samples, and lacks the many columns of spectra."""
    try:
        headings = list(read_table(path, text=True).columns)
    except InputError:
        return False
    roles = set(_find_columns(headings, path)) if len(headings) < 50 else set()
    return "sample" in roles and bool(roles - {"sample", "type", "unit"})


def read_sample_sheet(path: str | Path) -> SampleSheet:
    """Read a sheet with a row for each sample, or for each file with its sample beside it."""
    cells, columns = _read_cells(path)
    sheet = SampleSheet()
    spellings: dict[str, str] = {}
    rows: dict[str, dict[str, str]] = {}
    for record in cells.to_dict("records"):
        row = {role: text for role, heading in columns.items() if (text := record[heading].strip())}
        if "sample" not in row:
            if row:
                raise InputError(f"{path}: a row has no sample name: {', '.join(row.values())}.")
            continue
        name = spellings.setdefault(name_key(row["sample"]), row.pop("sample"))
        member = row.pop("member", None)
        if member and (other := sheet.members.setdefault(name_key(member), name)) != name:
            raise InputError(
                f"{path}: {member} is listed under {other} and under {name}. "
                "If these are two files, put each one's folder before its name."
            )
        rows.setdefault(name, {})
        try:
            before, rows[name] = rows[name], rows[name] | row
            sheet.samples[name] = _sample(name, rows[name], columns)
            if repr(_sample(name, row | before, columns)) != repr(sheet.samples[name]):
                raise ValueError("it has two rows that disagree")
        except ValueError as error:
            raise InputError(f"{path}, sample {name}: {error}.") from None
    if not sheet.samples:
        raise InputError(f"{path} lists no samples.")
    if unused := [heading for heading in cells.columns if heading not in columns.values()]:
        sheet.notes.append(
            f"Columns of the sample sheet that were not used: {some_of(unused, 10)}."
        )
    if any({"volume", "mass"} <= set(row) for row in rows.values()):
        sheet.notes.append("Where a sample has a volume and a mass, concentrations are by volume.")
    return sheet


def _read_cells(path: str | Path) -> tuple[pd.DataFrame, dict[str, str]]:
    """The sheet as text, and the heading that plays each role."""
    cells, typed = read_table(path, text=True).fillna(""), read_table(path)
    columns = _find_columns(list(cells.columns), path)
    if "sample" not in columns:
        raise InputError(
            f"{path} has no column 'sample', only: {some_of(list(cells.columns), 10)}."
        )
    measures = [columns[role] for role in ("volume", "mass", "share") if role in columns]
    for heading in measures:
        # The table reader sees the whole file, so knows best what a comma in a number means.
        if pd.api.types.is_numeric_dtype(typed[heading]):
            is_bare = cells[heading].str.contains(r"\d$")
            cells.loc[is_bare, heading] = typed[heading][is_bare].astype("str")
    if len(cells) and not cells[columns["sample"]].iat[0]:
        units = cells[measures].iloc[0]
        if units.any() and not units.str.match(r"[\d.,]").any():  # A row of units under the header.
            cells = cells[1:].rename(columns={name: f"{name} {units[name]}" for name in measures})
            columns = _find_columns(list(cells.columns), path)
    return cells, columns


def _find_columns(headings: list[str], path: str | Path) -> dict[str, str]:
    """The heading that plays each role."""
    columns: dict[str, str] = {}
    for heading in headings:
        role = next((r for r, form in _HEADINGS.items() if re.fullmatch(form, _words(heading))), "")
        if role == "blank" and "blank" not in _words(heading):
            role = "type"
        if role in columns and role not in ("name", "member"):
            raise InputError(f"{path}: {columns[role]!r} and {heading!r} both give the {role}.")
        if role:
            columns.setdefault(role, heading)
    if name := columns.pop("name", None):
        if "sample" not in columns:
            columns["sample"] = name
        else:
            columns.setdefault("member", name)
    return columns


def _words(heading: str) -> str:
    return " ".join(re.split(r"[\W_]+", name_key(heading).replace("^", ""))).strip()


def _sample(name: str, row: dict[str, str], columns: dict[str, str]) -> Sample:
    sample = Sample(name, _is_blank(name, row, columns))
    if "share" in row and (share := _quantity(row["share"], "share analysed")):
        sample = sample._replace(share=_share(*share, columns["share"]))
    for role in ("volume", "mass"):
        if role not in row or not (quantity := _quantity(row[role], role)):
            continue
        amount, unit = quantity
        if amount == 0 and sample.blank:
            continue
        if amount <= 0 or unit == "%":
            raise ValueError(f"the {role} must be a number above 0, not {row[role]!r}")
        heading = re.fullmatch(_HEADINGS[role], _words(columns[role]))
        unit = unit or row.get("unit") or (heading and heading["unit"]) or f"unit {role}"
        return sample._replace(amount=amount, unit=_UNIT_SPELLINGS.get(unit.lower(), unit))
    return sample


def _is_blank(name: str, row: dict[str, str], columns: dict[str, str]) -> bool:
    if "blank" not in columns:
        return is_blank_name(row.get("type", name))
    answer = row.get("blank", "").casefold()
    if not answer:
        return is_blank_name(name)
    if not (_YES.fullmatch(answer) or _NO.fullmatch(answer)):
        raise ValueError(f"'blank' must be yes or no, not {row['blank']!r}")
    return bool(_YES.fullmatch(answer))


def _share(value: float, unit: str, heading: str) -> float:
    if unit == "%" or re.search(f"%|{_PERCENT}", heading.lower()):
        value /= 100
    if unit not in ("", "%") or not 0 < value <= 1:
        raise ValueError(
            f"the share analysed must lie above 0 and up to 1, not {value:g}{unit.strip('%')}; "
            "write a quarter as 0.25 or 25%"
        )
    return value


def _quantity(text: str, what: str) -> tuple[float, str] | None:
    """The number and unit of "2.5", "2,5 L", "25%" or "1/4"; None for a missing value."""
    text = unicodedata.normalize("NFKC", text)
    if text.lower() in ("-", "–", "na", "n/a", "nan"):
        return None
    if not (parts := _QUANTITY.fullmatch(text)) or len(re.findall("[.,]", parts["number"])) > 1:
        raise ValueError(f"the {what} must be a number, not {text!r}")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", parts["number"]):
        raise ValueError(f"the comma in the {what} {text!r} may mark decimals or thousands")
    value = float(parts["number"].replace(",", ".")) / int(parts["divisor"] or 1)
    return value, parts["unit"] or ""
