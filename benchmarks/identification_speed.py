"""The speed of `identify` for one file, 100,000 spectra and a million, and of `train`.

    python benchmarks/identification_speed.py [one_file] [in_memory] [streamed] [training]

The model is the default one. The spectra are simulated, at 776 points from 600 to 3700 cm-1.
`streamed` writes a table of 5.5 GB to the temporary folder.
"""

import argparse
import filecmp
import io
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measuring import measure
from scipy.signal import savgol_filter

from polymerid.analysis.identify import identify
from polymerid.datasets.simulated import CLASSES, simulate_library
from polymerid.identification.loading import load_model
from polymerid.spectra import Spectra

AXIS = np.arange(600.0, 3701.0, 4.0)

Row = tuple[str, str, str, str]


def simulated(count: int) -> Spectra:
    return simulate_library(-(-count // len(CLASSES)), seed=7, wavenumbers=AXIS)[:count]


def one_file(folder: Path) -> Row:
    np.savetxt(folder / "one.csv", np.c_[AXIS, simulated(1).absorbance[0]], "%.6g", ",")
    commands = (
        ["polymerid", "identify", "one.csv", "--out", "one"],
        ["python", "-c", "import numpy, scipy.signal"],
    )
    runs = [[measure(command, folder).seconds for command in commands] for _ in range(7)]
    ours, peer = map(statistics.median, zip(*runs, strict=True))
    against = f"{peer:.2f} s to import numpy and scipy.signal"
    return "One file, with its report", f"{ours:.2f} s", against, f"{ours / peer:.2f}x"


def open_specy(spectra: Spectra, references: Spectra) -> np.ndarray:
    """Each spectrum's best reference by Open Specy's recipe, in blocks that fit the cache."""

    def prepared(axis: np.ndarray, absorbance: np.ndarray) -> np.ndarray:
        place = np.interp(np.arange(600, 3696, 6), axis, np.arange(len(axis)))
        below, weight = place.astype(int), place % 1
        on_grid = absorbance[:, below] * (1 - weight) + absorbance[:, below + 1] * weight
        slopes = np.abs(savgol_filter(on_grid, 15, 3, deriv=1))
        slopes -= slopes.mean(axis=1, keepdims=True)
        return slopes / np.linalg.norm(slopes, axis=1, keepdims=True)

    library = prepared(references.wavenumbers, np.nan_to_num(references.absorbance)).T
    blocks = np.array_split(spectra.absorbance, len(spectra) // 500)
    return np.concatenate([(prepared(AXIS, block) @ library).argmax(axis=1) for block in blocks])


def in_memory(folder: Path) -> Row:
    spectra, model = simulated(100_000), load_model()
    jobs = (
        lambda: identify(spectra, model),
        lambda: open_specy(spectra, model.classifier.references),
    )
    ours, peer = np.min([[seconds(job) for job in jobs] for _ in range(2)], axis=0)
    against = f"{peer:.1f} s for Open Specy's recipe in NumPy"
    return "100,000 in memory", f"{ours:.1f} s", against, f"{ours / peer:.2f}x"


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def streamed(folder: Path) -> Row:
    np.savetxt(text := io.BytesIO(), simulated(5000).absorbance, "%.4f", ",")
    # Each row joins the start of one spectrum to the end of another, so that no row is a copy.
    cells = [line.split(b",") for line in text.getvalue().splitlines(keepends=True)]
    starts, ends = ([b",".join(row[part]) for row in cells] for part in (np.s_[:260], np.s_[260:]))
    with (folder / "million.csv").open("wb") as file:
        file.write(f"id,{','.join(map(str, AXIS))}\n".encode())
        for row in range(1_000_000):
            shift, first = divmod(row, len(cells))
            file.write(b"p%d,%s,%s" % (row, starts[first], ends[(first + shift) % len(cells)]))
    command = ["polymerid", "identify", "million.csv", "--unit", "absorbance", "--out", "million"]
    cost = measure(command, folder)
    with (folder / "million" / "identifications.csv").open() as table:
        rows = sum(1 for _ in table) - 1
    memory = f"{cost.megabytes / 1000:.2f} GB at peak"
    return f"{rows:,} from a CSV file, with the report", f"{cost.seconds:.0f} s", "", memory


def training(folder: Path) -> Row:
    cores, runs = sorted(os.sched_getaffinity(0)), []
    for count in (1, 2, 1, 2):
        os.sched_setaffinity(0, cores[:count])
        command = ["polymerid", "train", "default", "--folds", "0", "--out", f"{count}.model"]
        runs.append(measure(command, folder).seconds)
    os.sched_setaffinity(0, cores)
    walls = min(runs[::2]), min(runs[1::2])
    same = filecmp.cmp(folder / "1.model", folder / "2.model", shallow=False)
    result = f"{walls[0] / walls[1]:.2f}x, {'the same' if same else 'another'} file"
    return (
        "Training the default model",
        f"{walls[1]:.1f} s",
        f"{walls[0]:.1f} s on one core",
        result,
    )


def main() -> None:
    jobs = {job.__name__: job for job in (one_file, in_memory, streamed, training)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="|".join(jobs), default=list(jobs))
    chosen = parser.parse_args().rows
    load_model()
    # A child's peak memory starts at its parent's, so the commands run while this one is small.
    order = sorted(chosen, key="in_memory".__eq__)
    with tempfile.TemporaryDirectory() as folder:
        rows = {name: jobs[name](Path(folder)) for name in order}
    print("| Spectra | polymerid | Beside | Result |\n|---|---|---|---|")
    for name in chosen:
        print(f"| {' | '.join(rows[name])} |")


if __name__ == "__main__":
    main()
