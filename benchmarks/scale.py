"""Wall time and peak memory of each feature and interface, as simulated input grows.

python benchmarks/scale.py [SHAPE ...]     # shapes as named in SHAPES; default: all
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import Cost, measure

from polymerid.datasets.simulated import simulate_library

# Spectra, points and classes.
SHAPES = {
    "150": (150, 1863, 21),
    "1,500": (1500, 1863, 21),
    "15,000": (15000, 1863, 21),
    "1,500 long": (1500, 10000, 21),
    "1,500 in 105 classes": (1500, 1863, 105),
}
# One split each of pca_forest and robust, without noise and with the most.
GRID = {"transforms": ["sg"], "noise_levels": [0, 500], "resampling": {"repeats": 1, "splits": 1}}
SETTINGS = [f"{key}={value}" for key, value in GRID.items()]
WORKFLOW = ["polymerid", "run", "--cores", 2]


def python(statement: str) -> list[str]:
    return ["python", "-c", f"import polymerid as p; {statement}"]


FEATURES = {
    "`inspect`": ["polymerid", "inspect", "library.csv"],
    "`convert`": ["polymerid", "convert", "library.csv", "--out", "converted.csv"],
    "`read_spectra()`": python("p.read_spectra('library.csv')"),
    "`train`": ["polymerid", "train", "library.csv", "--out", "model"],
    "`evaluate`": ["polymerid", "evaluate", "library.csv", "--model", "simulated"],
    "`identify`": ["polymerid", "identify", "library.csv", "--model", "model", "--out", "out"],
    "`identify()`": python("p.identify('library.csv', model='model')"),
    "Workflow, `identify`": [
        *(*WORKFLOW, "identify", "--config"),
        "identify={folders: [library.csv], model: model}",
    ],
    "Workflow, `study`": [*WORKFLOW, "study", "--config", "library=library.csv", *SETTINGS],
    "`run_study()`": python(f"p.run_study('library.csv', **{GRID})"),
}


def write_library(path: Path, spectra: int, points: int, classes: int) -> None:
    """More classes than the 21 polymers are made by shifting their spectra along the axis."""
    axis = np.linspace(400, 4000, points).round(3)
    library = simulate_library(-(-spectra // 21), seed=1, wavenumbers=axis)[:spectra]
    shifts = np.arange(spectra) % (classes // 21)
    values = [
        np.roll(row, 8 * shift) for row, shift in zip(library.absorbance, shifts, strict=True)
    ]
    labels = [f"{name}{shift or ''}" for name, shift in zip(library.labels, shifts, strict=True)]
    table = pd.DataFrame(np.round(values, 5), columns=axis)
    pd.concat([table, pd.Series(labels, name="class")], axis=1).to_csv(path, index=False)


def costs_at(shape: str) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # In a process of its own, since a child's peak memory starts from its parent's.
        writing = (
            f"import scale; scale.write_library({str(folder / 'library.csv')!r}, *{SHAPES[shape]})"
        )
        measure(["python", "-c", writing], Path(__file__).parent)
        costs = {}
        for feature, command in FEATURES.items():
            costs[feature] = measure(command, folder)
            print(shape, feature, costs[feature], file=sys.stderr)
        return costs


def main(shapes: list[str]) -> None:
    measure(
        python("from polymerid.trees import compile_kernels as c; c(); p.load_model('simulated')")
    )
    columns = [costs_at(shape) for shape in shapes]
    print("| Feature |", " | ".join(shapes), "|\n|---|" + "---|" * len(shapes))
    for feature in FEATURES:
        cells = [f"{c[feature].seconds:.1f} s, {c[feature].megabytes:,.0f} MB" for c in columns]
        print(f"| {feature} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main(sys.argv[1:] or list(SHAPES))
