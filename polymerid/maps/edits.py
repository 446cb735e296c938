"""Editing a map's labels. Every edit is made of outlines, and each takes its pixels from what lay
there: to add draws one, to join draws one around both, and to split draws two.

Pixels are given as their ascending places in the flattened map.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import ndimage

from polymerid.maps.found import GAP
from polymerid.maps.sizes import Size, measure

LEFT_OUT = -2  # The label of an area that is not to be counted.

_MARGIN = 2  # Pixels around a particle, in which a gap beside it shows.


class Repainted(NamedTuple):
    """A map's `labels` after its edits, and the numbers of the particles that they affect.

    Attributes:
        changed: Those that were drawn or have lost some pixels, and are still there.
        removed: Those that have lost more than half of their pixels. The rest is then filter.
    """

    labels: np.ndarray
    changed: np.ndarray
    removed: np.ndarray


def repaint(
    labels: np.ndarray, outlines: Iterable[tuple[int, np.ndarray]], replaced: Sequence[int]
) -> Repainted:
    """`outlines` are pairs of a label and its pixels, the oldest first.

    The `replaced` particles are removed however little they lose.
    """
    painted, drawn = labels.flatten(), {}
    for label, pixels in outlines:
        painted[pixels[painted[pixels] != GAP]] = label
        drawn[label] = len(pixels)
    drawn.pop(LEFT_OUT, None)
    length = max([labels.max(), *drawn, 0]) + 1
    before, after = (np.bincount(some[some > 0], minlength=length) for some in (labels, painted))
    is_changed = before != after
    before[list(drawn)] = list(drawn.values())
    is_removed = 2 * after < before
    is_removed[replaced] = True
    painted[is_removed[painted.clip(0)]] = 0
    changed, removed = np.flatnonzero(is_changed & ~is_removed), np.flatnonzero(is_removed)
    return Repainted(painted.reshape(labels.shape), changed, removed)


def label_under(labels: np.ndarray, pixels: np.ndarray) -> int:
    """The label of more than half of these pixels, or else 0."""
    found, counts = np.unique(labels.flat[pixels], return_counts=True)
    return int(found[counts.argmax()]) if 2 * counts.max() > len(pixels) else 0


def sizes_of(
    labels: np.ndarray, numbers: Sequence[int], pixel_size: tuple[float, float]
) -> pd.DataFrame:
    """As `MapParticles.sizes`, with each outline along the edges of its pixels."""
    padded, rows = np.pad(labels, _MARGIN, constant_values=GAP), []
    boxes = ndimage.find_objects(labels.clip(0))
    for number in numbers:
        down, across = boxes[number - 1]
        around = padded[
            down.start : down.stop + 2 * _MARGIN, across.start : across.stop + 2 * _MARGIN
        ]
        mask, corner = around == number, (down.start - _MARGIN, across.start - _MARGIN)
        gaps = ndimage.binary_opening(around < 0, np.ones((2, 2)))  # A dead pixel is no edge.
        at_edge = (ndimage.binary_dilation(gaps) & mask).any()
        rows.append((*_size(mask, corner, pixel_size), at_edge))
    table = pd.DataFrame(rows, list(numbers), [*Size._fields, "at_edge"], float)
    return table.astype({"pixels": int, "at_edge": bool})


def _size(mask: np.ndarray, corner: tuple[int, int], pixel_size: tuple[float, float]) -> Size:
    """A fibre that was joined across gaps has no one curve, so its pieces' lengths are added."""
    size = measure(mask, mask - 0.5, corner, pixel_size)
    pieces, count = ndimage.label(mask, np.ones((3, 3)))
    if count == 1 or np.isnan(size.fibre_length):
        return size
    parts = [_size(pieces == piece, corner, pixel_size) for piece in range(1, count + 1)]
    total = sum(np.fmax(part.fibre_length, part.length) for part in parts)
    return size._replace(fibre_length=max(size.fibre_length, total))


def as_runs(pixels: np.ndarray) -> np.ndarray:
    """The first place and the length of each run of pixels, in turn."""
    starts = np.flatnonzero(np.diff(pixels, prepend=-2) > 1)
    return np.column_stack([pixels[starts], np.diff(starts, append=len(pixels))]).ravel()


def from_runs(runs: np.ndarray) -> np.ndarray:
    firsts, lengths = runs.reshape(-1, 2).T
    return np.arange(lengths.sum()) + np.repeat(firsts - lengths.cumsum() + lengths, lengths)
