"""A small survey of simulated particles, for trying `identify` without files of one's own."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from polymerid.datasets.simulated import simulate_library
from polymerid.errors import InputError
from polymerid.maps.simulation import Scene, envi_files, simulate_filter
from polymerid.storage.files import atomic_path
from polymerid.storage.folders import visible_files
from polymerid.storage.tables import csv_text

_PARTICLES = {
    "harbour": Counter(PE=19, PP=11, PS=6, PET=4, PVC=3, CELLULOSE=5, CHITIN=2),
    "river": Counter(PET=13, PE=6, PA=4, PAN=3, PP=2, CELLULOSE=9, PROTEIN=3),
    "offshore": Counter(PE=2, PET=1, CELLULOSE=3, CHITIN=4),
    "blank": Counter(PET=2, CELLULOSE=3),
}
_SHEET = {
    "sample": [*_PARTICLES, "effluent"],
    "blank": ["no", "no", "no", "yes", "no"],
    "volume (L)": [200, 500, 1000, None, 50],
    "share analysed": [0.5, 1, 1, 1, 0.25],
    "habitat": ["sea", "fresh water", "sea", None, "fresh water"],
}
_FILTER = Scene(shape=(96, 96), points=300, particles=30, lengths=(3, 18), absorbance=(0.3, 1.5))
_PIXEL_SIZE = 11  # µm
_SEED = 2019  # Not that of the simulated library, so the particles are new to its model.


def write_example(folder: str | Path) -> int:
    """Write a subfolder for each sample, and a sample sheet. Returns the number of particles.

    One sample is a map of a filter, and the others have a file for each particle.
    """
    folder = Path(folder)
    needed = sum(_PARTICLES.values(), Counter())
    library = simulate_library(max(needed.values()), _SEED, np.arange(600.0, 4001.0, 4.0))
    unused = {label: list(np.flatnonzero(library.labels == label)) for label in needed}
    tables = {folder / "samples.csv": pd.DataFrame(_SHEET)}
    for sample, particles in _PARTICLES.items():
        labels = np.random.default_rng(_SEED).permutation(list(particles.elements()))
        for number, label in enumerate(labels, start=1):
            absorbance = library.absorbance[unused[label].pop()]
            table = pd.DataFrame({"wavenumber": library.wavenumbers, "absorbance": absorbance})
            tables[folder / sample / f"simulated_{number:02}.csv"] = table
    files = {path: csv_text(table).encode() for path, table in tables.items()}
    mapped = simulate_filter(
        library[np.isin(np.asarray(library.labels), list(needed))], _FILTER, _SEED
    )
    header = folder / "effluent" / "simulated_filter.hdr"
    files |= envi_files(header, mapped.wavenumbers, mapped.absorbance, _PIXEL_SIZE)
    for path in visible_files(folder):
        if path not in files or path.read_bytes() != files[path]:
            raise InputError(
                f"{folder} holds other or edited files. Name a new folder for the example."
            )
    for path, content in files.items():
        with atomic_path(path) as scratch:
            scratch.write_bytes(content)
    return needed.total() + len(mapped.particles)
