"""Baseline correction, by pybaselines."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pybaselines import Baseline

from polymerid.errors import InputError
from polymerid.preprocessing.base import SpectralStep


@dataclass(eq=False, repr=False)
class BaselineCorrection(SpectralStep):
    """Subtract each spectrum's estimated baseline.

    Args:
        method: a method of `pybaselines.Baseline`, such as "arpls", "asls" or "rubberband".
        options: that method's arguments. With {"lam": 1e6}, a larger value is a stiffer baseline.
    """

    method: str = "arpls"
    options: dict[str, Any] | None = None
    wavenumbers: ArrayLike | None = None

    def _transform(self, spectra: np.ndarray) -> np.ndarray:
        estimate = getattr(Baseline(self.wavenumbers_out_), self.method, None)
        if self.method.startswith("_") or not callable(estimate):
            raise InputError(f"pybaselines has no method {self.method!r}.")
        corrected = np.zeros_like(spectra)
        for row in np.flatnonzero(np.ptp(spectra, axis=1)):  # A flat spectrum is all baseline.
            corrected[row] = spectra[row] - estimate(spectra[row], **(self.options or {}))[0]
        return corrected
