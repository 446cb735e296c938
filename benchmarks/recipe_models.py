"""Models of the study, trained on primpke2018 and used on other laboratories' spectra.

FIBRE is left out of the library: it mixes several substances, so nothing would be foreign to it.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import polymerid
from polymerid.spectra import concatenate

RECIPES = (("robust", "raw"), ("plsda", "sg.d1"), ("svm", "sg.snv"), ("pca_forest", "sg"))
LABORATORIES = ("kedzierski2019", "microplastix", "brandt_microscope")
SCORES = ("accuracy", "coverage", "precision", "calibration_error")
RENAMED = {"PES": "PET", "FUR": "PROTEIN", "WOOD": "CELLULOSE"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("field", type=Path, help="the folder of other laboratories' spectra")
    field = parser.parse_args().field
    library = polymerid.load_library("primpke2018")
    library = replace(library, labels=[RENAMED.get(name, name) for name in library.labels])
    library = library[library.labels != "FIBRE"]
    spectra = concatenate(polymerid.load_library(field / f"{name}.csv.gz") for name in LABORATORIES)
    minerals = polymerid.read_spectra(field / "rruff_minerals.csv.gz")
    known = np.isin(spectra.labels, library.labels)
    print(f"{known.sum()} of its classes, {(~known).sum()} of others, {len(minerals)} minerals")
    print(
        "| Recipe | Top-1 | Named | Right | Calibration error | Others unknown | Minerals named |"
    )
    print("|---" * 7 + "|")
    for method, transform in RECIPES:
        model = polymerid.train(library, method=method, transform=transform, folds=0)
        scores = polymerid.evaluate(spectra[known], model).scores
        figures = [scores[name] for name in SCORES]
        figures.append(np.mean(model.classifier.match(spectra[~known]).polymer == "unknown"))
        named = np.sum(model.classifier.match(minerals).polymer != "unknown")
        cells = " | ".join(f"{figure:.2f}" for figure in figures)
        print(f"| `{method}` on `{transform}` | {cells} | {named} |")


if __name__ == "__main__":
    main()
