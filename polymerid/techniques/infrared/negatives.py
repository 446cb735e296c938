"""Made-up substances that are in no class, from which the network learns to say `unknown`.

Polymers share functional groups, so the most useful negatives are near misses: references with
their bands moved, or pieced together from several.
"""

from __future__ import annotations

import numpy as np

from polymerid.techniques.infrared.grid import AXIS, GRID
from polymerid.techniques.simulation.bands import bands_between, draw_bands, shifted, to_unit_height
from polymerid.techniques.simulation.randomness import Sampler


def make_negatives(references: np.ndarray, rand: Sampler) -> np.ndarray:
    """One negative for each of these (spectra, grid) references, which come in random order."""
    n = len(references)
    moved, spliced, invented = np.array_split(references, [n * i // 10 for i in (4, 6)])
    negatives = [_move_bands(moved, rand), _splice(spliced, rand), _invent(invented, rand)]
    # Few references have a nitrile band, so it would otherwise pass for proof of their classes.
    position, width = 2238 + rand.normal(n, 10), rand.log_uniform(n, 12, 24)
    nitrile = draw_bands(GRID, position, width, np.ones((n, 1)))
    nitrile *= rand.chance(n, 0.15) * rand.log_uniform(n, 0.02, 0.5)
    return to_unit_height(np.vstack(negatives)) + nitrile


def make_traces(references: np.ndarray, rand: Sampler) -> np.ndarray:
    """A little of each reference among strong bands that it does not explain, as in a paint."""
    n = len(references)
    others = bands_between(rand, n, 700, 1780, 16, 70) + bands_between(rand, n, 700, 1780, 16, 70)
    return to_unit_height(others) + rand.log_uniform(n, 0.08, 0.45) * references


def _move_bands(spectra: np.ndarray, rand: Sampler) -> np.ndarray:
    n = len(spectra)
    # Carbonyl and C-H stretches differ less from one polymer to the next than skeletal modes do.
    freedom = np.interp(AXIS, [1330, 1450, 1800, 2700], [1, 0.4, 0.4, 0.15])
    shift = rand.uniform(n, 20, 60) * rand.curves(n, 90) * freedom
    return shifted(GRID, spectra, shift) * np.exp(0.4 * rand.curves(n, 25))


def _splice(spectra: np.ndarray, rand: Sampler) -> np.ndarray:
    n = len(spectra)
    parts = [spectra, rand.rows(n, spectra), _move_bands(rand.rows(n, spectra), rand)]
    weights = [np.exp(2.5 * rand.curves(n, 60)) for _ in parts]
    return np.average(parts, axis=0, weights=weights)


def _invent(spectra: np.ndarray, rand: Sampler) -> np.ndarray:
    """Random bands: alone, as in a salt, or with a reference's stretches or functional groups."""
    n, shape = len(spectra), (len(spectra), 24)
    widths = rand.log_uniform(n, 10, 70) * np.exp(rand.rng.normal(0, 0.4, shape))
    heights = rand.rng.random(shape) ** rand.log_uniform(n, 2, 25)
    keeps_groups = rand.chance(n, 0.6)
    highest = np.where(keeps_groups, 1330, 1780)
    centres = highest - (highest - 600) * rand.rng.random(shape) ** 1.5
    kept = np.interp(AXIS, [1280, 1360], [0, 1]) * keeps_groups + (AXIS > 2500) * ~keeps_groups
    kept *= rand.chance(n, 0.9)
    invented = draw_bands(GRID, centres, widths, heights) * rand.log_uniform(n, 0.3, 1.5)
    invented += kept.astype(np.float32) * _move_bands(spectra, rand)
    return invented
