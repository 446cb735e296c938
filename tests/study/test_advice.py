"""The study under disturbances and with augmentation, and what it then recommends."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import cohen_kappa_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from spy import Spy, Tilt

import polymerid
from polymerid.datasets.simulated import simulate_library
from polymerid.errors import InputError
from polymerid.models.recipes import one_recipe
from polymerid.spectra import Spectra
from polymerid.study import validation
from polymerid.study.recommendations import recipe_table, recommendations
from polymerid.techniques.infrared.disturbances import Fouling

AXIS = np.arange(600.0, 3600, 10)
CLASSES = ["PE", "PP", "PS", "PET", "PA"]
QUICK = {
    "noise_levels": [0, 500],
    "disturbances": ["baseline", "field"],
    "transforms": ["raw", "d1.snv"],
    "models": ["near"],
    "model_steps": {"near": [{"nearest": {"n_neighbors": 1}}], "spy": ["spy.Spy"]},
    "steps": {"mask": {"ranges": []}},
    "resampling": {"repeats": 2, "splits": 2},
    "augmented_copies": 3,
}


def simulated(seed, per_class=8):
    library = simulate_library(per_class, seed, AXIS)
    return library[np.isin(library.labels, CLASSES)]


OURS = simulated(0)


def study(library=OURS, **changes):
    return polymerid.run_study(library, **QUICK | changes)


@dataclass
class Guess(ClassifierMixin, BaseEstimator):
    seed: int = 0

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.random.default_rng(self.seed).choice(self.classes_, len(X))


def sides(tables, split):
    is_test = (tables["folds"][split] == "test").to_numpy()
    return OURS[~is_test], OURS[is_test]


def test_a_disturbed_kappa_is_scikit_learns_on_the_same_splits(monkeypatch):
    monkeypatch.setattr(validation, "DISTURBED_ROWS", 7)
    path = "spy.Tilt"
    tables = study(disturbances=[path], severities={path: [0.05, 0.3]}, transforms="raw")
    assert tables["disturbances"]["severity"].tolist() == [0.05, 0.3]
    for row in tables["disturbances"].itertuples():
        kappas = []
        for train, test in (sides(tables, f"repeat0_fold{fold}") for fold in (0, 1)):
            model = KNeighborsClassifier(1).fit(train.absorbance, train.labels)
            named = model.predict(test.absorbance + row.severity * AXIS / 1000)
            kappas.append(cohen_kappa_score(test.labels, named))
        assert row.kappa == pytest.approx(np.mean(kappas))
        assert row.kappa_low < row.kappa < row.kappa_high


def test_disturbances_add_no_fit_and_change_no_score_under_noise(monkeypatch):
    fits, fit = [], validation.fit
    monkeypatch.setattr(validation, "fit", lambda *given: fits.append(1) or fit(*given))
    without, count = study(disturbances=[]), len(fits)
    disturbed = study()
    assert len(fits) == 2 * count
    assert without["disturbances"].empty
    for name in ("kappa", "scores"):
        assert disturbed[name].equals(without[name])
        assert study(augmentation=["none", "shift"])[name].equals(without[name])


def test_a_disturbed_score_ignores_what_else_is_asked_for():
    whole = study()["disturbances"].query("disturbance == 'field' and transform == 'raw'")
    alone = study(disturbances="field", transforms="raw", noise_levels=100, threads=2)
    pd.testing.assert_frame_equal(alone["disturbances"], whole.reset_index(drop=True))
    assert alone["kappa"]["noise"].tolist() == [100]


def test_nothing_crosses_a_split_even_through_a_disturbance_that_mixes_spectra():
    mixing = FunctionTransformer(lambda values: 0 * values + values.mean(axis=0))
    once = {"repeats": 1, "splits": 1}
    settings = {"models": "spy", "transforms": "raw", "noise_levels": 0, "resampling": once}
    tables = study(disturbances=[mixing], augmentation=[mixing], **settings)
    (train, test), (fitted_on, tested_on) = sides(tables, "repeat0_fold0"), Spy.seen
    assert len(fitted_on) == 4 * len(train)
    assert_allclose(fitted_on[: len(train)], train.absorbance)
    assert_allclose(fitted_on[len(train) :] - train.absorbance.mean(axis=0), 0, atol=1e-5)
    assert_allclose(tested_on - test.absorbance.mean(axis=0), 0, atol=1e-5)


def test_the_saved_recipe_has_the_best_mean_of_noise_and_field():
    tables = study(transforms=["raw", "sg", "sg.d2"])
    in_field = tables["disturbances"].query("disturbance == 'field'")
    noise, field = (t.groupby("transform")["kappa"].mean() for t in (tables["kappa"], in_field))
    chosen = tables["recommendations"].drop_duplicates("purpose").set_index("purpose")
    assert chosen["transform"].to_dict() == {
        "noisy_spectra": noise.idxmax(),
        "real_particles": field.idxmax(),
        "best_model": (noise + field).idxmax(),
    }
    assert noise.idxmax() != field.idxmax()
    assert chosen["kappa"]["best_model"] == pytest.approx((noise + field).max() / 2)


def test_a_flattered_recipe_is_marked_and_only_a_test_library_may_choose_it():
    settings = {
        "transforms": "raw",
        "noise_levels": 0,
        "disturbances": ["baseline", "shift", "field"],
    }
    settings["augmentation"] = ["none", "baseline"]
    tables = study(**settings)
    marked = tables["disturbances"].query("flattered")
    assert set(marked["augmentation"]) == {"baseline"}
    assert set(marked["disturbance"]) == {"baseline", "field"}
    recipes = tables["recipes"].drop(columns="noise_kappa")
    recipes["field_kappa"] = np.where(recipes["flattered"], 0.9, 0.1)
    ranked = recipe_table(recipes[::-1], tables["ranking"], tables["transfer"])
    chosen = recommendations(tables | {"recipes": ranked}, tables["transfer"], {}, {})
    assert chosen["augmentation"].tolist() == ["none"] * 3

    theirs = simulated(1)
    tilted = replace(theirs, absorbance=theirs.absorbance + AXIS / 4000)
    settings["augmentation"] = ["none", Tilt(0.25)]
    assert study(test_library=tilted, **settings)["recipes"]["augmentation"][0] == "spy.Tilt"


@pytest.mark.parametrize("disturbances", [[], ["fouling"]])
def test_a_recipe_is_not_flattered_if_nothing_like_its_copies_tests_it(disturbances):
    settings = {"augmentation": ["none", "shift"], "transforms": "raw", "noise_levels": 0}
    recipes = study(disturbances=disturbances, **settings)["recipes"]
    assert recipes["augmentation"].tolist() == ["none", "shift"]
    assert not recipes["flattered"].any()


def test_a_built_in_disturbance_flatters_however_it_is_given():
    path = "polymerid.techniques.infrared.disturbances.Shift"
    settings = {"disturbances": ["fouling", "shift"], "transforms": "raw", "noise_levels": 0}
    marked = study(augmentation=[Fouling(0.5), path], **settings)["disturbances"].query("flattered")
    assert marked["augmentation"].tolist() == ["fouling"] * 3 + ["shift"] * 3
    assert marked["disturbance"].equals(marked["augmentation"])


def test_the_best_of_many_guesses_is_not_quoted_as_a_score():
    guesses = {f"guess{seed}": [Guess(seed)] for seed in range(20)}
    settings = {"models": list(guesses), "model_steps": guesses, "transforms": "raw"}
    settings |= {"noise_levels": 0, "disturbances": [], "resampling": {"repeats": 1, "splits": 1}}
    best, quoted = [], []
    for seed in range(4):
        theirs = simulated(1)[np.random.default_rng(seed).permutation(40)]
        tables = study(test_library=theirs, **settings)
        best.append(tables["transfer"]["kappa"].max())
        quoted.append(tables["recommendations"].query("purpose == 'best_model'")["kappa"].item())
    assert np.mean(best) > 0.12
    assert np.mean(quoted) < np.mean(best) / 2


def test_a_clear_winner_keeps_its_score_on_the_test_library():
    models = {"near": QUICK["model_steps"]["near"], "guess": [Guess()]}
    settings = {"models": ["guess", "near"], "model_steps": models, "transforms": "snv"}
    tables = study(test_library=simulated(1), disturbances=[], **settings)
    quoted = tables["recommendations"].query("purpose == 'best_model'")
    columns = ["noise", "kappa", "kappa_low", "kappa_high"]
    assert_array_equal(quoted[columns], tables["transfer"].query("model == 'near'")[columns])


def test_each_point_of_a_learning_curve_is_the_study_of_that_share():
    def with_shares(shares):
        return study(resampling=QUICK["resampling"] | {"train_share": shares}, disturbances="shift")

    whole = with_shares([0.75, 0.25])
    curve, columns = whole["learning_curve"], ["transform", "noise", "kappa", "kappa_low"]
    assert curve["training_spectra"].unique().tolist() == [10, 30]
    for share, points in curve.groupby("train_share"):
        alone = with_shares(share)
        assert alone["learning_curve"].empty
        assert_array_equal(points[columns], alone["kappa"][columns])
    assert whole["kappa"].equals(alone["kappa"])
    assert whole["disturbances"].equals(alone["disturbances"])


def test_a_nested_study_may_start_its_curve_at_one_spectrum_a_class():
    resampling = {"repeats": 1, "splits": 1, "nested": True, "train_share": [0.1, 0.5]}
    tables = study(resampling=resampling, transforms="raw", noise_levels=0, disturbances=[])
    assert tables["learning_curve"]["training_spectra"].tolist() == [5, 20]
    assert tables["best"]["nested_kappa"].notna().all()


def test_the_band_that_tells_the_classes_apart_is_the_important_one():
    rng, labels = np.random.default_rng(0), np.repeat(["A", "B"], 12)
    shared, telling = (np.exp(-0.5 * ((AXIS - centre) / 10) ** 2) for centre in (2900, 1250))
    values = 2 * shared + np.outer(labels == "A", telling) + rng.normal(0, 0.01, (24, len(AXIS)))
    library = Spectra(AXIS, values, np.arange(24).astype(str), labels)
    table = study(library, transforms="raw", noise_levels=0, disturbances=[])["importances"]
    assert table.query("importance != 0")["wavenumber"].tolist() == [1250]
    assert table["importance"].max() == 1


@pytest.mark.parametrize("method", ["nearest", "fixed_svm"])
def test_an_augmented_model_is_saved_whole(tmp_path, method):
    settings = {"method": method, "config": {"augmented_copies": 3}, "folds": 0}
    model = polymerid.train(OURS, augmentation=Tilt(0.3), **settings)
    model.save(tmp_path / "tilt.model")
    opened = polymerid.load_model(tmp_path / "tilt.model")  # It needs no `allow_steps`.
    theirs = simulated(1)
    tilted = replace(theirs, absorbance=theirs.absorbance + 0.3 * AXIS / 1000)
    assert polymerid.identify(tilted, model=opened).equals(polymerid.identify(tilted, model=model))
    assert "3 copies of each reference" in opened.classifier.description
    assert len(opened.classifier.references) == len(OURS)
    plain = polymerid.train(OURS, **settings)
    assert not polymerid.identify(tilted, model=plain).equals(
        polymerid.identify(tilted, model=model)
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"disturbances": ["fowling"]}, "'fowling' is not a disturbance.*fouling"),
        ({"augmentation": ["feild"]}, "Config augmentation: 'feild' is not a disturbance"),
        ({"disturbances": ["shift", "shift"]}, "shift is listed twice"),
        ({"disturbances": [{"shift": {"severity": 3}}]}, "Others take only `severities`"),
        ({"severities": {"field": [2]}}, "severities.field.0: 2 is greater"),
        ({"disturbances": [make_pipeline(Tilt(), Tilt())]}, "not a list or a pipeline"),
        ({"disturbances": ["sklearn.svm.SVC"]}, "SVC is not a transformer"),
        ({"disturbances": ["sklearn.decomposition.PCA"]}, "must give a number for each value"),
        ({"resampling": {"method": "kfold", "train_share": [0.2, 0.5]}}, "needs the method half"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(InputError, match=message):
        study(**changes)


@pytest.mark.parametrize(
    ("method", "augmentation", "message"),
    [
        (None, "field", "always trains on disturbed copies"),
        ("nearest", ["field", "shift"], "give one disturbance"),
        (one_recipe("nearest", None, {}), "field", "has its own augmentation"),
    ],
)
def test_train_refuses_an_augmentation_that_it_would_not_use(method, augmentation, message):
    with pytest.raises(InputError, match=message):
        polymerid.train(OURS, method=method, augmentation=augmentation)
