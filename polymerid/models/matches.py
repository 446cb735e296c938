"""A classifier's answers at the bench."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Matches:
    """An answer for each spectrum.

    Attributes:
        polymer: `best_match`, or "unknown".
        best_match: The likeliest class.
        confidence: The probability that `best_match` is right. For correlation search it is r.
        ranked: (spectra, up to 3) indices into the references' sorted classes, best first.
        ranked_probability: The confidence in each of those.
        ranked_reference: The best correlated reference of each, as a row of the references.
        match_score: The conventional correlation with the first of those references.
        flags: For each flag that the classifier can raise, which spectra have it.
        second_polymer: The other part of a mixture, or "". Only `Model.match` looks for one.
    """

    polymer: np.ndarray
    best_match: np.ndarray
    confidence: np.ndarray
    ranked: np.ndarray
    ranked_probability: np.ndarray
    ranked_reference: np.ndarray
    match_score: np.ndarray
    flags: dict[str, np.ndarray]
    second_polymer: np.ndarray

    def put(self, rows: np.ndarray, other: Matches) -> None:
        """Replace these rows' answers. Their flags stay."""
        for name in vars(self).keys() - {"flags"}:
            getattr(self, name)[rows] = getattr(other, name)
