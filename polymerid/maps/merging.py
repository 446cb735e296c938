"""Joining regions that are one particle, although noise or saturation set their spectra apart."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from polymerid.classes import UNKNOWN
from polymerid.maps.features import slope_directions
from polymerid.maps.outlines import Region
from polymerid.models.matches import Matches

_WITHIN = 0.5  # A region may be a part of another if this share of it is within that one's outline.
_SATURATED = 1.3  # Absorbance. With bands over this, a part may be named as a similar polymer.
# A part still stays apart if its confidence is over the first, and its cosine with the whole is
# under the second.
_SURE, _SIMILAR = 0.97, 0.3


def merge_regions(
    rows: Sequence[int],
    regions: Sequence[Region],
    wavenumbers: np.ndarray,
    spectra: np.ndarray,
    found: Matches,
    shape: tuple[int, int],
) -> list[list[int]]:
    """Group these `rows` of the regions into particles, each with its largest region first.

    A region joins a larger one that it touches if they have one name. It also does if one lies
    within the other, and its own name is missing or may come from saturation.
    """
    shapes, is_saturated = (
        slope_directions(wavenumbers, spectra),
        np.nanmax(spectra, 1) > _SATURATED,
    )
    names = found.polymer
    near = np.full(shape, -1, np.int32)  # The largest region on or beside each pixel.
    groups: dict[int, list[int]] = {}

    def is_part(row: int, host: int) -> bool:
        if names[row] == names[host] != UNKNOWN:
            return True
        is_nameless, may_be_misnamed = names[row] == UNKNOWN, is_saturated[[row, host]].any()
        if not (is_nameless or may_be_misnamed):
            return False
        within, around = _nesting(regions[row], [regions[member] for member in groups[host]])
        is_distinct = found.confidence[row] > _SURE and shapes[row] @ shapes[host] < _SIMILAR
        return around > _WITHIN or (within > _WITHIN and not is_distinct)

    for row in sorted(rows, key=lambda row: -regions[row].mask.sum()):
        there, mask = near[regions[row].box], regions[row].mask
        touched = sorted(set(there[mask].tolist()) - {-1})
        host = next((other for other in touched if is_part(row, other)), row)
        groups.setdefault(host, []).append(row)
        there[ndimage.maximum_filter(mask, 3) & (there < 0)] = host
    return list(groups.values())


def union(regions: list[Region]) -> Region:
    if len(regions) == 1:
        return regions[0]
    box = _box_around(regions)
    level = _level_in(box, regions)
    pieces = np.concatenate([region.pieces for region in regions])
    return Region(
        box, level > 0, level, pieces, np.concatenate([region.weights for region in regions])
    )


def _nesting(region: Region, others: list[Region]) -> tuple[float, float]:
    """The share of it within the others' outline, and the share of them within its own."""
    box = _box_around([region, *others])
    own, theirs = _level_in(box, [region]) > 0, _level_in(box, others) > 0
    return _solid(theirs)[own].mean(), _solid(own)[theirs].mean()


def _solid(mask: np.ndarray) -> np.ndarray:
    return ndimage.binary_fill_holes(ndimage.grey_closing(np.pad(mask, 2), 3))[2:-2, 2:-2]


def _box_around(regions: list[Region]) -> tuple[slice, slice]:
    rows, columns = (
        slice(min(span.start for span in spans), max(span.stop for span in spans))
        for spans in zip(*(region.box for region in regions), strict=True)
    )
    return rows, columns


def _level_in(box: tuple[slice, slice], regions: list[Region]) -> np.ndarray:
    """The highest of their levels at each pixel of `box`, which is over 0 only in their masks."""
    top, left = box[0].start, box[1].start
    level = np.full((box[0].stop - top, box[1].stop - left), np.nan)
    for (rows, columns), mask, own, *_ in regions:
        there = level[
            rows.start - top : rows.stop - top, columns.start - left : columns.stop - left
        ]
        np.fmax(there, np.where(mask | (own <= 0), own, np.nan), out=there)
    return level
