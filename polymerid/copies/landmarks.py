"""A small summary of a map's noise, by which its exports are told from other scans.

A landmark is a patch of 5 x 5 pixels in one narrow band, with a code for the pattern of its noise.
The values alone choose the patches, so a cropped, turned or rescaled export has the same ones.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from polymerid.io.cube import Cube

# A map is also summarised as an export with larger pixels would show it. Each view has the side of
# such a pixel, and whether that is the mean of the pixels in it or the first of them.
VIEWS = [(1, False), *product((2, 3, 4, 5, 8), (True, False))]
# The eight ways to flip and turn a map, as matrices for (row, column). The first changes nothing.
TURNS = np.array(
    [np.diag(signs)[::order] for order in (1, -1) for signs in product((1, -1), (1, -1))]
)
# `place` is in the view's pixels. `turn` is the one of TURNS in which the patch has its `code`.
LANDMARK = np.dtype(
    [
        *[("view", "u1"), ("band", "u1"), ("turn", "u1"), ("code", "i4"), ("place", "i4", 2)],
        *[("noise", "f4"), ("absorbance", "f4")],
    ]
)

# cm-1. A crop keeps one of the bands, and a ripple this short holds little but noise.
_BANDS, _HALF_WIDTH, _PERIOD = (1100, 1400, 1700, 2050, 2900), 36, 24
_FEWEST_POINTS = 3
_REACH = 2
_PATCH = np.array(list(product(range(-_REACH, _REACH + 1), repeat=2)))
_MOST, _MOST_COARSE = 256, 48  # Landmarks in a band of the first view, and of each other.
_LEAST_ROUGHNESS = 1.2  # Mean square step over variance: 2 for noise, less on a particle's flank.


class BandImages:
    """Notes a few bands of each pixel while `cube` is read, so that they need no pass of their own.

    A band has three images: two ripples a quarter of a period apart, and the mean absorbance.
    """

    def __init__(self, cube: Cube) -> None:
        self.cube = replace(cube, read=self._read)
        self._source = cube
        self._bands = dict(_band_weights(cube.wavenumbers))
        self._images = {band: np.zeros((3, *cube.shape), np.float32) for band in self._bands}
        self._is_noted = np.zeros(cube.shape[0], bool)

    @np.errstate(all="ignore")
    def landmarks(self) -> np.ndarray:
        """An array of LANDMARK, from the rows that have been read."""
        found = [np.empty(0, LANDMARK)]
        for (band, images), (view, coarser) in product(self._images.items(), enumerate(VIEWS)):
            seen = _coarsened(images, *coarser)
            if min(seen.shape[1:]) > 2 * _REACH:
                found.append(_landmarks(seen, _MOST_COARSE if view else _MOST))
                found[-1]["band"], found[-1]["view"] = band, view
        return np.concatenate(found)

    @np.errstate(all="ignore")
    def _read(self, rows: slice) -> np.ndarray:
        values = self._source.read(rows)
        if not self._is_noted[rows].all():
            for band, (points, weights) in self._bands.items():
                self._images[band][:, rows] = np.moveaxis(values[..., points] @ weights, 2, 0)
            self._is_noted[rows] = True
        return values


def _band_weights(wavenumbers: np.ndarray) -> Iterator[tuple[int, tuple[slice, np.ndarray]]]:
    """For each band that was measured, its points and their (points, 3) weights."""
    for band, centre in enumerate(_BANDS):
        low, high = wavenumbers.searchsorted([centre - _HALF_WIDTH, centre + _HALF_WIDTH])
        if low > 0 and high < len(wavenumbers) and high - low >= _FEWEST_POINTS:
            offsets = wavenumbers[low:high] - centre
            window = np.cos(np.pi / 2 * offsets / _HALF_WIDTH) ** 2
            window /= window.sum()
            ripple = np.exp(2j * np.pi * offsets / _PERIOD)
            ripple = window * (ripple - window @ ripple)
            weights = np.column_stack([ripple.real, ripple.imag, window]).astype(np.float32)
            yield band, (slice(low, high), weights)


def _coarsened(images: np.ndarray, side: int, is_mean: bool) -> np.ndarray:
    if not is_mean:
        return images[:, ::side, ::side]
    rows, columns = (length - length % side for length in images.shape[1:])
    strips = np.add.reduce([images[:, start:rows:side] for start in range(side)])
    return np.add.reduce([strips[..., start:columns:side] for start in range(side)]) / side**2


def _landmarks(images: np.ndarray, most: int) -> np.ndarray:
    """One ripple chooses the places and the other gives the codes, so that any code may occur."""
    choosing, coding, absorbance = images
    score = _likeness_to_checkerboard(choosing)[1:-1, 1:-1]
    best = np.argpartition(-score, min(most, score.size) - 1, axis=None)[:most]
    places = np.column_stack(np.unravel_index(best, score.shape)) + _REACH

    pixels = places[:, None, None] + _PATCH @ TURNS
    patches = coding[pixels[..., 0], pixels[..., 1]]
    steps = np.diff(patches)
    codes = (steps > 0) @ (1 << np.arange(steps.shape[2]))
    found = np.zeros(len(places), LANDMARK)
    found["place"], found["code"], found["turn"] = places, codes.min(axis=1), codes.argmin(axis=1)
    found["noise"], found["absorbance"] = patches[:, 0].std(axis=1), absorbance[tuple(places.T)]
    # A second scan shows the same particles and the same gaps, so these must not decide a code.
    is_rough = np.mean(steps**2, axis=(1, 2)) > _LEAST_ROUGHNESS * found["noise"] ** 2
    return found[is_rough & steps.all(axis=(1, 2))]


def _likeness_to_checkerboard(image: np.ndarray) -> np.ndarray:
    """Of each 3 x 3 patch, at any scale. Noise can score high, but a particle hardly."""

    def summed(values: np.ndarray, middle: int) -> np.ndarray:
        values = values[:-2] + middle * values[1:-1] + values[2:]
        return values[:, :-2] + middle * values[:, 1:-1] + values[:, 2:]

    return summed(image, -2) / np.sqrt(summed(image**2, 1) - summed(image, 1) ** 2 / 9)
