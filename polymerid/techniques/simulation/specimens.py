"""Specimens of a library's classes, and of the common materials that it lacks."""

from __future__ import annotations

from collections.abc import Callable, Collection

import numpy as np

from polymerid.classes import CLASSES, NATURAL, OTHERS, PREVALENCE
from polymerid.grid import Grid
from polymerid.spectra import Spectra
from polymerid.techniques.simulation.bands import (
    Components,
    shifted,
    to_unit_height,
    valley_baseline,
)

# From spectra and where each was measured, to the slopes of their bands as the network sees them.
Slopes = Callable[[np.ndarray, np.ndarray], np.ndarray]

FILLERS = (
    *("calcium_carbonate", "calcium_carbonate", "talc", "talc", "clay"),
    *("barite", "titanium_dioxide", "silica", "glass"),
)

# The likeness at which two spectra count as one substance, one material, and one kind of material.
SAME_SUBSTANCE, SAME_MATERIAL, _SAME_KIND = 0.85, 0.75, 0.5
# What the library lacks is drawn this often, relative to a class that it has.
_LACKING_NATURAL, _LACKING_PLASTIC = 3, 0.35
_MOST_LACKING = 1.2  # All of that together, relative to the whole library.

_FAMILIES = ("PUR", "RUBBER", "PAN")  # These have far more formulations than a library holds.
_TEXTILES = ("PET", "PA", "PAN")  # Often spun together with cotton or wool.

# What a class often holds in bulk: (class, any one of these, how often, at most how much).
_INGREDIENTS = (
    ("PE", ("vinyl_acetate",), 0.15, 0.2),
    ("EVA", ("wax",), 0.4, 2.0),
    ("EVA", FILLERS, 0.2, 1.5),
    ("PS", ("polybutadiene",), 0.2, 0.15),
    ("ABS", ("polybutadiene",), 0.6, 0.3),
    ("PVC", ("phthalate", "phthalate", "terephthalate", "adipate"), 0.5, 3.0),
    ("PVC", ("calcium_carbonate",), 0.2, 2.0),
    ("PUR", ("oxidation", "humus"), 0.3, 0.6),
    ("RUBBER", FILLERS, 0.35, 3.0),
    ("RUBBER", ("metal_stearate", "mineral_oil", "oxidation"), 0.4, 0.8),
    ("PAN", ("butyl_acrylate", "vinyl_acetate", "polymethyl_methacrylate"), 0.4, 1.0),
    ("CA", ("regenerated_cellulose", "cellulose"), 0.35, 2.5),  # It loses its acetate with age.
    ("CA", ("moisture", "water"), 0.4, 1.5),
    ("CELLULOSE", ("wax", "wax", "lipid"), 0.15, 4.0),
    ("CELLULOSE", ("humus", "calcium_carbonate", "clay", "starch"), 0.3, 0.7),
    ("PROTEIN", ("wax", "lipid", "lipid", "metal_stearate"), 0.4, 2.0),
)


class Specimens:
    """Draws clean spectra, as the materials are made and blended.

    Args:
        library: Labelled references on the grid, NaN where not measured.
        common: Simulated references of common materials, for those that the library lacks.

    Attributes:
        classes: The library's, and after them the kinds of material that it lacks.
        n_own_classes: How many of them are the library's.
        own: The library's references, of height 1 over their baseline.
        references: Those, and simulated ones of what it lacks.
        coverage: (grid,), where any of the library was measured.
    """

    def __init__(
        self, library: Spectra, common: Spectra, parts: Components, slopes: Slopes
    ) -> None:
        self._rand, self._slopes = parts.rand, slopes
        absorbance = library.absorbance
        classes, labels = np.unique(np.array(library.labels, str), return_inverse=True)
        self.n_own_classes = len(classes)
        self.coverage = np.isfinite(absorbance).any(axis=0)
        self.own = _above_baseline(parts.rand.grid, absorbance)
        lacking, kinds = self._lacking_materials(classes[labels], common)
        extra, codes = np.unique(kinds, return_inverse=True)
        self.classes = np.append(classes, extra)
        self.references = np.vstack([self.own, lacking])
        self._labels = np.append(labels, len(classes) + codes)
        self._measured = np.vstack([np.isfinite(absorbance), np.isfinite(lacking)])
        self._fibres = np.flatnonzero(self.of({"CELLULOSE", "PROTEIN"}))
        self._shares = self._reference_shares()
        self._ingredients = [
            (list(self.classes).index(name), parts.bank(*names), chance, most)
            for name, names, chance, most in _INGREDIENTS
            if name in self.classes
        ]

    def draw(self, n: int) -> tuple[np.ndarray, np.ndarray]:
        """(n, grid) spectra, and their indices into `classes`."""
        spectra, labels = self.draw_references(n)
        self._vary_families(spectra, labels)
        self._add_ingredients(spectra, labels)
        self._blend_with_fibres(spectra, labels)
        return spectra, labels

    def draw_references(self, n: int) -> tuple[np.ndarray, np.ndarray]:
        rows = self._rand.rng.choice(len(self._shares), n, p=self._shares)
        # Another reference fills what one lacks, so that a range is never a clue to a class.
        donors = self._rand.rows(n, self.references)
        return np.where(self._measured[rows], self.references[rows], donors), self._labels[rows]

    def of(self, names: Collection[str]) -> np.ndarray:
        """Which references are of these classes."""
        return np.isin(self.classes, list(names))[self._labels]

    def likeness(self, spectra: np.ndarray, references: np.ndarray) -> np.ndarray:
        """Each spectrum's greatest cosine with a reference, by the shapes of its bands."""
        sample = self._rand.rng.permutation(references)[:2000]
        return (self._shapes(spectra) @ self._shapes(sample).T).max(axis=1, initial=0)

    def _shapes(self, spectra: np.ndarray) -> np.ndarray:
        measured = np.broadcast_to(self.coverage, spectra.shape)
        slopes = self._slopes(spectra, measured)
        return slopes / (np.linalg.norm(slopes, axis=1, keepdims=True) + 1e-9)

    def _lacking_materials(self, names: np.ndarray, common: Spectra) -> tuple[np.ndarray, ...]:
        """Simulated spectra of the common materials that the library lacks, and their kinds.

        A class that the user named, such as "nylon", counts as the kinds that it looks most like.
        """
        spectra = _above_baseline(self._rand.grid, common.absorbance)
        kinds = np.asarray(common.labels)
        likeness = self._shapes(self.own) @ self._shapes(spectra).T
        claims = ~np.isin(names, CLASSES) & (likeness.max(axis=1) > _SAME_KIND)
        lacking = ~np.isin(kinds, [*names, *kinds[likeness.argmax(axis=1)][claims]])
        lacking &= likeness.max(axis=0) < SAME_SUBSTANCE
        return spectra[lacking], kinds[lacking]

    def _reference_shares(self) -> np.ndarray:
        """How often each reference is drawn. A large class is drawn more, but not in proportion."""
        counts, other = np.bincount(self._labels)[self._labels], self.of(OTHERS)
        prevalence = np.array([PREVALENCE.get(name, 1) for name in self.classes])[self._labels]
        shares = prevalence * np.where(other, 0.5 * counts**0.6, counts**0.25) / counts
        # A rare substance that looks like a common class is drawn less, so that the class wins.
        likeness = self.likeness(self.references[other], self.references[~other])
        shares[other] *= np.where(likeness > SAME_SUBSTANCE, 0.05, 1)
        own, lacking = np.split(shares, [len(self.own)])
        lacking *= np.where(self.of(NATURAL)[len(own) :], _LACKING_NATURAL, _LACKING_PLASTIC)
        lacking /= max(1, lacking.sum() / (_MOST_LACKING * own.sum()))
        return shares / shares.sum()

    def _vary_families(self, spectra: np.ndarray, labels: np.ndarray) -> None:
        """Blend a family's members with each other, and let their bands differ more."""
        rand = self._rand
        for label in np.flatnonzero(np.isin(self.classes, _FAMILIES)):
            rows = np.flatnonzero(labels == label)
            n = len(rows)
            relatives = rand.rows(n, self.references[self._labels == label])
            blend = spectra[rows] + rand.chance(n, 0.35) * rand.uniform(n, 0, 1) * relatives
            blend = shifted(rand.grid, blend, rand.uniform(n, 0, 4) * rand.curves(n, 25))
            spectra[rows] = to_unit_height(blend * np.exp(0.25 * rand.curves(n, 25)))

    def _add_ingredients(self, spectra: np.ndarray, labels: np.ndarray) -> None:
        for label, bank, chance, most in self._ingredients:
            rows = np.flatnonzero((labels == label) & self._rand.chance(len(labels), chance)[:, 0])
            amount = self._rand.log_uniform(len(rows), most / 15, most)
            spectra[rows] = to_unit_height(
                spectra[rows] + amount * self._rand.rows(len(rows), bank)
            )

    def _blend_with_fibres(self, spectra: np.ndarray, labels: np.ndarray) -> None:
        """Mix some plastics with cotton, wool and the like. An even blend goes to either class."""
        if not len(self._fibres):
            return
        rand = self._rand
        chance = np.where(np.isin(self.classes, _TEXTILES), 0.3, 0.07)
        chance[np.isin(self.classes, list(NATURAL))] = 0
        rows = np.flatnonzero(rand.rng.random(len(labels)) < chance[labels])
        fibres = rand.rows(len(rows), self._fibres)
        amount = rand.log_uniform(len(rows), 0.2, 8)
        spectra[rows] = to_unit_height(spectra[rows] + amount * self.references[fibres])
        outweighed = (amount > rand.log_uniform(len(rows), 0.2, 1.2))[:, 0]
        labels[rows[outweighed]] = self._labels[fibres[outweighed]]


def _above_baseline(grid: Grid, absorbance: np.ndarray) -> np.ndarray:
    """References scaled to a height of 1 over a baseline that follows their valleys."""
    filled = grid.without_gaps(absorbance)
    return to_unit_height(filled - valley_baseline(grid, filled)).astype(np.float32)
