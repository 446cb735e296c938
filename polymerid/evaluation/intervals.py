"""How sure a mean over splits is, when the splits share rows and each repeat shares a noise draw.

Nadeau and Bengio (2003), Inference for the generalization error, Machine Learning 52:239.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit


@dataclass(frozen=True)
class Estimate:
    """A mean with its standard error. One split alone gives NaN for all but the mean."""

    mean: float
    standard_error: float
    degrees_of_freedom: float

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        reach = stdtrit(self.degrees_of_freedom, (1 + confidence) / 2) * self.standard_error
        return self.mean - reach, self.mean + reach

    @property
    def p_value(self) -> float:
        """Two-sided, against a true mean of 0: for an estimate made from paired differences."""
        if self.standard_error == 0:
            return float(self.mean == 0)
        return float(2 * stdtr(self.degrees_of_freedom, -abs(self.mean) / self.standard_error))


def corrected_mean(scores: np.ndarray, repeats: np.ndarray, test_to_train: float) -> Estimate:
    """The mean of the splits' scores, or of two models' differences on the same splits.

    Its variance is (1 / splits + test_to_train) x the variance within repeats, which is Nadeau
    and Bengio's, plus the variance between noise draws / repeats, from a one-way analysis of
    variance. Satterthwaite's rule gives the degrees of freedom. NaN scores are left out.

    Args:
        scores: (splits,).
        repeats: (splits,), the repeat that each split belongs to.
        test_to_train: test rows / training rows.
    """
    scored = ~np.isnan(scores)
    scores, repeat = scores[scored], np.unique(repeats[scored], return_inverse=True)[1]
    count = len(scores)
    if count < 2:
        return Estimate(float(scores[0]) if count else np.nan, np.nan, np.nan)
    sizes = np.bincount(repeat)
    if len(sizes) in (1, count):  # Draws and splits cannot be told apart.
        variance = (1 / count + test_to_train) * scores.var(ddof=1)
        return Estimate(float(scores.mean()), float(np.sqrt(variance)), count - 1)

    means = np.bincount(repeat, scores) / sizes
    freedom = np.array([count - len(sizes), len(sizes) - 1])
    within = np.sum((scores - means[repeat]) ** 2) / freedom[0]
    between = sizes @ (means - scores.mean()) ** 2 / freedom[1]
    parts = np.array([(1 / count + test_to_train) * within, max(between - within, 0) / count])
    degrees = parts.sum() ** 2 / np.sum(parts**2 / freedom) if parts.any() else count - 1
    return Estimate(float(scores.mean()), float(np.sqrt(parts.sum())), float(degrees))


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values adjusted for their number, by Holm's step-down rule."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
