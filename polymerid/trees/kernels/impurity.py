"""Gathers a node's rows, and measures it."""

from typing import NamedTuple

import numpy as np

from polymerid.trees.kernels.jit import inline
from polymerid.trees.kernels.layout import ENTROPY, SQUARED_ERROR, Bag, Members, Table


class Summary(NamedTuple):
    """A node's sums. A split's gain, in weight times impurity, is its score less `score`."""

    size: int
    weight: float
    n_classes: int
    mean: float
    total: float  # of the amounts; of the classes' squared weights, or their `weighted_log`
    score: float
    loss: float  # weight times impurity; exactly 0 in a pure node


@inline
def weighted_log(weight: float) -> float:
    return weight * np.log2(weight) if weight > 0 else 0.0


@inline
def _summarise_numbers(
    targets: np.ndarray, rows: np.ndarray, bag: Bag, members: Members
) -> Summary:
    # Measured from one of the node's own targets, sums keep their digits under any offset.
    origin = targets[rows[0]]
    size, weight, total, squares = 0, 0.0, 0.0, 0.0
    for i in range(len(rows)):
        row = rows[i]
        repeats, row_weight, offset = bag.repeats[row], bag.weights[row], targets[row] - origin
        amount = row_weight * offset
        members.sizes[i], members.weights[i], members.amounts[i] = repeats, row_weight, amount
        size += repeats
        weight += row_weight
        total += amount
        squares += amount * offset
    shift = total / weight
    return Summary(size, weight, 0, origin + shift, total, 0.0, squares - total * shift)


@inline
def _summarise_classes(
    labels: np.ndarray, rows: np.ndarray, bag: Bag, members: Members, criterion: int
) -> Summary:
    size, weight, n_classes = 0, 0.0, 0
    for i in range(len(rows)):
        row = rows[i]
        repeats, row_weight, label = bag.repeats[row], bag.weights[row], labels[row]
        members.sizes[i], members.weights[i], members.labels[i] = repeats, row_weight, label
        members.classes[np.uint32(n_classes)] = label
        n_classes += members.class_sizes[label] == 0
        members.class_sizes[label] += repeats
        members.totals[label] += row_weight
        size += repeats
        weight += row_weight
    total = 0.0
    for i in range(n_classes):
        class_weight = members.totals[members.classes[i]]
        total += weighted_log(class_weight) if criterion == ENTROPY else class_weight**2
    if criterion == ENTROPY:
        score, loss = weight, weighted_log(weight) - total
    else:
        score, loss = total / weight, weight - total / weight
    return Summary(size, weight, n_classes, 0.0, total, score, loss if n_classes > 1 else 0.0)


@inline
def summarise(
    table: Table, rows: np.ndarray, bag: Bag, members: Members, criterion: int
) -> Summary:
    """Fills `members` with the node that holds `rows`."""
    if criterion == SQUARED_ERROR:
        return _summarise_numbers(table.numbers, rows, bag, members)
    return _summarise_classes(table.labels, rows, bag, members, criterion)


@inline
def forget_classes(members: Members, node: Summary) -> None:
    for i in range(node.n_classes):
        label = members.classes[i]
        members.class_sizes[label], members.totals[label] = 0, 0
