"""Times `snakemake --cores 2 study` beside the same grid with scikit-learn's PCA and forest.

python benchmarks/study_speed.py
"""

import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measuring import measure

from polymerid import run_study
from polymerid.config import load_config
from polymerid.trees import compile_kernels

CORES = 2
RUNS = 3
PEER = [{"sklearn.decomposition.PCA": {"n_components": 0.99}}, "sklearn_forest"]


def peer_seconds(transforms: list[str]) -> float:
    """One split of each cell of these transforms. Imports and reading the library are not timed."""

    def seconds(splits: int, **grid: object) -> float:
        start = time.perf_counter()
        resampling = {"repeats": 1, "splits": splits}
        run_study(
            "primpke2018", models="peer", model_steps={"peer": PEER}, resampling=resampling, **grid
        )
        return time.perf_counter() - start

    seconds(1, transforms="raw", noise_levels=0)
    return seconds(2, transforms=transforms) - seconds(1, transforms=transforms)


def main() -> None:
    compile_kernels()
    config = load_config()
    runs = []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as folder:
            study = ["run", "study", "--cores", CORES, "--config", "library=primpke2018"]
            runs.append(measure(["polymerid", *study], Path(folder)))
    ours = statistics.median(run.seconds for run in runs)

    shares = [config["transforms"][core::CORES] for core in range(CORES)]
    with ProcessPoolExecutor(CORES) as pool:
        one_split = statistics.mean(pool.map(peer_seconds, shares))
    peer = one_split * config["resampling"]["repeats"] * config["resampling"]["splits"]

    print("| polymerid | scikit-learn, scaled up | Ratio | Largest process |\n|---|---|---|---|")
    largest = max(run.megabytes for run in runs)
    print(f"| {ours:.1f} s | {peer:.0f} s | {peer / ours:.1f} | {largest:.0f} MB |")


if __name__ == "__main__":
    main()
