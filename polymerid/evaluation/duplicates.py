"""Which spectra are copies of one measurement, and which rows of a table are equal.

A copy may be rounded, rescaled, offset, converted to %T and back, resampled or cropped. None of
that changes the mean of a band by more than an amount that can be computed in advance. A second
measurement has its own noise and baseline, which change it by more, above all between the peaks.
"""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from polymerid.axis import gaps, typical_step
from polymerid.evaluation.splits import merge_groups
from polymerid.spectra import Spectra

# A band is the mean under a smooth window. Each overlaps the next by half.
_WIDTH = 96.0  # cm-1
_CENTRES = 646.0 + _WIDTH / 2 * np.arange(61)
_RANGE = _CENTRES[0] - _WIDTH / 2, _CENTRES[-1] + _WIDTH / 2
# Noise and rounding are judged in stretches of a few points, this far apart.
_STRETCHES, _STRETCH_POINTS, _STEP = 16, 8, 4.0
_BAND_POINTS = 16  # A plain mean of this many such points is as noisy as a band.

# The columns of a signature.
_BANDS = slice(len(_CENTRES))
_NOISE, _ROUNDING, _DECIMALS, _AXIS = range(-4, 0)

# The tolerances. A copy's band may differ from the original's by these shares of:
_OF_BEND = 0.005  # the spectrum's bend nearby, for resampling and rounded wavenumbers;
_OF_NOISE = 0.2  # its own noise, where a second measurement moves by 1.4;
_OF_ROUNDING = 1.5  # the error expected from the decimals that it was written with;
_OF_SPREAD = 4e-5  # the bands' spread, for files that keep four significant digits.
_FINE_ROUNDING = 2e-6  # Five decimals or more, which float32 cannot show.
_UNRESAMPLED = 0.15  # What is left of the first two, between spectra that came on the same axis.
_MOST_TOLERATED = 0.04  # By noise or by rounding, as a share of the bands' spread.
# Copies with the same decimals were rounded alike. If one was rescaled, this is the tolerance.
_ROUNDED_AGAIN = 0.0015

_FEWEST_BANDS = 6
# Neighbours are sought in 1270-1990 cm-1, which nearly all spectra have, and else in the others.
_MAIN_WINDOW = slice(14, 28)
_OTHER_WINDOWS = [slice(start, start + 10) for start in range(0, 60, 10)]
_NEIGHBOURS = 2
_BLOCK_ROWS = 1024


def signatures(
    wavenumbers: np.ndarray, absorbance: np.ndarray, *, as_read: bool = False
) -> np.ndarray:
    """(spectra, 65) float32 for `copy_groups`, comparable whatever axis each spectrum came on.

    A row holds the means of 61 bands from 600 to 3572 cm-1, NaN where not measured, and then what
    noise and rounding may change in them. `as_read` says that the axis is the files' own. Rounding
    is then plain to see, so fewer points are looked at, and less is tolerated.
    """
    weights, stretches, share, axis = _plan(np.asarray(wavenumbers, float).tobytes(), as_read)
    result = np.empty((len(absorbance), len(_CENTRES) + 4), np.float32)
    with np.errstate(all="ignore"):
        for rows in _blocks(len(absorbance)):
            values, signature = np.asarray(absorbance[rows], np.float32), result[rows]
            signature[:, _BANDS] = _bands(values, weights)
            probed = np.ascontiguousarray(values.T[stretches])
            signature[:, _NOISE] = _OF_NOISE * share * _noise(probed)
            rounding, signature[:, _DECIMALS] = _rounding(probed)
            signature[:, _ROUNDING] = _OF_ROUNDING * rounding
    result[:, _AXIS] = axis
    return result


def copy_groups(signatures: np.ndarray, most: float = 1) -> np.ndarray:
    """A group number for each row, shared by copies, counted from 0 in order of appearance.

    A spectrum that is flat, or has under about 350 cm-1 of the bands' range, stays alone.
    Copies may differ by `most` times the usual tolerance.
    """
    count = len(signatures)
    first = np.arange(count)  # The first row of each row's group, which stands for the group.
    searching = np.full(count, count > 1)
    while searching.any():  # A group that grew may have further copies behind the ones it took.
        leaders = np.flatnonzero(first == np.arange(count))
        pairs = [_neighbours(signatures, _MAIN_WINDOW, leaders, searching)]
        # Resampling blurs a spectrum's place among its neighbours, so it gets several chances.
        searching &= np.isnan(signatures[:, _MAIN_WINDOW].sum(axis=1) + signatures[:, _AXIS])
        if searching.any():
            for window in _OTHER_WINDOWS:
                pairs.append(_neighbours(signatures, window, leaders, searching))
        ends, mismatches = _compared(signatures, np.concatenate(pairs))
        are_copies = mismatches <= most
        searching = np.zeros(count, bool)
        if are_copies.any():
            first = _firsts_of_linked(ends[:, are_copies], count)[first]
            searching[first[ends[0, are_copies]]] = True
    return np.unique(first, return_inverse=True)[1]


def nearest_copies(signatures: np.ndarray) -> np.ndarray:
    """(pairs, 2): the neighbouring rows that pass as copies, the most alike first."""
    rows, every = np.arange(len(signatures)), np.ones(len(signatures), bool)
    pairs = [
        _neighbours(signatures, bands, rows, every) for bands in (_MAIN_WINDOW, *_OTHER_WINDOWS)
    ]
    ends, mismatches = _compared(signatures, np.concatenate(pairs))
    return ends.T[mismatches.argsort(kind="stable")[: np.sum(mismatches <= 1)]]


def forms(signatures: np.ndarray) -> np.ndarray:
    """A number for each row, shared by spectra with the same axis, range and decimals."""
    missing = np.isnan(signatures[:, _BANDS]).sum(axis=1)
    decimals = np.unique(signatures[:, _DECIMALS], return_inverse=True)[1]
    axes = np.unique(signatures[:, _AXIS], return_inverse=True)[1]
    return (axes * (decimals.max(initial=0) + 1) + decimals) * (len(_CENTRES) + 1) + missing


def is_rounded(signatures: np.ndarray) -> np.ndarray:
    """Which rows were written as absorbance with three or four decimals throughout."""
    codes = np.array([0.002, 0.0002], np.float32)  # See `_rounding`.
    return np.isin(signatures[:, _DECIMALS], codes)


@np.errstate(all="ignore")
def changes(signatures: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each pair of rows, the largest difference between their bands, over the bands' range."""
    result = np.empty(len(first), np.float32)
    for rows in _blocks(len(first)):
        x, y = signatures[first[rows], _BANDS], signatures[second[rows], _BANDS]
        spans = np.fmax.reduce(x, axis=1) - np.fmin.reduce(x, axis=1)
        result[rows] = np.fmax.reduce(np.abs(x - y), axis=1) / spans
    return result


def copied_from(spectra: Spectra, others: Spectra) -> np.ndarray:
    """Which of `spectra` have a copy among `others`."""
    both = [signatures(each.wavenumbers, each.absorbance) for each in (spectra, others)]
    groups = copy_groups(np.vstack(both))
    return np.isin(groups[: len(spectra)], groups[len(spectra) :])


def library_copies(wavenumbers: np.ndarray, absorbance: np.ndarray) -> np.ndarray:
    """`copy_groups` for spectra on one axis, which may be short or lie in any range.

    Equal rows are copies here even if they are flat.
    """
    low, high = np.clip(wavenumbers[[0, -1]], *_RANGE)
    if high - low < np.ptp(_RANGE) / 3:
        wavenumbers = np.linspace(*_RANGE, len(wavenumbers))
    return merge_groups(copy_groups(signatures(wavenumbers, absorbance)), equal_rows(absorbance))


def equal_rows(values: np.ndarray) -> np.ndarray:
    """A group number for each row of a numeric table, shared by rows that are exactly equal."""
    seen: dict[bytes, int] = {}
    # Adding 0 turns -0.0 into 0.0, whose bytes differ.
    digests = (hashlib.sha1((row + 0).tobytes(), usedforsecurity=False).digest() for row in values)
    return np.array([seen.setdefault(digest, len(seen)) for digest in digests])


@lru_cache(maxsize=16)
def _plan(axis: bytes, as_read: bool) -> tuple[np.ndarray, np.ndarray, float, float]:
    """For an axis: band weights, the stretches' columns, a band's share of noise, and a code."""
    x = np.frombuffer(axis)
    offsets = ((x[:, None] - _CENTRES) / _WIDTH).astype(np.float32)
    weights = np.where(np.abs(offsets) < 0.5, np.cos(np.pi * offsets) ** 2, 0)
    weights *= np.gradient(x)[:, None] if len(x) > 1 else 0
    is_edge = np.r_[True, gaps(x)] | np.r_[gaps(x), True]
    is_whole = (np.abs(offsets[is_edge]) > 0.45).all(axis=0) & (np.abs(offsets) < 0.25).any(axis=0)
    weights *= np.where(is_whole, 1 / weights.sum(axis=0).clip(1e-30), np.nan)

    step = typical_step(x) or _STEP
    stride = max(1, round(_STEP / step))
    low, high = x.searchsorted(_RANGE)
    count = _STRETCHES if as_read else max(1, (high - low) // _STRETCH_POINTS)
    starts = np.unique(np.linspace(low, high - stride * _STRETCH_POINTS, count).astype(int))
    stretches = np.add.outer(stride * np.arange(_STRETCH_POINTS), starts).clip(0, len(x) - 1)
    code = zlib.crc32(x[(x > 1400) & (x < 1600)].tobytes()) >> 8 if as_read else np.nan
    # On a coarse axis, most of the roughness is the spectrum's own, and not noise.
    of_roughness = min(1, _STEP / step) ** 2 / np.sqrt(stride * _BAND_POINTS)
    return weights, stretches, of_roughness, code


def _bands(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    bands = values @ weights
    holed = np.flatnonzero(~np.isfinite(bands).any(axis=1))  # One NaN spoils all of a row's bands.
    if len(holed):
        is_hole = ~np.isfinite(values[holed])
        is_touched = is_hole.astype(np.float32) @ weights > 1e-3
        bands[holed] = np.where(is_touched, np.nan, np.where(is_hole, 0, values[holed]) @ weights)
    return bands


def _noise(probed: np.ndarray) -> np.ndarray:
    """A point's noise, from the quieter stretches. `probed` is (points, stretches, spectra)."""
    roughness = np.abs(np.diff(probed, n=3, axis=0)).mean(axis=0)
    return _quantile(roughness, 0.25) / np.sqrt(20 * 2 / np.pi)


def _rounding(probed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The error of a band from rounding as absorbance or as %T, and a code for the decimals."""
    values = probed.reshape(-1, probed.shape[2])
    of_absorbance, wholly = _last_decimal(values, 0.001, 0)
    of_percent, _ = _last_decimal(100 * np.exp(np.float32(-np.log(10)) * values), 0.1, 100)
    as_percent = of_percent / (100 * np.log(10)) > of_absorbance  # The finer one is chance.
    of_absorbance, of_percent = of_absorbance * ~as_percent, of_percent * as_percent
    slope = 10 ** probed.max(axis=0).clip(None, 30) / np.float32(100 * np.log(10))
    step = (of_absorbance + of_percent * slope).astype(np.float32)
    # Errors cancel in a mean, but not along a run of equal values.
    changes = np.mean(np.abs(np.diff(probed, axis=0)) > step / 4, axis=0, dtype=np.float32)
    errors = step / np.sqrt(12 * (1 + _BAND_POINTS * changes))
    return _quantile(errors, 0.75), of_absorbance * (1 + wholly) + of_percent


def _last_decimal(values: np.ndarray, coarsest: float, blank: float) -> tuple[np.ndarray, ...]:
    """Each column's rounding step (`coarsest`, a tenth of it, or 0), and whether all is round.

    A few round values are enough, since resampling leaves only those between equal neighbours.
    Rounding that is coarser still is not tolerated: it would hide what tells measurements apart.
    """
    tenths = values * np.float32(10 / coarsest)
    whole = np.rint(tenths)
    # Files that keep significant digits have round peaks, so the faintest values decide if any do.
    height = np.abs(values - blank)
    faint = height < 9.5 * coarsest
    judged = (height > 0) & (faint | (_count(faint & (height > 0)) < max(20, len(values) / 15)))
    fine = judged & (np.abs(tenths - whole) < 0.004)
    counts = [*(_count(fine & (np.rint(whole / n) * n == whole)) for n in (100, 10)), _count(fine)]
    enough = np.maximum(counts[-1] / 2, 7 + 0.02 * _count(judged))
    step = np.select([count > enough for count in counts], [0, coarsest, coarsest / 10])
    return step, counts[-1] > 0.98 * _count(judged)


def _neighbours(
    signatures: np.ndarray, window: slice, rows: np.ndarray, searching: np.ndarray
) -> np.ndarray:
    """The pairs of `rows` that are nearest by the shape of a few bands, each as one number."""
    bands = signatures[rows, window]
    measured = ~np.isnan(bands)
    shapes, spread = _standardised(bands, measured)
    usable = (spread[:, 0] > 0) & (measured.sum(axis=1) >= _FEWEST_BANDS // 2)
    rows, shapes = rows[usable], shapes[usable]
    if len(rows) < 2:
        return np.empty(0, int)
    # A tree cannot split equal points, and would compare them all with each other.
    jitter = 1e-7 * np.random.default_rng(0).random(shapes.shape)
    tree = KDTree(shapes + jitter, 32, balanced_tree=False)
    asking = tree.indices[searching[rows][tree.indices]]  # In the tree's order, for the cache.
    _, nearest = tree.query(tree.data[asking], min(_NEIGHBOURS + 1, len(rows)), eps=3)
    one, other = rows[asking, None], rows[nearest]
    return (np.minimum(one, other) * len(signatures) + np.maximum(one, other))[one != other]


def _compared(signatures: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (2, pairs) rows of the distinct pairs from `_neighbours`, and each pair's mismatch."""
    ends = np.stack(np.divmod(np.unique(pairs), len(signatures)))
    mismatches = np.empty(ends.shape[1], np.float32)
    for rows in _blocks(len(mismatches)):
        mismatches[rows] = _mismatch(*signatures[ends[:, rows]])
    return ends, mismatches


def _mismatch(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How far apart two arrays of signatures are, row by row. Copies have 1 or less.

    It is the root mean square of the bands' differences at the best scale and offset, each in
    units of what a copy may differ by there. It is infinite for rows that cannot be compared.
    """
    has_x, has_y = ~np.isnan(first[:, _BANDS]), ~np.isnan(second[:, _BANDS])
    shared = has_x & has_y
    count = _sums(shared)
    x, x_spread = _standardised(first[:, _BANDS], shared)
    y, y_spread = _standardised(second[:, _BANDS], shared)
    moved = np.where(first[:, [_AXIS]] == second[:, [_AXIS]], np.float32(_UNRESAMPLED), 1)
    rounded = np.float32(_ROUNDED_AGAIN) * (np.abs(x_spread - y_spread) > 0.1 * y_spread)
    rounded[first[:, _DECIMALS] != second[:, _DECIMALS]] = _MOST_TOLERATED

    def error(signature: np.ndarray, spread: np.ndarray) -> np.ndarray:
        noise = np.fmin((moved * signature[:, [_NOISE]] + _FINE_ROUNDING) / spread, _MOST_TOLERATED)
        return noise + _OF_SPREAD + np.fmin(signature[:, [_ROUNDING]] / spread, rounded)

    with np.errstate(all="ignore"):
        tolerance = np.hypot(error(first, x_spread), error(second, y_spread))
        weights = shared / (tolerance + moved * _OF_BEND * _bends(x + y, shared) / 2) ** 2
        x, y = (bands - _sums(weights, bands) / _sums(weights) for bands in (x, y))
        left = y - np.sqrt(_sums(weights, y, y) / _sums(weights, x, x)) * x
        squares = _sums(weights, left, left) / (count - 2)
    enough = np.maximum(_FEWEST_BANDS, np.maximum(_sums(has_x), _sums(has_y)) / 2)
    return np.sqrt(np.where((count >= enough) & np.isfinite(squares), squares, np.inf))[:, 0]


def _bends(bands: np.ndarray, measured: np.ndarray) -> np.ndarray:
    bends = np.abs(np.diff(bands, n=2)) * (measured[:, :-2] & measured[:, 1:-1] & measured[:, 2:])
    bends = np.pad(bends, ((0, 0), (2, 2)), "edge")
    nearby = bends[:, 1:-1] + (bends[:, :-2] + bends[:, 2:]) / 2
    # A gentle bend is a tail or a baseline, which resampling leaves as it is.
    return nearby**2 / (nearby + _sums(nearby) / (2 * nearby.shape[1]) + 1e-30)


def _firsts_of_linked(ends: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` rows, the first that these pairs link it to."""
    links = coo_array((np.ones(ends.shape[1], bool), ends), (count, count))
    joined = connected_components(links, directed=False)[1]
    return np.unique(joined, return_index=True)[1][joined]


def _standardised(bands: np.ndarray, measured: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row at mean 0 and spread 1, and its spread: 0 if that is lost in the last digits."""
    count, bands = _sums(measured).clip(1), np.where(measured, bands, 0)
    mean = _sums(bands) / count
    bands = (bands - mean) * measured
    spread = np.sqrt(_sums(bands, bands) / count)
    spread[spread <= 2e-6 * np.abs(mean)] = 0
    return bands / np.where(spread > 0, spread, np.inf), spread


def _sums(*factors: np.ndarray) -> np.ndarray:
    """(rows, 1), each row's sum of products. On short rows, `sum` takes several times as long."""
    return np.einsum(",".join(["rb"] * len(factors)) + "->r", *factors, dtype=np.float32)[:, None]


def _count(is_so: np.ndarray) -> np.ndarray:
    return is_so.sum(axis=0, dtype=np.uint16)


def _quantile(values: np.ndarray, share: float) -> np.ndarray:
    """Of each column's numbers, or 0 if it has none. NumPy's `nanquantile` loops over them."""
    place = (share * _count(~np.isnan(values))).astype(int)
    return np.fmax(np.sort(values.T)[np.arange(len(place)), place], 0)


def _blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK_ROWS) for start in range(0, count, _BLOCK_ROWS))
