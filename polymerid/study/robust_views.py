"""The robust recipe's preprocessing: as much denoising as the training spectra need, in four views.

Widths are in cm-1. All that is learnt comes from the training spectra, and after that each
spectrum is treated by itself.
"""

from __future__ import annotations

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from polymerid.preprocessing.base import divide_or_zero

BIN_WIDTH = 6.0
SCALE_SDS = (4.0, 12.0, 36.0)
POWER_SD = 8.0
NOISE_AVERSION = 1.5
BASELINE_DEGREE = 2
BASELINE_PASSES = 4

ENVELOPE_WIDTH = 40.0
ENVELOPE_PASSES = 2
ENVELOPE_QUANTILE = 0.85
# That quantile of the noise's size, over its median, is 1.70 if uniform and 2.14 if Gaussian.
BOUNDED_BELOW = 1.9
ENVELOPE_MIN_POINTS = 9
# The share of uniform noise's variance that is left at the scale of a band.
ENVELOPE_VARIANCE = 0.36

NOISE_SAMPLE = 16
BATCH = 16
MEDIAN_OF_HALF_NORMAL = 0.6745


class Views:
    """Learns the noise of training spectra, and where on the axis their signal exceeds it."""

    def fit_transform(self, spectra: np.ndarray, wavenumbers: np.ndarray) -> list[np.ndarray]:
        measured = spectra.any(axis=0)  # A masked stretch arrives as zeros.
        self.measured = measured if measured.any() else ~measured
        axis = wavenumbers[self.measured]
        step = _step(axis)
        self._fit_bins(axis, step)
        sample = spectra[:: -(-len(spectra) // NOISE_SAMPLE), self.measured]
        self.window = 2 * round(ENVELOPE_WIDTH / step / 2) + 1
        self.bound = noise_bound(sample, self.window)
        variance = noise_sd(sample) ** 2 * (ENVELOPE_VARIANCE if self.bound else 1)
        scales, sizes = self._scales(spectra)
        self.gains = self._wiener_gains(scales, sizes, variance / self.points_per_bin)
        return self._views(scales)

    def transform(self, spectra: np.ndarray) -> list[np.ndarray]:
        """Each view has a centred row of length 1 for each spectrum, or of 0 if that is flat."""
        return self._views(self._scales(spectra)[0])

    def _fit_bins(self, axis: np.ndarray, step: float) -> None:
        self.points_per_bin = min(max(round(BIN_WIDTH / step), 1), len(axis))
        centres = self._binned(axis[None])[0]
        self.bin_width = step * self.points_per_bin
        powers = np.vander((centres - centres.mean()) / (np.ptp(centres) or 1), BASELINE_DEGREE + 1)
        self.baselines = np.linalg.qr(powers)[0]

    def _centred(self, spectra: np.ndarray) -> np.ndarray:
        measured = spectra.compress(self.measured, axis=1)
        return centre_in_envelope(measured, self.bound, self.window) if self.bound else measured

    def _binned(self, spectra: np.ndarray) -> np.ndarray:
        size = self.points_per_bin
        end = spectra.shape[1] // size * size
        total = spectra[:, 0:end:size].astype(float)
        for start in range(1, size):
            total += spectra[:, start:end:size]
        return total / size

    def _split(self, binned: np.ndarray) -> np.ndarray:
        """Fine, middle and broad parts, (3, spectra, bins). Their sum is lightly smoothed."""
        parts = np.array([gaussian_filter1d(binned, sd / self.bin_width) for sd in SCALE_SDS])
        parts[:-1] -= parts[1:]
        return parts

    def _scales(self, spectra: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The parts of each spectrum, less its baseline and over its size; and those sizes."""
        batches = np.split(spectra, range(BATCH, len(spectra), BATCH))
        binned = np.concatenate([self._binned(self._centred(batch)) for batch in batches])
        parts = self._split(binned - binned[:, :1])  # A flat spectrum is then exactly 0.
        floor = parts[-1]
        for _ in range(BASELINE_PASSES):
            baseline = floor @ self.baselines @ self.baselines.T
            floor = np.minimum(floor, baseline)
        parts[-1] -= baseline
        sizes = (parts[-2] + parts[-1]).std(axis=1)
        return divide_or_zero(parts, sizes[:, None]), sizes

    def _wiener_gains(self, scales: np.ndarray, sizes: np.ndarray, variance: float) -> np.ndarray:
        """For each scale and bin, from 0 where spectra differ by noise alone to 1 without noise."""
        if not variance or not sizes.any():
            return np.ones_like(scales[:, :1])
        # Weak spectra are mostly noise once scaled, so they say less about the signal.
        typical = np.median(sizes[sizes > 0])
        weights = sizes**2 / (sizes**2 + typical**2)
        relative_variance = variance * np.sum(1 / (sizes**2 + typical**2)) / weights.sum()
        weights /= weights.sum()
        power = weights @ scales**2 - (weights @ scales) ** 2
        power = gaussian_filter1d(power, POWER_SD / self.bin_width)
        impulse = np.eye(1, scales.shape[2], scales.shape[2] // 2)
        noise = relative_variance * (self._split(impulse) ** 2).sum(axis=2)
        excess = np.maximum(divide_or_zero(power, noise) - 1, 0.02)
        return np.sqrt(excess / (excess + NOISE_AVERSION))[:, None]

    def _views(self, scales: np.ndarray) -> list[np.ndarray]:
        fine, middle, broad = scales * self.gains
        sharp = fine + middle
        whole = sharp + broad
        return [_unit(view) for view in (whole, np.arcsinh(whole), np.arcsinh(2 * broad), sharp)]


def noise_sd(spectra: np.ndarray) -> float:
    """The SD of white noise, from second differences. Their median ignores the bands."""
    if spectra.shape[1] < 3:
        return 0.0
    return float(np.median(np.abs(np.diff(spectra, 2))) / MEDIAN_OF_HALF_NORMAL / np.sqrt(6))


def noise_bound(spectra: np.ndarray, window: int) -> float:
    """A size that the noise seldom exceeds, if it has hard limits; 0 if it has tails."""
    if not ENVELOPE_MIN_POINTS <= window <= spectra.shape[1]:
        return 0.0
    residuals = np.abs(spectra - uniform_filter1d(spectra, window))
    median, bound = np.quantile(residuals, [0.5, ENVELOPE_QUANTILE])
    return float(bound) if bound < BOUNDED_BELOW * median else 0.0


def centre_in_envelope(spectra: np.ndarray, bound: float, window: int) -> np.ndarray:
    """Denoise by the points at the edges of bounded noise, which locate its centre best.

    Each pass is a Newton step on the squares of the residuals beyond `bound`. The result is rough
    from point to point, and is meant to be smoothed.
    """
    estimate = spectra
    for _ in range(ENVELOPE_PASSES):
        centre = uniform_filter1d(estimate, window)
        beyond = spectra - np.clip(spectra, centre - bound, centre + bound)
        share = uniform_filter1d(beyond != 0, window, output=float)
        estimate = centre + beyond / np.maximum(share, 1 - ENVELOPE_QUANTILE)
    return estimate


def _step(axis: np.ndarray) -> float:
    return float(np.median(np.diff(axis))) if len(axis) > 1 else BIN_WIDTH


def _unit(view: np.ndarray) -> np.ndarray:
    centred = view - view.mean(axis=1, keepdims=True)
    return divide_or_zero(centred, np.sqrt(np.einsum("ij,ij->i", centred, centred))[:, None])
