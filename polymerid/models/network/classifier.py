"""A neural network, trained on simulated disturbances of the references."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from polymerid.errors import InputError
from polymerid.models.base import ReferenceClassifier
from polymerid.models.network.confidence import ConfidenceRules
from polymerid.models.network.features import BandFeatures
from polymerid.models.network.perceptron import Network
from polymerid.models.network.training import fit_network
from polymerid.models.references import Batch
from polymerid.models.stored import Arrays, Settings, as_setting, checked_array, checked_setting
from polymerid.models.unmixing import MixtureRules
from polymerid.spectra import Spectra


@dataclass(eq=False, repr=False, kw_only=True)
class NetworkClassifier(ReferenceClassifier):
    """The other arguments are those of `ReferenceClassifier`.

    Args:
        effort: scales the time spent training. 0.25 is a little less accurate.
        rules: turn the network's outputs into confidences.

    Attributes:
        network_: has an output for each class, and then one for each kind of non-class.
        trained_on_: what it was trained on, in words.
    """

    threshold: float = 0.75
    mixtures: MixtureRules = MixtureRules(names_unknown=True)
    effort: float = 1.0
    rules: ConfidenceRules = ConfidenceRules()
    random_state: int | None = None

    kind = method = "network"

    @property
    def description(self) -> str:
        return (
            "Locally normalised first and second derivatives were classified by a neural network "
            f"trained on {self.trained_on_}."
        )

    def confidence_rules(self) -> Iterator[str]:
        return self.rules.sentences(self.search_.classes)

    def _learn(self, library: Spectra) -> None:
        self.search_.require_fingerprints()
        self.features_ = BandFeatures(self.technique)
        self.network_ = fit_network(self.search_, self.features_, self.random_state, self.effort)
        self.trained_on_ = self.technique.examples_in_words

    def confidence(self, batch: Batch) -> np.ndarray:
        features = self.features_(batch.spectra.absorbance, batch.spectra.measured)
        return self.rules.apply(self.network_.logits(features), batch, self.search_)

    def settings(self) -> Settings:
        return super().settings() | {"confidence": as_setting(self.rules)}

    @classmethod
    def _parameters(cls, settings: Settings) -> dict[str, Any]:
        rules = checked_setting(ConfidenceRules, settings["confidence"])
        return super()._parameters(settings) | {"rules": rules}

    def to_arrays(self) -> dict[str, np.ndarray]:
        layers = {f"layer_{depth}": layer for depth, layer in enumerate(self.network_.layers)}
        about = {"layers": np.array(len(layers)), "trained_on": np.array(self.trained_on_)}
        return super().to_arrays() | about | layers

    @classmethod
    def from_arrays(cls, arrays: Arrays, allow_steps: Collection[str] = ()) -> Self:
        classifier = super().from_arrays(arrays)
        classifier.features_ = BandFeatures(classifier.technique)
        layers, width = [], len(classifier.features_)
        for depth in range(checked_array(arrays, "layers", "i")):
            layers.append(checked_array(arrays, f"layer_{depth}", "f", (width + 1, None)))
            width = layers[-1].shape[1]
        outputs = len(classifier.columns_) + len(classifier.rules.returned_shares)
        if width != outputs or not all(np.isfinite(layer).all() for layer in layers):
            raise InputError("the network's weights are damaged")
        classifier.network_ = Network(layers)
        classifier.trained_on_ = str(checked_array(arrays, "trained_on", "U"))
        return classifier
