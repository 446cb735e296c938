"""How soon the review queue brings up the answers that differ from a set's published labels.

python benchmarks/review_order.py FIELD_FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
from identification_accuracy import FILES

import polymerid
from polymerid.survey.counting.review import review_priority


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("field_folder", type=Path)
    folder, model = parser.parse_args().field_folder, polymerid.load_model()
    print("| Set | Wrong or unknown | Of those, in the first 10% | 20% | The best order, 20% |")
    print("|---|---|---|---|---|")
    for name in ("Kedzierski", "MicroPlastiX", "Brandt"):
        library = polymerid.load_library(folder / FILES[name])
        answers = polymerid.identify(library, model)
        shares, samples = np.ones(len(answers)), np.zeros(len(answers), int)
        order = np.argsort(
            -review_priority(answers, shares, samples, model.materials), kind="stable"
        )
        differs = (answers["polymer"] != library.labels).to_numpy()[order]
        met = [f"{differs[: len(differs) // part].sum() / differs.sum():.0%}" for part in (10, 5)]
        best = min(1, 0.2 / differs.mean())
        print(f"| {name} | {differs.mean():.0%} | {' | '.join(met)} | {best:.0%} |")


if __name__ == "__main__":
    main()
