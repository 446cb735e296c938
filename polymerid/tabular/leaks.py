"""Columns that give the target away, and columns that only identify rows."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

MOST_LEVELS = 30

# The share of variance left unexplained by a copy that was rounded or put in other units.
_COPY_OF_NUMBERS = 1e-4
_COPY_OF_CLASSES = 1e-3
# A look-up from the column must make this small a share of the errors of a blind guess.
_LOOKUP_ERRORS = 0.02
# How alike the targets of neighbouring row numbers are: 0 by chance, 1 in a sorted table.
_FOLLOWS = 0.5


def is_identifier(column: pd.Series) -> bool:
    """Whether a column counts rows, or is text that hardly repeats, such as a name."""
    present = column.dropna()
    if not pd.api.types.is_numeric_dtype(column):
        distinct = present.nunique()
        return distinct == len(column) or distinct > max(MOST_LEVELS, len(present) / 2)
    if len(present) < 0.9 * len(column) or not present.is_unique or (present % 1).any():
        return False
    steps = np.unique(np.diff(np.sort(present)), return_counts=True)[1]
    return bool(steps.max() >= len(present) / 2)


def find_leaks(frame: pd.DataFrame, target: pd.Series) -> dict[str, str]:
    """The columns that give the target away, each with how. A target of classes is text."""
    identifiers = [name for name in frame if is_identifier(frame[name])]
    # In a table of repeated rows, any measurement would seem to fix the target.
    first_copies = ~pd.concat([frame.drop(columns=identifiers), target], axis=1).duplicated()
    leaks = {}
    for name, column in frame.items():
        rows = first_copies | (column.nunique() <= target.nunique())
        if _is_copy(column, target):
            leaks[name] = "is a copy of it"
        elif (name in identifiers or _counts_up(column)) and _follows(column, target):
            leaks[name] = "is a row number or identifier that follows it"
        elif _fixes(column[rows], target[rows]):
            leaks[name] = "has values that each stand for one value of it"
        elif column.hasnans and _fixes(column.isna(), target):
            leaks[name] = "is missing exactly where it has one value"
    return leaks


def _is_copy(column: pd.Series, target: pd.Series) -> bool:
    present = column.notna()
    column, target = column[present], target[present]
    if len(column) < 10 or column.nunique() < 2 or target.nunique() < 2:
        return False
    if not pd.api.types.is_numeric_dtype(column):
        return not pd.api.types.is_numeric_dtype(target) and bool((column == target).all())
    if not pd.api.types.is_numeric_dtype(target):
        within = column - column.groupby(target).transform("mean")
        return bool(within.var() < _COPY_OF_CLASSES * column.var())
    closest = max(column.corr(target) ** 2, column.rank().corr(target.rank()) ** 2)
    varied = target != target.mode()[0]  # Two columns of mostly zeros are not copies.
    return bool(1 - closest < _COPY_OF_NUMBERS or (column == target)[varied].mean() > 0.9)


def _counts_up(column: pd.Series) -> bool:
    """Whether whole numbers rise from row to row, as the row numbers of a subset do."""
    numeric = pd.api.types.is_numeric_dtype(column)
    return numeric and bool((column.diff()[1:] > 0).all()) and not (column % 1).any()


def _follows(identifier: pd.Series, target: pd.Series) -> bool:
    identifier = identifier.dropna()
    if not pd.api.types.is_numeric_dtype(identifier):  # So that S9 comes before S10.
        identifier = identifier.map(lambda text: re.sub(r"\d+", lambda m: m[0].zfill(20), text))
        identifier = identifier.drop_duplicates()
    ordered = target[identifier.sort_values(kind="stable").index]
    if ordered.nunique() < 2:
        return False
    if pd.api.types.is_numeric_dtype(ordered):
        ranks = ordered.rank().to_numpy()
        alike = 1 - np.mean(np.diff(ranks) ** 2) / (2 * ranks.var())
    else:
        codes = pd.factorize(ordered)[0]
        differ_by_chance = 1 - np.sum((np.bincount(codes) / len(codes)) ** 2)
        alike = 1 - np.mean(np.diff(codes) != 0) / differ_by_chance
    # By chance, `alike` has an SD of about 1 / sqrt(rows).
    return bool(alike > max(_FOLLOWS, min(3 / np.sqrt(len(ordered)), 0.75)))


def _fixes(column: pd.Series, target: pd.Series) -> bool:
    """Whether rows that share a value of the column also share their target."""
    shared = column.notna() & column.duplicated(keep=False)
    if shared.sum() < max(column.count() / 2, 1):
        return False
    pairs = pd.DataFrame({"value": column[shared], "target": target[shared]}).value_counts()
    lookup_errors = shared.sum() - pairs.groupby("value").max().sum()
    blind_errors = shared.sum() - pairs.groupby("target").sum().max()
    return bool(blind_errors >= 5 and lookup_errors <= _LOOKUP_ERRORS * blind_errors)
