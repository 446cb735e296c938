"""Identification of weak bands on steep baselines, with and without their unit.

    python benchmarks/undeclared_units.py FIELD_FOLDER [--model MODEL] [--method correlation]

Each set's spectra are scaled to bands of 0.02-0.2, put on baselines that span 0.3-1.5, and read as
the rows of a table in each of three units. The rows "as measured" are not scaled.
"""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from polymerid.identification.answers import answer
from polymerid.identification.loading import load_model
from polymerid.identification.model import Model
from polymerid.io import ReadOptions, read_spectra
from polymerid.io.blocks import Block
from polymerid.io.frames import read_frame
from polymerid.io.units.interpret import interpret
from polymerid.spectra import Spectra

SETS = ("kedzierski2019", "brandt_microscope", "rruff_minerals")  # These guided the rule.
SETS += ("microplastix", "barker_standards", "barker_marine", "smolen_fibres", "molecules")


def weakened(spectra: Spectra, seed: int = 1) -> Spectra:
    random, count = np.random.default_rng(seed), len(spectra)
    bands = spectra.absorbance - np.nanmin(spectra.absorbance, axis=1, keepdims=True)
    bands *= random.uniform(0.02, 0.2, (count, 1)) / np.nanmax(bands, axis=1, keepdims=True)
    place = (spectra.wavenumbers / 4000).clip(0, 1)
    rising = [place, place**2, place**4, np.sqrt(place)]
    shapes = np.array([*rising, 1 - place, (1 - place) ** 2, np.exp(-4 * place), place * 0 + 0.6])
    baselines = random.choice(shapes, count) * random.uniform(0.3, 1.5, (count, 1))
    return replace(spectra, absorbance=bands + baselines + random.uniform(0, 0.5, (count, 1)))


def load(folder: Path, name: str) -> Spectra:
    if name == "molecules":
        return read_spectra(folder / name).on_axis(np.arange(450.0, 4000, 2))
    return read_spectra(folder / f"{name}.csv.gz", ReadOptions("absorbance"))


def named(spectra: Spectra, labels: np.ndarray | None, model: Model) -> int:
    """How many are named rightly or, of things that are no plastic, are named as a plastic."""
    table = pd.concat(answers.table for answers in answer([spectra], model))
    if labels is None or labels[0] == "MINERAL":
        return int((table["material"] == "plastic").sum())
    return int((table["polymer"] == labels).sum())


def counts(spectra: Spectra, model: Model) -> pd.Series:
    absorbance, fraction = spectra.absorbance, 10**-spectra.absorbance
    rows = []
    for values in (absorbance, fraction, 100 * fraction):
        frame = pd.DataFrame(values, columns=spectra.wavenumbers)
        unit = "absorbance" if values is absorbance else "transmittance"
        # A spectrum that is refused is refused aloud, so it is left out of all three counts.
        refused = interpret(Block(spectra.wavenumbers, values.copy(), "", ""), ReadOptions())
        kept = np.delete(np.arange(len(frame)), list(refused.problems))
        labels = None if spectra.labels is None else spectra.labels[kept]
        guessed = read_frame(frame.iloc[kept])
        readings = {
            "shape alone": replace(guessed, origins=None),
            "both tried": guessed,
            "unit given": read_frame(frame.iloc[kept], ReadOptions(unit)),
        }
        row = {"spectra": len(frame), "refused": len(frame) - len(kept)}
        rows.append(row | {how: named(read, labels, model) for how, read in readings.items()})
    return pd.DataFrame(rows).sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--method")
    arguments = parser.parse_args()
    model, rows = load_model(arguments.model, arguments.method), {}
    for name in SETS:
        spectra = load(arguments.folder, name)
        rows[name, "as measured"] = counts(spectra, model)
        rows[name, "weakened"] = counts(weakened(spectra), model)
    print(pd.DataFrame(rows).T.to_string())


if __name__ == "__main__":
    main()
