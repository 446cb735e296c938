"""Spectra on one wavenumber axis: checked once, trusted after."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Spectra:
    """Absorbance spectra on one axis.

    Attributes:
        wavenumbers: (points,), in cm-1, strictly ascending.
        absorbance: (spectra, points), NaN where a spectrum was not measured.
        ids: (spectra,), text.
        labels: (spectra,), each spectrum's class, if the source has classes.
        groups: (spectra,), the physical sample that replicates share, if the source says.
        substances: (spectra,), a name finer than the class, if the source has one.
    """

    wavenumbers: np.ndarray
    absorbance: np.ndarray
    ids: np.ndarray
    labels: np.ndarray | None = None
    groups: np.ndarray | None = None
    substances: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.ids)
