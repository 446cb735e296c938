"""The arrays that the kernels read and write."""

from typing import NamedTuple

import numpy as np

GINI, ENTROPY, SQUARED_ERROR = range(3)
NO_RANK = 2**32 - 1

# All that prediction reads, four nodes to a cache line. A split's children are the nodes `child`
# and `child + 1`. A leaf's outputs are `-feature` in number and start at `child`.
# Both count from the start of the tree.
NODE = np.dtype([("threshold", "<f8"), ("feature", "<i4"), ("child", "<u4")])
DETAIL = np.dtype([("weight", "<f8"), ("impurity", "<f8"), ("size", "<u4"), ("missing_left", "?")])
# A class and its share of a leaf, or column 0 and the leaf's mean. Absent classes take no room.
OUTPUT = np.dtype([("value", "<f8"), ("column", "<u4")])
# A node that waits to be grown, and its stretch of `Bag.rows`.
PENDING = np.dtype([("node", "u4"), ("start", "u4"), ("stop", "u4"), ("depth", "u4")])


class Trees(NamedTuple):
    """Trees laid end to end."""

    nodes: np.ndarray
    details: np.ndarray
    outputs: np.ndarray
    node_counts: np.ndarray
    output_counts: np.ndarray


class Table(NamedTuple):
    """The training data. Trees see only the order of a feature's values."""

    ranks: np.ndarray  # (features, rows); equal values share a rank
    missing_ranks: np.ndarray  # by feature: the rank of NaN, above every other
    dominant_ranks: np.ndarray  # by feature: the rank that nearly all rows have, or NO_RANK
    labels: np.ndarray  # each row's class; empty for regression
    numbers: np.ndarray  # each row's target; empty for classification
    n_columns: int  # classes, or 1 for regression


class Sampling(NamedTuple):
    """How each tree gets its rows."""

    seed: np.uint64
    draws: int  # 0 takes every row once
    weights: np.ndarray
    cumulative_weights: np.ndarray  # empty when rows are equally likely
    count_repeats: bool
    balance_classes: bool


class Rules(NamedTuple):
    """How a tree chooses its splits, and when it stops."""

    criterion: int
    features_per_tree: int
    features_per_split: int
    max_depth: int
    min_split_size: int
    min_leaf_size: int
    min_leaf_weight: float
    min_gain: float  # in weight times impurity
    min_relative_gain: float


class Bag(NamedTuple):
    """One tree's sample."""

    random: np.ndarray  # the generator's state
    repeats: np.ndarray  # by row
    weights: np.ndarray  # by row
    rows: np.ndarray  # those drawn, kept so that each node's are adjacent and ascending
    features: np.ndarray

    @classmethod
    def allocate(cls, n_rows: int, n_features: int) -> "Bag":
        return cls(
            random=np.empty(1, np.uint64),
            repeats=np.empty(n_rows, np.uint32),
            weights=np.empty(n_rows),
            rows=np.empty(n_rows, np.uint32),
            features=np.empty(n_features, np.uint32),
        )


class Members(NamedTuple):
    """The rows of the node in hand, gathered once for all the features that it tries.

    After them there is room for as many groups of rows.
    """

    sizes: np.ndarray
    weights: np.ndarray
    labels: np.ndarray  # classification
    amounts: np.ndarray  # regression: weight times target
    classes: np.ndarray  # those present
    class_sizes: np.ndarray  # zero between nodes, as are the totals
    totals: np.ndarray  # weight by class
    left: np.ndarray  # weight by class, left of the cut

    @classmethod
    def allocate(cls, n_rows: int, n_columns: int) -> "Members":
        return cls(
            sizes=np.empty(2 * n_rows, np.uint32),
            weights=np.empty(2 * n_rows),
            labels=np.empty(2 * n_rows, np.uint32),
            amounts=np.empty(2 * n_rows),
            classes=np.empty(n_columns + 1, np.uint32),
            class_sizes=np.zeros(n_columns, np.uint32),
            totals=np.zeros(n_columns),
            left=np.empty(n_columns),
        )
