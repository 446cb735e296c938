import os

import pandas as pd
from runs import contents, jobs_in, run

from polymerid.datasets.reference import reference_path


def test_the_default_run_matches_the_independent_implementation(tmp_path, data_dir):
    run(tmp_path, {})
    ours = pd.read_csv(tmp_path / "results/primpke2018/kappa.csv").query("model == 'pca_forest'")
    theirs = pd.read_csv(reference_path("ftir_kappa_independent.csv"))
    both = ours.merge(theirs, on=["transform", "noise"])
    gaps = (both["kappa_x"] - both["kappa_y"]).abs()
    assert len(gaps) == 60
    assert gaps.max() < 0.05
    assert gaps.mean() < 0.015
    assert {"report.html", "benchmarks/summary.csv"} <= contents(tmp_path / "results").keys()
    assert not jobs_in(run(tmp_path, {}, "--dry-run"))


def test_without_data_the_run_is_simulated_until_the_data_comes(tmp_path, data_dir):
    no_data = {key: value for key, value in os.environ.items() if key != "POLYMERID_DATA"}
    grid = {"transforms": ["sg"], "resampling": {"repeats": 1, "splits": 3}}
    closing = run(tmp_path, grid, env=no_data)[-2000:]
    assert "simulated" in closing
    assert "polymerid data fetch" in closing
    assert not [name for name in contents(tmp_path / "results") if "primpke" in name]
    assert "primpke2018" in run(tmp_path, grid, "paper", env=no_data, succeeds=False)

    assert "simulated" not in run(tmp_path, grid, "study")
    assert (tmp_path / "results/primpke2018/kappa.csv").exists()
