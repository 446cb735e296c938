"""What the figures add to `polymerid count`, and so to `identify`, on simulated particles.

    python benchmarks/figures_speed.py [--runs N]

Each CPU time is the best of --runs. The map takes 2.4 GB on disk for a moment.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from maps_speed import write_map
from measuring import measure

from polymerid.datasets.simulated import simulate_library


def write_survey(folder: Path, samples: int, particles: int = 20) -> None:
    """With volumes, sizes and a blank."""
    library, rng = simulate_library(4, seed=7), np.random.default_rng(7)
    library = library[np.isin(library.labels, ["PE", "PP", "PS", "PET", "PA", "CELLULOSE"])]
    names = [*(f"station {number}" for number in range(samples)), "blank"]
    files = [f"{name}/{number}.csv" for name in names for number in range(particles)]
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        spectrum = rng.normal(rng.choice(library.absorbance), 1e-3)
        np.savetxt(folder / file, np.c_[library.wavenumbers, spectrum], "%.6g", ",")
    volumes = pd.DataFrame({"sample": names[:-1], "volume (L)": rng.integers(10, 99, samples)})
    volumes.to_csv(folder / "samples.csv", index=False)
    sizes = pd.DataFrame({"file": files, "size (um)": rng.lognormal(5, 1, len(files)).round()})
    sizes.to_csv(folder / "particles.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    cases = {
        "5 samples": lambda folder: write_survey(folder, 5),
        "30 samples": lambda folder: write_survey(folder, 30),
        "171 samples": lambda folder: write_survey(folder, 171),
        "A map of 1,000 x 1,000 pixels": lambda folder: write_map(folder / "map.hdr", 2, "bip"),
    }
    print("| Input | Figures | CPU time added | If none has changed |\n|---|---|---|---|")
    for name, write in cases.items():
        with tempfile.TemporaryDirectory() as scratch:
            (folder := Path(scratch, "in")).mkdir()
            write(folder)
            out = Path(scratch, "out")
            measure(["polymerid", "identify", folder, "--out", out, "--no-figures"])
            shutil.rmtree(folder)
            # The first withdraws the figures, the second draws them, and the third finds them.
            commands = [
                ["polymerid", "count", out, *options] for options in (["--no-figures"], [], [])
            ]
            costs = np.min([list(map(measure, commands)) for _ in range(runs)], axis=0)
            cells = (f"{cpu:z.1f} s" for *_, cpu in costs[1:] - costs[0])
            figures = len(list(out.glob("figures/*.pdf")))
            print(f"| {name} | {figures} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
