"""Which particles to look at first: those where a look is most likely to change the result."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from polymerid.classes import UNKNOWN

# What a change is worth, where a plastic more or less is worth 1.
_OTHER_POLYMER, _NO_PLASTIC = 0.5, 0.1
_LEAST_DOUBT = 0.002  # Even the surest answers are put in order, by the size of their samples.


def review_priority(
    answers: pd.DataFrame, shares: np.ndarray, samples: np.ndarray, materials: Mapping[str, str]
) -> pd.Series:
    """For rows of identifications.csv: by how much a look is expected to move the sample's result.

    It is the chance of a change, times its worth, in units of the counting error of the sample's
    plastics. So a doubt counts for more in a blank, a small sample or a small share analysed. It
    rests on the model's answers alone, so the order stays the same during a review.

    `shares` and `samples` are each row's share analysed, and the number of its whole sample.
    """
    plastics = [name for name, kind in materials.items() if kind in ("plastic", "unassigned")]
    is_plastic, is_unknown = answers["polymer"].isin(plastics), answers["polymer"] == UNKNOWN
    best, second = (answers[name].isin(plastics) for name in ("best_match", "second_match"))
    # A spectrum with no name stays so unless a look finds it to be its best match.
    confidence = answers["confidence"].astype(float)
    # Where a flag withheld the score, the likeness to the best reference stands in for it.
    confidence = confidence.where(confidence > 0, answers["match_score"].fillna(0) / 2)
    chance = confidence.where(is_unknown, 1 - confidence).clip(_LEAST_DOUBT)
    changes_side = is_plastic != best.where(is_unknown, second)
    worth = np.select([changes_side, is_plastic], [1, _OTHER_POLYMER], _NO_PLASTIC)

    squares = (is_plastic & answers["counted"]) / shares**2
    variance = np.bincount(samples, squares)[samples]
    return chance * worth / shares / np.sqrt(variance + 1 / shares**2)
