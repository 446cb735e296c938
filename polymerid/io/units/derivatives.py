"""Telling derivatives of spectra, such as Open Specy exports after processing, from spectra."""

from __future__ import annotations

from functools import partial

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
    found = lowest < zero
    from_middle = outline.means[found] - outline.middle[found, None]
    found[found] = _has_cancelling_lobes(Outline(outline.centres, np.nan_to_num(from_middle)))
    rows = np.flatnonzero(np.abs(lowest) < zero)
    if len(rows) and typical_step(wavenumbers) < _COARSEST_STEP:
        found[rows] |= _has_notches(values[rows] - lowest[rows, None])
    return found


def _has_cancelling_lobes(swings: Outline) -> np.ndarray:
    """In a signed derivative, each band swings both ways, so a running mean removes it."""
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
    steps = np.diff(values, axis=1)
    rows, points = np.nonzero((steps[:, :-1] < 0) & (steps[:, 1:] > 0))
    before, bottom, after = (values[rows, points + offset] for offset in range(3))
    lower, higher = np.minimum(before, after), np.maximum(before, after)
    # Where a straight line crosses zero, its nearest point is at most a third of `higher`.
    is_notch = (bottom < 0.4 * higher) & (lower > 0.2 * higher)
    total = partial(np.bincount, rows, minlength=len(values))
    bends = np.sqrt(before + after - 2 * bottom)  # The root keeps one deep valley from deciding.
    found = (total(bends * is_notch) > 0.55 * total(bends)) & (total(is_notch) >= _LEAST_NOTCHES)

    slopes = np.nansum(np.square(steps[found]), axis=1)
    is_steep = total(np.square(lower + bottom) * is_notch)[found] > 0.1 * slopes
    # Noise that was cut off at zero has notches too, but no lobes between them.
    has_lobes = slopes < 0.8 * np.nansum(np.square(values[found]), axis=1)
    found[found] = is_steep & has_lobes
    return found
