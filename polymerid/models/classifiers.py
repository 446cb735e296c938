"""scikit-learn's SVM and PLS, shaped so that one grid suits every transform and library."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from sklearn.utils.validation import validate_data

from polymerid.preprocessing import PCA

_TINY = np.finfo(float).tiny  # Breaks a tie as libsvm does.


@dataclass(eq=False, repr=False)
class SupportVectorMachine(ClassifierMixin, BaseEstimator):
    """An RBF support vector machine whose `gamma` is relative to the spectra's total variance.

    The kernel is one matrix product, many times quicker on long spectra than libsvm's own loop.
    """

    C: float = 10
    gamma: float = 0.3

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        spectra, labels = validate_data(self, X, y, dtype=np.float64)
        self.gamma_ = self.gamma / (spectra.var(axis=0).sum() or 1)
        kernel = rbf_kernel(spectra, gamma=self.gamma_)
        machine = SVC(C=self.C, kernel="precomputed").fit(kernel, labels)
        self.classes_, self.n_support_ = machine.classes_, machine.n_support_
        self.support_vectors_ = spectra[machine.support_]
        sign = -1 if len(self.classes_) == 2 else 1  # scikit-learn turns a single pair around.
        self.dual_coef_, self.intercept_ = sign * machine.dual_coef_, sign * machine.intercept_
        return self

    def class_scores(self, X: ArrayLike) -> np.ndarray:
        """Each class's worst margin against another. The winner of the pairs' vote is highest."""
        spectra = validate_data(self, X, reset=False, dtype=np.float64)
        kernel = rbf_kernel(self.support_vectors_, spectra, gamma=self.gamma_)
        by_class = np.split(np.arange(len(kernel)), self.n_support_.cumsum()[:-1])
        parts = np.array([self.dual_coef_[:, rows] @ kernel[rows] for rows in by_class])
        first, second = np.triu_indices(len(parts), 1)
        pairs = parts[first, second - 1] + parts[second, first] + self.intercept_[:, None]
        margins = np.full((len(parts), len(parts), len(spectra)), np.inf)
        margins[first, second], margins[second, first] = pairs, _TINY - pairs
        scores, winners = margins.min(axis=1).T, (margins > 0).sum(axis=1).argmax(axis=0)
        won = np.arange(len(spectra)), winners
        scores[won] = scores[won].clip(_TINY)
        return scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.classes_[self.class_scores(X).argmax(axis=1)]


@dataclass(eq=False, repr=False)
class PLSDA(ClassifierMixin, BaseEstimator):
    """Partial least squares on class indicators; the largest fitted indicator names the class.

    More `n_components` fit finer differences, and more noise. It is capped by the table's size.
    """

    n_components: int = 15

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        spectra, labels = validate_data(self, X, y, dtype=np.float64)
        self.classes_ = np.unique(labels)
        # A rotation leaves PLS as it is, and a few long spectra then have only a few columns.
        rotation = PCA(variance=1)
        spectra = rotation.fit_transform(spectra)
        self.n_components_ = min(self.n_components, spectra.shape[1])
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "y residual is constant")  # The fit is then exact.
            regression = PLSRegression(self.n_components_, scale=False).fit(
                spectra, (labels[:, None] == self.classes_).astype(float)
            )
        self.coef_ = regression.coef_ @ rotation.components_
        self.intercept_ = regression.intercept_ - self.coef_ @ rotation.mean_
        return self

    def class_scores(self, X: ArrayLike) -> np.ndarray:
        spectra = validate_data(self, X, reset=False, dtype=np.float64)
        return spectra @ self.coef_.T + self.intercept_

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.classes_[self.class_scores(X).argmax(axis=1)]
