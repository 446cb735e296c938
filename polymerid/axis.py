"""Putting spectra on another wavenumber axis."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array

from polymerid.errors import InputError

CO2_BAND = (2270, 2410)  # cm-1. Where the air absorbs infrared light, whatever the sample.

_SAME_POINT = 1e-6  # cm-1
_COARSER = 1.25  # Up to this ratio of steps, interpolation already draws on every point.
_GAP_STEPS = 5
_GAP_WIDTH = 25.0  # cm-1: wide enough to hide a band.
_BLOCK_ROWS = 64  # A block and its transpose stay in the processor's cache.


def resample(wavenumbers: np.ndarray, absorbance: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Put one spectrum (points,) or several (spectra, points) on the ascending axis `target`.

    Where `target` is coarser, each new point is the mean of the spectrum over its own step;
    elsewhere, and where part of that step was not measured, it is interpolated linearly. Points
    beyond the ends, in a gap of the axis or beside a NaN are NaN. float32 stays float32, and a
    row's result does not depend on the other rows.
    """
    source, target = check_axis(wavenumbers), check_axis(target)
    values = np.asarray(absorbance)
    if values.shape[-1:] != source.shape:
        raise InputError(f"{len(source)} wavenumbers do not fit values of shape {values.shape}")
    dtype = np.dtype(np.float32 if values.dtype == np.float32 else np.float64)
    if np.array_equal(source, target):
        return values.astype(dtype)

    average, interpolate, measured = _operators(source.tobytes(), target.tobytes(), dtype)
    rows = values.reshape(-1, len(source))
    result = np.empty((len(rows), len(target)), dtype)
    for start in range(0, len(rows), _BLOCK_ROWS):
        block = np.ascontiguousarray(rows[start : start + _BLOCK_ROWS].T, dtype)
        moved = average @ block
        incomplete = np.isnan(moved)
        if incomplete.any():
            np.copyto(moved, interpolate @ block, where=incomplete)
        moved[~measured] = np.nan
        result[start : start + _BLOCK_ROWS] = moved.T
    return result.reshape(*values.shape[:-1], len(target))


def check_axis(wavenumbers: np.ndarray) -> np.ndarray:
    """Return `wavenumbers` as float64, or raise `InputError` if they are not a valid axis."""
    axis = np.asarray(wavenumbers, dtype=np.float64)
    if axis.ndim != 1 or not len(axis):
        raise InputError(f"wavenumbers must be one list of numbers, not of shape {axis.shape}")
    if not (np.isfinite(axis).all() and (axis[1:] > axis[:-1]).all()):
        raise InputError("wavenumbers must be finite and strictly ascending")
    return axis


def typical_step(wavenumbers: np.ndarray) -> float:
    return float(np.median(np.diff(wavenumbers))) if len(wavenumbers) > 1 else 0.0


def gaps(wavenumbers: np.ndarray) -> np.ndarray:
    """For each step of an axis, whether it jumps over a region that was not measured."""
    steps = np.diff(wavenumbers)
    wide = steps > _GAP_WIDTH
    if wide.any():
        nearby = sliding_window_view(np.pad(steps, 4, mode="reflect"), 9)[wide]
        wide[wide] = steps[wide] > _GAP_STEPS * np.median(nearby, axis=1)
    return wide


def common_axis(axes: Sequence[np.ndarray], counts: Sequence[int]) -> np.ndarray:
    """One axis for `counts[i]` spectra on each of `axes`, covering all that was measured.

    It is the most used axis of the median step, so that those spectra keep their values,
    continued through the regions that only the others reach.
    """
    uses: Counter[bytes] = Counter()
    for axis, count in zip(axes, counts, strict=True):
        uses[axis.tobytes()] += count
    distinct = [np.frombuffer(key) for key in uses]
    if len(distinct) == 1:
        return axes[0]

    steps = [typical_step(axis) for axis in distinct]
    step = np.quantile(np.repeat(steps, list(uses.values())), 0.5, method="higher")
    alike = np.isclose(steps, step, rtol=0.01)
    ranked = sorted(
        zip(alike, uses.values(), distinct, strict=True),
        key=lambda entry: (entry[0], entry[1], len(entry[2])),
        reverse=True,
    )
    base = ranked[0][2]
    for same_step, _, axis in ranked[1:]:
        points = axis if same_step else _at_step(axis, step, through=base[0])
        covered = [_bracket(base, points + shift * step)[2] for shift in (-0.5, 0, 0.5)]
        base = np.union1d(base, points[~np.any(covered, axis=0)])
    return base


def _at_step(axis: np.ndarray, step: float, through: float) -> np.ndarray:
    """The points of an even grid that lie where `axis` was measured."""
    grid = through + step * np.arange((axis[0] - through) // step, (axis[-1] - through) // step + 1)
    return grid[_bracket(axis, grid)[2]]


def _bracket(source: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The source point at or below each point, the share of the way to the next, and coverage."""
    below = np.searchsorted(source, points + _SAME_POINT, side="right") - 1
    inside = (below >= 0) & (points <= source[-1] + _SAME_POINT)
    below = below.clip(0)
    past = points - source[below]
    share = np.where(past > _SAME_POINT, past / np.append(np.diff(source), np.inf)[below], 0.0)
    in_gap = np.append(gaps(source), False)[below] & (share > 0)
    return below, share, inside & ~in_gap


@lru_cache(maxsize=64)
def _operators(
    source_bytes: bytes, target_bytes: bytes, dtype: np.dtype
) -> tuple[csr_array, csr_array, np.ndarray]:
    """Sparse (target, source) weights that average and that interpolate, and what they cover."""

    def operator(
        rows: np.ndarray, below: np.ndarray, share: np.ndarray, weight: np.ndarray | float = 1.0
    ) -> csr_array:
        weights = np.concatenate([weight * (1 - share), weight * share])
        used = weights > 0  # A stored zero would spread its neighbour's NaN.
        places = np.tile(rows, 2)[used], np.concatenate([below, below + 1])[used]
        return csr_array((weights[used].astype(dtype), places), (len(target), len(source)))

    source, target = np.frombuffer(source_bytes), np.frombuffer(target_bytes)
    below, share, measured = _bracket(source, target)
    rows = np.flatnonzero(measured)
    interpolate = operator(rows, below[rows], share[rows])

    cells = _cell_pieces(source, target)
    rows = np.setdiff1d(rows, cells[0])
    average = operator(*cells) + operator(rows, below[rows], share[rows])
    return average, interpolate, measured


def _cell_pieces(
    source: np.ndarray, target: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Cut the step around each coarser target point at the source points inside it.

    The mean over a straight piece is its value at the middle, so each piece is returned as its
    target point, where its middle lies among the source points, and its share of the step.
    """
    steps = np.pad(np.diff(target), 1, mode="edge") if len(target) > 1 else np.zeros(2)
    width = np.minimum(steps[:-1], steps[1:])
    low, high = target - width / 2, target + width / 2
    first, first_share, starts_inside = _bracket(source, low)
    last, last_share, ends_inside = _bracket(source, high)
    gaps_below = np.append(0, np.cumsum(gaps(source)))
    whole = starts_inside & ends_inside & (gaps_below[first] == gaps_below[last])
    cells = np.flatnonzero(whole & (last + last_share - first - first_share > _COARSER))

    counts = (last + (last_share > 0) - first)[cells]
    rows = np.repeat(cells, counts)
    below = first[rows] + np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    start, end = np.maximum(source[below], low[rows]), np.minimum(source[below + 1], high[rows])
    share = ((start + end) / 2 - source[below]) / (source[below + 1] - source[below])
    return rows, below, share, (end - start) / width[rows]
