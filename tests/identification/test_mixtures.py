from copy import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import polymerid
from polymerid.models.unmixing import MixtureRules
from polymerid.spectra import Spectra, concatenate
from polymerid.techniques.infrared.grid import AXIS

PAIRS = [("PE", "PP"), ("PE", "PA"), ("PET", "PS"), ("PP", "CA"), ("PA", "PET"), ("PS", "PE")]


@pytest.fixture(scope="module")
def model(network_model):
    return network_model


@pytest.fixture(scope="module")
def sums(unseen):
    share = np.linspace(0.35, 0.65, 8)[:, None]
    values = [share * unseen(a).absorbance + (1 - share) * unseen(b).absorbance for a, b in PAIRS]
    labels = np.repeat(["+".join(sorted(pair)) for pair in PAIRS], 8)
    return Spectra(AXIS, np.vstack(values), np.arange(len(labels)), labels)


def both_names(table):
    return np.array(["+".join(sorted(it)) for it in table[["polymer", "second_polymer"]].values])


def test_a_sum_gets_both_names_even_where_the_network_hesitates(sums, model):
    table = polymerid.identify(sums, model)
    right, hesitated = (
        both_names(table) == sums.labels,
        model.classifier.match(sums).polymer == "unknown",
    )
    assert right.mean() > 0.85
    assert hesitated.sum() > 5
    assert right[hesitated].mean() > 0.7
    named = table[table["polymer"] != "unknown"]
    assert (named["polymer"] == named["best_match"]).all()
    assert (named["confidence"] >= model.threshold).all()
    assert table["carbonyl_index"][right].isna().all()


def test_a_single_polymer_gets_one_name(unseen, model):
    table = polymerid.identify(unseen(*model.materials), model)
    assert (table["second_polymer"] != "").mean() < 0.03


def test_a_stored_model_keeps_its_answers_and_adds_second_names(sums, model):
    classifier = copy(model.classifier).set_params(mixtures=MixtureRules(names_unknown=False))
    stored = replace(model, classifier=classifier)
    table, plain = polymerid.identify(sums, stored), stored.classifier.match(sums)
    assert (table["polymer"] == plain.polymer).all()
    assert (table["confidence"] == plain.confidence).all()
    assert (both_names(table) == sums.labels)[plain.polymer != "unknown"].mean() > 0.85


def test_no_answer_depends_on_scale_or_on_the_other_spectra(sums, model):
    cut = sums.on_axis(np.arange(900.0, 3200, 2))
    alone = polymerid.identify(cut, model)
    scaled = replace(cut, absorbance=0.01 * cut.absorbance + 0.2)
    among = polymerid.identify(concatenate([scaled, sums], AXIS), model)[: len(cut)]
    assert (both_names(alone) == both_names(among)).all()
    assert (both_names(alone) == sums.labels).mean() > 0.7


def test_a_laminate_is_one_particle(sums, model, tmp_path):
    np.savetxt(tmp_path / "film.csv", np.c_[AXIS, sums.absorbance[12]], delimiter=",")
    results = polymerid.analyse(tmp_path / "film.csv", tmp_path / "out", model)
    assert both_names(pd.read_csv(tmp_path / "out/particles.csv")).tolist() == ["PA+PE"]
    assert results.counts["count"].sum() == 1
    assert "Mixtures" in (tmp_path / "out/report.html").read_text()
