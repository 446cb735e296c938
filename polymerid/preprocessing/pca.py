"""Principal components, by the method that suits the table's shape."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.linalg import eigsh

from polymerid.errors import InputError
from polymerid.preprocessing.base import SpectralStep

# From this size on, the leading eigenvectors are tried first, as they cost far less than all.
LANCZOS_FROM = 1000
LANCZOS_COMPONENTS = 48


@dataclass(eq=False, repr=False)
class PCA(SpectralStep):
    """Centred, unscaled PCA that keeps the fewest components reaching `variance` of the total.

    It decomposes the smaller of the Gram and the covariance matrix: for 71 spectra of 1,863 points,
    seven times as fast as scikit-learn's PCA. `max_components` caps the number of components.

    Attributes:
        n_components_, components_, explained_variance_, explained_variance_ratio_, mean_:
            as in scikit-learn.
    """

    learns = True

    variance: float = 0.99
    max_components: int | None = None

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: ArrayLike, y: Any = None) -> np.ndarray:
        if not 0 < self.variance <= 1:
            raise InputError(f"`variance` is a share above 0 and up to 1, not {self.variance!r}.")
        spectra = self._check_and_fit(X)
        self.mean_ = spectra.mean(axis=0)
        centred = spectra - self.mean_
        wide = len(centred) < centred.shape[1]
        products = centred @ centred.T if wide else centred.T @ centred
        total = products.trace()
        if total == 0:
            raise InputError(f"PCA needs spectra that differ; got {len(spectra)} sample(s), equal.")

        # Just under the share asked for, so that 1 does not reach into rounding error.
        wanted = min(self.variance, 1 - 1e-12) * total
        values, vectors = _leading(products, wanted, self.max_components or len(products))
        if wide:
            scores, components = vectors * np.sqrt(values), (vectors / np.sqrt(values)).T @ centred
        else:
            scores, components = centred @ vectors, vectors.T
        signs = np.where(components.max(axis=1) < -components.min(axis=1), -1.0, 1.0)
        components *= signs[:, None]  # As scikit-learn's, whose largest loading is positive.
        scores *= signs

        self.components_ = components
        self.n_components_ = len(values)
        self.explained_variance_ = values / (len(spectra) - 1)
        self.explained_variance_ratio_ = values / total
        return scores

    def _transform(self, spectra: np.ndarray) -> np.ndarray:
        scores = spectra @ self.components_.T
        scores -= self.mean_ @ self.components_.T
        return scores


def _leading(products: np.ndarray, wanted: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The fewest eigenvalues, largest first, whose sum reaches `wanted`, and their vectors."""
    values = vectors = np.empty(0)
    if len(products) >= LANCZOS_FROM:
        start = np.random.default_rng(0).normal(size=len(products))
        values, vectors = eigsh(products, LANCZOS_COMPONENTS, v0=start)
    if values.sum() < wanted and len(values) < most:
        values, vectors = np.linalg.eigh(products)
    order = np.argsort(values)[::-1]
    order = order[values[order] > 0]
    kept = order[: np.searchsorted(np.cumsum(values[order]), wanted) + 1][:most]
    return values[kept], vectors[:, kept]
