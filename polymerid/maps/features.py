"""A pixel's bands as a few dozen numbers, blind to its baseline and in units of the noise."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from polymerid.axis import CO2_BAND, typical_step

STRONG_BANDS = 0.04  # Absorbance. Most drift stays below this, and large particles above.
SAME_MATERIAL = 0.9  # The cosine between the features of one material, thick or thin.

_BAND_REGIONS = ((0, 1850), (2780, 3140))
_FINE_BIN, _COARSE_BIN = 20, 100  # cm-1, inside and outside those regions.
_SLOPE_BIN = 8
_BASELINE_TURN = 300  # cm-1. Whatever rises or falls more slowly than over this is baseline.
_FEW_PAIRS = 20
_LEAST_NOISE = 3e-4  # Absorbance. No instrument repeats itself better, although a simulation may.


class Features(NamedTuple):
    """`spectra @ weights` are the features.

    Attributes:
        noise: (points,), the standard deviation of each point.
        heights: (features, bins). `features @ heights` are about the bands' absorbances.
        quiet: (3, some), points and their neighbours to either side, where polymers have no bands.
    """

    weights: np.ndarray
    noise: np.ndarray
    heights: np.ndarray
    quiet: np.ndarray

    def noisiness(self, spectra: np.ndarray) -> np.ndarray:
        """Each spectrum's own noise, as a multiple of the usual."""
        before, at, after = (spectra.take(points, axis=1) for points in self.quiet)
        roughness = (before + after - 2 * at) / self.noise[self.quiet[1]]
        return np.sqrt(np.einsum("ij,ij->i", roughness, roughness) / (6 * max(at.shape[1], 1)))


def band_features(wavenumbers: np.ndarray, steps: np.ndarray) -> Features:
    """`steps` (pairs, points) are differences between neighbouring pixels, which show the noise."""
    # Within particles and at their edges, neighbours differ by more than noise.
    steps = steps[np.argsort(np.abs(np.diff(steps)).sum(axis=1))[: len(steps) // 2 + 1]]
    lag = max(1, round(6 / typical_step(wavenumbers)))  # Closer points share their noise.
    noise = _noise(steps, lag).astype(np.float32)
    bins = _bins(wavenumbers) / noise[:, None] ** 2
    precision = np.sqrt(bins.sum(axis=0))
    bins /= precision

    along = (wavenumbers - wavenumbers[0]) / np.ptp(wavenumbers)
    terms = min(int(np.ptp(wavenumbers) / _BASELINE_TURN) + 2, bins.shape[1] // 3)
    baselines = bins.T @ np.polynomial.chebyshev.chebvander(2 * along - 1, max(terms - 1, 0))
    bands = np.linalg.qr(baselines, "complete").Q[:, terms:]
    weights = bins @ bands
    # Neighbouring points of a real spectrum share noise, which binning does not average away.
    spread = np.median(np.abs(steps @ weights)) / 0.954 if len(steps) else 1
    spread = np.clip(spread, 1, max(2, np.sqrt(_FINE_BIN / typical_step(wavenumbers))))
    heights = bands.T * spread / np.median(precision)
    inner = np.arange(lag, len(wavenumbers) - lag)
    is_quiet = ~_has_bands(wavenumbers[inner]) & ~_is_co2(wavenumbers[inner])
    quiet = inner[is_quiet] if is_quiet.sum() > _FEW_PAIRS else inner
    quiet = quiet[:: len(quiet) // 100 + 1] + np.array([[-lag], [0], [lag]])
    return Features((weights / spread).astype(np.float32), noise, heights, quiet)


def _noise(steps: np.ndarray, lag: int) -> np.ndarray:
    if not len(steps) or steps.shape[1] <= 2 * lag:
        return np.full(steps.shape[1], _LEAST_NOISE)
    roughness = np.abs(steps[:, : -2 * lag] - 2 * steps[:, lag:-lag] + steps[:, 2 * lag :])
    # The median size of a second difference of a difference is 2.34 standard deviations.
    noise = np.pad(np.median(roughness, axis=0) / 2.34, lag + 2, "edge")
    if len(steps) < _FEW_PAIRS:  # Then bands would pass for noisy points.
        noise[:] = np.median(noise)
    return np.convolve(noise, np.ones(5) / 5, "valid").clip(_LEAST_NOISE)


def _bins(wavenumbers: np.ndarray) -> np.ndarray:
    """(points, bins), true where a point lies in a bin."""
    fine, coarse = wavenumbers // _FINE_BIN, wavenumbers // _COARSE_BIN
    places = np.where(_has_bands(wavenumbers), fine, -coarse)
    is_used = ~_is_co2(wavenumbers)
    is_used |= not is_used.any()
    return (places[:, None] == np.unique(places[is_used])) & is_used[:, None]


def _is_co2(wavenumbers: np.ndarray) -> np.ndarray:
    return (wavenumbers >= CO2_BAND[0]) & (wavenumbers <= CO2_BAND[1])


def _has_bands(wavenumbers: np.ndarray) -> np.ndarray:
    return np.any([(wavenumbers > low) & (wavenumbers < high) for low, high in _BAND_REGIONS], 0)


def slopes(wavenumbers: np.ndarray, spectra: np.ndarray) -> np.ndarray:
    """The spectra's smoothed first derivatives, where polymers have their bands."""
    _, starts, counts = np.unique(wavenumbers // _SLOPE_BIN, return_index=True, return_counts=True)
    binned = np.add.reduceat(spectra, starts, axis=1) / counts.astype(np.float32)
    return (binned[:, 2:] - binned[:, :-2])[:, _has_bands(wavenumbers[starts[1:-1]])]


def products(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The dot product of each pair of rows."""
    return np.einsum("...i,...i->...", one, other)


def unmix(vectors: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """How much of the unit vector `one` is in each vector, if the rest is of `other`."""
    overlap = products(one, other)
    rest = products(vectors, one) - overlap * products(vectors, other)
    return rest / (1.001 - overlap**2)  # The two may be all but equal.


def directions(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(products(vectors, vectors) + 1e-9)[..., None]


def is_bandless(features: np.ndarray) -> np.ndarray:
    """For features of a `Cover`, whose last is the light lost over the whole range."""
    return directions(features)[:, -1] > SAME_MATERIAL
