"""The method `network`: from a trained network's outputs to each class's probability.

The answers of stored models depend on this file, on `band_features` and on `foreign_band_ratio`.
To change any of them, write a new classifier and give it a new version in `versions.py`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from polymerid.classes import OTHERS
from polymerid.errors import InputError
from polymerid.models.interface import Arrays, checked_array
from polymerid.models.network.features import N_FEATURES, band_features
from polymerid.models.network.foreign_bands import foreign_band_ratio
from polymerid.models.network.perceptron import Network, softmax
from polymerid.models.references import Batch, ReferenceSearch

# What the network puts in no class is often a common plastic, unusual or under dirt. So a share of
# each such output goes back to the classes, by their own outputs, correlation and prior odds. The
# outputs are an unfamiliar polymer, dirt or a filter, and some other substance.
_RETURNED_SHARES = 0.7, 0.55, 0.05
_CORRELATION_WEIGHT = 4
_PRIOR_WEIGHT = 4
_PRIOR_ODDS = {"PE": 4.0, "PP": 2.5, "PS": 2.0, "PET": 1.5, "PVC": 1.5}  # Any other class has 1.
_OTHER_LOG_ODDS = -1
# The next three map a range of a measure to a range of a result, linearly. The correlation with the
# best class's nearest reference sets a ceiling on the confidence, because the network also names a
# mere trace of a polymer. A high correlation multiplies the odds.
_CEILING = (0.1, 0.25), (0.5, 1)
_ODDS_FACTOR = (0.85, 0.95), (1, 2.5)
# There is also a ceiling by `foreign_band_ratio`, unless some class correlates well enough to
# explain the strong bands, as the other part of a mixture does.
_FOREIGN_CEILING = (1, 1.25), (1, 0.5)
_EXPLAINED = 0.7
_THRESHOLD = 0.75


@dataclass(eq=False)
class NetworkClassifier:
    """`network` has an output for each of the search's classes, and then those for no class."""

    network: Network
    search: ReferenceSearch
    threshold: float

    method = "network"
    returned_shares: ClassVar[tuple[float, ...]] = _RETURNED_SHARES
    description = (
        "Locally normalised first and second derivatives were classified by a neural network "
        "trained on physically simulated distortions of the references (ATR, transmission and "
        "reflection optics, filters, fouling, oxidation, additives and noise), and on simulated "
        "substances that belong to no class."
    )

    @classmethod
    def fit(cls, search: ReferenceSearch, seed: int, effort: float) -> Self:
        from polymerid.models.network.training import fit_network

        absorbance = search.references.absorbance
        network = fit_network(absorbance, search.codes, search.classes, seed, effort)
        return cls(network, search, _THRESHOLD)

    def probabilities(self, batch: Batch) -> np.ndarray:
        logits = self.network.logits(band_features(batch.absorbance, batch.measured))
        return self._weigh(logits, batch)

    def _weigh(self, logits: np.ndarray, batch: Batch) -> np.ndarray:
        correlation = batch.correlation
        evidence = logits[:, : len(self.search.classes)] + _PRIOR_WEIGHT * self._log_prior()
        probability = self._with_returned_share(logits, correlation, evidence)
        best = np.arange(len(logits))[:, None], probability.argmax(axis=1)[:, None]
        confidence, score = probability[best], correlation[best]
        factor = np.interp(score, *_ODDS_FACTOR)
        probability[best] *= factor
        probability /= 1 + (factor - 1) * confidence
        ceiling = np.minimum(np.interp(score, *_CEILING), self._foreign_ceiling(batch, probability))
        return probability * np.minimum(ceiling / probability[best].clip(1e-9), 1)

    def _foreign_ceiling(self, batch: Batch, probability: np.ndarray) -> np.ndarray:
        is_named = ~np.isin(self.search.classes, list(OTHERS))
        explained = (batch.correlation[:, is_named] >= _EXPLAINED).any(axis=1)
        above_lowest = probability.max(axis=1) > min(_FOREIGN_CEILING[1])
        ratio = np.zeros((len(probability), 1))
        if len(rows := np.flatnonzero((above_lowest & ~explained)[: len(batch.values)])):
            nearest = batch.nearest[rows, probability[rows].argmax(axis=1)]
            spectra = np.where(batch.measured[rows], batch.absorbance[rows], np.nan)
            ratio[rows, 0] = foreign_band_ratio(spectra, self.search.references.absorbance[nearest])
        return np.interp(ratio, *_FOREIGN_CEILING)

    def _log_prior(self) -> np.ndarray:
        odds = np.array([_PRIOR_ODDS.get(name, 1) for name in self.search.classes])
        return np.log(odds) + _OTHER_LOG_ODDS * np.isin(self.search.classes, list(OTHERS))

    def _with_returned_share(
        self, logits: np.ndarray, correlation: np.ndarray, evidence: np.ndarray
    ) -> np.ndarray:
        named, unnamed = np.hsplit(softmax(logits), [len(self.search.classes)])
        returned = (unnamed * np.array(self.returned_shares, np.float32)).sum(axis=1, keepdims=True)
        fallback = softmax(_CORRELATION_WEIGHT * correlation + evidence)
        probability = named + returned * fallback
        # An OTHER_ class stands for its nearest substance, so it is no surer than that match.
        is_other = np.isin(self.search.classes, list(OTHERS))
        return np.where(is_other, probability * correlation.clip(0, 1), probability)

    def to_arrays(self) -> dict[str, np.ndarray]:
        layers = {f"layer_{depth}": layer for depth, layer in enumerate(self.network.layers)}
        return {"layers": np.array(len(layers)), **layers}

    @classmethod
    def from_arrays(cls, arrays: Arrays, search: ReferenceSearch, threshold: float) -> Self:
        layers, width = [], N_FEATURES
        for depth in range(checked_array(arrays, "layers", "i")):
            layers.append(checked_array(arrays, f"layer_{depth}", "f", (width + 1, None)))
            width = layers[-1].shape[1]
        outputs = len(search.classes) + len(cls.returned_shares)
        if width != outputs or not all(np.isfinite(a).all() for a in layers):
            raise InputError("the network's weights are damaged")
        return cls(Network(layers), search, threshold)


class NetworkVersion3(NetworkClassifier):
    """Only for the stored models of that version."""

    returned_shares = (0.5,)
    description = (
        "Locally normalised first and second derivatives were classified by a neural network "
        "trained on physically simulated distortions of the references (ATR, transmission and "
        "reflection optics, fouling, oxidation, additives and noise), and on made-up substances "
        "that belong to no class."
    )

    def _weigh(self, logits: np.ndarray, batch: Batch) -> np.ndarray:
        return self._with_returned_share(logits, batch.correlation, 2 * self._log_prior())
