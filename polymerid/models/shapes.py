"""The shapes of a spectrum's bands. The filter is linear, so a mixture's shapes are a sum."""

from __future__ import annotations

import numpy as np

from polymerid.banded import BandedMatrix, gaussian
from polymerid.grid import points_of
from polymerid.models.references import LARGEST_VALUE
from polymerid.techniques import Technique

_SHARP, _BROAD = 7.0, 22.0  # cm-1. Narrower features are noise, and wider ones baseline.
_STRETCH_WEIGHT = 0.6  # C-H stretches are strong, and differ most between instruments.


class BandShapes:
    """First derivatives minus their local mean, at the wavenumbers `points`."""

    def __init__(self, technique: Technique) -> None:
        axis, windows = technique.grid.wavenumbers, technique.windows
        self.points = points = points_of(windows.shapes)
        slope, trend = (gaussian(axis, points, sd, order=1) / sd for sd in (_SHARP, _BROAD))
        weights = np.where(points > windows.stretches_above, _STRETCH_WEIGHT, 1)
        self._derivative = BandedMatrix(_SHARP * (slope - trend) * weights)

    def __call__(self, absorbance: np.ndarray) -> np.ndarray:
        """(spectra, points), from (spectra, grid). They are 0 where nothing was measured."""
        return self.with_coverage(absorbance)[0]

    def with_coverage(
        self, absorbance: np.ndarray, within: np.ndarray | bool = True
    ) -> tuple[np.ndarray, np.ndarray]:
        """The shapes, and 1 where they were measured. Only points `within` a mask are used."""
        with np.errstate(over="ignore"):
            values = absorbance.astype(np.float32)
        measured = (np.abs(values) < LARGEST_VALUE) & within
        np.copyto(values, 0, where=~measured)
        seen = self._derivative.covered(measured).astype(np.float32)
        return self._derivative(values) * seen, seen
