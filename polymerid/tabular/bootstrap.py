"""The bootstrap demonstration: an estimate that settles as resamples grow, and its exact limit."""

from __future__ import annotations

import numpy as np
import pandas as pd

from polymerid.evaluation.seeds import generator

_BLOCK_VALUES = 1_000_000


def exact_variance(sample: np.ndarray) -> float:
    """The variance of the plug-in variance over all bootstrap samples, from central moments."""
    n = len(sample)
    second, fourth = (np.mean((sample - sample.mean()) ** power) for power in (2, 4))
    return float((n - 1) * ((n - 1) * fourth - (n - 3) * second**2) / n**3)


def settling_variance(sample: np.ndarray, resamples: int, seed: int) -> pd.DataFrame:
    """The bootstrap's estimate of that variance, from 10 resamples on, at ten points a decade."""
    rng = generator(seed, "bootstrap")
    block = max(_BLOCK_VALUES // len(sample), 1)
    variances = np.concatenate(
        [
            rng.choice(sample, (min(block, resamples - done), len(sample))).var(axis=1)
            for done in range(0, resamples, block)
        ]
    )
    points = 1 + round(10 * np.log10(resamples / 10))
    counts = np.unique(np.geomspace(10, resamples, points).round().astype(int))
    estimates = [variances[:count].var(ddof=1) for count in counts]
    return pd.DataFrame(
        {"resamples": counts, "estimate": estimates, "exact": exact_variance(sample)}
    )
