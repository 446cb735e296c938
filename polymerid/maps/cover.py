"""The first pass over a map: which pixels hold more than the empty filter."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.special import chdtri

from polymerid.io.cube import Cube
from polymerid.maps.background import Background
from polymerid.maps.strips import is_measured, mend, over_strips

# A pixel is covered if it stands out alone, or if its 3 x 3 neighbourhood does and it stands out a
# little itself. These are the chances that noise passes each of the three tests.
_ALONE, _WITH_NEIGHBOURS, _BESIDE_OTHERS = 1e-7, 1e-9, 0.02
_DARK = (0.7, 8)  # A dark pixel's mean absorbance above the filter's. More is a placeholder value.
_HALF = np.finfo(np.float16).max
_CLEAR = 2  # Times the limit of detection.
_BLOCK = 8  # The side, in pixels, of a block in which the filter's own score counts as constant.
_MOST_FLOOR = 4  # A block that scores higher than this is a particle, not a noisy tile.


class Cover(NamedTuple):
    """What lies on a filter. Only covered pixels have a row in the arrays after the first three.

    Attributes:
        usable: (rows, columns), false in the map's gaps.
        dark: (rows, columns), where so little light came through that no band may show.
        numbers: (rows, columns), each covered pixel's row in the other arrays, and else -1.
        places: Each pixel's place in the flattened map, ascending.
        features: (pixels, features), what it has beyond the filter, in units of the noise.
        strength: The length of that vector, minus what noise adds to it.
        under: (pixels, components), the filter under it: that of the nearest empty pixel.
        is_clear: Whether it is well over the limit of detection.
    """

    usable: np.ndarray
    dark: np.ndarray
    numbers: np.ndarray
    places: np.ndarray
    features: np.ndarray
    strength: np.ndarray
    under: np.ndarray
    is_clear: np.ndarray


def find_cover(cube: Cube, background: Background) -> Cover:
    count = background.weights.shape[1]
    least = chdtri(count, _BESIDE_OTHERS)
    score, dark, coefficients, strips = _scan(cube, background, least)
    usable, is_kept = np.isfinite(score) | dark, score > least
    floor = _floor(score, count)
    ratio = np.nan_to_num(score / floor)

    alone, together = chdtri(count, _ALONE), chdtri(9 * count, _WITH_NEIGHBOURS) / 9
    is_near = ndimage.uniform_filter(ratio.clip(0, alone), 3) > together
    covered = (ratio > alone) | (is_near & (ratio > least))
    places = np.flatnonzero(covered)
    numbers = np.full(cube.shape, -1, np.int32)
    numbers[covered] = np.arange(len(places))

    under = np.zeros((len(places), coefficients.shape[2]), np.float32)
    empty = usable & ~covered & ~dark
    # Beside a particle, the filter has a trace of its blur.
    apart = empty & ~ndimage.maximum_filter(covered, 3)
    if apart.any():
        empty = apart
    if empty.any():
        nearest = ndimage.distance_transform_cdt(~empty, "chessboard", False, True)
        under[:] = coefficients[nearest[0][covered], nearest[1][covered]]
    features = np.empty((len(places), count), np.float32)
    of_filter, scale = background.components @ background.weights, floor[covered, None] ** -0.5
    for rows, kept in strips:
        some = slice(*places.searchsorted([rows.start * cube.shape[1], rows.stop * cube.shape[1]]))
        beyond = kept[covered[rows][is_kept[rows]]] - under[some] @ of_filter
        features[some] = beyond * background.emphasis * scale[some]
    strength = np.sqrt((np.einsum("ij,ij->i", features, features) - count).clip(1))
    is_clear = ratio[covered] - count > _CLEAR * (alone - count)
    return Cover(usable, dark, numbers, places, features, strength, under, is_clear)


def _scan(
    cube: Cube, background: Background, least: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[tuple[slice, np.ndarray]]]:
    """Each pixel's chi-square, darkness and amounts of the filter's components.

    Also, for each strip, the features of the pixels whose chi-square is over `least`.
    """
    points, count = background.points, background.weights.shape[1]
    weights = np.zeros((len(points), count + len(background.components) + 1), np.float32)
    mean = np.full(points.sum(), 1 / points.sum())
    weights[points] = np.column_stack([background.weights, background.components.T, mean])
    of_filter = background.mean @ weights[points]
    probes = np.flatnonzero(points)[[0, points.sum() // 2, -1]]
    score, dark = np.empty(cube.shape, np.float32), np.empty(cube.shape, bool)
    coefficients = np.empty((*cube.shape, len(background.components)), np.float16)

    @np.errstate(over="ignore", invalid="ignore")
    def scan(rows: slice) -> tuple[slice, np.ndarray]:
        values = cube.read(rows)
        values[..., ~points] = 0
        # BLAS takes any order of the axes, but none that runs backwards.
        backwards = values.strides[2] < 0
        found = values[..., ::-1] @ weights[::-1].copy() if backwards else values @ weights
        first, middle, last = (values[..., point] for point in probes)
        odd = ~is_measured(found[..., -1]) | ((first == middle) & (middle == last))
        if odd.any():
            spectra = values[odd][:, points]
            usable = mend(spectra)
            mended = spectra @ weights[points]
            mended[~usable, :-1] = np.nan  # The mean stays, since a flat spectrum may be dark.
            found[odd] = mended
        found -= of_filter
        features, coefficients[rows] = found[..., :count], found[..., count:-1]
        dark[rows] = (found[..., -1] > _DARK[0]) & (found[..., -1] < _DARK[1])
        score[rows] = np.einsum("ijk,ijk->ij", features, features)
        return rows, features[score[rows] > least].clip(-_HALF, _HALF).astype(np.float16)

    return score, dark, coefficients, list(over_strips(cube, scan))


def _floor(score: np.ndarray, count: int) -> np.ndarray:
    """The empty filter's score at each place, over the usual. It is above 1 in a noisy tile."""
    height, width = score.shape
    if min(height, width) < 4 * _BLOCK:
        return np.ones_like(score)
    padded = np.pad(score, ((0, -height % _BLOCK), (0, -width % _BLOCK)), "symmetric")
    blocks = padded.reshape(-1, _BLOCK, padded.shape[1] // _BLOCK, _BLOCK).swapaxes(1, 2)
    quartile = np.sort(blocks.reshape(*blocks.shape[:2], -1))[..., _BLOCK**2 // 4]
    level = ndimage.grey_opening(np.nan_to_num(quartile / chdtri(count, 0.75), nan=1), 2)
    level = ndimage.maximum_filter(np.where(level < _MOST_FLOOR, level, 1), 3).clip(1)
    return level.astype(np.float32).repeat(_BLOCK, 0).repeat(_BLOCK, 1)[:height, :width]
