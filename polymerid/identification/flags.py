"""The flags that make a spectrum unknown, whichever method matched it.

The answers of stored models depend on these rules. A new or changed rule needs a new method
version, and must not apply to the older ones.
"""

from __future__ import annotations

from functools import cache, cached_property

import numpy as np

from polymerid.classes import CLASSES, NATURAL
from polymerid.identification import impostors
from polymerid.models.grid import FINGERPRINT, GRID, STEP, Filter, between, gaussian
from polymerid.models.references import Batch, ReferenceSearch

FLAG_MEANINGS = {
    "narrow_range": "Too little of the library's range was measured to judge.",
    "no_signal": "No band stands out from the noise.",
    "stearate": "A fatty acid or its salt, as from gloves or soap, which looks like PE.",
    "short_chain": "A hydrocarbon chain too short for PE, as in a detergent or a paraffin.",
    "bare_filter": "Polycarbonate or PTFE that looks like a filter with nothing on it.",
}

# A spectrum needs this much of the fingerprint region, or this share of what the library has of it.
_LEAST_FINGERPRINT = 480 / STEP  # points
_LEAST_FINGERPRINT_SHARE = 0.6
_SILENT = np.r_[2430:2720:12.0]  # Clear of polymers' bands, of CO2 and of the diamond's bands.
_DETECTION_LIMIT = 6  # Standard deviations of the noise.

# The flag, the class that it withholds, and its rule.
_IMPOSTORS = (
    ("short_chain", "PE", impostors.has_short_chains),
    ("bare_filter", "PC", impostors.is_even_film),
    ("bare_filter", "PTFE", impostors.is_opaque_membrane),
)

_AXIS = np.r_[GRID[between(1400, 1800)], GRID[between(2780, 2972)]]
_smooth = Filter(gaussian(GRID, _AXIS, 3.0))


class Screen:
    """Raises the flags for a model with these references and this method version."""

    def __init__(self, search: ReferenceSearch, version: int) -> None:
        self._search, self._version = search, version

    def __call__(self, batch: Batch, best: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """Which spectra have each flag, and which names are forbidden, as (spectra, classes).

        `best` is the index of each spectrum's likeliest class.
        """
        absorbance, measured = batch.absorbance, batch.measured
        in_library = self._search.coverage[FINGERPRINT].sum()
        needed = min(_LEAST_FINGERPRINT, _LEAST_FINGERPRINT_SHARE * in_library)
        narrow = np.count_nonzero(measured[:, FINGERPRINT], axis=1) < needed
        blank = lacks_bands(absorbance, measured) & ~narrow
        stearate = looks_like_stearate(absorbance, measured) & ~blank
        forbidden = (narrow | blank)[:, None] | stearate[:, None] & ~self._may_be_stearate
        flags = {"narrow_range": narrow, "no_signal": blank, "stearate": stearate}
        if self._version < 4:
            return flags, forbidden
        names = self._search.classes[best]
        for flag, name, rule in _IMPOSTORS:
            raised = flags.setdefault(flag, np.zeros_like(narrow))
            rows = np.flatnonzero((names == name) & ~(narrow | blank | stearate)[: len(best)])
            if len(rows):
                raised[rows] = rule(np.where(measured[rows], absorbance[rows], np.nan))
                forbidden[rows, best[rows]] = raised[rows]
        return flags, forbidden

    @cached_property
    def _may_be_stearate(self) -> np.ndarray:
        """The classes that the flag `stearate` allows: wool is greasy, and a user's may be soap."""
        values, classes = self._search.references.absorbance, self._search.classes
        flagged = looks_like_stearate(np.nan_to_num(values), np.isfinite(values))
        soaps = np.array([flagged[members].any() for members in self._search.members])
        # Vulcanisation leaves zinc stearate on most rubbers.
        greasy = [*NATURAL] if self._version < 4 else [*NATURAL, "RUBBER"]
        return np.isin(classes, greasy) | soaps & ~np.isin(classes, CLASSES)


def lacks_bands(absorbance: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Whether no band stands out from the noise of the region where polymers do not absorb."""
    curvature = _curvature()
    seen = curvature.covered(measured)
    heights = curvature(absorbance) * seen
    silent, bands = np.s_[:, : len(_SILENT)], np.s_[:, len(_SILENT) :]
    noise = np.sqrt(np.square(heights[silent]).sum(axis=1) / seen[silent].sum(axis=1).clip(1))
    rounding = 1e-5 * np.abs(absorbance[:, ::16]).max(axis=1)
    return np.abs(heights[bands]).max(axis=1) <= np.maximum(_DETECTION_LIMIT * noise, rounding)


@cache
def _curvature() -> Filter:
    return Filter(gaussian(GRID, np.r_[_SILENT, 630:1820:12.0, 2790:3120:12.0], 9.0, order=2))


def looks_like_stearate(absorbance: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Whether each spectrum is a long CH2 chain that ends in a carboxylate or an acid.

    The salts have a sharp band at 1535-1580 cm-1, without the amide I band that comes with a
    biofilm's amide II. The acids have a sharp C=O at 1700 cm-1; that of weathered PE is broad
    and lies at 1712 and above. Either must be about as strong as the CH2 bend, so that PE
    with a trace of stearate as its lubricant stays PE.
    """

    # With a row for each wavenumber, NumPy takes the maxima of all spectra at once.
    values = np.ascontiguousarray(_smooth(absorbance).T)

    def region(low: float, high: float) -> np.ndarray:
        return values[between(low, high, _AXIS)]

    def top(low: float, high: float) -> np.ndarray:
        return region(low, high).max(axis=0)

    def height(low: float, high: float, foot: float) -> np.ndarray:
        """Above the higher of the valleys within `foot` cm-1 on either side."""
        below, above = region(low - foot, low).min(axis=0), region(high, high + foot).min(axis=0)
        return top(low, high) - np.maximum(below, above)

    stretch, bend = height(2844, 2856, 32), height(1460, 1476, 48)
    methylene = top(2912, 2928) - top(2780, 2784) > 1.5 * (top(2948, 2972) - top(2780, 2784))
    chain = methylene & (stretch > 0.25 * np.ptp(region(1400, 1800), axis=0))
    # Water vapour has lines at the same places, and also at 1507 cm-1, where soaps have none.
    vapour = height(1492, 1512, 16)

    carboxylate = height(1532, 1580, 36)
    amide = top(1624, 1664) - region(1590, 1800).min(axis=0)
    salt = carboxylate > np.max([0.6 * bend, 0.12 * stretch, 1.5 * amide, 4 * vapour], axis=0)

    peak = 1660 + STEP * region(1660, 1780).argmax(axis=0)
    strong = height(1692, 1712, 32) > np.max([0.8 * bend, 0.2 * stretch, 4 * vapour], axis=0)
    acid = strong & (peak >= 1688) & (peak <= 1708)

    seen = measured[:, between(1390, 1810)].all(axis=1) & measured[:, between(2770, 2980)].all(1)
    return chain & (salt | acid) & seen
