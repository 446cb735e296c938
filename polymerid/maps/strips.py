"""Passing over a map in strips of rows, so that memory does not grow with its values."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from polymerid.io.cube import Cube
from polymerid.threads import in_order

_STRIP_VALUES = 7_000_000
_LEAST_MEASURED = 0.7
_LARGEST = 1e6  # A larger value is a placeholder, not an absorbance.

Result = TypeVar("Result")


def over_strips(cube: Cube, work: Callable[[slice], Result]) -> Iterator[Result]:
    """What `work` makes of each slice of rows, in order."""
    rows, columns = cube.shape
    step = max(1, _STRIP_VALUES // (columns * len(cube.wavenumbers)))
    return in_order(work, (slice(start, min(start + step, rows)) for start in range(0, rows, step)))


def is_measured(values: np.ndarray) -> np.ndarray:
    return np.abs(values) < _LARGEST


def mend(spectra: np.ndarray) -> np.ndarray:
    """Fill each spectrum's missing points from the point before, and say which are usable.

    An instrument may write no number where a thick particle lets no light through. A spectrum that
    lacks many points, or is flat, is a gap in the map.
    """
    known = is_measured(spectra)
    shares = known.mean(axis=1)
    rows = np.flatnonzero((shares < 1) & (shares >= _LEAST_MEASURED))
    if len(rows):
        first = known[rows].argmax(axis=1)[:, None]
        before = np.maximum.accumulate(np.where(known[rows], np.arange(known.shape[1]), first), 1)
        spectra[rows] = spectra[rows[:, None], before]
    return (shares >= _LEAST_MEASURED) & (spectra != spectra[:, :1]).any(axis=1)
