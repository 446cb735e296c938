"""What the rest of the package needs to know about a technique."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np

from polymerid.datasets.band_table import BandTable
from polymerid.grid import Grid, Range
from polymerid.spectra import Spectra
from polymerid.techniques.levelling import levelled
from polymerid.techniques.simulation.randomness import Sampler
from polymerid.techniques.simulation.specimens import Slopes
from polymerid.techniques.vetoes import Veto

Drawn = tuple[np.ndarray, np.ndarray, np.ndarray]  # Spectra, where each was measured, and labels.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Technique:
    """A model's file holds its own `windows` and `vetoes`, so these are only those of new models.

    Attributes:
        quantity: What a spectrum's values are, as an axis is labelled.
        grid: Spectra are identified and stored on it, so it never changes.
        air: Where the air has a band that says nothing of the sample.
        vetoes: The rules that forbid a name, in the order in which they are tried.
        quality_flags: The meaning of each flag that `check_quality` raises.
        harmless_flags: Those of them that need no analyst's attention.
        examples: From references on the grid, to disturbed spectra that train a network.
        examples_in_words: What those are, for a paper's methods.
        disturbances: By its name in a config, the import path of each transformer that the study
            tests with. Importing them needs scikit-learn, which counting does without.
        default_datasets: The data sets that `default_library` reads.
        detect_bands: Finds the bands of (spectra, grid) values, to label them in a figure.
        carbonyl_index: Of (spectra, grid) values of PE or PP.
    """

    name: str
    quantity: str
    grid: Grid
    air: Range
    windows: Windows
    vetoes: tuple[Veto, ...]
    quality_flags: Mapping[str, str]
    harmless_flags: tuple[str, ...]
    check_quality: Callable[[Spectra], dict[str, np.ndarray]]
    bands: BandTable
    examples: Callable[[Spectra, Sampler, Slopes], Examples]
    examples_in_words: str
    disturbances: Mapping[str, str]
    default_datasets: tuple[str, ...]
    default_library: Callable[[], Spectra]
    detect_bands: Callable[[np.ndarray], BandsSeen]
    carbonyl_index: Callable[[np.ndarray], np.ndarray]

    def on_grid(self, values: np.ndarray) -> Spectra:
        """(spectra, grid) values as spectra of this technique, numbered from 0."""
        return Spectra(self.grid.wavenumbers, values, np.arange(len(values)), technique=self.name)

    def levelled(self, values: np.ndarray) -> np.ndarray:
        """(spectra, grid) values with level baselines and equal heights, to be drawn together."""
        return levelled(values, self.grid, self.air)

    def __repr__(self) -> str:
        return f"<Technique: {self.name}>"


@dataclass(frozen=True, kw_only=True)
class Windows:
    """Where a model looks at a spectrum, in cm-1.

    Attributes:
        fingerprint: Where polymers differ most.
        stretches_above: The C-H stretches lie above this.
        sharp: Where the network reads the shapes of bands.
        broad: Where it reads a coarse outline.
        nitrile: This band is weak, yet it is all that tells ABS from PS. Its ends are excluded.
        shapes: Where mixtures and empty filters are fitted.
        signatures: Where a spectrum is compared with a user's examples.
        strong_bands: Where a polymer's strongest band is looked for.
        foreign_bands: Where no fouling, filler or filter has a strong band.
        membrane_bands: The exception: a membrane filter has a band in every one of these.
    """

    fingerprint: Range
    stretches_above: float
    sharp: tuple[Grid, ...]
    broad: tuple[Grid, ...]
    nitrile: Range
    shapes: tuple[Grid, ...]
    signatures: tuple[Grid, ...]
    strong_bands: tuple[Range, ...]
    foreign_bands: tuple[Range, ...]
    membrane_bands: tuple[Range, ...]


class NoClass(IntEnum):
    """The labels of examples that are in no class. They follow those of the classes."""

    UNFAMILIAR_POLYMER = 0
    DIRT = 1  # Or a filter, or nothing at all.
    OTHER_SUBSTANCE = 2


class Examples(Protocol):
    def draw(self, n: int) -> Drawn: ...


class BandsSeen(NamedTuple):
    """From `height` on, each is (spectra, points), and NaN where a point was not measured.

    Attributes:
        wavenumbers: (points,), where bands are looked for. All are points of the grid.
        usual_height: (spectra, 1), the median. It is high for a thick particle.
        height: Above the baseline, as a share of the tallest band's.
        sharpness: The negative second derivative, as a share of the sharpest band's. It is blind
            to baselines, and nearly so to the broad bands of fouling.
        limit: The sharpness that noise may reach.
        peaks: The sharpness where it has a peak above that limit, and otherwise 0, never NaN.
    """

    wavenumbers: np.ndarray
    usual_height: np.ndarray
    height: np.ndarray
    sharpness: np.ndarray
    limit: np.ndarray
    peaks: np.ndarray
