"""Which of a stream of spectra are one measurement."""

from __future__ import annotations

import tempfile
import weakref

import numpy as np

from polymerid.copies.fine_structure import Curve
from polymerid.copies.namesakes import join_namesakes
from polymerid.copies.replicates import join_unlike, part_replicates
from polymerid.evaluation.duplicates import signatures
from polymerid.spectra import Spectra

_BYTES_IN_MEMORY = 32_000_000


class Measurements:
    """Notes enough of each spectrum, as it streams past, to tell its copies."""

    def __init__(self) -> None:
        self._is_pixel: list[np.ndarray] = []
        self._signatures: list[np.ndarray] = []
        self._count = 0
        # A file's only spectrum is kept whole, since a namesake may come at any time.
        self._files: dict[int, str] = {}
        self._places: dict[int, tuple[np.ndarray, int]] = {}
        self._axes: dict[bytes, np.ndarray] = {}
        self._values = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._values.close)

    def add(self, spectra: Spectra) -> None:
        is_pixel = np.array([origin.pixel is not None for origin in spectra.origin_list], bool)
        particles = spectra[~is_pixel] if is_pixel.any() else spectra
        self._is_pixel.append(is_pixel)
        self._signatures.append(signatures(spectra.wavenumbers, particles.absorbance, as_read=True))
        files = np.array([origin.file for origin in particles.origin_list], object)
        for row in np.flatnonzero(particles.ids == files).tolist():
            axis = self._axes.setdefault(spectra.wavenumbers.tobytes(), spectra.wavenumbers)
            self._files[self._count + row] = files[row]
            self._places[self._count + row] = axis, self._values.seek(0, 2)
            self._values.write(particles.absorbance[row].astype(np.float32).tobytes())
        self._count += len(particles)

    def numbers(self) -> np.ndarray:
        """A number from 0 for each spectrum added, shared by copies. Each pixel has its own."""
        if not self._signatures:
            return np.empty(0, int)
        groups, doubtful, forms = part_replicates(np.concatenate(self._signatures))
        groups = join_unlike(join_namesakes(groups, self._files, self._read), doubtful, forms)
        is_pixel = np.concatenate(self._is_pixel)
        numbers = groups.max(initial=-1) + np.cumsum(is_pixel)
        numbers[~is_pixel] = groups
        return numbers

    def _read(self, row: int) -> Curve:
        axis, start = self._places[row]
        self._values.seek(start)
        return Curve(axis, np.frombuffer(self._values.read(4 * len(axis)), np.float32))
