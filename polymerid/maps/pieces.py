"""Joins like pixels into pieces, and reads each piece's mean spectrum in a second pass.

A particle is one piece or several: its rim, its thick middle, and where it meets another.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from polymerid.io.cube import Cube
from polymerid.maps.cover import Cover
from polymerid.maps.features import products
from polymerid.maps.strips import mend, over_strips

_UNLIKE = 0.12  # The sine of the angle between two pixels of one piece, beyond the noise.
_NOISE = 1.6  # Times its usual square.
_AROUND = 5  # Pixels: beyond a particle's blur, and across a fibre.
_PAIRS_AT_ONCE = 4096


class Pieces(NamedTuple):
    """Pieces of a `Cover`.

    Attributes:
        of_pixel: Each covered pixel's piece.
        pixels: How many each has.
        mass: The sum of their strengths.
        features: (pieces, features), their mean, in which the strong pixels count most.
        spectra: (pieces, points), such a mean.
        under: (pieces, components), likewise.
        contacts: (pieces, pieces), how many pairs of their pixels are neighbours.
        around: (pieces, pieces), how many pairs of their pixels lie a few pixels apart.
    """

    of_pixel: np.ndarray
    pixels: np.ndarray
    mass: np.ndarray
    features: np.ndarray
    spectra: np.ndarray
    under: np.ndarray
    contacts: csr_array
    around: csr_array


def find_pieces(cube: Cube, points: np.ndarray, cover: Cover) -> Pieces:
    pairs = _neighbours(cover.numbers, 1)
    leaders, piece = np.unique(_join_alike(pairs, cover), return_inverse=True)
    weight = cover.strength**2
    weight /= np.bincount(piece, weight)[piece]
    means = csr_array((weight, (piece, np.arange(len(piece)))))

    def between_pieces(pairs: np.ndarray) -> csr_array:
        ones = np.ones(pairs.shape[1], np.float32)
        counts = csr_array((ones, tuple(piece[pairs])), (len(leaders),) * 2)
        return counts + counts.T

    return Pieces(
        piece,
        pixels=np.bincount(piece),
        mass=np.bincount(piece, cover.strength),
        features=means @ cover.features,
        spectra=_mean_spectra(cube, points, cover.places, piece, weight),
        under=means @ cover.under,
        contacts=between_pieces(pairs),
        around=between_pieces(_neighbours(cover.numbers, _AROUND)),
    )


def _neighbours(index: np.ndarray, apart: int) -> np.ndarray:
    """(2, pairs), covered pixels at the distance `apart` in a row, a column or a diagonal."""
    padded = np.pad(index, apart, constant_values=-1)
    places, width = np.flatnonzero(padded >= 0), padded.shape[1]
    steps = apart * np.array([1, width - 1, width, width + 1])
    pairs = np.hstack([[padded.take(places), padded.take(places + step)] for step in steps])
    return pairs[:, pairs[1] >= 0]


def _join_alike(pairs: np.ndarray, cover: Cover) -> np.ndarray:
    """Join neighbours into groups, and give each pixel's leader: the strongest of its group.

    A pixel joins only if it is like the leader itself. So two materials are not joined through a
    chain of mixtures, each like the next.
    """
    by_rank = np.argsort(cover.strength, kind="stable").astype(np.int32)
    rank = np.argsort(by_rank).astype(np.int32)
    light, heavy = np.sort(rank[pairs], axis=0)
    nodes = np.arange(len(rank), dtype=np.int32)
    leader, squares = nodes.copy(), products(cover.features, cover.features) + 1e-9
    noise = _NOISE * cover.features.shape[1]

    def are_alike(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        shared = products(cover.features.take(one, 0), cover.features.take(other, 0))
        weak, strong = squares[one], squares[other]
        off_line = weak - shared.clip(0) ** 2 / strong
        return off_line < _UNLIKE**2 * weak + noise * (1 + weak / strong)

    def tested(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        parts = (np.array_split(side, len(side) // _PAIRS_AT_ONCE + 1) for side in (one, other))
        return np.concatenate(
            [are_alike(by_rank[a], by_rank[b]) for a, b in zip(*parts, strict=True)]
        )

    while (alike := tested(light, heavy)).any():
        top = nodes.copy()
        np.maximum.at(top, light[alike], heavy[alike])
        moved = np.flatnonzero(top != nodes)
        while (top[top[moved]] != top[moved]).any():
            top[moved] = top[top[moved]]
        strays = moved[~tested(moved, top[moved])]
        top[strays] = strays
        leader, light, heavy = top[leader], top[light], top[heavy]
        light, heavy = np.minimum(light, heavy), np.maximum(light, heavy)
        keys = np.sort((light.astype(np.int64) * len(rank) + heavy)[light != heavy])
        light, heavy = np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(rank))
    return by_rank[leader[rank]]


def _mean_spectra(
    cube: Cube, points: np.ndarray, places: np.ndarray, piece: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    order, width = np.argsort(places, kind="stable"), cube.shape[1]
    ascending = places[order]

    def add_up(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        some = order[slice(*ascending.searchsorted([rows.start * width, rows.stop * width]))]
        if not len(some):
            return some, means[:0]
        y, x = np.divmod(places[some], width)
        spectra = cube.read(slice(y[0], y[-1] + 1))[y - y[0], x]
        spectra = spectra if points.all() else spectra[:, points]
        mend(spectra)
        pieces, of_pixel = np.unique(piece[some], return_inverse=True)
        return pieces, csr_array((weight[some], (of_pixel, np.arange(len(y))))) @ spectra

    means = np.zeros((piece.max() + 1, points.sum()), np.float32)
    for pieces, sums in over_strips(cube, add_up):
        means[pieces] += sums
    return means
