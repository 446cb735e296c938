"""An even lattice of a map's pixels, from which the filter is learnt."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from polymerid.errors import InputError
from polymerid.io.cube import Cube
from polymerid.maps.strips import is_measured, mend

_SIDE = 96  # Of the lattice on a square map.


class Sample(NamedTuple):
    """Every `step`th row and column of a map.

    Attributes:
        absorbance: (rows, columns, points), on the `points` of the map that were measured.
        usable: (rows, columns), false in the map's gaps.
    """

    absorbance: np.ndarray
    usable: np.ndarray
    points: np.ndarray
    step: int


def read_sample(cube: Cube) -> Sample:
    usual = math.ceil(math.sqrt(math.prod(cube.shape)) / _SIDE)
    for step in range(usual, 0, -1):  # Nearly all of a map may be gaps.
        rows = range(0, cube.shape[0], step)
        values = np.array([cube.read(slice(row, row + 1))[0, ::step].copy() for row in rows])
        known = is_measured(values).sum(axis=(0, 1))
        points = known > known.max() / 2
        values = values if points.all() else values.compress(points, axis=2)
        if points.any() and (usable := mend(values.reshape(-1, points.sum()))).any():
            return Sample(values, usable.reshape(values.shape[:2]), points, step)
    raise InputError("the map has no usable pixel")
