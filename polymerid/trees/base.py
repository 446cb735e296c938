"""What the four estimators share. A single tree is a forest of one, without a bootstrap."""

import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_class_weight

from polymerid.errors import InputError
from polymerid.trees import inputs, parameters
from polymerid.trees.fitting import grow_forest, predict_out_of_bag
from polymerid.trees.forest import Forest, Tree
from polymerid.trees.kernels.layout import ENTROPY, GINI, SQUARED_ERROR, Sampling


class Model(BaseEstimator):
    _criteria: ClassVar[Mapping[str, int]]
    n_estimators: int
    bootstrap: bool
    oob_score: bool | Callable[..., float]
    n_jobs: int | None

    def _grow(
        self,
        X: np.ndarray,
        targets: np.ndarray,
        n_columns: int,
        weights: np.ndarray,
        balance_classes: bool = False,
    ) -> Sampling:
        inputs.check_weight_range(weights)
        sampling = parameters.resolve_sampling(self, weights, balance_classes)
        rules = parameters.resolve_rules(self, self._criteria, X.shape, sampling)
        n_trees = parameters.integer("n_estimators", self.n_estimators, 1)
        n_threads = parameters.thread_count(self.n_jobs)
        self.forest_ = grow_forest(X, targets, n_columns, sampling, rules, n_trees, n_threads)
        return sampling

    def _forget_fit(self) -> None:
        for name in ("forest_", "oob_score_", "oob_prediction_", "oob_decision_function_"):
            self.__dict__.pop(name, None)

    def _votes(self) -> bool:
        return False

    def _out_of_bag(self, X: np.ndarray, sampling: Sampling) -> tuple[np.ndarray, np.ndarray]:
        """The out-of-bag means, and which rows have one."""
        n_threads = parameters.thread_count(self.n_jobs)
        means = predict_out_of_bag(self.forest_, X, sampling, self._votes(), n_threads)
        scored = ~np.isnan(means[:, 0])
        if not scored.all():
            warnings.warn(
                f"{np.sum(~scored)} rows are in every tree's sample, so the out-of-bag score "
                "leaves them out. Use more trees.",
                stacklevel=3,
            )
        return means, scored

    def _score_out_of_bag(self, metric: str, y: np.ndarray, predicted: np.ndarray) -> float:
        from sklearn import metrics

        score = self.oob_score if callable(self.oob_score) else getattr(metrics, metric)
        return score(y, predicted) if len(y) else np.nan

    def _fitted(self) -> Forest:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call 'fit' first")
        return self.forest_

    def _predict(
        self, X: Any, sizes: Any = None, reduce: Callable[[np.ndarray], np.ndarray] | None = None
    ) -> np.ndarray:
        forest = self._fitted()
        return forest.predict_prefixes(
            inputs.check_features(self, X, fitting=False),
            np.asarray([len(forest)] if sizes is None else sizes),
            vote=self._votes(),
            n_threads=parameters.thread_count(self.n_jobs),
            reduce=reduce,
        )

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the fall in impurity."""
        return self._fitted().importances()

    def tree(self, index: int) -> Tree:
        """One tree as plain arrays, to inspect or draw."""
        return self._fitted().tree(index)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The fitted model, for `numpy.savez`. Only plain parameters are kept, as JSON."""
        arrays = self._fitted().to_arrays()
        plain = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self.get_params().items()
            if isinstance(value, str | int | float | np.generic | None)
        }
        arrays["parameters"] = np.array(json.dumps(plain))
        for name in ("classes_", "feature_names_in_"):
            if hasattr(self, name):
                labels = getattr(self, name)
                arrays[name] = labels.astype(str) if labels.dtype == object else labels
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """The model that `to_arrays` gave, for instance from `numpy.load`."""
        forest = Forest.from_arrays(arrays)
        try:
            model = cls(**json.loads(str(arrays["parameters"])))
            if isinstance(model, Classifier):
                model.classes_ = arrays["classes_"].reshape(forest.n_columns)
            parameters.option("criterion", model.get_params()["criterion"], cls._criteria)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"These are not the arrays of a {cls.__name__}: {error}") from error
        model.forest_, model.n_features_in_ = forest, forest.n_features
        if "feature_names_in_" in arrays:
            model.feature_names_in_ = arrays["feature_names_in_"].astype(object)
        return model

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "forest_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class Classifier(ClassifierMixin, Model):
    _criteria: ClassVar = {"gini": GINI, "entropy": ENTROPY, "log_loss": ENTROPY}
    class_weight: dict[Any, float] | str | None
    voting: str

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grows the trees on X (rows, features), where NaN is a missing value."""
        self._forget_fit()
        self._votes()
        X = inputs.check_features(self, X, fitting=True)
        y = inputs.check_labels(y, X)
        self.classes_ = np.unique(y)
        labels = self.classes_.searchsorted(y)
        weights = inputs.check_weights(sample_weight, len(X))
        by_sample = self.class_weight == "balanced_subsample" and bool(self.bootstrap)
        if self.class_weight is not None and not by_sample:
            weights *= self._class_weights(labels, weights)[labels]
        sampling = self._grow(X, labels, self.n_classes_, weights, balance_classes=by_sample)
        if self.oob_score:
            self.oob_decision_function_, scored = self._out_of_bag(X, sampling)
            predicted = self._most_likely(self.oob_decision_function_[scored])
            self.oob_score_ = self._score_out_of_bag("accuracy_score", y[scored], predicted)
        return self

    @property
    def n_classes_(self) -> int:
        return len(self.classes_)

    def _class_weights(self, labels: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        if isinstance(self.class_weight, dict):
            return compute_class_weight(self.class_weight, classes=self.classes_, y=self.classes_)
        parameters.option("class_weight", self.class_weight, ("balanced", "balanced_subsample"))
        totals = np.bincount(labels, weights)
        return totals.mean() / np.where(totals > 0, totals, np.inf)

    def _votes(self) -> bool:
        return parameters.option("voting", self.voting, ("soft", "hard")) == "hard"

    def _most_likely(self, shares: np.ndarray) -> np.ndarray:
        return self.classes_[shares.argmax(axis=-1)]

    def predict(self, X: Any) -> np.ndarray:
        """The most likely class of each row; in a tie, the first in `classes_`."""
        return self._predict(X, reduce=self._most_likely)[0]

    def predict_proba(self, X: Any) -> np.ndarray:
        """(rows, classes): averaged leaf shares, or shares of the votes."""
        return self._predict(X)[0]

    def predict_log_proba(self, X: Any) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def predict_prefixes(self, X: Any, sizes: Sequence[int] | np.ndarray) -> np.ndarray:
        """(sizes, rows): what the first `sizes[k]` trees predict. Sizes ascend."""
        return self._predict(X, sizes, self._most_likely)

    def predict_proba_prefixes(self, X: Any, sizes: Sequence[int] | np.ndarray) -> np.ndarray:
        """(sizes, rows, classes): `predict_proba` of the first `sizes[k]` trees."""
        return self._predict(X, sizes)


class Regressor(RegressorMixin, Model):
    _criteria: ClassVar = {"squared_error": SQUARED_ERROR}

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grows the trees on X (rows, features), where NaN is a missing value."""
        self._forget_fit()
        X = inputs.check_features(self, X, fitting=True)
        y = inputs.check_numbers(y, X)
        sampling = self._grow(X, y, 1, inputs.check_weights(sample_weight, len(X)))
        if self.oob_score:
            means, scored = self._out_of_bag(X, sampling)
            self.oob_prediction_ = means[:, 0]
            self.oob_score_ = self._score_out_of_bag("r2_score", y[scored], means[scored, 0])
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._predict(X)[0, :, 0]

    def predict_prefixes(self, X: Any, sizes: Sequence[int] | np.ndarray) -> np.ndarray:
        """(sizes, rows): what the first `sizes[k]` trees predict. Sizes ascend."""
        return self._predict(X, sizes)[..., 0]
