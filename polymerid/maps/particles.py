"""From a map to its particles: the steps of this package, in order."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import ndimage

from polymerid.io.cube import Cube
from polymerid.maps.background import Background, learn_background
from polymerid.maps.cover import Cover, find_cover
from polymerid.maps.disc import find_disc
from polymerid.maps.features import STRONG_BANDS
from polymerid.maps.fibres import uncrossed
from polymerid.maps.found import GAP, MapParticles, runs_of
from polymerid.maps.materials import find_materials, sureness
from polymerid.maps.naming import name_pieces
from polymerid.maps.outlines import Region, find_regions
from polymerid.maps.pieces import find_pieces
from polymerid.maps.sample import read_sample
from polymerid.maps.sizes import Size, measure
from polymerid.models.base import ReferenceClassifier
from polymerid.threads import one_blas_thread

_SPECK = 2  # Pixels.
_MARGIN = 3  # Steps of the sample, within which a round filter's edge and its blur lie.

Particle = tuple[Region, np.ndarray]  # With its spectrum.


@one_blas_thread()
def find_particles(cube: Cube, classifier: ReferenceClassifier) -> MapParticles:
    """Sizes are in µm, or in pixels if the cube has no pixel size."""
    background, cover, on_filter = _find_filter(cube, classifier)
    axis = cube.wavenumbers[background.points]
    found = _outline(cube, background, cover, classifier) if len(cover.places) else []
    # The ring around a round filter is found like any particle, and takes its blur with it.
    within = ndimage.minimum_filter(on_filter, 5)
    found = [each for each in found if within[each[0].box][each[0].mask].mean() > 0.5]

    counted = cover.usable & on_filter
    labels, found = _labelled(np.where(counted, np.int32(0), np.int32(GAP)), found)
    at_edge, pixel_size, sizes = _edge(counted), cube.geometry.pixel_size or (1, 1), []
    for (box, mask, level, *_), _ in found:
        size = measure(mask, level, (box[0].start, box[1].start), pixel_size)
        sizes.append((*size, at_edge[box][mask].any()))
    table = pd.DataFrame(sizes, columns=[*Size._fields, "at_edge"], dtype=float)
    # A pixel under two particles is counted for one, so that their shares of the filter add up.
    pixels = np.bincount(labels[labels > 0] - 1, minlength=len(found))
    table = table.assign(pixels=pixels, area=pixels * float(np.prod(pixel_size)))
    spectra = np.array([spectrum for _, spectrum in found], np.float32).reshape(-1, len(axis))
    return MapParticles(
        cube.shape,
        runs_of(labels),
        table.astype({"at_edge": bool}),
        axis,
        spectra,
        background.polymer,
        background.is_narrow,
    )


def _find_filter(
    cube: Cube, classifier: ReferenceClassifier
) -> tuple[Background, Cover, np.ndarray]:
    """The filter, what covers it, and which pixels of the map are of the filter."""
    sample, everywhere = read_sample(cube), np.ones(cube.shape, bool)
    axis, margin = cube.wavenumbers[sample.points], _MARGIN * sample.step
    if disc := find_disc(sample):
        within = disc.beyond(sample.usable.shape, sample.step) < -margin
        on_disc = sample._replace(usable=sample.usable & within)
        background, beyond = learn_background(on_disc, axis, classifier), disc.beyond(cube.shape)
        cover = find_cover(cube, background, beyond < margin)
        if background.is_like_a_filter or _bears_particles(cover, beyond < -margin):
            return background, cover, beyond < 0
    background = learn_background(sample, axis, classifier)
    cover = find_cover(cube, background, everywhere)
    if background.is_like_a_filter or _bears_particles(cover, everywhere):
        return background, cover, everywhere
    # What was taken for the filter is a particle that fills the field.
    return background.absent(), find_cover(cube, background.absent(), everywhere), everywhere


def _bears_particles(cover: Cover, area: np.ndarray) -> bool:
    """Whether much of the area is bare, and several things lie on it."""
    covered = (cover.numbers >= 0) & area
    patches = np.bincount(ndimage.label(covered, np.ones((3, 3)))[0].ravel())[1:]
    return covered[area].mean() < 2 / 3 and (patches > _SPECK).sum() >= 3


def _outline(
    cube: Cube, background: Background, cover: Cover, classifier: ReferenceClassifier
) -> list[Particle]:
    """The particles, from the top of the map down."""
    pieces = find_pieces(cube, background.points, cover)
    names = name_pieces(pieces, background, cube.wavenumbers[background.points], classifier)
    say, found = sureness(names), []
    for region in find_regions(cover, pieces, find_materials(pieces, names)):
        weights = region.weights * say[region.pieces]
        weights /= weights.sum()
        spectrum = weights @ pieces.spectra[region.pieces]
        is_named = weights @ names.is_named[region.pieces] > 0.5
        if (is_named and region.mask.sum() > _SPECK) or _is_plain_to_see(spectrum, background):
            found += [(fibre, spectrum) for fibre in uncrossed(region)]
    return sorted(found, key=lambda each: cover.numbers[each[0].box][each[0].mask].max())


def _is_plain_to_see(spectrum: np.ndarray, background: Background) -> bool:
    """A speck, or a region with no name, needs strong bands or must be dark."""
    spectrum, features = np.nan_to_num(spectrum), background.features
    heights = np.abs(spectrum @ features.weights @ features.heights)
    return heights.max() > STRONG_BANDS or spectrum.mean() > background.dark


def _labelled(labels: np.ndarray, found: list[Particle]) -> tuple[np.ndarray, list[Particle]]:
    """Number the pixels of `labels`. The smaller of two lies on top, and a hidden one goes."""
    for row in np.argsort([-region.mask.sum() for region, _ in found], kind="stable"):
        box, mask, *_ = found[row][0]
        labels[box][mask] = row + 1
    shown, renumbered = np.unique(labels[labels > 0], return_inverse=True)
    labels[labels > 0] = renumbered + 1
    return labels, [found[number - 1] for number in shown]


def _edge(usable: np.ndarray) -> np.ndarray:
    """The pixels at the map's border, or beside a gap of more than a few pixels."""
    gaps = ndimage.binary_opening(~usable, np.ones((2, 2))) if not usable.all() else ~usable
    edge = ndimage.binary_dilation(gaps) if gaps.any() else gaps
    edge[[0, -1]] = edge[:, [0, -1]] = True
    return edge
