"""Counts against the blanks. Contamination comes with handling, so volume plays no part in it."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polymerid.io.names import notes_naming
from polymerid.survey.counting.intervals import (
    SIGNIFICANCE,
    WeightedCount,
    difference_interval,
    excess_p_value,
)
from polymerid.survey.counting.pools import Pools
from polymerid.survey.counting.sieves import sieves_of

# The column `reason` gives the first of these that is true.
_REASONS = (
    "it is a blank",
    "there is no blank to compare it with",
    "none was found",
    "the blanks could explain this many",
    "more than the blanks' average, but one blank holds as many",
    "more than the blanks could explain, and more than any one blank",
)
# Currie's limit, as Open Specy has it. The last multiplies the root of a single blank's count.
FEWEST, DEVIATIONS, DEVIATIONS_OF_ONE = 3, 3.29, 4.65


class Comparison(NamedTuple):
    """What each fraction is compared with. A *reference* is a whole blank, or one sieve of one.

    Attributes:
        parts: (references, fractions), the rows that make up each reference.
        portions: (fractions, references), how much of each a fraction is expected to hold. It is
            0 for a reference that is not used.
        of_batch: (fractions, references), whether the batches allow the comparison.
        is_sieve: (references,), whether it is one sieve.
    """

    parts: np.ndarray
    portions: np.ndarray
    of_batch: np.ndarray
    is_sieve: np.ndarray


def compare(fractions: pd.DataFrame) -> Comparison:
    """A fraction meets the same sieve of the blanks, or else each blank as a whole."""
    whole, batch = fractions["whole_sample"].to_numpy(), fractions["batch"].to_numpy(object)
    is_blank, is_counted = fractions["blank"].to_numpy(), fractions["is_counted"].to_numpy()
    sieve = sieves_of(fractions).to_numpy(object)
    blanks = np.flatnonzero(is_blank)
    references = pd.DataFrame({"whole": whole[blanks], "sieve": sieve[blanks]}, blanks)
    references = pd.concat([references.assign(sieve=""), references]).drop_duplicates()
    reference_whole, reference_sieve = (
        references["whole"].to_numpy(),
        references["sieve"].to_numpy(object),
    )
    is_sieve = reference_sieve != ""
    same_sieve = sieve[:, None] == reference_sieve
    parts = (
        (whole[:, None] == reference_whole) & np.where(is_sieve, same_sieve, is_counted[:, None])
    ).T

    reference_batch = batch[references.index]
    of_batch = (
        (batch[:, None] == reference_batch) | (batch == "")[:, None] | (reference_batch == "")
    )
    of_batch &= ~is_blank[:, None]
    alike = of_batch & is_sieve & same_sieve
    if alike.any():
        alike &= _share_sieves(whole[is_counted], sieve[is_counted], whole, reference_whole)
    # Each handling contaminates. So a blank that was not sieved counts for each fraction, and one
    # that was sieved in another way is spread over them.
    sizes = np.bincount(whole, is_counted)
    as_whole = np.where(sizes[reference_whole] > 1, 1 / sizes[whole, None], 1) * (
        of_batch & ~is_sieve
    )
    portions = np.where(alike.any(axis=1, keepdims=True), alike, as_whole)
    return Comparison(parts, portions, of_batch, is_sieve)


def notes_on_blanks(fractions: pd.DataFrame) -> list[str]:
    if not fractions["blank"].any():
        return []
    lacks_blank = ~compare(fractions).portions.any(axis=1) & ~fractions["blank"]
    batches = fractions["batch"][lacks_blank].unique()
    return notes_naming({"Batches with no blank, so not compared with any: {}.": batches})


def _share_sieves(
    wholes: np.ndarray, sieves: np.ndarray, samples: np.ndarray, blanks: np.ndarray
) -> np.ndarray:
    """(samples, blanks): whether one has all the sieves of the other, of those in `wholes`."""
    has = pd.crosstab(wholes, sieves).drop(columns="", errors="ignore") > 0
    own, theirs = has.loc[samples].to_numpy(int), has.loc[blanks].to_numpy(int)
    return own @ theirs.T == np.minimum.outer(own.sum(axis=1), theirs.sum(axis=1))


def against_blanks(counts: np.ndarray, pools: Pools) -> dict[str, Any]:
    """The columns that compare each pool with its blanks. `counts` is (fractions, kinds)."""
    is_blank = pools.fractions["blank"].to_numpy()
    parts, portions, *_ = compare(pools.fractions)
    is_compared = ~pools.max(portions.sum(axis=1, keepdims=True) == 0)
    count, found = pools.sum(counts), pools.estimate(counts)
    # (references, blanks' fractions): what a particle there stands for.
    scaling = (parts / pools.share.T)[:, is_blank]
    in_blanks, wholes = counts[is_blank], scaling @ counts[is_blank]
    blank_share = parts.sum(axis=1, keepdims=True) / scaling.sum(axis=1, keepdims=True)

    def from_blanks(weights: np.ndarray) -> WeightedCount:
        weights = weights @ scaling
        heaviest = weights.max(axis=1, keepdims=True, initial=0)
        return WeightedCount(weights @ in_blanks, weights**2 @ in_blanks, heaviest)

    # Pooled blanks weigh as much as was analysed of them.
    analysed = (portions > 0) @ blank_share
    weights = portions * blank_share.T / np.where(analysed > 0, analysed, 1)
    expected = from_blanks(pools.sum(weights * pools.share))
    contamination = from_blanks(pools.sum(weights))
    p_value = excess_p_value(count, expected)
    # Blanks differ by more than Poisson noise, and pooling would hide one dirty blank.
    dirtiest = np.zeros(counts.shape)
    for portion, whole in zip(portions.T, wholes, strict=True):
        users = portion > 0
        dirtiest[users] = np.maximum(dirtiest[users], np.outer(portion[users], whole))
    is_excess, tops_each = p_value < SIGNIFICANCE, found.total > pools.sum(dirtiest)
    cases = [is_blank[pools.first, None], ~is_compared, count == 0, ~is_excess, ~tops_each]
    reason = np.select(cases, range(len(cases)), len(cases))
    is_untested = reason < 2  # It is a blank, or has none.

    def column(values: np.ndarray) -> np.ndarray:
        return np.where(is_compared, values, np.nan).ravel()

    amount = pools.amount[:, None]
    low, high = difference_interval(found, contamination)
    limit = contamination.total + _margin(wholes, blank_share, portions, pools)
    mean_share = pools.sum(pools.share) / pools.sum(np.ones_like(pools.share))
    return {
        "expected_from_blanks": column(expected.total),
        "p_value": column(p_value),
        "above_blank": pd.arrays.BooleanArray((is_excess & tops_each).ravel(), is_untested.ravel()),
        "reason": pd.array(_REASONS, "str").take(reason.ravel()),
        "corrected_concentration": column((found.total - contamination.total).clip(0) / amount),
        "corrected_concentration_low": column(low.clip(0) / amount),
        "corrected_concentration_high": column(high.clip(0) / amount),
        "minimum_detectable_count": column(limit * mean_share),
        "minimum_detectable_concentration": column(limit / amount),
    }


def _margin(
    wholes: np.ndarray, blank_share: np.ndarray, portions: np.ndarray, pools: Pools
) -> np.ndarray:
    """How far the minimum detectable amount lies above the blanks' mean, in whole samples."""
    used = portions > 0
    number = used.sum(axis=1, keepdims=True)
    average = portions / number.clip(1)
    portion = np.where(number > 0, average.sum(axis=1, keepdims=True), 1)
    mean, weight = average @ wholes, average @ (1 / blank_share) / portion
    spread = ((average * portions) @ wholes**2 - mean**2).clip(0) / portion
    spread *= number / (number - 1).clip(1)
    poisson = mean * weight
    spread = np.where(number > 1, spread, poisson)
    # Only the part of the spread that comes from counting changes with the share analysed.
    counting = np.minimum(spread, poisson)
    own = spread - counting + counting / (weight.clip(1) * pools.share)
    deviations = np.where(number > 1, DEVIATIONS, DEVIATIONS_OF_ONE / np.sqrt(2))
    variance = pools.sum(deviations**2 * own)
    # Samples that share a blank share its error too.
    error = deviations * np.sqrt(spread * portion) / number.clip(1)
    for users in used.T:
        variance += pools.sum(users[:, None] * error) ** 2
    return FEWEST * pools.max(1 / pools.share) + np.sqrt(variance)
