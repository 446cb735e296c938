"""Evenly spaced wavenumbers: the grid that a model works on, and windows within it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

Range = tuple[float, float]  # In cm-1, with both ends included.

_MOST_POINTS = 10_000


@dataclass(frozen=True)
class Grid:
    """From `start` up to `stop`, which is not included. All are in cm-1."""

    start: float
    stop: float
    step: float

    def __post_init__(self) -> None:
        if not 0 < self.stop - self.start <= _MOST_POINTS * self.step:
            raise ValueError(f"{self} must have 1 to {_MOST_POINTS} points")

    def __len__(self) -> int:
        return len(self.wavenumbers)

    @cached_property
    def wavenumbers(self) -> np.ndarray:
        return np.arange(self.start, self.stop, self.step, dtype=float)

    def between(self, low: float, high: float) -> slice:
        return between(low, high, self.wavenumbers)

    def within(self, ranges: Iterable[Range]) -> np.ndarray:
        """The indices of the points in these ranges."""
        return np.r_[*(self.between(low, high) for low, high in ranges)]

    def without_gaps(self, spectra: np.ndarray) -> np.ndarray:
        """(spectra, grid), with a straight line across each range that was not measured."""
        axis = self.wavenumbers
        pairs = zip(spectra, np.isfinite(spectra), strict=True)
        return np.array([np.interp(axis, axis[known], values[known]) for values, known in pairs])


def between(low: float, high: float, axis: np.ndarray) -> slice:
    """The points of an ascending axis from one wavenumber to another, both included."""
    return slice(axis.searchsorted(low), axis.searchsorted(high, "right"))


def points_of(windows: Iterable[Grid]) -> np.ndarray:
    return np.concatenate([window.wavenumbers for window in windows])


def range_text(low: float, high: float) -> str:
    return f"{low:g}–{high:g} cm⁻¹"
