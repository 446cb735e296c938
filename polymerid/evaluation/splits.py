"""Training and test rows, stratified, with each group of rows kept on one side.

A split depends only on the seed and its own number, so asking for more leaves the first as they
were. A stratum with a single group cannot be split, and stays in every training part.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from polymerid.errors import InputError
from polymerid.evaluation.seeds import generator


@dataclass(frozen=True, eq=False)
class Split:
    """Ascending row numbers of the two parts. `repeat` and `fold` count from 0."""

    repeat: int
    fold: int
    train: np.ndarray
    test: np.ndarray


def holdout_splits(
    rows: int,
    *,
    train_share: float,
    seed: int,
    repeats: int = 1,
    splits: int = 1,
    strata: np.ndarray | None = None,
    groups: np.ndarray | None = None,
) -> list[Split]:
    """`repeats` x `splits` independent splits. Each stratum's training share is rounded up."""
    group_of_row, members = _groups_by_stratum(rows, strata, groups)
    sizes = np.bincount(group_of_row)
    made = []
    for repeat in range(repeats):
        for fold in range(splits):
            rng = generator(seed, "holdout", repeat, fold)
            held_out = np.zeros(len(sizes), dtype=bool)
            for stratum in members:
                order = rng.permutation(stratum)
                filled = np.cumsum(sizes[order])
                # Rounded first, since 0.55 * 100 gives 55.00000000000001.
                wanted = math.ceil(round(train_share * filled[-1], 9))
                trained = min(int(np.searchsorted(filled, wanted)) + 1, len(order) - 1)
                held_out[order[trained:]] = True
            made.append(_split(repeat, fold, held_out[group_of_row]))
    return made


def kfold_splits(
    rows: int,
    *,
    folds: int,
    seed: int,
    repeats: int = 1,
    strata: np.ndarray | None = None,
    groups: np.ndarray | None = None,
) -> list[Split]:
    """`repeats` partitions into `folds` folds. With `folds=rows` it is leave-one-out."""
    group_of_row, members = _groups_by_stratum(rows, strata, groups)
    available = sum(map(len, members))
    if available < folds:
        raise InputError(f"{folds} folds need {folds} independent samples; there are {available}.")
    made = []
    for repeat in range(repeats):
        rng = generator(seed, "kfold", repeat)
        dealt = np.concatenate([rng.permutation(stratum) for stratum in members])
        fold_of_group = np.full(group_of_row.max() + 1, -1)
        fold_of_group[dealt] = np.arange(len(dealt)) % folds
        fold_of_row = fold_of_group[group_of_row]
        made += [_split(repeat, fold, fold_of_row == fold) for fold in range(folds)]
    return made


def grouped_folds(classes: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> list[Split]:
    """Up to `folds` stratified folds. Raises InputError if no class has two groups."""
    folds = min(folds, len(testable_groups(classes, groups)))
    return kfold_splits(len(classes), folds=folds, seed=seed, strata=classes, groups=groups)


def testable_groups(strata: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The groups that a split can hold out: all but those that are a stratum's only one."""
    _, members = _groups_by_stratum(len(strata), strata, groups)
    return np.unique(groups)[np.concatenate(members)]


def merge_groups(first: np.ndarray, *others: np.ndarray | None) -> np.ndarray:
    """Group numbers under which rows that share a group in any of the groupings share one."""
    groupings = [_codes(grouping) for grouping in (first, *others) if grouping is not None]
    merged = np.arange(len(first))
    while True:
        before = merged
        for codes in groupings:
            lowest = np.full(codes.max() + 1, len(first))
            np.minimum.at(lowest, codes, merged)
            merged = lowest[codes]
        if np.array_equal(merged, before):
            return _codes(merged)


def _codes(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _groups_by_stratum(
    rows: int, strata: np.ndarray | None, groups: np.ndarray | None
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each row's group, and the groups of each stratum that has two or more."""
    group_of_row = np.arange(rows) if groups is None else _codes(groups)
    stratum_of_row = np.zeros(rows, dtype=int) if strata is None else _codes(strata)
    # A group with rows of several strata counts for the rarest, which needs it most.
    rarest_first = np.argsort(np.bincount(stratum_of_row)[stratum_of_row], kind="stable")
    deciding_row = rarest_first[np.unique(group_of_row[rarest_first], return_index=True)[1]]
    stratum_of_group = stratum_of_row[deciding_row]
    members = [np.flatnonzero(stratum_of_group == s) for s in np.unique(stratum_of_group)]
    members = [stratum for stratum in members if len(stratum) > 1]
    if not members:
        raise InputError("Nothing can be held out: no class has two independent samples.")
    return group_of_row, members


def _split(repeat: int, fold: int, is_test: np.ndarray) -> Split:
    return Split(repeat, fold, np.flatnonzero(~is_test), np.flatnonzero(is_test))
