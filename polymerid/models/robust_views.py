"""The robust recipe's preprocessing: as much denoising as each spectrum needs, then four views.

Widths are in cm-1. All that is learnt comes from the training spectra, and after that each
spectrum is treated by itself.
"""

from __future__ import annotations

import numpy as np
from scipy.ndimage import gaussian_filter1d

from polymerid.preprocessing.base import divide_or_zero

BIN_WIDTH = 6.0
SCALE_SDS = (4.0, 12.0, 36.0)
BASELINE_DEGREE = 2
BASELINE_PASSES = 4
POWER_SD = 8.0
LEAST_SIGNAL_TO_NOISE = 0.02
NOISE_AVERSION = 1.5
BATCH = 32
MEDIAN_OF_HALF_NORMAL = 0.6745


class Views:
    """Learns where on the axis, and at which scale, the training spectra differ beyond noise."""

    def fit_transform(self, spectra: np.ndarray, wavenumbers: np.ndarray) -> list[np.ndarray]:
        measured = spectra.any(axis=0)  # A masked stretch arrives as zeros.
        self.measured = measured if measured.any() else ~measured
        self._fit_axis(wavenumbers[self.measured])
        parts, noise = self._decompose(spectra)
        self._fit_signal(parts, noise)
        return self._views(parts, noise)

    def transform(self, spectra: np.ndarray) -> list[np.ndarray]:
        """Each view has a centred row of length 1 for each spectrum, or of 0 if that is flat."""
        return self._views(*self._decompose(spectra))

    def _fit_axis(self, axis: np.ndarray) -> None:
        step = float(np.median(np.diff(axis))) if len(axis) > 1 else BIN_WIDTH
        self.points_per_bin = min(max(round(BIN_WIDTH / step), 1), len(axis))
        self.bin_width = step * self.points_per_bin
        centres = _binned(axis[None], self.points_per_bin)[0]
        powers = np.vander((centres - centres.mean()) / (np.ptp(centres) or 1), BASELINE_DEGREE + 1)
        self.baselines = np.linalg.qr(powers)[0]

    def _decompose(self, spectra: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The spectra's parts, less their baselines, and their noise variances, at unit size."""
        bins, variances = [], []
        for start in range(0, len(spectra), BATCH):
            batch = spectra[start : start + BATCH].compress(self.measured, axis=1)
            bins.append(_binned(batch, self.points_per_bin))
            variances.append(noise_sd(batch) ** 2 / self.points_per_bin)
        binned = np.concatenate(bins)
        parts = self._split(binned - binned[:, :1])  # A flat spectrum is then exactly 0.
        parts[-1] -= self._baseline(parts[-1])
        sizes = (parts[-2] + parts[-1]).std(axis=1)
        noise = divide_or_zero(np.concatenate(variances), sizes**2)
        return divide_or_zero(parts, sizes[:, None]), noise

    def _split(self, binned: np.ndarray) -> np.ndarray:
        """Fine, middle and broad parts, (3, spectra, bins). Their sum is lightly smoothed."""
        parts = np.array([gaussian_filter1d(binned, sd / self.bin_width) for sd in SCALE_SDS])
        parts[:-1] -= parts[1:]
        return parts

    def _baseline(self, broad: np.ndarray) -> np.ndarray:
        """A polynomial that sinks under the bands: each pass cuts off what stands above it."""
        for _ in range(BASELINE_PASSES):
            baseline = broad @ self.baselines @ self.baselines.T
            broad = np.minimum(broad, baseline)
        return baseline

    def _fit_signal(self, parts: np.ndarray, noise: np.ndarray) -> None:
        # Weak spectra are mostly noise once scaled, so they say less about the signal.
        weights = 1 / (noise + (np.median(noise) or 1))
        weights /= weights.sum()
        self.usual_noise = max(weights @ noise, np.finfo(float).eps)
        variance = weights @ parts**2 - (weights @ parts) ** 2
        power = gaussian_filter1d(variance, POWER_SD / self.bin_width)
        impulse = np.eye(1, parts.shape[2], parts.shape[2] // 2)
        # Dividing by each part's gain for white noise puts signal and noise in the same units.
        power = divide_or_zero(power, (self._split(impulse) ** 2).sum(axis=2))
        self.signal = np.maximum(power - self.usual_noise, LEAST_SIGNAL_TO_NOISE * self.usual_noise)

    def _views(self, parts: np.ndarray, noise: np.ndarray) -> list[np.ndarray]:
        # A spectrum cleaner than most is filtered like them, or it would not compare with them.
        noise = np.maximum(noise, self.usual_noise)[:, None]
        signal = self.signal[:, None]
        fine, middle, broad = parts * np.sqrt(signal / (signal + NOISE_AVERSION * noise))
        sharp = fine + middle
        whole = sharp + broad
        return [_unit(view) for view in (whole, np.arcsinh(whole), np.arcsinh(2 * broad), sharp)]


def noise_sd(spectra: np.ndarray) -> np.ndarray:
    """Each spectrum's SD of white noise, from second differences, whose median ignores bands."""
    if spectra.shape[1] < 3:
        return np.zeros(len(spectra))
    differences = spectra[:, :-2:2] - 2 * spectra[:, 1:-1:2] + spectra[:, 2::2]
    sizes = np.sort(np.abs(differences, dtype=np.float32))  # Quicker than np.median.
    return sizes[:, sizes.shape[1] // 2].astype(float) / MEDIAN_OF_HALF_NORMAL / np.sqrt(6)


def _binned(spectra: np.ndarray, size: int) -> np.ndarray:
    """The means of `size` neighbouring points."""
    bins = spectra.shape[1] // size
    return np.einsum("ijk->ij", spectra[:, : bins * size].reshape(-1, bins, size)) / size


def _unit(view: np.ndarray) -> np.ndarray:
    centred = view - view.mean(axis=1, keepdims=True)
    return divide_or_zero(centred, np.sqrt(np.einsum("ij,ij->i", centred, centred))[:, None])
