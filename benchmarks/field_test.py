"""Whether the study's advice holds on other laboratories' spectra.

    python benchmarks/field_test.py FOLDER

FOLDER holds the sets of SETS as NAME.csv.gz, except FasTEX. All recipes learn from primpke2018.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import polymerid
from polymerid.spectra import Spectra

SETS = ("kedzierski2019", "microplastix", "brandt_microscope", "barker_standards", "barker_marine")
# Beside the default recipes, which makes two dozen.
MORE = {
    "fixed_svm": ["raw", "sg.snv", "d1.root"],
    "nearest_spectrum": ["raw", "sg.snv", "d1.snv", "sg.d1"],
}
AUGMENTED = {"pca_forest": ["sg"], "robust": ["raw"], "fixed_svm": ["d1.snv"]}
AS_SCORED = {"PES": "PET"} | dict.fromkeys(["FIBRE", "FUR", "WOOD", "PROTEIN"], "CELLULOSE")
RECIPE = ["model", "transform"]


def field_set(folder: Path, name: str) -> Spectra:
    """MicroPlastiX's spectra are replicates of sheets, which a site and a material identify."""
    spectra = polymerid.load_library(folder / f"{name}.csv.gz")
    if name != "microplastix":
        return spectra
    sources = pd.read_csv(folder / f"{name}.origin.csv", index_col="id")["source_id"]
    sheets = sources[spectra.ids].str.split("_").str[:2].str.join("_")
    return replace(spectra, groups=sheets.to_numpy(str))


def on_sets(sets: dict[str, Spectra], **settings: object) -> pd.DataFrame:
    """Each recipe's kappa on each set, without added noise."""
    tests = [{"name": name, "path": spectra} for name, spectra in sets.items()]
    quick = {"noise_levels": [0], "disturbances": [], "resampling": {"repeats": 3, "splits": 1}}
    transfer = polymerid.run_study("primpke2018", test_library=tests, **quick, **settings)[
        "transfer"
    ]
    recipes = [*RECIPE, "augmentation"]
    return transfer.pivot_table("kappa", recipes, "test_library", sort=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    sets = {name: field_set(folder, name) for name in SETS}
    sets["fastex"] = polymerid.load_library("fastex")

    default = polymerid.run_study("primpke2018", threads=2)
    more = {"models": list(MORE), "model_transforms": MORE}
    inside = [default["recipes"], polymerid.run_study("primpke2018", threads=2, **more)["recipes"]]
    outside = pd.concat([on_sets(sets), on_sets(sets, **more)])
    both = pd.concat(inside).join(outside, on=outside.index.names)
    correlations = both[["clean_kappa", "noise_kappa", "field_kappa", *sets]].corr("spearman")
    print(f"Rank correlation over {len(both)} recipes")
    print(correlations.iloc[:3, 3:].round(2).to_string())

    settings = {"models": list(AUGMENTED), "model_transforms": AUGMENTED}
    print("\nKappa without and with augmentation")
    print(on_sets(sets, augmentation=["none", "field"], **settings).round(2).to_string())

    print("\nTop-1 of the saved model, on the classes that it has")
    as_scored = np.vectorize(lambda name: AS_SCORED.get(name, name))
    for purpose in ("noisy_spectra", "best_model"):
        chosen = default["recommendations"].query("purpose == @purpose").iloc[0]
        method, transform = chosen[RECIPE]
        model = polymerid.train("primpke2018", method=method, transform=transform, folds=0)
        shares = {}
        for name, spectra in sets.items():
            truth = as_scored(spectra.labels)
            named = as_scored(polymerid.identify(spectra, model=model)["best_match"])
            shares[name] = np.mean((named == truth)[np.isin(truth, as_scored([*model.materials]))])
        print(f"{purpose}: {method} on {transform}", pd.Series(shares).round(3).to_dict())


if __name__ == "__main__":
    main()
