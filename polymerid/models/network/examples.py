"""Training examples: any number of labelled spectra, made by distorting the references."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from polymerid.classes import NATURAL, PLASTICS
from polymerid.models.network.augmentation import Distorter
from polymerid.models.network.bands import Components
from polymerid.models.network.filters import draw_filters
from polymerid.models.network.negatives import make_negatives, make_traces
from polymerid.models.network.non_plastics import make_chemicals, make_minerals
from polymerid.models.network.randomness import Sampler
from polymerid.models.network.specimens import SAME_MATERIAL, SAME_SUBSTANCE, Specimens

_MICROSCOPE_SHARE = 0.45
_BARE_FILTER_SHARE, _BLANK_SHARE = 0.02, 0.02
_ON_USED_FILTERS = (*NATURAL, "CA", "SILICONE")  # A used cellulose ester filter has their bands.

Drawn = tuple[np.ndarray, np.ndarray, np.ndarray]


class NoClass(IntEnum):
    """The network's outputs after those of the classes."""

    UNFAMILIAR_POLYMER = 0
    DIRT = 1  # Or a filter, or nothing at all.
    OTHER_SUBSTANCE = 2


class _Negatives(NamedTuple):
    spectra: np.ndarray
    share: float  # Of all examples.
    kind: NoClass


class Examples:
    """Draws labelled spectra. A label past the last class is one of `NoClass`.

    Args:
        absorbance: (references, GRID), NaN where not measured.
        labels: (references,), indices into `classes`.
    """

    def __init__(
        self, absorbance: np.ndarray, labels: np.ndarray, classes: np.ndarray, rand: Sampler
    ) -> None:
        self._rand, self._n_classes = rand, len(classes)
        components = Components(rand)
        self._specimens = specimens = Specimens(absorbance, labels, classes, components)
        references, own = specimens.references, specimens.own

        filters = draw_filters(components)
        is_class = specimens.likeness(filters.absorption, references) > SAME_MATERIAL
        is_class |= specimens.likeness(-np.log(filters.light), own) > SAME_MATERIAL
        debris = references[specimens.of(NATURAL - {"PROTEIN"})]
        self._distorter = Distorter(components, debris, filters, is_class)

        def unlike(known: np.ndarray, spectra: np.ndarray) -> np.ndarray:
            return spectra[specimens.likeness(spectra, known) < SAME_SUBSTANCE]

        made_up = make_negatives(specimens.draw_references(7000)[0], rand)
        traces = make_traces(specimens.draw_references(3000)[0], rand)
        minerals = np.vstack([make_minerals(components), filters.absorption[~is_class]])
        # A biofilm alone is dirt, unless it looks like a natural class or like one of the user's.
        films = unlike(references[~specimens.of(PLASTICS)], self._distorter.films)
        negatives = (
            _Negatives(unlike(own, made_up), 0.12, NoClass.UNFAMILIAR_POLYMER),
            _Negatives(unlike(own, traces), 0.025, NoClass.OTHER_SUBSTANCE),
            _Negatives(unlike(own, make_chemicals(components)), 0.06, NoClass.OTHER_SUBSTANCE),
            _Negatives(unlike(own, minerals), 0.04, NoClass.DIRT),
            _Negatives(films, 0.03, NoClass.DIRT),
        )
        self._negatives = [each for each in negatives if len(each.spectra)]
        self._bare_share = _BARE_FILTER_SHARE * (not is_class.all())

    def draw(self, n: int) -> Drawn:
        """n new spectra, where each was measured, and their labels."""
        rand, distorter = self._rand, self._distorter
        banks, shares, kinds = zip(*self._negatives, strict=True)
        shares = (self._bare_share, _BLANK_SHARE, *shares, 0)  # The last takes what is left.
        bare, blank, *counts, known = rand.rng.multinomial(n, shares)
        spectra, codes = self._specimens.draw(known)
        names = np.append(self._specimens.classes[codes], [""] * sum(counts))
        codes[codes >= self._n_classes] = self._n_classes + NoClass.OTHER_SUBSTANCE
        unnamed = np.repeat([*kinds, NoClass.DIRT], [*counts, bare + blank])
        labels = np.append(codes, self._n_classes + unnamed)

        # When it is saturated or has a narrow range, a made-up polymer often looks just like the
        # reference that it was made from. So half of them get ATR optics and a wider range.
        made_up = labels[:, None] == self._n_classes + NoClass.UNFAMILIAR_POLYMER
        spared = made_up & rand.chance(n, 0.5)
        microscope = (rand.chance(n, _MICROSCOPE_SHARE) & ~spared)[: len(names)]
        spectra = np.vstack([spectra, *map(rand.rows, counts, banks)])
        spectra = self._as_found(spectra, names, microscope)
        spectra = np.vstack([spectra, distorter.bare_filters(bare), distorter.blank(blank)])
        measured = distorter.ranges(n) | spared & distorter.ranges(n)
        return spectra, measured & self._specimens.coverage, labels

    def _as_found(self, clean: np.ndarray, names: np.ndarray, microscope: np.ndarray) -> np.ndarray:
        """Aged, fouled and measured. `names` has each spectrum's class, or "" for none."""
        distorter, natural = self._distorter, np.isin(names, list(NATURAL))[:, None]
        spectra = distorter.filled_and_aged(distorter.another_specimen(clean), natural)
        # ATR sees only the surface, so there a biofilm can be far stronger than the particle. A
        # plastic's sharp bands still show. A natural material gets less, because its bands are like
        # the film's. A negative gets least, or it would teach that plant matter is in no class.
        most = np.select([microscope | (names == "")[:, None], natural], [1, 3], 40)
        spectra = distorter.fouled(spectra, most.astype(np.float32))
        return distorter.measured(spectra, microscope[:, 0], np.isin(names, _ON_USED_FILTERS))
