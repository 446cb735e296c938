"""A few numbers by which a spectrum is known again, whatever its file or id is called.

They are weighted sums and not a hash, since a spreadsheet or another computer may round the last
digit another way. Users' decisions rest on these weights, so they must never change.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

CHECKSUMS = ["slow_sum", "middle_sum", "fast_sum", "norm"]

_FREQUENCIES = (0.003, 0.3, 1.1)  # Radians for each unit of the axis.

ROUNDING = 1e-5  # As a share of the spectrum's norm. A second measurement differs by far more.


def is_same(sums: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Whether each row of checksums is `other`, apart from rounding."""
    return (abs(sums - other) <= ROUNDING * other[3]).all(axis=-1)


def checksums(axis: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(spectra, 4), the `CHECKSUMS` of each row, in the precision of the values."""
    return _sums(axis, values, np.matmul)


def exact_checksums(axis: np.ndarray, values: np.ndarray) -> np.ndarray:
    """In double precision and row by row, so that a row's do not depend on the rows beside it."""

    def row_by_row(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.vecdot(rows[:, None], np.ascontiguousarray(weights.T))

    return _sums(axis, np.ascontiguousarray(values, float), row_by_row)


def _sums(axis: np.ndarray, values: np.ndarray, multiply: Callable[..., np.ndarray]) -> np.ndarray:
    """Missing values count as 0."""
    with np.errstate(all="ignore"):
        weights = np.nan_to_num(np.cos(np.outer(axis, _FREQUENCIES))).astype(values.dtype)
        sums = multiply(values, weights)
        if not np.isfinite(sums).all():
            values = np.where(np.isfinite(values), values, 0)
            sums = multiply(values, weights)
        norms = np.sqrt(np.einsum("ij,ij->i", values, values))
    return np.column_stack([sums, norms]).astype(float)
