"""Sends a block of rows down the trees."""

import numpy as np

from polymerid.trees.kernels.jit import inline, kernel
from polymerid.trees.kernels.layout import Trees


@inline
def _descend(
    nodes: np.ndarray, details: np.ndarray, X: np.ndarray, walking: np.ndarray, at: np.ndarray
) -> None:
    """Moves each of the rows in `walking` from the node `at[row]` to its leaf.

    All take one step before any takes the next, so the processor overlaps their memory reads.
    """
    n_walking = len(walking) if nodes[0].feature >= 0 else 0
    while n_walking:
        kept = 0
        for i in range(n_walking):
            row = walking[i]
            node = nodes[at[row]]
            value = X[row, np.uint32(node.feature)]
            right = value > node.threshold
            if value != value:
                right = not details[at[row]].missing_left
            child = np.uint32(node.child + right)
            at[row], walking[np.uint64(kept)] = child, row
            kept += nodes[child].feature >= 0
        n_walking = kept


@inline
def _add_leaf(leaf: np.record, outputs: np.ndarray, vote: bool, sums: np.ndarray) -> None:
    best = outputs[leaf["child"]]
    if leaf["feature"] == -1:
        sums[best.column] += best.value
        return
    for i in range(-leaf["feature"]):
        output = outputs[leaf["child"] + i]
        if not vote:
            sums[output.column] += output.value
        elif (output.value, best.column) > (best.value, output.column):
            best = output
    if vote:
        sums[best.column] += 1


@kernel
def sum_trees(
    trees: Trees,
    X: np.ndarray,
    sizes: np.ndarray,
    vote: bool,
    wanted: np.ndarray,
    scratch: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Adds to `sums[k, row]` the outputs of the trees from `sizes[k - 1]` up to `sizes[k]`.

    Unless it is empty, `wanted[tree, row]` says which trees count for a row.
    """
    rows, walking, at = scratch[0], scratch[1], scratch[2]
    nodes, details, outputs = trees.nodes, trees.details, trees.outputs
    stage = 0
    for tree in range(sizes[-1]):
        stage += tree == sizes[stage]
        n_rows = 0
        for row in range(len(X)):
            rows[n_rows], walking[n_rows], at[row] = row, row, 0
            n_rows += len(wanted) == 0 or wanted[tree, row]
        _descend(nodes, details, X, walking[:n_rows], at)
        for i in range(n_rows):
            _add_leaf(nodes[at[rows[i]]], outputs, vote, sums[stage, rows[i]])
        nodes, details = nodes[trees.node_counts[tree] :], details[trees.node_counts[tree] :]
        outputs = outputs[trees.output_counts[tree] :]
