"""The search for a node's best split: every cut of every drawn feature."""

from typing import NamedTuple

import numpy as np

from polymerid.trees.kernels.impurity import Summary, weighted_log
from polymerid.trees.kernels.intrinsics import choose
from polymerid.trees.kernels.jit import inline
from polymerid.trees.kernels.layout import GINI, SQUARED_ERROR, Bag, Members, Rules, Table
from polymerid.trees.kernels.ordering import Sorter, make_key, position_of, rank_of, sort_rows
from polymerid.trees.kernels.sampling import draw_feature

# Relative differences smaller than this are rounding.
ROUNDING = 1e-13


class Split(NamedTuple):
    score: float
    feature: int  # -1 when there is no split
    below: int  # the keys on either side of the cut
    above: int
    saw_missing: bool
    missing_left: bool


@inline
def _rows_in_smallest_leaf(keys: np.ndarray, members: Members, size: int, weight: float) -> int:
    """How many of `keys` it takes to reach both a size and a weight."""
    for i in range(len(keys)):
        size -= members.sizes[position_of(keys[i])]
        weight -= members.weights[position_of(keys[i])]
        if size <= 0 and weight <= 0:
            return i + 1
    return len(keys)


@inline
def _move_left(
    member: int, members: Members, left: float, right: float, criterion: int
) -> tuple[float, float]:
    """Updates the criterion's two running sums in O(1), whatever the number of classes."""
    if criterion == SQUARED_ERROR:
        return left + members.amounts[member], right - members.amounts[member]
    label, weight = members.labels[member], members.weights[member]
    before, total = members.left[label], members.totals[label]
    after = before + weight
    members.left[label] = after
    if criterion == GINI:
        growth = weight * (before + after)
        return left + growth, right + (growth - 2 * weight * total)
    return (
        left + (weighted_log(after) - weighted_log(before)),
        right + (weighted_log(total - after) - weighted_log(total - before)),
    )


@inline
def _score(left: float, right: float, left_weight: float, node: Summary, criterion: int) -> float:
    """Higher is better, and never negative. One division keeps exact ties exact."""
    right_weight = node.weight - left_weight
    if criterion == SQUARED_ERROR:
        left, right = left * left, right * right
    elif criterion != GINI:
        loss = weighted_log(left_weight) + weighted_log(right_weight) - left - right
        return node.score + node.loss - loss
    return (left * right_weight + right * left_weight) / (left_weight * right_weight)


@inline
def _scan(
    keys: np.ndarray, first: int, last: int, members: Members, node: Summary, criterion: int
) -> tuple[float, int]:
    """The best score that leaves `first` to `last` keys on the left, and their number, or 0."""
    for i in range(node.n_classes):
        members.left[members.classes[i]] = 0
    left, right, left_weight = 0.0, node.total, 0.0
    best, cut = -1, 0
    for i in range(last):
        member = position_of(keys[i])
        left, right = _move_left(member, members, left, right, criterion)
        left_weight += members.weights[member]
        # Positive floats order as their bits do, and integers can be chosen without a branch.
        bits = np.float64(_score(left, right, left_weight, node, criterion)).view(np.int64)
        bits = choose((rank_of(keys[i]) != rank_of(keys[i + 1])) & (i + 1 >= first), bits, -1)
        cut = choose(bits > best, i + 1, cut)
        best = choose(bits > best, bits, best)
    return np.int64(best).view(np.float64), cut


@inline
def _best_cut(keys: np.ndarray, members: Members, node: Summary, rules: Rules) -> tuple[float, int]:
    size, weight = rules.min_leaf_size, max(rules.min_leaf_weight, ROUNDING * node.weight)
    first = _rows_in_smallest_leaf(keys, members, size, weight)
    last = len(keys) - _rows_in_smallest_leaf(keys[::-1], members, size, weight)
    # A constant criterion lets the compiler make a loop for each.
    if rules.criterion == GINI:
        return _scan(keys, first, last, members, node, np.int64(GINI))
    if rules.criterion == SQUARED_ERROR:
        return _scan(keys, first, last, members, node, np.int64(SQUARED_ERROR))
    return _scan(keys, first, last, members, node, rules.criterion)


@inline
def _put_missing_first(keys: np.ndarray, out: np.ndarray) -> None:
    """Moves the keys of the last rank to the front, tied with the lowest value."""
    n, n_missing = len(keys), 0
    while rank_of(keys[n - 1 - n_missing]) == rank_of(keys[n - 1]):
        out[n_missing] = make_key(rank_of(keys[0]), position_of(keys[n - 1 - n_missing]))
        n_missing += 1
    for i in range(n - n_missing):
        out[n_missing + i] = keys[i]


@inline
def find_split(
    table: Table,
    rules: Rules,
    rows: np.ndarray,
    node: Summary,
    bag: Bag,
    members: Members,
    sorter: Sorter,
) -> Split:
    """As in scikit-learn, draws go on past `features_per_split` until a feature varies."""
    best = Split(-1.0, -1, 0, 0, False, False)
    perfect = node.score + node.loss * (1 - ROUNDING)
    any_varies = False
    for drawn in range(rules.features_per_tree):
        if best.score >= perfect or (any_varies and drawn >= rules.features_per_split):
            break
        feature = np.int64(draw_feature(bag, drawn, rules.features_per_tree))
        half = sort_rows(table.ranks[feature], rows, sorter)
        keys = sorter.keys[half][: len(rows)]
        if rank_of(keys[0]) == rank_of(keys[-1]):
            continue
        any_varies = True
        saw_missing = rank_of(keys[-1]) == table.missing_ranks[feature]
        for side in range(1 + saw_missing):
            if side:
                _put_missing_first(keys, sorter.keys[1 - half])
                keys = sorter.keys[1 - half][: len(rows)]
            score, cut = _best_cut(keys, members, node, rules)
            if cut and score > best.score:
                best = Split(score, feature, keys[cut - 1], keys[cut], saw_missing, side == 1)
    return best
