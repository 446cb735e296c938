"""What each column of a sheet is likely to be. The user sees it, and can choose otherwise."""

from __future__ import annotations

import pandas as pd

from polymerid.app.draft.table import BLANK, HEADINGS, NAME, Cells, SampleTable
from polymerid.app.pasting.names import RowNames
from polymerid.app.pasting.sources import Source, is_quantity
from polymerid.errors import InputError
from polymerid.io.dialect import is_number
from polymerid.io.names import fold, simplify, yes_or_no
from polymerid.survey.samples.cells import MISSING
from polymerid.survey.samples.headings import is_unit, names_sieves, understand
from polymerid.survey.samples.levels import FRACTION, level_key
from polymerid.survey.samples.meanings import find_columns
from polymerid.survey.samples.rows import refuse_small_percentages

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


def likely_roles(source: Source, table: SampleTable, problems: list[str]) -> list[str]:
    cells = source.cells
    names, matches = RowNames(table).best_column(cells)
    if not source.has_headings:
        # Where the samples are numbered, some volumes will equal their names by chance.
        numbers = sum(map(is_quantity, set(cells[names])))
        has_names = matches > numbers / 2 and cells.shape[1] > 1
        return _roles_without_headings(source, table, names if has_names else None)
    roles = _roles_by_heading(cells, table, problems)
    named = next((heading for heading, role in roles.items() if role == "sample"), None)
    is_better = matches and not (named and RowNames(table).best_column(cells[[named]])[1])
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
    if names is None and start == NAME:
        names, *others = others
    if names is not None and (start in (NAME, BLANK) or len(others) > 1):
        roles = {heading: _role_by_cells(source.cells[heading], table) for heading in others}
        firsts = {role: heading for heading, role in reversed(roles.items())}
        roles = {heading: role for role, heading in firsts.items()}
    else:
        targets = table.headings[table.headings.index(start) :]
        roles = {
            heading: understand(target).role if target in HEADINGS else OWN + target
            for heading, target in zip(others, targets, strict=False)
        }
    return ["sample" if heading == names else roles.get(heading, "") for heading in source.cells]


def _role_by_cells(cells: pd.Series, table: SampleTable) -> str:
    texts = [text for text in cells if fold(text) not in MISSING]
    for level in (level for level in table.levels if level in table.own_headings):
        folders = {level_key(level, own[level]) for own in table.rows.values()}
        if texts and folders.issuperset(level_key(level, text) for text in texts):
            return "sieve" if level == FRACTION else OWN + level
    for role, fits in (("amount", _is_amount), ("blank", yes_or_no), ("unit", is_unit)):
        if texts and all(map(fits, texts)):
            return role
    return ""


def _is_amount(text: str) -> bool:
    """Also 1,200, whose comma the column's other cells may explain."""
    return is_quantity(text) or is_number(text)
