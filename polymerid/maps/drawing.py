"""From what an analyst draws on a map to pixels, and from those pixels to a spectrum.

A point is (x, y) in pixels, from the outer corner of the map's first pixel.
"""

from __future__ import annotations

import numpy as np
from matplotlib.path import Path
from numpy.typing import ArrayLike
from scipy import ndimage

from polymerid.errors import InputError
from polymerid.io.cube import Cube
from polymerid.io.map_files import read_pixels
from polymerid.maps.found import GAP

_BLUR, _AROUND = 1, 4  # Pixels from an outline, between which its background is taken.
_MOST_READ = 2000  # Pixels, for one mean.
_LARGEST = 1e6  # A larger value is a placeholder, not an absorbance.
_OPAQUE = 1.7  # Absorbance. A filter that lets only 2% of its light through shows only noise.


def enclosed(outline: ArrayLike, shape: tuple[int, int]) -> np.ndarray:
    """The pixels whose centres lie within a polygon. A mask of the map's shape also serves."""
    if isinstance(outline, np.ndarray) and outline.dtype == bool and outline.shape == shape:
        return np.flatnonzero(outline)
    corners = as_points(outline, "An outline is three or more points (x, y), or a mask.", 3)
    ends = np.array([corners.min(axis=0), corners.max(axis=0) + 1]).clip(0, shape[::-1])
    (left, top), (right, bottom) = ends.astype(int)
    y, x = np.mgrid[top:bottom, left:right].reshape(2, -1)
    return (y * shape[1] + x)[Path(corners).contains_points(np.c_[x, y] + 0.5)]


def sides_of(line: ArrayLike, pixels: np.ndarray, columns: int) -> list[np.ndarray]:
    """The pixels on either side of the straight line from the first point through the last."""
    start, *_, end = as_points(line, "A line is two points (x, y).", 2)
    y, x = np.divmod(pixels, columns)
    across, down = end - start
    is_left = across * (y + 0.5 - start[1]) < down * (x + 0.5 - start[0])
    return [pixels[is_left], pixels[~is_left]]


def as_points(points: ArrayLike, rule: str, fewest: int) -> np.ndarray:
    try:
        array = np.array(points, float)
    except (TypeError, ValueError):
        raise InputError(rule) from None
    if array.shape[1:] != (2,) or len(array) < fewest or not np.isfinite(array).all():
        raise InputError(rule)
    return array


def surroundings(pixels: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The measured pixels around these, whether they show the filter or a residue on it."""
    inside = np.zeros(labels.shape, bool)
    inside.flat[pixels] = True
    near, far = (ndimage.maximum_filter(inside, 2 * reach + 1) for reach in (_BLUR, _AROUND))
    return np.flatnonzero(far & ~near & (labels != GAP))


def spectrum_of(cube: Cube, pixels: np.ndarray, background: np.ndarray | None = None) -> np.ndarray:
    """The mean of some pixels, less the median of those of their `background`.

    It is NaN where the filter lets no light through.
    """
    spectrum = _read(cube, pixels).mean(axis=0)
    if background is not None and len(background):
        spectrum -= np.ma.median(_read(cube, background), axis=0)
    rows, columns = cube.shape
    usual = np.ma.median(_read(cube, rows // 2 * columns + np.arange(columns)), axis=0)
    is_dark = (usual - usual.min() > _OPAQUE).filled(False)
    return np.where(is_dark, np.nan, spectrum.filled(np.nan)).astype(np.float32)


def _read(cube: Cube, pixels: np.ndarray) -> np.ma.MaskedArray:
    values = read_pixels(cube, pixels[:: len(pixels) // _MOST_READ + 1])
    return np.ma.masked_array(values, ~(abs(values) < _LARGEST))
