"""scikit-learn's SVM and PLS, shaped so that one grid suits every transform and library."""

from __future__ import annotations

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from sklearn.utils.validation import validate_data

from polymerid.preprocessing import PCA


class SupportVectorMachine(ClassifierMixin, BaseEstimator):
    """An RBF support vector machine whose `gamma` is relative to the spectra's total variance.

    The kernel is one matrix product, many times quicker on long spectra than libsvm's own loop.
    """

    def __init__(self, C: float = 10, gamma: float = 0.3) -> None:
        self.C = C
        self.gamma = gamma

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.training_, labels = validate_data(self, X, y, dtype=np.float64)
        self.gamma_ = self.gamma / (self.training_.var(axis=0).sum() or 1)
        kernel = rbf_kernel(self.training_, gamma=self.gamma_)
        self.machine_ = SVC(C=self.C, kernel="precomputed").fit(kernel, labels)
        self.classes_ = self.machine_.classes_
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        spectra = validate_data(self, X, reset=False, dtype=np.float64)
        return self.machine_.predict(rbf_kernel(spectra, self.training_, gamma=self.gamma_))


class PLSDA(ClassifierMixin, BaseEstimator):
    """Partial least squares on class indicators; the largest fitted indicator names the class.

    More `n_components` fit finer differences, and more noise. It is capped by the table's size.
    """

    def __init__(self, n_components: int = 15) -> None:
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        spectra, labels = validate_data(self, X, y, dtype=np.float64)
        self.classes_ = np.unique(labels)
        # A rotation leaves PLS as it is, and a few long spectra then have only a few columns.
        self.rotation_ = PCA(variance=1)
        spectra = self.rotation_.fit_transform(spectra)
        self.n_components_ = min(self.n_components, spectra.shape[1])
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "y residual is constant")  # The fit is then exact.
            self.regression_ = PLSRegression(self.n_components_, scale=False).fit(
                spectra, (labels[:, None] == self.classes_).astype(float)
            )
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        spectra = validate_data(self, X, reset=False, dtype=np.float64)
        indicators = self.regression_.predict(self.rotation_.transform(spectra))
        return self.classes_[indicators.argmax(axis=1)]
