"""Reading speed and memory against pandas.read_csv, on simulated spectra.

python benchmarks/reading.py [--spectra 10000]
"""

from __future__ import annotations

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

POINTS = 1800
REPEATS = 3
DISTINCT = 200


def write_inputs(folder: Path, count: int) -> None:
    """A folder of two-column files, and one table with the same spectra in its rows."""
    random = np.random.default_rng(0)
    axis = np.linspace(400, 4000, POINTS)
    centres = np.c_[random.uniform(700, 1800, (DISTINCT, 9)), np.full(DISTINCT, 2920)]
    bands = 1 / (1 + ((axis - centres[..., None]) / 12) ** 2)
    spectra = (random.uniform(0.02, 0.4, (DISTINCT, 10, 1)) * bands).sum(axis=1)
    spectra += random.normal(0, 1e-3, spectra.shape)

    files = ["".join(f"{x:.4f},{y:.6f}\n" for x, y in zip(axis, s, strict=True)) for s in spectra]
    rows = [",".join(f"{y:.6f}" for y in spectrum) for spectrum in spectra]
    (folder / "files").mkdir()
    with (folder / "table.csv").open("w") as table:
        table.write("id,class," + ",".join(f"{x:.4f}" for x in axis) + "\n")
        for number in range(count):
            (folder / "files" / f"{number:07}.csv").write_text(files[number % DISTINCT])
            table.write(f"s{number},C{number % 7},{rows[number % DISTINCT]}\n")


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3


def read_once(reader: str, path: Path) -> None:
    """Print the seconds, CPU seconds and added memory of one reading, imports left out."""
    import pandas as pd

    from polymerid.io import read_spectra

    memory, clock, cpu = peak_megabytes(), time.perf_counter(), time.process_time()
    if reader == "polymerid":
        count = len(read_spectra(path))
    elif path.is_dir():
        count = len([pd.read_csv(file, header=None) for file in sorted(path.iterdir())])
    else:
        count = len(pd.read_csv(path))
    costs = time.perf_counter() - clock, time.process_time() - cpu, peak_megabytes() - memory
    print(json.dumps([count, *costs]))


def best_of(path: Path, count: int) -> dict[str, np.ndarray]:
    """Each reader's lowest costs, from runs that alternate and each have a fresh process."""
    runs: dict[str, list[list[float]]] = {"polymerid": [], "pandas": []}
    for reader in list(runs) * REPEATS:
        command = [sys.executable, __file__, "--once", reader, str(path)]
        read, *costs = json.loads(
            subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        )
        if read != count:
            raise SystemExit(f"{reader} read {read} of {count} spectra")
        runs[reader].append(costs)
    return {reader: np.min(costs, axis=0) for reader, costs in runs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spectra", type=int, default=10_000)
    parser.add_argument("--once", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.once:
        read_once(arguments.once[0], Path(arguments.once[1]))
        return

    count = arguments.spectra
    print("| Input | polymerid, s | pandas, s | Speed-up | In CPU time | Memory / values |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder), count)
        for name, what in (("files", "two-column files"), ("table.csv", "rows of one table")):
            ours, theirs = best_of(Path(folder, name), count).values()
            speed_up, memory = theirs[:2] / ours[:2], ours[2] / (count * POINTS * 8 / 1e6)
            print(
                f"| {count:,} {what}, {POINTS:,} points | {ours[0]:.2f} | {theirs[0]:.2f} "
                f"| {speed_up[0]:.2f}x | {speed_up[1]:.2f}x | {memory:.2f} |"
            )


if __name__ == "__main__":
    main()
