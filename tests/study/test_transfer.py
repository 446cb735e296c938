from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import cohen_kappa_score
from sklearn.neighbors import KNeighborsClassifier
from spy import Spy

from polymerid import run_study
from polymerid.datasets.simulated import simulate_library
from polymerid.errors import InputError
from polymerid.spectra import concatenate
from polymerid.study.library import prepare
from polymerid.study.transfer import match

AXIS = np.arange(600.0, 3600, 10)
QUICK = {
    "noise_levels": [0],
    "disturbances": [],
    "transforms": ["raw"],
    "models": ["near"],
    "model_steps": {"near": [{"nearest": {"n_neighbors": 1}}], "spy": ["spy.Spy"]},
    "steps": {"mask": {"ranges": []}},
    "resampling": {"repeats": 2, "splits": 1},
}


def simulated(seed, classes, axis=AXIS):
    library = simulate_library(5, seed, axis)
    return library[np.isin(library.labels, classes)]


OURS = simulated(0, ["PE", "PP", "EVA", "PET", "PA"])
THEIRS = simulated(1, ["PE", "PP", "EVA", "PET", "PVC"])


def study(test, **changes):
    return run_study(OURS, test_library=test, **QUICK | changes)


def test_threads_change_no_score():
    noisy = {"noise_levels": [500], "resampling": {"repeats": 3, "splits": 1}}
    assert study(THEIRS, threads=2, **noisy)["transfer"].equals(study(THEIRS, **noisy)["transfer"])


def test_scores_are_scikit_learns_on_the_shared_classes_and_range():
    inside = (AXIS >= 900) & (AXIS <= 2000)
    cropped = replace(THEIRS.on_axis(AXIS[inside]), labels=list(map(str.lower, THEIRS.labels)))
    [row] = study({"path": cropped, "name": "theirs"})["transfer"].itertuples()
    shared = THEIRS[THEIRS.labels != "PVC"]
    model = KNeighborsClassifier(1).fit(OURS.absorbance[:, inside], OURS.labels)
    predicted = model.predict(shared.absorbance[:, inside])
    assert row.test_library == "theirs"
    assert row.accuracy == np.mean(predicted == shared.labels) < 1
    assert row.kappa == pytest.approx(cohen_kappa_score(shared.labels, predicted))
    assert row.kappa_low < row.kappa < row.kappa_high


def test_training_ignores_the_test_library_whose_noise_follows_its_own_scale():
    shared = THEIRS[THEIRS.labels != "PVC"]
    seen = []
    for scale in (1, 50):
        test = replace(shared, absorbance=scale * shared.absorbance)
        notes = study(test, models="spy", noise_levels=500)["test_libraries"]["notes"][0]
        assert ("times as high" in notes) == (scale > 1)
        seen.append((Spy.seen[0], Spy.seen[1] / scale))
    assert np.array_equal(seen[0][0], seen[1][0])
    assert_allclose(seen[0][1], seen[1][1])
    assert np.abs(seen[0][1] - shared.absorbance).max() > 0.05


def test_copies_of_the_library_are_left_out_and_replicates_count_once():
    copies = replace(OURS[:7], absorbance=(3 * OURS.absorbance[:7]).round(4))
    replicates = replace(THEIRS[np.tile(np.arange(25), 3)], groups=np.tile(np.arange(25), 3))
    tables = study([THEIRS, concatenate([copies, THEIRS]), replicates])
    scores = tables["transfer"][["kappa", "kappa_low", "kappa_high"]]
    assert_allclose(scores, scores.iloc[[0, 0, 0]])
    assert "library's spectra were left out: 7." in tables["test_libraries"]["notes"][1]


def test_merged_classes_hold_for_the_test_library_too():
    theirs = replace(THEIRS, labels=np.where(THEIRS.labels == "PET", "polyester", THEIRS.labels))
    merges = {"OLEFIN": ["PE", "PP", "EVA"], "OTHER": ["PA"]}
    entry = {"path": theirs, "merge_classes": {"PET": ["polyester"]}}
    tables = study(entry, merge_classes=merges)
    assert "in the classes OLEFIN, PET." in tables["test_libraries"]["notes"][0]
    assert tables["transfer"]["kappa"][0] > 0.8


@pytest.mark.parametrize(
    ("source", "scored"),
    [("primpke2018", ["NATURAL", "NATURAL", "PE", "PET", "PP"]), ("mine.csv", None)],
)
def test_only_primpke2018s_own_class_names_are_translated(source, scored):
    def renamed(spectra, **names):
        return replace(spectra, labels=pd.Series(spectra.labels).replace(names))

    library = prepare(renamed(OURS, PET="PES", PA="FUR", EVA="FIBRE"), "ours", {}, True)
    test = renamed(THEIRS, EVA="Cellulose")
    matched = match(library, test, "theirs", {}, {}, [source, None], True)
    assert matched.classes.tolist() == (scored or library.classes.tolist())
    assert len(matched.ids) == (20 if scored else 10)


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        (THEIRS[np.isin(THEIRS.labels, ["PE", "PVC"])], "this has PE, PVC. Give them the same"),
        (simulated(1, ["PE", "PP"], np.arange(3500.0, 4000, 2)), "only 10 of the library's"),
        (replace(THEIRS, labels=None), "needs each spectrum's class"),
        (OURS, "25 of its spectra are copies"),
    ],
)
def test_a_test_library_that_cannot_be_scored_is_refused(test, cause):
    with pytest.raises(InputError, match=f"test library 1: .*{cause}"):
        study(test)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"path": THEIRS, "lable_column": "kind"}, "Did you mean 'label_column'"),
        ({"name": "theirs"}, "Spectra are a path"),
    ],
)
def test_a_test_librarys_options_are_checked_as_in_a_config(entry, cause):
    with pytest.raises(InputError, match=cause):
        study((THEIRS, entry))
