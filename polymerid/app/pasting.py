"""Taking a pasted or dropped sheet into the table: its rows by name, and its columns by heading."""

from __future__ import annotations

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from polymerid.app.sample_table import (
    AMOUNT,
    BATCH,
    BLANK,
    FRACTION_OF,
    HEADINGS,
    NAME,
    OF_WHOLE,
    SHARE,
    UNIT,
    Cells,
    Change,
    SampleTable,
)
from polymerid.errors import InputError
from polymerid.io.names import endings, fold, name_key, notes_naming, simplify, yes_or_no
from polymerid.survey.samples.cells import MISSING, read_quantity, read_values
from polymerid.survey.samples.headings import AMOUNTS, Column, is_unit, names_sieves, understand
from polymerid.survey.samples.levels import level_key
from polymerid.survey.samples.meanings import find_columns
from polymerid.survey.samples.rows import refuse_small_percentages, without_row_of_units
from polymerid.survey.samples.sheets import read_cells, tabs_of, with_plain_numbers
from polymerid.survey.samples.sieve_names import sieve_key

# What a column can be said to be: a role of the sheet reader, or else `OWN` and a heading.
ROLES = {
    "": "Leave out",
    "sample": "Sample",
    "sieve": "Sieve fraction",
    "blank": "Blank: yes or no",
    "type": "Type: blank or sample",
    "volume": "Volume",
    "mass": "Mass",
    "amount": "Volume or mass",
    "area": "Area sampled",
    "unit": "Unit",
    "share": "Share analysed",
    "percent": "Share analysed, in %",
    "sorted": "Particles sorted",
    "analysed": "Particles analysed",
    "batch": "Batch",
    "fraction of": "Fraction of",
}
OWN = "column:"

_ROLES_OF_HEADING = {
    BLANK: ("blank", "type"),
    AMOUNT: (*AMOUNTS, "unit"),
    SHARE: ("share", "sorted", "analysed"),
    BATCH: ("batch",),
    FRACTION_OF: ("fraction of",),
}
_EXAMPLES = 3


class Source(NamedTuple):
    """A table that the user brought, in a scratch file, and the cell at which it was pasted."""

    path: Path
    tab: str
    cells: pd.DataFrame
    has_headings: bool = True
    at: tuple[str, str] | None = None


class Paste(NamedTuple):
    """The table as it would be, and what to show the user first."""

    table: SampleTable
    about: dict[str, Any]


def dropped(path: Path, table: SampleTable) -> Source:
    """Of a workbook, the tab that names the most samples."""
    tabs, faults, names = [], [], _Names(table)
    for tab in tabs_of(path):
        try:
            tabs.append(Source(path, tab, read_cells(path, tab)))
        except InputError as error:
            faults.append(error)
    if not tabs:
        raise faults[0]
    return max(tabs, key=lambda source: names.best_column(source.cells)[1])


def lists_files(source: Source) -> bool:
    try:
        return "member" in find_columns(source.cells)
    except ValueError:
        return False


def pasted(
    text: str, at: tuple[str, str] | None, has_headings: bool | None, table: SampleTable, path: Path
) -> Source:
    """Write the clipboard's cells to `path`, as a table that the sheet reader cannot mistake."""
    lines = list(csv.reader(io.StringIO(text.rstrip("\r\n"), newline=""), "excel-tab"))
    block = pd.DataFrame(lines, dtype="str").fillna("").map(str.strip)
    if not (block != "").any(axis=None):
        raise InputError("There is nothing to paste.")
    if block.shape[1] == 1:  # It may be the text of a CSV file.
        path.write_text(text, "utf-8")
        with suppress(InputError):
            source = dropped(path, table)
            if source.cells.shape[1] > 1 and _has_known_heading(source.cells.columns, table):
                return source._replace(at=at)
    if has_headings is None:
        has_headings = _starts_with_headings(block, table)
    numbered = [f"column {place + 1}" for place in block]
    headings = (
        list(block.iloc[0].where(block.iloc[0] != "", numbered)) if has_headings else numbered
    )
    body = block[int(has_headings) :].set_axis(headings, axis=1)
    # With a filled cell at each end, no line is passed over as empty, or as a title or remark.
    line = range(len(body))
    framed = pd.concat([pd.Series(line, body.index, name="_line"), body], axis=1)
    framed.assign(_end=line).to_csv(path, sep="\t", index=False)
    cells = read_cells(path, "").reindex(columns=headings, fill_value="")
    return Source(path, "", cells, has_headings, at)


def _has_known_heading(texts: Sequence[str], table: SampleTable) -> bool:
    known = set(map(simplify, table.headings))
    return any(understand(text).role or simplify(text) in known for text in texts)


def _starts_with_headings(block: pd.DataFrame, table: SampleTable) -> bool:
    names, first = _Names(table), block.iloc[0]
    column, matches = names.best_column(block)
    if (matches and names.rows_named(first[column])) or any(map(_is_number, first)):
        return False
    return bool(matches and len(first) > 1) or _has_known_heading(list(first), table)


def _is_number(text: str) -> bool:
    try:
        read_quantity(text, "")
    except ValueError:
        return False
    return True


def take(source: Source, table: SampleTable, roles: list[str] | None, adds_rows: bool) -> Paste:
    """`roles` say what each column is. With `adds_rows`, a name that fits no row gets a new one."""
    headings, problems = list(source.cells), list[str]()
    roles = _likely_roles(source, table, problems) if roles is None else roles
    if len(roles) != len(headings) or not all(r in ROLES or r.startswith(OWN) for r in roles):
        raise InputError("Say what each column is.")
    own = [*table.own_headings, *(headings if source.has_headings else ())]
    choices = ROLES | {OWN + name: f"Column “{name}”" for name in own}
    about = {
        "columns": [
            {"heading": heading, "role": role, "cells": list(source.cells[heading][:_EXAMPLES])}
            for heading, role in zip(headings, roles, strict=True)
        ],
        "choices": list(choices.items()),
        "has_headings": source.has_headings,
        "is_by_name": "sample" in roles,
    }
    try:
        new, unknown = _taken(
            source, table, dict(zip(headings, roles, strict=True)), adds_rows, problems
        )
    except ValueError as error:
        new, unknown, problems = table, [], [*problems, _sentence(error)]
    changes = _differences(table, new)
    return Paste(new, about | {"changes": changes, "unknown": unknown, "problems": problems})


def _sentence(error: ValueError) -> str:
    text = str(error).rstrip(".")
    return f"{text[:1].upper()}{text[1:]}."


def _likely_roles(source: Source, table: SampleTable, problems: list[str]) -> list[str]:
    cells = source.cells
    names, matches = _Names(table).best_column(cells)
    if source.has_headings:
        roles = _roles_by_heading(cells, table, problems)
    else:
        # A lone column of numbers is no list of names, even if the samples are numbered too.
        has_names = matches > len(cells) / 2 and cells.shape[1] > 1
        return _roles_without_headings(source, table, names if has_names else None)
    named = next((heading for heading, role in roles.items() if role == "sample"), None)
    is_better = matches and not (named and _Names(table).best_column(cells[[named]])[1])
    if is_better and (not roles[names] or roles[names].startswith(OWN)):
        roles |= {named: _own(named, table)} if named else {}
        roles[names] = "sample"
    return list(roles.values())


def _own(heading: str, table: SampleTable) -> str:
    """The table's column with this heading, or a new one, or none if it would be misread."""
    for known in table.own_headings:
        if simplify(known) == simplify(heading):
            return OWN + known
    try:
        table.with_column(heading)
    except InputError:
        return ""
    return OWN + heading


def _roles_by_heading(cells: pd.DataFrame, table: SampleTable, problems: list[str]) -> Cells:
    try:
        columns = find_columns(cells)
    except ValueError:  # The user is about to be asked anyway.
        columns = {column.role: column for column in map(understand, cells.columns[::-1])}
    meant = {column.heading: role for role, column in columns.items() if role in ROLES and role}
    if "share" in columns and columns["share"].unit == "%":
        try:
            refuse_small_percentages(cells, columns["share"])
            meant[columns["share"].heading] = "percent"
        except ValueError:
            meant[columns["share"].heading] = ""
            problems.append(f"Say whether {columns['share'].heading!r} holds shares or percent.")
    for heading in filter(names_sieves, cells):
        meant.setdefault(heading, "sieve" if table.wholes else _own(heading, table))
    return {heading: meant.get(heading, _own(heading, table)) for heading in cells}


def _roles_without_headings(source: Source, table: SampleTable, names: str | None) -> list[str]:
    """The table's columns from where it was pasted. Beside names, the cells can tell instead."""
    start = source.at[1] if source.at else NAME
    others = [heading for heading in source.cells if heading != names]
    if start == NAME:
        if names is None:
            names, *others = others
        roles = {heading: _role_by_cells(source.cells[heading]) for heading in others}
        firsts = {role: heading for heading, role in reversed(roles.items())}
        roles = {heading: role for role, heading in firsts.items()}
    else:
        targets = table.headings[table.headings.index(start) :]
        roles = {
            heading: understand(target).role if target in HEADINGS else OWN + target
            for heading, target in zip(others, targets, strict=False)
        }
    return ["sample" if heading == names else roles.get(heading, "") for heading in source.cells]


def _role_by_cells(cells: pd.Series) -> str:
    texts = [text for text in cells if fold(text) not in MISSING]
    for role, fits in (("amount", _is_number), ("blank", yes_or_no), ("unit", is_unit)):
        if texts and all(map(fits, texts)):
            return role
    return ""


def _taken(
    source: Source, table: SampleTable, roles: Cells, adds_rows: bool, problems: list[str]
) -> tuple[SampleTable, list[str]]:
    """The table with the sheet's cells, and the names that fit no row. Raises ValueError."""
    columns, own = _columns(roles)
    cells = with_plain_numbers(source.cells, columns, source.path, source.tab)
    if "sample" in columns and source.has_headings:
        cells, columns = without_row_of_units(cells, columns)
    for heading in own.values():
        if heading not in table.headings:
            table = table.with_column(heading)
    records = cells.to_dict("records")
    said = [_said(record, columns, own) for record in records]

    unknown: list[str] = []
    if "sample" in columns:
        rows, names, unclear = [], _Names(table), []
        for record, cells_said in zip(records, said, strict=True):
            name = record[columns["sample"].heading]
            sieve = record[columns["sieve"].heading] if "sieve" in columns else ""
            fitting = names.rows_meant(name, sieve, record.values(), cells_said)
            label = f"{name} {sieve}".strip()
            if len(fitting) > 1:
                unclear.append(label)
            elif name and not fitting:
                unknown.append(label)
                if adds_rows and not sieve:
                    table = table.with_row(name=name)
                    fitting = [list(table.rows)[-1]]
            rows.append(fitting[0] if len(fitting) == 1 else None)
        note = "Left out, as several rows have this name: {}. Add a column with their folders."
        problems += notes_naming({note: list(dict.fromkeys(unclear))})
    else:
        rows = list(_rows_below(source, table, said))

    texts = defaultdict(set)
    for row, cells_said in zip(rows, said, strict=False):
        for change in _changes(table, row, cells_said) if row else ():
            texts[change.row, change.heading].add(change.text)
    differing = [
        f"{table.rows[row][NAME]} ({heading})"
        for (row, heading), own in texts.items()
        if len(own) > 1
    ]
    problems += notes_naming({"Left out, as two rows of the sheet disagree: {}.": differing})
    changes = [Change(*cell, *own) for cell, own in texts.items() if len(own) == 1]
    return table.typed(changes), unknown


def _columns(roles: Cells) -> tuple[dict[str, Column], Cells]:
    """The column of each role, and the table's heading for each that is only copied."""
    columns, own = dict[str, Column](), {}
    for heading, chosen in roles.items():
        if chosen.startswith(OWN):
            own[heading] = chosen.removeprefix(OWN)
        elif chosen:
            role = "share" if chosen == "percent" else chosen
            unit = {"percent": "%", "share": ""}.get(chosen, understand(heading).unit)
            if columns.setdefault(role, Column(heading, role, unit)).heading != heading:
                raise ValueError(f"two columns are “{ROLES[role]}”; leave one out")
    if len(columns.keys() & {"sorted", "analysed"}) == 1:
        raise ValueError("a share needs both the particles sorted and those analysed")
    return columns, own


def _said(record: Cells, columns: Mapping[str, Column], own: Cells) -> Cells:
    """A row's cells under the table's headings. A faulty one stays as typed, to be mended there."""
    texts = {role: record[column.heading] for role, column in columns.items()}
    cells = {target: record[heading] for heading, target in own.items()}
    for heading, roles in _ROLES_OF_HEADING.items():
        given = {role: texts[role] for role in roles if texts.get(role)}
        try:
            values = read_values(texts.get("sample", ""), given, columns)
        except ValueError:
            role, cells[heading] = next(iter(given.items()))
            if role in AMOUNTS:
                cells[UNIT] = given.get("unit") or columns[role].unit
            continue
        amount = next((values[role] for role in AMOUNTS if role in values), None)
        if amount:
            cells |= {AMOUNT: f"{amount[0]:.15g}", UNIT: amount[1]}
        elif "unit" in values:
            cells[UNIT] = values["unit"]
        elif "blank" in values:
            cells[BLANK] = "yes" if values["blank"] else "no"
        elif "share" in values:
            cells[SHARE] = f"{values['share']:.15g}"
        elif heading in values:
            cells[heading] = values[heading]
    return {heading: text for heading, text in cells.items() if text}


def _rows_below(source: Source, table: SampleTable, said: list[Cells]) -> list[str | None]:
    """Without names, the cells go down from where they were pasted, past any that are closed."""
    if not source.at:
        raise ValueError("say which column names the samples")
    row, heading = source.at
    table.require(row, heading)
    heading = next((name for cells in said for name in cells), heading)
    below = table.order[table.order.index(row) :]
    rows: list[str | None] = [row for row in below if table.is_open(row, heading)]
    if heading not in (SHARE, FRACTION_OF) and row not in table.wholes:
        rows = [row for row in rows if row not in table.wholes]
    if len(said) > len(rows):
        raise ValueError(f"these are {len(said)} rows, and from here there are only {len(rows)}")
    return rows


def _changes(table: SampleTable, row: str, cells: Cells) -> Iterator[Change]:
    """A volume goes to the whole sample, and a share to each of its fractions."""
    for heading, text in cells.items():
        rows = [row]
        if heading in OF_WHOLE:
            rows = [table.wholes.get(row, row)]
        elif heading == SHARE:
            rows += table.fractions.get(row, [])
        elif table.rows[table.wholes.get(row, row)][heading] == text:
            continue
        yield from (Change(row, heading, text) for row in rows if table.is_open(row, heading))


def _differences(old: SampleTable, new: SampleTable) -> list[dict[str, str]]:
    return [
        {"sample": new.rows[row][NAME], "heading": heading, "before": before, "after": after}
        for row in new.order
        for heading, after in new.rows[row].items()
        if after != (before := old.rows.get(row, {}).get(heading, ""))
    ]


class _Names:
    """The rows that a name may mean: M1 is also May/M1, and a renamed row keeps its first name."""

    def __init__(self, table: SampleTable) -> None:
        self._table = table
        self._rows: list[dict[str, list[str]]] = [defaultdict(list) for _ in range(3)]
        exact, by_ending, as_found = self._rows
        for row, cells in table.rows.items():
            exact[name_key(cells[NAME])].append(row)
            for name in endings(name_key(cells[NAME])):
                by_ending[name].append(row)
            for name in endings(name_key(row)):
                as_found[name].append(row)

    def rows_named(self, name: str) -> list[str]:
        key = name_key(name)
        return next((rows[key] for rows in self._rows if key and key in rows), [])

    def best_column(self, cells: pd.DataFrame) -> tuple[Any, int]:
        """The column that names the most rows, and how many."""
        counts = {
            heading: sum(bool(self.rows_named(name)) for name in set(column))
            for heading, column in cells.items()
        }
        return max(counts.items(), key=lambda item: item[1], default=("", 0))

    def rows_meant(self, name: str, sieve: str, record: Any, said: Cells) -> list[str]:
        """Among rows of one name, those whose outer folders the sheet's other cells name."""
        table, keys = self._table, {level_key("", text) for text in record}
        rows = [row for row in self.rows_named(name) if self._has_levels(row, said)]
        if len(rows) > 1:
            folders = {row: {level_key("", part) for part in row.split("/")} for row in rows}
            most = max(len(own & keys) for own in folders.values())
            rows = [row for row in rows if len(folders[row] & keys) == most]
        if len({name_key(table.rows[row][NAME]) for row in rows}) == 1:
            rows = rows[:1]  # Rows with one name are one sample.
        if sieve:
            rows = [part for row in rows for part in table.fractions.get(row, [row])]
            rows = [row for row in rows if table.sieve_of(row) in ("", sieve_key(sieve))]
        return rows

    def _has_levels(self, row: str, said: Cells) -> bool:
        table = self._table
        whole = table.rows[table.wholes.get(row, row)]
        folders = {level: whole.get(level) for level in table.levels if level != NAME}
        return all(
            level_key(level, said[level]) == level_key(level, folder)
            for level, folder in folders.items()
            if folder and level in said
        )
