"""scikit-learn transformers for spectra: one row a spectrum, on ascending wavenumbers."""

from polymerid.preprocessing.baseline import BaselineCorrection
from polymerid.preprocessing.chain import Chain
from polymerid.preprocessing.filters import GaussianSmoother, LaggedDifference, SavitzkyGolay
from polymerid.preprocessing.noise import BaselineDrift, GaussianNoise, Jitter
from polymerid.preprocessing.pca import PCA
from polymerid.preprocessing.ranges import RangeMask, RangeSelection
from polymerid.preprocessing.scaling import SNV, MinMaxScaling, VectorScaling, WavenumberScaling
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
    "VectorScaling",
    "WavenumberScaling",
]
