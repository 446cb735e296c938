"""Gives the kernels their memory and threads, and collects a `Forest`."""

import math
from functools import partial
from itertools import accumulate

import numpy as np
from scipy.sparse import issparse

from polymerid.trees.forest import Forest
from polymerid.trees.kernels.growing import Workspace, grow_trees
from polymerid.trees.kernels.layout import (
    DETAIL,
    NODE,
    OUTPUT,
    SQUARED_ERROR,
    Bag,
    Rules,
    Sampling,
    Table,
    Trees,
)
from polymerid.trees.kernels.sampling import mark_out_of_bag
from polymerid.trees.kernels.thresholds import place_thresholds
from polymerid.trees.matrices import Matrix, sparse_rows
from polymerid.trees.table import make_table
from polymerid.trees.threads import map_blocks, threads_worth

# Rows times trees in one call of a kernel.
_BATCH_CELLS = 2**17
_NEIGHBOURS = np.dtype((np.uint32, 2))
_NONE = np.empty(0)


def grow_forest(
    X: Matrix,
    targets: np.ndarray,
    n_columns: int,
    sampling: Sampling,
    rules: Rules,
    n_trees: int,
    n_threads: int,
    first_tree: int = 0,
) -> Forest:
    """X is float32 or float64. `targets` are numbers, or classes counted from 0."""
    if issparse(X):
        X = sparse_rows(X)
    elif not (X.flags.forc and X.flags.aligned):
        X = X.astype(X.dtype)
    labels, numbers = (_NONE, targets) if rules.criterion == SQUARED_ERROR else (targets, _NONE)
    table = make_table(X, labels, numbers, n_columns, n_threads)
    grow = partial(_grow_batch, X, table, sampling, rules, first_tree)
    n_threads = threads_worth(n_trees * X.shape[0], n_threads)
    batches = map_blocks(grow, n_trees, _BATCH_CELLS // X.shape[0], n_threads)
    del grow, table  # Frees the ranks before the batches are copied.
    return Forest(_join_batches(batches), X.shape[1], n_columns)


def join_forests(first: Forest, second: Forest) -> Forest:
    trees = _join_batches([list(first.trees), list(second.trees)])
    return Forest(trees, first.n_features, first.n_columns)


def _grow_batch(
    X: Matrix, table: Table, sampling: Sampling, rules: Rules, first_tree: int, trees: slice
) -> list[np.ndarray]:
    n_trees = trees.stop - trees.start
    max_leaves = n_trees * X.shape[0]
    neighbours, nodes, details, outputs = _allocate(
        (_NEIGHBOURS, 2 * max_leaves),
        (NODE, 2 * max_leaves),
        (DETAIL, 2 * max_leaves),
        (OUTPUT, max_leaves),
    )
    room = Trees(nodes, details, outputs, np.empty(n_trees, np.int64), np.empty(n_trees, np.int64))
    n_nodes, n_outputs = grow_trees(
        table,
        sampling,
        rules,
        first_tree + trees.start,
        Workspace.allocate(table),
        room,
        neighbours,
    )
    place_thresholds(room.nodes[:n_nodes], neighbours, X)
    used = (n_nodes, n_nodes, n_outputs, n_trees, n_trees)
    return [_join([array[:count]]) for array, count in zip(room, used, strict=True)]


def _allocate(*shapes: tuple[np.dtype, int]) -> list[np.ndarray]:
    """Arrays in a single block, which malloc keeps for the next fit instead of unmapping."""
    sizes = [8 * math.ceil(dtype.itemsize * count / 8) for dtype, count in shapes]  # Aligned.
    ends = [0, *accumulate(sizes)]
    block = np.empty(ends[-1], np.uint8)
    return [np.frombuffer(block, *shape, start) for shape, start in zip(shapes, ends, strict=False)]


def _join_batches(batches: list[list[np.ndarray]]) -> Trees:
    """Empties `batches` one kind of array at a time, so that the forest is never held twice."""
    if len(batches) == 1:
        return Trees(*batches[0])
    return Trees(*(_join([batch.pop(0) for batch in batches]) for _ in Trees._fields))


def _join(arrays: list[np.ndarray]) -> np.ndarray:
    """Concatenates as bytes: NumPy copies records field by field, many times slower."""
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)


def predict_out_of_bag(
    forest: Forest, X: Matrix, sampling: Sampling, vote: bool, n_threads: int
) -> np.ndarray:
    """Each training row's mean over the trees that never drew it; NaN if there is none."""
    sums, counts = np.zeros((X.shape[0], forest.n_columns)), np.zeros((X.shape[0], 1))
    bag = Bag.allocate(*X.shape)
    step = max(_BATCH_CELLS // X.shape[0], 32)
    for first in range(0, len(forest), step):
        part = forest.part(slice(first, first + step))
        unseen = np.empty((len(part), X.shape[0]), bool)
        mark_out_of_bag(sampling, first, bag, unseen)
        sums += part.sum_where(X, unseen, vote, n_threads)
        counts[:, 0] += unseen.sum(axis=0)
    return sums / np.where(counts > 0, counts, np.nan)


def compile_kernels() -> None:
    """Compiles every kernel into numba's cache, so that parallel jobs need only load them."""
    sampling = Sampling(np.uint64(0), 2, np.ones(2), np.empty(0), False, False)
    rules = Rules(SQUARED_ERROR, 2, 2, 1, 2, 1, 0.0, True, 0.0, 0.0)
    for dtype in (np.float32, np.float64):
        X = np.eye(2, dtype=dtype)
        forest = grow_forest(X, np.zeros(2), 1, sampling, rules, n_trees=1, n_threads=1)
    predict_out_of_bag(forest, X, sampling, vote=False, n_threads=1)
