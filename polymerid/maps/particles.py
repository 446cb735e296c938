"""From a map to its particles: the steps of this package, in order."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy import ndimage

from polymerid.classes import OTHERS, UNKNOWN
from polymerid.io.cube import Cube
from polymerid.maps.background import Background, learn_background, match
from polymerid.maps.cover import Cover, find_cover
from polymerid.maps.features import slopes
from polymerid.maps.found import GAP, MapParticles, runs_of
from polymerid.maps.materials import find_materials
from polymerid.maps.merging import merge_regions, union
from polymerid.maps.outlines import Region, find_regions
from polymerid.maps.pieces import Pieces, find_pieces
from polymerid.maps.sizes import Size, measure
from polymerid.models.base import ReferenceClassifier
from polymerid.models.matches import Matches
from polymerid.threads import one_blas_thread

_FILTER_MATERIALS = {"PC", "PTFE", "CELLULOSE", "CA", *OTHERS}
_EVEN = 0.2  # A filter varies less than this in thickness.
_LEAST_BARE_FILTER = 200  # Pixels. A smaller map is a look at one particle.
_AGREEMENT = 0.6  # The least cosine between two halves of an unnamed particle's pixels.
_LIKE_FILTER, _TRACE = 0.75, 0.6  # A cosine, and a share of the filter's thickness.
_SPECK, _SMALL = 2, 10  # Pixels.
_LARGE = 0.2  # A share of the largest region of a particle.
_NAMED_SHARE = 0.02  # A piece needs this share of a particle's pixels to give it its spectrum.
_OPAQUE = 8  # Where the noise is this many times the usual, the filter lets no light through.


@one_blas_thread()
def find_particles(cube: Cube, classifier: ReferenceClassifier) -> MapParticles:
    """Sizes are in µm, or in pixels if the cube has no pixel size."""
    background = learn_background(cube, classifier)
    cover = find_cover(cube, background)
    if _is_particle(background, cover):
        background = background.absent()
        cover = find_cover(cube, background)
    axis = cube.wavenumbers[background.points]
    regions, spectra = list[Region](), np.empty((0, len(axis)), np.float32)
    if len(cover.places):
        regions, spectra = _outline(cube, background, cover, classifier)

    labels, sizes = np.where(cover.usable, np.int32(0), np.int32(GAP)), []
    at_edge = _edge(cover.usable)
    for number, (box, mask, level, *_) in enumerate(regions, start=1):
        there = labels[box]
        # Where two overlap, a small one must not vanish under the other.
        there[mask & ((there <= 0) | (mask.sum() < _SMALL))] = number
        size = measure(
            mask, level, (box[0].start, box[1].start), cube.geometry.pixel_size or (1, 1)
        )
        sizes.append((*size, at_edge[box][mask].any()))
    table = pd.DataFrame(sizes, columns=[*Size._fields, "at_edge"], dtype=float)
    table = table.astype({"pixels": int, "at_edge": bool})
    return MapParticles(
        cube.shape, runs_of(labels), table, axis, spectra, background.polymer, background.is_narrow
    )


def _outline(
    cube: Cube, background: Background, cover: Cover, classifier: ReferenceClassifier
) -> tuple[list[Region], np.ndarray]:
    """Each particle's region and spectrum, from the top of the map down."""
    axis, noise = cube.wavenumbers[background.points], background.features.noise
    name = partial(match, classifier, axis)
    pieces = find_pieces(cube, background, cover)
    pieces.spectra[:, noise > _OPAQUE * np.median(noise)] = np.nan
    found = name(pieces.spectra)
    # A piece that is named as the filter may be a trace of it.
    names = np.where(found.polymer == background.polymer, UNKNOWN, found.polymer)
    materials = find_materials(pieces, axis, names, found.best_match)
    parts = list(find_regions(cover, pieces, materials))
    spectra, found = _spectra_of(parts, cover, pieces, names, name)

    is_named = ~np.isin(found.polymer, [UNKNOWN, background.polymer])
    kept = [
        row
        for row in np.flatnonzero(~_is_thicker_filter(axis, spectra, background.mean)).tolist()
        if _is_more_than_noise(parts[row], is_named[row], cover, pieces)
    ]
    groups = merge_regions(kept, parts, axis, spectra, found, cube.shape)
    regions = [union([parts[row] for row in group]) for group in groups]
    clearest = np.array([_clearest(group, parts, found.confidence) for group in groups], int)
    order = np.argsort(
        [cover.numbers[region.box][region.mask].max() for region in regions], kind="stable"
    )
    return [regions[row] for row in order], spectra[clearest[order]]


def _is_particle(background: Background, cover: Cover) -> bool:
    """Whether what was taken for the filter is a particle that fills the field."""
    if background.polymer == UNKNOWN:
        return False
    covered = cover.numbers >= 0
    is_mostly_bare = (cover.usable & ~covered).mean() > 0.5
    patches = np.bincount(ndimage.label(covered, np.ones((3, 3)))[0].ravel())[1:]
    if is_mostly_bare and (patches > 3).sum() >= 3:
        return False
    may_be_filter = background.unevenness < _EVEN and covered.size >= _LEAST_BARE_FILTER
    return not (may_be_filter and background.polymer in _FILTER_MATERIALS)


def _spectra_of(
    regions: list[Region],
    cover: Cover,
    pieces: Pieces,
    names: np.ndarray,
    name: Callable[[np.ndarray], Matches],
) -> tuple[np.ndarray, Matches]:
    """The regions' mean spectra and their matches.

    An unknown region takes the spectrum of its largest piece that is named as its best match.
    """
    spectra = np.empty((len(regions), pieces.spectra.shape[1]), np.float32)
    for spectrum, region in zip(spectra, regions, strict=True):
        spectrum[:] = region.weights @ pieces.spectra[region.pieces] / region.weights.sum()
    found = name(spectra)
    for row in np.flatnonzero(found.polymer == UNKNOWN):
        # A saturated middle may hide what the thinner parts show.
        numbers = cover.numbers[regions[row].box][regions[row].mask]
        within, pixels = np.unique(pieces.of_pixel[numbers[numbers >= 0]], return_counts=True)
        pixels *= names[within] == found.best_match[row]
        if pixels.max() > _NAMED_SHARE * len(numbers):
            spectra[row] = pieces.spectra[within[pixels.argmax()]]
    return spectra, found


def _clearest(group: list[int], regions: list[Region], confidence: np.ndarray) -> int:
    """The one of a particle's large regions that is named most surely. The first is the largest."""
    least = _LARGE * regions[group[0]].mask.sum()
    return max(
        (row for row in group if regions[row].mask.sum() >= least), key=confidence.__getitem__
    )


def _is_thicker_filter(axis: np.ndarray, spectra: np.ndarray, filter: np.ndarray) -> np.ndarray:
    """Which spectra are little but a trace of the filter's own bands."""
    own = np.nan_to_num(slopes(axis, spectra))
    of_filter = np.nan_to_num(slopes(axis, filter + 0 * spectra))  # With the same points missing.
    shared, lengths = (own * of_filter).sum(axis=1), np.linalg.norm([own, of_filter], axis=2)
    is_like = np.abs(shared) > _LIKE_FILTER * lengths[0] * lengths[1]
    return is_like & (np.abs(shared) < _TRACE * lengths[1] ** 2)


def _is_more_than_noise(region: Region, is_named: bool, cover: Cover, pieces: Pieces) -> bool:
    """A speck, or a region with no name, must be well over the limit of detection.

    With no name, two halves of its pixels must also look alike. Around a dead pixel they do not.
    """
    if is_named and region.mask.sum() > _SPECK:
        return True
    pixels = cover.numbers[region.box][cover.numbers[region.box] >= 0]
    pixels = pixels[np.isin(pieces.of_pixel[pixels], region.pieces)]
    pixels = pixels[cover.strength[pixels].argsort()]
    one, other = (cover.features[pixels[first::2]].sum(axis=0) for first in (0, 1))
    agree = one @ other > _AGREEMENT * np.linalg.norm(one) * np.linalg.norm(other)
    return bool((is_named or agree) and cover.is_clear[pixels].any())


def _edge(usable: np.ndarray) -> np.ndarray:
    """The pixels at the map's border, or beside a gap of more than a few pixels."""
    gaps = ndimage.binary_opening(~usable, np.ones((2, 2))) if not usable.all() else ~usable
    edge = ndimage.binary_dilation(gaps) if gaps.any() else gaps
    edge[[0, -1]] = edge[:, [0, -1]] = True
    return edge
