"""Without randomness, the trees are scikit-learn's."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from polymerid.trees import TreeClassifier, TreeRegressor

KINDS = {
    "gini": (TreeClassifier, DecisionTreeClassifier),
    "entropy": (TreeClassifier, DecisionTreeClassifier),
    "squared_error": (TreeRegressor, DecisionTreeRegressor),
}


@st.composite
def tables(draw):
    """Sizes and numbers of distinct values that reach every way of ordering rows."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows = draw(st.sampled_from([2, 9, 17, 33, 65, 129, 257, 700, 3000]))
    levels = draw(st.lists(st.sampled_from([1, 2, 5, 40, 10**6]), min_size=1, max_size=4))
    X = np.column_stack([random.integers(n, size=n_rows) - n // 2 for n in levels]) / 8
    X[random.random(X.shape) < draw(st.sampled_from([0, 0, 0.93]))] = 0
    signal = (X / np.abs(X).max(axis=0, initial=1)).sum(axis=1) + random.normal(size=n_rows)
    X[random.random(X.shape) < draw(st.sampled_from([0, 0, 0.02, 0.6]))] = np.nan
    criterion = draw(st.sampled_from(list(KINDS)))
    y = signal if criterion == "squared_error" else (signal * draw(st.integers(1, 4))).astype(int)
    weights = draw(
        st.sampled_from(
            [np.ones(n_rows), random.integers(4, size=n_rows) * 1.0, random.lognormal(size=n_rows)]
        )
    )
    weights[0] = 1
    return X, y, weights, criterion


def gain(weight, impurity, node, left, right):
    loss = weight * impurity
    return loss[node] - loss[left] - loss[right]


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@settings(max_examples=300)
@given(tables(), st.sampled_from([1, 1, 3, 20]), st.sampled_from([2, 7]))
def test_every_split_is_scikit_learns_or_ties_with_it(table, leaf_size, split_size):
    X, y, weights, criterion = table
    ours, theirs = KINDS[criterion]
    rules = {"criterion": criterion, "min_samples_leaf": leaf_size, "min_samples_split": split_size}
    tree = ours(max_depth=4, random_state=0, **rules).fit(X, y, weights).tree_
    pending = [(0, np.flatnonzero(weights), 0)]
    while pending:
        node, rows, depth = pending.pop()
        assert tree.size[node] == len(rows)
        if depth == 4:
            continue
        stump = theirs(max_depth=1, random_state=0, **rules).fit(X[rows], y[rows], weights[rows])
        best = stump.tree_
        assert tree.impurity[node] == pytest.approx(best.impurity[0], abs=1e-9)
        if tree.left[node] < 0:
            assert best.node_count == 1 or len(set(y[rows])) == 1
            continue
        assert gain(
            tree.weight, tree.impurity, node, tree.left[node], tree.right[node]
        ) == pytest.approx(gain(best.weighted_n_node_samples, best.impurity, 0, 1, 2), abs=1e-8)
        values = X[rows, tree.feature[node]]
        left = np.where(np.isnan(values), tree.missing_left[node], values <= tree.threshold[node])
        if tree.feature[node] == best.feature[0] and (left == (stump.apply(X[rows]) == 1)).all():
            assert tree.threshold[node] == best.threshold[0]
            assert tree.missing_left[node] == best.missing_go_to_left[0]
        pending.append((tree.left[node], rows[left], depth + 1))
        pending.append((tree.right[node], rows[~left], depth + 1))


@pytest.mark.parametrize("criterion", KINDS)
@pytest.mark.parametrize(
    "rules",
    [
        {"max_depth": 5},
        {"min_samples_leaf": 0.02},
        {"min_samples_split": 0.15},
        {"min_weight_fraction_leaf": 0.03},
        {"min_impurity_decrease": 0.004},
    ],
)
def test_whole_trees_predict_new_rows_as_scikit_learns_do(criterion, rules):
    random = np.random.default_rng(1)
    X, new = random.normal(size=(2, 3000, 5))
    y = X[:, 0] * X[:, 1] + X[:, 2] + random.normal(size=3000)
    X[random.random(3000) < 0.2, 1] = np.nan
    new[random.random(new.shape) < 0.1] = np.nan
    rules = {"criterion": criterion, "min_samples_leaf": 15, **rules}
    method = "predict"
    if criterion != "squared_error":
        y, method = np.digitize(y, [-1, 1]), "predict_proba"
        rules["class_weight"] = {0: 2, 2: 0.7} if criterion == "gini" else "balanced"
    weights = random.uniform(0.1, 2, 3000)
    ours, theirs = (kind(random_state=0, **rules).fit(X, y, weights) for kind in KINDS[criterion])
    assert_allclose(getattr(ours, method)(new), getattr(theirs, method)(new), atol=1e-10)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-10)


def test_the_worked_gini_example():
    X = np.repeat([0.0, 1, 2], [7, 4, 4])[:, None]
    tree = TreeClassifier().fit(X, [0] * 2 + [1] * 5 + [0] * 4 + [0, 0, 1, 1]).tree_
    leaves = tree.left < 0
    impurity = np.average(tree.impurity[leaves], weights=tree.weight[leaves])
    assert impurity == pytest.approx(0.3238, abs=5e-5)


def test_an_offset_or_a_tiny_scale_does_not_change_the_splits():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(500, 3)), random.integers(1000, size=500) * 1.0
    plain, shifted, scaled = (
        TreeRegressor(random_state=0).fit(*data).tree_
        for data in [(X, y), (X, y + 1e12), (X * 2.0**-40, y * 2.0**-60)]
    )
    assert_array_equal(plain.threshold, shifted.threshold)
    assert_array_equal(plain.threshold, scaled.threshold * 2.0**40)


def test_neighbouring_floats_are_split_and_both_zeros_are_not():
    one = np.float32(1)
    X = np.array([[-0.0], [0.0], [one], [np.nextafter(one, 2 * one)], [3e38], [-3e38]], np.float32)
    assert_array_equal(TreeRegressor().fit(X, np.arange(6)).predict(X), [0.5, 0.5, 2, 3, 4, 5])


def test_a_tree_can_be_as_deep_as_it_has_rows():
    X, y = np.arange(1500.0)[:, None], np.arange(1500) % 2
    assert_array_equal(TreeClassifier().fit(X, y).predict(X), y)
