"""The filters that particles lie on, and the light that a microscope gets from them.

Metal absorbs nothing, so a particle on metal is a particle on no filter.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from polymerid.techniques.infrared.optics import from_filter
from polymerid.techniques.simulation.bands import Components, Part, to_unit_height


class _Kind(NamedTuple):
    copies: int  # How many filters of this kind are drawn.
    parts: tuple[Part, ...]
    depth: tuple[float, float]  # The optical depth of its strongest band.
    reflecting: float  # How often it is measured in reflectance, not in transmission.


def _only(*names: str) -> Part:
    return names, 1, 1, 1


_DAMP: Part = ("moisture", "water"), 0.7, 0.02, 0.3
_CELLULOSE_ESTERS: tuple[Part, ...] = (
    _only("cellulose_nitrate"),
    (("cellulose_acetate",), 0.8, 0.05, 0.5),
    (("cellulose", "regenerated_cellulose"), 0.75, 0.1, 1.5),
    _DAMP,
)
_KINDS = (
    _Kind(520, _CELLULOSE_ESTERS, (10, 400), 0.85),
    _Kind(60, (_only("cellulose"), _DAMP), (10, 200), 0.9),
    _Kind(170, (_only("glass", "glass", "silica"), _DAMP), (10, 300), 0.8),
    _Kind(170, (_only("alumina"),), (10, 100), 0.2),
    _Kind(60, (_only("polycarbonate"),), (2, 15), 0.2),
    _Kind(70, (_only("polytetrafluoroethylene"),), (3, 60), 0.3),
    _Kind(70, (_only("silicon"),), (0.2, 1.5), 0.2),
)
# What a sample leaves on the whole filter. Silicone comes from grease, tubes and seals.
_RESIDUE: tuple[Part, ...] = (
    (("biofilm", "clay", "humus", "silica", "sea_salt"), 0.5, 0.005, 0.1),
    (("polydimethylsiloxane",), 0.4, 0.05, 1.5),
)


class Filters(NamedTuple):
    """`absorption` and `light` are (filters, grid), with a top of 1."""

    absorption: np.ndarray
    light: np.ndarray
    is_ester: np.ndarray


def draw_filters(components: Components) -> Filters:
    rand, absorption, light = components.rand, [], []
    for n, parts, depth, reflecting in _KINDS:
        absorption.append(to_unit_height(components.mix(n, parts)))
        used = absorption[-1] + components.mix(n, _RESIDUE) * min(1, depth[1] / 300)
        used *= np.exp(0.2 * rand.curves(n, 25) + 0.3 * rand.curves(n, 120))
        depths, reflected = rand.log_uniform(n, *depth), rand.chance(n, reflecting)
        light.append(from_filter(to_unit_height(used), depths, reflected, rand))
    is_ester = np.concatenate([[kind.parts is _CELLULOSE_ESTERS] * kind.copies for kind in _KINDS])
    return Filters(np.vstack(absorption), np.vstack(light), is_ester)
