"""The vibrations behind a reference's bands, from the table of bands.

A class holds different materials: one rubber is filled with chalk, and another is not. So the
class's components are fitted to the reference, and only those that it has can name its bands.
"""

from __future__ import annotations

import re
from functools import cache

import numpy as np
from scipy.optimize import nnls

from polymerid.datasets.bands import band_shapes
from polymerid.datasets.materials import MATERIALS, SUPPLEMENT
from polymerid.techniques import Technique

_LEAST_REACH = 8  # cm-1. A band fits within this, or within half of its own width.
_BLUR = 16  # cm-1. Peaks are found in a spectrum that is smoothed over this width.
_LEAST_SHARE = 0.1  # Of the reference's height there. A weaker band does not explain a peak.
_DETAIL = re.compile(r" \(.*\)")  # As in "CH2 rock (crystal doublet)": too long for a label.


def assignments(
    polymer: str, levelled: np.ndarray, peaks: np.ndarray, technique: Technique
) -> np.ndarray:
    """The vibration behind each of a reference's `peaks`, which are places on the grid, or "".

    A user's own class has none. Nor has an OTHER_ class, which holds many different substances.
    """
    if polymer not in MATERIALS or np.isnan(levelled).all():
        return np.full(len(peaks), "", object)
    return _class_bands(polymer, technique).assign(levelled, peaks)


class _ClassBands:
    """The bands of all components of a class's materials."""

    def __init__(self, polymer: str, technique: Technique) -> None:
        blends = (MATERIALS[polymer] | SUPPLEMENT.get(polymer, {})).values()
        components = list(dict.fromkeys(component for blend in blends for component in blend))
        table, axis = technique.bands, technique.grid.wavenumbers
        tables = [table.bands_of(component) for component in components]
        positions, widths, strengths = np.hstack(tables)
        texts = (text for component in components for text in table.assignments_of(component))
        self._texts = np.array(list(map(_as_label, texts)), object)
        self._component = np.repeat(np.arange(len(tables)), [len(one.widths) for one in tables])
        self._heights = strengths[:, None] * band_shapes(positions, widths, axis)
        self._spectra = np.eye(len(tables))[:, self._component] @ self._heights
        # A peak belongs to the band that curves most: one on top of a wide band is not that band.
        curvature = strengths * widths / np.hypot(widths, _BLUR) ** 3
        offsets = (axis - positions[:, None]) / np.maximum(widths / 2, _LEAST_REACH)[:, None]
        self._sharpness = curvature[:, None] / (1 + offsets**2) * (np.abs(offsets) <= 1)

    def assign(self, levelled: np.ndarray, peaks: np.ndarray) -> np.ndarray:
        measured = np.isfinite(levelled)
        fitted, _ = nnls(self._spectra[:, measured].T, levelled[measured])
        amounts = fitted[self._component, None]
        is_tall = amounts * self._heights[:, peaks] >= _LEAST_SHARE * levelled[peaks]
        sharpness = amounts * self._sharpness[:, peaks] * is_tall
        return np.where(sharpness.any(axis=0), self._texts[sharpness.argmax(axis=0)], "")


_class_bands = cache(_ClassBands)


def _as_label(assignment: str) -> str:
    return _DETAIL.sub("", assignment).replace("symmetric", "sym.")
