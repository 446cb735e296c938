"""Smoothing and derivatives along the wavenumber axis."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d
from scipy.signal import savgol_coeffs

from polymerid.errors import InputError
from polymerid.preprocessing.base import SpectralStep, Width


@dataclass(eq=False, repr=False)
class SavitzkyGolay(SpectralStep):
    """A moving polynomial fit, or its derivative per point. Half a window is dropped at each end.

    Args:
        window: wider removes more noise, and flattens narrow bands. In points it is odd; in
            cm-1 it becomes the nearest odd number of points that the degree allows.
        degree: higher keeps sharper bands, and more noise.
        derivative: 0 smooths, 1 removes an offset, 2 a slope too.
    """

    window: Width = 11
    degree: int = 3
    derivative: int = 0
    wavenumbers: ArrayLike | None = None

    def _fit(self, spectra: np.ndarray) -> None:
        window = self._points(self.window)
        if isinstance(self.window, str):
            window = 2 * max(int(window // 2), (self.degree + 1) // 2) + 1
        if window % 2 != 1 or not 0 <= self.derivative <= self.degree < window:
            raise InputError(
                "A Savitzky-Golay filter needs an odd window and derivative <= degree < window, "
                f"not window={window}, degree={self.degree}, derivative={self.derivative}."
            )
        _require_points(spectra, window, "The Savitzky-Golay window")
        half = int(window) // 2
        if half**self.degree > 1e12:  # Beyond this, rounding ruins the weights.
            raise InputError(f"A window of {window:g} points needs a degree under {self.degree}.")
        self.weights_ = savgol_coeffs(int(window), self.degree, self.derivative, use="dot")
        if self.wavenumbers_out_ is not None:
            self.wavenumbers_out_ = self.wavenumbers_out_[half : spectra.shape[1] - half]

    def _transform(self, spectra: np.ndarray) -> np.ndarray:
        return _slide(spectra, self.weights_)


@dataclass(eq=False, repr=False)
class GaussianSmoother(SpectralStep):
    """A Gaussian moving average, with the end values continued. A larger `sd` smooths more."""

    sd: Width = 4
    wavenumbers: ArrayLike | None = None

    def _fit(self, spectra: np.ndarray) -> None:
        self.sd_points_ = self._points(self.sd)

    def _transform(self, spectra: np.ndarray) -> np.ndarray:
        return gaussian_filter1d(spectra, self.sd_points_, axis=1, mode="nearest")


@dataclass(eq=False, repr=False)
class LaggedDifference(SpectralStep):
    """The difference of values `lag` apart, placed at the midpoint of their wavenumbers.

    Args:
        lag: longer responds to broader bands, and less to noise.
        order: how many times the difference is taken.
    """

    lag: Width = 15
    order: int = 1
    wavenumbers: ArrayLike | None = None

    def _fit(self, spectra: np.ndarray) -> None:
        self.lag_points_ = lag = max(round(self._points(self.lag)), 1)
        _require_points(spectra, lag * self.order + 1, "The lagged difference")
        axis = self.wavenumbers_out_
        if axis is not None:
            for _ in range(self.order):
                axis = (axis[lag:] + axis[:-lag]) / 2
            self.wavenumbers_out_ = axis

    def _transform(self, spectra: np.ndarray) -> np.ndarray:
        for _ in range(self.order):
            spectra = spectra[:, self.lag_points_ :] - spectra[:, : -self.lag_points_]
        return spectra


def _require_points(spectra: np.ndarray, needed: float, what: str) -> None:
    if spectra.shape[1] < needed:
        raise InputError(f"{what} needs {needed:g} points, but n_features={spectra.shape[1]}.")


def _slide(spectra: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row's weighted sums, wherever the whole window fits."""
    # One call on the rows laid end to end; the sums that straddle two rows are then cut away.
    sums = np.correlate(spectra.ravel(), weights, mode="full")[: spectra.size]
    return sums.reshape(spectra.shape)[:, len(weights) - 1 :]
