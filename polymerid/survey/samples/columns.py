"""The names of the tables' own columns, and the place of a sheet's columns among them."""

from __future__ import annotations

import re

import pandas as pd

FRACTION_COLUMNS = {
    "sample": "str",
    "blank": bool,
    "amount": float,
    "unit": "str",
    "share_analysed": float,
    "batch": "str",
    "fraction_of": "str",
    "whole_sample": int,
    "is_counted": bool,
}
ALWAYS_GROUPABLE = ("sample", "batch", "fraction_of", "shape", "size_class")
FOLDER_LEVEL = re.compile(r"folder\d+")

_OURS = re.compile(
    rf"{'|'.join(FRACTION_COLUMNS)}|{FOLDER_LEVEL.pattern}|id|file|polymer|material|confidence"
    "|decided_by|second_polymer|carbonyl_index|(x|y|width|(fibre_)?length)_um|pixels|area_um2"
    "|shape|at_edge|map|model|size_(unit|from|to|class)|share|samples|estimated_total|reason"
    "|(count|(corrected_)?concentration|percent(_of_plastics)?)(_low|_high)?|p_value|above_blank"
    "|model_polymer|reviewer|review_(note|priority)|expected_from_blanks"
    "|minimum_detectable_(count|concentration)"
)


def carried_name(heading: str) -> str:
    """A sheet's heading as the tables have it: `sheet_count` where `count` is taken."""
    is_taken = _OURS.fullmatch(heading.lower().replace(" ", "_"))
    return f"sheet_{heading}" if is_taken else heading


def typed_heading(name: str) -> str:
    """The inverse of `carried_name`."""
    heading = name.removeprefix("sheet_")
    return heading if carried_name(heading) == name else name


def own_columns(table: pd.DataFrame) -> list[str]:
    """Those of a table of samples or fractions that come from the sheets and the folders."""
    return [name for name in table if name not in FRACTION_COLUMNS]


def carried(table: pd.DataFrame) -> list[str]:
    """The columns of a table of samples or fractions that the tables of results repeat."""
    names = ["batch"] if (table["batch"] != "").any() else []
    if ((table["fraction_of"] != "") & (table["fraction_of"] != table["sample"])).any():
        names.append("fraction_of")
    return names + [name for name in own_columns(table) if not FOLDER_LEVEL.fullmatch(name)]


def numbered_levels(depth: int) -> list[str]:
    return [f"folder{level + 1}" for level in range(depth)]
