"""From a recipe's scores, which may be in any unit, to the probability that it is right."""

from __future__ import annotations

from typing import NamedTuple, Self

import numpy as np
from sklearn.linear_model import LogisticRegression

from polymerid.models.network.perceptron import softmax

# The least likeness to a reference of the class that a name needs: r as in Open Specy, and the
# cosine of band shapes. A noisy library lowers each to what 95% of its held-out spectra reach.
_LEAST_LIKENESS = np.array([0.7, 0.5])
_UNLIKE_SHARE = 0.05
_LIKENESS_WEIGHT = 5  # Puts r on about the margin's scale, for the regression's penalty.
_RUNNER_UP_SHARPNESS = 4


class Evidence(NamedTuple):
    """What speaks for each spectrum's best class.

    Attributes:
        scores: (spectra, classes), the recipe's own.
        correlation: (spectra, classes), r with each class's nearest reference.
        band_shapes: The cosine of band shapes with the best class's nearest reference.
        missing: The share of the library's axis that was not measured.
    """

    scores: np.ndarray
    correlation: np.ndarray
    band_shapes: np.ndarray
    missing: np.ndarray

    @property
    def is_best(self) -> np.ndarray:
        return np.arange(self.scores.shape[1]) == self.scores.argmax(axis=1)[:, None]

    def inputs(self) -> np.ndarray:
        """In columns: the best class's r, band shapes, lead in r and margin, and `missing`."""
        is_best = self.is_best
        margin, lead = (
            values[is_best] - np.where(is_best, -np.inf, values).max(axis=1)
            for values in (self.scores, self.correlation)
        )
        return np.c_[self.correlation[is_best], self.band_shapes, lead, margin, self.missing]


class Calibration(NamedTuple):
    """A logistic regression on `Evidence.inputs`. Without `weights`, the confidence is r."""

    weights: np.ndarray = np.empty(0)
    intercept: float = 0.0
    usual_margin: float = 1.0
    least_likeness: np.ndarray = _LEAST_LIKENESS

    @classmethod
    def fit(cls, inputs: np.ndarray, right: np.ndarray, untouched: np.ndarray) -> Self:
        """From held-out spectra, of which `untouched` are as the library has them."""
        usual_margin = float(inputs[:, 3].mean()) or 1.0
        units = np.array([*[_LIKENESS_WEIGHT] * 3, 1 / usual_margin, 1])
        # Platt's targets: a few spectra that were all right do not make a model certain.
        rights, wrongs = right.sum(), (~right).sum()
        target = np.where(right, (rights + 1) / (rights + 2), 1 / (wrongs + 2))
        fitted = LogisticRegression(max_iter=1000).fit(
            np.tile(inputs * units, (2, 1)),
            np.repeat([1, 0], len(right)),
            np.r_[target, 1 - target],
        )
        typical = inputs[right & untouched, :2]
        least = np.quantile(typical, _UNLIKE_SHARE, axis=0) if len(typical) else _LEAST_LIKENESS
        least = least.clip(_LEAST_LIKENESS / 2, _LEAST_LIKENESS)
        return cls(fitted.coef_[0] * units, float(fitted.intercept_[0]), usual_margin, least)

    def probabilities(self, evidence: Evidence, threshold: float) -> np.ndarray:
        """Each class's. The recipe's own choice stays first, and only its figure is calibrated."""
        inputs, is_best = evidence.inputs(), evidence.is_best
        likeness = (inputs[:, :2] / self.least_likeness).min(axis=1)
        confidence = inputs[:, 0]
        if len(self.weights):
            confidence = (1 + np.tanh((inputs @ self.weights + self.intercept) / 2)) / 2
        # The regression never saw a class that the library lacks, so low likeness caps it.
        limit = np.where(likeness < 1, threshold * likeness, 1)
        confidence = np.minimum(confidence, limit).clip(1e-6)[:, None]
        support = evidence.scores / self.usual_margin + evidence.correlation
        shares = softmax(np.where(is_best, -np.inf, _RUNNER_UP_SHARPNESS * support))
        return np.where(is_best, confidence, confidence * (1 - confidence) * shares)
