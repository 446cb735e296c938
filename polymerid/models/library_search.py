"""The method `correlation`: the best correlated reference names the class."""

from __future__ import annotations

from dataclasses import replace
from typing import Self

import numpy as np

from polymerid.models import correlation
from polymerid.models.base import ReferenceClassifier
from polymerid.models.references import Batch


class CorrelationClassifier(ReferenceClassifier):
    """Its confidence is Pearson's r, not a probability. The default threshold is Open Specy's."""

    kind = method = "correlation"
    score_name = "correlation r"
    description = (
        f"Absolute Savitzky-Golay first derivatives (degree {correlation.DEGREE}, "
        f"{correlation.WINDOW} points, {correlation.STEP:g} cm-1 grid) were compared with each "
        "reference's by Pearson's correlation, following Open Specy's recipe."
    )

    @classmethod
    def in_place_of(cls, other: ReferenceClassifier) -> Self:
        """With the references, windows, vetoes and mixture rules of another fitted classifier."""
        mixtures = replace(other.mixtures, names_unknown=False)
        classifier = cls(technique=other.technique, mixtures=mixtures)
        classifier._keep_references(other.references)
        return classifier

    def confidence(self, batch: Batch) -> np.ndarray:
        return batch.correlation
