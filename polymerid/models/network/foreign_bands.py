"""Strong bands that neither a spectrum's class, nor fouling, a filler or a filter accounts for.

The answers of stored models depend on this arithmetic, so only the windows may change.
"""

from __future__ import annotations

import numpy as np
from scipy.ndimage import grey_opening

from polymerid.grid import between
from polymerid.techniques import Technique

_WIDEST_BAND = 25  # Pairs of points: 200 cm-1.


def foreign_band_ratio(
    absorbance: np.ndarray, references: np.ndarray, technique: Technique
) -> np.ndarray:
    """The height of each spectrum's tallest foreign band, over that of its class's strongest.

    Both arrays are (spectra, grid), NaN where not measured: a reference for each spectrum.
    """
    grid, windows = technique.grid, technique.windows
    points = grid.within(windows.strong_bands)[::2]
    axis = grid.wavenumbers[points] + grid.step / 2
    values, reference = (rows[:, points] + rows[:, points + 1] for rows in (absorbance, references))

    # The class's bands are measured from the lowest point, because in a thick particle they merge.
    levels = np.fmax(values - np.fmin.reduce(values, axis=1, keepdims=True), 0)
    own = _band_heights(reference)
    own /= own.max(axis=1, keepdims=True) + 1e-20
    weights = np.square(own) * np.isfinite(values)
    strongest = np.vecdot(weights, levels) / (np.vecdot(weights, own) + 1e-20)

    heights = _band_heights(values)
    is_peak = (heights >= np.roll(heights, 1, axis=1)) & (heights >= np.roll(heights, -1, axis=1))
    is_foreign = np.any([(low <= axis) & (axis <= high) for low, high in windows.foreign_bands], 0)
    membrane = [levels[:, between(*band, axis)].max(axis=1) for band in windows.membrane_bands]
    is_on_membrane = np.min(membrane, axis=0) >= 0.5 * levels.max(axis=1)
    foreign = np.where(is_on_membrane, 0, (heights * (is_peak & is_foreign)).max(axis=1))
    return foreign / (strongest + 1e-20)


def _band_heights(values: np.ndarray) -> np.ndarray:
    """Above a baseline that follows the valleys, and zero where nothing was measured."""
    # As an infinite height, a gap is never taken for a valley.
    filled = np.where(np.isnan(values), np.inf, values)
    return np.fmax(values - grey_opening(filled, (1, _WIDEST_BAND), mode="nearest"), 0)
