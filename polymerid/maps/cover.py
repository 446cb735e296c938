"""The first pass over a map: which pixels hold more than the empty filter.

Covered pixels are described by the light that they lose, not by their absorbance. Blur and a partly
covered pixel mix light in proportion, and a saturated band has no more noise than any other.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.special import chdtri

from polymerid.io.cube import Cube
from polymerid.maps.background import Background
from polymerid.maps.features import products
from polymerid.maps.strips import is_measured, mend, over_strips

# A pixel is covered if it stands out alone, or if its 3 x 3 neighbourhood does and it stands out a
# little itself. These are the chances that noise passes each of the three tests.
_ALONE, _WITH_NEIGHBOURS, _BESIDE_OTHERS = 1e-8, 1e-10, 0.02
_PLACEHOLDER = 8  # A flat spectrum of a higher absorbance is a gap, and no dark particle.
_FAULTY = 2  # Times the noise of the pixels on both sides.
_LN10, _HALF = np.float32(np.log(10)), np.finfo(np.float16).max
_DARKNESS_WEIGHT = 0.5  # Light lost over the whole range counts as this share of one band.


class Cover(NamedTuple):
    """What lies on a filter. Only covered pixels have a row in the arrays after the first two.

    Attributes:
        usable: (rows, columns), false in the map's gaps.
        numbers: (rows, columns), each covered pixel's row in the other arrays, and else -1.
        places: Where in the flattened map its spectrum is. A faulty pixel has a neighbour's.
        features: (pixels, features), the light that it loses, in units of the noise: in its bands,
            and last over the whole range.
        strength: The length of that vector, minus what noise adds to it.
        under: (pixels, components), the filter under it: that of the nearest empty pixel.
    """

    usable: np.ndarray
    numbers: np.ndarray
    places: np.ndarray
    features: np.ndarray
    strength: np.ndarray
    under: np.ndarray


class _Scan(NamedTuple):
    """Images of a map or a strip, all relative to the empty filter.

    Attributes:
        darkness: The mean absorbance.
        components: The amount of each way in which the filter varies.
        score: The chi-square of the bands.
        noise: The pixel's own, as a multiple of the usual. It is measured only where `is_kept`.
        is_kept: Whether it may be covered.
        bands: (kept pixels, features).
    """

    usable: np.ndarray
    darkness: np.ndarray
    components: np.ndarray
    score: np.ndarray
    noise: np.ndarray
    is_kept: np.ndarray
    bands: np.ndarray


def find_cover(cube: Cube, background: Background, wanted: np.ndarray) -> Cover:
    """Only pixels that are true in `wanted` can be covered."""
    count = background.weights.shape[1]
    scan = _scan(cube, background, wanted)
    alone, together = chdtri(count, _ALONE), chdtri(9 * count, _WITH_NEIGHBOURS) / 9
    is_near = ndimage.uniform_filter(scan.score.clip(0, alone), 3) > together
    is_near |= _widened(scan.darkness > background.dark)
    covered = scan.is_kept & (is_near | (scan.score > alone))

    source = _sound_neighbours(scan, scan.score > alone)
    covered = covered.take(source)
    places = source[covered]
    numbers = np.full(cube.shape, -1, np.int32)
    numbers[covered] = np.arange(len(places))

    darkness = scan.darkness.take(places)
    under = np.zeros((len(places), len(background.components)), np.float32)
    is_sound = scan.usable & (source == np.arange(source.size).reshape(cube.shape))
    empty = wanted & is_sound & ~_widened(covered)  # Beside a particle, there is a trace of blur.
    if empty.any():
        y, x = ndimage.distance_transform_cdt(~empty, "chessboard", False, True)[:, covered]
        under[:] = scan.components[y, x]
        darkness -= scan.darkness[y, x]
    features = np.empty((len(places), count + 1), np.float32)
    features[:, :-1] = scan.bands[np.flatnonzero(scan.is_kept).searchsorted(places)]
    noise_of_band = np.abs(background.features.heights).max()
    darkness = (darkness - background.dark / 2).clip(0)  # The filter's own varies by that much.
    features[:, -1] = _DARKNESS_WEIGHT * _light_lost(darkness) / noise_of_band
    strength = np.sqrt((products(features, features) - count).clip(1))
    return Cover(scan.usable, numbers, places, features, strength, under)


def _scan(cube: Cube, background: Background, wanted: np.ndarray) -> _Scan:
    points, count = background.points, background.weights.shape[1]
    weights = np.zeros((len(points), count + len(background.components) + 1), np.float32)
    mean = np.full(points.sum(), 1 / points.sum())
    weights[points] = np.column_stack([background.weights, background.components.T, mean])
    of_filter, least = background.mean @ weights[points], chdtri(count, _BESIDE_OTHERS)
    probes = np.flatnonzero(points)[[0, points.sum() // 2, -1]]

    @np.errstate(over="ignore", invalid="ignore")
    def scan(rows: slice) -> _Scan:
        values = cube.read(rows)
        values[..., ~points] = 0
        # BLAS takes any order of the axes, but none that runs backwards.
        backwards = values.strides[2] < 0
        found = values[..., ::-1] @ weights[::-1].copy() if backwards else values @ weights
        first, middle, last = (values[..., point] for point in probes)
        odd = ~is_measured(found[..., -1]) | ((first == middle) & (middle == last))
        usable = ~odd
        if odd.any():
            spectra = values[odd][:, points]
            has_bands = mend(spectra)
            found[odd] = spectra @ weights[points]
            level = found[odd, -1] - of_filter[-1]
            usable[odd] = has_bands | ((level > background.dark) & (level < _PLACEHOLDER))
        found -= of_filter
        found[~usable] = 0

        score, darkness = products(found[..., :count], found[..., :count]), found[..., -1].copy()
        is_kept = wanted[rows] & ((score > least) | (darkness > background.dark / 2))
        spectra = values[is_kept] if points.all() else values[is_kept][:, points]
        if odd[is_kept].any():
            mend(spectra)
        spectra -= background.mean
        lost = _light_lost(spectra)
        bands, noise = (lost @ background.weights).clip(-_HALF, _HALF), np.ones_like(score)
        noise[is_kept] = background.features.noisiness(lost).clip(1)
        score[is_kept] = products(bands, bands) / noise[is_kept] ** 2
        components = found[..., count:-1].astype(np.float16)
        return _Scan(usable, darkness, components, score, noise, is_kept, bands.astype(np.float16))

    return _Scan(*map(np.concatenate, zip(*over_strips(cube, scan), strict=True)))


def _light_lost(absorbance: np.ndarray) -> np.ndarray:
    """Scaled so that it equals a small absorbance. The array is overwritten."""
    np.maximum(absorbance, -1, out=absorbance)
    absorbance *= -_LN10
    np.exp(absorbance, out=absorbance)
    absorbance -= 1
    absorbance /= -_LN10
    return absorbance


def _sound_neighbours(scan: _Scan, has_bands: np.ndarray) -> np.ndarray:
    """Each pixel's flat place, or a neighbour's if it is in a thin line of gaps or of noise."""
    is_noisy = scan.noise > _FAULTY * ndimage.grey_opening(scan.noise, 3)
    in_line = (is_noisy.mean(axis=0) > 0.8) | (is_noisy.mean(axis=1, keepdims=True) > 0.8)
    faulty = (is_noisy & ~has_bands) | in_line | ~scan.usable
    places = np.arange(faulty.size, dtype=np.int32).reshape(faulty.shape)
    if faulty.any() and not faulty.all():
        y, x = ndimage.distance_transform_cdt(faulty, "taxicab", False, True)
        is_thin = faulty & ~ndimage.grey_opening(faulty, 3)
        places[is_thin] = places[y[is_thin], x[is_thin]]
    return places


def _widened(mask: np.ndarray) -> np.ndarray:
    return ndimage.maximum_filter(mask, 3)
