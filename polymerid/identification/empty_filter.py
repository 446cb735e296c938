"""Subtracts a user's own empty filter from spectra, and flags those that show nothing else."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from polymerid.banded import gaussian
from polymerid.classes import OTHERS, UNKNOWN
from polymerid.errors import InputError
from polymerid.flags import EMPTY_FILTER
from polymerid.io import ReadOptions
from polymerid.io.frames import read_frame
from polymerid.io.listing import Paths
from polymerid.io.reader import read_spectra
from polymerid.models.base import ReferenceClassifier
from polymerid.models.matches import Matches
from polymerid.models.shapes import BandShapes
from polymerid.spectra import Spectra
from polymerid.techniques import Technique
from polymerid.techniques.vetoes import NarrowRange, NoSignal
from polymerid.threads import one_blas_thread

_MOST_SPECTRA, _VARIATIONS = 200, 5
_LEAST_FINGERPRINT = NarrowRange.least_width  # cm-1
_BLOCK_ROWS = 500
_ROUNDS = 4
# Spots of a filter differ, so subtraction leaves a share of an empty spot's squared band shapes.
# That share is estimated from the user's spectra, within these limits.
_LEAST_SCATTER, _MOST_SCATTER = 0.06, 0.5
_USUAL_SCATTER = 0.1  # Assumed when the user gives only one spectrum.
_ROUNDING = 1e-5
_LEAST_MATCH = 0.3  # With a lower match score, a name does not prove that there is a particle.


FilterSource: TypeAlias = Spectra | pd.DataFrame | Paths


class EmptyFilter:
    """Made from spectra of a filter with no particle on it, or of several filters of one kind."""

    def __init__(
        self, spectra: FilterSource, technique: Technique, options: ReadOptions | None = None
    ) -> None:
        options = replace(options or ReadOptions(), grid="none")  # Any of its spectra will do.
        if isinstance(spectra, pd.DataFrame):
            spectra = read_frame(spectra, options)
        elif not isinstance(spectra, Spectra):
            spectra = read_spectra(spectra, options)
        noun = "spectra" if len(spectra) > 1 else "spectrum"
        self.description = (
            f"The empty filter ({len(spectra):,} {noun}) was fitted to each spectrum by robust "
            "least squares and subtracted. Spectra that showed nothing else were not counted."
        )
        self._grid, self._band_shapes = technique.grid, BandShapes(technique)
        low, high = technique.windows.fingerprint
        sample = spectra[:: len(spectra) // _MOST_SPECTRA + 1]
        values = sample.on_axis(self._grid.wavenumbers).absorbance
        self.measured = np.isfinite(values).all(axis=0)
        width = self.measured[self._grid.between(low, high)].sum() * self._grid.step
        if not len(values) or width < _LEAST_FINGERPRINT:
            raise InputError(
                f"The empty filter's spectra must all cover the same {_LEAST_FINGERPRINT} cm-1 "
                f"or more between {low:g} and {high:g} cm-1."
            )
        values = np.where(self.measured, values, np.nan)
        self._mean = technique.on_grid(values.mean(axis=0, keepdims=True))
        self._forms = self._forms_of(values)
        self._scatter = self._scatter_of(values) if len(values) > 1 else _USUAL_SCATTER

    def _scatter_of(self, values: np.ndarray) -> float:
        """From what is left of one half of the filter's spectra, when the other is subtracted."""
        halves = (values[::2], values[1::2]), (values[1::2], values[::2])
        left = min(np.median(self._fit(self._forms_of(known), new)[1]) for known, new in halves)
        return np.clip(2 * left, _LEAST_SCATTER, _MOST_SCATTER)

    @one_blas_thread()
    def taken_off(self, spectra: Spectra) -> tuple[Spectra, np.ndarray]:
        """Spectra on the grid minus the filter, and the share of each one's bands that is left."""
        absorbance = np.where(self.measured, spectra.absorbance, np.nan)
        left = np.empty(len(spectra))
        for start in range(0, len(spectra), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            amounts, left[rows] = self._fit(self._forms, absorbance[rows])
            absorbance[rows] -= amounts @ self._forms
        return replace(spectra, absorbance=absorbance), left

    def mark_empty(
        self, matches: Matches, left: np.ndarray, classifier: ReferenceClassifier
    ) -> None:
        """Flag the spectra of which nothing is left but noise, or a trace of the filter itself."""
        is_own = matches.best_match == classifier.match(self._mean).best_match[0]
        is_named = matches.confidence >= classifier.threshold
        is_vague = ~is_named | (matches.match_score < _LEAST_MATCH)
        is_vague |= np.isin(matches.best_match, list(OTHERS))
        limit = np.select([is_own & is_named, is_vague], [_MOST_SCATTER, self._scatter], _ROUNDING)
        shows_nothing = (left < limit) | matches.flags[NoSignal.flag]
        is_empty = shows_nothing & ~matches.flags[NarrowRange.flag]
        matches.flags[EMPTY_FILTER] = is_empty
        matches.polymer[is_empty], matches.second_polymer[is_empty] = UNKNOWN, ""
        matches.confidence[is_empty], matches.ranked_probability[is_empty] = 0, 0

    def _forms_of(self, values: np.ndarray) -> np.ndarray:
        """The mean filter and the ways in which it may differ, each at its likely size."""
        shapes, values = self._band_shapes(values), self._grid.without_gaps(values)
        own, mean = shapes.mean(axis=0), values.mean(axis=0)
        thickness = shapes @ own / (own @ own + 1e-30)
        mixes = np.linalg.svd(shapes - np.outer(thickness, own), full_matrices=False).U.T
        variations = (
            mixes[:_VARIATIONS] @ (values - np.outer(thickness, mean)) / np.sqrt(len(values))
        )
        bands, slope = mean - mean.min(), np.gradient(mean)
        # Even a single spectrum can shift, widen, tilt, and flatten its strong bands.
        tilted = bands * (self._grid.wavenumbers / 1500 - 1)
        changes = slope, np.gradient(slope), tilted, bands**2 / (bands.max() + 1e-30)
        forms = np.vstack([mean, variations, 0.2 * np.array(changes)])
        return forms / (np.linalg.norm(own) + 1e-3 * np.abs(mean).max() + 1e-30)

    def _fit(self, forms: np.ndarray, absorbance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The amount of each form in each spectrum, and the share of its bands that they leave.

        Each round reweights the least squares, so that the particle's bands count for little.
        """
        shapes, seen = self._band_shapes.with_coverage(absorbance)
        basis, points = self._band_shapes(forms).astype(float), self._band_shapes.points
        size = np.linalg.norm(shapes.astype(float), axis=1, keepdims=True) + 1e-30
        shapes = shapes / size
        products = (basis[:, None] * basis).reshape(-1, len(points)).T
        around, variance = gaussian(points, points, 20.0), np.full_like(shapes, 0.1 / len(points))
        ridge = np.tile(np.eye(len(basis)), (len(shapes), 1, 1))
        for _ in range(_ROUNDS):
            weights = seen / variance
            gram = (weights @ products).reshape(-1, len(basis), len(basis)) + ridge
            amounts = np.linalg.solve(gram, ((weights * shapes) @ basis.T)[..., None])[..., 0]
            # The less of the filter a spectrum holds, the less it holds of its variations.
            ridge[:, 1:, 1:] = np.eye(len(basis) - 1) / (amounts[:, :1, None] ** 2 + 1e-4)
            squares = np.square(shapes - amounts @ basis * seen)
            variance = squares @ around + 0.1 * squares.mean(axis=1, keepdims=True) + 1e-10
        return amounts * size, squares.sum(axis=1)
