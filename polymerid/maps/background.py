"""The empty filter: what it looks like, and the ways in which it varies over the map.

Both are learnt from a sample of the pixels. The detector's tiles need not be located, because the
differences between tiles are learnt as one of the ways in which the filter varies.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from polymerid.classes import UNKNOWN
from polymerid.errors import InputError
from polymerid.grid import between
from polymerid.io.cube import Cube
from polymerid.maps.emptiness import find_empty, plainest_pixels
from polymerid.maps.features import STRONG_BANDS, Features, band_features
from polymerid.maps.strips import is_measured, mend
from polymerid.models.base import ReferenceClassifier
from polymerid.models.matches import Matches
from polymerid.spectra import Spectra

_SAMPLE_ROWS, _SAMPLE_VALUES = 48, 7_000_000
_NOISE_PAIRS = 600
_SURE = 0.95  # Without C-H bands, the filter gets a polymer's name only above this confidence.
_COMPONENTS = 8


class Background(NamedTuple):
    """The empty filter, on the `points` of the map that were measured.

    Attributes:
        mean: (points,), its absorbance.
        components: (components, points), orthonormal: the main ways in which that varies.
        weights: (points, features). `(pixel - mean) @ weights` has a variance of 1 in every
            feature on the empty filter.
        emphasis: (features,), what each is multiplied by to compare particles. It undoes the
            weights where the filter varies little, as that may be in a polymer's own bands.
        features: The features before that scaling, and the noise of a pixel.
        polymer: What the model calls it.
        unevenness: The standard deviation of its bands' height, as a share of that height.
        is_narrow: Whether the model needs a wider range.
    """

    points: np.ndarray
    mean: np.ndarray
    components: np.ndarray
    weights: np.ndarray
    emphasis: np.ndarray
    features: Features
    polymer: str
    unevenness: float
    is_narrow: bool

    def absent(self) -> Background:
        """For a map in which no filter shows."""
        return self._replace(
            mean=np.full_like(self.mean, self.mean.min()),
            components=0 * self.components,
            weights=self.features.weights,
            emphasis=np.ones_like(self.emphasis),
            polymer=UNKNOWN,
        )


def match(
    classifier: ReferenceClassifier, wavenumbers: np.ndarray, absorbance: np.ndarray
) -> Matches:
    return classifier.match(Spectra(wavenumbers, absorbance, np.arange(len(absorbance))))


def learn_background(cube: Cube, classifier: ReferenceClassifier) -> Background:
    sample, usable, points = _sample(cube)
    axis, spectra = cube.wavenumbers[points], sample[usable]
    pairs = np.argwhere(usable[:, 1:] & usable[:, :-1])
    y, x = pairs[:: len(pairs) // _NOISE_PAIRS + 1].T
    features = band_features(axis, sample[y, x + 1] - sample[y, x])
    bands = spectra @ features.weights

    plain = plainest_pixels(spectra, bands @ features.heights)
    plainest = spectra[plain].mean(axis=0, keepdims=True)
    found = match(classifier, axis, plainest)
    is_credible = found.confidence[0] > _SURE or _has_carbon(axis, plainest[0])
    polymer = str(found.polymer[0]) if is_credible else UNKNOWN

    def is_particle(beyond: np.ndarray) -> np.ndarray:
        return ~np.isin(match(classifier, axis, beyond).polymer, [UNKNOWN, found.best_match[0]])

    empty, whitening = find_empty(spectra, usable, features, plain, is_particle)

    mean, own = spectra[empty].mean(axis=0), bands[empty].mean(axis=0)
    # Noise is in proportion to `features.noise`, and must not pass for a way to vary.
    some = (spectra[empty][:: empty.sum() // 1500 + 1] - mean) / features.noise.astype(np.float32)
    components = np.linalg.qr((_leading(some) * features.noise).T).Q.T.astype(np.float32)
    unevenness = float(np.std(bands @ own) / max(own @ own, 1e-9))
    weights = (features.weights @ whitening).astype(np.float32)
    spreads = 1 / np.linalg.norm(whitening, axis=0)
    in_absorbance = spreads * np.abs(features.heights).max()
    emphasis = (spreads / (1 + (in_absorbance / STRONG_BANDS) ** 2)).clip(1).astype(np.float32)
    is_narrow = bool(found.flags["narrow_range"][0])
    return Background(
        points, mean, components, weights, emphasis, features, polymer, unevenness, is_narrow
    )


def _sample(cube: Cube) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A lattice of pixels (rows, columns, points), which of them are usable, and those points."""
    height, width = cube.shape
    for wanted in (_SAMPLE_ROWS, height):  # Nearly all of a map may be gaps.
        rows = np.unique(np.linspace(0, height - 1, wanted).round().astype(int))
        step = len(rows) * width * len(cube.wavenumbers) // _SAMPLE_VALUES + 1
        sample = np.array([cube.read(slice(row, row + 1))[0, ::step].copy() for row in rows])
        known = is_measured(sample).reshape(-1, sample.shape[2]).sum(axis=0)
        points = known > known.max() / 2
        sample = sample if points.all() else np.ascontiguousarray(sample[..., points])
        if not points.any():
            continue
        usable = mend(sample.reshape(-1, points.sum()))
        if usable.any():
            return sample, usable.reshape(sample.shape[:2]), points
    raise InputError("the map has no usable pixel")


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
