"""A trained matcher, corrected by a user's examples. Only answers near the examples change."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
import pandas as pd

from polymerid.classes import OTHERS
from polymerid.errors import InputError
from polymerid.identification.default_library import merge_libraries
from polymerid.identification.matcher import STORED_TEXTS, Matcher, Weighed
from polymerid.models.grid import GRID
from polymerid.models.interface import Arrays, checked_array
from polymerid.models.local_correction import LocalCorrection, signatures
from polymerid.models.references import Batch, ReferenceSearch, as_references, require_fingerprints
from polymerid.spectra import Spectra
from polymerid.threads import one_blas_thread

TAUGHT = "taught"
TAUGHT_MEANINGS = {TAUGHT: "Your own examples changed the answer of the original model."}


class TaughtMatcher(Matcher):
    """`examples` are labelled spectra, of any classes. `weights` are those of a stored model."""

    @one_blas_thread()
    def __init__(self, base: Matcher, examples: Spectra, weights: np.ndarray | None = None) -> None:
        references = as_references(merge_libraries([base.references, examples]))
        super().__init__(ReferenceSearch(references), base.classifier, base.version)
        own = slice(len(base.references), None)
        self.base, self.examples = base, references[own]
        require_fingerprints(self.examples)
        self.description += (
            f" Close to {len(examples):,} of the laboratory's own labelled spectra, its answers "
            "were corrected by kernel logistic regression on those."
        )
        self._columns = np.searchsorted(self.classes, base.classes)
        shapes = signatures(self.examples.absorbance)
        self._old_references = _still_standing(base.references, shapes)
        weighed = [self._by_base(it) for it in self.search.batches(GRID, self.examples.absorbance)]
        old = np.vstack([each.support for each in weighed])[: len(examples)]
        forbidden = np.vstack([each.forbidden for each in weighed])
        codes = self.search.codes[own]
        self._flagged = forbidden[np.arange(len(examples)), codes]
        if weights is not None and (weights.shape != old.shape or not np.isfinite(weights).all()):
            raise InputError("the weights learnt from the examples are damaged")
        self._correction = LocalCorrection(
            shapes, codes, old, ~np.isin(codes, self._columns), weights
        )

    def _by_base(self, batch: Batch) -> Weighed:
        """The base matcher's result, with a column added for each new class."""
        (its_batch,) = self.base.search.batches(GRID, _with_gaps(batch))
        weighed = self.base.weigh(its_batch)
        support = np.zeros((len(weighed.support), len(self.classes)))
        support[:, self._columns] = weighed.support
        # A flag that forbids any name forbids the new ones too.
        forbidden = np.repeat(
            weighed.forbidden.any(axis=1, keepdims=True), len(self.classes), axis=1
        )
        forbidden[:, self._columns] = weighed.forbidden
        return Weighed(support, weighed.flags, forbidden)

    def weigh(self, batch: Batch) -> Weighed:
        old, flags, forbidden = self._by_base(batch)
        spectra = signatures(_with_gaps(batch))
        distances = self._correction.distances(spectra)
        to_references = 1 - (spectra @ self._old_references.T).max(axis=1)
        before = self._answers(old, forbidden)
        vouched = self._correction.vouched_for(distances, to_references, self._flagged)
        forbidden = forbidden & (~vouched | flags["narrow_range"][:, None])
        new = self._correction.corrected(distances, to_references, old, before >= 0)
        return Weighed(new, flags | {TAUGHT: self._answers(new, forbidden) != before}, forbidden)

    def _answers(self, support: np.ndarray, forbidden: np.ndarray) -> np.ndarray:
        """Each spectrum's class, or -1 for none."""
        best = support.argmax(axis=1)
        passes = ((support >= self.threshold) & ~forbidden)[np.arange(len(best)), best]
        return np.where(passes, best, -1)

    def changes(self) -> pd.DataFrame:
        """Counts of answers before and after: all the examples, and references that changed."""
        yours, default = (
            pd.DataFrame(
                {
                    "spectra": name,
                    "label": spectra.labels,
                    "before": self.base.match(spectra).polymer,
                    "after": self.match(spectra).polymer,
                }
            )
            for name, spectra in (("yours", self.examples), ("default", self.base.references))
        )
        table = pd.concat([yours, default[default["before"] != default["after"]]])
        return table.groupby(list(table)).size().reset_index(name="count")

    def to_arrays(self) -> dict[str, np.ndarray]:
        texts = {f"taught_{it}": np.array(getattr(self.examples, it), str) for it in STORED_TEXTS}
        learnt = {"taught": self.examples.absorbance, "taught_weights": self._correction.weights}
        return self.base.to_arrays() | learnt | texts

    @classmethod
    def from_arrays(cls, arrays: Arrays, allow_steps: Collection[str] = ()) -> TaughtMatcher:
        absorbance = checked_array(arrays, "taught", "f", (None, len(GRID)))
        rows = len(absorbance)
        texts = {it: checked_array(arrays, f"taught_{it}", "U", (rows,)) for it in STORED_TEXTS}
        weights = checked_array(arrays, "taught_weights", "f", (rows, None))
        base = Matcher.from_arrays(arrays, allow_steps)
        return cls(base, Spectra(GRID, absorbance, **texts), weights)


def _still_standing(references: Spectra, examples: np.ndarray) -> np.ndarray:
    """The references' signatures, without each OTHER_ substance that is nearest an example."""
    shapes, substances = signatures(references.absorbance), np.asarray(references.substances)
    nearest = substances[(examples @ shapes.T).argmax(axis=1)]
    is_other = np.isin(np.asarray(references.labels), list(OTHERS))
    return shapes[~(is_other & np.isin(substances, nearest))]


def _with_gaps(batch: Batch) -> np.ndarray:
    return np.where(batch.measured, batch.absorbance, np.nan)
