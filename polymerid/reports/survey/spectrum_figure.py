"""A particle's spectrum over a reference, with the bands that speak for and against it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from polymerid.classes import UNKNOWN
from polymerid.datasets.names import SIMULATED
from polymerid.errors import InputError
from polymerid.identification.class_names import LONG_NAMES, spelt_out
from polymerid.identification.evidence import Kind, band_evidence
from polymerid.identification.levelling import levelled
from polymerid.identification.reasons import score_texts
from polymerid.io.names import fold
from polymerid.models.correlation import Correlator
from polymerid.models.grid import GRID
from polymerid.reports.style import COLOURS, TWO_COLUMNS, wavenumber_axis
from polymerid.reports.survey.colours import colours_of
from polymerid.reports.survey.figure_folder import Exhibit
from polymerid.reports.survey.methods import simulation_note
from polymerid.reports.survey.sheet import Notes, Sheet, inches
from polymerid.reports.wording import short
from polymerid.survey.decisions.spelling import EXCLUDED, nearest_name, spelt_ids
from polymerid.survey.results import Results

# By the CSV's word: the key's text, the label's sign, and the line's colour and dashes.
_BANDS: dict[str, tuple[str, str, str, Any]] = {
    "shared": ("In both", "✓", "#00795a", "-"),
    "lacking": ("Only in the reference", "✗", COLOURS[1], "--"),
    "extra": ("Only in the particle", "✗", COLOURS[1], ":"),
}
_RAISED = 1.1  # The particle's baseline, in heights of the tallest band.
_PLOT_HEIGHT = 2.2
_SUBSCRIPTS = str.maketrans("23456", "₂₃₄₅₆")


class Comparisons:
    """The particles of a run, each against any of its model's references."""

    def __init__(self, results: Results) -> None:
        self._results, self._references = results, results.references
        self._classes = np.asarray(self._references.labels)
        self._correlate = Correlator(self._references.absorbance)
        self._rows = pd.Index(results.answers["id"])

    def spelt_ids(self, typed: Sequence[str]) -> list[str]:
        """A copy's id gives that of the spectrum that is counted."""
        ids = pd.Series(typed, -np.arange(len(typed)), dtype="str")
        if (ids == "").any():
            raise InputError("A particle's id cannot be empty.")
        ids = spelt_ids(ids, self._results.corrections.index)
        rows = self._results.answers.take(self._rows.get_indexer(ids))
        return list(
            dict.fromkeys(rows["duplicate_of"].where(rows["duplicate_of"] != "", rows["id"]))
        )

    def spelt_reference(self, typed: str) -> str:
        """A class, or the name of a reference."""
        classes = list(map(str, np.unique(self._classes)))
        known = {fold(LONG_NAMES.get(it, it)): it for it in classes}
        known |= {fold(it): it for it in (*map(str, self._references.ids), *classes)}
        if (key := fold(typed)) not in known:
            nearest = nearest_name(key, known, classes)
            raise InputError(
                f"The model has no reference or polymer {typed!r}. Did you mean {nearest!r}?"
            )
        return known[key]

    def exhibit(self, stem: str, particle: str, reference: str) -> Exhibit:
        """With no `reference`, the closest of the particle's polymer, or else of its best match."""
        results, references = self._results, self._references
        row = results.answers.take([self._rows.get_loc(particle)])
        answer, polymer = row.iloc[0], results.decided["polymer"][row.index[0]]
        absorbance = results.spectra(row).absorbance
        measured = np.isfinite(absorbance) & np.isfinite(references.absorbance).any(axis=0)
        [scores] = self._correlate(np.where(measured, absorbance, np.float32(0)), measured)
        name = reference or (polymer if polymer in self._classes else answer["best_match"])
        allowed = self._classes == name if name in self._classes else references.ids == name
        best = np.flatnonzero(allowed)[scores[allowed].argmax()]

        own, theirs = levelled(np.vstack([absorbance, references.absorbance[best]]))
        evidence = band_evidence(absorbance, references, np.array([[best]])).bands(0, 0)
        bands = [(at, Kind(kind).name.lower(), text) for at, kind, text in evidence]
        curves = pd.DataFrame({"wavenumber": GRID, "absorbance": absorbance[0]})
        curves = curves.assign(levelled=own, reference_levelled=theirs).join(
            pd.DataFrame(bands, columns=["at", "band", "assignment"]).set_index("at"), "wavenumber"
        )
        if not np.isfinite(own).any():
            raise InputError(f"{particle} has no points at {GRID[0]:g}-{GRID[-1]:g} cm-1 to draw.")
        curves = curves.loc[slice(*np.flatnonzero(np.isfinite(own))[[0, -1]])]

        kind, substance = str(self._classes[best]), str(references.ids[best])
        about = {"figure": stem, "id": particle, "polymer": polymer}
        about |= {"reference": substance, "reference_polymer": kind}
        note = simulation_note(results)
        if substance.startswith(f"{SIMULATED} "):
            note = f"{note} The reference is simulated.".strip()
        drawing = partial(
            _draw,
            table=curves,
            labels=(
                f"{short(particle, 60)}: {self._verdict(answer, polymer)}",
                f"Reference for {spelt_out(kind)}: {short(substance, 50)}; r = {scores[best]:z.2f}",
            ),
            colour=colours_of(results)[kind],
            notes=Notes(note),
        )
        table = curves.assign(**about)[[*about, *curves]]
        return Exhibit(stem, table, drawing, (particle, reference))

    def _verdict(self, answer: pd.Series, polymer: str) -> str:
        model, name = self._results.model, short(polymer)
        if answer.name not in self._results.corrections.applied.index:
            [score] = score_texts(np.array([answer["confidence"]]), model.threshold)
            name += f" with {second}" if (second := answer["second_polymer"]) else ""
            if not answer["confidence"] > 0:  # A flag forbids a name.
                return f"{name} ({answer['flags'].replace(';', ', ') or 'no score'})"
            closest = f", closest to {short(answer['best_match'])}" * (polymer == UNKNOWN)
            return f"{name}{closest} ({model.facts['score_name']} {score})"
        if polymer == answer["polymer"]:
            return f"{name}, confirmed by the analyst"
        done = "excluded" if polymer == EXCLUDED else f"{name}, named"
        return f"{done} by the analyst (model: {short(answer['polymer'])})"


def _draw(table: pd.DataFrame, labels: tuple[str, str], colour: str, notes: Notes) -> Figure:
    bands = table.dropna(subset="band")
    texts = [
        f"{_BANDS[band][1]} {at:.0f} {_with_subscripts(assignment)}".strip()
        for at, band, assignment in bands[["wavenumber", "band", "assignment"]].to_numpy()
    ]
    key = [
        Line2D([], [], color=ink, linestyle=dashes, linewidth=0.7, label=f"{sign} {text}")
        for band, (text, sign, ink, dashes) in _BANDS.items()
        if (bands["band"] == band).any()
    ]
    above = 0.92 * max(map(inches, texts), default=0) + 0.05
    sheet = Sheet(TWO_COLUMNS, 0.68 + _PLOT_HEIGHT + above, notes, key)
    axes = sheet.axes(0.25, 0.68, TWO_COLUMNS - 0.35, _PLOT_HEIGHT)
    # Noise and CO2 must not run into the other curve.
    own, theirs = (table[it].clip(-0.1, 1.08) for it in ("levelled", "reference_levelled"))
    axes.plot(table["wavenumber"], own + _RAISED, color="black", linewidth=0.7, label=labels[0])
    axes.plot(table["wavenumber"], theirs, color=colour, linewidth=0.7, label=labels[1])
    sheet.figure.legend(loc="lower left", bbox_to_anchor=(0.02, 0), labelspacing=0.3)
    for at, band, text in zip(bands["wavenumber"], bands["band"], texts, strict=True):
        *_, ink, dashes = _BANDS[band]
        axes.axvline(at, color=ink, linestyle=dashes, linewidth=0.5, alpha=0.7, zorder=0)
        axes.text(at, 2.23, text, color=ink, size=6, rotation=90, ha="center", va="bottom")
    axes.set(ylim=(-0.1, 2.2), yticks=[], ylabel="Absorbance (levelled and scaled)")
    wavenumber_axis(axes)
    return sheet.figure


def _with_subscripts(assignment: str) -> str:
    return re.sub(r"(?<=[A-Za-z])\d", lambda digit: digit[0].translate(_SUBSCRIPTS), assignment)
