"""The conventional library search, by Open Specy's recipe.

Take the absolute value of a Savitzky-Golay first derivative, and then Pearson's r with each
reference over the range that both have.
"""

from __future__ import annotations

import numpy as np

from polymerid.banded import BandedMatrix, distinct_rows
from polymerid.grid import Grid

STEP = 6.0  # cm-1
WINDOW, DEGREE = 15, 3
_LEAST_OVERLAP = 20  # points


def _derivative_matrix(grid: Grid) -> np.ndarray:
    """(grid, outputs): interpolation onto steps of `STEP` and the derivative, in one."""
    axis = grid.wavenumbers
    coarse = np.arange(axis[0], axis[-1], STEP)
    interpolate = np.maximum(1 - np.abs(axis[:, None] - coarse) / grid.step, 0)
    offsets = np.arange(WINDOW) - WINDOW // 2
    slope = np.linalg.pinv(np.vander(offsets, DEGREE + 1, increasing=True))[1]
    return np.lib.stride_tricks.sliding_window_view(interpolate, WINDOW, axis=1) @ slope


class Correlator:
    """Correlates spectra with fixed references, (references, grid) with NaN where not measured."""

    def __init__(self, references: np.ndarray, grid: Grid) -> None:
        self._derivative = BandedMatrix(_derivative_matrix(grid))
        values, self._ranges, self._range_of = self._prepare(
            np.nan_to_num(references), np.isfinite(references)
        )
        self._values = np.ascontiguousarray(values.T)
        self._squares = self._values**2

    def _prepare(
        self, absorbance: np.ndarray, measured: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The derivatives (0 where not measured), their distinct ranges, and each row's range."""
        ranges, range_of = distinct_rows(measured)
        ranges = self._derivative.covered(ranges).astype(np.float32)
        values = self._derivative(absorbance)
        np.abs(values, out=values)
        values *= _expand(ranges, range_of, 0)
        return values, ranges, range_of

    def __call__(self, absorbance: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """(spectra, references) Pearson's r; 0 where a pair shares too little range or is flat."""
        values, ranges, range_of = self._prepare(absorbance, measured)
        # A sum over an overlap depends only on one spectrum and the other's range. There are few
        # distinct ranges, so the sums are computed once for each.
        overlap = ranges @ self._ranges.T
        count = np.where(overlap >= _LEAST_OVERLAP, overlap, np.inf)
        own_sum, own_scale = _moments(
            values @ self._ranges.T, np.square(values) @ self._ranges.T, count[range_of]
        )
        count = count[:, self._range_of]
        other_sum, other_scale = _moments(ranges @ self._values, ranges @ self._squares, count)
        scores = values @ self._values
        scores -= _expand(own_sum, self._range_of, 1) * _expand(other_sum / count, range_of, 0)
        scores *= _expand(own_scale, self._range_of, 1)
        scores *= _expand(other_scale, range_of, 0)
        return scores


def _expand(by_range: np.ndarray, range_of: np.ndarray, axis: int) -> np.ndarray:
    """Give each spectrum its range's entry. A single range is left to broadcast."""
    return by_range if by_range.shape[axis] == 1 else by_range.take(range_of, axis)


def _moments(
    sums: np.ndarray, squares: np.ndarray, count: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The sums, and one over the norm about the mean (0 for a flat spectrum)."""
    spread = squares - sums**2 / count
    usable = (spread > 1e-4 * squares) & np.isfinite(count)
    return sums, 1 / np.sqrt(np.where(usable, spread, np.inf))
