"""Models of the study, trained, saved and used at the bench."""

import json
import sys
import zipfile
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from polymerid import evaluate, identify, load_model, run_study, train
from polymerid.config import load_config
from polymerid.datasets.bands import render_component
from polymerid.datasets.simulated import simulate_library
from polymerid.errors import InputError
from polymerid.models.classifiers import SupportVectorMachine
from polymerid.models.recipes import BUILT_IN, recipes_of
from polymerid.preprocessing import PCA, SNV, Chain, SavitzkyGolay
from polymerid.spectra import Spectra

SMALL = {"n_estimators": 20}
QUICK = {"steps": {"forest": SMALL, "sklearn_forest": SMALL, "network": {"effort": 0.02}}}
# Written when format 2 was new, from simulated spectra. Never write them again.
STORED = Path(__file__).with_name("format-2")


@pytest.fixture(scope="module")
def particles(small_library):
    """Other samples of the library's classes, in other steps and on a narrower axis."""
    spectra = simulate_library(per_class=6, seed=2, wavenumbers=np.arange(701.0, 3400, 3))
    return spectra[np.isin(spectra.labels, small_library.labels)]


@pytest.fixture(scope="module")
def forest(small_library):
    """A recipe that learns absolute heights."""
    return train(small_library, method="pca_forest", transform="sg", config=QUICK, folds=0)


def reopened(model, tmp_path, **options):
    model.save(tmp_path / "saved.model")
    return load_model(tmp_path / "saved.model", **options)


def assert_same_answers(first, second, spectra):
    pd.testing.assert_frame_equal(identify(spectra, first), identify(spectra, second), atol=1e-9)


@pytest.mark.parametrize(
    ("method", "transform"),
    [
        ("forest", "emsc"),
        ("sklearn_forest", "sg.norm.d1"),
        ("svm", "sg.snv"),
        ("plsda", "raw.d1"),
        ("nearest", ["baseline", "gaussian", "select", "minmax", "vector"]),
        ("robust", None),
    ],
)
def test_a_saved_model_gives_the_fitted_ones_answers(
    small_library, particles, tmp_path, method, transform
):
    model = train(small_library, method=method, transform=transform, config=QUICK, folds=0)
    saved = reopened(model, tmp_path)
    assert_same_answers(model, saved, particles)
    assert evaluate(particles, saved).scores["accuracy"] >= 0.8
    saved.save(tmp_path / "again.model")
    assert (tmp_path / "again.model").read_bytes() == (tmp_path / "saved.model").read_bytes()


def test_stored_models_of_format_2_give_their_answers():
    spectra = Spectra(**np.load(STORED.with_name("format-1") / "simulated-spectra.npz"))
    steps = set()
    for name, expected in pd.read_csv(STORED / "answers.csv").groupby("model"):
        model = load_model(STORED / f"simulated-{name}.model")
        found = model.classifier.match(spectra)
        assert list(found.best_match) == list(expected["best_match"])
        assert found.confidence == pytest.approx(expected["confidence"], abs=1e-3)
        steps |= set(model.settings["steps"])
    assert steps == set(BUILT_IN) - {"network", "root"}


@pytest.mark.parametrize("classes", [2, 7])
def test_the_svms_votes_are_scikit_learns_even_in_a_tie(classes):
    rng = np.random.default_rng(0)
    values, labels, new = rng.random((60, 3)), rng.integers(classes, size=60), rng.random((500, 3))
    theirs = SVC(C=10, gamma=0.3 / values.var(axis=0).sum()).fit(values, labels)
    assert (SupportVectorMachine().fit(values, labels).predict(new) == theirs.predict(new)).all()


def test_the_best_match_is_the_recipes_own(small_library, particles):
    steps = [SavitzkyGolay(), SNV(), LogisticRegression()]
    particles = simulate_library(2, 3, small_library.wavenumbers)  # Most are of other classes.
    theirs = make_pipeline(*steps).fit(small_library.absorbance, small_library.labels)
    model = train(small_library, method=steps, config={"steps": {"mask": {"ranges": []}}}, folds=0)
    assert list(identify(particles, model)["best_match"]) == list(
        theirs.predict(particles.absorbance)
    )


def test_scale_offset_and_gaps_do_not_matter(forest, particles):
    expected = forest.classifier.match(particles)
    scaled = forest.classifier.match(replace(particles, absorbance=particles.absorbance * 300 + 5))
    assert scaled.confidence == pytest.approx(expected.confidence, abs=1e-3)
    axis = particles.wavenumbers
    found = forest.classifier.match(
        particles.on_axis(axis[(axis > 1000) & (abs(axis - 2200) > 300)])
    )
    assert (found.polymer == particles.labels).mean() >= 0.7
    assert set(forest.classifier.match(particles.on_axis(axis[axis > 2000])).polymer) == {"unknown"}


def test_what_is_unlike_the_library_is_unknown(forest):
    polymers = simulate_library(3, 2, axis := np.arange(600.0, 3700, 4))
    rows = [
        *polymers[np.isin(polymers.labels, ["PTFE", "POM", "SILICONE", "PA", "PVC"])].absorbance,
        *(render_component(name, axis) for name in ("clay", "calcium_carbonate", "water")),
        *np.random.default_rng(0).normal(size=(20, len(axis))).cumsum(axis=1),
        *(np.zeros(len(axis)), np.full(len(axis), np.nan), np.full(len(axis), np.inf)),
    ]
    found = forest.classifier.match(Spectra(axis, rows, np.arange(len(rows))))
    assert set(found.polymer) == {"unknown"}
    assert np.isfinite(found.ranked_probability).all()


def test_the_confidence_follows_the_held_out_accuracy(small_library, particles):
    labels = np.random.default_rng(0).permutation(small_library.labels)
    for library, low, high in (
        (small_library, 0.85, 1),
        (replace(small_library, labels=labels), 0, 0.4),
    ):
        model = train(library, method="nearest", folds=0)
        assert low < np.median(model.classifier.match(particles).confidence) < high


def test_a_library_too_small_to_calibrate_gives_r(small_library, particles, caplog):
    found = train(small_library[::6], method="svm", transform="snv").classifier.match(particles)
    named = found.polymer != "unknown"
    assert named.any()
    assert found.confidence[named] == pytest.approx(found.match_score[named])
    assert "No class has two independent samples" in caplog.text


def test_a_step_by_import_path_runs_only_if_allowed(
    small_library, write_library, run_command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("our_lab.py").write_text("from sklearn.ensemble import ExtraTreesClassifier as Trees\n")
    Path("mine.yaml").write_text("model_steps: {ours: [snv, our_lab.Trees: {n_estimators: 5}]}")
    path = write_library(tmp_path / "harbour.csv", small_library)
    options = ["--configfile=mine.yaml", "--method=ours", "--folds=0", "--out=my.model"]
    assert run_command("train", path, *options)[0] == 0
    del sys.modules["our_lab"]
    for command in (["evaluate", path], ["identify", path, "--out=out"]):
        status, printed = run_command(*command, "--model=my.model", "--allow-step=our_lab")
        assert (status, "our_lab" in sys.modules) == (1, False)
        assert "my.model needs code" in printed
        assert "--allow-step our_lab.Trees" in printed
    assert run_command(*command, "--model=my.model", "--allow-step=our_lab.Trees")[0] == 0

    sys.modules["our_lab"].Trees = RandomForestClassifier
    with pytest.raises(InputError, match=r"my\.model cannot be used here.*other answers"):
        load_model("my.model", allow_steps=["our_lab.Trees"])
    del sys.modules["our_lab"]


def with_first_step(model, path, name, settings):
    """Save the model with another first step, as a hostile file might have."""
    model.save(path)
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    manifest = json.loads(members["model.json"])
    manifest["classifier"]["recipe"]["steps"][0] = {"name": name, "settings": settings}
    members |= {"model.json": json.dumps(manifest), "probe_scores.npy": members["weights.npy"]}
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return path


def test_a_file_cannot_call_a_function_even_if_allowed(forest, tmp_path):
    made = tmp_path / "made"
    path = with_first_step(forest, tmp_path / "odd.model", "os.mkdir", {"path": str(made)})
    with pytest.raises(InputError, match=r"os\.mkdir is not a class"):
        load_model(path, allow_steps=["os.mkdir"])
    assert not made.exists()


def test_a_file_cannot_write_the_command_that_its_refusal_suggests(forest, tmp_path):
    path = with_first_step(forest, tmp_path / "odd.model", "a.b; echo hello", {})
    with pytest.raises(InputError, match="is damaged") as refusal:
        load_model(path)
    assert "hello" not in str(refusal.value)


def test_a_class_of_the_notebook_itself_can_be_saved(
    small_library, particles, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, "__main__", notebook := ModuleType("__main__"))
    notebook.Mine = type("Mine", (SVC,), {"__module__": "__main__"})
    model = train(small_library, method=notebook.Mine(), folds=0)
    assert_same_answers(model, reopened(model, tmp_path, allow_steps=["__main__.Mine"]), particles)


def test_a_misspelt_option_is_not_ignored(small_library, forest):
    with pytest.raises(TypeError, match="transfrom"):
        train("default", method="nearest", transfrom="sg")
    with pytest.raises(TypeError, match="treshold"):
        evaluate(small_library, forest, treshold=0.9)


def test_a_notebook_needs_no_files(small_library, particles, tmp_path):
    frame = pd.DataFrame(small_library.absorbance, columns=small_library.wavenumbers)
    frame = frame.assign(polymer=small_library.labels)
    smooth, steps = Chain([SavitzkyGolay(5)]), [PCA(), make_pipeline(StandardScaler(), SVC(C=3))]
    model = train(frame, method=steps, transform=smooth, folds=0)
    assert list(identify(frame, model)["best_match"]) == list(small_library.labels)
    allowed = ["sklearn.preprocessing.StandardScaler", "sklearn.svm.SVC"]
    assert model.settings["steps"] == ["savgol", "mask", "pca", *allowed]
    assert_same_answers(model, reopened(model, tmp_path, allow_steps=allowed), particles)

    once = {
        "models": ["m"],
        "transforms": ["t"],
        "noise_levels": [100],
        "resampling": {"repeats": 1},
    }
    ours = run_study(frame, model_steps={"m": steps}, transform_steps={"t": smooth}, **once)
    by_name = {"m": ["pca", allowed[0], {allowed[1]: {"C": 3}}]}, {"t": [{"savgol": {"window": 5}}]}
    theirs = run_study(small_library, model_steps=by_name[0], transform_steps=by_name[1], **once)
    pd.testing.assert_frame_equal(ours["scores"], theirs["scores"])


def test_a_model_that_a_file_cannot_hold_says_so(small_library, tmp_path):
    model = train(small_library, method=[FunctionTransformer(np.abs), "nearest"], folds=0)
    with pytest.raises(InputError, match="cannot be saved"):
        model.save(tmp_path / "my.model")
    assert not list(tmp_path.iterdir())


def test_a_recipe_of_the_study_can_be_trained_as_it_is(small_library, particles, tmp_path):
    settings = QUICK | {"models": ["correlation", "network"], "transforms": ["sg"]}
    nearest, network = recipes_of(load_config(settings))
    model = train(small_library, method=nearest, name="simulated", folds=0)
    assert (model.is_simulated, model.classifier.method) == (True, "nearest")
    assert load_model(model, "correlation").classifier.method == "correlation"
    model = train(small_library, method=network, folds=0)
    assert_same_answers(model, reopened(model, tmp_path), particles)


def test_a_network_after_a_transform_is_saved_too(small_library, particles, tmp_path):
    pair = small_library[[0, 6]]  # Too few to calibrate, which would take five more fits.
    model = train(pair, method="network", transform="sg", config=QUICK)
    assert_same_answers(model, reopened(model, tmp_path), particles)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "svn"}, "Did you mean 'svm'"),
        ({"method": "svm", "transform": "sgg"}, "Did you mean 'sg'"),
        ({"method": "correlation", "transform": "sg"}, "use the method `nearest`"),
        ({"method": SVC}, r"write SVC\(\)"),
        ({"config": {"seed": 1}}, "Choose one with --method"),
        ({"config": "absent.yaml"}, r"absent\.yaml cannot be read"),
    ],
)
def test_mistakes_are_named(small_library, options, message):
    with pytest.raises(InputError, match=message):
        train(small_library, **options)
