import subprocess

import pandas as pd
import pytest
from runs import CHECKOUT, POLYMERID, SMALL_GRID, run

from polymerid.datasets.simulated import simulate_library


@pytest.fixture(scope="session")
def whole_run(tmp_path_factory):
    """A folder where every rule has run, with its settings.yaml."""
    base = tmp_path_factory.mktemp("whole")
    subprocess.run([POLYMERID, "example", base / "particles"], check=True)
    model = next((CHECKOUT / "tests").rglob("simulated-format-1.model"))
    theirs = simulate_library(per_class=2, seed=1, wavenumbers=range(700, 3600, 8))
    table = pd.DataFrame(theirs.absorbance, columns=theirs.wavenumbers).assign(kind=theirs.labels)
    table.to_csv(base / "theirs.csv", index=False)
    config = SMALL_GRID | {
        "test_library": {"path": str(base / "theirs.csv"), "label_column": "kind"},
        "transforms": ["raw"],
        "noise_levels": [250],
        "resampling": {"repeats": 1, "splits": 2},
        "benchmarks": {"sklearn_iris": {"protocols": {"few": {"repeats": 2}}}},
        "benchmark_settings": {"only": ["sklearn_iris"], "overview_repeats": 2},
        "identify": {"folders": [str(base / "particles")], "model": str(model)},
    }
    (base / "printed.txt").write_text(run(base / "run", config))
    return base / "run"
