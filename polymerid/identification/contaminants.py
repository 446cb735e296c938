"""Stearates and fatty acids, from gloves and soap, told from PE by the bands that PE lacks."""

from __future__ import annotations

import numpy as np

from polymerid.identification.grid import GRID, between


def looks_like_stearate(absorbance: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Whether each spectrum is a long CH2 chain that ends in a carboxylate or an acid.

    The salts have a sharp band at 1535-1580 cm-1, without the amide I band that comes with a
    biofilm's amide II. The acids have a sharp C=O at 1700 cm-1; that of weathered PE is broad
    and lies at 1712 and above. Either must rival the CH2 bend, so that PE with a trace of
    stearate as its lubricant stays PE.
    """

    def top(low: float, high: float) -> np.ndarray:
        return absorbance[:, between(low, high)].max(axis=1)

    def height(low: float, high: float, foot: float) -> np.ndarray:
        """Above the higher of the valleys within `foot` cm-1 on either side."""
        below = absorbance[:, between(low - foot, low)].min(axis=1)
        above = absorbance[:, between(high, high + foot)].min(axis=1)
        return top(low, high) - np.maximum(below, above)

    stretch, bend = height(2844, 2856, 32), height(1460, 1476, 48)
    methylene = top(2912, 2928) - top(2780, 2784) > 1.5 * (top(2948, 2972) - top(2780, 2784))
    chain = methylene & (stretch > 0.25 * np.ptp(absorbance[:, between(1400, 1800)], axis=1))

    carboxylate = height(1532, 1580, 36)
    amide = top(1624, 1664) - absorbance[:, between(1590, 1800)].min(axis=1)
    salt = (carboxylate > np.maximum(0.6 * bend, 0.12 * stretch)) & (carboxylate > 1.5 * amide)

    carbonyl = between(1660, 1780)
    peak = GRID[carbonyl][absorbance[:, carbonyl].argmax(axis=1)]
    strong = height(1692, 1712, 32) > np.maximum(0.8 * bend, 0.2 * stretch)
    acid = strong & (peak >= 1688) & (peak <= 1708)

    seen = measured[:, between(1400, 1800)].all(axis=1) & measured[:, between(2780, 2972)].all(1)
    return chain & (salt | acid) & seen
