"""scikit-learn transformers for spectra: one row a spectrum, on ascending wavenumbers."""

from pkgutil import resolve_name
from typing import Any

from polymerid.preprocessing.chain import Chain
from polymerid.preprocessing.filters import GaussianSmoother, LaggedDifference, SavitzkyGolay
from polymerid.preprocessing.noise import BaselineDrift, GaussianNoise, Jitter
from polymerid.preprocessing.pca import PCA
from polymerid.preprocessing.ranges import RangeMask, RangeSelection
from polymerid.preprocessing.scaling import (
    SNV,
    MinMaxScaling,
    SignedRoot,
    VectorScaling,
    WavenumberScaling,
)
from polymerid.preprocessing.scatter import EMSC

__all__ = [
    "EMSC",
    "PCA",
    "SNV",
    "BaselineCorrection",
    "BaselineDrift",
    "Chain",
    "GaussianNoise",
    "GaussianSmoother",
    "Jitter",
    "LaggedDifference",
    "MinMaxScaling",
    "RangeMask",
    "RangeSelection",
    "SavitzkyGolay",
    "SignedRoot",
    "VectorScaling",
    "WavenumberScaling",
]


def __getattr__(name: str) -> Any:
    """`BaselineCorrection` is loaded on first use, because pybaselines imports numba."""
    if name == "BaselineCorrection":
        return resolve_name("polymerid.preprocessing.baseline:BaselineCorrection")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
