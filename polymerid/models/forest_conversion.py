"""scikit-learn's random forest as ours, which a file can hold without a pickle."""

from __future__ import annotations

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from polymerid.trees import ForestClassifier
from polymerid.trees.forest import Forest
from polymerid.trees.kernels.layout import DETAIL, NODE, OUTPUT, Trees


def as_own_forest(theirs: RandomForestClassifier) -> ForestClassifier:
    """Tree for tree, so that it gives the same shares."""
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
