"""Scaling of each wavenumber across spectra, or of each spectrum by itself."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from polymerid.preprocessing.base import SpectralStep, divide_or_zero


class WavenumberScaling(SpectralStep):
    """Centre and scale each wavenumber by the training spectra's mean and SD: the study's `norm`.

    A wavenumber that is constant in training becomes 0.
    """

    learns = True

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: ArrayLike, y: Any = None) -> np.ndarray:
        centred = self._check_and_fit(X) - self.mean_
        self.sd_ = _spread(centred, self.mean_, axis=0)
        return divide_or_zero(centred, self.sd_)

    def _fit(self, spectra: np.ndarray) -> None:
        self.mean_ = spectra.mean(axis=0)

    def _transform(self, spectra: np.ndarray) -> np.ndarray:
        return divide_or_zero(spectra - self.mean_, self.sd_)


class SNV(SpectralStep):
    """Standard normal variate: each spectrum less its own mean, over its own SD."""

    def _transform(self, spectra: np.ndarray) -> np.ndarray:
        means = spectra.mean(axis=1)
        centred = spectra - means[:, None]
        return divide_or_zero(centred, _spread(centred, means, axis=1)[:, None])


class VectorScaling(SpectralStep):
    """Each spectrum scaled to a Euclidean length of 1."""

    def _transform(self, spectra: np.ndarray) -> np.ndarray:
        return divide_or_zero(spectra.copy(), np.linalg.norm(spectra, axis=1, keepdims=True))


class MinMaxScaling(SpectralStep):
    """Each spectrum scaled to run from 0 to 1."""

    def _transform(self, spectra: np.ndarray) -> np.ndarray:
        raised = spectra - spectra.min(axis=1, keepdims=True)
        return divide_or_zero(raised, raised.max(axis=1, keepdims=True))


class SignedRoot(SpectralStep):
    """Each value's square root, with its sign kept. Weak bands then count beside strong ones."""

    def _transform(self, spectra: np.ndarray) -> np.ndarray:
        return np.copysign(np.sqrt(np.abs(spectra)), spectra)


def _spread(centred: np.ndarray, means: np.ndarray, axis: int) -> np.ndarray:
    """The sample SD along an axis; 0 where it is no more than the rounding of the mean."""
    squares = np.einsum("ij,ij->j" if axis == 0 else "ij,ij->i", centred, centred)
    sd = np.sqrt(squares / max(centred.shape[axis] - 1, 1))
    return np.where(sd > 1e-12 * np.abs(means), sd, 0)
