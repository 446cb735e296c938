"""What the network sees of a spectrum: band shapes, with weak bands counting like strong ones.

Thickness, contact and saturation change the heights of bands far more than their places. So
each derivative is divided by its own local RMS, and heights enter only as coarse logarithms.
Stored networks were trained on these features, so only the windows may differ between models.
"""

from __future__ import annotations

import numpy as np

from polymerid.banded import BandedMatrix, gaussian
from polymerid.grid import points_of
from polymerid.techniques import Technique

_ENVELOPE_STRIDE = 4
# A quiet region is amplified until its RMS is this share of the whole spectrum's, and no further.
_FLOOR = 0.1
_NITRILE_WEIGHT = 2.5


class BandFeatures:
    """Its length is the number of features."""

    def __init__(self, technique: Technique) -> None:
        axis, windows = technique.grid.wavenumbers, technique.windows
        self._sharp, self._broad = sharp, broad = points_of(windows.sharp), points_of(windows.broad)
        self._slope = BandedMatrix(gaussian(axis, sharp, 5.0, order=1))
        self._curvature = BandedMatrix(gaussian(axis, sharp, 5.5, order=2))
        self._outline = BandedMatrix(gaussian(axis, broad, 14.0, order=1))
        self._local_mean = BandedMatrix(gaussian(sharp, sharp, 36.0))
        is_nitrile = (sharp > windows.nitrile[0]) & (sharp < windows.nitrile[1])
        self._weights = np.where(is_nitrile, _NITRILE_WEIGHT, 1).astype(np.float32)

    def __len__(self) -> int:
        return 2 * len(self._sharp) + len(self._broad) + len(self._sharp[::_ENVELOPE_STRIDE])

    def __call__(self, absorbance: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """(spectra, features), blind to scale and offset, and zero where nothing was measured.

        Args:
            absorbance: (spectra, grid) float32, finite everywhere.
            measured: (spectra, grid) bool.
        """
        sharp_seen = self._curvature.covered(measured).astype(np.float32)
        broad_seen = self._outline.covered(measured).astype(np.float32)

        slope = self._slope(absorbance) * sharp_seen
        slope -= self._local_mean(slope) * sharp_seen
        slope, _ = self._level(slope)
        curvature, envelope = self._level(self._curvature(absorbance) * sharp_seen)
        outline = self._outline(absorbance) * broad_seen
        outline = np.arcsinh(2 * outline / np.sqrt(_mean_square(outline))) * 0.7
        coarse = np.s_[:, ::_ENVELOPE_STRIDE]
        heights = (0.5 * np.log(envelope[coarse]) + 0.7) * sharp_seen[coarse]
        return np.hstack([slope * self._weights, curvature * self._weights, outline, heights])

    def slopes(self, absorbance: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """Only the first derivatives. Their cosine tells how alike two spectra's bands are."""
        return self(absorbance, measured)[:, : len(self._sharp)]

    def _level(self, signal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The signal over its local RMS, and the local mean square relative to the overall one."""
        signal /= np.sqrt(_mean_square(signal))
        envelope = self._local_mean(signal * signal)
        envelope += _FLOOR**2
        signal /= np.sqrt(envelope)
        return signal, envelope


def _mean_square(values: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", values, values)[:, None] / values.shape[1] + 1e-20
