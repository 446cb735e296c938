"""A fitted recipe of built-in steps as plain arrays, which need no library's internals to be read.

A step's arrays are its attributes, so renaming one changes the model file's format.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from polymerid.models.fitting import Fitted
from polymerid.models.interface import Arrays
from polymerid.models.recipes import Step, build
from polymerid.models.robust_views import Views
from polymerid.models.training_set import Training
from polymerid.preprocessing import Chain


def store(steps: list[Step], fitted: Fitted) -> dict[str, np.ndarray]:
    estimators = zip(steps, [*fitted.chain.steps_, fitted.classifier], strict=True)
    return {
        f"step{place}.{name}": array
        for place, (step, estimator) in enumerate(estimators)
        for name, array in sorted(_arrays_of(step["name"], estimator).items())
    }


def restore(steps: list[Step], arrays: Arrays, training: Training) -> Fitted:
    chain = Chain()
    *chain.steps_, classifier = (
        _restored(step, _under(f"step{place}.", arrays)) for place, step in enumerate(steps)
    )
    if steps[-1]["name"] == "nearest":  # All that it learns is the library.
        classifier.fit(chain.transform(training.values), training.codes)
    return Fitted(chain, classifier, training.codes.max() + 1)


def _arrays_of(name: str, estimator: Any) -> dict[str, np.ndarray]:
    if name == "nearest":
        return {}
    if name == "sklearn_forest" and not hasattr(estimator, "forest_"):  # Unless it was restored.
        estimator = _as_own_forest(estimator)
    if hasattr(estimator, "to_arrays"):
        return estimator.to_arrays()
    state = {key: value for key, value in vars(estimator).items() if key.endswith("_")}
    if name == "robust":
        state |= {f"views.{key}": value for key, value in vars(state.pop("views_")).items()}
    return {key: np.asarray(value) for key, value in state.items() if value is not None}


def _restored(step: Step, arrays: Arrays) -> Any:
    name = step["name"]
    estimator = build(Step(name="forest", settings={}) if name == "sklearn_forest" else step)
    if hasattr(estimator, "from_arrays"):
        return estimator.from_arrays(arrays)
    state = {key: array if array.ndim else array.item() for key, array in arrays.items()}
    vars(estimator).update({"wavenumbers_out_": None} | state)
    if name == "robust":
        estimator.views_ = Views()
        vars(estimator.views_).update(_under("views.", state))
    return estimator


def _under(prefix: str, named: Arrays) -> dict[str, Any]:
    return {key.removeprefix(prefix): named[key] for key in named if key.startswith(prefix)}


def _as_own_forest(theirs: Any) -> Any:
    """scikit-learn's forest, tree for tree, as a `ForestClassifier` that gives the same shares."""
    from polymerid.trees import ForestClassifier
    from polymerid.trees.forest import Forest
    from polymerid.trees.kernels.layout import DETAIL, NODE, OUTPUT, Trees

    by_tree = []
    for tree in (estimator.tree_ for estimator in theirs.estimators_):
        # Our layout has the two children of a split side by side.
        is_split = tree.children_left >= 0
        order = np.r_[0, np.c_[tree.children_left, tree.children_right][is_split].ravel()]
        splits, shares = is_split[order], tree.value[order, 0] * ~is_split[order, None]
        sizes = np.count_nonzero(shares, axis=1)
        nodes, outputs = np.zeros(len(order), NODE), np.zeros(sizes.sum(), OUTPUT)
        nodes["threshold"] = tree.threshold[order]
        nodes["feature"] = np.where(splits, tree.feature[order], -sizes)
        first_child = np.argsort(order)[tree.children_left[order]]
        nodes["child"] = np.where(splits, first_child, sizes.cumsum() - sizes)
        outputs["value"], outputs["column"] = shares[shares > 0], shares.nonzero()[1]
        by_tree.append((nodes, np.zeros(len(nodes), DETAIL), outputs, [len(nodes)], [len(outputs)]))
    trees = Trees(*map(np.concatenate, zip(*by_tree, strict=True)))
    forest = Forest(trees, theirs.n_features_in_, len(theirs.classes_))
    bare = {"parameters": np.array("{}"), "seed": np.array(0), "classes_": theirs.classes_}
    return ForestClassifier.from_arrays(forest.to_arrays() | bare)
