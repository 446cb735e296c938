"""A model's outputs at each point of a grid. The points share one forest wherever they can.

A forest of 100 trees contains the forest of 50. And a tree that needs 10 rows to split a node
contains the tree that needs 20: it is the same tree, with each descent stopped at the first node of
fewer than 20 rows.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from polymerid.evaluation.folds import grid_points
from polymerid.tabular.declarations import ModelSpec
from polymerid.tabular.fitting import fit, over_all_classes, predict
from polymerid.tabular.preparation import Fold
from polymerid.trees.kernels.jit import inline, kernel
from polymerid.trees.kernels.layout import Trees

Grid = dict[str, list[Any]]

TREES, NODE_SIZE = "n_estimators", "min_samples_split"


def grid_outputs(
    model: ModelSpec, grid: Grid, fold: Fold, seed: int
) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
    """Each point of a grid, with the output of the model so set on the fold's test rows."""
    shared = _shared_by_one_forest(model, grid) if grid and model.is_plain_forest else {}
    for point in grid_points({name: grid[name] for name in grid if name not in shared}):
        if shared:
            outputs = _forest_outputs(model.with_settings(**point), shared, fold, seed)
            yield from zip((point | rest for rest in grid_points(shared)), outputs, strict=True)
        else:
            yield point, predict(model.with_settings(**point), fold, seed)


def _shared_by_one_forest(model: ModelSpec, grid: Grid) -> Grid:
    averaged = "hard" not in grid.get("voting", [model.settings.get("voting")])
    # Pruning judges the whole tree, so a pruned one cannot be cut back to another node size.
    pruned = {"max_leaf_nodes", "ccp_alpha"} & {*grid, *model.settings}
    return {
        name: sorted(set(grid[name]))
        for name in ([NODE_SIZE, TREES] if averaged and not pruned else [TREES])
        if name in grid and all(isinstance(value, int) and value > 0 for value in grid[name])
    }


def _forest_outputs(model: ModelSpec, shared: Grid, fold: Fold, seed: int) -> np.ndarray:
    """The output at each point of `shared`, from the forest of most trees and smallest nodes."""
    largest = {name: values[-1 if name == TREES else 0] for name, values in shared.items()}
    estimator = fit(model.with_settings(**largest), fold, seed)
    forest = estimator.forest_
    counts = np.array(shared.get(TREES, [len(forest)]))
    if NODE_SIZE in shared:
        sizes, X = np.array(shared[NODE_SIZE]), np.ascontiguousarray(fold.test_x, np.float32)
        sums = np.zeros((len(counts), len(X), len(sizes), forest.n_columns))
        values = np.empty((forest.trees.node_counts.max(), forest.n_columns))
        _sum_cut_back(forest.trees, X, sizes, counts, values, sums)
        means = np.concatenate(np.moveaxis(sums.cumsum(axis=0) / counts[:, None, None, None], 2, 0))
    elif fold.n_classes:
        means = estimator.predict_proba_prefixes(fold.test_x, counts)
    else:
        return estimator.predict_prefixes(fold.test_x, counts)
    return over_all_classes(means, estimator.classes_, fold) if fold.n_classes else means[..., 0]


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
def _sum_cut_back(
    trees: Trees,
    X: np.ndarray,
    node_sizes: np.ndarray,
    tree_counts: np.ndarray,
    values: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add each tree's output at each node size to `sums`, under the first count that has it."""
    nodes, details, outputs = trees.nodes, trees.details, trees.outputs
    stage = 0
    for tree in range(tree_counts[-1]):
        if tree == tree_counts[stage]:
            stage += 1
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
