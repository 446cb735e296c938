"""The time and memory of `identify` on a large map, beside Open Specy's recipe on each pixel.

    python benchmarks/maps_speed.py [CASE ...] [--model MODEL] [--folder FOLDER]

The cases are bip, bil and bsq, the orders of an ENVI file; residue and crowded, which are half
covered; and large. The map is a simulated filter of 500 x 500 pixels and 600 points, repeated. It
takes 2.4 GB on disk, and `large` 9.6 GB. It is read from the page cache. Each time is the best of
--runs.
"""

import argparse
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from measuring import compile_package, measure

CASES = {
    **{order: (2, order, "particles") for order in ("bip", "bil", "bsq")},
    **{cover: (2, "bip", cover) for cover in ("residue", "crowded")},
    "large": (4, "bip", "particles"),
}
COVERS = {
    "particles": {"particles": 400, "lengths": (3, 16)},
    "residue": {"particles": 400, "lengths": (3, 16), "residue": 0.46},
    "crowded": {"particles": 5000, "lengths": (5, 40), "fibres": 0, "touching": 0.5},
}
SIDE, POINTS = 500, 600


@cache
def simulated(cover: str):
    from polymerid.datasets.simulated import simulate_library
    from polymerid.maps.simulation import Scene, simulate_filter

    scene = Scene((SIDE, SIDE), POINTS, tile=125, **COVERS[cover])
    return simulate_filter(simulate_library(seed=7), scene, seed=7)


def write_map(header: Path, repeats: int, interleave: str, cover: str = "particles") -> float:
    """Returns the share that is covered."""
    import numpy as np

    from polymerid.maps.simulation import envi_files

    axis, values, labels, _ = simulated(cover)
    text = envi_files(header, axis, values[:1, :1], 10, interleave)[header].decode()
    for side in ("samples", "lines"):
        text = text.replace(f"{side} = 1\n", f"{side} = {SIDE * repeats}\n")
    with header.with_suffix(".dat").open("wb") as file:
        if interleave == "bsq":
            for band in np.ascontiguousarray(values.transpose(2, 0, 1)):
                file.write(np.tile(band, (repeats, repeats)).tobytes())
        else:
            for row in [*values] * repeats:
                row = np.tile(row, (repeats, 1))
                file.write((row if interleave == "bip" else row.T).tobytes())
    header.write_text(text)
    return 1 - (labels == 0).mean() * (1 - COVERS[cover].get("residue", 0))


def open_specy(header: Path, model: str) -> None:
    """Each pixel's best reference and its r. Resampling and the derivative are one matrix."""
    import numpy as np
    from scipy.signal import savgol_filter

    from polymerid.axis import resample
    from polymerid.identification.loading import load_model
    from polymerid.io.formats.envi import open_envi

    with open_envi(header) as stored:
        grid = np.arange(stored.axis[0], stored.axis[-1], 6)
        on_grid = resample(stored.axis, np.eye(len(stored.axis)), grid)
        derive = savgol_filter(on_grid, 15, 3, deriv=1).astype(np.float32)

        def prepared(spectra: np.ndarray) -> np.ndarray:
            slopes = np.abs(spectra @ derive)
            slopes -= slopes.mean(axis=-1, keepdims=True)
            slopes /= np.linalg.norm(slopes, axis=-1, keepdims=True)
            return slopes

        references = load_model(model).classifier.references.on_axis(stored.axis)
        library = prepared(np.nan_to_num(references.absorbance)).T
        found = []
        for row in range(0, stored.geometry.rows, 8):
            scores = prepared(stored.read(slice(row, row + 8))) @ library
            found.append((scores.argmax(axis=-1), scores.max(axis=-1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="|".join(CASES), default=list(CASES))
    parser.add_argument("--model", default="default")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="Where to put the maps.")
    parser.add_argument("--open-specy", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.open_specy:
        return open_specy(arguments.open_specy, arguments.model)

    compile_package()
    print("| Map | Covered | Memory | polymerid, wall and CPU | Open Specy's recipe | Speed-up |")
    print("|---" * 6 + "|")
    # A child's peak memory starts at its parent's, so another process simulates.
    with (
        ProcessPoolExecutor(1) as pool,
        tempfile.TemporaryDirectory(dir=arguments.folder) as folder,
    ):
        header, model = Path(folder, "map.hdr"), ["--model", arguments.model]
        out = Path(folder, "out")
        for repeats, interleave, cover in map(CASES.get, arguments.cases):
            covered = pool.submit(write_map, header, repeats, interleave, cover).result()
            commands = (
                ["polymerid", "identify", header, "--out", out, *model],
                ["python", __file__, "--open-specy", header, *model],
            )
            runs = []
            for _ in range(arguments.runs):
                runs.append([measure(command) for command in commands])
                shutil.rmtree(out)  # Figures that are there would not be drawn again.
            ours, peer = map(min, zip(*runs, strict=True))
            cells = (
                f"{SIDE * repeats:,} x {SIDE * repeats:,}, {interleave.upper()}, {cover}",
                f"{covered:.1%}",
                f"{max(run[0].megabytes for run in runs):.0f} MB",
                *(f"{it.seconds:.1f} s, {it.cpu_seconds:.1f} s" for it in (ours, peer)),
                f"{peer.seconds / ours.seconds:.1f}x, {peer.cpu_seconds / ours.cpu_seconds:.1f}x",
            )
            print(f"| {' | '.join(cells)} |", flush=True)
    return None


if __name__ == "__main__":
    main()
