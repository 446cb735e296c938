"""The height and sharpness of a spectrum's bands, and the limit above which they are not noise."""

from __future__ import annotations

from functools import cache
from itertools import pairwise

import numpy as np

from polymerid.axis import CO2_BAND
from polymerid.banded import BandedMatrix, gaussian
from polymerid.grid import between
from polymerid.techniques.infrared.grid import GRID
from polymerid.techniques.levelling import levelled
from polymerid.techniques.technique import BandsSeen

# The fingerprint, the nitrile band and the C-H stretches; then the broad N-H and O-H stretches.
# The bands of CO2 lie outside.
_NARROW, _BROAD = np.r_[684:1840:4.0, 2212:2276:4.0, 2780:3124:4.0], np.r_[3200:3480:8.0]
_POINTS = np.r_[_NARROW, _BROAD]
_SILENT = np.r_[2430:2720:12.0]  # Only noise and fringes show here.
_SIGMA, _BROAD_SIGMA = 7.0, 24.0  # cm-1
# The nitrile band counts more: it is weak, but only it tells ABS from PS. The C-H stretches count
# less, because most polymers have them.
_WEIGHT = np.select([_POINTS < 2000, _POINTS < 2500], [1, 5], 0.6).astype(np.float32)
# Noise is estimated in five zones: the detector's limit, fingerprint, water vapour, diamond, rest.
_ZONE_EDGES, _VAPOUR_ZONE = (600, 780, 1316, 1900, 2290, 3520), 2
_ZONE_OF = np.searchsorted(_ZONE_EDGES, _POINTS) - 1
# Factors from the median size of each measure of noise to the standard deviation of sharpness.
_SILENT_TO_NOISE, _ROUGHNESS_TO_NOISE = 1.5, np.array([0.1, 0.05, 0.15, 0.1, 0.05], np.float32)
# Vapour is measured by its lines where polymers have none: weak bends, and strong stretches.
_VAPOUR = np.r_[1812:1900:4.0, 3584:3672:4.0]
_BENDS_TO_NOISE, _STRETCHES_TO_NOISE = 2, 0.7
# Where the background had more CO2, its bend is a dip, and the edge of that looks like a band.
_CO2_BEND, _BESIDE_CO2 = 668, between(668, 704, _POINTS)
_DETECTION_LIMIT = 5  # Standard deviations of the noise.
_FAINTEST = 1e-4  # A share of the tallest band. Anything smaller is rounding error.


def detect_bands(absorbance: np.ndarray) -> BandsSeen:
    """From (spectra, grid) absorbance, NaN where not measured."""
    curvature = _curvature()
    values = levelled(absorbance, GRID, CO2_BAND)
    missing = np.isnan(values)
    curved = curvature(np.where(missing, 0, values))
    curved[~curvature.covered(~missing)] = np.nan
    sharpness, silent, vapour, co2 = np.hsplit(curved, [len(_POINTS), -len(_VAPOUR) - 1, -1])
    limit = _DETECTION_LIMIT * _noise(values, silent, vapour).take(_ZONE_OF, axis=1) * _WEIGHT
    limit[:, _BESIDE_CO2] = np.fmax(limit[:, _BESIDE_CO2], -co2)
    sharpest = np.fmax.reduce(sharpness * _WEIGHT.clip(max=1), axis=1, keepdims=True)
    sharpness = sharpness * _WEIGHT
    peaks = np.fmax(sharpness, 0) * (_is_peak(sharpness) & (sharpness > limit))
    scale = 1 / np.fmax(sharpest, _FAINTEST)
    height = values.take(GRID.wavenumbers.searchsorted(_POINTS), axis=1)
    usual_height = _median(height)[:, None]
    return BandsSeen(_POINTS, usual_height, height, sharpness * scale, limit * scale, peaks * scale)


def _is_peak(values: np.ndarray) -> np.ndarray:
    """Which points of (spectra, points) are above both neighbours. A range's end is not a peak."""
    found = np.zeros(values.shape, bool)
    found[:, 1:-1] = (values[:, 1:-1] > values[:, :-2]) & (values[:, 1:-1] >= values[:, 2:])
    found[:, 1:-1] &= _POINTS[2:] - _POINTS[:-2] < 50
    return found


def _noise(values: np.ndarray, silent: np.ndarray, vapour: np.ndarray) -> np.ndarray:
    """(spectra, zones), the standard deviation of sharpness where there is no band."""
    roughness = np.abs(np.diff(values, 4))
    zones = [
        _median(roughness[:, between(*ends, GRID.wavenumbers[2:-2])])
        for ends in pairwise(_ZONE_EDGES)
    ]
    floor = np.fmax(_SILENT_TO_NOISE * _median(np.abs(silent)), _FAINTEST)
    noise = np.fmax(np.column_stack(zones) * _ROUGHNESS_TO_NOISE, floor[:, None])
    bends, stretches = map(_median, np.hsplit(np.abs(vapour), 2))
    lines = np.fmax(_BENDS_TO_NOISE * bends, _STRETCHES_TO_NOISE * stretches)
    noise[:, _VAPOUR_ZONE] = np.fmax(noise[:, _VAPOUR_ZONE], lines)
    return noise


def _median(values: np.ndarray) -> np.ndarray:
    """The median of each row's measured points. `np.nanmedian` is many times slower."""
    middle = np.count_nonzero(~np.isnan(values), axis=1) // 2
    return np.sort(values, axis=1)[np.arange(len(values)), middle]


@cache
def _curvature() -> BandedMatrix:
    parts = (_NARROW, _SIGMA), (_BROAD, _BROAD_SIGMA), (np.r_[_SILENT, _VAPOUR, _CO2_BEND], _SIGMA)
    weights = np.hstack(
        [gaussian(GRID.wavenumbers, centres, sigma, order=2) for centres, sigma in parts]
    )
    return BandedMatrix(weights)
