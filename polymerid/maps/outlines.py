"""A material's particles, outlined where it covers about half of a pixel.

A threshold on the signal would not do: blur carries a thick particle's bands far past its edge.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from polymerid.maps.cover import Cover
from polymerid.maps.features import directions, unmix
from polymerid.maps.materials import Material
from polymerid.maps.pieces import Pieces

# The outline lies at this share of the full cover. It is less than a half, because most particles
# thin out towards their edge and blur rounds their corners.
EDGE = 0.36
TELL=0.9
BR=7
HID=1
DEEP=0.5
_REACH = 3  # Pixels, within which a particle comes to its full cover.
_GLOW = 0.13  # Of a material's fullest cover. Anything fainter may be scattered light.
_SUMMIT = 0.8  # Of the fullest cover nearby. What stays under it is the flank of another particle.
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
    # These arrays have one more entry at their end for the empty filter, whose index is -1.
    material_of, is_own = np.full(len(pieces.mass) + 1, -1), np.zeros(len(pieces.mass) + 1, bool)
    for number, (own, shared) in enumerate(materials):
        material_of[own], material_of[shared], is_own[own] = number, number, True
    piece_at = np.append(pieces.of_pixel, -1).astype(np.int32)[cover.numbers]
    strength, unit = np.append(cover.strength, 0), directions(pieces.features)

    for number, tight in enumerate(ndimage.find_objects(material_of[piece_at] + 1)):
        box = _with_margin(tight, _REACH + 1)
        piece, index, own = piece_at[box], cover.numbers[box], materials[number].own
        inside = material_of[piece] == number
        amount = strength[index] * inside
        rivals = is_own[piece] & ~inside
        if rivals.any():
            # Each pixel is taken as a mixture with the nearest other material, where that is pure.
            near = ndimage.maximum_filter(inside, 2 * _REACH + 1) & (piece >= 0)
            pure = rivals & ~ndimage.maximum_filter(inside, 3)
            y, x = ndimage.distance_transform_cdt(
                ~(pure if pure.any() else rivals), "taxicab", False, True
            )[:, near]
            typical = directions(pieces.mass[own] @ unit[own])
            rival = unit[piece[y, x]]
            unmixed = unmix(cover.features[index[near]], typical, rival)
            amount[near] = np.where(np.abs(rival @ typical) < TELL, unmixed, amount[near])
            deep = ndimage.minimum_filter(inside, 5)
            amount[deep] = np.maximum(amount[deep], DEEP * amount[inside].max())

        full = ndimage.maximum_filter(amount, 2 * _REACH + 1)
        level = amount - np.maximum(EDGE * full, _GLOW * amount[inside].max())
        is_core = inside & is_own[piece] & (level > 0)
        # A dip within the noise does not split a faint fibre.
        body = (level > -2) & (amount > 0)
        if rivals.any():
            # Nor does something stronger that lies across it.
            own_strength = ndimage.maximum_filter(strength[index] * is_core, BR)
            body |= ~inside & (own_strength > 0) & (strength[index] > HID*own_strength)
        labels, _ = ndimage.label(body, _CORNERS_TOO)
        for label, part in enumerate(ndimage.find_objects(labels), start=1):
            part = _with_margin(part, 1)
            mask = (labels[part] == label) & (level[part] > 0)
            core = mask & is_core[part]
            if core.any() and (amount[part] > _SUMMIT * full[part])[mask & inside[part]].any():
                used, which = np.unique(piece[part][core], return_inverse=True)
                top, left = box[0].start + part[0].start, box[1].start + part[1].start
                place = slice(top, top + mask.shape[0]), slice(left, left + mask.shape[1])
                yield Region(place, mask, level[part], used, np.bincount(which, amount[part][core]))


def _with_margin(box: tuple[slice, ...], margin: int) -> tuple[slice, slice]:
    rows, columns = (slice(max(span.start - margin, 0), span.stop + margin) for span in box)
    return rows, columns
