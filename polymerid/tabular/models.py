"""From a declared model to a fitted estimator."""

from __future__ import annotations

import inspect
import pkgutil
from functools import cache
from typing import Any

import numpy as np

from polymerid.errors import InputError
from polymerid.tabular.declarations import Model
from polymerid.tabular.preparation import Fold

# A kind's class for regression, then for classification.
_KINDS = {
    "forest": ("polymerid.trees:ForestRegressor", "polymerid.trees:ForestClassifier"),
    "tree": ("polymerid.trees:TreeRegressor", "polymerid.trees:TreeClassifier"),
    "neighbours": (
        "polymerid.tabular.estimators:NeighboursRegressor",
        "polymerid.tabular.estimators:NeighboursClassifier",
    ),
    "polynomial": ("polymerid.tabular.estimators:Polynomial", None),
    "spline": ("polymerid.tabular.estimators:SmoothingSpline", None),
}


def standard_forest(classify: bool) -> dict[str, Any]:
    """ranger's defaults, from which every forest's settings start."""
    return {
        "n_estimators": 500,
        "max_features": "sqrt",
        "min_samples_split": 2 if classify else 5,
        "count_repeats": True,
    }


def fit(model: Model, fold: Fold, seed: int, **changes: Any) -> Any:
    """The model, with `changes` to its settings, fitted to the fold's training rows."""
    classify = fold.n_classes > 0
    estimator_class, parameters = _estimator_class(model.kind, classify)
    defaults = standard_forest(classify) if model.kind == "forest" else {}
    if "random_state" in parameters:
        defaults["random_state"] = seed
    settings = defaults | model.settings | changes
    if unknown := settings.keys() - parameters:
        raise InputError(
            f"A {model.kind} has no setting {min(unknown)!r}. "
            f"Choose from: {', '.join(sorted(parameters))}."
        )
    estimator = estimator_class(**settings)
    if model.scale:
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        estimator = make_pipeline(StandardScaler(), estimator)
    if model.bags:
        from sklearn.ensemble import BaggingClassifier, BaggingRegressor

        bagging = BaggingClassifier if classify else BaggingRegressor
        estimator = bagging(estimator, model.bags, random_state=seed)
    return estimator.fit(fold.train_x, fold.train_y)


def output_of(estimator: Any, fold: Fold) -> np.ndarray:
    """For the fold's test rows: predicted numbers, or each class's share."""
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


@cache
def _estimator_class(kind: str, classify: bool) -> tuple[Any, frozenset[str]]:
    from sklearn.base import ClassifierMixin, RegressorMixin

    name = _KINDS[kind][classify] if kind in _KINDS else kind
    try:
        found = pkgutil.resolve_name(name) if name else None
    except (ImportError, AttributeError) as error:
        raise InputError(f"scikit-learn has no estimator {kind}.") from error
    wanted = ClassifierMixin if classify else RegressorMixin
    if not (isinstance(found, type) and issubclass(found, wanted)):
        task = "classes" if classify else "numbers"
        raise InputError(f"A model of kind {kind} cannot predict this target, which is {task}.")
    return found, frozenset(inspect.signature(found).parameters)
