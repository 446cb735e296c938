import os
import re
import shutil

import pandas as pd
import pytest
import yaml
from numpy.testing import assert_allclose
from runs import SMALL_GRID, jobs_in, run

from polymerid import run_study
from polymerid.config import load_config
from polymerid.datasets.simulated import simulate_library
from polymerid.workflow.libraries import library_entries
from polymerid.workflow.study_plan import StudyPlan

NAME = 'Zoë\'s "own" $(touch pwned) library'
RESULTS = "résultats 'x' ; y"
KAPPA = f"{RESULTS}/{NAME}/kappa.csv"
CONFIG = SMALL_GRID | {
    "library": f"{NAME}.csv",
    "results": RESULTS,
    "transforms": ["raw", "mine"],
    "transform_steps": {"mine": ["my_steps.Power"]},
}
MY_STEPS = """
from sklearn.base import BaseEstimator, TransformerMixin

class Power(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        from my_constants import EXPONENT

        return abs(X) ** EXPONENT
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A folder where the study of a user's library, with a step of their own, has run."""
    folder = tmp_path_factory.mktemp("a user's földer")
    spectra = simulate_library(per_class=4, wavenumbers=range(600, 3600, 20))
    table = pd.DataFrame(spectra.absorbance, columns=spectra.wavenumbers)
    table.assign(polymer=spectra.labels).to_csv(folder / CONFIG["library"], index=False)
    (folder / "my_steps.py").write_text(MY_STEPS)
    (folder / "my_constants.py").write_text("EXPONENT = 0.5")
    run(folder, CONFIG, KAPPA)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_the_workflow_gives_the_librarys_numbers(finished):
    settings = {key: CONFIG[key] for key in ("models", "noise_levels", "resampling", "steps")}
    expected = run_study(finished / CONFIG["library"], transforms="raw", **settings)["kappa"]
    table = pd.read_csv(finished / KAPPA).query("transform == 'raw'")
    assert_allclose(table.iloc[:, 2:], expected.iloc[:, 2:], rtol=1e-7)
    assert not list(finished.rglob("pwned"))


def test_predictions_give_the_scores_and_follow_the_folds(finished):
    tables = (finished / KAPPA).parent
    predictions, split = (
        pd.read_csv(tables / "predictions.csv"),
        ["transform", "noise", "repeat", "fold"],
    )
    right = (predictions["class"] == predictions["predicted"]).groupby(
        [predictions[c] for c in split]
    )
    scores = pd.read_csv(tables / "scores.csv").set_index(split).sort_index()
    assert_allclose(right.mean(), scores["accuracy"], rtol=1e-7)
    folds = pd.read_csv(tables / "folds.csv")
    tested = predictions.query("repeat == 1 and fold == 0")["id"]
    assert set(tested) == set(folds.query("repeat1_fold0 == 'test'")["id"])


@pytest.mark.parametrize(
    ("settings", "edit", "expected"),
    [
        ({}, None, {}),
        ({"confidence": 0.9}, None, {"aggregate": 1}),
        ({"transforms": ["raw"]}, None, {"aggregate": 1}),
        ({"transforms": ["raw", "mine", "sg"]}, None, {"evaluate": 1, "aggregate": 1}),
        ({}, "my_constants.py", {"evaluate": 1, "aggregate": 1}),
        (
            {},
            CONFIG["library"],
            {"prepare_library": 1, "jitter": 2, "evaluate": 2, "aggregate": 1},
        ),
    ],
)
def test_a_change_reruns_what_depends_on_it(folder, settings, edit, expected):
    if edit:
        (folder / edit).write_text((folder / edit).read_text() + "\n")
    assert jobs_in(run(folder, CONFIG | settings, KAPPA, "--dry-run")) == expected


def test_quick_recipes_share_jobs_with_the_same_numbers(folder):
    quick = ["sg", "norm", "snv", "vector", "minmax"]
    config = CONFIG | {"transforms": ["raw", "mine", *quick]}
    assert jobs_in(run(folder, config, KAPPA)) == {"evaluate": 2, "aggregate": 1}
    settings = {key: CONFIG[key] for key in ("models", "noise_levels", "resampling", "steps")}
    expected = run_study(folder / CONFIG["library"], transforms=quick, **settings)["kappa"]
    table = pd.read_csv(folder / KAPPA).query("transform in @quick")
    assert table["transform"].tolist() == expected["transform"].tolist()
    assert_allclose(table["kappa"], expected["kappa"], rtol=1e-7)

    config["transforms"] += ["msc"]
    assert jobs_in(run(folder, config, KAPPA, "--dry-run")) == {"evaluate": 1, "aggregate": 1}


@pytest.mark.parametrize(
    ("settings", "sizes"),
    [
        ({}, [1, 4, 4, 4, 4]),
        ({"jobs": {"one_per": "transform"}}, [1] * 17),
        ({"resampling": {"repeats": 100}}, [1] * 17),
        ({"transforms": ["sg", "norm", "baseline", "snv", "raw"]}, [2, 1, 1, 1, 4, 1]),
    ],
)
def test_the_config_says_which_recipes_share_a_job(settings, sizes):
    config = load_config(settings)
    plan = StudyPlan(config, library_entries(config)["simulated"])
    groups = [part.block.recipes for part in plan.parts.values()]
    assert list(map(len, groups)) == sizes
    assert [recipe for group in groups for recipe in group] == plan.recipes


def test_planning_a_study_imports_nothing_heavy(tmp_path):
    timed = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    printed = run(tmp_path, SMALL_GRID, "--dry-run", "study", env=timed)
    imported = set(re.findall(r"^import time:.*\| +(\w+)$", printed, re.MULTILINE))
    assert "numpy" in imported
    assert not imported & {"sklearn", "numba", "matplotlib", "plotly"}


def test_a_cluster_gets_a_job_for_each_transform(tmp_path):
    config = SMALL_GRID | {"transforms": ["raw", "sg", "norm", "snv", "vector"]}
    profile = "--profile", "workflow/profiles/slurm"
    assert jobs_in(run(tmp_path, config, "study", "--dry-run", *profile))["evaluate"] == 5


def test_a_mistake_is_refused_before_any_job(tmp_path):
    output = run(tmp_path, {}, "study", "--config", "transforms=[raw,sgg]", succeeds=False)
    assert "Did you mean 'sg'" in output
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()


def test_a_failed_jobs_log_ends_with_the_cause(folder):
    config = CONFIG | {"transform_steps": {"mine": [{"savgol": {"window": 999}}]}}
    printed = run(folder, config, KAPPA, succeeds=False)
    assert "window needs 999 points" in printed
    assert "polymerid_job" not in printed
    logs = (folder / RESULTS / "logs").rglob("pca_forest-mine-*.log")
    assert "window needs 999 points" in max(logs, key=os.path.getmtime).read_text().splitlines()[-1]


def test_a_run_shows_progress_then_the_answer_and_logs_the_rest(whole_run):
    printed = (whole_run.parent / "printed.txt").read_text()
    earlier, _, answer = printed.partition("\nTested: ")
    tested, noisy, _, choice, score, saved, where = filter(None, answer.splitlines())
    assert len(earlier.splitlines()) < 30
    assert earlier.count("jobs done") >= 10
    assert "210 simulated infrared spectra" in tested
    assert noisy.startswith("On noisy spectra")
    assert choice.startswith("On real particles: ")
    assert choice.endswith("principal components, then a random forest).")
    assert saved.startswith("best.model holds “pca_forest on raw”")
    transfer = pd.read_csv(whole_run / "results/simulated/transfer.csv")
    assert f"is {transfer['kappa'][0]:.3f} (" in score
    assert where == "Open results/report.html for the whole answer."
    assert jobs_in(printed)["transfer"] == 1


def test_the_workflow_gives_the_transfer_of_run_study(whole_run):
    config = yaml.safe_load((whole_run / "settings.yaml").read_text())
    table = pd.read_csv(whole_run / "results/simulated/transfer.csv")
    expected = run_study(**config)["transfer"]
    pd.testing.assert_frame_equal(table, expected, check_dtype=False)


def test_the_study_has_a_report_of_its_own_without_benchmarks(whole_run, tmp_path):
    page = (whole_run / "results/study.html").read_text()
    assert "--model simulated/best.model" in page
    assert "benchmark" not in page.lower()
    jobs = jobs_in(run(tmp_path, SMALL_GRID, "study", "--dry-run"))
    assert jobs["study_report"] == 1
    assert not [rule for rule in jobs if "benchmark" in rule]
