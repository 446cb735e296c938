"""Columns that give the target away, and columns that only identify rows."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from polymerid.tabular.columns import MOST_LEVELS, without_dates

# The share of variance left unexplained by a copy that was put in other units.
_COPY_OF_NUMBERS = 2e-4
_COPY_OF_CLASSES = 1e-3
# A column is a leak if a look-up in it makes at most this share of a blind guess's errors.
_LOOKUP_ERRORS = 0.02
# How alike the targets of neighbouring row numbers are: 0 by chance, 1 in a sorted table.
_FOLLOWS = 0.5

_IDENTIFIER_NAME = re.compile(
    r"(.*[\W_])?id|.*(?-i:[a-z]I[dD])|unnamed: \d+"
    r"|(id|idx|index|row|serial|sample|record|case|obs)?[\W_]*(no|nr|num|number|index|names?)?\W*",
    re.IGNORECASE,
)


def is_identifier(column: pd.Series) -> bool:
    """Whether a column numbers rows, or is text that hardly repeats, such as a name."""
    present = column.dropna()
    distinct = present.nunique()
    if is_datetime64_any_dtype(column):
        return False
    if not is_numeric_dtype(column):
        return distinct == len(column) or distinct > max(MOST_LEVELS, len(present) / 2)
    if distinct < max(len(column) / 2, 10) or (present % 1).any():
        return False
    if _IDENTIFIER_NAME.fullmatch(str(column.name)) and distinct >= 0.8 * len(present):
        return True
    if distinct < 0.8 * len(column) or present.between(1800, 2100).all():  # Years.
        return False
    steps = pd.Series(np.diff(np.unique(present))).value_counts(normalize=True)
    # A short run in steps of 5 or 10 is a series of doses or temperatures.
    return bool(steps.iloc[0] >= 0.8 and (steps.index[0] == 1 or distinct > 100))


def find_leaks(frame: pd.DataFrame, target: pd.Series, groups: np.ndarray | None) -> dict[str, str]:
    """The columns that give the target away, each with how. A target of classes is text."""
    identifiers = [name for name in frame if is_identifier(frame[name])]
    # A repeated row or subject counts once, or each of its values would determine the target.
    alike = frame.drop(columns=identifiers) if groups is None else pd.Series(groups, frame.index)
    first_copies = ~pd.concat([alike, target], axis=1).duplicated()
    leaks = {}
    for name, column in without_dates(frame).items():
        rows = first_copies | (column.nunique() <= target.nunique())
        if _is_copy(column, target):
            leaks[name] = "is a copy of it"
        elif _follows(column, target) if name in identifiers else _is_serial(frame[name], target):
            leaks[name] = "is a row number or identifier that follows it"
        elif _determines(column[rows], target[rows]):
            leaks[name] = "has values that each stand for one value of it"
        elif column.hasnans and _determines(column.isna(), target):
            leaks[name] = "is missing exactly where it has one value"
    return leaks


def _is_copy(column: pd.Series, target: pd.Series) -> bool:
    present = column.notna()
    column, target = column[present], target[present]
    if len(column) < 10 or column.nunique() < 2 or target.nunique() < 2:
        return False
    if not is_numeric_dtype(target):
        if is_numeric_dtype(column):
            within = column - column.groupby(target).transform("mean")
            return bool(within.var() < _COPY_OF_CLASSES * column.var())
        return bool((column.groupby(target).nunique() == 1).all())
    if _is_binned(column, target):
        return True
    if not is_numeric_dtype(column):
        return False
    closest = max(column.corr(target) ** 2, column.rank().corr(target.rank()) ** 2)
    varied = target != target.mode()[0]  # Two columns of mostly zeros are not copies.
    return bool(1 - closest < _COPY_OF_NUMBERS or (column == target)[varied].mean() > 0.9)


def _is_binned(column: pd.Series, target: pd.Series) -> bool:
    """Whether a column's values cut a numeric target into bands that meet, as rounding does.

    Groups that merely lie far apart leave wide gaps between their bands.
    """
    bands = target.groupby(column).agg(["min", "max"]).sort_values("min").to_numpy()
    between = bands[1:, 0] - bands[:-1, 1]
    steps_within = target.nunique() - len(bands)
    if (
        between.min() <= 0
        or steps_within < 3
        or target.groupby(column).size().nlargest(2).min() < 5
    ):
        return False
    return bool(np.median(between) < 5 * np.ptp(bands, axis=1).sum() / steps_within)


def _follows(identifier: pd.Series, target: pd.Series) -> bool:
    """Whether rows with neighbouring identifiers have alike targets, as in a sorted table."""
    identifier = identifier.dropna().drop_duplicates()
    if not is_numeric_dtype(identifier):  # So that S9 comes before S10.
        identifier = identifier.map(lambda text: re.sub(r"\d+", lambda m: m[0].zfill(20), text))
    ordered = target[identifier.sort_values(kind="stable").index]
    if ordered.nunique() < 2:
        return False
    if is_numeric_dtype(ordered):
        ranks = ordered.rank().to_numpy()
        alike = 1 - np.mean(np.diff(ranks) ** 2) / (2 * ranks.var())
    else:
        differ_by_chance = 1 - np.sum(ordered.value_counts(normalize=True) ** 2)
        alike = 1 - (_runs(ordered) - 1) / (len(ordered) - 1) / differ_by_chance
    # By chance, `alike` has an SD of about 1 / sqrt(rows).
    return bool(alike > max(_FOLLOWS, min(3 / np.sqrt(len(ordered)), 0.75)))


def _is_serial(column: pd.Series, target: pd.Series) -> bool:
    """Whether dates or whole numbers, new in each row, list the classes one after another.

    The row numbers of a sorted table still do, after rows were taken out and the rest shuffled.
    """
    present = column.dropna()
    if is_numeric_dtype(target) or len(present) < 20 or not present.is_unique:
        return False
    if not (
        is_datetime64_any_dtype(column) or (is_numeric_dtype(column) and not (present % 1).any())
    ):
        return False
    ordered = target[present.sort_values().index]
    return bool(_runs(ordered) == ordered.nunique() and (ordered.value_counts() >= 5).sum() > 1)


def _determines(column: pd.Series, target: pd.Series) -> bool:
    """Whether rows that share a value of the column also share their target."""
    shared = column.notna() & column.duplicated(keep=False)
    if shared.sum() < max(column.count() / 2, 1):
        return False
    pairs = pd.DataFrame({"value": column[shared], "target": target[shared]}).value_counts()
    lookup = pairs[~pairs.index.get_level_values("value").duplicated()]
    blind_errors = shared.sum() - pairs.groupby("target").sum().max()
    if blind_errors < 5 or shared.sum() - lookup.sum() > _LOOKUP_ERRORS * blind_errors:
        return False
    # A measurement that tells the classes apart has many values in one stretch for each.
    answers = lookup.sort_index().reset_index()["target"]
    stretches = _runs(answers) <= answers.nunique() + len(answers) / 10
    return not (is_numeric_dtype(column) and stretches and len(answers) > 3 * answers.nunique())


def _runs(values: pd.Series) -> int:
    """How many stretches of equal values there are."""
    return int((values != values.shift()).sum())
