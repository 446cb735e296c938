"""The bands that speak for and against a reference, to label a particle that is drawn over it.

They are there for the analyst. No answer of a model depends on them.
"""

from __future__ import annotations

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.identification.assignments import assignments
from polymerid.identification.reasons import reasons
from polymerid.spectra import Spectra
from polymerid.techniques import technique_named
from polymerid.techniques.technique import BandsSeen
from polymerid.threads import one_blas_thread

MOST_FOR, MOST_AGAINST = 5, 3
LEAST_GAP = 44  # cm-1 between two labels.

_REFERENCE_BANDS, _OWN_BANDS = 10, 8  # How many bands of the reference and particle are judged.
_BAND_GAP = 20  # cm-1. Closer peaks are one band.
_SHIFT, _WIDEST_SHIFT = 2, 5  # Points by which a band moves: usually, and under reflection.
# These are shares of a spectrum's sharpest band, or of its tallest.
_WEAKEST, _DISTINCT, _STRONG, _SATURATED = 0.05, 0.1, 0.2, 0.8
# These are shares of what the other spectrum has at the band.
_SHOWN, _ABSENT, _LOW = 0.3, 0.15, 0.5
_NOISY = 0.6  # Above this limit of noise, a flat top may itself be noise.
_STANDS_OUT = 3.5  # Times the usual height of the spectrum.
_FOOT = 4  # Points from the top of a sharp band to its foot.
_BLOCK_ROWS = 256


class Kind(IntEnum):
    """What a band says. All after `SHARED` speak against the reference."""

    NONE = 0
    SHARED = 1  # A band of the reference that the particle shows.
    LACKING = 2  # A strong band of the reference that the particle lacks.
    EXTRA = 3  # A strong band of the particle that the reference lacks.
    VETO = 4  # A band of the particle by which a rule forbids the reference's class.


class VetoBand(NamedTuple):
    wavenumber: int
    assignment: str
    forbidden: set[str]  # The classes that it rules out.


class Evidence(NamedTuple):
    """Each array is (spectra, candidates, MOST_FOR + MOST_AGAINST), and 0 in an unused place.

    The bands that speak for a reference come first, and then those against it, strongest first.

    Attributes:
        wavenumbers: int16, in cm-1.
        kinds: uint8, of `Kind`.
        assignments: int16, places in `texts`.
        texts: Vibrations, such as "CH2 rock". The first is "", for a band with only a position.
    """

    wavenumbers: np.ndarray
    kinds: np.ndarray
    assignments: np.ndarray
    texts: list[str]

    def bands(self, spectrum: int, candidate: int) -> list[tuple[int, Kind, str]]:
        """One pair's bands: the wavenumber, kind and assignment of each."""
        arrays = (array[spectrum, candidate].tolist() for array in self[:3])
        return [
            (wavenumber, Kind(kind), self.texts[text])
            for wavenumber, kind, text in zip(*arrays, strict=True)
            if kind
        ]


@one_blas_thread()
def band_evidence(
    absorbance: np.ndarray,
    references: Spectra,
    candidates: np.ndarray,
    vetoes: Mapping[int, VetoBand] | None = None,
) -> Evidence:
    """The bands for and against each candidate of each spectrum.

    Args:
        absorbance: (spectra, grid), NaN where not measured.
        references: On their technique's grid. Their labels give the assignments.
        candidates: (spectra, candidates), rows of `references`.
        vetoes: By spectrum, the band that made it unknown. It takes the weakest label's place.
    """
    used, candidates = np.unique(candidates, return_inverse=True)
    technique = technique_named(references.technique)
    known = _References(technique.detect_bands(references.absorbance[used]))
    points = np.zeros((*candidates.shape, MOST_FOR + MOST_AGAINST), np.int16)
    kinds = np.zeros(points.shape, np.uint8)
    for start in range(0, len(absorbance), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        points[rows], kinds[rows] = known.compare(
            technique.detect_bands(absorbance[rows]), candidates[rows]
        )

    labels = np.full(len(used), "") if references.labels is None else references.labels[used]
    on_grid = technique.grid.wavenumbers.searchsorted(known.wavenumbers)
    vibrations = np.full((len(used), len(on_grid)), "", object)
    for row, levelled in enumerate(technique.levelled(references.absorbance[used])):
        peaks = known.points[row]
        vibrations[row, peaks] = assignments(str(labels[row]), levelled, on_grid[peaks], technique)
    is_assigned = (kinds == Kind.SHARED) | (kinds == Kind.LACKING)
    assigned = np.where(is_assigned, vibrations[candidates[..., None], points], "")
    wavenumbers = known.wavenumbers[points]

    for row, (wavenumber, text, forbidden) in (vetoes or {}).items():
        for rank in np.flatnonzero(np.isin(labels[candidates[row]], list(forbidden))):
            kinds[row, rank, np.abs(wavenumbers[row, rank] - wavenumber) < LEAST_GAP] = Kind.NONE
            last = row, rank, -1
            wavenumbers[last], kinds[last], assigned[last] = wavenumber, Kind.VETO, text
    codes, texts = pd.factorize(np.append("", np.where(kinds, assigned, "")))
    codes = codes[1:].reshape(kinds.shape).astype(np.int16)
    return Evidence(wavenumbers * (kinds > 0), kinds, codes, list(texts))


def veto_bands(
    absorbance: np.ndarray, references: Spectra, answers: pd.DataFrame
) -> dict[int, VetoBand]:
    """By place among the spectra, the band of each one that a veto made unknown.

    `answers` are their rows of identifications.csv.
    """
    technique, found = technique_named(references.technique), {}
    causes, best_match = reasons(answers), answers["best_match"].to_numpy()
    for veto in technique.vetoes:
        rows = np.flatnonzero(causes == veto.flag)
        if not (len(rows) and veto.telltales):
            continue
        forbidden = veto.forbids(references)
        texts = {
            point: text
            for span, text in veto.telltales.items()
            for point in technique.grid.within([span])
        }
        points = np.array(list(texts))
        for row in rows[np.isin(best_match[rows], list(forbidden))]:
            values = absorbance[row]
            rise = values[points] - (values[points - _FOOT] + values[points + _FOOT]) / 2
            top = points[np.nan_to_num(rise, nan=-np.inf).argmax()]
            found[row] = VetoBand(round(technique.grid.wavenumbers[top]), texts[top], forbidden)
    return found


class _References:
    """The references' own bands, and the most that each has near every point."""

    def __init__(self, seen: BandsSeen) -> None:
        self.wavenumbers = seen.wavenumbers.astype(np.int16)
        # A weak peak of sharpness with no height lies beside a dip, or between two bands.
        peaks = seen.peaks * ((seen.peaks >= _WEAKEST) & (seen.height >= _WEAKEST / 2))
        self.points, self._sharpness = _strongest(
            peaks, self.wavenumbers, _REFERENCE_BANDS, _BAND_GAP
        )
        self._height = np.take_along_axis(seen.height, self.points, axis=1)
        self._sharpness_near = _most_near(seen.sharpness, _WIDEST_SHIFT)
        self._height_near = _most_near(seen.height, _WIDEST_SHIFT)
        self._has_peak = _most_near((seen.peaks > 0) & (seen.height >= _WEAKEST), _SHIFT)

    def compare(self, seen: BandsSeen, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(spectra, candidates, labels): each label's place in `wavenumbers`, and its kind."""
        points = self.points[candidates]
        shared, lacking = self._judge_theirs(seen, candidates)
        own_points, extra = self._judge_own(seen, candidates)

        # What speaks against a reference is rarer and says more, so those labels are placed first.
        both = np.concatenate([points, own_points], axis=2)
        against, weight_against = _strongest(
            np.concatenate([lacking, extra], axis=2),
            self.wavenumbers[both],
            MOST_AGAINST,
            LEAST_GAP,
        )
        kinds = np.where(against < _REFERENCE_BANDS, Kind.LACKING, Kind.EXTRA)
        against = np.take_along_axis(both, against, axis=2)
        wavenumbers = self.wavenumbers[points]
        for taken in np.moveaxis(self.wavenumbers[against] * (weight_against > 0), 2, 0):
            shared *= np.abs(wavenumbers - taken[..., None]) >= LEAST_GAP
        chosen, weight_for = _strongest(shared, wavenumbers, MOST_FOR, LEAST_GAP)
        return (
            np.concatenate([np.take_along_axis(points, chosen, axis=2), against], axis=2),
            np.concatenate([Kind.SHARED * (weight_for > 0), kinds * (weight_against > 0)], axis=2),
        )

    def _judge_theirs(self, seen: BandsSeen, candidates: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each reference band's weight if the particle shows it, and if it lacks it. Else 0."""
        at = (
            np.arange(len(candidates))[:, None, None] * len(self.wavenumbers)
            + self.points[candidates]
        )
        sharpness, height = self._sharpness[candidates], self._height[candidates]
        weight = np.sqrt(sharpness * height.clip(_WEAKEST))
        own_height, limit = _most_near(seen.height, _WIDEST_SHIFT).take(at), seen.limit.take(at)
        has_peak = _most_near(seen.peaks, _SHIFT).take(at) >= np.fmax(_SHOWN * sharpness, _WEAKEST)
        # A thick particle's strong bands have flat tops, and so no sharpness.
        is_flat_top = (np.minimum(own_height, height) >= _SATURATED) & (limit < _NOISY)
        is_expected = (sharpness >= _STRONG) & (_LOW * sharpness > limit)
        is_absent = _most_near(seen.sharpness, _SHIFT).take(at) < _ABSENT * sharpness
        is_lacking = is_expected & is_absent & (own_height < _LOW * height.clip(_STRONG))
        return weight * (has_peak | is_flat_top), weight * is_lacking

    def _judge_own(self, seen: BandsSeen, candidates: np.ndarray) -> tuple[np.ndarray, ...]:
        """The particle's strong bands, and each one's weight if the reference lacks it. Else 0."""
        # In a thick particle even the weakest bands are tall.
        least_height = np.fmax(_STRONG, _STANDS_OUT * seen.usual_height)
        is_strong = (seen.peaks >= _DISTINCT) & (seen.height >= least_height)
        points, sharpness = _strongest(
            seen.peaks * is_strong, self.wavenumbers, _OWN_BANDS, _BAND_GAP
        )
        sharpness, height = sharpness[:, None], np.take_along_axis(seen.height, points, 1)[:, None]
        at = candidates[..., None], points[:, None]
        is_extra = ~self._has_peak[at] & (self._height_near[at] < _LOW * height)
        is_extra &= self._sharpness_near[at] < _SHOWN * sharpness
        weight = np.sqrt(sharpness * np.fmax(height, 0))
        return np.broadcast_to(points[:, None], is_extra.shape), weight * is_extra


def _strongest(
    weights: np.ndarray, wavenumbers: np.ndarray, count: int, gap: int
) -> tuple[np.ndarray, np.ndarray]:
    """Along the last axis, the places and sizes of the greatest weights that lie `gap` apart."""
    left, wavenumbers = np.fmax(weights, 0), np.broadcast_to(wavenumbers, weights.shape)
    places, sizes = [], []
    for _ in range(count):
        best = left.argmax(axis=-1, keepdims=True)
        places.append(best)
        sizes.append(np.take_along_axis(left, best, axis=-1))
        left *= np.abs(wavenumbers - np.take_along_axis(wavenumbers, best, axis=-1)) >= gap
    return np.concatenate(places, axis=-1), np.concatenate(sizes, axis=-1)


def _most_near(values: np.ndarray, reach: int) -> np.ndarray:
    """Each point's greatest neighbour within `reach` points, or NaN if one was not measured."""
    most = values.copy()
    for step in range(1, reach + 1):
        np.maximum(most[:, step:], values[:, :-step], out=most[:, step:])
        np.maximum(most[:, :-step], values[:, step:], out=most[:, :-step])
    return most
