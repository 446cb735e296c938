"""Chooses between absorbance and transmittance by the model, where the shape left doubt."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from polymerid.classes import UNKNOWN
from polymerid.flags import READ_AS_ABSORBANCE, READ_AS_TRANSMITTANCE
from polymerid.identification.model import Model
from polymerid.io.units.interpret import in_other_unit
from polymerid.models.shapes import BandShapes
from polymerid.spectra import Spectra, concatenate
from polymerid.threads import one_blas_thread

_LEAST_GAIN = 0.3  # In the fit of the bands plus the confidence, each of which is at most 1.
_MOST_LOSS = 0.1  # In the fit alone. A model can be confident of bands that are upside down.
_GOOD_FIT = 0.7  # Without this or a name, the model knows neither reading, and the first stays.


class Readings:
    """Tries the other unit of each spectrum whose origin names one."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._band_shapes = BandShapes(model.technique)
        references = model.classifier.references.absorbance
        self._shapes, self._seen = self._band_shapes.with_coverage(references)

    def choose(self, parts: list[Spectra]) -> tuple[list[Spectra], dict[str, np.ndarray]]:
        """The parts in their better readings, and the flags of the rows that changed."""
        origins = [origin for part in parts for origin in part.origin_list]
        doubted = np.array([bool(origin.other_unit) for origin in origins], bool)
        ends = np.cumsum([len(part) for part in parts])[:-1]
        changed = np.zeros(len(origins), bool)
        if doubted.any():
            pairs = zip(parts, np.split(doubted, ends), strict=True)
            changed[doubted] = self._other_is_better([part[at] for part, at in pairs if at.any()])
        to_absorbance = np.array([origin.other_unit == "absorbance" for origin in origins], bool)
        flags = {
            READ_AS_ABSORBANCE: changed & to_absorbance,
            READ_AS_TRANSMITTANCE: changed & ~to_absorbance,
        }
        return list(map(_reread, parts, np.split(changed, ends))), flags

    def _other_is_better(self, parts: list[Spectra]) -> np.ndarray:
        axis = self._model.technique.grid.wavenumbers
        first = concatenate(parts, axis)
        other = concatenate((_reread(part, np.ones(len(part), bool)) for part in parts), axis)
        fit = self._fit(other)
        gain = fit - self._fit(first)
        is_credible = fit > _GOOD_FIT
        rows = np.flatnonzero(gain > -_MOST_LOSS)
        if len(rows):
            matches = self._model.match(first[rows], other[rows])[1]
            is_credible[rows] |= matches.polymer[len(rows) :] != UNKNOWN
            # Correlation's confidence is the match score, which cannot tell the readings apart.
            if self._model.classifier.method != "correlation":
                before, after = matches.confidence.reshape(2, -1)
                gain[rows] += after - before
        return is_credible & (gain > _LEAST_GAIN)

    @one_blas_thread()
    def _fit(self, spectra: Spectra) -> np.ndarray:
        """The best cosine between each spectrum's band shapes and a reference's.

        The match score would not do: it is the same for bands that point up and down.
        """
        shapes, seen = np.array(self._band_shapes.with_coverage(spectra.absorbance), float)
        squares = (np.square(shapes) @ self._seen.T) * (seen @ np.square(self._shapes).T)
        return (shapes @ self._shapes.T / np.sqrt(squares + 1e-30)).max(axis=1)


def _reread(spectra: Spectra, rows: np.ndarray) -> Spectra:
    """The spectra, with the rows of this mask in their other unit."""
    if not rows.any():
        return spectra
    absorbance, origins = spectra.absorbance.copy(), spectra.origin_list
    for row in np.flatnonzero(rows):
        origin = origins[row]
        absorbance[row] = in_other_unit(absorbance[row], origin.unit, origin.other_unit)
        origins[row] = origin._replace(unit=origin.other_unit, unit_basis="unsure", other_unit="")
    return replace(spectra, absorbance=absorbance, origins=np.fromiter(origins, object))
