"""A particle's place, size and shape."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

# A fibre's length over its mean width. An ellipse three times as long as wide comes to 3.8.
FIBRE_RATIO = 5
# The most that the upper quartile of its widths may be, over the lower. A triangle comes to 3.
FIBRE_TAPER = 2

_STEPS = np.array([(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x])
_TURNS = np.exp(1j * np.radians(np.arange(0, 180, 3)))
_FINE_TURNS = np.exp(1j * np.radians(np.linspace(-2, 2, 21)))
_STRETCH = 3  # Pixels of a fibre, whose middles are joined to give its curve.


class Size(NamedTuple):
    """`x` and `y` are the centre, and `length` and `width` the largest and least Feret diameters.

    `fibre_length` runs along the curve of a fibre, and is NaN for a fragment.
    """

    x: float
    y: float
    pixels: int
    area: float
    length: float
    width: float
    fibre_length: float


def measure(
    mask: np.ndarray, level: np.ndarray, corner: tuple[int, int], pixel_size: tuple[float, float]
) -> Size:
    """Measure `mask`, which starts at the row and column `corner`. `level` is 0 on its outline."""
    y, x = np.nonzero(mask)
    # Points are complex numbers, x + iy, so that to turn them is to multiply.
    across, down = pixel_size[0], 1j * pixel_size[1]
    centres = (x + corner[1] + 0.5) * across + (y + corner[0] + 0.5) * down
    steps = _STEPS[:, 1] * across + _STEPS[:, 0] * down

    beside_y, beside_x = y[:, None] + _STEPS[:, 0], x[:, None] + _STEPS[:, 1]
    pixel, step = leaving = np.nonzero(_neighbours(mask) < 0)
    levels = np.full((mask.shape[0] + 2, mask.shape[1] + 2), np.nan)
    levels[1:-1, 1:-1] = level
    inner, outer = level[y[pixel], x[pixel]], levels[beside_y[leaving] + 1, beside_x[leaving] + 1]
    # At the map's edge, or with nothing to go by, the outline is that of the pixel.
    reach = np.divide(inner, inner - outer, out=np.full(len(inner), 0.5), where=outer <= 0)
    outline = centres[pixel] + reach * steps[step]

    length, width = _ferets(outline)
    area, curve = len(y) * pixel_size[0] * pixel_size[1], np.nan
    if is_slender(mask, FIBRE_RATIO):
        graph = pixel_graph(mask, pixel_size)
        curve, taper = _curve(centres, graph, pixel_size, outline, pixel)
        curve = max(length, curve) if taper <= FIBRE_TAPER else np.nan
    centre = centres.mean()
    is_fibre = curve**2 >= FIBRE_RATIO * area
    return Size(
        centre.real, centre.imag, len(y), area, length, width, curve if is_fibre else np.nan
    )


def is_slender(mask: np.ndarray, ratio: float) -> bool:
    """Whether its border is long enough for that length over width. It spares a slow search."""
    area = np.count_nonzero(mask)
    inner = np.count_nonzero(mask[1:] & mask[:-1]) + np.count_nonzero(mask[:, 1:] & mask[:, :-1])
    return bool(area > ratio and (2 * area - inner) ** 2 > (ratio + 2) * area)


def pixel_graph(mask: np.ndarray, pixel_size: tuple[float, float] = (1, 1)) -> csr_array:
    """The distances between the neighbouring pixels of a mask, which are numbered row by row."""
    neighbours, lengths = _neighbours(mask), np.hypot(*(_STEPS * pixel_size[::-1]).T)
    one, step = np.nonzero(neighbours >= 0)
    starts = one.searchsorted(np.arange(len(neighbours) + 1))
    return csr_array((lengths[step], neighbours[one, step], starts), (len(neighbours),) * 2)


def _neighbours(mask: np.ndarray) -> np.ndarray:
    """(pixels, steps), the number of the pixel to which each step leads, or -1 outside the mask."""
    y, x = np.nonzero(mask)
    numbers = np.full((mask.shape[0] + 2, mask.shape[1] + 2), -1)
    numbers[y + 1, x + 1] = np.arange(len(y))
    return numbers[y[:, None] + _STEPS[:, 0] + 1, x[:, None] + _STEPS[:, 1] + 1]


def _ferets(outline: np.ndarray) -> tuple[float, float]:
    def spans(turns: np.ndarray) -> np.ndarray:
        along = np.outer(turns, outline).real
        return along.max(axis=1) - along.min(axis=1)

    coarse = spans(_TURNS)
    return coarse.max(), spans(_TURNS[coarse.argmin()] * _FINE_TURNS).min()


def _curve(
    centres: np.ndarray,
    graph: csr_array,
    pixel_size: tuple[float, float],
    outline: np.ndarray,
    pixel: np.ndarray,
) -> tuple[float, float]:
    """The length from end to end, and the taper.

    The curve runs through the middles of short stretches, which evens out the pixels' steps.
    """
    from_any = dijkstra(graph, indices=0)
    if not np.isfinite(from_any).all():  # A faint fibre, with gaps.
        return 0, 1
    along = dijkstra(graph, indices=from_any.argmax())
    thickness = len(centres) * pixel_size[0] * pixel_size[1] / along.max()
    count = max(2, int(along.max() / max(_STRETCH * min(pixel_size), thickness)))
    stretch = np.minimum(along * count / along.max(), count - 1).astype(int)
    sizes = np.bincount(stretch)
    middles = (np.bincount(stretch, centres.real) + 1j * np.bincount(stretch, centres.imag))[
        sizes > 0
    ]
    middles /= sizes[sizes > 0]
    total = np.abs(np.diff(middles)).sum()
    for end, inner, number in ((middles[0], middles[1], 0), (middles[-1], middles[-2], count - 1)):
        tip = outline[stretch[pixel] == number] - end
        total += (tip * np.exp(-1j * np.angle(end - inner))).real.max(initial=0)
    ascending = np.sort(sizes)
    return total, ascending[-1 - count // 4] / max(ascending[count // 4], 1)
