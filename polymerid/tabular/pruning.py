"""One forest read at several node sizes and tree counts.

A tree that needs 10 rows to split a node contains the tree that needs 20: it is the same tree,
with each descent stopped at the first node of fewer than 20 rows.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from polymerid.trees import Forest
from polymerid.trees.kernels.jit import inline, kernel
from polymerid.trees.kernels.layout import Trees


def predict_pruned(
    forest: Forest, X: np.ndarray, node_sizes: Sequence[int], tree_counts: Sequence[int]
) -> np.ndarray:
    """(node sizes, tree counts, rows, columns) means. Both ascend, and X has no missing value."""
    counts = np.array(tree_counts, dtype=np.int64)
    if X.shape[1] != forest.n_features or counts[-1] > len(forest):
        raise ValueError("The forest has other features, or fewer trees, than were asked for")
    sums = np.zeros((len(counts), len(X), len(node_sizes), forest.n_columns))
    values = np.empty((forest.trees.node_counts.max(), forest.n_columns))
    rows = np.ascontiguousarray(X, dtype=np.float32)
    _sum_pruned(forest.trees, rows, np.array(node_sizes, dtype=np.int64), counts, values, sums)
    return np.moveaxis(sums.cumsum(axis=0) / counts[:, None, None, None], 2, 0)


@inline
def _fill_values(
    nodes: np.ndarray, details: np.ndarray, outputs: np.ndarray, values: np.ndarray
) -> None:
    """What each node would predict as a leaf. Children come after their parent."""
    for at in range(len(nodes) - 1, -1, -1):
        child, is_split = np.int64(nodes[at].child), nodes[at].feature >= 0
        for column in range(values.shape[1]):
            values[at, column] = 0
            if is_split:
                left = details[child].weight * values[child, column]
                right = details[child + 1].weight * values[child + 1, column]
                values[at, column] = (left + right) / details[at].weight
        for i in range(-nodes[at].feature):
            values[at, outputs[child + i].column] = outputs[child + i].value


@kernel
def _sum_pruned(
    trees: Trees,
    X: np.ndarray,
    node_sizes: np.ndarray,
    tree_counts: np.ndarray,
    values: np.ndarray,
    sums: np.ndarray,
) -> None:
    nodes, details, outputs = trees.nodes, trees.details, trees.outputs
    stage = 0
    for tree in range(tree_counts[-1]):
        stage += tree == tree_counts[stage]
        n_nodes = trees.node_counts[tree]
        _fill_values(nodes[:n_nodes], details, outputs, values)
        for row in range(len(X)):
            at = 0
            for size in range(len(node_sizes) - 1, -1, -1):
                while nodes[at].feature >= 0 and details[at].size >= node_sizes[size]:
                    node = nodes[at]
                    at = np.int64(node.child) + (X[row, node.feature] > node.threshold)
                for column in range(values.shape[1]):
                    sums[stage, row, size, column] += values[at, column]
        nodes, details = nodes[n_nodes:], details[n_nodes:]
        outputs = outputs[trees.output_counts[tree] :]
