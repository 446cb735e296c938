"""Each repeat's draw of the noise.

A draw is made again from its seed wherever it is needed. No noisy copy of a library is stored.
"""

import numpy as np

from polymerid.evaluation.seeds import derive_seed
from polymerid.preprocessing import BaselineDrift, GaussianNoise, Jitter
from polymerid.study.noise import Noise


def add_noise(absorbance: np.ndarray, noise: Noise, repeat: int) -> np.ndarray:
    """The noisy spectra of one repeat, the same for every transform and model."""
    if noise.level == 0:
        return absorbance
    seed = derive_seed(noise.seed, "noise", noise.level, repeat)
    if noise.kind == "gaussian":
        return GaussianNoise(noise.level, seed).fit_transform(absorbance)
    source = Jitter if noise.kind == "jitter" else BaselineDrift
    return source(noise.amplitude, seed).fit_transform(absorbance)
