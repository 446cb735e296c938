"""How many exports are recognised as copies, and how many other measurements are taken for one.

    python benchmarks/copies.py FIELD_FOLDER [SET ...]

FIELD_FOLDER holds the sets as .csv.gz. The limits were chosen on kedzierski2019, barker_marine and
brandt_microscope, so the default sets are the others.
"""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.linalg import solveh_banded
from scipy.signal import savgol_filter
from scipy.spatial import ConvexHull

from polymerid.copies.fine_structure import Curve
from polymerid.copies.measurements import Measurements
from polymerid.io import read_spectra
from polymerid.spectra import Origin, Spectra

SETS = ("microplastix", "barker_standards", "smolen_fibres", "rruff_minerals")
SPECTRA = 50  # Of each set.
LAYOUTS = {"p1.dpt, p1.csv": ("a/p{}.dpt", "a/p{}.csv"), "a/p1, b/p1": ("a/p{}.csv", "b/p{}.csv")}


def least_squares_baseline(values: np.ndarray) -> np.ndarray:
    penalty = 1e5 * np.array([[6.0], [-4], [1]]).repeat(len(values), axis=1)
    penalty[0, [0, 1, -2, -1]], penalty[1, [0, -2]] = [1e5, 5e5, 5e5, 1e5], -2e5
    weights = np.ones(len(values))
    for _ in range(8):
        baseline = solveh_banded(
            penalty + np.outer([1, 0, 0], weights), weights * values, lower=True
        )
        weights = np.where(values > baseline, 0.01, 0.99)
    return baseline


def rubber_band(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    corners = ConvexHull(np.column_stack([x, y])).vertices
    corners = np.roll(corners, -corners.argmin())
    lower = corners[: corners.argmax() + 1]
    return np.interp(x, x[lower], y[lower])


def everything(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    y = savgol_filter((y - rubber_band(x, y)) * x / 1000, 9, 2)
    axis = np.arange(np.ceil(x[0]), 3200, 4)
    return axis, np.interp(axis, x, y / y.max())


PROCESSING: dict[str, Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]] = {
    "polynomial": lambda x, y: (x, y - np.polynomial.Polynomial.fit(x, y, 3)(x)),
    "rubber band": lambda x, y: (x, y - rubber_band(x, y)),
    "ALS": lambda x, y: (x, y - least_squares_baseline(y)),
    "ATR": lambda x, y: (x, y * x / 1000),
    "cut at 1800": lambda x, y: (x[x < 1800], y[x < 1800]),
    "smoothed": lambda x, y: (x, savgol_filter(y, 13, 2)),
    "all at once": everything,
}


def share_joined(pairs: Iterable[tuple[Curve, Curve]], names: tuple[str, str]) -> float:
    joined = []
    for pair in pairs:
        measurements = Measurements()
        for name, (axis, values) in zip(names, pair, strict=True):
            file = name.format(1)
            origins = np.fromiter([Origin(file)], object)
            measurements.add(Spectra(axis, values[None], np.array([file]), origins=origins))
        joined.append(measurements.numbers().max() == 0)
    return float(np.mean(joined))


def rounded(axis: np.ndarray, values: np.ndarray, decimals: int) -> Curve:
    return Curve(axis, values.round(decimals))


def measure_set(spectra: Spectra) -> Iterable[tuple[str, str, int, float]]:
    rng = np.random.default_rng(0)
    measured = np.isfinite(spectra.absorbance)
    curves = [
        Curve(spectra.wavenumbers[kept], values[kept])
        for values, kept in zip(spectra.absorbance, measured, strict=True)
    ]
    rows = rng.choice(len(curves), SPECTRA, replace=False)
    likeness = np.corrcoef(np.nan_to_num(np.diff(spectra.absorbance)))
    np.fill_diagonal(likeness, -1)
    pairs = {
        name: [(curves[row], process(*curves[row])) for row in rows]
        for name, process in PROCESSING.items()
    }
    pairs["no copy: the most alike"] = [(curves[r], curves[likeness[r].argmax()]) for r in rows]
    for case, chosen in pairs.items():
        for decimals in (6, 4, 3):
            saved = [(first, rounded(*second, decimals)) for first, second in chosen]
            for layout, names in LAYOUTS.items():
                yield case, layout, decimals, share_joined(saved, names)


def main(folder: str, *sets: str) -> None:
    rows = [
        row
        for name in sets or SETS
        for row in measure_set(read_spectra(Path(folder, f"{name}.csv.gz")))
    ]
    table = pd.DataFrame(rows, columns=["second file", "names", "decimals", "joined"])
    shares = table.pivot_table("joined", "second file", ["names", "decimals"], sort=False)
    print("Per cent of the pairs that count once:", (100 * shares).round(1).to_string(), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
