"""Accuracy, calibration, unknowns and robustness of identification.

    python benchmarks/identification_accuracy.py FIELD_FOLDER [--only PART ...] [--seeds 0 1 2]

FIELD_FOLDER holds the files of FILES, and the folder molecules. No model is trained on the spectra
that score it. With several seeds, each figure is their mean, least and greatest.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from polymerid.classes import NATURAL, OTHER_SYNTHETIC, OTHERS, PLASTICS, UNKNOWN
from polymerid.datasets.libraries import load_library
from polymerid.identification.methods import unfitted
from polymerid.identification.model import Model
from polymerid.io import read_spectra
from polymerid.models.matches import Matches
from polymerid.spectra import Spectra, merge_libraries
from polymerid.techniques import INFRARED

Rows = Iterator[tuple[str, float]]
Change = Callable[[Spectra], Spectra]
Identify = Callable[[Spectra], Matches]

FILES = {
    "Kedzierski": "kedzierski2019.csv.gz",
    "MicroPlastiX": "microplastix.csv.gz",
    "Brandt": "brandt_microscope.csv.gz",
    "Barker's standards": "barker_standards.csv.gz",
    "Barker's marine": "barker_marine.csv.gz",
    "RRUFF": "rruff_minerals.csv.gz",
}
ATR = ("Kedzierski", "MicroPlastiX", "FasTEX")
ON_FILTERS = ("Brandt", "Barker's standards", "Barker's marine")
FIVE = ("PE", "PP", "PS", "PET", "PA")


def of_classes(spectra: Spectra, names: object, invert: bool = False) -> Spectra:
    return spectra[np.isin(spectra.labels, list(names), invert=invert)]


def cut(low: float, high: float) -> Change:
    def change(spectra: Spectra) -> Spectra:
        axis = spectra.wavenumbers
        return spectra.on_axis(axis[(axis >= low) & (axis <= high)])

    return change


def every_8(spectra: Spectra) -> Spectra:
    return spectra.on_axis(np.arange(spectra.wavenumbers[0], spectra.wavenumbers[-1], 8))


def through_percent_t(spectra: Spectra) -> Spectra:
    percent = np.round(100 * 10**-spectra.absorbance, 2)
    return replace(spectra, absorbance=2 - np.log10(percent.clip(0.01)))


def calibration_error(confidence: np.ndarray, right: np.ndarray, bins: int = 10) -> float:
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, confidence - right)).sum() / len(right))


def is_plastic(names: np.ndarray) -> np.ndarray:
    return np.isin(names, list(PLASTICS))


def is_measured(library: Spectra) -> np.ndarray:
    return ~np.strings.startswith(library.ids.astype(str), "simulated")


@cache
def load_sets(folder: Path) -> dict[str, Spectra]:
    sets = {name: load_library(folder / file) for name, file in FILES.items()}
    return sets | {"FasTEX": load_library("fastex"), "default": INFRARED.default_library()}


class Benchmark:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.seed, self.sets = folder, seed, load_sets(folder)
        self.library = self.sets["default"]
        self.trained = cache(lambda method: self.fit(self.library, method))

    def fit(self, library: Spectra, method: str = "network", effort: float = 1) -> Identify:
        """Its answers are those of `polymerid identify`, with the search for mixtures."""
        model = Model("", unfitted(method, self.seed, effort).fit_library(library), (), {}, {})
        return lambda spectra: model.match(spectra)[1]

    def answers(self, names: object, change: Change = replace, method: str = "network") -> tuple:
        """Over the named sets: (polymer, confidence, whether the best match is right)."""
        parts = []
        for name in names:
            found = self.trained(method)(change(spectra := self.sets[name]))
            parts.append((found.polymer, found.confidence, found.best_match == spectra.labels))
        return tuple(np.concatenate(column) for column in zip(*parts, strict=True))

    def field(self) -> Rows:
        for name in (*ATR, *ON_FILTERS):
            polymer, _, right = self.answers([name])
            yield f"{name}: top-1", right.mean()
            yield f"{name}: named", np.mean(polymer != UNKNOWN)
            yield f"{name}: right among those", right[polymer != UNKNOWN].mean()
            yield f"{name}: named as a wrong plastic", np.mean(is_plastic(polymer) & ~right)
            searched = self.answers([name], method="correlation")[2]
            yield f"{name}: top-1 of correlation search", searched.mean()
        yield "Expected calibration error, ATR sets", calibration_error(*self.answers(ATR)[1:])
        for name, label in (("FasTEX", "CELLULOSE"), ("FasTEX", "PET"), ("Brandt", "PET")):
            polymer = self.answers([name])[0][self.sets[name].labels == label]
            yield f"{name}: {label} named rightly", np.mean(polymer == label)

    def robustness(self) -> Rows:
        before = self.answers(ATR)[0]
        for name, change in (
            ("as %T, to two decimals", through_percent_t),
            ("at 8 cm-1 steps", every_8),
            ("cut to 900-3200 cm-1", cut(900, 3200)),
            ("cut to 1250-3600 cm-1", cut(1250, 3600)),
        ):
            kept = self.answers(ATR, change)[0] == before
            yield f"Keep their name {name}", kept[before != UNKNOWN].mean()
        yield "Brandt: top-1 at 1250-3600 cm-1", self.answers(["Brandt"], cut(1250, 3600))[2].mean()

    def others(self) -> Rows:
        molecules = map(read_spectra, sorted((self.folder / "molecules").iterdir()))
        found = [self.trained("network")(each) for each in (self.sets["RRUFF"], *molecules)]
        polymer = np.concatenate([each.polymer for each in found])
        yield f"{len(polymer)} minerals and solvents named as a plastic", is_plastic(polymer).mean()

    def traces(self) -> Rows:
        """A measured reference at 10% to 40%, among five simulated bands that belong to nothing."""
        measured, rng, n = self.library[is_measured(self.library)], np.random.default_rng(14), 600
        for names in (["PS"], ["PE", "PP", "PET", "PA", "PVC", "PMMA"]):
            pool = of_classes(measured, names)
            spectra = pool[rng.integers(len(pool), size=n)]
            own = spectra.absorbance - np.nanmin(spectra.absorbance, axis=1, keepdims=True)
            own *= rng.uniform(0.1, 0.4, (n, 1)) / np.nanmax(own, axis=1, keepdims=True)
            centre, width, height = (
                rng.uniform(*limits, (5, n, 1)) for limits in ((800, 1750), (20, 70), (0.3, 1))
            )
            bands = height / (1 + np.square(2 * (spectra.wavenumbers - centre) / width))
            found = self.trained("network")(replace(spectra, absorbance=own + bands.sum(0)))
            yield (
                f"{', '.join(names)} among foreign bands: named",
                np.mean(found.polymer != UNKNOWN),
            )

    def own(self) -> Rows:
        """A user's model of five plastics, on what its library lacks."""
        measured = self.library[is_measured(self.library)]
        identify = self.fit(of_classes(measured, FIVE))
        polymer = identify(of_classes(self.sets["FasTEX"], NATURAL)).polymer
        yield f"Five classes: of {len(polymer)} natural fibres, named", np.sum(polymer != UNKNOWN)
        sets = (measured, *(self.sets[name] for name in ATR))
        lacking = (of_classes(spectra, PLASTICS - set(FIVE)) for spectra in sets)
        polymer = np.concatenate([identify(spectra).polymer for spectra in lacking])
        yield f"Five classes: {len(polymer)} other plastics unknown", np.mean(polymer == UNKNOWN)

    def unknowns(self) -> Rows:
        identify = self.fit(of_classes(self.library, ["PLA", "PAN", "PC"], invert=True))
        for name, source in (("PLA", "MicroPlastiX"), ("PAN", "FasTEX"), ("PC", "default")):
            polymer = identify(of_classes(self.sets[source], [name])).polymer
            declined = np.isin(polymer, [UNKNOWN, OTHER_SYNTHETIC])
            yield f"{name} left out: unknown or {OTHER_SYNTHETIC}", declined.mean()

    def audit(self) -> Rows:
        """The measured references of the named classes, each by a short fit that lacks it."""
        library = self.library
        rows = np.flatnonzero(is_measured(library) & ~np.isin(library.labels, list(OTHERS)))
        rows = rows[np.argsort(library.labels[rows], kind="stable")]
        polymer = np.empty(len(library), object)
        for fold in (rows[start::5] for start in range(5)):
            identify = self.fit(library[np.delete(np.arange(len(library)), fold)], effort=0.4)
            polymer[fold] = identify(library[fold]).polymer
        labels, polymer = library.labels[rows], polymer[rows]
        yield f"{len(rows)} references, left out: named rightly", np.mean(polymer == labels)
        yield "The same: named wrongly", np.mean((polymer != labels) & (polymer != UNKNOWN))
        for name in ("PUR", "RUBBER", "CELLULOSE"):
            own = polymer[labels == name]
            yield f"The same: {len(own)} of {name} named rightly", np.mean(own == name)

    def taught(self) -> Rows:
        marine = self.sets["Barker's marine"]
        taught, rest = np.split(np.random.default_rng(self.seed).permutation(len(marine)), [30])
        identify = self.fit(merge_libraries([self.library, marine[taught]]))
        right = identify(marine[rest]).best_match == marine.labels[rest]
        yield "Barker's marine: top-1, with 30 of them added to the library", right.mean()

    def simulated(self) -> Rows:
        identify = self.fit(library := load_library("simulated"))
        for name in ATR:
            spectra = of_classes(self.sets[name], library.labels)
            right = identify(spectra).best_match == spectra.labels
            yield f"{name}: top-1 with the simulated library, on its classes", right.mean()


def main() -> None:
    parts = ["field", "robustness", "others", "traces", "own", "unknowns"]
    parts += ["audit", "taught", "simulated"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("field_folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    arguments = parser.parse_args()
    benchmarks = [Benchmark(arguments.field_folder, seed) for seed in arguments.seeds]
    print("| Figure | Mean | Least | Greatest |\n|---|---|---|---|")
    for part in arguments.only:
        for rows in zip(*(getattr(each, part)() for each in benchmarks), strict=True):
            values = np.array([value for _, value in rows])
            figures = f"{values.mean():.3f} | {values.min():.3f} | {values.max():.3f}"
            print(f"| {rows[0][0]} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
