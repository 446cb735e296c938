"""A particle beside a reference: the data of the figure that spectrum_figure.py draws."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from polymerid.classes import UNKNOWN
from polymerid.datasets.names import SIMULATED
from polymerid.errors import InputError
from polymerid.identification.class_names import LONG_NAMES, spelt_out
from polymerid.identification.evidence import Kind, band_evidence
from polymerid.identification.reasons import score_texts
from polymerid.io.names import fold
from polymerid.models.correlation import Correlator
from polymerid.reports.survey.colours import colours_of
from polymerid.reports.survey.figure_folder import FigureData, FigureFolder, Notes
from polymerid.reports.survey.methods import simulation_note
from polymerid.reports.wording import short
from polymerid.survey.decisions.spelling import EXCLUDED, nearest_name, spelt_ids
from polymerid.survey.results import Results


class Comparisons:
    """The particles of a run, each against any of its model's references."""

    def __init__(self, results: Results) -> None:
        self._results, self._references = results, results.references
        self._technique = results.technique
        self._classes = np.asarray(self._references.labels)
        self._correlate = Correlator(self._references.absorbance, self._technique.grid)
        self._rows = pd.Index(results.answers["id"])

    def spelt_ids(self, typed: Sequence[str]) -> list[str]:
        """A copy's id gives that of the spectrum that is counted."""
        ids = pd.Series(typed, -np.arange(len(typed)), dtype="str")
        if (ids == "").any():
            raise InputError("A particle's id cannot be empty.")
        ids = spelt_ids(ids, self._results.corrections.index)
        rows = self._results.answers.take(self._rows.get_indexer(ids))
        counted = rows["duplicate_of"].where(rows["duplicate_of"] != "", rows["id"])
        return list(counted.unique())

    def spelt_reference(self, typed: str) -> str:
        """A class, or the name of a reference."""
        classes = list(map(str, np.unique(self._classes)))
        known = {fold(LONG_NAMES.get(name, name)): name for name in classes}
        known |= {fold(name): name for name in (*map(str, self._references.ids), *classes)}
        key = fold(typed)
        if key not in known:
            nearest = nearest_name(key, known, classes)
            raise InputError(
                f"The model has no reference or polymer {typed!r}. Did you mean {nearest!r}?"
            )
        return known[key]

    def figure_data(self, stem: str, particle: str, reference: str) -> FigureData:
        """With no `reference`, the closest of the particle's polymer, or else of its best match."""
        results = self._results
        row = results.answers.take([self._rows.get_loc(particle)])
        answer, polymer = row.iloc[0], results.decided["polymer"][row.index[0]]
        absorbance = results.spectra(row).absorbance
        name = reference or (polymer if polymer in self._classes else answer["best_match"])
        best, correlation = self._closest(absorbance, name)
        curves = self._curves(absorbance, best)
        first, last = curves["levelled"].first_valid_index(), curves["levelled"].last_valid_index()
        if first is None:
            low, high = self._references.wavenumbers[[0, -1]]
            raise InputError(f"{particle} has no points at {low:g}-{high:g} cm-1 to draw.")
        curves = curves.loc[first:last]

        kind, substance = str(self._classes[best]), str(self._references.ids[best])
        note = simulation_note(results)
        if substance.startswith(f"{SIMULATED} "):
            note = f"{note} The reference is simulated.".strip()
        labels = (
            f"{short(particle, 60)}: {self._verdict(answer, polymer)}",
            f"Reference for {spelt_out(kind)}: {short(substance, 50)}; r = {correlation:z.2f}",
        )
        colour = colours_of(results)[kind]
        arguments = {"table": curves, "labels": labels, "colour": colour, "notes": Notes(note)}
        about = {"figure": stem, "id": particle, "polymer": polymer}
        about |= {"reference": substance, "reference_polymer": kind}
        table = curves.assign(**about)[[*about, *curves]]
        return FigureData(stem, table, arguments, (particle, reference))

    def _closest(self, absorbance: np.ndarray, name: str) -> tuple[int, float]:
        """The row and the correlation of the best reference with this class or this name."""
        measured = np.isfinite(absorbance) & np.isfinite(self._references.absorbance).any(axis=0)
        [scores] = self._correlate(np.where(measured, absorbance, np.float32(0)), measured)
        allowed = self._classes == name if name in self._classes else self._references.ids == name
        best = np.flatnonzero(allowed)[scores[allowed].argmax()]
        return best, scores[best]

    def _curves(self, absorbance: np.ndarray, reference: int) -> pd.DataFrame:
        """Both spectra by wavenumber, and the bands that speak for and against the reference."""
        pair = np.vstack([absorbance, self._references.absorbance[reference]])
        own, theirs = self._technique.levelled(pair)
        evidence = band_evidence(absorbance, self._references, np.array([[reference]])).bands(0, 0)
        bands = pd.DataFrame(
            [(wavenumber, Kind(kind).name.lower(), text) for wavenumber, kind, text in evidence],
            columns=["wavenumber", "band", "assignment"],
        )
        curves = pd.DataFrame(
            {"wavenumber": self._references.wavenumbers, "absorbance": absorbance[0]}
        )
        curves = curves.assign(levelled=own, reference_levelled=theirs)
        return curves.join(bands.set_index("wavenumber"), "wavenumber")

    def _verdict(self, answer: pd.Series, polymer: str) -> str:
        model, name = self._results.model, short(polymer)
        if answer.name not in self._results.corrections.applied.index:
            [score] = score_texts(np.array([answer["confidence"]]), model.threshold)
            if answer["second_polymer"]:
                name += f" with {answer['second_polymer']}"
            if not answer["confidence"] > 0:  # A flag forbids a name.
                return f"{name} ({answer['flags'].replace(';', ', ') or 'no score'})"
            if polymer == UNKNOWN:
                name += f", closest to {short(answer['best_match'])}"
            return f"{name} ({model.facts['score_name']} {score})"
        if polymer == answer["polymer"]:
            return f"{name}, confirmed by the analyst"
        done = "excluded" if polymer == EXCLUDED else f"{name}, named"
        return f"{done} by the analyst (model: {short(answer['polymer'])})"


def requested_again(results: Results, folder: FigureFolder) -> Iterator[FigureData]:
    """The spectra that users have asked for, as they are now."""
    requests = folder.requests
    if not requests:
        return
    comparisons = Comparisons(results)
    for stem, (particle, reference) in requests.items():
        with suppress(InputError):  # The particle or the reference is gone.
            [particle] = comparisons.spelt_ids([particle])
            reference = reference and comparisons.spelt_reference(reference)
            yield comparisons.figure_data(stem, particle, reference)
