from pathlib import Path

import numpy as np
import pytest

from polymerid import evaluate, load_library, load_model, run_study, train
from polymerid.config import load_config
from polymerid.datasets.simulated import simulate_library
from polymerid.errors import InputError
from polymerid.io import write_spectra
from polymerid.study import api
from polymerid.workflow.identify_plan import IdentifyPlan
from polymerid.workflow.libraries import library_entries

QUICK = {"method": "correlation", "folds": 0}


@pytest.fixture(autouse=True)
def own_libraries(tmp_path, monkeypatch):
    """The working folder has a library of six spectra under each built-in name."""
    monkeypatch.chdir(tmp_path)
    spectra = simulate_library(per_class=3, wavenumbers=np.arange(600.0, 3700, 16))[:6]
    for name in ("default", "simulated", "fastex", "primpke2018"):
        write_spectra(spectra, tmp_path / name / "spectra.csv")


@pytest.mark.parametrize(
    ("use", "name"),
    [
        (load_library, "fastex"),
        (load_library, "simulated"),
        (evaluate, "fastex"),
        (run_study, "primpke2018"),
        (train, "default"),
        (train, "simulated"),
        (lambda name: library_entries(load_config({"library": name})), "simulated"),
    ],
)
def test_a_name_with_two_meanings_is_refused(use, name):
    with pytest.raises(InputError, match=rf"Write \./{name} for yours, or builtin:{name} "):
        use(name)


def test_either_meaning_can_be_chosen():
    assert len(load_library("./simulated")) == len(load_library(Path("simulated"))) == 6
    assert len(load_library("builtin:simulated")) == len(simulate_library())
    with pytest.raises(InputError, match="builtin:mine is not built in"):
        load_library("builtin:mine")
    for written, source in (("./fastex", "./fastex"), ("builtin:fastex", "fastex")):
        assert library_entries(load_config({"library": written}))["fastex"].source == source


def test_a_local_library_is_not_taken_for_simulated():
    model = train("./simulated", **QUICK)
    assert (model.name, model.is_simulated) == ("./simulated", False)
    assert train("builtin:simulated", **QUICK).is_simulated


def test_only_a_file_can_be_meant_as_a_model(tmp_path, monkeypatch):
    assert load_model("simulated", "correlation").is_simulated
    train(Path("default"), **QUICK).save("fastex/simulated")
    monkeypatch.chdir("fastex")
    for use in (
        load_model,
        lambda name: IdentifyPlan({"identify": {"folders": [], "model": name}}),
    ):
        with pytest.raises(InputError, match="both built in and a file"):
            use("simulated")
    assert load_model("./simulated").name == "./default"
    assert load_model("builtin:simulated", "correlation").is_simulated


def test_the_default_study_and_model_ignore_the_working_folder(monkeypatch):
    entries = library_entries(load_config())
    assert [entry.source for entry in entries.values()] == ["primpke2018", "simulated"]
    assert entries["simulated"].checksum == "simulated"
    monkeypatch.chdir("fastex")
    Path("default").touch()
    assert "openspecy2021" in IdentifyPlan(load_config()).datasets


def test_the_data_folder_is_no_second_meaning(data_dir, monkeypatch):
    monkeypatch.chdir(data_dir)
    assert len(load_library("primpke2018")) == 142


def test_a_users_primpke2018_does_not_get_the_published_noise_rule(monkeypatch):
    scales, noise_at = [], api.noise_at
    monkeypatch.setattr(api, "noise_at", lambda *a: scales.append(a[2]["scale"]) or noise_at(*a))
    run_study(Path("primpke2018"), noise_levels=[100], transforms=["raw"], models=["correlation"])
    assert scales == ["peak_height", "peak_height"]  # For the levels 0 and 100.
