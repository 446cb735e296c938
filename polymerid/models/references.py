"""A model's reference spectra, and their correlation with new spectra. Every method uses both."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from polymerid.axis import resample
from polymerid.errors import InputError
from polymerid.models.correlation import Correlator
from polymerid.spectra import Spectra
from polymerid.techniques import Technique
from polymerid.techniques.vetoes import OnGrid

LARGEST_VALUE = 1e12  # Anything larger counts as not measured, since its square would overflow.
_BATCH_ROWS = 312  # Fits the cache; a power of two would make transposing slow.
_LEAST_FINGERPRINT = 200  # cm-1, for a reference.


class Batch(NamedTuple):
    """Some spectra. From `spectra` on, empty rows pad them to a fixed size.

    BLAS rounds differently for each shape, and an answer must not depend on the number of spectra.

    Attributes:
        rows: Their place among all the spectra.
        values: As they were given, on their own axis.
        nearest: (spectra, classes), the best correlated reference of each class.
        correlation: (spectra, classes), Pearson's r with that reference.
    """

    rows: slice
    values: np.ndarray
    spectra: OnGrid
    nearest: np.ndarray
    correlation: np.ndarray


class ReferenceSearch:
    """Finds each class's nearest among `references`, labelled float32 spectra on the grid.

    Attributes:
        classes: Sorted.
        codes: Each reference's index among the classes.
        members: For each class, the rows of its references.
        coverage: (grid,), where any reference was measured.
    """

    def __init__(self, references: Spectra, technique: Technique) -> None:
        self.references, self.technique = references, technique
        self.classes, self.codes = np.unique(np.array(references.labels, str), return_inverse=True)
        self.members = [np.flatnonzero(self.codes == code) for code in range(len(self.classes))]
        self.coverage = np.isfinite(references.absorbance).any(axis=0)

    @classmethod
    def of_library(cls, library: Spectra, technique: Technique) -> Self:
        """From a labelled library on any axis."""
        if library.labels is None or len(set(library.labels)) < 2:
            raise InputError("a library needs labelled spectra of two classes or more")
        on_grid = library.on_axis(technique.grid.wavenumbers)
        values = on_grid.absorbance.astype(np.float32)
        values[np.isinf(values)] = np.nan
        names = library.labels if library.substances is None else library.substances
        references = replace(
            on_grid, absorbance=values, substances=names, groups=None, origins=None
        )
        return cls(references, technique)

    def require_fingerprints(self, rows: slice = slice(None)) -> None:
        """Refuse references that say too little."""
        grid, (low, high) = self.technique.grid, self.technique.windows.fingerprint
        references = self.references[rows]
        steps = np.abs(np.diff(references.absorbance[:, grid.between(low, high)]))
        is_narrow = np.isfinite(steps).sum(axis=1) * grid.step < _LEAST_FINGERPRINT
        unusable = references.ids[is_narrow | ~(steps > 0).any(axis=1)]
        if len(unusable):
            raise InputError(
                f"{len(unusable)} of the library's spectra are flat, or cover less than "
                f"{_LEAST_FINGERPRINT} cm-1 of the fingerprint region ({low:g}-{high:g} cm-1). "
                f"The first is {unusable[0]!r}."
            )

    @cached_property
    def _correlate(self) -> Correlator:
        return Correlator(self.references.absorbance, self.technique.grid)

    def batches(self, wavenumbers: np.ndarray, values: np.ndarray) -> Iterator[Batch]:
        grid = self.technique.grid
        for start in range(0, len(values), _BATCH_ROWS):
            rows = slice(start, min(start + _BATCH_ROWS, len(values)))
            absorbance = np.zeros((_BATCH_ROWS, len(grid)), np.float32)
            with np.errstate(over="ignore"):
                absorbance[: rows.stop - start] = resample(
                    wavenumbers, values[rows], grid.wavenumbers
                )
            measured = (np.abs(absorbance) < LARGEST_VALUE) & self.coverage
            np.copyto(absorbance, 0, where=~measured)
            scores = self._correlate(absorbance, measured)
            nearest = np.column_stack(
                [members[scores.take(members, axis=1).argmax(axis=1)] for members in self.members]
            )
            correlation = np.take_along_axis(scores, nearest, axis=1)
            spectra = OnGrid(grid, absorbance, measured, self.coverage)
            yield Batch(rows, values[rows], spectra, nearest, correlation)
