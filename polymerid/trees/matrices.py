"""X as the trees read it: float32, as in scikit-learn's trees, and dense or sparse."""

from typing import Any, TypeAlias

import numpy as np

from polymerid.errors import InputError

# A NumPy array, or one of scipy's sparse arrays or matrices.
Matrix: TypeAlias = Any


def copy_as_float32(values: np.ndarray, out: np.ndarray) -> None:
    with np.errstate(over="ignore"):
        out[...] = values
    if np.isinf(out).any():
        raise InputError("X contains infinity or a value too large for float32")


def sparse_rows(X: Matrix) -> Matrix:
    """A float32 copy of a sparse X, by rows, that stores no zero and no cell twice."""
    X = X.tocsr(copy=True)
    X.sum_duplicates()
    values, X.data = X.data, np.empty(len(X.data), np.float32)
    copy_as_float32(values, X.data)
    X.eliminate_zeros()
    return X
