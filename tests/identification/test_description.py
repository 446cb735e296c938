import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from polymerid.classes import CLASSES, UNKNOWN
from polymerid.datasets import registry
from polymerid.datasets.names import PUBLISHED
from polymerid.identification.card import Library
from polymerid.identification.class_names import INCLUDES, LONG_NAMES, spelt_out
from polymerid.identification.description import model_facts
from polymerid.identification.loading import load_model
from polymerid.identification.methods import unfitted
from polymerid.identification.model import Model
from polymerid.models.calibration import Calibration
from polymerid.techniques import INFRARED
from polymerid.techniques.infrared.grid import AXIS
from polymerid.techniques.vetoes import NarrowRange

HERE = Path(__file__).parent


def text(model):
    return " ".join(model_facts(model)["sentences"])


def flags_named(model):
    return set(re.findall(r"\((\w+)\)", " ".join(model_facts(model)["unknown_rules"])))


@pytest.mark.parametrize("path", sorted(HERE.rglob("*.model")), ids=lambda path: path.stem)
def test_every_stored_model_has_facts_that_json_keeps(path):
    model = load_model(path, threshold=0.8125)
    facts = model_facts(model)
    assert json.loads(json.dumps(facts)) == facts
    assert "under 0.8125." in facts["unknown_rules"][0]
    assert ("simulated library" in facts["sentences"][0]) == model.is_simulated


def test_the_rules_name_the_flags_that_the_model_can_raise(network_model, unseen):
    always = {"narrow_range", "no_signal", "stearate"}
    assert flags_named(load_model(HERE / "simulated-format-1.model")) == always
    assert flags_named(network_model) == always | {"short_chain"}
    classifier = unfitted("correlation").fit_library(unseen("PE", "PTFE"))
    model = Model("two", classifier, (), {}, {}).on_filter(unseen("CA"))
    assert flags_named(model) == model.match(unseen("PE"))[1].flags.keys()


def test_r_is_never_called_a_confidence(network_model):
    uncalibrated = load_model(HERE / "format-2/simulated-svm.model")
    assert model_facts(uncalibrated)["score_name"] == "confidence"
    uncalibrated.classifier.calibration_ = Calibration()
    for model in (load_model(network_model, "correlation"), uncalibrated):
        assert model_facts(model)["score_name"] == "correlation r"
        assert "confidence" not in text(model)


def test_the_range_is_what_library_and_empty_filter_both_cover(unseen):
    def cut(spectra, measured):
        return replace(spectra, absorbance=np.where(measured, spectra.absorbance, np.nan))

    library = cut(unseen("PE", "PS"), (AXIS >= 800) & (np.abs(AXIS - 2300) >= 200))
    model = Model("two", unfitted("correlation").fit_library(library), (), {}, {})
    assert model_facts(model)["ranges"] == [[800, 2100], [2500, 3696]]
    assert "800–2100, 2500–3000 cm⁻¹" in text(model.on_filter(cut(unseen("CA"), AXIS <= 3000)))


@pytest.mark.parametrize("name", [*INFRARED.default_datasets, *PUBLISHED])
def test_a_published_library_is_cited_and_a_users_of_that_name_is_not(name, network_model):
    libraries = Library(name, registry.checksum(name)), Library(name, "ab" * 32)
    facts = model_facts(replace(network_model, libraries=libraries))
    published, own = facts["libraries"]
    assert any("https://doi.org/10." in entry for entry in published["citations"])
    assert set(published["citations"]) <= set(facts["citations"])
    assert not own["citations"]
    assert f"SHA-256 {'ab' * 32}" in facts["sentences"][0]


def test_our_classes_are_spelt_out_and_a_users_are_not():
    assert INCLUDES.keys() <= LONG_NAMES.keys() == {*CLASSES, UNKNOWN}
    names = [spelt_out(name) for name in ("PE", "CELLULOSE", "PES")]
    assert names == ["polyethylene (PE)", "cellulose", "PES"]


def test_the_text_follows_the_models_own_settings(unseen):
    vetoes = (NarrowRange((700, 1500), least_width=333),)
    classifier = unfitted("correlation").set_params(technique=replace(INFRARED, vetoes=vetoes))
    model = Model("two", classifier.fit_library(unseen("PE", "PS")), (), {}, {})
    assert "under 333 cm⁻¹ of 700–1500 cm⁻¹" in text(model)
    assert flags_named(model) == {"narrow_range"}
