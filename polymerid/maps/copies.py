"""Which maps are one measurement, and which of their particles are the same."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.copies.fine_structure import rounding_step
from polymerid.copies.overlays import Overlay, find_overlays, is_inside
from polymerid.copies.replicates import join_unlike
from polymerid.maps.analysed import AnalysedMap
from polymerid.maps.found import MapParticles

_FLOAT_ERROR = 1e-5  # Absorbance.
_SAME_PARTICLES = 0.05


class MapMeasurements(NamedTuple):
    """Numbers that copies share.

    Attributes:
        maps: One for each map.
        particles: One for each particle of the maps in turn. Two on one map never share one.
        areas: What each map covers, in the pixels of its finest copy.
    """

    maps: np.ndarray
    particles: np.ndarray
    areas: np.ndarray


def map_measurements(maps: Sequence[AnalysedMap]) -> MapMeasurements:
    found = [one.found for one in maps]
    by_noise = find_overlays([one.landmarks for one in maps], [one.shape for one in found])
    overlays = {(way.fine, way.coarse): way for way in (*by_noise, *_with_equal_probes(maps))}
    counts = [len(one.sizes) for one in found]
    starts = np.cumsum([0, *counts])
    links = [
        (starts[fine] + one, starts[coarse] + other)
        for (fine, coarse), overlay in overlays.items()
        for one, other in _overlapping(found[fine], found[coarse], overlay)
    ]
    places = np.arange(len(maps))
    particles = join_unlike(np.arange(starts[-1]), links, places.repeat(counts))
    sides = np.ones(len(maps), int)
    for overlay in overlays.values():
        sides[overlay.coarse] = max(sides[overlay.coarse], overlay.side)
    areas = np.array([np.prod(one.shape) for one in found], int) * sides**2
    return MapMeasurements(join_unlike(places, list(overlays), places), particles, areas)


def _overlapping(fine: MapParticles, coarse: MapParticles, overlay: Overlay) -> list[tuple]:
    """The rows of the particles that lie on each other, the largest overlap first."""
    labels = fine.labels
    places = overlay.on_coarse(np.argwhere(labels > 0))
    inside = is_inside(places, coarse.shape)
    pairs = pd.DataFrame({0: labels[labels > 0][inside], 1: coarse.labels[tuple(places[inside].T)]})
    return list((pairs[pairs[1] > 0] - 1).value_counts().index)


def _with_equal_probes(maps: Sequence[AnalysedMap]) -> Iterator[Overlay]:
    """Exact and rounded copies. This needs no landmarks, which a tiny or unanalysed map lacks."""
    steps = [rounding_step(one.probes) for one in maps]
    for (first, one), (second, other) in combinations(enumerate(maps), 2):
        if (one.found.shape, one.probes.shape) == (other.found.shape, other.probes.shape):
            differences = np.abs(one.probes - other.probes)
            is_close = differences <= 0.6 * max(steps[first], steps[second]) + _FLOAT_ERROR
            is_equal = is_close.sum() >= 0.9 * np.isfinite(differences).sum()
            if is_equal and _is_covered_alike(one.found, other.found, is_close.any()):
                yield Overlay(first, second)


def _is_covered_alike(first: MapParticles, second: MapParticles, if_empty: bool) -> bool:
    covered = first.labels > 0, second.labels > 0
    if not np.any(covered):
        return if_empty
    sums = [
        one.sizes["pixels"].to_numpy(float) @ np.nan_to_num(one.spectra) for one in (first, second)
    ]
    moved = (covered[0] ^ covered[1]).sum() / (covered[0] | covered[1]).sum()
    changed = np.linalg.norm(sums[0] - sums[1]) / max(map(np.linalg.norm, sums))
    return bool(max(moved, changed) <= _SAME_PARTICLES)
