"""What happens to the infrared spectra of real particles, one cause at a time and all together.

These draw on the conditions and the optics that train the identifier's network.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from polymerid.banded import BandedMatrix, gaussian
from polymerid.datasets.band_table import INFRARED_BANDS
from polymerid.grid import Grid
from polymerid.techniques.disturbance import Disturbance
from polymerid.techniques.infrared.conditions import Conditions
from polymerid.techniques.infrared.filters import draw_filters
from polymerid.techniques.infrared.grid import GRID
from polymerid.techniques.infrared.optics import dispersion, transmitted
from polymerid.techniques.simulation.bands import Components, shifted, to_unit_height
from polymerid.techniques.simulation.randomness import Sampler

_STRAY_LIGHT = 0.02, 0.2  # The least and the most light that goes past a thick particle.
_WIDTH_PER_SD = math.sqrt(8 * math.log(2))


class InfraredDisturbance(Disturbance):
    technique_grid = GRID

    def _conditions(self, rng: np.random.Generator) -> Conditions:
        return _conditions_on(self.grid_).drawing_from(rng)


class Baseline(InfraredDisturbance):
    """A curved baseline. `severity` is its rise and fall, over the height of the tallest band."""

    def _disturb(self, bands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        drift = self._conditions(rng).drift(len(bands))
        return bands + self.severity * drift / np.ptp(drift, axis=1, keepdims=True)


class Fouling(InfraredDisturbance):
    """Biofilm, water and sediment. `severity` is their tallest band, over the particle's."""

    def _disturb(self, bands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        conditions = self._conditions(rng)
        return bands + self.severity * conditions.rand.rows(len(bands), conditions.foulings)


class Scattering(InfraredDisturbance):
    """Scattering follows the refractive index, which rises below each band and falls above it.

    `severity` is the height of that swing, over the band's. At 1, a band is half a step.
    """

    def _disturb(self, bands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return bands + self.severity * _signs(len(bands), rng) * dispersion(self.grid_, bands)


class Saturation(InfraredDisturbance):
    """A thick particle with light going past it. `severity` is its tallest band's absorbance."""

    def _disturb(self, bands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        rand = Sampler(rng, self.grid_)
        light = transmitted(self.severity * math.log(10) * bands.clip(0), rand)
        stray = rand.log_uniform(len(bands), *_STRAY_LIGHT)
        return to_unit_height(-np.log((light + stray) / (1 + stray))) if self.severity else bands


class Gases(InfraredDisturbance):
    """Water vapour and CO2, up or down. `severity` is their tallest line, over the particle's."""

    def _disturb(self, bands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        conditions, n = self._conditions(rng), len(bands)
        lines = [_signs(n, rng) * conditions.rand.rows(n, gas) for gas in conditions.gases]
        return bands + self.severity * sum(lines)


@dataclass(eq=False, repr=False)
class Resolution(InfraredDisturbance):
    """A lower resolution. `severity` is the width that a sharp line gets (FWHM), in cm-1."""

    severity: float = 16

    def _disturb(self, bands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        axis, sd = self.grid_.wavenumbers, self.severity / _WIDTH_PER_SD
        return BandedMatrix(gaussian(axis, axis, sd))(bands) if sd else bands


@dataclass(eq=False, repr=False)
class Shift(InfraredDisturbance):
    """A wrongly calibrated axis. `severity` is in cm-1, up or down."""

    severity: float = 4

    def _disturb(self, bands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return shifted(self.grid_, bands, self.severity * _signs(len(bands), rng))


class Filter(InfraredDisturbance):
    """A filter under the particle. `severity` is its tallest band, over the particle's."""

    def _disturb(self, bands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        conditions = self._conditions(rng)
        filters = conditions.rand.rows(len(bands), conditions.filters.absorption)
        return bands + self.severity * filters


@dataclass(eq=False, repr=False)
class Field(InfraredDisturbance):
    """Another specimen, aged and fouled, on another instrument: all causes, as found together.

    `severity` is the share of particles that a microscope measures. The others are pressed on an
    ATR crystal, which is gentler.
    """

    severity: float = 1 / 3

    def _disturb(self, bands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        conditions, n = self._conditions(rng), len(bands)
        by_microscope = conditions.rand.chance(n, self.severity)
        # A transformer is told no classes, so each spectrum suffers what a plastic's does.
        return conditions.as_found(bands, np.full(n, "PE"), by_microscope)


def _signs(n: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice([-1, 1], (n, 1))


@lru_cache(maxsize=4)
def _conditions_on(grid: Grid) -> Conditions:
    """They hold nothing of any library, so no spectrum can reach another through them."""
    components = Components(INFRARED_BANDS, Sampler(np.random.default_rng(0), grid))
    filters = draw_filters(components)
    no_debris, like_no_class = np.empty((0, len(grid))), np.zeros(len(filters.light), bool)
    conditions = Conditions(components, no_debris, filters, like_no_class)
    # Random curves are slow to make, and are kept once made. This makes all of them.
    conditions.as_found(filters.absorption[:2], np.full(2, ""), np.array([[True], [False]]))
    return conditions
