"""Joins like pixels into pieces, and reads each piece's mean spectrum in a second pass.

A particle is one piece or several: its rim, its thick middle, and where it meets another.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array

from polymerid.io.cube import Cube
from polymerid.maps.background import Background
from polymerid.maps.cover import Cover
from polymerid.maps.features import slopes
from polymerid.maps.strips import mend, over_strips

_ALIKE = 0.95  # The cosine between two pixels of one piece.
_NOISE_ALLOWANCE = 3  # Standard deviations.
_FAINT = 0.15  # Of a piece's strongest pixel: fainter ones add nothing to its spectrum.
_OUTSHINING = 1.7  # A pixel is outshone by one nearby that is this many times as strong.
_NEAR = (2, 5)  # Pixels: across a row of gaps, and across a fibre.
_PAIRS_AT_ONCE = 4096
_SHARES_OF_FILTER = np.linspace(0, 1, 11, dtype=np.float32)
_HIDING_COST = (
    0.25  # A penalty for subtracting less than the whole filter, as a share of its slopes.
)


Likeness = Callable[[np.ndarray, np.ndarray], np.ndarray]  # Whether each pair of nodes is alike.


class Pieces(NamedTuple):
    """Pieces of a `Cover`.

    Attributes:
        of_pixel: Each covered pixel's piece.
        mass: The sum of a piece's strengths.
        outshone: The part of that which lies close to far stronger pixels.
        is_dark: Whether most of its pixels are dark.
        features: (pieces, features), their mean weighted by strength.
        spectra: (pieces, points), such a mean, minus the filter.
        contacts: (pieces, pieces), how many pairs of their pixels are neighbours.
        near: (2, pairs), pieces that come close, as do the ends of a fibre that another crosses.
        outside: How many neighbours of a piece's pixels are empty filter.
    """

    of_pixel: np.ndarray
    mass: np.ndarray
    outshone: np.ndarray
    is_dark: np.ndarray
    features: np.ndarray
    spectra: np.ndarray
    contacts: csr_array
    near: np.ndarray
    outside: np.ndarray


def find_pieces(cube: Cube, background: Background, cover: Cover) -> Pieces:
    features, strength = cover.features, cover.strength
    pairs = _neighbours(cover.numbers, 1)

    def are_alike(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        noise = np.sqrt(strength[one] ** 2 + strength[other] ** 2 + features.shape[1])
        least = _ALIKE * strength[one] * strength[other] - _NOISE_ALLOWANCE * noise
        return products(features, one, other) > least

    leaders, piece = np.unique(join_alike(pairs, strength, are_alike), return_inverse=True)
    count, pixels = len(leaders), np.arange(len(piece))
    weight = np.where(strength > _FAINT * strength[leaders][piece], strength, 0)
    weight /= np.bincount(piece, weight)[piece].astype(np.float32)
    means = csr_array((weight, (piece, pixels)))
    spectra = _mean_spectra(cube, background, cover, piece, weight)
    filters = background.mean + means @ cover.under @ background.components
    _take_off(filters, spectra, cube.wavenumbers[background.points])

    def between_pieces(pairs: np.ndarray) -> csr_array:
        ends = piece[pairs[:, piece[pairs[0]] != piece[pairs[1]]]]
        return csr_array((np.ones(ends.shape[1]), tuple(ends)), (count, count))

    contacts = between_pieces(pairs)
    near = np.hstack(
        [between_pieces(_neighbours(cover.numbers, offsets)).nonzero() for offsets in _NEAR]
    )
    bare = (cover.usable & ~cover.dark & (cover.numbers < 0)).view(np.uint8)
    beside = ndimage.correlate(bare, np.ones((3, 3)), mode="constant")
    outside = np.bincount(piece, beside.take(cover.places))
    mass = np.bincount(piece, strength)
    is_dark = np.bincount(piece, cover.dark.take(cover.places)) > np.bincount(piece) / 2
    outshone = np.bincount(piece, strength * _is_outshone(cover))
    return Pieces(
        piece,
        mass,
        outshone,
        is_dark,
        means @ features,
        spectra,
        contacts + contacts.T,
        near,
        outside,
    )


def _is_outshone(cover: Cover) -> np.ndarray:
    image = np.zeros(cover.numbers.shape, np.float32)
    image.put(cover.places, cover.strength)
    return ndimage.maximum_filter(image, 7).take(cover.places) > _OUTSHINING * cover.strength


def _neighbours(index: np.ndarray, apart: int) -> np.ndarray:
    """(2, pairs), covered pixels at the distance `apart` in a row, a column or a diagonal."""
    padded = np.pad(index, apart, constant_values=-1)
    places, width = np.flatnonzero(padded >= 0), padded.shape[1]
    steps = apart * np.array([1, width - 1, width, width + 1])
    pairs = np.hstack([[padded.take(places), padded.take(places + step)] for step in steps])
    return pairs[:, pairs[1] >= 0]


def products(vectors: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The dot product of each pair of rows."""
    return np.einsum("ij,ij->i", vectors.take(one, 0), vectors.take(other, 0))


def join_alike(pairs: np.ndarray, weight: np.ndarray, are_alike: Likeness) -> np.ndarray:
    """Join neighbours into groups, and give each node's leader: the heaviest of its group.

    A node joins only if it is like the leader itself. So two materials are not joined through a
    chain of mixtures, each like the next.
    """
    by_rank = np.argsort(weight, kind="stable").astype(np.int32)
    rank = np.argsort(by_rank).astype(np.int32)
    light, heavy = np.sort(rank[pairs], axis=0)
    nodes = np.arange(len(rank), dtype=np.int32)
    leader = nodes.copy()

    def tested(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        parts = (np.array_split(side, len(side) // _PAIRS_AT_ONCE + 1) for side in (one, other))
        return np.concatenate(
            [are_alike(by_rank[a], by_rank[b]) for a, b in zip(*parts, strict=True)]
        )

    while True:
        alike = tested(light, heavy)
        if not alike.any():
            break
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
    cube: Cube, background: Background, cover: Cover, piece: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    used, width = np.flatnonzero(weight), cube.shape[1]
    places = cover.places[used]

    def add_up(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        some = slice(*places.searchsorted([rows.start * width, rows.stop * width]))
        if some.start == some.stop:
            return np.empty(0, int), means[:0]
        y, x = np.divmod(places[some], width)
        spectra = cube.read(slice(y[0], y[-1] + 1))[y - y[0], x]
        spectra = spectra if background.points.all() else spectra[:, background.points]
        mend(spectra)
        pieces, of_pixel = np.unique(piece[used[some]], return_inverse=True)
        return pieces, csr_array((weight[used[some]], (of_pixel, np.arange(len(y))))) @ spectra

    means = np.zeros((piece.max() + 1, len(background.mean)), np.float32)
    for pieces, sums in over_strips(cube, add_up):
        means[pieces] += sums
    return means


def _take_off(filters: np.ndarray, spectra: np.ndarray, wavenumbers: np.ndarray) -> None:
    """Subtract as much of its filter as leaves each spectrum smoothest: a particle may hide it."""
    own, of_filter = slopes(wavenumbers, spectra), slopes(wavenumbers, filters)
    roughness = np.array(
        [np.abs(own - share * of_filter).sum(axis=1) for share in _SHARES_OF_FILTER]
    )
    roughness += _HIDING_COST * np.outer(1 - _SHARES_OF_FILTER, np.abs(of_filter).sum(axis=1))
    filters *= _SHARES_OF_FILTER[roughness.argmin(axis=0), None]
    spectra -= filters
