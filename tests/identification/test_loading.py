import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from polymerid.datasets import registry
from polymerid.errors import DataUnavailableError, InputError
from polymerid.identification import built_in
from polymerid.identification.loading import load_model


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("POLYMERID_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def trainings(cache, small_model, monkeypatch):
    """The built-in models that get trained. Each comes out as the small model."""
    names = []

    def train(name, classifier):
        names.append(name)
        time.sleep(0.05)  # Long enough for another thread to ask for the model too.
        return small_model

    monkeypatch.setattr(built_in, "train_built_in", train)
    return names


def test_the_default_is_trained_once_and_again_when_its_library_changes(trainings, monkeypatch):
    load_model()
    load_model()
    assert trainings == ["default"]
    monkeypatch.setattr(registry, "checksum", lambda name: "another")
    load_model()
    load_model(method="correlation")
    assert trainings == ["default"] * 3


def test_an_upgrade_trains_again_only_if_the_training_changed(trainings, monkeypatch):
    load_model()
    monkeypatch.setattr(built_in, "__version__", "99")
    load_model()
    assert len(trainings) == 1
    monkeypatch.setattr(built_in, "TRAINING_VERSION", built_in.TRAINING_VERSION + 1)
    load_model()
    assert len(trainings) == 2


def test_a_damaged_cache_mends_itself(trainings, cache):
    load_model()
    next(cache.rglob("*.model")).write_bytes(b"PK")
    load_model()
    load_model()
    assert len(trainings) == 2


def test_first_runs_at_once_train_one_model(trainings, cache):
    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(load_model, [None] * 6))
    assert trainings == ["default"]
    (path,) = cache.rglob("*.model")
    assert len(load_model(path).materials) == 5


def test_a_cache_that_cannot_be_written_does_not_stop_the_run(trainings, cache, caplog):
    cache.write_text("a file in the way")
    assert load_model().materials
    assert "could not be cached" in caplog.text


def test_without_the_library_it_says_what_to_do(cache, tmp_path, monkeypatch):
    monkeypatch.delenv("POLYMERID_DATA", raising=False)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DataUnavailableError, match=r"polymerid data fetch.*--model simulated"):
        load_model()


def test_the_default_records_its_libraries(cache, data_dir):
    model = load_model(method="correlation")
    assert model.name == "default"
    assert dict(model.libraries) == {"openspecy2021": registry.checksum("openspecy2021")}
    assert "unassigned" not in model.materials.values()


def test_wrong_names_are_refused(model_file):
    with pytest.raises(InputError, match="no model file simualted"):
        load_model("simualted")
    with pytest.raises(InputError, match="no method 'forest'"):
        load_model("simulated", "forest")
    with pytest.raises(InputError, match="not trained for the method network"):
        load_model(model_file, "network")
