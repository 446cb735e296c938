"""Stearates and fatty acids, from gloves and soap, told from PE by the bands that PE lacks."""

from __future__ import annotations

import numpy as np

from polymerid.identification.grid import GRID, STEP, Filter, between, gaussian

_AXIS = np.r_[GRID[between(1400, 1800)], GRID[between(2780, 2972)]]
_smooth = Filter(gaussian(GRID, _AXIS, 3.0))


def looks_like_stearate(absorbance: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Whether each spectrum is a long CH2 chain that ends in a carboxylate or an acid.

    The salts have a sharp band at 1535-1580 cm-1, without the amide I band that comes with a
    biofilm's amide II. The acids have a sharp C=O at 1700 cm-1; that of weathered PE is broad
    and lies at 1712 and above. Either must rival the CH2 bend, so that PE with a trace of
    stearate as its lubricant stays PE.
    """

    # With wavenumbers as rows, each maximum runs over all the spectra at once.
    values = np.ascontiguousarray(_smooth(absorbance).T)

    def region(low: float, high: float) -> np.ndarray:
        return values[between(low, high, _AXIS)]

    def top(low: float, high: float) -> np.ndarray:
        return region(low, high).max(axis=0)

    def height(low: float, high: float, foot: float) -> np.ndarray:
        """Above the higher of the valleys within `foot` cm-1 on either side."""
        below, above = region(low - foot, low).min(axis=0), region(high, high + foot).min(axis=0)
        return top(low, high) - np.maximum(below, above)

    stretch, bend = height(2844, 2856, 32), height(1460, 1476, 48)
    methylene = top(2912, 2928) - top(2780, 2784) > 1.5 * (top(2948, 2972) - top(2780, 2784))
    chain = methylene & (stretch > 0.25 * np.ptp(region(1400, 1800), axis=0))
    # Water vapour has lines at the same places, and also at 1507 cm-1, where soaps have none.
    vapour = height(1492, 1512, 16)

    carboxylate = height(1532, 1580, 36)
    amide = top(1624, 1664) - region(1590, 1800).min(axis=0)
    salt = carboxylate > np.max([0.6 * bend, 0.12 * stretch, 1.5 * amide, 4 * vapour], axis=0)

    peak = 1660 + STEP * region(1660, 1780).argmax(axis=0)
    strong = height(1692, 1712, 32) > np.max([0.8 * bend, 0.2 * stretch, 4 * vapour], axis=0)
    acid = strong & (peak >= 1688) & (peak <= 1708)

    seen = measured[:, between(1390, 1810)].all(axis=1) & measured[:, between(2770, 2980)].all(1)
    return chain & (salt | acid) & seen
