"""How many particles are found, named and measured rightly, on simulated filters of real spectra.

    python benchmarks/maps_accuracy.py FIELD_FOLDER [--model MODEL] [--every-spectrum]

FIELD_FOLDER holds kedzierski2019.csv.gz, microplastix.csv.gz and brandt_microscope.csv.gz. The
default model is trained on none of them. Residue has the natural spectra of primpke2018_substances.
Every second spectrum of each set is used. The other half, with other seeds, guided the method.
Unless --every-spectrum is given, the particles get only spectra that the model names rightly on
their own, over the filter's range.
"""

import argparse
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.classes import NATURAL, PLASTICS, UNKNOWN
from polymerid.datasets.libraries import load_library
from polymerid.identification.loading import load_model
from polymerid.identification.model import Model
from polymerid.io.cube import Cube
from polymerid.maps.particles import find_particles
from polymerid.maps.simulation import FILTERS, Scene, SimulatedFilter, simulate_filter
from polymerid.spectra import Spectra, concatenate

SETS = ("kedzierski2019", "microplastix", "brandt_microscope")
FIRST_SEED = 1001
USUAL = Scene((256, 256), particles=100, tile=64)
CLEAN = {
    "Alumina": USUAL,
    **{
        name.capitalize().replace("Ptfe", "PTFE"): replace(USUAL, filter=name, tile=45)
        for name in list(FILTERS)[1:]
    },
    "Alumina, crowded": replace(USUAL, shape=(160, 160), particles=220, touching=0.6),
    "Alumina, absorbance 2 to 10": replace(USUAL, absorbance=(2, 10), stray_light=0.01),
    "Alumina, absorbance 0.06 to 0.4": replace(USUAL, absorbance=(0.06, 0.4)),
    "Alumina, blur of 1.2 pixels": replace(USUAL, blur=1.2),
}
DIRTY = {
    "Residue on a third": [replace(USUAL, filter=name, residue=1 / 3) for name in FILTERS],
    "The same, with other troubles at random": [USUAL.dirtied(seed) for seed in range(10)],
}


class Score(NamedTuple):
    """The particles at least two pixels wide, and whether each one named a plastic is real."""

    truth: pd.DataFrame
    is_real: np.ndarray


def score(simulated: SimulatedFilter, model: Model) -> Score:
    found = find_particles(Cube.of(simulated.wavenumbers, simulated.absorbance), model.classifier)
    means = Spectra(found.wavenumbers, found.spectra, np.arange(len(found.spectra)))
    names = model.match(means)[1].polymer if len(means) else np.array([], str)
    truth, pairs = simulated.particles.copy(), simulated.pair_with(found.labels)
    truth["found"] = pairs >= 0
    truth["right"] = np.append(names, "")[pairs] == truth["polymer"]
    truth["error"] = abs(np.append(found.sizes["length"], np.nan)[pairs] / truth["length"] - 1)
    is_real = np.isin(np.arange(len(names)), pairs[truth["right"]])
    return Score(truth[truth["width"] >= 2], is_real[np.isin(names, list(PLASTICS))])


def row(name: str, scores: list[Score]) -> str:
    truth = pd.concat(each.truth for each in scores)
    truth = truth[truth["polymer"].isin(PLASTICS)]
    is_real = np.concatenate([each.is_real for each in scores])
    error = truth["error"][truth["right"]].median()
    shares = truth["found"].mean(), truth["right"].mean(), is_real.mean(), error
    return f"| {name} | {len(truth):,} | {' | '.join(f'{share:.1%}' for share in shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("field", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--every-spectrum", action="store_true")
    arguments = parser.parse_args()
    model = load_model(arguments.model)
    sets = (load_library(arguments.field / f"{name}.csv.gz")[1::2] for name in SETS)
    spectra = concatenate(sets, np.arange(700.0, 3610, 2))
    substances = load_library("primpke2018_substances")
    residues = substances[np.isin(substances.labels, list(NATURAL))][1::2]

    @cache
    def library(lowest: float) -> Spectra:
        axis = spectra.wavenumbers[spectra.wavenumbers >= lowest]
        is_named = model.match(spectra.on_axis(axis))[1].polymer == spectra.labels
        return spectra if arguments.every_spectrum else spectra[is_named]

    def simulate(scene: Scene, seed: int) -> SimulatedFilter:
        return simulate_filter(library(FILTERS[scene.filter][0]), scene, seed, residues)

    print("| Filter | Plastics | Found | Found and named | Named plastics that are real | Length |")
    print("|---" * 6 + "|")
    seed, on_empty = FIRST_SEED, 0
    for kind, rows in (
        ("clean", {name: [each] * 2 for name, each in CLEAN.items()}),
        ("dirty", DIRTY),
    ):
        every = []
        for name, scenes in rows.items():
            scores = [score(simulate(each, seed + n), model) for n, each in enumerate(scenes)]
            print(row(name, scores), flush=True)
            every += scores
            if kind == "clean":
                empty = simulate(replace(scenes[0], particles=0), seed)
                on_empty += len(find_particles(Cube.of(*empty[:2]), model.classifier).sizes)
            seed += 10
        print(row(f"All {kind}", every))
    opaque = pd.concat(each.truth[each.truth["polymer"] == UNKNOWN] for each in every)
    print(f"\nOpaque particles found, and unknown: {opaque['right'].sum()} of {len(opaque)}")
    print(f"Particles found on {len(CLEAN)} empty filters: {on_empty}")


if __name__ == "__main__":
    main()
