"""A round filter in a square map: the circle beyond which lie a support ring or empty corners."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from polymerid.maps.sample import Sample

_RADII = (0.3, 0.65)  # As shares of the map's shorter side.
_OFF_CENTRE = 0.1  # Likewise.
_LEAST_SIDE = 40  # Pixels. A smaller map is a look at one particle.
_LEAST_STEP = 0.02  # In transmittance, across the edge.
_PARTICLE = 0.3  # The share of the light that one takes, in its strongest band.
_AROUND = np.exp(2j * np.pi * np.arange(96) / 96)


class Disc(NamedTuple):
    """In pixels. The centre is a complex number, x + iy."""

    centre: complex
    radius: float

    def beyond(self, shape: tuple[int, ...], step: int = 1) -> np.ndarray:
        """How far outside it each point of a lattice lies."""
        y, x = np.ogrid[: shape[0], : shape[1]]
        return np.hypot(step * x - self.centre.real, step * y - self.centre.imag) - self.radius


def find_disc(sample: Sample) -> Disc | None:
    """The innermost circle that has one thing all around its outside, and another inside."""
    shape, side = sample.usable.shape, min(sample.usable.shape)
    if side < _LEAST_SIDE:
        return None
    light = np.where(sample.usable, 10 ** -sample.absorbance.mean(axis=2).clip(-1), np.nan)
    shifts = np.arange(-int(_OFF_CENTRE * side), int(_OFF_CENTRE * side) + 1)
    centres = (shape[1] // 2 + shifts + 1j * (shape[0] // 2 + shifts[:, None])).ravel()
    radii = np.arange(int(_RADII[0] * side) - 1, _RADII[1] * side)
    padded = np.pad(light, side, constant_values=np.nan)
    places = centres[:, None, None] + np.round(radii[:, None] * _AROUND) + side * (1 + 1j)
    circles = padded[places.imag.astype(int), places.real.astype(int)]

    # Blur takes a pixel or two, so circles are compared that lie three apart.
    inside, outside = circles[:, :-3], circles[:, 3:]
    usual = _quantile(outside, 0.5)
    steps = _quantile(np.abs(inside - usual), 0.4) - 2 * _quantile(np.abs(outside - usual), 0.8)
    steps = np.nan_to_num(steps[..., 0])
    is_edge = steps.max(axis=0) > _LEAST_STEP
    if not is_edge.any():
        return None
    first = is_edge.argmax()
    near = steps[:, first : first + 4]
    centre, ring = np.argwhere(near > 0.9 * near.max()).T
    disc = Disc(centres[centre].mean(), radii[first + ring].mean() + 1.5)

    # Light corners with particles in them are the filter, and the disc is a deposit on it.
    beyond, level = disc.beyond(shape), np.median(usual[centre, first + ring])
    corners = 10 ** -sample.absorbance[sample.usable & (beyond > 2)].clip(-1)
    is_light = level > np.nanmedian(light[beyond < 0]) and len(corners)
    if is_light and (np.quantile(corners, 0.25, axis=0) - corners > _PARTICLE * level).any():
        return None
    return Disc(sample.step * disc.centre, sample.step * disc.radius)


def _quantile(circles: np.ndarray, share: float) -> np.ndarray:
    """Along the last axis. NaN if under a quarter of a circle lies in the map."""
    known = np.isfinite(circles).sum(axis=-1, keepdims=True)
    found = np.take_along_axis(np.sort(circles), (share * known).astype(int), axis=-1)
    return np.where(4 * known >= circles.shape[-1], found, np.nan)
