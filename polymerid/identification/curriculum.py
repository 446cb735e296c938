"""Teach a network the library's classes from endless distortions of its references."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from polymerid.identification import bands
from polymerid.identification.classes import NATURAL, OTHER_NATURAL, OTHER_SYNTHETIC, PLASTICS
from polymerid.identification.decoys import make_decoys
from polymerid.identification.distortions import Distorter, to_unit_height
from polymerid.identification.features import N_FEATURES, SHARP, band_features
from polymerid.identification.grid import GRID
from polymerid.identification.network import Network, train_network
from polymerid.identification.randomness import Dice

_HIDDEN = (256, 128)
_BATCH = 256
_STEPS = 2000
_REUSE = 3
_DECOYS = 6000
_DECOY_LIKENESS = 0.75
_MICROSCOPE_SHARE = 0.35
_SOURCE_SHARES = (0.72, 0.2, 0.07, 0.01)
_FOUL_MAX = 20
_FOUL_NATURAL = 1.0
_SEVERITY = 1.3
_DEBRIS = (0.12, 2.0)
_PREVALENCE = {"PE": 4.0, "PP": 2.5, "PS": 2.0, "PET": 1.5, "PVC": 1.5, "CELLULOSE": 1.5}

# Ingredients that a class often holds in bulk: (materials, how often, at most how much).
_INGREDIENTS = {
    "PVC": ((bands.PHTHALATE, bands.PHTHALATE, bands.TEREPHTHALATE, bands.ADIPATE), 0.5, 3.0),
    "ABS": ((bands.BUTADIENE,), 0.6, 0.3),
}


class Examples:
    """Draws labelled spectra. The label one past the last class means "none of them"."""

    def __init__(
        self, absorbance: np.ndarray, labels: np.ndarray, classes: np.ndarray, dice: Dice
    ) -> None:
        self.dice, self.distorter = dice, Distorter(dice)
        self.labels, self.classes = labels, classes
        self.measured = np.isfinite(absorbance)
        self.coverage = self.measured.any(axis=0)
        self.references = _above_baseline(absorbance)
        self.shares = _reference_shares(labels, classes)
        self.is_plastic = np.append(np.isin(classes, list(PLASTICS)), True)
        self.is_natural = np.append(np.isin(classes, list(NATURAL)), False)
        masked = self.is_plastic[labels] & self.distorter.is_mostly_mineral(self.references)
        self.shares[masked] *= 0.02
        self.shares /= self.shares.sum()
        self.debris = self.references[np.isin(classes, ["CELLULOSE", "PROTEIN", "CHITIN"])[labels]]
        self.ingredients = {
            label: (self.distorter.bank(*_INGREDIENTS[name][0]), *_INGREDIENTS[name][1:])
            for label, name in enumerate(classes)
            if name in _INGREDIENTS
        }
        decoys = make_decoys(self._draw_references(_DECOYS)[0], dice)
        self.decoys = decoys[self._likeness(decoys) < _DECOY_LIKENESS]

    def _draw_references(self, n: int) -> tuple[np.ndarray, np.ndarray]:
        rows = self.dice.rng.choice(len(self.shares), n, p=self.shares)
        # Another reference fills what one lacks, so that a range is never a clue to a class.
        donors = self.dice.rows(n, self.references)
        return np.where(self.measured[rows], self.references[rows], donors), self.labels[rows]

    def _likeness(self, spectra: np.ndarray) -> np.ndarray:
        """Each spectrum's greatest cosine with a reference, by the shapes of its bands."""

        def shapes(values: np.ndarray) -> np.ndarray:
            measured = np.broadcast_to(self.coverage, values.shape)
            slopes = band_features(values, measured)[:, : len(SHARP)]
            return slopes / (np.linalg.norm(slopes, axis=1, keepdims=True) + 1e-9)

        references = shapes(self.dice.rng.permutation(self.references)[:2000])
        return (shapes(spectra) @ references.T).max(axis=1)

    def draw(self, n: int) -> tuple[np.ndarray, np.ndarray]:
        """The features and labels of n new spectra."""
        dice, distorter = self.dice, self.distorter
        known, decoys, dirt, blank = dice.rng.multinomial(n, _SOURCE_SHARES)
        references, known_labels = self._draw_references(known)
        self._add_ingredients(references, known_labels)
        spectra = np.vstack([references, dice.rows(decoys, self.decoys), distorter.dirt(dirt)])
        labels = np.append(known_labels, np.full(decoys + dirt, len(self.classes)))

        m = len(spectra)
        microscope = dice.chance(m, _MICROSCOPE_SHARE)
        spectra = distorter.another_specimen(spectra, dice.uniform(m, 0.1, _SEVERITY))
        is_plastic = self.is_plastic[labels, None]
        spectra = distorter.filled_and_aged(spectra, is_plastic)
        # A natural material under much biofilm is not told from the biofilm itself.
        most = np.where(self.is_natural[labels, None] | microscope, _FOUL_NATURAL, _FOUL_MAX)
        spectra = distorter.fouled(spectra, most.astype(np.float32))
        if len(self.debris):
            amount = is_plastic * dice.chance(m, _DEBRIS[0]) * dice.log_uniform(m, 0.1, _DEBRIS[1])
            spectra += amount * dice.rows(m, self.debris)
        spectra = distorter.measured(spectra, microscope[:, 0])

        spectra = np.vstack([spectra, distorter.artefacts(dice.chance(blank, 0.5)[:, 0])])
        labels = np.append(labels, np.full(blank, len(self.classes)))
        return band_features(spectra, distorter.ranges(n) & self.coverage), labels

    def _add_ingredients(self, spectra: np.ndarray, labels: np.ndarray) -> None:
        for label, (bank, chance, most) in self.ingredients.items():
            rows = labels == label
            n = int(rows.sum())
            amount = self.dice.chance(n, chance) * self.dice.log_uniform(n, most / 10, most)
            spectra[rows] = to_unit_height(spectra[rows] + amount * self.dice.rows(n, bank))


def _above_baseline(absorbance: np.ndarray) -> np.ndarray:
    """References scaled to a height of 1 over a baseline that follows their valleys."""
    from scipy.ndimage import minimum_filter1d, uniform_filter1d

    filled = np.array([np.interp(GRID, GRID[~np.isnan(y)], y[~np.isnan(y)]) for y in absorbance])
    baseline = uniform_filter1d(minimum_filter1d(filled, 201, mode="nearest"), 151, mode="nearest")
    return to_unit_height(filled - baseline).astype(np.float32)


def _reference_shares(labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """How often each reference is drawn: a class of many counts for more, but not in proportion."""
    counts = np.bincount(labels)
    mixed_bag = np.isin(classes, [OTHER_SYNTHETIC, OTHER_NATURAL])
    prevalence = np.array([_PREVALENCE.get(name, 1) for name in classes])
    shares = (prevalence * np.where(mixed_bag, 0.5 * counts**0.6, counts**0.25) / counts)[labels]
    return shares / shares.sum()


def _batches(examples: Examples) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Shuffled batches from a pool that is renewed bit by bit: drawing costs more than learning."""
    rng, one_hot = examples.dice.rng, np.eye(len(examples.classes) + 1, dtype=np.float32)
    pool = [examples.draw(_BATCH) for _ in range(64)]
    features, labels = (np.concatenate(part) for part in zip(*pool, strict=True))
    while True:
        for start in range(0, len(labels), _BATCH):
            for _ in range(_REUSE):
                rows = rng.integers(len(labels), size=_BATCH)
                yield features[rows], one_hot[labels[rows]]
            renewed = slice(start, start + _BATCH)
            features[renewed], labels[renewed] = examples.draw(_BATCH)


def fit_network(
    absorbance: np.ndarray, labels: np.ndarray, classes: np.ndarray, seed: int, effort: float
) -> Network:
    """A network with one output a class, and a last one for "none of them".

    Args:
        absorbance: (references, GRID), NaN where not measured.
        labels: (references,), indices into `classes`.
    """
    rng = np.random.default_rng(seed)
    examples = Examples(absorbance, labels, classes, Dice(rng))
    sizes = (N_FEATURES, *_HIDDEN, len(classes) + 1)
    return train_network(sizes, _batches(examples), round(_STEPS * effort), rng)
