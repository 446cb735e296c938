"""From a declared model to its predictions for a fold."""

from __future__ import annotations

import inspect
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from polymerid.errors import InputError, in_one_line
from polymerid.evaluation.seeds import derive_seed
from polymerid.tabular.declarations import ModelSpec
from polymerid.tabular.estimators import Polynomial, SmoothingSpline
from polymerid.tabular.preparation import Fold
from polymerid.trees import ForestClassifier, ForestRegressor, TreeClassifier, TreeRegressor

_REGRESSORS: dict[str, type] = {
    "forest": ForestRegressor,
    "tree": TreeRegressor,
    "neighbours": KNeighborsRegressor,
    "polynomial": Polynomial,
    "spline": SmoothingSpline,
}
_CLASSIFIERS: dict[str, type] = {
    "forest": ForestClassifier,
    "tree": TreeClassifier,
    "neighbours": KNeighborsClassifier,
}
# Rows times trees that are held at once: about 150 MB of deep trees.
_BATCH_CELLS = 2_500_000


def standard_forest(classify: bool) -> dict[str, Any]:
    """ranger's defaults, from which every forest's settings start."""
    return {
        "n_estimators": 500,
        "max_features": "sqrt",
        "min_samples_split": 2 if classify else 5,
        "count_repeats": True,
    }


def fit(model: ModelSpec, fold: Fold, seed: int) -> Any:
    """The model's estimator, fitted to the fold's training rows."""
    classify = fold.n_classes > 0
    estimator_class, parameters = _estimator_class(model.kind, classify)
    if unknown := model.settings.keys() - parameters:
        raise InputError(
            f"A {model.kind} has no setting {min(unknown)!r}. "
            f"Choose from: {', '.join(sorted(parameters))}."
        )
    settings = standard_forest(classify) if model.kind == "forest" else {}
    if "random_state" in parameters:
        settings["random_state"] = seed
    settings |= model.settings
    if "n_jobs" in settings:  # The workflow gives a job one thread.
        settings["n_jobs"] = 1
    estimator = estimator_class(**settings)
    if model.scale:
        estimator = make_pipeline(StandardScaler(), estimator)
    if model.bags:
        bagging = BaggingClassifier if classify else BaggingRegressor
        estimator = bagging(estimator, model.bags, random_state=seed)
    rows: slice | np.ndarray = slice(None)
    if model.kind == "neighbours":  # Equal distances are ranked by row, so shuffle the rows.
        rows = np.random.default_rng(seed).permutation(len(fold.train_y))
    with _blaming_settings(estimator):
        return estimator.fit(fold.train_x[rows], fold.train_y[rows])


def batches(model: ModelSpec, rows: int, seed: int) -> list[tuple[float, ModelSpec]]:
    """A large forest as several smaller ones, each with its share, so it is never held whole."""
    trees = (standard_forest(False) | model.settings)["n_estimators"]
    step = max(_BATCH_CELLS // rows, 1)
    if not (model.is_plain_forest and isinstance(trees, int) and trees > step):
        return [(1, model)]
    parts = []
    for first in range(0, trees, step):
        size = min(step, trees - first)
        own_seed = derive_seed(model.settings.get("random_state", seed), first)
        parts.append((size / trees, model.with_settings(n_estimators=size, random_state=own_seed)))
    return parts


def predict(model: ModelSpec, fold: Fold, seed: int) -> Any:
    """The output of the model, fitted to the fold's training rows."""
    parts = batches(model, len(fold.train_y), seed)
    return sum(share * output_of(fit(part, fold, seed), fold) for share, part in parts)


def output_of(estimator: Any, fold: Fold) -> np.ndarray:
    """For the fold's test rows: predicted numbers, or each class's share."""
    with _blaming_settings(estimator):
        if not fold.n_classes:
            return estimator.predict(fold.test_x)
        if not hasattr(estimator, "predict_proba"):
            return np.eye(fold.n_classes)[estimator.predict(fold.test_x)]
        return over_all_classes(estimator.predict_proba(fold.test_x), estimator.classes_, fold)


def over_all_classes(shares: np.ndarray, seen: np.ndarray, fold: Fold) -> np.ndarray:
    """Gives a share of 0 to any class that the training rows lack."""
    widened = np.zeros((*shares.shape[:-1], fold.n_classes))
    widened[..., seen] = shares
    return widened


@contextmanager
def _blaming_settings(estimator: Any) -> Iterator[None]:
    """The rows were checked on loading, so an estimator's error comes from its settings."""
    try:
        yield
    except (TypeError, ValueError) as error:
        described = " ".join(repr(estimator).split())
        raise InputError(f"The model {described} cannot be used: {in_one_line(error)}") from None


@cache
def _estimator_class(kind: str, classify: bool) -> tuple[Any, frozenset[str]]:
    """The class and the names of its settings."""
    known = _CLASSIFIERS if classify else _REGRESSORS
    try:
        found = known.get(kind) if kind in _REGRESSORS else pkgutil.resolve_name(kind)
    except (ImportError, AttributeError):
        raise InputError(f"scikit-learn has no estimator {kind}.") from None
    wanted = ClassifierMixin if classify else RegressorMixin
    if not (isinstance(found, type) and issubclass(found, wanted)):
        task = "classes" if classify else "numbers"
        raise InputError(f"A model of kind {kind} cannot predict this target, which is {task}.")
    return found, frozenset(inspect.signature(found).parameters)
