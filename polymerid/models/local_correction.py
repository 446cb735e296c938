"""What a user's examples add to a trained classifier: a correction that holds only near them.

The answers of stored models depend on this arithmetic, so only `TeachingRules` may change.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from polymerid.banded import BandedMatrix, gaussian
from polymerid.grid import points_of
from polymerid.models.network.perceptron import softmax
from polymerid.techniques import Technique

_FLOOR = 0.5  # Weak bands are raised towards this share of the spectrum's RMS.
_STRETCH_WEIGHT = 2.0  # Filters and fouling hide the C-H stretches least.
_LENGTH, _AMPLITUDE = 0.5, 100.0  # Of the kernel.
_DOUBT = 0.1  # Added to each old probability, so that the examples can outweigh it.

_softmax = partial(softmax, floor=-50)


class Reach(NamedTuple):
    """How far from an example the correction applies. A distance is 1 minus a cosine.

    Attributes:
        distance: It applies in full up to the first distance, and not at all from the second.
        ratio: Such limits for the distance to the example over that to the old references.
        margin: This close to an old reference, it applies only to copies of the example.
    """

    distance: tuple[float, float]
    ratio: tuple[float, float]
    margin: float = 0


@dataclass(frozen=True, kw_only=True)
class TeachingRules:
    """How far the examples reach, by what they would change.

    Attributes:
        over_name: A name is changed only very near an example, because the old classifier may see
            a faint band that tells the two apart.
        for_new_class: This is wider, since the old classifier could not have given that name.
        mistaken: An example speaks against a wrong class that was given this much probability.
    """

    for_unknown: Reach = Reach((0.25, 0.35), (0.7, 1.0))
    over_flag: Reach = Reach((0.25, 0.35), (0.25, 0.4))
    over_name: Reach = Reach((0.025, 0.045), (0.2, 0.35), 0.05)
    for_new_class: Reach = Reach((0.08, 0.12), (0.4, 0.6))
    mistaken: float = 0.7


class Signatures:
    """Unit vectors of levelled first derivatives, from (spectra, grid) with NaN in the gaps."""

    def __init__(self, technique: Technique) -> None:
        points = points_of(technique.windows.signatures)
        self._slope = BandedMatrix(gaussian(technique.grid.wavenumbers, points, 8.0, order=1))
        self._local_mean = BandedMatrix(gaussian(points, points, 36.0))
        self._weights = np.where(points > technique.windows.stretches_above, _STRETCH_WEIGHT, 1)

    def __call__(self, absorbance: np.ndarray) -> np.ndarray:
        measured = np.isfinite(absorbance)
        slopes = self._slope(np.where(measured, absorbance, 0)) * self._slope.covered(measured)
        values = _unit(slopes)
        values /= np.sqrt(self._local_mean(np.square(values)) + _FLOOR**2 / values.shape[1])
        return _unit(values * self._weights)


class LocalCorrection:
    """Kernel logistic regression on the examples, with the old probabilities as its prior.

    Args:
        examples: (examples, features), their `Signatures`.
        codes: Each one's class.
        old: (examples, classes), their old probabilities.
        is_new: Which examples are of a class that the old classifier lacks.
        weights: (examples, classes). By default they are fitted.
    """

    def __init__(
        self,
        rules: TeachingRules,
        examples: np.ndarray,
        codes: np.ndarray,
        old: np.ndarray,
        is_new: np.ndarray,
        weights: np.ndarray | None = None,
    ) -> None:
        self._examples, self._is_label = examples, np.eye(old.shape[1], dtype=bool)[codes]
        self._rules, self._is_new = rules, is_new
        self._contradicts = (old >= rules.mistaken) & ~self._is_label
        self.weights = self._fit(_prior(old)) if weights is None else weights

    def _fit(self, prior: np.ndarray) -> np.ndarray:
        variances, axes = np.linalg.eigh(_kernel(1 - self._examples @ self._examples.T))
        kept = variances > 1e-3
        root = axes[:, kept] * np.sqrt(variances[kept])

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            found = _softmax(prior + root @ flat.reshape(-1, prior.shape[1]))
            slope = (root.T @ (found - self._is_label)).ravel() + flat
            return flat @ flat / 2 - np.log(found[self._is_label]).sum(), slope

        start = np.zeros(kept.sum() * prior.shape[1])
        best = minimize(loss, start, jac=True, method="L-BFGS-B").x
        return root / variances[kept] @ best.reshape(-1, prior.shape[1])

    def distances(self, spectra: np.ndarray) -> np.ndarray:
        """(spectra, examples), from the spectra's `Signatures`."""
        return 1 - spectra @ self._examples.T

    def corrected(
        self, distances: np.ndarray, to_references: np.ndarray, old: np.ndarray, named: np.ndarray
    ) -> np.ndarray:
        """(spectra, classes) probabilities, which are `old` away from the examples.

        Args:
            to_references: Each spectrum's distance to the nearest of the old references.
            named: Which spectra have a name. It changes only near an example that got it wrongly.
        """
        rules = self._rules
        against = np.where(self._contradicts.T[old.argmax(axis=1)], distances, np.inf)
        overruled = [
            _nearness(against[:, by].min(axis=1, initial=np.inf), to_references, limits)
            for by, limits in (
                (~self._is_new, rules.over_name),
                (self._is_new, rules.for_new_class),
            )
        ]
        near = _nearness(distances.min(axis=1), to_references, rules.for_unknown)
        share = np.where(named, np.maximum(*overruled), near)[:, None]
        new = _softmax(_prior(old) + _kernel(distances) @ self.weights)
        return old + share * (new - old)

    def vouched_for(
        self, distances: np.ndarray, to_references: np.ndarray, by: np.ndarray
    ) -> np.ndarray:
        """(spectra, classes): whether one of the examples `by`, of that class, is very near."""
        near = _nearness(distances[:, by], to_references[:, None], self._rules.over_flag) > 0.5
        return near @ self._is_label[by]


def _nearness(distance: np.ndarray, to_references: np.ndarray, limits: Reach) -> np.ndarray:
    """1 at an example, falling to 0. Where an example equals an old reference, the example wins."""
    relative = distance / ((to_references - limits.margin).clip(0) + 1e-3)
    return np.interp(distance, limits.distance, [1, 0]) * np.interp(relative, limits.ratio, [1, 0])


def _prior(old: np.ndarray) -> np.ndarray:
    return np.log(old.clip(0).astype(float) + _DOUBT)


def _kernel(distances: np.ndarray) -> np.ndarray:
    return _AMPLITUDE * np.exp(-distances / _LENGTH)


def _unit(values: np.ndarray) -> np.ndarray:
    return values / (np.linalg.norm(values, axis=1, keepdims=True) + 1e-30)
