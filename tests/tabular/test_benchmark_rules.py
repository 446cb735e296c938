import pandas as pd
from runs import SMALL_GRID, jobs_in, run

from polymerid.reports.benchmarks.contents import read_contents


def test_a_path_and_a_target_are_a_benchmark(frame, tmp_path):
    frame.loc[::9, "size"] = None
    (tmp_path / "Zoë's tables").mkdir()
    frame.drop(columns="price").to_csv(tmp_path / "Zoë's tables/$(a b).csv", index=False)
    config = SMALL_GRID | {
        "benchmarks": {"my table": {"path": "Zoë's tables/$(a b).csv", "target": "grade"}},
        "benchmark_settings": {"only": ["my table"]},
    }
    assert jobs_in(run(tmp_path, config, "benchmarks"))["evaluate"] == 1

    results = tmp_path / "results"
    summary = pd.read_csv(results / "benchmarks/summary.csv")
    kappa = summary.set_index(["dataset", "model", "protocol", "metric"]).loc[
        "my table", "forest", "fresh_splits", "kappa"
    ]
    assert kappa["value"] > 0.55
    assert kappa["repeats"] == 20
    overview = pd.read_csv(results / "benchmarks/overview.csv")
    assert overview[["dataset", "source", "noise"]].to_numpy().tolist() == [
        ["simulated", "simulated FTIR", 0],
        ["simulated", "simulated FTIR", 250],
        ["my table", "table", 0],
        ["my table", "table", 250],
    ]
    figures = read_contents(results).figures
    assert [entry.stem.name for entry in figures] == ["overview", "importances", "predictions"]
    assert "only roughly comparable" in figures[0].caption
    assert all(entry.stem.with_suffix(".pdf").is_file() for entry in figures)
