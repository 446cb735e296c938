"""Each polymer's colour, the same on the page, the maps and the figures."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from polymerid.classes import UNKNOWN
from polymerid.survey.decisions.spelling import EXCLUDED
from polymerid.survey.results import Results

# Greens and browns are kept for natural materials, and grey for the unknown.
_COLOURS = {
    "PE": "#0072b2", "PP": "#d98200", "PS": "#c2569a", "PET": "#c8402f", "PA": "#6f52b5",
    "PC": "#1f3a70", "PUR": "#e0706f", "PVC": "#2f9fd0", "PMMA": "#8c2a5c", "ABS": "#a88cdb",
    "EVA": "#5a7fd6", "PLA": "#b5a000", "PAN": "#12939a", "CA": "#b4603a", "POM": "#7a1f1f",
    "PTFE": "#4b2a7b", "SILICONE": "#d985c4", "RUBBER": "#993399", "OTHER_SYNTHETIC": "#5f7389",
    "CELLULOSE": "#4f9143", "PROTEIN": "#86693c", "CHITIN": "#8aa53a", "OTHER_NATURAL": "#2f5d3a",
    UNKNOWN: "#a3abb4", EXCLUDED: "#d9dde2",
}  # fmt: skip
_TAKEN = ("#1c2530", "#000000", "#ffffff")  # The particle's own line, and the paper.
# In Oklab. Within these, a thin line shows beside the particle's, and no colour glares.
_DARKEST, _LIGHTEST, _MOST_CHROMA = 0.45, 0.8, 0.19
# From linear sRGB to the cones' responses, and from their cube roots to Oklab (Ottosson 2020).
_TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
_TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]


def colours_of(results: Results) -> dict[str, str]:
    """For every name that the model or a correction can give.

    The user's own get theirs in the order of their first use, so a new name changes no other's.
    """
    names = dict.fromkeys([*results.model.materials, *results.corrections.names])
    own = [name for name in names if name not in _COLOURS]
    colours = _COLOURS | dict(zip(own, _further_colours(), strict=False))
    return {name: colours[name] for name in names}


def _further_colours() -> Iterator[str]:
    """Each is the one that looks least like all of ours, and all before it."""
    choices = np.array(list(product(range(0, 256, 17), repeat=3)))
    looks = _oklab(choices)
    lightness, chroma = looks[:, 0], np.hypot(looks[:, 1], looks[:, 2])
    is_fit = (lightness >= _DARKEST) & (lightness <= _LIGHTEST) & (chroma <= _MOST_CHROMA)
    choices, looks = choices[is_fit], looks[is_fit]
    taken = _oklab([list(bytes.fromhex(colour[1:])) for colour in (*_COLOURS.values(), *_TAKEN)])
    distances = cdist(looks, taken).min(axis=1)
    while True:
        farthest = distances.argmax()
        yield "#{:02x}{:02x}{:02x}".format(*choices[farthest])
        distances = np.minimum(distances, cdist(looks, looks[[farthest]])[:, 0])


def _oklab(colours: ArrayLike) -> np.ndarray:
    """From (colours, 3) bytes to a space in which distance is how different two colours look."""
    linear = (np.asarray(colours) / 255) ** 2.2
    return np.cbrt(linear @ np.transpose(_TO_CONES)) @ np.transpose(_TO_OKLAB)
