"""Times `snakemake --cores 2 study` beside the same grid with scikit-learn's PCA and forest.

That grid is the published protocol. The default study, which adds disturbances and recipes for real
particles, is timed beside it.

python benchmarks/study_speed.py
"""

import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

from measuring import compile_package, measure

from polymerid import run_study
from polymerid.config import load_config

CORES = 2
RUNS = 3
STUDIES = {
    "The published protocol": ["disturbances=[]", "models=[pca_forest]"],
    "The same with `robust`": ["disturbances=[]", "models=[pca_forest,robust]"],
    "The default study": [],
}
PEER = [{"sklearn.decomposition.PCA": {"n_components": 0.99}}, "sklearn_forest"]


def peer_seconds(transforms: list[str]) -> float:
    """CPU time for one split of each cell of these transforms, without imports and reading."""

    def seconds(splits: int, **grid: object) -> float:
        start = time.process_time()
        resampling = {"repeats": 1, "splits": splits}
        run_study(
            "primpke2018",
            models="peer",
            model_steps={"peer": PEER},
            disturbances=[],
            resampling=resampling,
            **grid,
        )
        return time.process_time() - start

    seconds(1, transforms="raw", noise_levels=0)
    return seconds(2, transforms=transforms) - seconds(1, transforms=transforms)


def main() -> None:
    compile_package()
    config = load_config()
    runs = {name: [] for name in STUDIES}
    for _, (name, settings) in product(range(RUNS), STUDIES.items()):
        with tempfile.TemporaryDirectory() as folder:
            study = ["run", "study", "--cores", CORES, "--config", "library=primpke2018", *settings]
            runs[name].append(measure(["polymerid", *study], Path(folder)))

    shares = [config["transforms"][core::CORES] for core in range(CORES)]
    with ProcessPoolExecutor(CORES) as pool:
        one_split = statistics.mean(pool.map(peer_seconds, shares))
    peer = one_split * config["resampling"]["repeats"] * config["resampling"]["splits"]

    print("| Study | Seconds | CPU seconds | Largest process, MB | Times as fast as scikit-learn |")
    print("|---" * 5 + "|")
    for name, timed in runs.items():
        seconds = statistics.median(run.seconds for run in timed)
        cpu = statistics.median(run.cpu_seconds for run in timed)
        megabytes = max(run.megabytes for run in timed)
        print(f"| {name} | {seconds:.1f} | {cpu:.1f} | {megabytes:.0f} | {peer / seconds:.1f} |")
    print(f"scikit-learn takes {peer:,.0f} s for the published protocol, scaled up from one split.")


if __name__ == "__main__":
    main()
