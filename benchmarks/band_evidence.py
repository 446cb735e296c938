"""How well the labelled bands tell the right class from the runner-up, and how fast they come.

python benchmarks/band_evidence.py FIELD_FOLDER [--model FILE]
"""

from __future__ import annotations

import argparse
import time
from pathlib import Path

import numpy as np
from identification_accuracy import FILES

from polymerid.datasets.libraries import load_library
from polymerid.identification.evidence import Kind, band_evidence
from polymerid.identification.loading import load_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("field_folder", type=Path)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    model = load_model(arguments.model)
    references, sets = model.classifier.references, []
    print("| Set | Right class: for, against | Runner-up: for, against | Leads | Trails |")
    print("|---|---|---|---|---|")
    for name in (name for name in FILES if name != "RRUFF"):
        library = load_library(arguments.field_folder / FILES[name])
        spectra, matches = model.match(library)
        sets.append((spectra.absorbance, matches.ranked_reference))
        kinds = band_evidence(spectra.absorbance, references, matches.ranked_reference).kinds
        kinds = kinds[matches.best_match == library.labels, :2]
        counts = np.stack([kinds == Kind.SHARED, kinds > Kind.SHARED], axis=2).sum(axis=3)
        right, runner_up = (counts[..., 0] - counts[..., 1]).T
        means = " | ".join("{:.1f}, {:.1f}".format(*pair) for pair in counts.mean(axis=0))
        leads, trails = np.mean(right > runner_up), np.mean(right < runner_up)
        print(f"| {name} | {means} | {leads:.0%} | {trails:.0%} |")

    absorbance, candidates = map(np.concatenate, zip(*sets, strict=True))
    for count, repeats in ((25_000, 3), (1, 200)):
        rows = np.arange(count) % len(absorbance)
        batch, start = (absorbance[rows], references, candidates[rows]), time.process_time()
        for _ in range(repeats):
            band_evidence(*batch)
        print(f"{count:,} x 3: {(time.process_time() - start) / repeats * 1000:.1f} ms of CPU time")


if __name__ == "__main__":
    main()
