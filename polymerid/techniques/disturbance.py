"""What every disturbance is: a scikit-learn transformer that makes spectra worse, on any axis."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from polymerid.axis import typical_step
from polymerid.errors import InputError
from polymerid.grid import Grid
from polymerid.preprocessing.base import SpectralStep
from polymerid.techniques.simulation.bands import valley_baseline

_FINEST_STEP = 1.5  # cm-1. No band of a solid needs less.
_MOST_POINTS = 3000


@dataclass(eq=False, repr=False)
class Disturbance(SpectralStep):
    """It learns nothing, and each spectrum's result depends on no other spectrum's values.

    Args:
        severity: in the subclass's unit.
        wavenumbers: ascending, in cm-1, one for each column.
        random_state: with one, every call gives the same draw; without, a new one.
    """

    severity: float = 1
    wavenumbers: ArrayLike | None = None
    random_state: int | None = None

    technique_grid: ClassVar[Grid]

    def _disturb(self, bands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """`bands` is (spectra, `grid_`) float32: 0 at the baseline, 1 at the tallest band."""
        raise NotImplementedError

    def _fit(self, spectra: np.ndarray) -> None:
        if not self.severity >= 0:
            raise InputError(f"A severity is 0 or more, not {self.severity!r}.")
        axis = self._axis()
        if axis[0] <= 0 or len(axis) < 2:
            raise InputError(f"{type(self).__name__} needs two or more wavenumbers above 0.")
        self.grid_ = _grid_around(axis, self.technique_grid)

    def _transform(self, spectra: np.ndarray) -> np.ndarray:
        axis, grid = self._axis(), self.grid_.wavenumbers
        values = np.array([np.interp(grid, axis, row) for row in spectra])
        baseline = valley_baseline(self.grid_, values)
        heights = np.abs(values - baseline).max(axis=1, keepdims=True)
        bands = np.divide(values - baseline, heights, where=heights > 0, out=np.zeros_like(values))
        bands = self._disturb(bands.astype(np.float32), np.random.default_rng(self.random_state))
        return np.array([np.interp(axis, grid, row) for row in baseline + heights * bands])


def _grid_around(axis: np.ndarray, least: Grid) -> Grid:
    """Even steps, like those of `axis` where possible, that cover both it and `least`."""
    start, stop = min(axis[0], least.start), max(axis[-1], least.stop)
    # On an even axis the grid's points then are its own, and nothing is lost to interpolation.
    steps = np.diff(axis)
    own_step = steps[steps < 1.5 * typical_step(axis)].mean()  # Files round their wavenumbers.
    step = max(min(own_step, least.step), _FINEST_STEP, (stop - start) / _MOST_POINTS)
    return Grid(axis[0] - step * math.ceil((axis[0] - start) / step), stop + step, step)
