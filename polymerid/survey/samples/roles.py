"""Which column of a sheet gives what, from its headings and the cells under them."""

from __future__ import annotations

import re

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

_ONLY_ONCE = ("sample", "fraction of", "blank", "share", "unit", "sorted", "analysed", *AMOUNTS)
_PARTICLE_UNIT = re.compile(r"[nμum]g|[μum]m3")
_SHARE_CELL = re.compile(r"0?[.,]\d+|[\d.,]+ ?%|\d+ ?[/\u2044] ?\d+")
_PERCENT_CELL = re.compile(r"\W?%\W?|(100|\d\d?)([.,]\d*)?(e-\d+)?")


def find_columns(cells: pd.DataFrame, beside_another: bool = False) -> dict[str, Column]:
    """The column of each role. Raises ValueError where there is a doubt.

    A sheet of particles that leaves their samples to the folders has only a "member".
    """
    understood = _by_their_cells(cells, beside_another)
    if member := _lone_member(understood, beside_another):
        return {"member": member}
    columns: dict[str, Column] = {}
    for column in understood:
        first = columns.setdefault(column.role, column)
        if first != column and column.role in _ONLY_ONCE:
            raise ValueError(f"{first.heading!r} and {column.heading!r} both give the {first.role}")
    _choose_names(columns)
    if "sample" not in columns:
        raise ValueError(f"it has no column 'sample', only: {some_of(list(cells.columns), 10)}")
    unknown = [column.heading for column in understood if not column.role]
    roles = _column_of_roles(cells, columns, unknown)
    if roles:
        columns["type"] = Column(roles, "type")
    for role, (form, advice) in SOUNDS_LIKE.items():
        is_given = role in columns or (role == "share" and "analysed" in columns)
        for heading in () if is_given else unknown:
            if heading != roles and re.match(form, words(heading)):
                raise ValueError(
                    f"the column {heading!r} is unclear. If it {advice}; "
                    f"if not, add a column {role!r}, which may be empty"
                )
    return columns


def _by_their_cells(cells: pd.DataFrame, beside_another: bool) -> list[Column]:
    """Some headings mean one thing or another, by the cells under them or beside them."""
    understood = list(map(understand, cells.columns))
    roles = [column.role for column in understood]
    headings = {column.role: column.heading for column in reversed(understood)}
    names = headings.get("sample") or headings.get("place") or headings.get("folder")

    def role_of(column: Column) -> str:
        own = cells[column.heading]
        if fold(column.heading) == "fraction" and (roles.count("share") > 1 or _are_sieves(own)):
            return "sieve"
        is_tiny = column.role in AMOUNTS and _PARTICLE_UNIT.fullmatch(fold(column.unit))
        if is_tiny and "member" in roles:  # It may be the particle's own mass or volume.
            is_of_samples = names and own[own != ""].groupby(cells[names]).nunique().max() == 1
            return column.role if is_of_samples and not beside_another else ""
        return column.role

    roles = list(map(role_of, understood))
    if "share" in roles or not {"sorted", "analysed"} <= set(roles):
        roles = ["" if role in ("sorted", "analysed") else role for role in roles]
    return [column._replace(role=role) for column, role in zip(understood, roles, strict=True)]


def _are_sieves(cells: pd.Series) -> bool:
    """True of "300 µm", "fine" and 300. A mere 25 may be a share in percent, so is not enough."""
    texts = set(map(fold, cells)) - set(MISSING)
    return not any(map(_SHARE_CELL.fullmatch, texts)) and not all(
        map(_PERCENT_CELL.fullmatch, texts)
    )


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
    if "sample" not in columns and (stand_in := name or place or folder):
        columns["sample"] = stand_in
    for column in (folder, name):
        if column and column != columns["sample"]:
            columns.setdefault("member", column)


def _column_of_roles(cells: pd.DataFrame, columns: dict[str, Column], unknown: list[str]) -> str:
    """The heading under which some rows, but not all, are called blanks."""
    typed = [columns["type"].heading] if "type" in columns else []
    # Under such a heading, a cell may as well name the blank that goes with the sample.
    others = [heading for heading in unknown if "blank" not in fold(heading)]
    for heading in typed + others:
        are_blanks = set(map(says_blank, cells[heading].unique()))
        if are_blanks == {True, False}:
            return heading
    return ""
