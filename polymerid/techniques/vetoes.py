"""Rules that forbid a name, whichever method matched the spectrum.

A model's file holds the name and the fields of each of its vetoes, and keeps its answers in later
releases. So a veto that is to work another way needs a new field or a new name.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, NamedTuple

import numpy as np

from polymerid.banded import BandedMatrix, gaussian
from polymerid.grid import Grid, Range, points_of, range_text
from polymerid.spectra import Spectra


class OnGrid(NamedTuple):
    """Spectra as a model sees them.

    Attributes:
        absorbance: (spectra, grid) float32, zero where not `measured`.
        measured: (spectra, grid), where both the spectrum and the library were measured.
        coverage: (grid,), where any of the library was measured.
    """

    grid: Grid
    absorbance: np.ndarray
    measured: np.ndarray
    coverage: np.ndarray

    def with_gaps(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The absorbance, with NaN where it was not measured."""
        return np.where(self.measured[rows], self.absorbance[rows], np.nan)


@dataclass(frozen=True)
class Veto(ABC):
    """A subclass's fields are the rule's settings.

    Attributes:
        name: In a model's file.
        flag: In the tables. Several vetoes may share one.
        meaning: Of the flag, for the analyst.
        unless: It is not tried on a spectrum that has one of these flags.
    """

    name: ClassVar[str]
    flag: ClassVar[str]
    meaning: ClassVar[str]
    unless: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def holds(self, spectra: OnGrid, best_match: np.ndarray) -> np.ndarray:
        """(spectra,) bool. `best_match` is each one's likeliest class."""

    @property
    def telltales(self) -> dict[Range, str]:
        """Where the band that it goes by may lie, and what that is, to label it in a figure."""
        return {}

    def forbids(self, references: Spectra) -> set[str]:
        """Those of a library's classes that a flagged spectrum cannot be."""
        return set(np.asarray(references.labels))

    @abstractmethod
    def sentence(self, classes: Collection[str]) -> str:
        """For a paper's methods. It is empty if a model with these classes never applies it."""


@dataclass(frozen=True)
class NarrowRange(Veto):
    """A spectrum needs `least_width` cm-1 of `region`, or `least_share` of the library's part."""

    region: Range
    least_width: float = 480
    least_share: float = 0.6

    name = flag = "narrow_range"
    meaning = "Too little of the library's range was measured to judge."

    def holds(self, spectra: OnGrid, best_match: np.ndarray) -> np.ndarray:
        region = spectra.grid.between(*self.region)
        in_library = spectra.coverage[region].sum()
        needed = min(self.least_width / spectra.grid.step, self.least_share * in_library)
        return np.count_nonzero(spectra.measured[:, region], axis=1) < needed

    def sentence(self, classes: Collection[str]) -> str:
        return (
            f"At any score, a spectrum was unknown if under {self.least_width:g} cm⁻¹ of "
            f"{range_text(*self.region)} was measured, and under {self.least_share:.0%} of what "
            f"the library covers there ({self.flag})."
        )


@dataclass(frozen=True)
class NoSignal(Veto):
    """A band in `bands` must be `detection_limit` times as high as the noise in `silent`."""

    silent: Grid
    bands: tuple[Grid, ...]
    detection_limit: float = 6

    name = flag = "no_signal"
    meaning = "No band stands out from the noise."
    unless = (NarrowRange.flag,)

    def holds(self, spectra: OnGrid, best_match: np.ndarray) -> np.ndarray:
        curvature = _curvature(spectra.grid, (self.silent, *self.bands))
        seen = curvature.covered(spectra.measured)
        silent, bands = np.hsplit(curvature(spectra.absorbance) * seen, [len(self.silent)])
        silent_points = seen[:, : len(self.silent)].sum(axis=1)
        noise = np.sqrt(np.square(silent).sum(axis=1) / silent_points.clip(1))
        rounding = 1e-5 * np.abs(spectra.absorbance[:, ::16]).max(axis=1)
        return np.abs(bands).max(axis=1) <= np.maximum(self.detection_limit * noise, rounding)

    def sentence(self, classes: Collection[str]) -> str:
        return (
            f"It was unknown if no band exceeded {self.detection_limit:g} times the noise at "
            f"{range_text(self.silent.start, self.silent.stop)}, or if it was a straight line "
            f"({self.flag})."
        )


@cache
def _curvature(grid: Grid, windows: tuple[Grid, ...]) -> BandedMatrix:
    return BandedMatrix(gaussian(grid.wavenumbers, points_of(windows), 9.0, order=2))
