"""What a survey's sheets say: a row for each mention of a sample, and one for each file."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from polymerid.io.names import fold, name_key, natural_order, notes_naming
from polymerid.survey.samples.cells import MISSING, read_micrometres, read_values, unit_spelling
from polymerid.survey.samples.columns import carried_name
from polymerid.survey.samples.headings import (
    AMOUNTS,
    MICROMETRES,
    Column,
    plain_powers,
    size_column,
)
from polymerid.survey.samples.meanings import find_columns
from polymerid.survey.samples.sample import SamplesError
from polymerid.survey.samples.sheets import Sheet

# The roles whose columns are shown to the user, under these words.
_SHOWN = {
    "role": ("blank", "type"),
    "amount": AMOUNTS,
    "share": ("share", "analysed", "sorted"),
    "fraction of": ("fraction of",),
    "batch": ("batch",),
}
_TWO_FILES = "If these are two files, put each one's folder before its name"


class Row(NamedTuple):
    """What one row says of a sample or fraction.

    Attributes:
        sheet: The sheet's name.
        place: Where it stands, in words.
        values: As `read_values` gives them.
        typed: The heading and the text of each of those, for messages.
        columns: The cells that are only copied.
        member: The file that the row is about, if it is about one.
    """

    name: str
    sheet: str = ""
    place: str = ""
    values: Mapping[str, Any] = {}
    typed: Mapping[str, tuple[str, str]] = {}
    columns: Mapping[str, str] = {}
    member: str = ""


class FileRow(NamedTuple):
    """What is said of one file, folder or spectrum. `sizes` are its length_um and width_um."""

    name: str
    sample: str
    columns: dict[str, str]
    sizes: dict[str, float]


@dataclass
class SheetRows:
    """The rows of all the sheets.

    Attributes:
        files: By `name_key`.
        headings: The tables' names for the columns that are copied.
        uses: The headings that gave the "role", "amount", "share" and so on, or were "copied".
    """

    samples: list[Row] = field(default_factory=list)
    files: dict[str, FileRow] = field(default_factory=dict)
    headings: list[str] = field(default_factory=list)
    uses: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read_rows(sheets: Sequence[Sheet], sieves: Container[str] = ()) -> SheetRows:
    """`sieves` are as for `find_columns`."""
    rows = SheetRows()
    for sheet in sorted(sheets, key=lambda sheet: sheet.lists_files):
        try:
            _add_sheet(rows, sheet, sieves)
        except ValueError as error:
            raise SamplesError(f"{sheet.name}: {error}.") from None
    rows.uses = {"sheet": [sheet.name for sheet in sheets]} | rows.uses if sheets else {}
    return rows


def _add_sheet(rows: SheetRows, sheet: Sheet, sieves: Container[str]) -> None:
    columns = find_columns(sheet.cells, bool(rows.samples), sieves)
    sizes = {f"{size}_um": size_column(sheet.cells.columns, size) for size in ("length", "width")}
    columns |= {name: size for name, size in sizes.items() if size and "member" in columns}
    cells, columns = _without_row_of_units(sheet.cells, columns)
    _refuse_small_percentages(cells, columns.get("share"))
    copied = _note_uses(rows, list(cells.columns), columns)
    # The whole samples of an earlier sheet, which are not fractions themselves.
    sieved = {name_key(row.values.get("fraction of", "")) for row in rows.samples}
    sieved -= {name_key(row.name) for row in rows.samples if "fraction of" in row.values}
    unclear_sizes = []

    for index, record in zip(cells.index, cells.to_dict("records"), strict=True):
        texts = {role: record[column.heading] for role, column in columns.items()}
        others = {name: record[heading] for heading, name in copied.items()}
        name, member = texts.pop("sample", ""), texts.pop("member", "")
        lengths = {size: texts.pop(size) for size in sizes if size in texts}
        if "sample" in columns and not name and (member or any(texts.values())):
            raise ValueError(f"row {index + 1} under the headings has no sample name")
        if member and name_key(name) in sieved:
            name = ""  # The file's folder tells which fraction of that sample it is in.
        if name:
            try:
                values = read_values(name, texts, columns)
            except ValueError as error:
                raise ValueError(f"sample {name}: {error}") from None
            typed = {role: (columns[role].heading, text) for role, text in texts.items() if text}
            place = f"row {index + 1} ({member or name})"
            rows.samples.append(
                Row(name, sheet.name, place, values, typed, {} if member else others, member)
            )
        if member:
            known = _known_sizes(lengths, columns)
            if "length_um" not in known and fold(lengths.get("length_um", "")) not in MISSING:
                unclear_sizes.append(lengths["length_um"])
            _add_file(rows.files, FileRow(member, name, others, known))

    if not (rows.samples or rows.files):
        raise ValueError("it lists no samples")
    note = "In no size class, as the sheet gives no length with a unit such as µm or mm: {}."
    rows.notes += notes_naming({note: unclear_sizes})


def _known_sizes(texts: dict[str, str], columns: dict[str, Column]) -> dict[str, float]:
    lengths = {size: read_micrometres(text, columns[size].unit) for size, text in texts.items()}
    return {size: length for size, length in lengths.items() if length > 0}


def _note_uses(rows: SheetRows, headings: list[str], columns: dict[str, Column]) -> dict[str, str]:
    """Record what each column is used for. Return the tables' name for each that is copied."""
    also_copied = ["type", "place", "area", "sorted", "analysed", "length", "width"]
    if rows.uses.get("amount") or columns.keys() & {"volume", "amount"}:
        also_copied.append("mass")  # It must not be lost where a sample has a volume too.
    used = {column.heading for column in columns.values() if column.role not in also_copied}
    copied = {heading: carried_name(heading) for heading in headings if heading not in used}
    rows.headings += [name for name in copied.values() if name not in rows.headings]

    uses = {
        use: [columns[role].heading for role in roles if role in columns]
        for use, roles in _SHOWN.items()
    }
    uses["size"] = [columns[size].heading for size in ("length_um", "width_um") if size in columns]
    meant = {column.heading for column in columns.values()}
    uses["copied"] = [heading for heading in copied if heading not in meant]
    rows.uses = {use: rows.uses.get(use, []) + found for use, found in uses.items()}
    return copied


def _without_row_of_units(
    cells: pd.DataFrame, columns: dict[str, Column]
) -> tuple[pd.DataFrame, dict[str, Column]]:
    """A row of units under the headings is moved into the columns."""
    if cells.empty:
        return cells, columns
    first = {
        role: plain_powers(cells[column.heading].iat[0]).strip("()[] ")
        for role, column in columns.items()
    }
    units = {role: first[role] for role in (*AMOUNTS, "share") if first.get(role)}
    is_named = first.get("sample", "") not in MISSING
    if is_named or any(unit[0] in "0123456789.," for unit in units.values()):
        units = {}
    for size in ("length_um", "width_um"):
        if fold(first.get(size, "")) in MICROMETRES:
            units[size] = first[size]
    if not units:
        return cells, columns
    columns = dict(columns)
    for role, unit in units.items():
        column = columns[role]
        if unit.lower() in MISSING or (role == "share" and unit != "%"):
            continue
        if column.unit and fold(unit_spelling(column.unit)) != fold(unit_spelling(unit)):
            raise ValueError(
                f"{column.heading!r} has the unit {unit!r} under it; keep one of the two"
            )
        columns[role] = column._replace(unit=unit)
    return cells[1:], columns


def _refuse_small_percentages(cells: pd.DataFrame, share: Column | None) -> None:
    if not (share and share.unit == "%"):
        return
    if pd.to_numeric(cells[share.heading], errors="coerce").max() <= 1:
        raise ValueError(
            f"{share.heading!r} has no number above 1, so 0.5 may mean 0.5% or, as spreadsheets "
            "store it, 50%. Write a half as 0.5 under the heading 'share'"
        )


def _add_file(files: dict[str, FileRow], row: FileRow) -> None:
    before = files.setdefault(name_key(row.name), row)
    if before is row:
        return
    if row.sample and before.sample and name_key(row.sample) != name_key(before.sample):
        both = f"under {before.sample} and under {row.sample}"
        raise ValueError(f"{row.name} is listed {both}. {_TWO_FILES}")
    columns = merged_cells([before.columns, row.columns])
    for name, text in row.columns.items():
        if text and columns[name] != text and not row.sample:
            both = f"{before.columns[name]!r} and {text!r} as its {name!r}"
            raise ValueError(f"{row.name} has two rows, with {both}. {_TWO_FILES}")
    sample, sizes = row.sample or before.sample, before.sizes | row.sizes
    files[name_key(row.name)] = FileRow(row.name, sample, columns, sizes)


def merged_cells(rows: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """Where rows say different things, all are kept, as "A; B"."""
    spellings: dict[str, dict[str, str]] = {}
    for row in rows:
        for name, cell in row.items():
            spellings.setdefault(name, {}).setdefault(name_key(cell), cell)
    return {
        name: "; ".join(sorted(filter(None, cells.values()), key=natural_order))
        for name, cells in spellings.items()
    }
