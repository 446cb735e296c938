"""The empty filter: what it looks like, and the ways in which it varies over the map.

The detector's tiles need not be located, because the differences between tiles are learnt as one
of the ways in which the filter varies.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from polymerid.classes import OTHERS, UNKNOWN
from polymerid.grid import between
from polymerid.maps.features import STRONG_BANDS, Features, band_features
from polymerid.maps.sample import Sample
from polymerid.models.base import ReferenceClassifier
from polymerid.models.matches import Matches
from polymerid.spectra import Spectra

_NOISE_PAIRS = 600
_SURE = 0.95  # Without C-H bands, the filter gets a polymer's name only above this confidence.
_COMPONENTS = 8
_CELL = 6  # The side of a cell of the sample, whose emptiest pixel shows the filter there.
_THICKNESS_SPREAD = 0.12  # Allowed for, whether or not the sample shows it.
_MEMBRANES = {UNKNOWN, "PC", "PTFE", "CELLULOSE", "CA", *OTHERS}
_EVEN = 0.3  # Half of a membrane is within this share of its plainest part's thickness.
_LEAST_FILTER = 200  # Pixels. A smaller map is a look at one particle.
_OUTLYING = 3.5  # Standard deviations.
_DARK = 0.2  # Mean absorbance over the filter's, from which a pixel needs no bands to be covered.


class Background(NamedTuple):
    """The empty filter, on the `points` of the map that were measured.

    Attributes:
        mean: (points,), its absorbance.
        components: (components, points), orthonormal: the main ways in which that varies.
        weights: (points, features). `(pixel - mean) @ weights` has a variance of 1 in every
            feature on the empty filter.
        features: The features before that scaling, and the noise of a pixel.
        dark: The mean absorbance over the filter's that the filter itself does not reach.
        polymer: What the model calls it.
        is_like_a_filter: Whether it is a mineral, or an even sheet of what membranes are made of.
        is_narrow: Whether the model needs a wider range.
    """

    points: np.ndarray
    mean: np.ndarray
    components: np.ndarray
    weights: np.ndarray
    features: Features
    dark: float
    polymer: str
    is_like_a_filter: bool
    is_narrow: bool

    def absent(self) -> Background:
        """For a map in which no filter shows."""
        return self._replace(
            mean=np.full_like(self.mean, self.mean.min()),
            components=0 * self.components,
            weights=self.features.weights,
            polymer=UNKNOWN,
        )


def match(
    classifier: ReferenceClassifier, wavenumbers: np.ndarray, absorbance: np.ndarray
) -> Matches:
    return classifier.match(Spectra(wavenumbers, absorbance, np.arange(len(absorbance))))


def learn_background(
    sample: Sample, axis: np.ndarray, classifier: ReferenceClassifier
) -> Background:
    values, usable = sample.absorbance, sample.usable
    pairs = np.argwhere(usable[:, 1:] & usable[:, :-1])
    y, x = pairs[:: len(pairs) // _NOISE_PAIRS + 1].T
    features = band_features(axis, values[y, x + 1] - values[y, x])
    spectra = values[usable]
    bands, darkness = spectra @ features.weights, spectra.mean(axis=1)

    plain = _plainest_pixels(bands @ features.heights, darkness, usable)
    plainest = spectra[plain].mean(axis=0)
    found, has_carbon = match(classifier, axis, plainest[None]), _has_carbon(axis, plainest)
    polymer = str(found.polymer[0]) if has_carbon or found.confidence[0] > _SURE else UNKNOWN

    own = plainest @ features.weights
    thickness = (bands @ own / max(own @ own, 1e-9)).clip(1 / 2, 2)
    excess = np.abs((bands - np.outer(thickness, own)) @ features.heights).max(axis=1)
    excess[darkness > darkness[plain].max() + _DARK] += STRONG_BANDS  # Soot has no bands.
    seeds = _emptiest_of_cells(usable, excess)
    # Fringes, or bands that set tiles apart, show even in the emptiest pixels.
    is_weak = excess <= max(STRONG_BANDS, 3 * np.quantile(excess[seeds], 0.25))
    beyond = match(classifier, axis, spectra[seeds] - np.outer(thickness[seeds], plainest))
    seeds = seeds[is_weak[seeds] & np.isin(beyond.polymer, [UNKNOWN, found.best_match[0]])]
    empty, whitening = _grow(bands, seeds if len(seeds) else plain, is_weak, own)

    mean = spectra[empty].mean(axis=0)
    # Noise is in proportion to `features.noise`, and must not pass for a way to vary.
    some = (spectra[empty][:: empty.sum() // 1500 + 1] - mean) / features.noise
    is_membrane = polymer in _MEMBRANES and np.median(np.abs(thickness - 1)) < _EVEN
    is_mineral = polymer == UNKNOWN and not has_carbon
    return Background(
        sample.points,
        mean,
        components=np.linalg.qr((_leading(some) * features.noise).T).Q.T,
        weights=(features.weights @ whitening).astype(np.float32),
        features=features,
        dark=max(_DARK, _OUTLYING * np.ptp(np.quantile(darkness[empty], [0.25, 0.75]))),
        polymer=polymer,
        is_like_a_filter=is_mineral or bool(is_membrane and len(spectra) >= _LEAST_FILTER),
        is_narrow=bool(found.flags["narrow_range"][0]),
    )


def _plainest_pixels(bands: np.ndarray, darkness: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """Those with the weakest bands, among the lighter pixels that are like their neighbours.

    Bands are also weak for lack of light, on a faulty detector, and in the blur of an edge.
    """
    image = np.zeros((*usable.shape, bands.shape[1]), np.float32)
    image[usable] = bands
    roughness = np.abs(image - ndimage.uniform_filter(image, (3, 3, 1)))[usable].sum(axis=1)
    smooth = np.flatnonzero(roughness <= np.quantile(roughness, 0.75))
    light = smooth[darkness[smooth] <= np.median(darkness[smooth])]
    return light[np.argsort(np.abs(bands[light]).sum(axis=1))[: len(bands) // 20 + 1]]


def _emptiest_of_cells(usable: np.ndarray, excess: np.ndarray) -> np.ndarray:
    side = min(max(min(usable.shape) // 4, 1), _CELL)
    y, x = np.array(np.nonzero(usable)) // side
    order = np.argsort(excess)
    return order[np.unique((y * usable.shape[1] + x)[order], return_index=True)[1]]


def _grow(
    bands: np.ndarray, seeds: np.ndarray, is_weak: np.ndarray, own: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which pixels are like the seeds, and the matrix that gives those a variance of 1."""
    empty = np.isin(np.arange(len(bands)), seeds)
    for _ in range(4):
        centred = bands - bands[empty].mean(axis=0)
        covariance = centred[empty].T @ centred[empty] / empty.sum()
        variances, directions = np.linalg.eigh(
            covariance + _THICKNESS_SPREAD**2 * np.outer(own, own)
        )
        whitening = directions / np.sqrt(variances.clip(1))
        # A limit in each direction keeps the blur around particles from being learnt bit by bit.
        empty = is_weak & (np.abs(centred @ whitening).max(axis=1) < _OUTLYING)
        empty[seeds] = True
    return empty, whitening


def _has_carbon(wavenumbers: np.ndarray, spectrum: np.ndarray) -> bool:
    """Whether it has C-H stretches. A filter of a mineral or a metal has none."""
    inside = spectrum[between(2780, 3140, wavenumbers)]
    heights = inside - np.linspace(inside[0], inside[-1], len(inside)) if len(inside) else inside
    return heights.max(initial=0) > STRONG_BANDS


def _leading(values: np.ndarray) -> np.ndarray:
    """The first principal axes of centred rows, by subspace iteration."""
    axes = values[:: len(values) // (2 * _COMPONENTS) + 1].T
    for _ in range(4):
        axes = np.linalg.qr(values.T @ (values @ axes)).Q
    return (np.linalg.svd(values @ axes, full_matrices=False).Vh @ axes.T)[:_COMPONENTS]
