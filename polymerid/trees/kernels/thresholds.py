"""Turns cuts between ranks into thresholds, reading the caller's X in place."""

import numpy as np
from scipy.sparse import issparse

from polymerid.trees.kernels.jit import inline, kernel, read_only
from polymerid.trees.matrices import Matrix


@inline
def _place(nodes: np.ndarray, neighbours: np.ndarray, values: np.ndarray, steps: tuple) -> None:
    """Halfway between the neighbours; infinite where a split only sets missing values apart."""
    for at in range(len(nodes)):
        is_split = nodes[at].feature >= 0
        column = nodes[at].feature * steps[1]
        below = np.float32(values[(neighbours[at, 0] * steps[0] + column) * is_split])
        above = np.float32(values[(neighbours[at, 1] * steps[0] + column) * is_split])
        middle = np.float64(below) / 2 + np.float64(above) / 2
        nodes[at].threshold = middle if is_split & (middle == middle) else np.inf


@kernel
def _place_single(
    nodes: np.ndarray, neighbours: np.ndarray, values: np.ndarray, steps: tuple
) -> None:
    _place(nodes, neighbours, values, steps)


@kernel
def _place_double(
    nodes: np.ndarray, neighbours: np.ndarray, values: np.ndarray, steps: tuple
) -> None:
    _place(nodes, neighbours, values, steps)


def place_thresholds(nodes: np.ndarray, neighbours: np.ndarray, X: Matrix) -> None:
    """X is float32 or float64. If dense, it is aligned, and contiguous in either order."""
    if issparse(X):
        is_split = np.repeat(nodes["feature"] >= 0, 2)
        rows, columns = neighbours[: len(nodes)].ravel(), np.repeat(nodes["feature"], 2)
        values, steps = np.asarray(X[rows * is_split, columns * is_split]).ravel(), (1, 0)
        neighbours = np.arange(len(values), dtype=np.uint32).reshape(-1, 2)
    else:
        values = X.ravel(order="K")
        steps = (X.shape[1], 1) if X.flags.c_contiguous else (1, len(X))
    place = _place_single if X.dtype == np.float32 else _place_double
    place(nodes, neighbours, read_only(values), steps)
