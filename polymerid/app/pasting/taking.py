"""The changes that a sheet makes in the table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from polymerid.app.draft.table import (
    AMOUNT,
    BATCH,
    BLANK,
    FRACTION_OF,
    NAME,
    OF_WHOLE,
    SHARE,
    UNIT,
    Cells,
    Change,
    SampleTable,
    read_typed,
)
from polymerid.app.pasting.names import RowNames
from polymerid.app.pasting.roles import OWN, ROLES, likely_roles
from polymerid.app.pasting.sources import Source
from polymerid.errors import InputError
from polymerid.io.names import notes_naming, some_of
from polymerid.survey.samples.headings import AMOUNTS, Column, understand
from polymerid.survey.samples.rows import without_row_of_units
from polymerid.survey.samples.sheets import with_plain_numbers

_ROLES_OF_HEADING = {
    BLANK: ("blank", "type"),
    AMOUNT: (*AMOUNTS, "unit"),
    SHARE: ("share", "sorted", "analysed"),
    BATCH: ("batch",),
    FRACTION_OF: ("fraction of",),
}
_EXAMPLES = 3


class Paste(NamedTuple):
    """The table as it would be, and what to show the user first."""

    table: SampleTable
    about: dict[str, Any]


def take(source: Source, table: SampleTable, roles: list[str] | None, adds_rows: bool) -> Paste:
    """`roles` say what each column is. With `adds_rows`, a name that fits no row gets a new one."""
    if source.at:
        table.require(*source.at)
    headings, problems = list(source.cells), list[str]()
    roles = likely_roles(source, table, problems) if roles is None else roles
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
        new, unknown, problems = table, [], [*problems, _sentence(error, source)]
    changes = _differences(table, new)
    slips = [change["sample"] for change in changes if change["fault"]]
    problems += notes_naming({"Not understood, and to be mended in the table: {}.": slips})
    return Paste(new, about | {"changes": changes, "unknown": unknown, "problems": problems})


def _sentence(error: ValueError, source: Source) -> str:
    text = str(error).removeprefix(f"{source.path}: ").rstrip(".")
    return f"{text[:1].upper()}{text[1:]}."


def _taken(
    source: Source, table: SampleTable, roles: Cells, adds_rows: bool, problems: list[str]
) -> tuple[SampleTable, list[str]]:
    """The table with the sheet's cells, and the names that fit no row. Raises ValueError."""
    names = RowNames(table)
    if len(roles) > 1 and (folders := names.only_outer_folders(source.cells)):
        raise ValueError(
            f"the sheet names {some_of(folders, _EXAMPLES)}, but the table has a row for each "
            "folder inside. Cancel, and first set “Folder levels”"
        )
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
        rows, unclear = [], []
        for record, cells_said in zip(records, said, strict=True):
            name = record[columns["sample"].heading]
            sieve = record[columns["sieve"].heading] if "sieve" in columns else ""
            fitting = names.rows_meant(name, sieve, record.values(), cells_said)
            label = f"{table.folder_of(cells_said | {NAME: name})} {sieve}".strip()
            if len(fitting) > 1:
                unclear.append(label)
            elif name and not fitting:
                unknown.append(label)
                if adds_rows and not sieve:
                    table = table.with_row(name=label)  # M2 of June is not M2 of July.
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
            values = read_typed(texts.get("sample", ""), given, columns)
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
        {
            "sample": new.rows[row][NAME],
            "heading": heading,
            "before": before,
            "after": after,
            "fault": new.faults(row).get(heading, ""),
        }
        for row in new.order
        for heading, after in new.rows[row].items()
        if after != (before := old.rows.get(row, {}).get(heading, ""))
    ]
