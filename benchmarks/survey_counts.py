"""How often a survey's 95% intervals hold the true value, and how long a recount takes.

    python benchmarks/survey_counts.py

Each simulated design is a sample in two to five sieve fractions, with one to four blanks.
"""

import time

import numpy as np
import pandas as pd

from polymerid.survey.counting.counts import count_groups, count_samples
from polymerid.survey.counting.intervals import (
    WeightedCount,
    difference_interval,
    proportion_interval,
)
from polymerid.survey.samples.sample import Fraction, Sample, fraction_table
from polymerid.survey.settings import Counting

DESIGNS, REPEATS = 300, 4000
SHARES = (0.05, 0.1, 0.25, 0.5, 1)


def observed(means: np.ndarray, weights: np.ndarray, random: np.random.Generator) -> WeightedCount:
    counts = random.poisson(means, (REPEATS, len(means)))
    return WeightedCount(counts @ weights, counts @ weights**2, weights.max())


def coverage(random: np.random.Generator) -> dict[str, float]:
    shares = random.choice(SHARES, random.integers(2, 6))
    polymer, others = 10 ** random.uniform(0, 3, (2, len(shares)))
    found, rest = (observed(total * shares, 1 / shares, random) for total in (polymer, others))
    dirt, blanks = 10 ** random.uniform(-0.5, 1.5), random.integers(1, 5)
    dirty = observed((polymer + dirt) * shares, 1 / shares, random)
    blank = observed(np.full(blanks, dirt), np.full(blanks, len(shares) / blanks), random)
    cases = {
        "concentration": (found.interval(), polymer.sum()),
        "percent": (proportion_interval(found, rest), polymer.sum() / (polymer + others).sum()),
        "corrected_concentration": (difference_interval(dirty, blank), polymer.sum()),
    }
    return {
        name: np.mean((low <= truth) & (truth <= high))
        for name, ((low, high), truth) in cases.items()
    }


def print_timings(random: np.random.Generator) -> None:
    samples = []
    for number in range(300):
        fraction = Fraction(f"s{number}", SHARES[number % 5], {"site": str(number // 6)})
        samples.append(
            Sample(fraction.name, [fraction], number % 15 == 0, 9, "L", str(number // 30))
        )
    kinds = random.geometric(0.25, 100_000).clip(max=22)
    materials = np.where(kinds % 4, "plastic", "natural")
    particles = pd.DataFrame({"polymer": kinds.astype(str), "material": materials})
    tables = particles, random.choice(len(samples), len(kinds)), fraction_table(samples, ["site"])
    for name, count in {
        "counts": lambda: count_samples(*tables, "polymer"),
        "totals": lambda: count_samples(*tables, "material"),
        "groups": lambda: count_groups(*tables, Counting(("site",)), "polymer"),
    }.items():
        start = time.process_time()
        for _ in range(10):
            count()
        taken = (time.process_time() - start) / 10
        print(f"{name}, 100,000 particles in 300 samples: {taken * 1000:.0f} ms")


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    print(pd.DataFrame(coverage(generator) for _ in range(DESIGNS)).agg(["min", "median", "max"]))
    print_timings(generator)
