"""Which pixels of a sample of a map are empty filter, however crowded and uneven it is."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy import ndimage

from polymerid.maps.features import STRONG_BANDS, Features

_CELL = 6  # The side of a cell of the sample, of which the emptiest pixels are taken.
_EMPTIEST = 0.12
_THICKNESS = (0.6, 1.8)  # Of the filter, as a multiple of that at its plainest.
_THICKNESS_SPREAD = 0.12  # Allowed for, whether or not the sample shows it.
_MOST_DRIFT = 0.12  # Absorbance.
_OUTLYING = 3.5  # Standard deviations.
_FLAT = 3  # Noise alone gives neighbours a mean squared difference of 2.
_LEAST_ZONE = 6  # Pixels.


def plainest_pixels(spectra: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """The pixels with the weakest bands, except those that show none because they are opaque."""
    darkness = spectra.mean(axis=1)
    light = np.flatnonzero(darkness <= np.median(darkness))
    return light[np.argsort(np.abs(heights[light]).sum(axis=1))[: len(spectra) // 20 + 1]]


def find_empty(
    spectra: np.ndarray,
    usable: np.ndarray,
    features: Features,
    plain: np.ndarray,
    is_particle: Callable[[np.ndarray], np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    """Which spectra are of the empty filter, and the matrix that whitens their features.

    Args:
        spectra: Those of the pixels that are true in `usable`, the sample's lattice.
        plain: The rows of some that are surely empty.
        is_particle: Whether the model names each of some spectra, minus the filter, as a polymer.
    """
    bands, plainest = spectra @ features.weights, spectra[plain].mean(axis=0)
    own = np.median(bands[plain], axis=0)
    thickness = (bands @ own / max(own @ own, 1e-9)).clip(*_THICKNESS)
    excess = bands - np.outer(thickness, own)
    of_filter, of_noise = np.abs(own @ features.heights).max(), np.abs(features.heights).max()
    heights = np.abs(excess @ features.heights).max(axis=1)
    emptiest = _emptiest_of_cells(usable, excess)
    # Fringes, or bands that set tiles apart, show even in the emptiest pixels.
    drift = min(2 * np.quantile(heights[emptiest], 0.95) - 5 * of_noise, _MOST_DRIFT)
    is_weak = heights < max(STRONG_BANDS, 0.15 * of_filter, 5 * of_noise, drift)

    def unnamed(groups: Sequence[np.ndarray]) -> np.ndarray:
        beyond = [
            spectra[group].mean(axis=0) - thickness[group].mean() * plainest for group in groups
        ]
        is_named = is_particle(np.reshape(beyond, (-1, len(plainest))))
        pixels = np.concatenate(
            [plain, *(group for group, named in zip(groups, is_named, strict=True) if not named)]
        )
        return np.union1d(pixels[is_weak[pixels]], plain)

    seeds = unnamed(list(emptiest))
    empty, whitening = _grow(bands, seeds, is_weak, own)
    # A tile that is small, or cut by the map's edge, has no cell to itself.
    if zones := _flat_zones(usable, bands @ whitening, is_weak & ~empty):
        empty, whitening = _grow(bands, np.union1d(seeds, unnamed(zones)), is_weak, own)
    return empty, whitening


def _emptiest_of_cells(usable: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """(cells, pixels): the emptiest of each cell, except in cells unlike their neighbours."""
    side = min(max(min(usable.shape) // 4, 1), _CELL)
    y, x = np.array(np.nonzero(usable)) // side
    cells = y * (x.max() + 1) + x

    order = np.lexsort((np.linalg.norm(excess, axis=1), cells))
    taken = np.arange(math.ceil(_EMPTIEST * side**2))
    _, firsts, counts = np.unique(cells[order], return_index=True, return_counts=True)
    members = order[firsts[:, None] + taken % counts[:, None]]

    # A tile differs over many cells, and a particle or its blur in one or two.
    places, sizes = (y[members[:, 0]], x[members[:, 0]]), np.zeros((y.max() + 1, x.max() + 1))
    sizes[places] = np.linalg.norm(excess[members].mean(axis=1), axis=1)
    around = ndimage.median_filter(sizes, 3)[places]
    return members[sizes[places] <= 2 * np.maximum(around, np.quantile(sizes[places], 0.25))]


def _flat_zones(usable: np.ndarray, scores: np.ndarray, wanted: np.ndarray) -> list[np.ndarray]:
    """Patches of `wanted` pixels that differ only by noise. A particle's blur differs by more."""
    lattice = np.full((*usable.shape, scores.shape[1]), np.nan, np.float32)
    lattice[usable] = np.where(wanted[:, None], scores, np.nan)
    down, across = (np.mean(np.diff(lattice, axis=axis) ** 2, axis=2) < _FLAT for axis in (0, 1))
    squares = down[:, 1:] & down[:, :-1] & across[1:] & across[:-1]
    is_flat = np.zeros(usable.shape, bool)
    for y, x in np.ndindex(2, 2):
        is_flat[y : y + squares.shape[0], x : x + squares.shape[1]] |= squares
    zones = ndimage.value_indices(ndimage.label(is_flat)[0][usable], ignore_value=0)
    return [pixels for (pixels,) in zones.values() if len(pixels) >= _LEAST_ZONE]


def _grow(
    bands: np.ndarray, seeds: np.ndarray, is_weak: np.ndarray, own: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which pixels are like the seeds, and the matrix that gives those a variance of 1."""
    empty = np.isin(np.arange(len(bands)), seeds)
    for _ in range(4):
        centred = bands - bands[empty].mean(axis=0)
        covariance = centred[empty].T @ centred[empty] / empty.sum()
        variances, directions = np.linalg.eigh(
            covariance + _THICKNESS_SPREAD**2 * np.outer(own, own)
        )
        whitening = directions / np.sqrt(variances.clip(1))
        scores = centred @ whitening
        # A limit in each direction keeps the blur around particles from being learnt bit by bit.
        empty = is_weak & (np.abs(scores).max(axis=1) < _OUTLYING)
        empty[seeds] = True
    return empty, whitening
