"""Gives spectra a level baseline and the same height, so that they can be drawn together."""

from __future__ import annotations

from functools import cache

import numpy as np

from polymerid.banded import BandedMatrix
from polymerid.grid import Grid, Range, between
from polymerid.threads import one_blas_thread

_STRETCH = 5  # Points of the grid for each node of the baseline.
_REACHES = 20, 15, 11, 8, 6, 4, 3, 2, 1  # Nodes. The first spans half of an O-H band.
_BLOCK_ROWS = 256


@one_blas_thread()
def levelled(absorbance: np.ndarray, grid: Grid, air: Range) -> np.ndarray:
    """(spectra, grid) float32, minus their baselines and with their tallest bands at 1.

    NaN stays NaN, and a flat spectrum becomes 0. The band of the `air` may point up or down, and
    be the tallest, so it is left out. It may reach beyond 0 and 1, and so may noise.
    """
    result = np.empty(absorbance.shape, np.float32)
    of_air = grid.between(*air)
    for start in range(0, len(result), _BLOCK_ROWS):
        values = result[start : start + _BLOCK_ROWS]
        values[:] = absorbance[start : start + _BLOCK_ROWS]
        values[np.isinf(values)] = np.nan
        baseline = _baseline(values, grid, air)
        values -= baseline
        sides = values[:, : of_air.start], values[:, of_air.stop :]
        top = np.fmax(*(np.fmax.reduce(side, axis=1, keepdims=True) for side in sides))
        rounding = 1e-5 * np.abs(baseline).max(axis=1, keepdims=True)
        values /= np.where(top > rounding, top, np.inf)
    return result


def _baseline(values: np.ndarray, grid: Grid, air: Range) -> np.ndarray:
    """Peak clipping (SNIP): each node is lowered to the mean of two others, closer in each round.

    Unlike a rubber band, that follows the hump that scattering gives.
    """
    lowest = values[:, ::_STRETCH]
    for offset in range(1, _STRETCH):
        lowest = np.fmin(lowest, values[:, offset::_STRETCH])
    nodes = lowest.T.copy()
    nodes[between(*air, _node_places(grid))] = np.nan
    for reach in _REACHES:
        inner = nodes[reach:-reach]
        np.fmin(inner, (nodes[: -2 * reach] + nodes[2 * reach :]) / 2, out=inner)
    nodes = np.where(np.isnan(nodes), lowest.T, nodes)
    # The last points of a range lie between its last node and the next.
    beside = np.fmin(np.roll(nodes, 1, axis=0), np.roll(nodes, -1, axis=0))
    return _interpolation(grid)(np.nan_to_num(np.where(np.isnan(nodes), beside, nodes)).T)


def _node_places(grid: Grid) -> np.ndarray:
    return grid.wavenumbers[_STRETCH // 2 :: _STRETCH]


@cache
def _interpolation(grid: Grid) -> BandedMatrix:
    nodes = _node_places(grid)
    distance = np.abs(nodes[:, None] - grid.wavenumbers.clip(nodes[0], nodes[-1]))
    return BandedMatrix(np.maximum(1 - distance / (_STRETCH * grid.step), 0), block=128)
