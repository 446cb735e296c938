"""A trained classifier, corrected by a user's examples. Only answers near the examples change."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from polymerid.classes import OTHERS
from polymerid.errors import InputError
from polymerid.flags import TAUGHT
from polymerid.models import stored
from polymerid.models.base import ReferenceClassifier, Weighed
from polymerid.models.local_correction import LocalCorrection, Signatures, TeachingRules
from polymerid.models.network.classifier import NetworkClassifier
from polymerid.models.references import Batch
from polymerid.models.stored import Arrays, Settings
from polymerid.spectra import Spectra, merge_libraries
from polymerid.techniques.vetoes import NarrowRange
from polymerid.threads import one_blas_thread


@dataclass(eq=False, repr=False, kw_only=True)
class TaughtClassifier(ReferenceClassifier):
    """Fitting it adds examples, of any classes, to `base`, which is fitted already and stays so.

    Attributes:
        examples_: those examples, which are the last of its references.
    """

    base: ReferenceClassifier
    rules: TeachingRules = TeachingRules()

    kind = "taught"

    @classmethod
    def on(cls, base: ReferenceClassifier) -> Self:
        """With the settings of `base`."""
        return cls(
            base=base, technique=base.technique, threshold=base.threshold, mixtures=base.mixtures
        )

    def __sklearn_clone__(self) -> Self:
        """A clone forgets the examples. scikit-learn's own would also forget the fit of `base`."""
        return replace(self)

    @property
    def method(self) -> str:
        return self.base.method

    @property
    def description(self) -> str:
        return (
            f"{self.base.description} Close to {len(self.examples_):,} of the laboratory's own "
            "labelled spectra, its answers were corrected by kernel logistic regression on those."
        )

    @one_blas_thread()
    def fit_library(self, library: Spectra, weights: np.ndarray | None = None) -> Self:
        """`weights` are those of a stored model. Without them, they are fitted."""
        axis = self.technique.grid.wavenumbers
        self._keep_references(merge_libraries([self.base.references, library], axis))
        self.wavenumbers_ = library.wavenumbers
        own = slice(len(self.base.references), None)
        self.search_.require_fingerprints(own)
        self.examples_, codes = self.references[own], self.search_.codes[own]
        self._base_columns = self.search_.classes.searchsorted(self.base.search_.classes)
        self._signatures = Signatures(self.technique)
        shapes = self._signatures(self.examples_.absorbance)
        self._old_references = self._still_standing(shapes)

        weighed = [self._by_base(batch) for batch in self._batches(self.examples_)]
        old = np.vstack([batch.confidence for batch in weighed])[: len(codes)]
        forbidden = np.vstack([batch.forbidden for batch in weighed])
        self._flagged = forbidden[np.arange(len(codes)), codes]
        if weights is not None and (weights.shape != old.shape or not np.isfinite(weights).all()):
            raise InputError("the weights learnt from the examples are damaged")
        is_new = ~np.isin(codes, self._base_columns)
        self._correction = LocalCorrection(self.rules, shapes, codes, old, is_new, weights)
        return self

    def _still_standing(self, examples: np.ndarray) -> np.ndarray:
        """The old references' signatures, without each OTHER_ substance nearest an example."""
        references = self.base.references
        shapes = self._signatures(references.absorbance)
        substances = np.asarray(references.substances)
        nearest = substances[(examples @ shapes.T).argmax(axis=1)]
        is_other = np.isin(np.asarray(references.labels), list(OTHERS))
        return shapes[~(is_other & np.isin(substances, nearest))]

    def confidence(self, batch: Batch) -> np.ndarray:
        return self.weigh(batch).confidence

    def weigh(self, batch: Batch) -> Weighed:
        old, flags, forbidden = self._by_base(batch)
        spectra = self._signatures(batch.spectra.with_gaps())
        distances = self._correction.distances(spectra)
        to_references = 1 - (spectra @ self._old_references.T).max(axis=1)
        before = self._answers(old, forbidden)
        vouched = self._correction.vouched_for(distances, to_references, self._flagged)
        forbidden = forbidden & (~vouched | flags[NarrowRange.flag][:, None])
        new = self._correction.corrected(distances, to_references, old, before >= 0)
        return Weighed(new, flags | {TAUGHT: self._answers(new, forbidden) != before}, forbidden)

    def _by_base(self, batch: Batch) -> Weighed:
        """The result of `base`, with a column added for each new class."""
        axis = self.technique.grid.wavenumbers
        (base_batch,) = self.base.search_.batches(axis, batch.spectra.with_gaps())
        weighed = self.base.weigh(base_batch)
        confidence = np.zeros(batch.correlation.shape)
        confidence[:, self._base_columns] = weighed.confidence
        # A flag that forbids any name forbids the new ones too.
        forbidden = np.zeros(batch.correlation.shape, bool)
        forbidden[weighed.forbidden.any(axis=1)] = True
        forbidden[:, self._base_columns] = weighed.forbidden
        return Weighed(confidence, weighed.flags, forbidden)

    def _answers(self, confidence: np.ndarray, forbidden: np.ndarray) -> np.ndarray:
        """Each spectrum's class, or -1 for none."""
        best = confidence.argmax(axis=1)
        passes = ((confidence >= self.threshold) & ~forbidden)[np.arange(len(best)), best]
        return np.where(passes, best, -1)

    def changes(self) -> pd.DataFrame:
        """Counts of answers before and after: all the examples, and references that changed."""

        def answers(name: str, spectra: Spectra) -> pd.DataFrame:
            before, after = self.base.match(spectra).polymer, self.match(spectra).polymer
            return pd.DataFrame(
                {"spectra": name, "label": spectra.labels, "before": before, "after": after}
            )

        yours, default = answers("yours", self.examples_), answers("default", self.base.references)
        table = pd.concat([yours, default[default["before"] != default["after"]]])
        return table.groupby(list(table)).size().reset_index(name="count")

    def settings(self) -> Settings:
        return self.base.settings() | {"teaching": stored.as_setting(self.rules)}

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = self.base.to_arrays() | stored.spectra_to_arrays(self.examples_, "taught_")
        arrays["taught_weights"] = self._correction.weights
        return stored.with_settings(arrays, self.settings())

    @classmethod
    def from_arrays(cls, arrays: Arrays, allow_steps: Collection[str] = ()) -> Self:
        classifier = cls.on(NetworkClassifier.from_arrays(arrays))  # Only a network is taught.
        rules = stored.settings_of(arrays)["teaching"]
        classifier.rules = stored.checked_setting(TeachingRules, rules)
        examples = stored.spectra_from_arrays(arrays, classifier.technique, "taught_")
        weights = stored.checked_array(arrays, "taught_weights", "f", (len(examples), None))
        return classifier.fit_library(examples, weights)
