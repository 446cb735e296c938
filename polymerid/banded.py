"""Linear filters along the wavenumber axis, applied as banded matrices."""

from __future__ import annotations

from functools import cached_property

import numpy as np


class BandedMatrix:
    """A banded (points, outputs) matrix, applied as a few small dense products.

    Skipping the zeros makes this several times faster than either the full product or a
    convolution, and one matrix can smooth, differentiate and resample at once.
    """

    def __init__(self, matrix: np.ndarray, block: int = 32) -> None:
        self._outputs, self._is_used = matrix.shape[1], matrix != 0
        self._blocks = []
        for start in range(0, self._outputs, block):
            columns = slice(start, start + block)
            used = np.flatnonzero(matrix[:, columns].any(axis=1))
            rows = slice(used[0], used[-1] + 1)
            self._blocks.append((rows, columns, matrix[rows, columns].astype(np.float32)))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        result = np.empty((len(values), self._outputs), np.float32)
        for rows, columns, weights in self._blocks:
            np.matmul(values[:, rows], weights, out=result[:, columns])
        return result

    def covered(self, measured: np.ndarray) -> np.ndarray:
        """(spectra, outputs) bool: which outputs use only points that are true in `measured`."""
        ranges, range_of = distinct_rows(measured)
        return (self._count_points((~ranges).astype(np.float32)) == 0)[range_of]

    @cached_property
    def _count_points(self) -> BandedMatrix:
        return BandedMatrix(self._is_used)


def gaussian(axis: np.ndarray, centres: np.ndarray, sigma: float, order: int = 0) -> np.ndarray:
    """(axis, centres) weights of a Gaussian mean, or of its first or second derivative."""
    offset = (axis[:, None] - centres) / sigma
    weights = np.where(np.abs(offset) < 3.3, np.exp(-0.5 * np.minimum(offset**2, 16)), 0)
    weights /= weights.sum(axis=0)
    if order == 0:
        return weights
    weights_of_order = weights * (offset if order == 1 else -(offset**2))
    # Summing to zero makes a derivative blind to an offset, even at the ends of the axis.
    return weights_of_order - weights * weights_of_order.sum(axis=0)


def distinct_rows(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different rows of a boolean array, and which of them each row is."""
    if (mask == mask[:1]).all():
        return mask[:1], np.zeros(len(mask), np.intp)
    packed = np.ascontiguousarray(np.packbits(mask, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return mask[first], inverse
