"""Subtracts a user's own empty filter from spectra, and flags those that show nothing else."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from polymerid.classes import OTHERS, UNKNOWN
from polymerid.errors import InputError
from polymerid.identification.matcher import Matcher, Matches
from polymerid.io import ReadOptions
from polymerid.io.frames import read_frame
from polymerid.io.listing import Paths
from polymerid.io.reader import read_spectra
from polymerid.models.grid import FINGERPRINT, GRID, STEP, completed, gaussian
from polymerid.models.shapes import AXIS, band_shapes
from polymerid.spectra import Spectra
from polymerid.threads import one_blas_thread

BARE = "empty_filter"

_MOST_SPECTRA, _VARIATIONS = 200, 5
_LEAST_FINGERPRINT = 480  # cm-1
_BLOCK_ROWS = 500
_ROUNDS = 4
# Spots of a filter differ, so subtraction leaves a share of a bare spot's squared band shapes.
# That share is estimated from the user's spectra, within these limits.
_LEAST_SCATTER, _MOST_SCATTER = 0.06, 0.5
_USUAL_SCATTER = 0.1  # Assumed when the user gives only one spectrum.
_ROUNDING = 1e-5
_LEAST_MATCH = 0.3  # With a lower match score, a name does not prove that there is a particle.


FilterSource: TypeAlias = Spectra | pd.DataFrame | Paths


class EmptyFilter:
    """Made from spectra of a filter with no particle on it, or of several filters of one kind."""

    def __init__(self, spectra: FilterSource, options: ReadOptions | None = None) -> None:
        options = replace(options or ReadOptions(), grid="none")  # Any of its spectra will do.
        if isinstance(spectra, pd.DataFrame):
            spectra = read_frame(spectra, options)
        elif not isinstance(spectra, Spectra):
            spectra = read_spectra(spectra, options)
        self.description = (
            f"The empty filter ({len(spectra):,} spectr{'a' if len(spectra) > 1 else 'um'}) was "
            "fitted to each spectrum by robust least squares and subtracted. Spectra that showed "
            "nothing else were not counted."
        )
        values = spectra[:: len(spectra) // _MOST_SPECTRA + 1].on_axis(GRID).absorbance
        self._measured = np.isfinite(values).all(axis=0)
        if not len(values) or self._measured[FINGERPRINT].sum() * STEP < _LEAST_FINGERPRINT:
            raise InputError(
                f"The empty filter's spectra must all cover the same {_LEAST_FINGERPRINT} cm-1 "
                "or more between 600 and 1820 cm-1."
            )
        values = np.where(self._measured, values, np.nan)
        self._mean = Spectra(GRID, values.mean(axis=0, keepdims=True), np.array(["mean"]))
        self._forms = _forms(values)
        halves = [(values[::2], values[1::2]), (values[1::2], values[::2])] * (len(values) > 1)
        left = [2 * np.median(_fit(_forms(known), new)[1]) for known, new in halves]
        self._scatter = np.clip(min(left, default=_USUAL_SCATTER), _LEAST_SCATTER, _MOST_SCATTER)

    @one_blas_thread()
    def taken_off(self, spectra: Spectra) -> tuple[Spectra, np.ndarray]:
        """Spectra on GRID minus the filter, and the share of each one's bands that is left."""
        absorbance = np.where(self._measured, spectra.absorbance, np.nan)
        left = np.empty(len(spectra))
        for start in range(0, len(spectra), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            amounts, left[rows] = _fit(self._forms, absorbance[rows])
            absorbance[rows] -= amounts @ self._forms
        return replace(spectra, absorbance=absorbance), left

    def mark_bare(self, matches: Matches, left: np.ndarray, matcher: Matcher) -> None:
        """Flag the spectra of which nothing is left but noise, or a trace of the filter itself."""
        is_own = matches.best_match == matcher.match(self._mean).best_match[0]
        is_named = matches.confidence >= matcher.threshold
        is_vague = ~is_named | (matches.match_score < _LEAST_MATCH)
        is_vague |= np.isin(matches.best_match, list(OTHERS))
        limit = np.select([is_own & is_named, is_vague], [_MOST_SCATTER, self._scatter], _ROUNDING)
        bare = ((left < limit) | matches.flags["no_signal"]) & ~matches.flags["narrow_range"]
        matches.flags[BARE] = bare
        matches.polymer[bare], matches.second_polymer[bare] = UNKNOWN, ""
        matches.confidence[bare], matches.ranked_probability[bare] = 0, 0


def _forms(values: np.ndarray) -> np.ndarray:
    """The mean filter and the ways in which it may differ, each as large as it is likely to be."""
    shapes, values = band_shapes(values)[0], completed(values)
    own, mean = shapes.mean(axis=0), values.mean(axis=0)
    thickness = shapes @ own / (own @ own + 1e-30)
    mixes = np.linalg.svd(shapes - np.outer(thickness, own), full_matrices=False).U.T
    variations = mixes[:_VARIATIONS] @ (values - np.outer(thickness, mean)) / np.sqrt(len(values))
    bands, slope = mean - mean.min(), np.gradient(mean)
    # Even a single spectrum can shift, widen, tilt, and flatten its strong bands.
    changes = slope, np.gradient(slope), bands * (GRID / 1500 - 1), bands**2 / (bands.max() + 1e-30)
    forms = np.vstack([mean, variations, 0.2 * np.array(changes)])
    return forms / (np.linalg.norm(own) + 1e-3 * np.abs(mean).max() + 1e-30)


def _fit(forms: np.ndarray, absorbance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The amount of each form in each spectrum, and the share of its bands that they leave.

    The least squares are reweighted in each round, so that the particle's bands count for little.
    """
    (shapes, seen), basis = band_shapes(absorbance), band_shapes(forms)[0].astype(float)
    size = np.linalg.norm(shapes.astype(float), axis=1, keepdims=True) + 1e-30
    shapes = shapes / size
    products = (basis[:, None] * basis).reshape(-1, len(AXIS)).T
    around, variance = gaussian(AXIS, AXIS, 20.0), np.full_like(shapes, 0.1 / len(AXIS))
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
