"""Which spectra, and which maps, are one measurement."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from polymerid.evaluation.duplicates import copy_groups, signatures
from polymerid.spectra import Spectra
from polymerid.survey.particles.maps import AnalysedMap

# Absorbance. Three decimals round off less than this, and two measurements differ by more.
_SAME_PIXELS = 5e-4
_SAME_PARTICLES = 0.05


class Measurements:
    """Notes enough of each spectrum, as it streams past, to tell its copies."""

    def __init__(self) -> None:
        self._is_pixel: list[np.ndarray] = []
        self._signatures: list[np.ndarray] = []

    def add(self, spectra: Spectra) -> None:
        is_pixel = np.array([origin.pixel is not None for origin in spectra.origin_list], bool)
        particles = spectra.absorbance[~is_pixel] if is_pixel.any() else spectra.absorbance
        self._is_pixel.append(is_pixel)
        self._signatures.append(signatures(spectra.wavenumbers, particles, as_read=True))

    def numbers(self) -> np.ndarray:
        """A number from 0 for each spectrum added, shared by copies. A pixel is nobody's copy."""
        if not self._signatures:
            return np.empty(0, int)
        is_pixel = np.concatenate(self._is_pixel)
        groups = copy_groups(np.concatenate(self._signatures))
        numbers = groups.max(initial=-1) + np.cumsum(is_pixel)
        numbers[~is_pixel] = groups
        return numbers


def map_measurements(maps: Sequence[AnalysedMap]) -> tuple[np.ndarray, np.ndarray]:
    """A number for each map, and one for each particle of the maps in turn, shared by copies."""
    firsts = [
        next(place for place, other in enumerate(maps) if other is one or _is_copy(one, other))
        for one in maps
    ]
    seen: dict[tuple[int, int], int] = {}
    particles = [
        seen.setdefault((first, row), len(seen))
        for first, one in zip(firsts, maps, strict=True)
        for row in range(len(one.found.sizes))
    ]
    return np.array(firsts, int), np.array(particles, int)


def _is_copy(one: AnalysedMap, other: AnalysedMap) -> bool:
    first, second = one.found, other.found
    if (first.shape, one.probes.shape) != (second.shape, other.probes.shape):
        return False
    differences = np.abs(one.probes - other.probes)
    differences = differences[np.isfinite(differences)]
    if len(differences) and np.quantile(differences, 0.9) > _SAME_PIXELS:
        return False
    covered = first.labels > 0, second.labels > 0
    if not any(it.any() for it in covered):
        return bool(len(differences))
    sums = [
        it.sizes["pixels"].to_numpy(float) @ np.nan_to_num(it.spectra) for it in (first, second)
    ]
    moved = (covered[0] ^ covered[1]).sum() / (covered[0] | covered[1]).sum()
    changed = np.linalg.norm(sums[0] - sums[1]) / max(map(np.linalg.norm, sums))
    return bool(max(moved, changed) <= _SAME_PARTICLES)
