"""Transformers in sequence, with the wavenumber axis carried along."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import check_is_fitted


@dataclass(eq=False, repr=False)
class Chain(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Like a Pipeline, but a step with a `wavenumbers` parameter gets the axis as it then is.

    Filters shorten the axis, so a mask after them must not go by the original columns. Any
    scikit-learn transformer may be a step. Its settings are named as by `make_pipeline`, such
    as `savitzkygolay__window`.
    """

    steps: Sequence[Any] = ()
    wavenumbers: ArrayLike | None = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        own = super().get_params(deep=False)
        if not deep or not self.steps:
            return own
        pipeline = make_pipeline(*self.steps)
        nested = {name: value for name, value in pipeline.get_params().items() if "__" in name}
        return own | dict(pipeline.steps) | nested

    def set_params(self, **params: Any) -> Self:
        self.steps = params.pop("steps", self.steps)
        self.wavenumbers = params.pop("wavenumbers", self.wavenumbers)
        if params:
            self.steps = [step for _, step in make_pipeline(*self.steps).set_params(**params).steps]
        return self

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: ArrayLike | None = None) -> np.ndarray:
        axis = None if self.wavenumbers is None else np.asarray(self.wavenumbers)
        self.steps_ = [deepcopy(step) for step in self.steps]  # Far quicker than `clone`.
        for step in self.steps_:
            set_if_unset(step, wavenumbers=axis)
            X = step.fit_transform(X, y)
            axis = _axis_after(step, axis, X.shape[1])
        self.wavenumbers_out_ = axis
        return X

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "steps_")
        for step in self.steps_:
            X = step.transform(X)
        return X


def set_if_unset(estimator: Any, **settings: Any) -> None:
    """Set those of `settings` that the estimator has as parameters, and has left at None."""
    for name, value in settings.items():
        if vars(estimator).get(name, "absent") is None:
            setattr(estimator, name, value)


def _axis_after(step: Any, axis: np.ndarray | None, columns: int) -> np.ndarray | None:
    if getattr(step, "wavenumbers_out_", None) is not None:
        return step.wavenumbers_out_
    if axis is None or hasattr(step, "components_"):
        return None
    if hasattr(step, "get_support"):
        return axis[step.get_support()]
    return axis if len(axis) == columns else None
