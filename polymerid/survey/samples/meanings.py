"""Which column of a sheet gives what, from its headings and the cells under them."""

from __future__ import annotations

import re
from collections.abc import Container

import pandas as pd

from polymerid.io.names import fold, some_of, words
from polymerid.survey.samples.cells import MISSING
from polymerid.survey.samples.headings import (
    AMOUNTS,
    SOUNDS_LIKE,
    Column,
    describes_particles,
    says_blank,
    size_column,
    understand,
)
from polymerid.survey.samples.names import is_blank_name
from polymerid.survey.samples.sieve_names import sieve_key

NO_SAMPLES = "it has no column 'sample'"

_ONLY_ONCE = ("sample", "fraction of", "blank", "share", "unit", "sorted", "analysed", *AMOUNTS)
_PARTICLE_UNIT = re.compile(r"[nμum]g|[μum]m3")
_SHARE_CELL = re.compile(r"0?[.,]\d+|[\d.,]+ ?%|\d+ ?[/\u2044] ?\d+")
_PERCENT_CELL = re.compile(r"\W?%\W?|(100|\d\d?)([.,]\d*)?(e-\d+)?")


def find_columns(
    cells: pd.DataFrame, beside_another: bool = False, sieves: Container[str] = ()
) -> dict[str, Column]:
    """The column of each role. Raises ValueError where there is a doubt.

    A sheet of particles that leaves their samples to the folders has only a "member".
    `sieves` are the `sieve_key`s of the folders that are known to be sieves.
    """
    understood = _understood_with_cells(cells, beside_another, sieves)
    if member := _lone_member(understood, beside_another):
        return {"member": member}
    columns: dict[str, Column] = {}
    for column in understood:
        first = columns.setdefault(column.role, column)
        if first != column and column.role in _ONLY_ONCE:
            raise ValueError(f"{first.heading!r} and {column.heading!r} both give the {first.role}")
    _choose_names(columns)
    if "sample" not in columns:
        raise ValueError(f"{NO_SAMPLES}, only: {some_of(list(cells.columns), 10)}")
    unknown = [column.heading for column in understood if not column.role]
    roles = _column_of_roles(cells, columns, unknown)
    if roles:
        columns["type"] = Column(roles, "type")
    for role, (form, advice) in SOUNDS_LIKE.items():
        is_given = role in columns or (role == "share" and "analysed" in columns)
        for heading in unknown:
            if not is_given and heading != roles and re.match(form, words(heading)):
                raise ValueError(
                    f"the column {heading!r} is unclear. If it {advice}; "
                    f"if not, add a column {role!r}, which may be empty"
                )
    return columns


def _understood_with_cells(
    cells: pd.DataFrame, beside_another: bool, sieves: Container[str]
) -> list[Column]:
    """Some headings mean one thing or another, by the cells under them or beside them."""
    understood = list(map(understand, cells.columns))
    roles = [column.role for column in understood]
    headings = {column.role: column.heading for column in reversed(understood)}
    names = headings.get("sample") or headings.get("place") or headings.get("folder")

    def role_of(column: Column) -> str:
        own = cells[column.heading]
        if fold(column.heading) == "fraction" and (
            roles.count("share") > 1 or _are_sieves(own, sieves)
        ):
            return "sieve"
        if column.role == "area":  # It is needed only where a row has no other amount.
            others = cells[[headings[role] for role in AMOUNTS[:-1] if role in headings]]
            needed = own[others.map(fold).isin(MISSING).all(axis=1)]
            return "area" if needed.str.match(r"[.,]?\d").any() else ""
        is_tiny = column.role in AMOUNTS and _PARTICLE_UNIT.fullmatch(fold(column.unit))
        if is_tiny and "member" in roles:  # It may be the particle's own mass or volume.
            is_of_samples = names and own[own != ""].groupby(cells[names]).nunique().max() == 1
            return column.role if is_of_samples and not beside_another else ""
        return column.role

    roles = list(map(role_of, understood))
    if not {"sorted", "analysed"} <= set(roles):
        roles = ["" if role in ("sorted", "analysed") else role for role in roles]
    return [column._replace(role=role) for column, role in zip(understood, roles, strict=True)]


def _are_sieves(cells: pd.Series, known: Container[str]) -> bool:
    """True of "300 µm", "fine" and 300. A mere 25 may be a share in percent, so is not enough."""
    texts = set(map(fold, cells)) - set(MISSING)
    if all(sieve_key(text) in known for text in texts):
        return bool(texts)
    may_be_percentages = all(map(_PERCENT_CELL.fullmatch, texts))
    return not (may_be_percentages or any(map(_SHARE_CELL.fullmatch, texts)))


def _lone_member(understood: list[Column], beside_another: bool) -> Column | None:
    """The column of files or particles, in a sheet that says nothing of samples."""
    roles = {column.role: column for column in reversed(understood)}
    headings = [column.heading for column in understood]
    if roles.keys() & {"sample", "volume", "amount", "area", "share", "blank"}:
        return None
    if "member" not in roles:
        return roles.get("name") if size_column(headings) else None
    is_placed = roles.keys() & {"place", "folder"} and not beside_another
    has_traits = any(map(describes_particles, headings))
    return roles["member"] if not is_placed and (has_traits or "name" not in roles) else None


def _choose_names(columns: dict[str, Column]) -> None:
    """Settle which of the columns of names gives the samples, and which their files."""
    folder, name, place = (columns.pop(role, None) for role in ("folder", "name", "place"))
    columns.pop("sieve", None)
    columns.pop("", None)
    if folder and "fraction of" in columns:
        place = None  # A station's fractions are told apart by their folders.
    if stand_in := name or place or folder:
        columns.setdefault("sample", stand_in)
    for column in (folder, name):
        if column and column != columns["sample"]:
            columns.setdefault("member", column)


def _column_of_roles(cells: pd.DataFrame, columns: dict[str, Column], unknown: list[str]) -> str:
    """The heading under which some samples, but not all, are called blanks."""
    names = cells[columns["sample"].heading]
    if "type" in columns and cells[columns["type"].heading].map(says_blank).any():
        return columns["type"].heading
    for heading in unknown:
        if "blank" in fold(heading) or describes_particles(heading):
            continue
        own = cells[heading]
        is_blank = own.isin(list(filter(says_blank, own.unique())))
        if is_blank.all() or not is_blank.any():
            continue
        # A column may also name the blank that goes with each sample.
        named = names.map(is_blank_name)
        is_reference = (named & ~is_blank).any() or own[is_blank & ~named].str.contains(r"\d").any()
        if not is_reference and is_blank.groupby(names).nunique().max() == 1:
            return heading
    return ""
