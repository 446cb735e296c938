"""Second names, the empty filter and teaching, on other laboratories' spectra.

    python benchmarks/mixtures_and_teaching.py FIELD_FOLDER [--model FILE] [--only mixtures ...]

FIELD_FOLDER holds kedzierski2019, microplastix, brandt_microscope and barker_marine, as .csv.gz.
Mixtures and filters use the odd rows of the ATR sets, since the even rows set the constants.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import polymerid
from polymerid.classes import OTHERS, UNKNOWN
from polymerid.flags import EMPTY_FILTER
from polymerid.identification.empty_filter import EmptyFilter
from polymerid.identification.model import Model
from polymerid.models.teaching import TaughtClassifier
from polymerid.spectra import Spectra, concatenate
from polymerid.techniques import INFRARED
from polymerid.techniques.infrared.grid import AXIS

Rows = Iterator[tuple[str, float]]

FILES = ("kedzierski2019", "microplastix", "brandt_microscope", "barker_marine")
ATR = ("kedzierski2019", "microplastix", "fastex")
DRAWS = 10


def scaled(spectra: Spectra) -> Spectra:
    values = spectra.absorbance - np.nanmin(spectra.absorbance, axis=1, keepdims=True)
    return replace(spectra, absorbance=values / np.nanmax(values, axis=1, keepdims=True))


class Benchmark:
    rng: np.random.Generator

    def __init__(self, folder: Path, model: Model) -> None:
        self.model = model
        sources = {name: folder / f"{name}.csv.gz" for name in FILES} | {"fastex": "fastex"}
        self.sets = {name: polymerid.load_library(sources[name]).on_axis(AXIS) for name in sources}
        self.pool = scaled(concatenate([self.sets[name][1::2] for name in ATR]))
        self.is_known = model.match(self.pool)[1].polymer == self.pool.labels

    def draw(self, pool: Spectra, n: int, each: int) -> np.ndarray:
        """(n, each) rows of different classes. Every class of five spectra or more is as likely."""
        names, counts = np.unique(pool.labels, return_counts=True)
        names = names[(counts >= 5) & ~np.isin(names, list(OTHERS))]
        members = [np.flatnonzero(pool.labels == name) for name in names]
        codes = [self.rng.choice(len(names), each, replace=False) for _ in range(n)]
        return np.array([[self.rng.choice(members[code]) for code in row] for row in codes])

    def mixtures(self) -> Rows:
        pairs, share = self.draw(self.pool, 3000, 2), self.rng.uniform(0.35, 0.65, (3000, 1))
        first, second = self.pool.absorbance[pairs.T]
        sums = Spectra(AXIS, share * first + (1 - share) * second, np.arange(len(pairs)))
        found = self.model.match(sums)[1]
        names = np.sort(np.c_[found.polymer, found.second_polymer])
        right = (names == np.sort(self.pool.labels[pairs])).all(axis=1)
        is_known = self.is_known[pairs].all(axis=1)
        yield "Both names right, all sums", right.mean()
        yield "Sums whose parts are both named rightly alone", is_known.mean()
        yield "Both names right, of those", right[is_known].mean()
        yield "A second name on single spectra, ATR", self.second_names(self.pool)
        for name in ("brandt_microscope", "barker_marine"):
            yield f"The same, {name}", self.second_names(self.sets[name][1::2])

    def second_names(self, spectra: Spectra) -> float:
        return np.mean(self.model.match(spectra)[1].second_polymer != "")

    def filters(self) -> Rows:
        """Five real spectra of CA or cellulose are the empty filter. Others lie under particles."""
        for name, source in (("CA", "kedzierski2019"), ("CELLULOSE", "fastex")):
            own = self.sets[source][1::2]
            own = scaled(own[self.rng.permutation(np.flatnonzero(own.labels == name))])
            model, bare = replace(self.model, empty_filter=EmptyFilter(own[:5], INFRARED)), own[5:]
            pool = self.pool[self.is_known & (self.pool.labels != name)]
            particles = pool[self.draw(pool, 500, 1)[:, 0]]
            under = self.rng.choice(bare.absorbance, len(particles))
            spectra = replace(particles, absorbance=0.2 * particles.absorbance + under)
            before, after = self.model.match(spectra)[1], model.match(spectra)[1]
            yield f"On {name}, named rightly", np.mean(before.polymer == spectra.labels)
            yield "With the filter given", np.mean(after.polymer == spectra.labels)
            yield "Taken for the bare filter", after.flags[EMPTY_FILTER].mean()
            yield (
                f"{len(bare)} bare spectra, not counted",
                model.match(bare)[1].flags[EMPTY_FILTER].mean(),
            )

    def taught(self, examples: Spectra) -> Model:
        return replace(
            self.model, classifier=TaughtClassifier.on(self.model.classifier).fit_library(examples)
        )

    def teaching(self) -> Rows:
        for name in ("barker_marine", "brandt_microscope"):
            spectra, scores = self.sets[name], []
            for _ in range(DRAWS):
                taught, rest = np.split(self.rng.permutation(len(spectra)), [30])
                found = self.taught(spectra[taught]).match(spectra[rest])[1]
                scores.append(np.mean(found.best_match == spectra.labels[rest]))
            untaught = self.model.match(spectra)[1]
            yield f"Top-1, {name}", np.mean(untaught.best_match == spectra.labels)
            yield "Of the rest, after 30 examples", np.mean(scores)
            yield "In the worst draw", np.min(scores)
        for name in ("kedzierski2019", "microplastix"):
            spectra, counts = self.sets[name], []
            before = self.model.match(spectra)[1].polymer
            for _ in range(DRAWS):
                taught = self.rng.choice(np.flatnonzero(before != spectra.labels), 16, False)
                after = self.taught(spectra[taught]).match(spectra)[1].polymer
                changed, named = after != before, before != UNKNOWN
                changed[taught] = False
                gained = changed & ~named
                right = after == spectra.labels
                counts.append([changed & named, changed & named & right, gained, gained & right])
            renamed, mended, gained, right = np.sum(counts, axis=2).mean(axis=0)
            yield f"Other names changed by 16 misnamed or unknown spectra of {name}", renamed
            yield "To the right name", mended
            yield "Unknown spectra that got a name", gained
            yield "The right name", right


def main() -> None:
    parts = ["mixtures", "filters", "teaching"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("field_folder", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    benchmark = Benchmark(arguments.field_folder, polymerid.load_model(arguments.model))
    print("| Figure | Measured |\n|---|---|")
    for part in arguments.only:
        benchmark.rng = np.random.default_rng(2020)
        for figure, value in getattr(benchmark, part)():
            print(f"| {figure} | {value:.3f} |", flush=True)


if __name__ == "__main__":
    main()
