"""Training examples: any number of labelled spectra, made by distorting the references."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from polymerid.classes import NATURAL, PLASTICS
from polymerid.datasets.band_table import INFRARED_BANDS
from polymerid.datasets.materials import MATERIALS, SUPPLEMENT
from polymerid.datasets.simulated import simulate_references
from polymerid.spectra import Spectra, concatenate
from polymerid.techniques.infrared.conditions import Conditions
from polymerid.techniques.infrared.filters import draw_filters
from polymerid.techniques.infrared.grid import AXIS
from polymerid.techniques.infrared.negatives import make_negatives, make_traces
from polymerid.techniques.infrared.non_plastics import make_chemicals, make_minerals
from polymerid.techniques.simulation.bands import Components
from polymerid.techniques.simulation.randomness import Sampler
from polymerid.techniques.simulation.specimens import (
    SAME_MATERIAL,
    SAME_SUBSTANCE,
    Slopes,
    Specimens,
)
from polymerid.techniques.technique import Drawn, NoClass

_MICROSCOPE_SHARE = 0.45
_EMPTY_FILTER_SHARE, _BLANK_SHARE = 0.02, 0.02


class _Negatives(NamedTuple):
    spectra: np.ndarray
    share: float  # Of all examples.
    kind: NoClass


class Examples:
    """Draws labelled spectra. A label past the library's last class is one of `NoClass`."""

    def __init__(self, library: Spectra, rand: Sampler, slopes: Slopes) -> None:
        components = Components(INFRARED_BANDS, rand)
        common = concatenate(
            simulate_references(kinds, 3, AXIS) for kinds in (MATERIALS, SUPPLEMENT)
        )
        self._specimens = specimens = Specimens(library, common, components, slopes)
        self._rand, self._n_classes = rand, specimens.n_own_classes
        references, own = specimens.references, specimens.own

        filters = draw_filters(components)
        is_class = specimens.likeness(filters.absorption, references) > SAME_MATERIAL
        is_class |= specimens.likeness(-np.log(filters.light), own) > SAME_MATERIAL
        debris = references[specimens.of(NATURAL - {"PROTEIN"})]
        self._conditions = Conditions(components, debris, filters, is_class)

        def unlike(known: np.ndarray, spectra: np.ndarray) -> np.ndarray:
            return spectra[specimens.likeness(spectra, known) < SAME_SUBSTANCE]

        made_up = make_negatives(specimens.draw_references(7000)[0], rand)
        traces = make_traces(specimens.draw_references(3000)[0], rand)
        minerals = np.vstack([make_minerals(components), filters.absorption[~is_class]])
        # A biofilm alone is dirt, unless it looks like a natural class or like one of the user's.
        films = unlike(references[~specimens.of(PLASTICS)], self._conditions.films)
        negatives = (
            _Negatives(unlike(own, made_up), 0.12, NoClass.UNFAMILIAR_POLYMER),
            _Negatives(unlike(own, traces), 0.025, NoClass.OTHER_SUBSTANCE),
            _Negatives(unlike(own, make_chemicals(components)), 0.06, NoClass.OTHER_SUBSTANCE),
            _Negatives(unlike(own, minerals), 0.04, NoClass.DIRT),
            _Negatives(films, 0.03, NoClass.DIRT),
        )
        self._negatives = [bank for bank in negatives if len(bank.spectra)]
        self._empty_share = _EMPTY_FILTER_SHARE * (not is_class.all())

    def draw(self, n: int) -> Drawn:
        """n new spectra, where each was measured, and their labels."""
        rand, conditions = self._rand, self._conditions
        banks, shares, kinds = zip(*self._negatives, strict=True)
        shares = (self._empty_share, _BLANK_SHARE, *shares, 0)  # The last takes what is left.
        empty, blank, *counts, known = rand.rng.multinomial(n, shares)
        spectra, codes = self._specimens.draw(known)
        names = np.append(self._specimens.classes[codes], [""] * sum(counts))
        codes[codes >= self._n_classes] = self._n_classes + NoClass.OTHER_SUBSTANCE
        unnamed = np.repeat([*kinds, NoClass.DIRT], [*counts, empty + blank])
        labels = np.append(codes, self._n_classes + unnamed)

        # When it is saturated or has a narrow range, a made-up polymer often looks just like the
        # reference that it was made from. So half of them get ATR optics and a wider range.
        made_up = labels[:, None] == self._n_classes + NoClass.UNFAMILIAR_POLYMER
        spared = made_up & rand.chance(n, 0.5)
        microscope = (rand.chance(n, _MICROSCOPE_SHARE) & ~spared)[: len(names)]
        spectra = np.vstack([spectra, *map(rand.rows, counts, banks)])
        spectra = conditions.as_found(spectra, names, microscope)
        spectra = np.vstack([spectra, conditions.empty_filters(empty), conditions.blank(blank)])
        measured = conditions.ranges(n) | spared & conditions.ranges(n)
        return spectra, measured & self._specimens.coverage, labels
