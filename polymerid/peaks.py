"""The size of a spectrum's signal, which noise is measured against."""

import numpy as np


def peak_heights(absorbance: np.ndarray) -> np.ndarray:
    """Each row's tallest point above 0, or above its lowest point if it never crosses 0."""
    top, bottom = absorbance.max(axis=1), absorbance.min(axis=1)
    return np.where((bottom <= 0) & (top > 0), top, top - bottom)
