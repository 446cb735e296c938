"""A material's particles, outlined where it covers about half of a pixel.

A threshold on the signal would not do: blur carries a thick particle's bands far past its edge.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from polymerid.maps.cover import Cover
from polymerid.maps.features import SAME_MATERIAL, directions, unmix
from polymerid.maps.materials import Material
from polymerid.maps.pieces import Pieces

# The outline lies at this share of the full cover. It is less than a half, because most particles
# thin out towards their edge and blur rounds their corners.
EDGE = 0.36
_NEARBY = 7  # The side of a square in which a particle comes to its full cover, in pixels.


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
    # These arrays have one more entry at their end for the empty filter, whose index is -1.
    material_of, is_own = np.full(len(pieces.mass) + 1, -1), np.zeros(len(pieces.mass) + 1, bool)
    for number, (own, shared) in enumerate(materials):
        material_of[own], material_of[shared], is_own[own] = number, number, True
    piece_at = np.append(pieces.of_pixel, -1).astype(np.int32)[cover.numbers]
    strength_at, unit = np.append(cover.strength, 0)[cover.numbers], directions(pieces.features)

    for number, tight in enumerate(ndimage.find_objects(material_of[piece_at] + 1)):
        box, own = _with_margin(tight, _NEARBY // 2 + 1), materials[number].own
        piece, strength = piece_at[box], strength_at[box]
        inside = material_of[piece] == number
        amount, rivals = strength * inside, is_own[piece] & ~inside
        if rivals.any():
            # Each pixel is taken for a mixture with the nearest other material.
            near = ndimage.maximum_filter(inside, _NEARBY) & (piece >= 0)
            y, x = _nearest_pure(rivals, inside)[:, near]
            typical, rival = directions(pieces.mass[own] @ unit[own]), unit[piece[y, x]]
            unmixed = unmix(cover.features[cover.numbers[box][near]], typical, rival)
            amount[near] = np.where(np.abs(rival @ typical) < SAME_MATERIAL, unmixed, amount[near])

        level = amount - EDGE * ndimage.maximum_filter(amount, _NEARBY)
        is_core = inside & is_own[piece] & (level > 0)
        # Neither a dip within the noise splits a fibre, nor something stronger that lies across it.
        body = (level > -2) & (amount > 0)
        if rivals.any():
            beside = ndimage.maximum_filter(strength * is_core, _NEARBY)
            body |= ~inside & (beside > 0) & (strength > beside)

        for part, is_body in _bodies(body):
            mask = is_body & (level[part] > 0)
            core, ours = mask & is_core[part], mask & inside[part]
            if core.any() and ours.sum() > mask.sum() / 2:
                used, which = np.unique(piece[part][core], return_inverse=True)
                top, left = box[0].start + part[0].start, box[1].start + part[1].start
                place = slice(top, top + mask.shape[0]), slice(left, left + mask.shape[1])
                yield Region(place, mask, level[part], used, np.bincount(which, amount[part][core]))


def _nearest_pure(rivals: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """(2, rows, columns): the nearest of `rivals`, if possible beyond the blur of `inside`."""
    pure = rivals & ~ndimage.maximum_filter(inside, 3)
    return ndimage.distance_transform_cdt(~(pure if pure.any() else rivals), "taxicab", False, True)


def _bodies(mask: np.ndarray) -> Iterator[tuple[tuple[slice, slice], np.ndarray]]:
    """Each connected part: a box around it, and its pixels there."""
    labels, _ = ndimage.label(mask, np.ones((3, 3), bool))
    for label, tight in enumerate(ndimage.find_objects(labels), start=1):
        box = _with_margin(tight, 1)
        yield box, labels[box] == label


def _with_margin(box: tuple[slice, ...], margin: int) -> tuple[slice, slice]:
    rows, columns = (slice(max(span.start - margin, 0), span.stop + margin) for span in box)
    return rows, columns
