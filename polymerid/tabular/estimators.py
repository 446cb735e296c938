"""The models that are set beside the trees.

Each stands on NumPy or SciPy directly. The ants study fits each of them thousands of times to 17
rows, where scikit-learn's input checks would cost ten times the fit.
"""

from __future__ import annotations

from typing import Self

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import brentq
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from polymerid.errors import InputError

MOST_KNOTS = 2000
_BLOCK_DISTANCES = 2**20


class _Standardising(BaseEstimator):
    def _learn_scale(self, X: np.ndarray) -> np.ndarray:
        spread = X.std(axis=0)
        self.mean_, self.scale_ = X.mean(axis=0), np.where(spread > 0, spread, 1)
        return self._scaled(X)

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        return (X - self.mean_) / self.scale_


class Polynomial(RegressorMixin, _Standardising):
    """Least squares on each column's powers up to `degree`, without cross terms."""

    def __init__(self, degree: int = 1) -> None:
        self.degree = degree

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.coef_ = np.linalg.lstsq(self._powers(self._learn_scale(X)), y)[0]
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self._powers(self._scaled(X)) @ self.coef_

    def _powers(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack([np.ones(len(X)), *(X**p for p in range(1, self.degree + 1))])


class _Neighbours(_Standardising):
    def __init__(
        self, n_neighbors: int = 5, standardise: bool = True, random_state: int | None = None
    ) -> None:
        self.n_neighbors = n_neighbors
        self.standardise = standardise
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        if not 0 < self.n_neighbors <= len(X):
            raise InputError(f"n_neighbors must be 1 to {len(X)}, not {self.n_neighbors}.")
        # Equal distances are settled by position, so shuffled rows settle them at random.
        order = np.random.default_rng(self.random_state).permutation(len(X))
        self.rows_ = (self._learn_scale(X) if self.standardise else X)[order]
        self.target_ = y[order]
        return self

    def _nearest_targets(self, X: np.ndarray) -> np.ndarray:
        X = self._scaled(X) if self.standardise else X
        k, step = self.n_neighbors, max(_BLOCK_DISTANCES // len(self.rows_), 1)
        blocks = (cdist(X[first : first + step], self.rows_) for first in range(0, len(X), step))
        return np.concatenate([self.target_[block.argpartition(k - 1)[:, :k]] for block in blocks])


class NeighboursRegressor(RegressorMixin, _Neighbours):
    """The mean of the nearest rows, with equal distances in random order."""

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self._nearest_targets(X).mean(axis=1)


class NeighboursClassifier(ClassifierMixin, _Neighbours):
    """The classes' shares among the nearest rows."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        return super().fit(X, y)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return (self._nearest_targets(X)[..., None] == self.classes_).mean(axis=1)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class SmoothingSpline(RegressorMixin, BaseEstimator):
    """The cubic smoothing spline of one column with `df` degrees of freedom.

    Repeated values are merged with their count as weight, and the curve is linear beyond the ends.
    SciPy's own smoothing spline takes a penalty and cannot say what degrees of freedom it gives.
    """

    def __init__(self, df: float = 3) -> None:
        self.df = df

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        knots, knot_of_row, weights = np.unique(X[:, 0], return_inverse=True, return_counts=True)
        if X.shape[1] != 1 or not 2 < self.df < len(knots) <= MOST_KNOTS:
            raise InputError(
                f"A spline needs one predictor, and 2 < df < its distinct values <= {MOST_KNOTS}. "
                f"There are {X.shape[1]} predictors and {len(knots)} values, and df is {self.df}."
            )
        root = np.sqrt(weights)
        roughness, basis = np.linalg.eigh(_roughness(knots) / np.outer(root, root))
        roughness[:2] = 0  # Straight lines, which rounding would otherwise penalise.
        roughness = roughness.clip(0) / roughness[-1]

        def shrinkage(log_penalty: float) -> np.ndarray:
            return 1 / (1 + np.exp(log_penalty) * roughness)

        log_penalty = brentq(lambda value: shrinkage(value).sum() - self.df, -40, 80)
        weighted_means = np.bincount(knot_of_row, y) / root
        fitted = basis @ (shrinkage(log_penalty) * (basis.T @ weighted_means)) / root
        self.spline_ = CubicSpline(knots, fitted, bc_type="natural")
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        inside = X[:, 0].clip(self.spline_.x[0], self.spline_.x[-1])
        return self.spline_(inside) + self.spline_(inside, 1) * (X[:, 0] - inside)


def _roughness(knots: np.ndarray) -> np.ndarray:
    """K, where the natural spline through values g has the integrated squared curvature g'Kg."""
    gaps = np.diff(knots)
    slope_changes = np.diff(np.diff(np.eye(len(knots)), axis=0) / gaps[:, None], axis=0)
    overlaps = np.diag(gaps[1:-1], 1) / 6
    overlaps = np.diag(gaps[:-1] + gaps[1:]) / 3 + overlaps + overlaps.T
    return slope_changes.T @ np.linalg.solve(overlaps, slope_changes)
