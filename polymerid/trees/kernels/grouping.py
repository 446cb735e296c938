"""Orders a feature that has few values without sorting it.

Rows of equal rank and class are summed into a group. Groups are further members of the node,
placed after its rows, so the split search reads them as it would rows. No value is approximated.
"""

import numpy as np

from polymerid.trees.kernels.impurity import Summary
from polymerid.trees.kernels.jit import inline
from polymerid.trees.kernels.keys import make_key
from polymerid.trees.kernels.layout import NO_RANK, Members, Table


@inline
def _sum_groups(table: Table, feature: int, rows: np.ndarray, members: Members) -> None:
    """Leaves out the rows of the dominant rank."""
    ranks, dominant, n = table.ranks[feature], table.dominant_ranks[feature], len(rows)
    sizes, weights, amounts = members.sizes[n:], members.weights[n:], members.amounts[n:]
    for i in range((table.missing_ranks[feature] + 1) * table.n_columns):
        sizes[i], weights[i], amounts[i] = 0, 0, 0
    for i in range(n):
        group = ranks[rows[i]]
        if group == dominant:
            continue
        if table.n_columns > 1:
            group = np.uint32(group * table.n_columns + members.labels[i])
        else:
            amounts[group] += members.amounts[i]
        sizes[group] += members.sizes[i]
        weights[group] += members.weights[i]


@inline
def _fill_dominant(table: Table, feature: int, first: int, node: Summary, members: Members) -> None:
    """The dominant rank's groups hold whatever the others do not."""
    for label in range(table.n_columns):
        size, weight, amount = node.size, node.weight, node.total
        if table.n_columns > 1:
            size, weight = members.class_sizes[label], members.totals[label]
        for rank in range(table.missing_ranks[feature] + 1):
            group = first + rank * table.n_columns + label
            size -= members.sizes[group]
            weight -= members.weights[group]
            amount -= members.amounts[group]
        group = first + table.dominant_ranks[feature] * table.n_columns + label
        members.sizes[group], members.weights[group], members.amounts[group] = size, weight, amount


@inline
def list_groups(
    table: Table, feature: int, rows: np.ndarray, node: Summary, members: Members, keys: np.ndarray
) -> int:
    """Writes the keys of the groups that have rows, in order, and counts them."""
    _sum_groups(table, feature, rows, members)
    if table.dominant_ranks[feature] != NO_RANK:
        _fill_dominant(table, feature, len(rows), node, members)
    n_keys = 0
    for rank in range(table.missing_ranks[feature] + 1):
        for label in range(table.n_columns):
            group = np.uint32(len(rows) + rank * table.n_columns + label)
            members.labels[group] = label
            keys[np.uint32(n_keys)] = make_key(rank, group)
            n_keys += members.sizes[group] > 0
    return n_keys
