"""A protocol's splits of a table."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from polymerid.errors import InputError
from polymerid.evaluation.duplicates import equal_rows
from polymerid.evaluation.splits import Split, holdout_splits, kfold_splits, merge_groups
from polymerid.tabular.declarations import Protocol
from polymerid.tabular.table import Table


def make_splits(table: Table, protocol: Protocol, seed: int) -> list[Split]:
    if protocol.test_rows:
        is_test = _listed_rows(table, protocol.test_rows_file)
        train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
        return [Split(repeat, 0, train, test) for repeat in range(protocol.repeats)]
    rows = distinct_rows(table) if protocol.duplicates == "drop" else np.arange(len(table))
    return split_rows(table, rows, protocol, seed)


def split_rows(table: Table, rows: np.ndarray, protocol: Protocol, seed: int) -> list[Split]:
    """Hold-outs or folds of some of a table's rows."""
    groups = _groups(table, protocol.duplicates)
    groups = None if groups is None else groups[rows]
    strata = _strata(table, rows) if protocol.stratify else None
    design: Any = {"seed": seed, "repeats": protocol.repeats, "groups": groups}
    if protocol.folds is None:
        share = protocol.train_share
        splits = holdout_splits(len(rows), train_share=share, strata=strata, **design)
    elif protocol.folds == "all":
        folds = len(np.unique(rows if groups is None else groups))
        splits = kfold_splits(len(rows), folds=folds, **design)
    else:
        splits = kfold_splits(len(rows), folds=int(protocol.folds), strata=strata, **design)
    return [
        Split(split.repeat, split.fold, rows[split.train], rows[split.test]) for split in splits
    ]


def _strata(table: Table, rows: np.ndarray) -> np.ndarray:
    """The classes, or the quartiles of a numeric target."""
    target = table.target[rows]
    if table.classes is not None:
        return target
    return np.searchsorted(np.quantile(target, [0.25, 0.5, 0.75]), target)


def distinct_rows(table: Table) -> np.ndarray:
    """The first of each set of rows that are equal in predictors and target."""
    alike = equal_rows(np.column_stack([table.features, table.target]))
    return np.sort(np.unique(alike, return_index=True)[1])


def _groups(table: Table, duplicates: str) -> np.ndarray | None:
    if duplicates not in ("together", "auto"):
        return table.groups
    # Targets are not compared. Otherwise a test row's only copies in training would be those
    # with another target, which would mislead the model.
    alike = equal_rows(table.features)
    if duplicates == "together" or _are_copies(alike, table.features):
        return merge_groups(alike, table.groups)
    return table.groups


def _are_copies(alike: np.ndarray, features: np.ndarray) -> bool:
    """Whether equal rows are far commoner than independent columns would make them.

    A few categories give equal rows that are separate observations. Holding all of those out at
    once would test only combinations that the model has never seen.
    """
    sizes, rows = np.bincount(alike), len(alike)
    pairs = np.sum(sizes * (sizes - 1))
    if not pairs:
        return False
    by_chance = rows * (rows - 1.0)
    for column in features.T:
        by_chance *= np.sum((np.unique(column, return_counts=True)[1] / rows) ** 2)
    return bool(pairs > 10 * by_chance and len(sizes) > rows / 10)


def _listed_rows(table: Table, path: Path) -> np.ndarray:
    try:
        listed = [int(number) for number in path.read_text(encoding="utf-8-sig").split()]
    except ValueError as error:
        raise InputError(f"{path} must hold one row number a line: {error}.") from None
    numbers = table.frame.index.to_numpy() + 1
    if unknown := sorted(set(listed) - set(numbers)):
        raise InputError(f"{path} lists row {unknown[0]}, which the benchmark does not use.")
    is_test = np.isin(numbers, listed)
    if is_test.all() or not is_test.any():
        raise InputError(f"{path} must list some of the table's rows, and not all.")
    return is_test
