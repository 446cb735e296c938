import shutil

import pandas as pd
import pytest

from polymerid.config import load_config
from polymerid.reports.overview.answer import Answer
from polymerid.reports.overview.disturbance_methods import DisturbanceMethods
from polymerid.reports.study.tables import StudyTables


@pytest.fixture
def answer_after(study, tmp_path):
    """A study's answer, after each named table went through its function."""

    def answer(name, **changes):
        original = study(name)
        shutil.copytree(original.folder, tmp_path, dirs_exist_ok=True)
        for table, change in changes.items():
            change(original.tables[table]).to_csv(tmp_path / f"{table}.csv", index=False)
        return Answer(StudyTables(tmp_path, original.tables.noise_kind), original.config)

    return answer


def recommended(*rows):
    columns = ["purpose", "model", "transform", "augmentation", "test_library", "noise", "kappa"]
    table = pd.DataFrame(rows, columns=columns)
    return lambda _: table.assign(kappa_low=table["kappa"] - 0.1, kappa_high=table["kappa"] + 0.1)


def test_the_recipes_and_kappas_are_those_that_were_recommended(answer_after):
    test = "=<i>theirs"
    answer = answer_after(
        "odd",
        recommendations=recommended(
            ("noisy_spectra", "robust", "raw", "none", None, 0, 0.81),
            ("real_particles", "pca_forest", "ends", "shift", test, 0, 0.52),
            ("best_model", "pca_forest", "raw", "none", test, 0, 0.43),
            ("best_model", "pca_forest", "raw", "none", test, 2, 0.34),
        ),
    )
    noisy, particles = answer.advice
    assert noisy.verdict == "use “robust on raw”"
    assert "0.810 (0.710 to 0.910) without noise" in noisy.evidence
    assert "designed on these spectra" in noisy.limits[0]
    assert particles.verdict == "use “pca_forest on ends + shift copies”"
    assert particles.meaning == (
        "selection of a range, then principal components, then a random forest, trained with "
        "disturbed copies"
    )
    # The test library has a class that the library lacks, in place of one of its seven.
    assert particles.evidence == (
        "Kappa is 0.520 (0.420 to 0.620) on the test library “=<i>theirs”, from 24 of the 28 "
        "spectra in 6 classes."
    )
    assert "each of 10 parts" in particles.limits[0]
    assert "flatter" in particles.limits[1]
    assert answer.saved.startswith("holds “pca_forest on raw”")
    # The library's amplitude is not the test library's.
    assert answer.saved.endswith("0.340 (0.240 to 0.440) at SNR 2 on “=<i>theirs”.")


def test_the_terminal_says_what_the_page_says(answer_after, study):
    answer, recipes = answer_after("crowded"), study("crowded").tables["recipes"]
    lines = answer.summary(has_model=True)
    in_field = recipes.loc[recipes["field_kappa"].idxmax()]
    assert f"On real particles: use “{in_field['model']} on {in_field['transform']}”" in lines
    assert f"Kappa is {in_field['field_kappa']:.3f}" in lines
    assert "no forecast of accuracy" in lines
    assert "best.model holds “{model} on {transform}”".format(**recipes.iloc[0]) in lines
    assert f"highest mean ({recipes['mean_kappa'].max():.3f})" in lines
    assert "Görgen (2019)" in lines
    assert "best.model holds no model" in answer.summary(has_model=False)


def test_a_score_says_which_spectra_and_classes_it_rests_on(answer_after):
    def with_untested_classes(folds):
        small = folds["class"].isin(["polymer 3", "polymer 7"])
        sides = small.map({True: "train", False: "test"})
        return folds.assign(repeat0_fold0=sides, repeat0_fold1=sides, group=folds.index // 2)

    noisy, particles = answer_after("crowded", folds=with_untested_classes).advice
    for advice in (noisy, particles):
        assert "192 of the 200 spectra (96 samples) in 48 classes" in advice.evidence
    assert noisy.limits == ["polymer 3 and polymer 7 had too few samples to be scored."]


def test_the_published_values_are_compared_with_their_sign(answer_after):
    values = pd.DataFrame({"kappa": 0.5, "published": [0.4, 0.8, None]})
    text = answer_after("least", published=lambda _: values).published
    assert text.startswith("Against 2 kappas")
    assert text.endswith("0.100 lower on average, and differ by 0.300 at most.")


def test_the_published_values_are_said_to_be_for_half_splits(study, answer_after, monkeypatch):
    monkeypatch.setitem(study("least").config["resampling"], "train_share", [0.5, 0.8])
    values = pd.DataFrame({"kappa": [0.9], "published": [0.8]})
    assert (
        "half of the library, unlike" in answer_after("least", published=lambda _: values).published
    )


def test_nothing_is_recommended_that_was_not_compared(answer_after):
    answer = answer_after("least")
    noisy, particles = answer.advice
    assert noisy.verdict == "the only recipe was “correlation on raw”"
    assert particles.verdict == "not tested"
    assert answer.saved == "holds “correlation on raw”, the only recipe."
    assert answer.caveat == answer.published == ""


def test_the_methods_give_the_severities_of_tests_and_of_copies():
    coarser = {"polymerid.techniques.infrared.disturbances.Resolution": {"severity": 64}}
    settings = {"disturbances": ["shift", "resolution"], "augmentation": ["shift", coarser]}
    rows = DisturbanceMethods(load_config(settings)).rows
    assert [row[2].partition(":")[0] for row in rows] == ["2, 5 and 10", "8, 16 and 32", "64"]
    assert rows[2][0].endswith("for copies")
