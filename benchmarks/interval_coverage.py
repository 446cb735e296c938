"""How often the study's 95% intervals hold the true kappa, on simulated libraries.

python benchmarks/interval_coverage.py
"""

import numpy as np
import pandas as pd
from scipy import stats

from polymerid import run_study
from polymerid.datasets.simulated import simulate_library

LIBRARIES = 100
GRID = {
    "models": "pca_forest",
    "transforms": "sg",
    "noise_levels": [0, 500],
    "steps": {"forest": {"n_estimators": 50}},
}


def intervals(method: str, seed: int) -> pd.DataFrame:
    """One fresh library's corrected intervals, and the plain ones that ignore shared spectra."""
    library = simulate_library(per_class=6, seed=seed, wavenumbers=np.arange(600.0, 3600, 8))
    tables = run_study(library, seed=seed, resampling={"method": method}, **GRID)
    splits = tables["scores"].groupby("noise")["kappa"]
    reach = (stats.t.ppf(0.975, splits.count() - 1) * splits.sem()).to_numpy()
    return tables["kappa"].assign(plain_reach=reach)


def main() -> None:
    print("| Resampling | Noise | True kappa | Corrected | Plain |\n|---|---|---|---|---|")
    for method in ("half_splits", "kfold"):
        studies = pd.concat(intervals(method, seed) for seed in range(LIBRARIES))
        for noise, cells in studies.groupby("noise"):
            truth = cells["kappa"].mean()
            corrected = ((cells["kappa_low"] <= truth) & (truth <= cells["kappa_high"])).mean()
            plain = ((cells["kappa"] - truth).abs() <= cells["plain_reach"]).mean()
            print(f"| `{method}` | {noise:g} | {truth:.2f} | {corrected:.0%} | {plain:.0%} |")


if __name__ == "__main__":
    main()
