"""What the four estimators share. A single tree is a forest of one, without a bootstrap."""

import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_class_weight

from polymerid.errors import InputError
from polymerid.trees import inputs, parameters
from polymerid.trees.fitting import grow_forest, join_forests, predict_out_of_bag
from polymerid.trees.forest import LOAD_ERRORS, Forest, Tree
from polymerid.trees.kernels.layout import ENTROPY, GINI, SQUARED_ERROR, Sampling
from polymerid.trees.matrices import Matrix
from polymerid.trees.pruning import prune


class TreeEstimator(BaseEstimator):
    _criteria: ClassVar[Mapping[str, int]]
    n_estimators: int
    bootstrap: bool
    oob_score: bool | Callable[..., float]
    n_jobs: int | None
    warm_start: bool
    splitter = "best"
    forest_: Forest
    _seed: np.uint64

    def _grow(
        self,
        X: Matrix,
        targets: np.ndarray,
        n_columns: int,
        weights: np.ndarray,
        balance_classes: bool = False,
    ) -> Sampling:
        inputs.check_weight_range(weights)
        sampling = parameters.resolve_sampling(self, weights, balance_classes)
        rules = parameters.resolve_rules(self, self._criteria, X.shape, sampling)
        pruning = parameters.resolve_pruning(self)
        n_threads = parameters.thread_count(self.n_jobs)
        n_kept = len(self.forest_) if self.__sklearn_is_fitted__() else 0
        n_new = parameters.integer("n_estimators", self.n_estimators, max(n_kept, 1)) - n_kept
        if n_kept:  # Out-of-bag rows are found by drawing every tree's sample again.
            sampling = sampling._replace(seed=self._seed)
        if n_new:
            grown = grow_forest(X, targets, n_columns, sampling, rules, n_new, n_threads, n_kept)
            grown = prune(grown, *pruning)
            self.forest_ = join_forests(self.forest_, grown) if n_kept else grown
            self._seed = sampling.seed
        else:
            warnings.warn("warm_start grows no trees unless n_estimators is raised", stacklevel=3)
        return sampling

    def _start_fit(self, X: Any) -> Matrix:
        """Forgets the last fit, but for its trees in a warm start, and checks X."""
        for name in ("oob_score_", "oob_prediction_", "oob_decision_function_"):
            self.__dict__.pop(name, None)
        if not parameters.flag("warm_start", self.warm_start):
            self.__dict__.pop("forest_", None)
        return inputs.check_features(self, X, fitting=not self.__sklearn_is_fitted__())

    def _votes(self) -> bool:
        return False

    def _out_of_bag(self, X: Matrix, sampling: Sampling) -> tuple[np.ndarray, np.ndarray]:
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

    def _score_out_of_bag(
        self, metric: Callable[..., float], y: np.ndarray, predicted: np.ndarray
    ) -> float:
        score = self.oob_score if callable(self.oob_score) else metric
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

    def apply(self, X: Any) -> np.ndarray:
        """(rows, trees): the node of `tree(i)` at which each row ends."""
        forest, n_threads = self._fitted(), parameters.thread_count(self.n_jobs)
        return forest.leaves(inputs.check_features(self, X, fitting=False), n_threads)

    def tree(self, index: int) -> Tree:
        """One tree as plain arrays, to inspect or draw."""
        return self._fitted().tree(index)

    def _single_trees(self, kind: type[Any]) -> list[Any]:
        forest = self._fitted()
        settings = {name: getattr(self, name) for name in kind().get_params()}
        trees = [kind(**settings) for _ in range(len(forest))]
        for index, tree in enumerate(trees):
            tree.forest_ = forest.part(slice(index, index + 1))
            tree.n_features_in_, tree._seed = forest.n_features, self._seed
            if isinstance(self, Classifier):
                tree.classes_ = self.classes_
        return trees

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The fitted model, for `numpy.savez`. Only plain parameters are kept, as JSON."""
        arrays = self._fitted().to_arrays()
        plain = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self.get_params().items()
            if isinstance(value, str | int | float | np.generic | None)
        }
        arrays["parameters"] = np.array(json.dumps(plain))
        arrays["seed"] = np.array(self._seed)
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
                model.classes_ = np.reshape(arrays["classes_"], forest.n_columns)
            parameters.option("criterion", model.get_params()["criterion"], cls._criteria)
            model._seed = np.uint64(int(arrays["seed"]))
            if "feature_names_in_" in arrays:
                names = np.reshape(arrays["feature_names_in_"], forest.n_features)
                model.feature_names_in_ = names.astype(object)
        except LOAD_ERRORS as error:
            raise InputError(f"These are not the arrays of a {cls.__name__}: {error}") from error
        model.forest_, model.n_features_in_ = forest, forest.n_features
        return model

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "forest_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


class Classifier(ClassifierMixin, TreeEstimator):
    classes_: np.ndarray
    _criteria: ClassVar = {"gini": GINI, "entropy": ENTROPY, "log_loss": ENTROPY}
    class_weight: dict[Any, float] | str | None
    voting: str

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grows the trees on X (rows, features), where NaN is a missing value."""
        X = self._start_fit(X)
        self._votes()  # Refuses a bad `voting` now, and not at the first prediction.
        y = inputs.check_labels(y, X)
        classes = np.unique(y)
        if self.__sklearn_is_fitted__() and not np.array_equal(classes, self.classes_):
            raise InputError(f"warm_start needs the first fit's classes, {self.classes_.tolist()}")
        self.classes_ = classes
        labels = self.classes_.searchsorted(y)
        weights = inputs.check_weights(sample_weight, X.shape[0])
        by_sample = self.class_weight == "balanced_subsample" and bool(self.bootstrap)
        if self.class_weight is not None and not by_sample:
            weights *= self._class_weights(labels, weights)[labels]
        sampling = self._grow(X, labels, self.n_classes_, weights, balance_classes=by_sample)
        if self.oob_score:
            self.oob_decision_function_, scored = self._out_of_bag(X, sampling)
            predicted = self._most_likely(self.oob_decision_function_[scored])
            self.oob_score_ = self._score_out_of_bag(accuracy_score, y[scored], predicted)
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


class Regressor(RegressorMixin, TreeEstimator):
    _criteria: ClassVar = {"squared_error": SQUARED_ERROR}

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grows the trees on X (rows, features), where NaN is a missing value."""
        X = self._start_fit(X)
        y = inputs.check_numbers(y, X)
        sampling = self._grow(X, y, 1, inputs.check_weights(sample_weight, X.shape[0]))
        if self.oob_score:
            means, scored = self._out_of_bag(X, sampling)
            self.oob_prediction_ = means[:, 0]
            self.oob_score_ = self._score_out_of_bag(r2_score, y[scored], means[scored, 0])
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._predict(X)[0, :, 0]

    def predict_prefixes(self, X: Any, sizes: Sequence[int] | np.ndarray) -> np.ndarray:
        """(sizes, rows): what the first `sizes[k]` trees predict. Sizes ascend."""
        return self._predict(X, sizes)[..., 0]
