"""What the transformers share: input checks, and the wavenumber axis going in and out."""

from __future__ import annotations

import re
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from polymerid.errors import InputError

Width = float | str
"""A number of points, such as 11, or a stretch of the axis, such as "20 cm-1"."""


class SpectralStep(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """A transformer whose subclasses give `_transform`, and `_fit` if they need it.

    Attributes:
        wavenumbers_out_: the axis of the output, or None if it is not known or there is none.
    """

    learns = False
    """Whether fitting looks at the values. If not, one result serves every split."""

    wavenumbers: ArrayLike | None = None
    wavenumbers_out_: np.ndarray | None

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        self._check_and_fit(X)
        return self

    def fit_transform(self, X: ArrayLike, y: Any = None) -> np.ndarray:
        return self._transform(self._check_and_fit(X))

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "wavenumbers_out_")
        return self._transform(checked(self, X, reset=False))

    def _check_and_fit(self, X: ArrayLike) -> np.ndarray:
        spectra = checked(self, X, reset=True)
        self.wavenumbers_out_ = None if self.wavenumbers is None else self._axis()
        self._fit(spectra)
        return spectra

    def _fit(self, spectra: np.ndarray) -> None:
        pass

    def _transform(self, spectra: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _axis(self) -> np.ndarray:
        if self.wavenumbers is None:
            raise InputError(
                f"{type(self).__name__} needs `wavenumbers`. In a chain, put it before any step "
                "whose output is no longer a spectrum."
            )
        return axis_of(self)

    def _points(self, width: Width) -> float:
        """A width in points, by the axis's median step if it is given in cm-1."""
        points = width
        if match := re.fullmatch(r"(\d+\.?\d*) *cm-1", str(width)):
            points = float(match[1]) / float(np.median(np.diff(self._axis())))
        if isinstance(points, str) or points <= 0:
            raise InputError(f"A width is positive, and written like 11 or '20 cm-1': {width!r}.")
        return points


def checked(step: Any, X: Any, reset: bool) -> np.ndarray:
    """X as a finite float64 matrix. `reset` records its number of columns in the step."""
    return validate_data(step, X, reset=reset, dtype=np.float64)


def axis_of(step: Any) -> np.ndarray:
    axis = np.asarray(step.wavenumbers, dtype=float)
    if axis.shape != (step.n_features_in_,) or not np.all(np.diff(axis) > 0):
        raise InputError(
            f"{type(step).__name__} needs {step.n_features_in_} ascending wavenumbers, "
            "one for each column."
        )
    return axis


def divide_or_zero(values: np.ndarray, by: np.ndarray) -> np.ndarray:
    """Divide `values` in place. A flat spectrum or a constant wavenumber becomes 0, not NaN."""
    values *= np.divide(1, by, out=np.zeros_like(by), where=by != 0)
    return values
