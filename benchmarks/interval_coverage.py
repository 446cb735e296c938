"""How often the study's 95% intervals hold the true value.

    python benchmarks/interval_coverage.py FIELD_FOLDER [--libraries 50]

The study runs on many libraries of one kind, and their mean kappa is taken for the truth.
FIELD_FOLDER holds kedzierski2019.csv.gz, microplastix.csv.gz and brandt_microscope.csv.gz.
The formula was chosen on other libraries, whose seeds lie below 1030.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from polymerid import load_library, run_study
from polymerid.datasets.simulated import simulate_library
from polymerid.spectra import Spectra, concatenate

AXIS = np.arange(720.0, 3600, 8)
FIELD = ("kedzierski2019", "microplastix", "brandt_microscope")
FIRST_SEED = 1030
METHODS = ("half_splits", "kfold")
GRID = {
    "models": ["pca_forest", "correlation", "robust"],
    "transforms": "sg",
    "noise_levels": [0, 500],
    "disturbances": [],
    "steps": {"forest": {"n_estimators": 50}},
}


def drawn(population: Spectra, size: int, seed: int) -> Spectra:
    """About `size` spectra at random, with the population's share of each class.

    Classes that would get under two spectra are left out.
    """
    rng, rows = np.random.default_rng(seed), []
    for name in np.unique(population.labels):
        members = np.flatnonzero(population.labels == name)
        if (count := round(size * len(members) / len(population))) > 1:
            rows.extend(rng.choice(members, count, replace=False))
    return population[rows]


def replicated(population: Spectra, samples: int, seed: int) -> Spectra:
    """One to four simulated replicates of each spectrum, with their own contact and noise."""
    rng, originals = np.random.default_rng([seed, 1]), drawn(population, samples, seed)
    rows = np.repeat(np.arange(len(originals)), rng.integers(1, 5, len(originals)))
    library = originals[rows]
    values = library.absorbance * rng.uniform(0.7, 1.3, (len(rows), 1))
    return replace(library, absorbance=rng.normal(values, 0.002), groups=rows)


def kinds(folder: Path) -> dict[str, Callable[[int], Spectra]]:
    """Each kind of library, as a function of the seed."""
    sets = [load_library(folder / f"{name}.csv.gz").on_axis(AXIS) for name in FIELD]
    pooled, easy = concatenate(sets), sets[0][np.isin(sets[0].labels, ["PE", "PP", "PS"])]
    return {
        "Simulated": lambda seed: simulate_library(5, seed, AXIS),
        "Kedzierski": partial(drawn, sets[0], 70),
        "Its PE, PP and PS alone": partial(drawn, easy, 60),
        "MicroPlastiX": partial(drawn, sets[1], 60),
        "Three laboratories, mixed": partial(drawn, pooled, 140),
        "The same, with replicates": partial(replicated, pooled, 45),
    }


def coverage(studies: list[dict[str, pd.DataFrame]]) -> pd.DataFrame:
    """At each noise level, the true kappas and the share of each kind of claim that was right."""
    cells, leads = (pd.concat(each[name] for each in studies) for name in ("kappa", "comparisons"))
    truth = cells.groupby(["noise", "model"])["kappa"].mean()

    def true(rows: pd.DataFrame, model: str) -> np.ndarray:
        return truth.loc[list(zip(rows["noise"], rows[model], strict=True))].to_numpy()

    kappa, rival = true(cells, "model"), true(leads, "other_model")
    lead = true(leads, "model") - rival
    cells["held"] = (cells["kappa_low"] <= kappa) & (kappa <= cells["kappa_high"])
    leads["held"] = (leads["difference_low"] <= lead) & (lead <= leads["difference_high"])
    is_best = rival == leads["noise"].map(truth.groupby("noise").max())
    leads["wrongly_out"] = is_best & ~leads["within_noise"]
    by_recipe = cells.groupby(["noise", "model"])["held"].mean().groupby("noise")
    return pd.DataFrame(
        {
            "lowest kappa": truth.groupby("noise").min(),
            "highest kappa": truth.groupby("noise").max(),
            "kappa held": by_recipe.mean(),
            "for the worst recipe": by_recipe.min(),
            "for the best": by_recipe.max(),
            "lead held": leads.groupby("noise")["held"].mean(),
            "true best ruled out": leads.groupby("noise")["wrongly_out"].sum() / len(studies),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--libraries", type=int, default=50)
    arguments = parser.parse_args()
    seeds = range(FIRST_SEED, FIRST_SEED + arguments.libraries)
    for kind, make in kinds(arguments.folder).items():
        for method in METHODS:
            settings = GRID | {"resampling": {"method": method}}
            table = coverage([run_study(make(seed), seed=seed, **settings) for seed in seeds])
            print(f"{kind}: {len(make(0))} spectra, {method}\n{table.round(3).to_string()}\n")


if __name__ == "__main__":
    main()
