"""What code written for scikit-learn's forests asks of these."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from polymerid.errors import InputError
from polymerid.trees import ForestClassifier, ForestRegressor, TreeClassifier, TreeRegressor

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(400, 4))
NUMBERS = X[:, 0] * X[:, 1] + X[:, 2] + RANDOM.normal(size=400)
LABELS = np.digitize(NUMBERS, [-1, 0, 1])
WEIGHTS = RANDOM.lognormal(size=400)
X[RANDOM.random(X.shape) < 0.05] = np.nan


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (ForestClassifier, RandomForestClassifier),
        (ForestRegressor, RandomForestRegressor),
        (TreeClassifier, DecisionTreeClassifier),
        (TreeRegressor, DecisionTreeRegressor),
    ],
)
def test_all_of_scikit_learns_defaults_are_taken_and_are_ours(ours, theirs):
    model = ours(**theirs().get_params()).fit(X, LABELS)
    assert model.get_params() == ours().get_params()


@pytest.mark.parametrize(
    "pruning",
    [
        {"max_leaf_nodes": 2},
        {"max_leaf_nodes": 17},
        {"max_leaf_nodes": 10**6, "max_depth": 3},
        {"ccp_alpha": 0.008},
        {"ccp_alpha": 100.0},
        {"max_leaf_nodes": 20, "ccp_alpha": 0.01},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    ("ours", "theirs", "y", "method"),
    [
        (TreeClassifier, DecisionTreeClassifier, LABELS, "predict_proba"),
        (TreeRegressor, DecisionTreeRegressor, NUMBERS, "predict"),
    ],
)
def test_pruned_trees_are_scikit_learns(ours, theirs, y, method, pruning):
    tree, peer = (
        kind(min_samples_leaf=4, random_state=0, **pruning).fit(X, y, WEIGHTS)
        for kind in (ours, theirs)
    )
    tree = ours.from_arrays(tree.to_arrays())
    assert (tree.get_n_leaves(), tree.get_depth()) == (peer.get_n_leaves(), peer.get_depth())
    assert_allclose(getattr(tree, method)(X), getattr(peer, method)(X), atol=1e-12)
    assert len(set(zip(tree.apply(X), peer.apply(X), strict=True))) == peer.get_n_leaves()


def test_every_tree_of_a_forest_is_pruned_and_apply_finds_its_leaves():
    forest = ForestClassifier(7, max_leaf_nodes=9, random_state=0).fit(X, LABELS)
    trees, leaves = [forest.tree(i) for i in range(7)], forest.apply(X)
    assert [np.sum(tree.left < 0) for tree in trees] == [9] * 7
    shares = [tree.value[at] for tree, at in zip(trees, leaves.T, strict=True)]
    assert_allclose(forest.predict_proba(X), np.mean(shares, axis=0))
    whole = ForestClassifier(7, random_state=0).fit(X, LABELS)
    for index, tree in enumerate(trees):
        assert_allclose(tree.value[0], whole.tree(index).value[0])


@pytest.mark.parametrize(
    ("kind", "method"), [(ForestClassifier, "predict_proba"), (ForestRegressor, "predict")]
)
def test_a_forest_is_the_mean_of_its_estimators(kind, method):
    forest = kind(6, max_depth=4, random_state=0).fit(X, LABELS)
    trees = forest.estimators_
    for read in (lambda model: getattr(model, method)(X), lambda model: model.feature_importances_):
        assert_allclose(read(forest), np.mean([read(tree) for tree in trees], axis=0))


def test_a_warm_start_adds_the_trees_that_one_fit_would_grow():
    warm, cold = (
        ForestClassifier(n, oob_score=True, random_state=np.random.RandomState(0)).fit(X, LABELS)
        for n in (30, 50)
    )
    warm = ForestClassifier.from_arrays(warm.to_arrays())
    warm.set_params(warm_start=True, n_estimators=50).fit(X, LABELS)
    assert_array_equal(warm.predict_proba(X), cold.predict_proba(X))
    assert_array_equal(warm.oob_decision_function_, cold.oob_decision_function_)


def test_a_warm_start_keeps_its_trees_whatever_the_next_fit_brings():
    forest = ForestClassifier(5, warm_start=True).fit(X, LABELS)
    expected = forest.predict_proba(X)
    with pytest.warns(UserWarning, match="grows no trees"):
        forest.fit(X, LABELS)
    with pytest.raises(InputError, match="n_estimators"):
        forest.set_params(n_estimators=4).fit(X, LABELS)
    forest.set_params(n_estimators=8)
    with pytest.raises(InputError, match="classes"):
        forest.fit(X, LABELS + 1)
    with pytest.raises(ValueError, match="3 features"):
        forest.fit(X[:, :3], LABELS)
    assert_array_equal(forest.fit(-X, LABELS).predict_proba_prefixes(X, [5])[0], expected)


@pytest.mark.parametrize(
    ("name", "value"),
    [("splitter", "random"), ("monotonic_cst", [1] * 4), ("max_leaf_nodes", 1), ("ccp_alpha", -1)],
)
def test_a_setting_that_cannot_be_honoured_is_refused(name, value):
    with pytest.raises(InputError, match=name):
        TreeRegressor(**{name: value}).fit(X, NUMBERS)


def test_a_share_of_weights_that_sum_to_one_is_warned_of():
    with pytest.warns(UserWarning, match="draws only 1 rows"):
        ForestRegressor(2, max_samples=0.5).fit(X, NUMBERS, WEIGHTS / WEIGHTS.sum())


@pytest.mark.parametrize("odd", [1, None, pd.NA])
def test_mixed_or_missing_labels_are_named_as_the_cause(odd):
    with pytest.raises(InputError, match="all strings or all numbers"):
        ForestClassifier(2).fit(X[:3], np.array(["PE", odd, "PP"], object))


@pytest.mark.parametrize(
    "damage",
    [
        lambda arrays: arrays["nodes"]["threshold"].fill(np.nan),
        lambda arrays: arrays["outputs"]["value"].fill(np.nan),
        lambda arrays: arrays.update(shape=np.array([np.inf, 4])),
        lambda arrays: arrays.update(feature_names_in_=np.array(["a"])),
    ],
)
def test_arrays_with_damaged_values_are_refused(damage):
    arrays = ForestClassifier(2).fit(X, LABELS).to_arrays()
    damage(arrays)
    with pytest.raises(InputError, match="arrays"):
        ForestClassifier.from_arrays(arrays)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_file_with_a_flipped_byte_is_refused(save):
    file = io.BytesIO()
    save(file, **ForestClassifier(2, random_state=0).fit(X, LABELS).to_arrays())
    file.getbuffer()[400] ^= 255
    file.seek(0)
    with pytest.raises(InputError, match="arrays"):
        ForestClassifier.from_arrays(np.load(file))
