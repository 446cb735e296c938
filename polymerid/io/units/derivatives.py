"""Telling derivatives of spectra, such as Open Specy exports after processing, from spectra."""

from __future__ import annotations

import numpy as np

from polymerid.axis import typical_step
from polymerid.io.units.shapes import QUIET, Outline, largest, quantiles

_COARSEST_STEP = 8.5  # cm-1. At wider steps, the valley between two bands is a notch too.
_LEAST_NOTCHES = 3  # A gas can have one, between the two branches of its band.
_WINDOW = 7  # Points of an outline: wider than both lobes of a band's derivative.


def looks_like_derivative(
    outline: Outline,
    wavenumbers: np.ndarray,
    values: np.ndarray,
    lowest: np.ndarray,
    highest: np.ndarray,
) -> np.ndarray:
    """Which rows are first or second derivatives, signed or absolute, at any scale."""
    # Every derivative reaches zero, even after it was scaled from 0 to 1.
    zero = 0.002 * (highest - lowest)
    found = (lowest < zero) & _has_cancelling_lobes(outline)
    rows = np.flatnonzero(np.abs(lowest) < zero)
    if len(rows) and typical_step(wavenumbers) < _COARSEST_STEP:
        found[rows] |= _has_notches((values[rows] - lowest[rows, None]) / highest[rows, None])
    return found


def _has_cancelling_lobes(outline: Outline) -> np.ndarray:
    """In a signed derivative, each band swings both ways, so a running mean removes it."""
    swings = Outline(outline.centres, np.nan_to_num(outline.means - outline.middle[:, None]))
    sizes = np.abs(swings.means)
    cancels = _smoothed_energy(swings.means) < 0.3 * _smoothed_energy(sizes)
    # The noise and water vapour of an empty beam cancel too, but they are everywhere.
    noise = np.fmax(largest(np.abs(swings.within(*QUIET))), 3 * quantiles(sizes, 0.5)[0])
    return cancels & (largest(np.abs(swings.within((850, 3100)))) > 3.5 * noise)


def _smoothed_energy(means: np.ndarray) -> np.ndarray:
    padded = np.pad(means, [(0, 0), (_WINDOW, _WINDOW)])
    sums = padded.cumsum(axis=1)
    return np.square(sums[:, _WINDOW:] - sums[:, :-_WINDOW]).sum(axis=1)


def _has_notches(values: np.ndarray) -> np.ndarray:
    """An absolute derivative falls to zero at each band's top, and rises again at full slope.

    A spectrum's valleys are round, and few of them reach zero.
    """
    before, here, after = values[:, :-2], values[:, 1:-1], values[:, 2:]
    lower, higher = np.minimum(before, after), np.maximum(before, after)
    valleys = here < lower
    # Where a straight line crosses zero, its nearest point is at most a third of `higher`.
    notches = valleys & (here < 0.4 * higher) & (lower > 0.2 * higher)
    # The root keeps one deep valley from deciding.
    bends = np.sqrt(np.abs(before + after - 2 * here))
    most = bends.sum(axis=1, where=notches) > 0.55 * bends.sum(axis=1, where=valleys)
    slopes = np.square(lower + here).sum(axis=1, where=notches)
    all_slopes = np.nansum(np.square(np.diff(values, axis=1)), axis=1)
    # Noise that was cut off at zero has notches too, but no lobes between them.
    has_lobes = all_slopes < 0.8 * np.nansum(np.square(values), axis=1)
    steep = slopes > 0.1 * all_slopes
    return most & steep & has_lobes & (notches.sum(axis=1) >= _LEAST_NOTCHES)
