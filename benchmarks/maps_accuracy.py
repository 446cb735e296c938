"""How many particles are found, named and measured rightly, on simulated filters of real spectra.

    python benchmarks/maps_accuracy.py FIELD_FOLDER [--model MODEL] [--every-spectrum]

FIELD_FOLDER holds kedzierski2019.csv.gz, microplastix.csv.gz and brandt_microscope.csv.gz. The
default model is trained on none of them. Every second spectrum of each is used. The other half,
with other seeds, guided the method. Unless --every-spectrum is given, the particles get only
spectra that the model names rightly on their own, over the filter's range.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from polymerid.classes import PLASTICS
from polymerid.datasets.libraries import load_library
from polymerid.identification.loading import load_model
from polymerid.identification.model import Model
from polymerid.io.cube import Cube
from polymerid.maps.particles import find_particles
from polymerid.maps.simulation import FILTERS, Scene, simulate_filter
from polymerid.spectra import Spectra, concatenate

SETS = ("kedzierski2019", "microplastix", "brandt_microscope")
SEEDS = (1001, 1002)
USUAL = Scene((256, 256), particles=100, tile=64)
SCENES = {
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


def score(library: Spectra, scene: Scene, model: Model, seed: int) -> tuple[pd.DataFrame, list]:
    """The plastics at least two pixels wide, and whether each particle named a plastic is real."""
    simulated = simulate_filter(library, scene, seed)
    found = find_particles(Cube.of(simulated.wavenumbers, simulated.absorbance), model.classifier)
    means = Spectra(found.wavenumbers, found.spectra, np.arange(len(found.spectra)))
    names = model.match(means)[1].polymer
    truth, pairs = simulated.particles, simulated.pair_with(found.labels)
    truth["found"] = pairs >= 0
    truth["right"] = truth["found"] & (names[pairs] == truth["polymer"])
    truth["error"] = (found.sizes["length"].to_numpy()[pairs] / truth["length"] - 1).abs()
    is_real = np.isin(np.arange(len(names)), pairs[truth["right"]])
    wanted = truth["polymer"].isin(PLASTICS) & (truth["width"] >= 2)
    return truth[wanted], is_real[np.isin(names, list(PLASTICS))].tolist()


def row(name: str, scores: list[tuple[pd.DataFrame, list]]) -> str:
    truth, is_real = pd.concat(it[0] for it in scores), np.concatenate([it[1] for it in scores])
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

    print("| Filter | Plastics | Found | Found and named | Named plastics that are real | Length |")
    print("|---" * 6 + "|")
    every, on_empty = [], 0
    for number, (name, scene) in enumerate(SCENES.items()):
        axis = spectra.wavenumbers[spectra.wavenumbers >= FILTERS[scene.filter][0]]
        is_named = model.match(spectra.on_axis(axis))[1].polymer == spectra.labels
        library = spectra if arguments.every_spectrum else spectra[is_named]
        every += (scores := [score(library, scene, model, it + 10 * number) for it in SEEDS])
        print(row(name, scores), flush=True)
        empty = simulate_filter(library, replace(scene, particles=0), SEEDS[0] + 10 * number)
        on_empty += len(find_particles(Cube.of(*empty[:2]), model.classifier).sizes)
    print(row("All", every))
    print(f"\nParticles found on {len(SCENES)} empty filters: {on_empty}")


if __name__ == "__main__":
    main()
