from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import polymerid
from polymerid.errors import InputError
from polymerid.identification import training
from polymerid.io import write_spectra
from polymerid.models.teaching import TaughtClassifier
from polymerid.spectra import Spectra, concatenate
from polymerid.techniques.infrared.grid import AXIS


def band(centre, width):
    return np.exp(-0.5 * ((AXIS - centre) / width) ** 2)


def with_bands(spectra, bands, label=None):
    labels = spectra.labels if label is None else [label] * len(spectra)
    return replace(spectra, absorbance=spectra.absorbance + bands, labels=labels)


@pytest.fixture(autouse=True)
def _quick_default(monkeypatch, network_model):
    monkeypatch.setattr(training, "built_in_model", lambda *_: network_model)


@pytest.fixture(scope="module")
def paint(unseen):
    """Close enough to polystyrene to pass for it."""
    return with_bands(unseen("PS"), 0.5 * band(1180, 14) + 0.4 * band(980, 12), "paint")


def test_a_new_class_is_learnt_and_nothing_else_changes(paint, unseen, network_model):
    model = polymerid.train(["default", paint[:4]], plastic=["paint"], folds=0)
    assert "PS" in set(polymerid.identify(paint[4:], network_model)["polymer"])
    table = polymerid.identify(paint[4:], model)
    assert (table[["polymer", "material"]] == ["paint", "plastic"]).all(axis=None)
    assert table["flags"].str.contains("taught").all()
    others = unseen(*network_model.materials)
    before, after = network_model.classifier.match(others), model.classifier.match(others)
    assert (after.polymer == before.polymer).all()
    assert (after.confidence == before.confidence).all()


def test_examples_win_over_a_flag_only_close_to_them(unseen, network_model):
    lubricated = with_bands(unseen("PE"), 0.3 * band(1540, 9) + 0.3 * band(1080, 30))
    soap = with_bands(unseen("PE"), 1.2 * band(1575, 7) + 1.2 * band(1540, 7) + band(1430, 15))
    flagged = lubricated[network_model.classifier.match(lubricated).flags["stearate"]]
    assert len(flagged) > 5
    classifier = polymerid.train(["default", flagged[:3]], folds=0).classifier
    assert set(classifier.match(flagged).polymer) == {"PE"}
    assert "PE" not in classifier.match(soap).polymer
    assert set(classifier.match(flagged.on_axis(AXIS[AXIS > 1500])).polymer) == {"unknown"}


def test_polymers_are_told_apart_under_a_strong_filter(unseen, network_model):
    membrane = 9 * unseen("CA").absorbance[0] + 6 * band(1650, 15) + 6 * band(1280, 12)
    spectra = with_bands(unseen("PE", "PP"), membrane)
    assert (network_model.classifier.match(spectra).polymer == spectra.labels).mean() < 0.5
    model = polymerid.train(["default", spectra[::2]], folds=0)
    assert polymerid.evaluate(spectra[1::2], model).scores["accuracy"] == 1


def test_the_command_reports_the_changes(paint, unseen, write_library, run_command, tmp_path):
    own = concatenate([paint, replace(unseen("PE"), labels=["pe"] * 8)])
    path = write_library(tmp_path / "own.csv", own.on_axis(np.arange(600.0, 3701, 4)))
    status, printed = run_command("train", path, "--with-default", "--out", tmp_path / "my.model")
    model = polymerid.load_model(tmp_path / "my.model")
    assert (status, model.name, model.quality["spectra"]) == (0, "default+own", 16)
    assert "references, 0 changed their name" in printed
    assert ["paint", "PS", "paint"] in [line.split()[:3] for line in printed.splitlines()]
    assert model.changes.groupby("after")["count"].sum().to_dict() == {"PE": 8, "paint": 8}


def test_a_taught_model_is_stored_whole(paint, tmp_path):
    model = polymerid.train(["default", paint[:4]], folds=0)
    model.save(tmp_path / "my.model")
    assert polymerid.identify(paint, tmp_path / "my.model").equals(polymerid.identify(paint, model))
    arrays = model.classifier.to_arrays()
    with pytest.raises(InputError, match="damaged"):
        TaughtClassifier.from_arrays(arrays | {"taught_weights": arrays["taught_weights"][:, 1:]})


def test_a_stored_taught_model_keeps_its_answers():
    """Written when teaching was new. Never write it again."""
    classifier = polymerid.load_model(Path(__file__).with_name("simulated-taught.model")).classifier
    pet, paint = classifier.references.absorbance[-2:]
    share = np.array([[0.1], [0.26], [0.28], [0.6]])
    found = classifier.match(Spectra(AXIS, (1 - share) * pet / pet.max() + share * paint, range(4)))
    assert found.best_match.tolist() == ["PET", "PET", "paint", "paint"]
    assert found.confidence == pytest.approx([0.9693, 0.9643, 0.5377, 0.959], abs=2e-3)


def test_reviewed_particles_add_up_in_the_laboratorys_model(
    paint, unseen, network_model, run_command, tmp_path
):
    def survey(name, spectra, reviewed):
        write_spectra(replace(spectra, ids=np.arange(len(spectra))), tmp_path / f"{name}.csv")
        results = polymerid.analyse(
            tmp_path / f"{name}.csv", tmp_path / name, network_model, write=False
        )
        with pytest.raises(InputError, match="no confirmed or renamed particle"):
            polymerid.train(results.folder, teach=network_model)
        ids = results.particles["id"]
        rows = {"id": ids[: len(reviewed)], "polymer": reviewed, "counts as": "plastic"}
        return results.corrected(pd.DataFrame(rows)).folder

    network_model.save(model := tmp_path / "lab.model")
    may = survey("may", paint, ["paint"] * 4 + ["excluded"])
    status, printed = run_command("train", may, "--teach", model, "--out", model, "--folds", 0)
    assert status == 0
    assert f"would rename {len(paint) - 5} of the particles" in printed
    june = survey("june", concatenate([paint[:1], unseen("PE")]), ["varnish", "PE", "unknown"])
    taught = polymerid.train(june, teach=model, folds=0)
    assert sorted(taught.classifier.examples_.labels) == [
        "PE",
        "paint",
        "paint",
        "paint",
        "varnish",
    ]
    assert taught.materials["paint"] == taught.materials["varnish"] == "plastic"
    assert taught.name == f"{network_model.name}+may+june"


def test_a_review_gives_an_unassigned_class_its_material(paint, network_model):
    first = polymerid.train(paint[:2], teach=network_model, folds=0)
    assert first.materials["paint"] == "unassigned"
    reviewed = {"paint": "plastic", "PE": "natural"}
    second = training.train(paint[2:], teach=first, known=reviewed, folds=0)
    assert second.materials["paint"] == second.materials["PE"] == "plastic"
