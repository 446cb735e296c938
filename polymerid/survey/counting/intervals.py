"""95% intervals for sums of Poisson counts, each weighted by one over its share analysed.

The sum is taken as gamma distributed, as Fay and Feuer do (Statistics in Medicine 16, 791, 1997).
With equal weights the intervals are the exact ones, of Garwood and of Clopper and Pearson.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betainc, betaincinv, gammaincinv

SIGNIFICANCE = 0.05
_TAIL = SIGNIFICANCE / 2

Interval = tuple[np.ndarray, np.ndarray]


class WeightedCount(NamedTuple):
    """The sum of weight x count, the sum of weight² x count, and the largest weight."""

    total: np.ndarray
    variance: np.ndarray
    heaviest: np.ndarray

    def gamma(self, more: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Its shape and scale, had `more` particles of the largest weight been found."""
        total = self.total + more * self.heaviest
        variance = self.variance + more * self.heaviest**2
        scale = np.divide(variance, total, out=np.ones(total.shape), where=total > 0)
        return (total / scale).round(9), scale

    def interval(self) -> Interval:
        (fewer, low_scale), (more, high_scale) = self.gamma(), self.gamma(1)
        low = _once_each(lambda shape: gammaincinv(shape, _TAIL), fewer)
        high = _once_each(lambda shape: gammaincinv(shape, 1 - _TAIL), more)
        return np.where(fewer > 0, low * low_scale, 0.0), high * high_scale


def poisson_interval(count: np.ndarray) -> Interval:
    return WeightedCount(count, count, np.ones(1)).interval()


def proportion_interval(part: WeightedCount, rest: WeightedCount) -> Interval:
    """Of part / (part + rest). Each limit sets the one's lower gamma against the other's upper."""

    def lower_limit(one: WeightedCount, other: WeightedCount) -> np.ndarray:
        (shape, scale), (other_shape, other_scale) = one.gamma(), other.gamma(1)
        pairs = shape + 1j * other_shape  # As complex numbers, equal pairs are quick to find.
        beta = _once_each(lambda pair: betaincinv(pair.real, pair.imag, _TAIL), pairs)
        return np.where(shape > 0, scale * beta / (scale * beta + other_scale * (1 - beta)), 0.0)

    return lower_limit(part, rest), 1 - lower_limit(rest, part)


def difference_interval(one: WeightedCount, other: WeightedCount) -> Interval:
    """Of one - other: the distances to their own limits are added in quadrature (MOVER)."""
    (low, high), (other_low, other_high) = one.interval(), other.interval()
    difference = one.total - other.total
    return (
        difference - np.hypot(one.total - low, other_high - other.total),
        difference + np.hypot(high - one.total, other.total - other_low),
    )


def excess_p_value(count: np.ndarray, expected: WeightedCount) -> np.ndarray:
    """The chance of `count` or more if a sample holds only what its blanks lead one to expect.

    Given their sum, two Poisson counts of one rate split binomially, by the shares analysed. This
    is that exact test wherever the blanks have one weight.
    """
    shape, scale = expected.gamma(1)
    return np.where(count > 0, betainc(np.maximum(count, 1), shape, scale / (1 + scale)), 1.0)


def _once_each(function: Callable[[np.ndarray], np.ndarray], values: np.ndarray) -> np.ndarray:
    """Quantiles are slow to find, and most counts in a table recur."""
    codes, distinct = pd.factorize(values.ravel(), use_na_sentinel=False)
    return function(distinct)[codes].reshape(values.shape)
