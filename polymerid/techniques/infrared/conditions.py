"""Turns a clean reference into a fouled specimen, measured on another instrument.

Every function takes and returns (spectra, grid) float32 arrays whose strongest band is about 1.
"""

from __future__ import annotations

from copy import copy
from typing import Self

import numpy as np

from polymerid.banded import BandedMatrix, gaussian
from polymerid.classes import NATURAL
from polymerid.techniques.infrared.filters import Filters
from polymerid.techniques.infrared.grid import GRID
from polymerid.techniques.infrared.optics import as_absorbance, through_atr, through_microscope
from polymerid.techniques.simulation.bands import Components, Part, draw_bands, to_unit_height
from polymerid.techniques.simulation.specimens import FILLERS

_DIAMOND_BANDS = [1850, 2000, 2160, 2210, 2300, 2650], [0, 1, 1, 0.3, 0.1, 0]
# Where spectra start and end, and how often. Alumina filters are opaque below 1250 cm-1.
_STARTS = {600: 26, 650: 13, 680: 9, 700: 8, 750: 6, 800: 3, 900: 14, 1000: 3, 1250: 16, 1330: 2}
_ENDS = {3700: 50, 3600: 17, 3200: 27, 1900: 5, 1550: 1}
_ON_FILTER = 0.15, 0.6  # Share of microscope spectra on a filter: for faint and clear particles.
_ON_USED_FILTERS = (*NATURAL, "CA", "SILICONE")  # A used cellulose ester filter has their bands.

# A biofilm is never protein alone or sugars alone: that is how it differs from a fibre.
_BIOFILM: tuple[Part, ...] = ((("protein",), 1, 1, 1), (("polysaccharide",), 1, 0.5, 3))
_COATINGS = ("polydimethylsiloxane", "polytetrafluoroethylene")
_DEPOSITS: tuple[Part, ...] = (
    (("biofilm",), 1, 0.01, 0.02),
    (("water",), 0.5, 0.1, 1),
    (("clay", "clay", "silica", "silica", "quartz"), 0.6, 0.15, 1.5),
    (("calcium_carbonate", "aragonite"), 0.3, 0.1, 1),
    (("gypsum", "sea_salt", "humus", "glass"), 0.4, 0.1, 1),
    (("lipid",), 0.4, 0.012, 0.12),
)


class Conditions:
    """Draws random materials, foulings and measurements.

    Args:
        debris: Spectra of natural materials that fouling may hold. There may be none.
        is_class: Which filters look like a class, as a PTFE membrane looks like PTFE.
    """

    def __init__(
        self, components: Components, debris: np.ndarray, filters: Filters, is_class: np.ndarray
    ) -> None:
        self.rand = components.rand
        self.filters, self._is_class = filters, is_class
        axis = self.rand.grid.wavenumbers
        self._axis = axis.astype(np.float32)
        self._above_lowest = (self._axis - 600).clip(0)
        self._diamond = np.interp(axis, *_DIAMOND_BANDS).astype(np.float32)
        self._blur = BandedMatrix(gaussian(axis, axis, 5.0))
        self._coarsen = BandedMatrix(gaussian(axis, axis, 6.5))
        self._wide_blur = BandedMatrix(gaussian(axis, axis, 50.0))
        self._fillers = components.bank(*FILLERS)
        self._oxidation = components.bank("oxidation")
        self._water = components.bank("water", "moisture")
        self._air = components.bank("water_vapour", "water_vapour", "carbon_dioxide")
        self.gases = components.bank("water_vapour"), components.bank("carbon_dioxide")
        self._coatings = [components.bank(name) for name in _COATINGS]
        self._grease = components.bank("mineral_oil", "lipid", "wax", "alcohol")
        self.films = self._mix_films(3072, components)
        self.foulings = np.vstack([self.films, self._with_debris(1536, debris, components)])
        self._stray_bands = self._draw_stray_bands(1024)

    def drawing_from(self, rng: np.random.Generator) -> Self:
        """The same materials, with other random numbers."""
        other = copy(self)
        other.rand = self.rand.drawing_from(rng)
        return other

    def as_found(self, clean: np.ndarray, names: np.ndarray, microscope: np.ndarray) -> np.ndarray:
        """Aged, fouled and measured. `names` has each spectrum's class, or "" for none."""
        natural = np.isin(names, list(NATURAL))[:, None]
        spectra = self.filled_and_aged(self.another_specimen(clean), natural)
        # ATR sees only the surface, so there a biofilm can be far stronger than the particle. A
        # plastic's sharp bands still show. A natural material gets less, because its bands are like
        # the film's. A negative gets least, or it would teach that plant matter is in no class.
        most = np.select([microscope | (names == "")[:, None], natural], [1, 3], 40)
        spectra = self.fouled(spectra, most.astype(np.float32))
        return self.measured(spectra, microscope[:, 0], np.isin(names, _ON_USED_FILTERS))

    def _mix_films(self, n: int, components: Components) -> np.ndarray:
        """Biofilm, water and sediment in all proportions."""
        rand = self.rand
        film = to_unit_height(components.mix(n, _BIOFILM))
        film *= rand.chance(n, 0.8) * rand.log_uniform(n, 0.1, 1.5)
        film += components.mix(n, _DEPOSITS)
        return to_unit_height(film * np.exp(0.12 * rand.curves(n, 25) + 0.25 * rand.curves(n, 120)))

    def _with_debris(self, n: int, debris: np.ndarray, components: Components) -> np.ndarray:
        """Films that hold rotting plant matter."""
        rand = self.rand
        rotting = components.mix(n, [(("humus",), 1, 0.12, 0.4)])
        rotting += rand.rows(n, debris) if len(debris) else 0
        return to_unit_height(rand.rows(n, self.films) + rand.log_uniform(n, 0.3, 4) * rotting)

    def _draw_stray_bands(self, n: int) -> np.ndarray:
        """A few bands anywhere in the fingerprint: dyes, stabilisers, comonomers."""
        rng, shape = self.rand.rng, (n, 6)
        widths = np.exp(rng.uniform(np.log(10), np.log(70), shape))
        return draw_bands(
            self.rand.grid, rng.uniform(600, 1780, shape), widths, rng.random(shape) ** 2
        )

    def blank(self, n: int) -> np.ndarray:
        """No sample at all: the instrument's artefacts, and noise of any smoothness."""
        rand = self.rand
        noise = [rand.log_uniform(n, 1e-4, 1) * rand.curves(n, width) for width in (1, 8, 25)]
        return self.artefacts(rand.chance(n, 0.5)[:, 0]) + rand.chance(n, 0.6) * np.sum(noise, 0)

    def empty_filters(self, n: int) -> np.ndarray:
        """Empty filters under a microscope, except those that look like a class."""
        rows = self.rand.rows(n, np.flatnonzero(~self._is_class))
        bands = as_absorbance(self.filters.light[rows], self.rand)
        return bands + self.rand.log_uniform(n, 0.1, 1) * self.artefacts(np.ones(n, bool))

    def fouled(self, spectra: np.ndarray, most: np.ndarray) -> np.ndarray:
        """Adds a layer of fouling that absorbs up to `most` times as much as the particle."""
        n, rand = len(spectra), self.rand
        amount = rand.chance(n, 0.7) * (0.02 * (most / 0.02) ** rand.uniform(n, 0, 1))
        # The evanescent wave is shortest at high wavenumbers: a layer or a gap hides those first.
        screening = rand.chance(n, 0.3) * rand.uniform(n, 0, 1) ** 2 * 3.5
        spectra = to_unit_height(spectra * np.exp(-screening * self._above_lowest / 1000))
        return spectra + amount * rand.rows(n, self.foulings)

    def another_specimen(self, spectra: np.ndarray) -> np.ndarray:
        """With other crystallinity, orientation and minor ingredients, on a shifted axis."""
        n, rand = len(spectra), self.rand
        severity = rand.uniform(n, 0.1, 1.7)
        shift = rand.normal(n, 0.3) + 0.3 * severity * rand.curves(n, 60)
        spectra = spectra + shift * np.gradient(spectra, rand.grid.step / GRID.step, axis=1)
        spectra += (self._blur(spectra) - spectra) * severity * rand.uniform(n, -0.5, 1)
        # Baseline correction took the continuum under a reference's bands: put some back.
        spectra += self._wide_blur(spectra) * severity * rand.uniform(n, -0.15, 0.5)
        spectra *= np.exp(severity * (0.2 * rand.curves(n, 14) + 0.2 * rand.curves(n, 120)))
        stray = rand.chance(n, 0.6) * rand.log_uniform(n, 0.01, 0.15) * severity
        return to_unit_height(spectra) + stray * rand.rows(n, self._stray_bands)

    def filled_and_aged(self, spectra: np.ndarray, natural: np.ndarray) -> np.ndarray:
        """Plastics with fillers and oxidation; natural materials with the water they take up."""
        n, rand = len(spectra), self.rand
        filled = ~natural * rand.chance(n, 0.15) * rand.log_uniform(n, 0.03, 1.2)
        aged = ~natural * rand.chance(n, 0.35) * rand.log_uniform(n, 0.01, 0.3)
        damp = natural * rand.chance(n, 0.6) * rand.log_uniform(n, 0.1, 1.2)
        for amount, bank in ((filled, self._fillers), (aged, self._oxidation), (damp, self._water)):
            rand.add_rows(spectra, amount, bank)
        return spectra

    def measured(
        self, spectra: np.ndarray, microscope: np.ndarray, filter_like: np.ndarray
    ) -> np.ndarray:
        """Through an ATR crystal or, for the marked rows, a microscope.

        `filter_like` marks the particles whose bands a used cellulose ester filter has too.
        """
        spectra = to_unit_height(spectra)
        spectra[microscope] = self._under_microscope(spectra[microscope], filter_like[microscope])
        spectra[~microscope] = self._under_crystal(spectra[~microscope])
        coarse = self.rand.chance(len(spectra), 0.12)[:, 0]
        spectra[coarse] = self._coarsen(spectra[coarse])
        return spectra

    def _draw_filters(self, spectra: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows of the filters, and how many times stronger than its particle each may be.

        Filters absorb little at the C-H stretches, so a particle that is strong there shows on a
        far stronger filter. Any other particle would be hidden, and the network would learn to give
        a bare filter its name.
        """
        rows = self.rand.rng.integers(len(self._is_class), size=len(spectra))
        stretches = spectra[:, self.rand.grid.between(2830, 2970)].max(axis=1, keepdims=True)
        # A filter that hid its particle would make every particle of its own material doubtful.
        return rows, 0.5 + 15 * stretches**2 * ~self._is_class[rows, None]

    def _under_crystal(self, spectra: np.ndarray) -> np.ndarray:
        """A crystal that is wider than a particle presses on its filter too."""
        n, rand = len(spectra), self.rand
        rows, most = self._draw_filters(spectra)
        amount = rand.chance(n, 0.08) * most * rand.log_uniform(n, 0.02, 1)
        spectra = to_unit_height(spectra + amount * self.filters.absorption[rows])
        # A hard or rough particle barely touches the crystal, and gives a weak spectrum.
        weakness = 1 + rand.chance(n, 0.12) * rand.uniform(n, 2, 8)
        return through_atr(spectra, rand) + weakness * self.artefacts(np.zeros(n, bool))

    def _under_microscope(self, spectra: np.ndarray, filter_like: np.ndarray) -> np.ndarray:
        """On a filter, or on none, or on one that was taken off a little too much or too little."""
        n, rand = len(spectra), self.rand
        rows, most = self._draw_filters(spectra)
        on_filter = rand.uniform(n, 0, 1) < np.interp(most, [1, 8], _ON_FILTER)
        on_filter[filter_like & self.filters.is_ester[rows]] = False
        left = np.where(on_filter, 1, rand.chance(n, 0.3) * rand.normal(n, 0.1))
        beside = rand.chance(n, 0.9) * rand.log_uniform(n, 0.005, 0.6)
        beside = np.where(on_filter, most * rand.log_uniform(n, 0.03, 1), beside)
        spectra = through_microscope(spectra, self.filters.light[rows] ** left, beside, rand)
        # A faint particle is given a steadier instrument, or it would not show at all.
        return spectra + self.artefacts(np.ones(n, bool)) / (1 + on_filter * beside)

    def drift(self, n: int) -> np.ndarray:
        """Baselines, with curves of two widths."""
        rand = self.rand
        drift = rand.log_uniform(n, 0.003, 0.2) * rand.curves(n, 250)
        return drift + rand.log_uniform(n, 0.003, 0.7) * rand.curves(n, 900)

    def artefacts(self, microscope: np.ndarray) -> np.ndarray:
        """Drift, fringes, air and noise, most of them worse in a microscope."""
        n, rand = len(microscope), self.rand
        harshness = np.where(microscope, 4, 1).astype(np.float32)[:, None]
        drift = self.drift(n) + rand.log_uniform(n, 0.0003, 0.02) * rand.curves(n, 40)
        frequency, phase = 2 * np.pi / rand.log_uniform(n, 25, 600), rand.uniform(n, 0, 7)
        fringed, depth = rand.chance(n, 0.15)[:, 0], rand.log_uniform(n, 0.002, 0.04)
        air = rand.chance(n, 0.4) * rand.normal(n, 1) * rand.log_uniform(n, 0.002, 0.05)
        # A detector is noisiest at the ends of its range.
        noise = np.where(rand.chance(n, 0.5), rand.curves(n, 1), rand.curves(n, 3.5))
        noise *= rand.log_uniform(n, 0.0001, 0.02) * np.exp(0.4 * rand.curves(n, 250))
        noise *= 1 + rand.log_uniform(n, 0.2, 8) * np.exp(-self._above_lowest / 80)
        # ATR is also noisy where its diamond absorbs.
        drift += (
            rand.log_uniform(n, 0.001, 0.15) * self._diamond * rand.curves(n, 25) / harshness**2
        )
        # The background may have had more or less of a coating, or a crystal that was not clean.
        for coating in self._coatings:
            amount = rand.chance(n, 0.04) | microscope[:, None] & rand.chance(n, 0.1)
            rand.add_rows(drift, amount * rand.normal(n, 0.07), coating)
        grease = rand.chance(n, 0.04) * rand.log_uniform(n, 0.005, 0.08) / harshness
        rand.add_rows(drift, -grease, self._grease)
        drift[fringed] += depth[fringed] * np.sin(self._axis * frequency[fringed] + phase[fringed])
        drift += noise
        rand.add_rows(drift, air, self._air)
        return harshness * drift

    def ranges(self, n: int) -> np.ndarray:
        """(n, grid) bool: what a detector or a filter lets through."""
        rng = self.rand.rng
        lows, highs = (
            rng.choice(np.repeat(list(limits), list(limits.values())), 64)
            for limits in (_STARTS, _ENDS)
        )
        lows = np.minimum(lows + rng.uniform(-25, 15, 64), highs - 500)
        return self.rand.rows(n, (lows[:, None] <= self._axis) & (highs[:, None] >= self._axis))
