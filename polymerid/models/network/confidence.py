"""From a trained network's outputs to the confidence in each class."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from polymerid.classes import OTHERS
from polymerid.models.network.foreign_bands import foreign_band_ratio
from polymerid.models.network.perceptron import softmax
from polymerid.models.references import Batch, ReferenceSearch


class Ramp(NamedTuple):
    """Maps a range of a measure linearly to a range of a result, and is level beyond its ends."""

    measure: tuple[float, float]
    result: tuple[float, float]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.interp(values, self.measure, self.result)


@dataclass(frozen=True, kw_only=True)
class ConfidenceRules:
    """What the network puts in no class is often a common plastic, unusual or under dirt.

    So a share of each such output is returned to the classes. It is divided among them by the
    weighted sum of their own outputs, their correlation and their prior log odds.

    Attributes:
        returned_shares: For each output after the classes, what it stands for, and its share.
        prior_odds: Any other class has 1, and an OTHER_ class has `other_log_odds`.
        odds_factor: By the match score: a high one multiplies the odds of the best class.
        ceiling: By the match score, because the network also names a mere trace of a polymer.
        foreign_ceiling: By `foreign_band_ratio`.
        explained: With this match score, a class explains the strong bands, as the other part of a
            mixture does. Then `foreign_ceiling` does not apply.
    """

    returned_shares: tuple[tuple[str, float], ...] = (
        ("an unfamiliar polymer", 0.7),
        ("dirt or a filter", 0.55),
        ("other substances", 0.05),
    )
    output_weight: float = 1
    correlation_weight: float = 4
    prior_weight: float = 4
    prior_odds: tuple[tuple[str, float], ...] = (
        ("PE", 4),
        ("PP", 2.5),
        ("PS", 2),
        ("PET", 1.5),
        ("PVC", 1.5),
    )
    other_log_odds: float = -1
    odds_factor: Ramp = Ramp((0.85, 0.95), (1, 2.5))
    ceiling: Ramp = Ramp((0.1, 0.25), (0.5, 1))
    foreign_ceiling: Ramp = Ramp((1, 1.25), (1, 0.5))
    explained: float = 0.7

    def apply(self, logits: np.ndarray, batch: Batch, search: ReferenceSearch) -> np.ndarray:
        """(spectra, classes), from the network's outputs for a batch."""
        probability = self._with_returned_shares(logits, batch.correlation, search.classes)
        best = np.arange(len(logits))[:, None], probability.argmax(axis=1)[:, None]
        confidence, score = probability[best], batch.correlation[best]
        factor = self.odds_factor(score)
        probability[best] *= factor
        probability /= 1 + (factor - 1) * confidence
        foreign_ratio = self._foreign_ratio(probability, batch, search)
        ceiling = np.minimum(self.ceiling(score), self.foreign_ceiling(foreign_ratio))
        return probability * np.minimum(ceiling / probability[best].clip(1e-9), 1)

    def _with_returned_shares(
        self, logits: np.ndarray, correlation: np.ndarray, classes: np.ndarray
    ) -> np.ndarray:
        is_other = np.isin(classes, list(OTHERS))
        prior_odds = dict(self.prior_odds)
        log_prior = np.log([prior_odds.get(name, 1) for name in classes])
        log_prior += self.other_log_odds * is_other
        evidence = self.output_weight * logits[:, : len(classes)] + self.prior_weight * log_prior
        named, unnamed = np.hsplit(softmax(logits), [len(classes)])
        shares = np.array([share for _, share in self.returned_shares], np.float32)
        returned = (unnamed * shares).sum(axis=1, keepdims=True)
        probability = named + returned * softmax(self.correlation_weight * correlation + evidence)
        # An OTHER_ class stands for its nearest substance, so it is no surer than that match.
        return np.where(is_other, probability * correlation.clip(0, 1), probability)

    def _foreign_ratio(
        self, probability: np.ndarray, batch: Batch, search: ReferenceSearch
    ) -> np.ndarray:
        """(spectra, 1). It is left at 0 where it cannot lower the confidence."""
        is_named = ~np.isin(search.classes, list(OTHERS))
        is_explained = (batch.correlation[:, is_named] >= self.explained).any(axis=1)
        is_above_lowest = probability.max(axis=1) > min(self.foreign_ceiling.result)
        rows = np.flatnonzero((is_above_lowest & ~is_explained)[: len(batch.values)])
        ratio = np.zeros((len(probability), 1))
        if len(rows):
            nearest = batch.nearest[rows, probability[rows].argmax(axis=1)]
            spectra, references = batch.spectra.with_gaps(rows), search.references.absorbance
            ratio[rows, 0] = foreign_band_ratio(spectra, references[nearest], search.technique)
        return ratio

    def sentences(self, classes: np.ndarray) -> Iterator[str]:
        """For a paper's methods."""
        shares = ", ".join(f"{share:.0%} for {name}" for name, share in self.returned_shares)
        yield (
            "Of the network's probability that a spectrum was in no class, a share was returned to "
            f"the classes: {shares}."
        )
        (low_score, high_score), (lowest, highest) = self.ceiling
        if lowest < 1:
            yield (
                f"The confidence was at most {lowest:g} at a match score of {low_score:g} or less, "
                f"rising to {highest:g} at {high_score:g}."
            )
        (low_ratio, high_ratio), (highest, lowest) = self.foreign_ceiling
        if lowest < 1:
            yield (
                f"Unless a named class had a match score of {self.explained:g} or more, the "
                "confidence was also limited by the tallest band that the class, fouling, fillers "
                f"and filters do not explain. That limit fell from {highest:g} to {lowest:g} as "
                f"the band rose from {low_ratio:g} to {high_ratio:g} times the height of the "
                "class's strongest band."
            )
        if others := sorted(OTHERS.intersection(classes)):
            yield f"The confidence in {' and '.join(others)} was multiplied by the match score."
