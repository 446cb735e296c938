"""The result for one map, kept apart from the code that finds it, which is slow to import."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

GAP = -1


class MapParticles(NamedTuple):
    """What lies on one filter.

    Attributes:
        shape: The map's rows and columns.
        runs: Its `labels`, run-length encoded, since a survey may have hundreds of maps.
        sizes: A row for each particle, with the fields of `sizes.Size`, and `at_edge`.
        wavenumbers: (points,).
        spectra: (particles, points), each one's mean, minus the filter.
        filter_polymer: What the model calls the empty filter.
        is_narrow: Whether too little of the model's range was measured to name anything.
    """

    shape: tuple[int, int]
    runs: np.ndarray
    sizes: pd.DataFrame
    wavenumbers: np.ndarray
    spectra: np.ndarray
    filter_polymer: str
    is_narrow: bool

    @property
    def labels(self) -> np.ndarray:
        """(rows, columns): a particle's row plus one, 0 on the filter, and `GAP` where unread."""
        return np.repeat(*self.runs).reshape(self.shape)


def runs_of(labels: np.ndarray) -> np.ndarray:
    """(2, runs): each label in turn, row after row, and how many pixels it lasts."""
    starts = np.flatnonzero(np.diff(labels.ravel(), prepend=labels.flat[0] - 1))
    return np.array([labels.take(starts), np.diff(starts, append=labels.size)], np.int32)
