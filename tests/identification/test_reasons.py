from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import polymerid
from polymerid.datasets.bands import render_component
from polymerid.identification.reasons import (
    REASONS,
    reasons,
    score_texts,
    threshold_text,
)
from polymerid.spectra import Spectra
from polymerid.techniques.infrared.grid import AXIS


def test_each_kind_of_answer_has_its_reason():
    rows = [
        ("PE", 0.9, "co2", "", "named"),
        ("PE", 0.9, "", "PA", "mixture"),
        ("PE", 0.9, "taught", "", "taught"),
        ("RUBBER", 0.9, "stearate", "", "despite_flag"),
        ("unknown", 0.75, "", "", "under_threshold"),  # As rounded in a file.
        ("unknown", 0.6, "stearate", "", "under_threshold"),  # The flag spares its best match.
        ("unknown", 0.001, "noisy", None, "like_none"),
        ("unknown", 0, None, "", "like_none"),  # An r below 0.
        ("unknown", 0.1, "taught", "", "taught_unknown"),
        ("unknown", 0, "no_signal;empty_filter", "", "empty_filter"),
        ("unknown", 0, "no_signal;noisy", "", "no_signal"),
        *(("unknown", 0, it, "", it) for it in ("narrow_range", "stearate", "short_chain")),
        ("unknown", 0, "bare_filter", "", "bare_filter"),
    ]
    table = pd.DataFrame(rows, columns=["polymer", "confidence", "flags", "second_polymer", "why"])
    assert reasons(table).tolist() == table["why"].tolist()
    assert set(table["why"]) == REASONS.keys()
    assert not len(reasons(table[:0]))


def test_a_models_own_answers_are_explained(network_model, unseen):
    good = unseen("PS").absorbance[0]
    values = [good, AXIS / 4000, np.where(AXIS > 1700, good, np.nan)]
    spectra = Spectra(AXIS, np.array([*values, render_component("fatty_acid", AXIS)]), np.arange(4))
    table = polymerid.identify(spectra, network_model)
    assert reasons(table).tolist() == ["named", "no_signal", "narrow_range", "stearate"]
    stricter = replace(network_model, chosen_threshold=table["confidence"][0] + 1e-9)
    assert reasons(polymerid.identify(spectra[:1], stricter)).tolist() == ["under_threshold"]


def test_scores_are_printed_briefly():
    scores = np.array([[0.8496, 0.85, 0.853], [0.5, 0.002, 0.999], [0, np.nan, 1]])
    expected = [["0.8496", "0.85", "0.853"], ["0.50", "<0.01", ">0.99"], ["–", "–", ">0.99"]]
    assert score_texts(scores, 0.85).tolist() == expected
    assert [threshold_text(it) for it in (0.7, 0.12345, 1)] == ["0.70", "0.12345", "1.00"]


@pytest.mark.parametrize("threshold", [0.004, 0.29, 0.7, 0.755, 0.85, 0.995, 1])
def test_a_printed_score_lies_on_its_own_side_of_the_threshold(threshold):
    offsets = np.r_[0, 10.0 ** -np.arange(2.5, 15)]
    scores = np.r_[threshold - offsets, threshold + offsets].clip(1e-4, 1)
    lead = score_texts(scores, threshold).astype(float) - float(threshold_text(threshold))
    assert (np.sign(lead) == np.sign(scores - threshold)).all()
