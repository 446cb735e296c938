"""Random spectra drawn from bands, many at a time: from the table of bands, or made up."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from polymerid.datasets.band_table import BandTable
from polymerid.grid import Grid
from polymerid.techniques.simulation.randomness import Sampler

_VARIANTS = 48

# Any one of some components, how often it is there, and its least and greatest amount.
Part = tuple[Sequence[str], float, float, float]


def to_unit_height(spectra: np.ndarray) -> np.ndarray:
    return spectra / (np.abs(spectra).max(axis=1, keepdims=True) + 1e-9)


def valley_baseline(grid: Grid, spectra: np.ndarray) -> np.ndarray:
    """A smooth line through the lowest points, which passes under even an O-H band."""
    valleys = minimum_filter1d(spectra, round(800 / grid.step) + 1, mode="nearest")
    return uniform_filter1d(valleys, round(600 / grid.step) + 1, mode="nearest")


def shifted(grid: Grid, spectra: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """Each point takes the value that lay `shift` cm-1 above it."""
    position = np.clip(np.arange(len(grid)) + shift / grid.step, 0, len(grid) - 1.001)
    left = position.astype(np.intp)
    below, above = (np.take_along_axis(spectra, left + side, axis=1) for side in (0, 1))
    return below + (above - below) * (position - left).astype(np.float32)


def draw_bands(
    grid: Grid, centres: np.ndarray, widths: np.ndarray, heights: np.ndarray
) -> np.ndarray:
    """(spectra, grid) sums of bands, scaled to a top of 1, from three (spectra, bands) arrays."""
    axis = grid.wavenumbers.astype(np.float32)
    total = np.zeros((len(centres), len(grid)), np.float32)
    bands = np.array([centres.T, widths.T, heights.T], np.float32)[..., None]
    for centre, width, height in zip(*bands, strict=True):
        # A squared Lorentzian: wings between a Lorentzian's and a Gaussian's, as in solids.
        total += height / (1 + ((axis - centre) * (1.287 / width)) ** 2) ** 2
    return to_unit_height(total)


def bands_between(
    rand: Sampler,
    n: int,
    low: float | np.ndarray,
    high: float | np.ndarray,
    narrowest: float,
    widest: float,
) -> np.ndarray:
    """Up to six bands each, anywhere in a range."""
    shape = (n, 6)
    widths = rand.log_uniform(n, narrowest, widest) * np.exp(rand.rng.normal(0, 0.3, shape))
    heights = rand.rng.random(shape) ** rand.log_uniform(n, 1, 6)
    return draw_bands(rand.grid, rand.rng.uniform(low, high, shape), widths, heights)


class Components:
    """Draws the components of a table of bands, each time with its bands a little different."""

    def __init__(self, table: BandTable, rand: Sampler) -> None:
        self.rand, self._table = rand, table
        self._variants: dict[str, np.ndarray] = {}

    def bank(self, *names: str) -> np.ndarray:
        """Variants of each component, stacked."""
        for name in names:
            if name not in self._variants:
                centres, widths, heights = self._table.bands_of(name)
                shift, stretch, gain = self.rand.rng.standard_normal((3, _VARIANTS, len(centres)))
                self._variants[name] = draw_bands(
                    self.rand.grid,
                    centres + 0.12 * np.minimum(widths, 150) * shift,
                    widths * np.exp(0.2 * stretch),
                    heights * np.exp(0.25 * gain),
                )
        return np.vstack([self._variants[name] for name in names])

    def mix(self, n: int, parts: Iterable[Part]) -> np.ndarray:
        """(n, grid) sums of these parts, in random amounts."""
        rand = self.rand
        total = np.zeros((n, len(rand.grid)), np.float32)
        for names, chance, least, most in parts:
            amount = rand.chance(n, chance) * rand.log_uniform(n, least, most)
            total += amount * rand.rows(n, self.bank(*names))
        return total
