"""Vetoes for spectra that have a plastic's bands, but are not particles of that plastic.

None holds if the range that it needs was not measured.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from polymerid.banded import BandedMatrix, gaussian
from polymerid.classes import CLASSES, NATURAL
from polymerid.grid import Range, between, range_text
from polymerid.spectra import Spectra
from polymerid.techniques.infrared.grid import AXIS, GRID
from polymerid.techniques.vetoes import NarrowRange, NoSignal, OnGrid, Veto

_STEARATE_AXIS = np.r_[AXIS[GRID.between(1400, 1800)], AXIS[GRID.between(2780, 2972)]]
_smooth = BandedMatrix(gaussian(AXIS, _STEARATE_AXIS, 3.0))
_FRINGE_PERIODS = 1 / np.linspace(1 / 600, 1 / 90, 80)  # cm-1: films of 5 to 35 micrometres.


@dataclass(frozen=True)
class Stearate(Veto):
    """A long CH2 chain that ends in a carboxylate or an acid.

    The salts have a sharp band at 1535-1580 cm-1, without the amide I band that comes with a
    biofilm's amide II. The acids have a sharp C=O at 1700 cm-1; that of weathered PE is broad
    and lies at 1712 and above. Either must be about as strong as the CH2 bend, so that PE
    with a trace of stearate as its lubricant stays PE.
    """

    # Wool is greasy, and vulcanisation leaves zinc stearate on most rubbers.
    greasy_classes: tuple[str, ...] = tuple(sorted([*NATURAL, "RUBBER"]))

    name = flag = "stearate"
    meaning = "A fatty acid or its salt, as from gloves or soap, which looks like PE."
    unless = (NoSignal.flag,)

    @property
    def telltales(self) -> dict[Range, str]:
        return {(1532, 1580): "carboxylate of a soap", (1692, 1712): "C=O of a fatty acid"}

    def holds(self, spectra: OnGrid, best_match: np.ndarray) -> np.ndarray:
        return _looks_like_stearate(spectra.absorbance, spectra.measured)

    def forbids(self, references: Spectra) -> set[str]:
        values, labels = references.absorbance, np.asarray(references.labels)
        is_soap = _looks_like_stearate(np.nan_to_num(values), np.isfinite(values))
        users_soaps = set(labels[is_soap]) - set(CLASSES)
        return set(labels) - set(self.greasy_classes) - users_soaps

    def sentence(self, classes: Collection[str]) -> str:
        spared = [name for name in self.greasy_classes if name in classes]
        if set(classes) - set(CLASSES):
            spared.append("a class of the laboratory's own with such a reference")
        unless = f", unless its best match was one of: {', '.join(spared)}" if spared else ""
        return (
            "It was unknown if it showed a CH₂ chain with the carboxylate or acid band of a fatty "
            f"acid or its salt ({self.flag}){unless}."
        )


class _Lookalike(Veto):
    """A veto against one polymer, which is tried only where that is the best match."""

    polymer: ClassVar[str]
    unless = (NarrowRange.flag, NoSignal.flag, Stearate.flag)

    @abstractmethod
    def _is_lookalike(self, absorbance: np.ndarray) -> np.ndarray:
        """From (spectra, grid) absorbance, NaN where not measured."""

    @abstractmethod
    def _condition(self) -> str:
        """The rule in words."""

    def holds(self, spectra: OnGrid, best_match: np.ndarray) -> np.ndarray:
        found = np.zeros(len(spectra.absorbance), bool)
        rows = np.flatnonzero(best_match == self.polymer)
        if len(rows):
            found[rows] = self._is_lookalike(spectra.with_gaps(rows))
        return found

    def forbids(self, references: Spectra) -> set[str]:
        return {self.polymer}

    def sentence(self, classes: Collection[str]) -> str:
        if self.polymer not in classes:
            return ""
        return f"A match to {self.polymer} was unknown if {self._condition()} ({self.flag})."


@dataclass(frozen=True)
class ShortChain(_Lookalike):
    """The CH3 at the chains' ends has a peak of its own, where PE has a shoulder at most.

    PP or silicone with PE gives a peak too. But PP has a strong umbrella bend, and silicone's peak
    lies at 2962 cm-1.
    """

    methyl_stretch: Range = (2952, 2956)
    methyl_umbrella: Range = (1372, 1380)

    name = flag = "short_chain"
    meaning = "A hydrocarbon chain too short for PE, as in a detergent or a paraffin."
    polymer = "PE"

    @property
    def telltales(self) -> dict[Range, str]:
        return {self.methyl_stretch: "CH3 of short chains"}

    def _is_lookalike(self, absorbance: np.ndarray) -> np.ndarray:
        def top(low: float, high: float) -> np.ndarray:
            return absorbance[:, GRID.between(low, high)].max(axis=1)

        def bottom(low: float, high: float) -> np.ndarray:
            return absorbance[:, GRID.between(low, high)].min(axis=1)

        stretch = top(2912, 2924) - bottom(2980, 3000)
        ends = top(*self.methyl_stretch) - np.maximum(bottom(2940, 2948), top(2964, 2972))
        noise = np.abs(np.diff(absorbance[:, GRID.between(3000, 3120)], 2)).mean(axis=1)
        bend = top(1460, 1472) - bottom(1490, 1510)
        umbrella = top(*self.methyl_umbrella) - bottom(1388, 1400)
        upright = bottom(2936, 2948) > top(2990, 3010)  # In reflectance, a dip follows each band.
        return upright & (ends > np.maximum(0.04 * stretch, 3 * noise)) & (umbrella < 0.3 * bend)

    def _condition(self) -> str:
        return (
            f"the chains' ends had a peak of their own at {range_text(*self.methyl_stretch)} and "
            f"the band at {range_text(*self.methyl_umbrella)} was weak"
        )


class _Membrane(_Lookalike):
    flag = "bare_filter"
    meaning = "Polycarbonate or PTFE that looks like a filter with nothing on it."


@dataclass(frozen=True)
class FringedMembrane(_Membrane):
    """One period of interference fringes explains `least_share` of the baseline in `clear`.

    That needs two flat and parallel faces across the aperture, as a track-etched filter has.
    """

    # Where neither polycarbonate nor the air absorbs much.
    clear: tuple[Range, ...] = ((1860, 2280), (2400, 2780), (3140, 3480))
    least_share: float = 0.6
    least_amplitude: float = 0.005

    name = "fringed_membrane"
    polymer = "PC"

    @property
    def telltales(self) -> dict[Range, str]:
        return {self.clear[0]: "fringe of a membrane"}

    def _is_lookalike(self, absorbance: np.ndarray) -> np.ndarray:
        points, trend, waves = _fringe_bases(self.clear)
        values = absorbance[:, points].astype(float)
        values -= values @ trend @ trend.T
        fitted = np.square(np.tensordot(values, waves, (1, 1))).sum(axis=2).max(axis=1)
        amplitude = np.sqrt(2 * fitted / len(points))
        is_explained = fitted > self.least_share * np.square(values).sum(axis=1)
        return is_explained & (amplitude > self.least_amplitude)

    def _condition(self) -> str:
        span = range_text(self.clear[0][0], self.clear[-1][1])
        return f"one period of fringes explained {self.least_share:.0%} of the baseline at {span}"


@dataclass(frozen=True)
class OpaqueMembrane(_Membrane):
    """Hardly any light gets through PTFE's two C-F bands, or between them."""

    bands: Range = (1150, 1230)
    baseline: Range = (1600, 1800)
    least_absorbance: float = 1

    name = "opaque_membrane"
    polymer = "PTFE"

    @property
    def telltales(self) -> dict[Range, str]:
        return {self.bands: "C-F of an opaque membrane"}

    def _is_lookalike(self, absorbance: np.ndarray) -> np.ndarray:
        bands = absorbance[:, GRID.between(*self.bands)].min(axis=1)
        baseline = np.median(absorbance[:, GRID.between(*self.baseline)], axis=1)
        return bands - baseline > self.least_absorbance

    def _condition(self) -> str:
        return (
            f"all of {range_text(*self.bands)} was over {self.least_absorbance:g} absorbance unit "
            "above the baseline"
        )


def _looks_like_stearate(absorbance: np.ndarray, measured: np.ndarray) -> np.ndarray:
    # With a row for each wavenumber, NumPy takes the maxima of all spectra at once.
    values = np.ascontiguousarray(_smooth(absorbance).T)

    def region(low: float, high: float) -> np.ndarray:
        return values[between(low, high, _STEARATE_AXIS)]

    def top(low: float, high: float) -> np.ndarray:
        return region(low, high).max(axis=0)

    def height(low: float, high: float, foot: float) -> np.ndarray:
        """Above the higher of the valleys within `foot` cm-1 on either side."""
        below, above = region(low - foot, low).min(axis=0), region(high, high + foot).min(axis=0)
        return top(low, high) - np.maximum(below, above)

    def is_measured(low: float, high: float) -> np.ndarray:
        return np.all(measured[:, GRID.between(low, high)], axis=1)

    stretch, bend = height(2844, 2856, 32), height(1460, 1476, 48)
    methylene = top(2912, 2928) - top(2780, 2784) > 1.5 * (top(2948, 2972) - top(2780, 2784))
    chain = methylene & (stretch > 0.25 * np.ptp(region(1400, 1800), axis=0))
    # Water vapour has lines at the same places, and also at 1507 cm-1, where soaps have none.
    vapour = height(1492, 1512, 16)

    carboxylate = height(1532, 1580, 36)
    amide = top(1624, 1664) - region(1590, 1800).min(axis=0)
    salt = carboxylate > np.max([0.6 * bend, 0.12 * stretch, 1.5 * amide, 4 * vapour], axis=0)

    peak = 1660 + GRID.step * region(1660, 1780).argmax(axis=0)
    strong = height(1692, 1712, 32) > np.max([0.8 * bend, 0.2 * stretch, 4 * vapour], axis=0)
    acid = strong & (peak >= 1688) & (peak <= 1708)
    return chain & (salt | acid) & is_measured(1390, 1810) & is_measured(2770, 2980)


@cache
def _fringe_bases(clear: tuple[Range, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The points, and orthonormal bases for a parabola and for each period of fringes."""
    points = GRID.within(clear)
    axis = AXIS[points]
    trend = np.linalg.qr(np.vander((axis - axis.mean()) / 1000, 3))[0]
    phase = 2 * np.pi * axis / _FRINGE_PERIODS[:, None]
    waves = np.stack([np.sin(phase), np.cos(phase)], axis=2)
    return points, trend, np.linalg.qr(waves - trend @ (trend.T @ waves))[0]
