from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import cohen_kappa_score
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from spy import Spy

from polymerid import run_study
from polymerid.config import load_config
from polymerid.datasets.libraries import load_library
from polymerid.datasets.reference import reference_path
from polymerid.datasets.simulated import simulate_library
from polymerid.errors import InputError
from polymerid.evaluation.scores import kappa
from polymerid.evaluation.splits import kfold_splits
from polymerid.models.classifiers import PLSDA, SupportVectorMachine
from polymerid.models.fitting import tuned
from polymerid.models.recipes import recipes_of
from polymerid.models.training_set import Training
from polymerid.spectra import Spectra
from polymerid.study import description, validation
from polymerid.study.library import prepare
from polymerid.study.noise import noise_at, noise_settings

QUICK = {
    "noise_levels": [0, 500],
    "disturbances": [],
    "transforms": ["sg"],
    "models": ["pca_forest"],
    "resampling": {"repeats": 2, "splits": 3},
    "steps": {
        "forest": {"n_estimators": 40},
        "sklearn_forest": {"n_estimators": 15},
        "network": {"effort": 0.05},
    },
}


@pytest.fixture(scope="module")
def spectra():
    library = simulate_library(per_class=8, wavenumbers=np.arange(600.0, 3600, 10))
    return library[np.isin(library.labels, ["PE", "PP", "PS", "PET", "PA"])]


@pytest.fixture(scope="module")
def primpke(data_dir):
    return prepare(load_library("primpke2018"), "primpke2018", {}, grouped=True)


def quick_study(spectra, **changes):
    return run_study(spectra, **(QUICK | changes))


def test_eigenvalues_match_the_reference(primpke):
    ours = description.principal_components(primpke, 15)["eigenvalues"]
    reference = pd.read_csv(reference_path("ftir_pca_eigenvalues.csv"))
    assert_allclose(ours["eigenvalue"], reference["eigenvalue"], rtol=0, atol=6e-8)
    assert_allclose(ours, reference, rtol=0, atol=6e-6)  # Percentages are given to five decimals.


def test_noise_follows_r_on_primpke_and_survives_losing_its_tallest_spectra(primpke):
    def amplitude(absorbance, source):
        return noise_at(500, absorbance, noise_settings(load_config(), source), 0).amplitude

    shorter = primpke.absorbance[np.argsort(primpke.absorbance.max(axis=1))[:-2]]
    assert amplitude(primpke.absorbance, "primpke2018") == pytest.approx(0.1)
    assert amplitude(shorter, "primpke2018") == pytest.approx(0.01)
    assert amplitude(shorter, "mine.csv") == pytest.approx(0.1, rel=0.05)


def test_cells_match_the_independent_implementation(data_dir):
    ours = run_study(
        "primpke2018",
        models="pca_forest",
        disturbances=[],
        transforms=["sg", "norm.d1"],
        noise_levels=[0, 250],
    )["kappa"]
    both = ours.merge(
        pd.read_csv(reference_path("ftir_kappa_independent.csv")), on=["transform", "noise"]
    )
    assert len(both) == 4
    assert_allclose(both["kappa_x"], both["kappa_y"], atol=0.05)


def test_shuffled_labels_give_no_kappa(spectra):
    rng = np.random.default_rng(0)
    shuffles = [replace(spectra, labels=rng.permutation(spectra.labels)) for _ in range(6)]
    assert abs(np.mean([quick_study(s)["kappa"]["kappa"] for s in shuffles])) < 0.08
    assert quick_study(spectra)["kappa"]["kappa"][0] > 0.6


def test_a_test_spectrum_changes_nothing_that_is_fitted(spectra, monkeypatch):
    steps = ["norm", "emsc", {"savgol": {"window": {"grid": [5, 21]}}}]
    config = load_config(
        QUICK | {"transform_steps": {"sg": steps}, "resampling": {"repeats": 1, "splits": 1}}
    )
    library, [recipe] = prepare(spectra, "test", {}, grouped=True), recipes_of(config)
    noise = noise_at(100, library.absorbance, noise_settings(config, None), 0)
    [split] = library.splits(config["resampling"], 0)
    fits, fit = [], validation.fit
    monkeypatch.setattr(validation, "fit", lambda *given: fits.append(fit(*given)) or fits[-1])

    def fitted_after_changing(row):
        absorbance = library.absorbance.copy()
        absorbance[row] = 50 * absorbance[row, ::-1]
        changed = replace(library, absorbance=absorbance)
        validation.evaluate(changed, [recipe], [noise], [0], config["resampling"], 0)
        scores = fits[-1].chain_.transform(library.absorbance)
        return scores.tobytes(), fits[-1].classifier_.predict_proba(scores).tobytes()

    assert fitted_after_changing(split.test[0]) == fitted_after_changing(split.test[1])
    assert fitted_after_changing(split.train[0]) != fitted_after_changing(split.test[1])


def test_a_cell_ignores_the_rest_of_the_grid_and_the_threads(spectra):
    whole = quick_study(spectra, transforms=["norm", "sg"], noise_levels=[500, 0, 10])["scores"]
    alone = quick_study(spectra, noise_levels=[500], threads=3)["scores"]
    cell = whole.query("transform == 'sg' and noise == 500").reset_index(drop=True)
    pd.testing.assert_frame_equal(cell, alone, check_exact=True)
    assert not cell.equals(quick_study(spectra, noise_levels=[500], seed=1)["scores"])


def test_predicting_in_blocks_changes_no_score(spectra, monkeypatch):
    whole = quick_study(spectra, transforms="sg.norm")["scores"]
    monkeypatch.setattr("polymerid.models.fitting.BLOCK_ROWS", 7)
    assert quick_study(spectra, transforms="sg.norm")["scores"].equals(whole)


def test_every_shipped_transform_and_model_learns(spectra):
    config, once = load_config(), {"noise_levels": [0], "resampling": {"repeats": 1, "splits": 1}}
    transforms = quick_study(spectra, transforms=list(config["transform_steps"]), **once)
    models = quick_study(spectra, models=list(config["model_steps"]), **once)
    assert transforms["kappa"]["kappa"].min() > 0.4
    assert models["kappa"]["kappa"].min() > 0.4
    choices = models["scores"].set_index("model")["tuned"]
    assert choices[choices != ""].index.tolist() == ["svm", "plsda"]


def test_tuning_equals_scikit_learns_cross_validation(spectra):
    codes, groups = np.unique(spectra.labels, return_inverse=True)[1], np.arange(40) // 2
    step = {"name": "nearest", "settings": {"n_neighbors": {"grid": [15, 1, 7]}}}
    _, choice, score = tuned(
        [step], Training(None, spectra.absorbance, codes, groups), folds=3, seed=4
    )
    folds = [
        (s.train, s.test) for s in kfold_splits(40, folds=3, seed=4, strata=codes, groups=groups)
    ]
    kappas = {
        k: kappa(
            codes, cross_val_predict(KNeighborsClassifier(k), spectra.absorbance, codes, cv=folds)
        )
        for k in (15, 1, 7)
    }
    assert score == pytest.approx(max(kappas.values()))
    assert choice == f"nearest.n_neighbors={max(kappas, key=kappas.get)}"


def test_the_svm_is_scikit_learns(spectra):
    train, labels, test = spectra.absorbance[::2], spectra.labels[::2], spectra.absorbance[1::2]
    theirs = SVC(C=10, gamma=0.3 / train.var(axis=0).sum()).fit(train, labels)
    assert_array_equal(
        SupportVectorMachine().fit(train, labels).predict(test), theirs.predict(test)
    )


def test_plsda_is_scikit_learns_pls(spectra):
    train, labels, test = spectra.absorbance[::2], spectra.labels[::2], spectra.absorbance[1::2]
    indicators = pd.get_dummies(labels)
    fitted = PLSRegression(3, scale=False).fit(train, indicators).predict(test)
    ours = PLSDA(3).fit(train, labels).predict(test)
    assert_array_equal(ours, indicators.columns[fitted.argmax(axis=1)])


def test_the_nested_estimate_chooses_inside_the_training_part(spectra):
    resampling = QUICK["resampling"] | {"nested": True}
    tables = quick_study(spectra, transforms=["sg", "raw", "snv"], resampling=resampling)
    scores = tables["scores"]
    chosen = scores.loc[scores.groupby(["noise", "repeat", "fold"])["inner_kappa"].idxmax()]
    assert_allclose(tables["best"]["nested_kappa"], chosen.groupby("noise")["kappa"].mean())
    assert_allclose(tables["best"]["kappa"], tables["kappa"].groupby("noise")["kappa"].max())


def test_small_folds_are_scored_on_their_pooled_predictions(spectra):
    leave_one_out = {"method": "kfold", "folds": len(spectra), "repeats": 1}
    tables = quick_study(spectra, models="correlation", resampling=leave_one_out, noise_levels=900)
    pairs, [cell] = tables["confusion"], tables["kappa"].itertuples()
    expected = cohen_kappa_score(pairs["class"], pairs["predicted"], sample_weight=pairs["count"])
    assert cell.kappa == pytest.approx(expected)
    assert 0 < cell.kappa_low < cell.kappa < cell.kappa_high


def test_comparisons_tell_real_differences_from_noise(spectra):
    models = {"again": ["pca", "forest"], "guess": ["sklearn.dummy.DummyClassifier"]}
    table = quick_study(
        spectra, models=["pca_forest", *models], model_steps=models, noise_levels=[0]
    )["comparisons"]
    assert len(table) == 2
    assert_allclose(table["kappa"] - table["other_kappa"], table["difference"])
    assert_array_equal(table["within_noise"], table["other_model"] != "guess")


@pytest.mark.parametrize("kind", ["jitter", "gaussian", "drift"])
@pytest.mark.parametrize("applied_to", ["both", "test"])
def test_noise_goes_where_it_is_asked_for(spectra, kind, applied_to):
    quick_study(
        spectra,
        models="recorder",
        model_steps={"recorder": ["spy.Spy"]},
        transforms="raw",
        noise={"kind": kind, "applied_to": applied_to},
        noise_levels=[100],
    )
    clean = [np.isin(part[:, 0], spectra.absorbance[:, 0]).all() for part in Spy.seen]
    assert clean == [applied_to == "test", False]


def test_replicates_duplicates_and_small_classes():
    absorbance = np.random.default_rng(0).random((9, 50))
    absorbance[3], absorbance[5], absorbance[0, :2] = (
        2 * absorbance[2],
        absorbance[4] ** 1.05,
        np.nan,
    )
    labels, samples = list("AAAAbbcCD"), list("112345678")
    spectra = Spectra(np.arange(1000.0, 1050), absorbance, list("abcdefghi"), labels, samples)
    library = prepare(spectra[:6], "mine", {}, grouped=True)
    assert library.groups.tolist() == [0, 0, 1, 1, 2, 3]
    assert len(library.wavenumbers) == 48
    close = description.near_duplicates(library, 0.9995)
    assert close[["id", "other_id"]].to_numpy().tolist() == [["e", "f"]]

    library = prepare(spectra[[0, 1, 2, 3, 4, 5, 6, 8]], "mine", {"B": ["B", "c"]}, grouped=False)
    assert library.classes.tolist() == ["A", "B", "D"]
    assert "split: D. They stay in training" in library.notes[-1]
    with pytest.raises(InputError, match="'E' is not a class of mine"):
        prepare(spectra, "mine", {"B": ["E"]}, grouped=True)
    with pytest.raises(InputError, match="mine: the study needs two classes"):
        prepare(spectra[:4], "mine", {}, grouped=True)


@pytest.mark.parametrize(
    "export",
    [lambda a: a.round(3), lambda a: a / a.max(axis=1, keepdims=True)],
    ids=["rounded", "rescaled"],
)
def test_a_spectrum_is_never_scored_by_its_own_export(spectra, export):
    labels = np.random.default_rng(0).permutation(spectra.labels)
    values = np.vstack([spectra.absorbance, export(spectra.absorbance)])
    twice = Spectra(spectra.wavenumbers, values, list(map(str, range(80))), np.tile(labels, 2))
    assert_array_equal(*np.split(prepare(twice, "mine", {}, grouped=False).groups, 2))
    scores = quick_study(twice, models=["correlation"], noise_levels=[0])["scores"]
    assert scores["kappa"].mean() < 0.15
