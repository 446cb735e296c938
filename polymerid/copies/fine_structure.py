"""Whether one spectrum was made from another, judged by their fine structure.

A baseline, an ATR correction or a change of scale is smooth, so within a short stretch it only
multiplies the fine structure. Smoothing is one filter for the whole spectrum. What these two leave
unexplained is small in a copy. In a second measurement, it is the noise.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from polymerid.axis import resample, typical_step

_LAG = 4.0  # cm-1. Finer detail than this is mostly rounding, since instruments oversample.
_STRETCH_POINTS, _FEWEST_STRETCHES, _MOST_STRETCHES = 16, 4, 40
_TAPS = np.arange(-12, 13)  # The reach of the widest smoothing that is undone, in points.
_ROUNDS, _GOOD_FIT = 4, 0.02
_MOSTLY_ROUNDING = 0.3  # A stretch with this share of rounding has little else to show.
_OF_ROUNDING = 1.5  # This many times the expected share is put down to rounding.
_AS_ROUGH = 0.05  # Smoothing takes more than this share off the roughness.
_BEND_AXIS, _COARSE_AXIS = np.arange(600.0, 3600, 6), np.arange(400.0, 4000, 24)


class Curve(NamedTuple):
    wavenumbers: np.ndarray
    absorbance: np.ndarray


class Unexplained(NamedTuple):
    """Shares of the fine structure, from 0 in a copy to 1 in an unrelated spectrum.

    Attributes:
        noise: In the quiet stretches.
        beyond_rounding: Less what rounding explains, in the quiet ones of the stretches that show
            more than rounding.
        bands: Less what rounding explains, in all stretches by their strength.
    """

    noise: float = 1
    beyond_rounding: float = 1
    bands: float = 1


def bend_signs(curve: Curve) -> np.ndarray:
    """Which way it bends at fixed wavenumbers, or 0. It is a quick way to find likely copies."""
    bends = np.diff(resample(*curve, _BEND_AXIS), n=2)
    return np.sign(np.nan_to_num(bends))


@np.errstate(all="ignore")
def band_correlation(one: Curve, other: Curve) -> float:
    """The correlation of second differences on a coarse axis. Noise and baseline count little."""
    x, y = (np.diff(resample(*curve, _COARSE_AXIS), n=2) for curve in (one, other))
    shared = np.isfinite(x + y)
    return float(x[shared] @ y[shared] / np.linalg.norm(x[shared]) / np.linalg.norm(y[shared]))


def rounding_step(values: np.ndarray) -> float:
    """The step to which they were rounded. It is far below their noise if they were not."""
    steps = np.diff(np.unique(values[np.isfinite(values)]))
    return float(np.sort(steps)[len(steps) // 10]) if len(steps) > 2 else 0.0


@np.errstate(all="ignore")
def unexplained(source: Curve, copy: Curve) -> Unexplained:
    """What of `copy` cannot have come from `source` by processing."""
    points = _stretches(source.wavenumbers, copy.wavenumbers)
    taps = typical_step(source.wavenumbers) * _TAPS
    shifted = np.interp(copy.wavenumbers[points, None] + taps, *source)
    x, y = (np.diff(values, n=2, axis=1) for values in (shifted, copy.absorbance[points]))
    x, y = (values - values.mean(axis=1, keepdims=True) for values in (x, y))
    sizes = np.array([x[..., len(taps) // 2].std(axis=1), y.std(axis=1)])
    is_measured = np.isfinite(x).all(axis=(1, 2)) & np.isfinite(sizes[1])
    usable = is_measured & (sizes > 0).all(axis=0)
    if usable.sum() < _FEWEST_STRETCHES:
        return Unexplained()
    order = np.flatnonzero(usable)[sizes.prod(axis=0)[usable].argsort()]
    sizes = sizes[:, order]
    x, y = x[order] / sizes[1, :, None, None], y[order] / sizes[1, :, None]

    # A second difference of rounding errors has half the step's square as its variance.
    steps = np.array([[rounding_step(curve.absorbance)] for curve in (source, copy)])
    of_rounding = np.sum((steps / sizes) ** 2 / 2, axis=0)
    is_telling = of_rounding < _MOSTLY_ROUNDING
    shares = _left_by_one_filter(x, y, is_telling)
    of_flat = np.ones(is_measured.sum() - len(shares))  # A flat stretch is no sign of a copy.
    beyond = shares - _OF_ROUNDING * of_rounding
    return Unexplained(
        _quiet(np.concatenate([of_flat, shares])),
        _quiet(beyond[is_telling]),
        np.average(beyond.clip(0), weights=sizes.prod(axis=0)),
    )


@np.errstate(all="ignore")
def differ_by_noise(one: Curve, other: Curve) -> bool:
    """Whether nothing but scale, offset and white noise sets them apart. Processing does more."""
    if not np.array_equal(one.wavenumbers, other.wavenumbers):
        return False
    both = np.array([one.absorbance, other.absorbance], float)
    both = both[:, np.isfinite(both).all(axis=0)]
    both /= both.std(axis=1, keepdims=True)
    difference, roughness = both[0] - both[1], np.diff(both, n=2).std(axis=1)
    is_white = np.diff(difference).var() > difference.var()
    return bool(is_white and roughness.min() > (1 - _AS_ROUGH) * roughness.max())


def _stretches(source: np.ndarray, copy: np.ndarray) -> np.ndarray:
    """(stretches, points): columns of the axis `copy`, spread over the range that both have."""
    lag = max(1, round(_LAG / (typical_step(copy) or _LAG)))
    low, high = copy.searchsorted(source[[0, -1]])
    length = lag * _STRETCH_POINTS
    count = min(_MOST_STRETCHES, (high - low) // length)
    starts = np.linspace(low, high - length, count).astype(int)
    return starts[:, None] + lag * np.arange(_STRETCH_POINTS)


def _left_by_one_filter(x: np.ndarray, y: np.ndarray, is_telling: np.ndarray) -> np.ndarray:
    """Each stretch's share of `y` that a gain of its own times one mix of `x`'s columns leaves."""
    gains, shares = np.ones(len(y)), np.ones(len(y))
    for _ in range(_ROUNDS):
        # A stretch that fits badly, such as one with a kink of the baseline, must not bend the mix.
        weights = np.where(is_telling, 1, 0.3) / np.sqrt(shares + _GOOD_FIT)
        columns = (x * (weights * gains)[:, None, None]).reshape(y.size, -1)
        products = columns.T @ columns
        products += 1e-9 * (1 + products.trace()) * np.eye(len(products))
        fitted = x @ np.linalg.solve(products, columns.T @ (y * weights[:, None]).ravel())
        gains = np.fmax((fitted * y).sum(axis=1) / (fitted**2).sum(axis=1), 0)
        shares = np.mean((y - gains[:, None] * fitted) ** 2, axis=1)
    return shares


def _quiet(shares: np.ndarray) -> float:
    """The median of the first half."""
    return float(np.median(shares[: (len(shares) + 1) // 2])) if len(shares) > 1 else 1.0
