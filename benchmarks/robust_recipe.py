"""Kappa of the robust recipe beside the published method's, by the study's own code.

    python benchmarks/robust_recipe.py [--field FOLDER]

Each figure of `--studies` is the mean over seeds 1 to 5, none of which was used in designing the
recipe. FOLDER holds the sets of FIELD as NAME.csv.gz. They played no part in its design.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from field_test import field_set
from threadpoolctl import threadpool_limits

from polymerid.datasets.simulated import CLASSES, simulate_library
from polymerid.study.api import run_study
from polymerid.study.robust import RobustClassifier

SEEDS = range(1, 6)
FIELD = ("kedzierski2019", "microplastix", "brandt_microscope", "barker_standards", "barker_marine")
MERGED = {"PET": ["PET", "PES"], "NATURAL": ["FIBRE", "FUR", "WOOD"]}
STUDIES = {
    "published": {"library": "primpke2018", "noise_levels": [0, 500]},
    "merged": {"library": "primpke2018", "noise_levels": [0, 500], "merge_classes": MERGED},
    "fastex": {"library": "fastex", "noise_levels": [0, 500]},
    "gaussian": {"library": "primpke2018", "noise_levels": [4], "noise": {"kind": "gaussian"}},
    "test-only": {"library": "primpke2018", "noise_levels": [500], "noise": {"applied_to": "test"}},
    "drift": {"library": "primpke2018", "noise_levels": [500], "noise": {"kind": "drift"}},
}


def compare(name: str, transforms: list[str]) -> None:
    """A row for each noise level. The forest is shown with its best transform at that level."""
    settings = {"models": ["robust", "pca_forest"], "transforms": transforms, **STUDIES[name]}
    settings["disturbances"] = []
    runs = pd.concat(run_study(seed=seed, **settings)["kappa"] for seed in SEEDS)
    for noise, cells in runs.groupby("noise"):
        kappa = cells.groupby(["model", "transform"])["kappa"].agg(["mean", "std"])
        robust, forests = kappa.loc["robust"].iloc[0], kappa.loc["pca_forest"]
        best = forests["mean"].idxmax()
        print(
            f"| {name} | {noise:g} | {robust['mean']:.4f} | {robust['std']:.4f} "
            f"| {forests.loc[best, 'mean']:.4f} (`{best}`) |",
            flush=True,
        )


def elsewhere(folder: Path) -> None:
    """Inside each of the other laboratories' sets, and on each after a fit on primpke2018."""
    sets = [{"name": name, "path": field_set(folder, name)} for name in FIELD]
    settings = {
        "models": ["robust", "pca_forest"],
        "transforms": "sg",
        "noise_levels": [0, 500],
        "resampling": {"splits": 1},
        "disturbances": [],
        "seed": 1,
    }
    inside = pd.concat(
        run_study(entry["path"], **settings)["kappa"].assign(test_library=entry["name"])
        for entry in sets
    )
    across = run_study("primpke2018", test_library=sets, **settings)
    shown = ["test_library", "model", "noise", "kappa", "kappa_low", "kappa_high", "accuracy"]
    for title, table in (("Inside each set", inside), ("From primpke2018", across["transfer"])):
        print(f"\n{title}\n{table[shown].round(3).to_string(index=False)}")
    print(*across["test_libraries"]["notes"], sep="\n")


def time_fit(training: int) -> None:
    library = simulate_library(-(-2 * training // len(CLASSES)))
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(library))[: 2 * training]
    spectra, labels = library.absorbance[rows], library.labels[rows]
    spectra += rng.uniform(-0.1, 0.1, spectra.shape)
    seconds = []
    for _ in range(max(1000 // training, 1)):
        start = time.process_time()
        model = RobustClassifier(library.wavenumbers).fit(spectra[:training], labels[:training])
        model.predict(spectra[training:])
        seconds.append(time.process_time() - start)
    print(f"| {training:,} | {np.median(seconds):.3f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", nargs="*", choices=STUDIES, default=list(STUDIES))
    parser.add_argument("--transforms", nargs="+", default=["sg"], help="for the forest")
    parser.add_argument("--sizes", nargs="*", type=int, default=[74, 750], help="training spectra")
    parser.add_argument("--field", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    if arguments.studies:
        print("| Study | Noise | `robust` | SD between seeds | `pca_forest` |\n" + "|---" * 5 + "|")
    for name in arguments.studies:
        compare(name, arguments.transforms)
    if arguments.field:
        elsewhere(arguments.field)
    if arguments.sizes:
        print(
            "\n| Simulated training spectra | CPU seconds to fit, and predict as many |\n|---|---|"
        )
    with threadpool_limits(1):
        for size in arguments.sizes:
            time_fit(size)


if __name__ == "__main__":
    main()
