"""A material's particles, outlined where it covers about half of a pixel.

A threshold on the signal would not do: blur carries a thick particle's bands far past its edge.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from polymerid.maps.cover import Cover
from polymerid.maps.materials import Material, unmix
from polymerid.maps.pieces import Pieces

# The outline lies at this share of the full cover. It is less than a half, because most particles
# thin out towards their edge and blur rounds their corners.
_EDGE = 0.36
_REACH = 3  # Pixels, within which a particle comes to its full cover.
_GLOW = 0.13  # Of a material's fullest cover. Anything fainter may be scattered light.
_SUMMIT = 0.8  # Of the fullest cover nearby. What stays under it is the flank of another particle.
_OVERLAP = 2  # Pixels, by which a particle may reach into the pieces of another.
_SATURATION = 0.65  # A particle loses less light over all its bands than at the strongest.
_CORNERS_TOO = np.ones((3, 3), bool)


class Region(NamedTuple):
    """A particle's pixels: `mask` within `box` of the map. `level` is 0 on its outline.

    Its spectrum is the mean of the spectra of `pieces`, with these `weights`.
    """

    box: tuple[slice, slice]
    mask: np.ndarray
    level: np.ndarray
    pieces: np.ndarray
    weights: np.ndarray


def find_regions(cover: Cover, pieces: Pieces, materials: list[Material]) -> Iterator[Region]:
    # Each of these arrays gets one more entry at its end for the empty filter, whose index is -1.
    piece_at = np.append(pieces.of_pixel, -1).astype(np.int32)[cover.numbers]
    strength = np.append(cover.strength, 0)
    owner, role = np.full(len(pieces.mass) + 1, -1), np.zeros(len(pieces.mass) + 1, np.int8)
    for number, material in enumerate(materials):
        owner[material.own] = number
    sharers = np.bincount(
        [piece for material in materials for piece in material.shared], minlength=len(role)
    )
    typical = np.array(
        [pieces.mass[material.own] @ pieces.features[material.own] for material in materials]
    )
    typical /= np.linalg.norm(typical, axis=1, keepdims=True)
    peaks = np.nanmax(pieces.spectra, axis=1) / np.linalg.norm(pieces.features, axis=1)
    boxes = np.array(
        [(y.start, x.start, y.stop, x.stop) for y, x in ndimage.find_objects(piece_at + 1)]
    )

    for number, (own, shared) in enumerate(materials):
        ends = boxes[own + shared]
        low = np.maximum(ends[:, :2].min(axis=0) - _OVERLAP, 0)
        high = np.minimum(ends[:, 2:].max(axis=0) + _OVERLAP, piece_at.shape)
        box = slice(low[0], high[0]), slice(low[1], high[1])
        piece, index = piece_at[box], cover.numbers[box]
        role[own], role[shared] = 2, 1
        is_own, inside = role[piece] == 2, role[piece] > 0
        role[own + shared] = 0

        amount = strength[index] * inside
        if ((piece >= 0) & ~inside).any():
            others = ndimage.maximum_filter(inside, 2 * _OVERLAP + 1) & (piece >= 0) & ~is_own
            rivals = np.setdiff1d(owner[piece[others]], [-1, number])
            if len(rivals):
                mixed = ndimage.maximum_filter(others & ~inside, 2 * _OVERLAP + 1) & inside | others
                parts = typical[[number, *rivals]]
                amount[mixed] = unmix(cover.features[index[mixed]], parts)[:, 0]
        opaque, gaps = cover.dark[box] & (inside | (piece < 0)), ~cover.usable[box]
        if opaque.any():
            amount[opaque] = amount[is_own].max()
        if gaps.any():
            amount[gaps] = ndimage.grey_closing(np.pad(amount, 1), 3)[1:-1, 1:-1][gaps]

        main = own[pieces.mass[own].argmax()]
        level, is_summit, noise = _level(amount, max(peaks[main], 1e-9), inside)
        # A dip within the noise does not split a faint fibre.
        labels, count = ndimage.label((level > -noise) & (amount > 0), _CORNERS_TOO)
        for label in range(1, count + 1):
            mask = (labels == label) & (level > 0)
            core = mask & is_own
            if not is_summit[core].any():  # It was taken for a part of a neighbour, yet lies apart.
                core = mask & inside & (sharers[piece] == 1)
            if is_summit[core].any():
                used, which = np.unique(piece[core], return_inverse=True)
                yield Region(box, mask, level, used, np.bincount(which, amount[core]))


def _level(
    amount: np.ndarray, peak: float, inside: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Each pixel's cover minus that at the outline, whether it is about full, and the noise.

    It is the light lost at the strongest band, not the absorbance, that grows in step with cover.
    """
    per_amount = _SATURATION * np.log(10) * peak
    lost = -np.expm1(-per_amount * amount)
    full = ndimage.maximum_filter(lost, 2 * _REACH + 1)
    level = lost - np.maximum(_EDGE * full, _GLOW * lost[inside].max())
    return level, lost > _SUMMIT * full, 2 * per_amount
