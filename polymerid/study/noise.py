"""How much noise a level stands for in a library. `noise_draws` adds it to the spectra."""

from __future__ import annotations

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from polymerid.config import Config
from polymerid.errors import InputError
from polymerid.peaks import peak_heights


class Noise(NamedTuple):
    """`amplitude` is in absorbance: the half-width, or for Gaussian noise the median SD."""

    kind: str
    applied_to: str
    level: float
    amplitude: float
    seed: int


def noise_settings(config: Config, source: str | Path | None) -> Config:
    """The config's noise settings for one library, with the scale decided. A `Path` is a user's."""
    safe_scale = "r_jitter" if source == "primpke2018" else "peak_height"
    scale = config["noise"]["scale"]
    return config["noise"] | {"scale": safe_scale if scale == "auto" else scale}


def noise_at(level: float, absorbance: np.ndarray, settings: Config, seed: int) -> Noise:
    peak = float(np.median(peak_heights(absorbance)))
    if settings["kind"] == "gaussian":
        amplitude = peak / level if level else 0.0
    elif settings["scale"] == "r_jitter":
        amplitude = level / settings["gap_divisor"] * smallest_gap(absorbance)
    else:
        amplitude = level / settings["peak_divisor"] * peak
    if level and not amplitude:
        raise InputError("Noise cannot be scaled to this library: most of its spectra are flat.")
    return Noise(settings["kind"], settings["applied_to"], level, amplitude, seed)


def smallest_gap(values: np.ndarray) -> float:
    """The unit of R's `jitter`: the least gap between values rounded to 4 digits of their range."""
    decimals = 3 - math.floor(math.log10(np.ptp(values)))
    return round(float(np.diff(np.unique(values.round(decimals))).min()), decimals)
