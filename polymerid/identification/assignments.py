"""The vibration behind a band of one of our classes, from the table of bands."""

from __future__ import annotations

import re
from functools import cache

import numpy as np

from polymerid.datasets.band_table import BandTable
from polymerid.datasets.materials import MATERIALS, SUPPLEMENT
from polymerid.grid import Grid

_LEAST_REACH = 8  # cm-1. A band fits within this, or within half of its own width.
_DETAIL = re.compile(r" \(.*\)")  # As in "CH2 rock (crystal doublet)": too long for a label.


@cache
def assignments(polymer: str, table: BandTable, grid: Grid) -> np.ndarray:
    """(grid,) texts: the class's strongest vibration at each wavenumber, or "" if none fits.

    A user's own class has none. Nor has an OTHER_ class, which holds many different substances.
    """
    texts, strongest = np.full(len(grid), "", object), np.zeros(len(grid))
    for component, amount in _amounts(polymer).items():
        bands = zip(*table.bands_of(component), table.assignments_of(component), strict=True)
        for position, width, strength, text in bands:
            offset = (grid.wavenumbers - position) / max(width / 2, _LEAST_REACH)
            # Narrow bands are preferred: a peak on top of a wide band is seldom that band.
            fit = amount * strength / np.sqrt(width) / (1 + offset**2) * (np.abs(offset) <= 1)
            texts[fit > strongest] = _DETAIL.sub("", text).replace("symmetric", "sym.")
            strongest = np.maximum(strongest, fit)
    return texts


def _amounts(polymer: str) -> dict[str, float]:
    """The most of each component that any material of the class holds."""
    amounts: dict[str, float] = {}
    if polymer in MATERIALS:
        for blend in (MATERIALS[polymer] | SUPPLEMENT.get(polymer, {})).values():
            for component, amount in blend.items():
                amounts[component] = max(amounts.get(component, 0), np.max(amount))
    return amounts
