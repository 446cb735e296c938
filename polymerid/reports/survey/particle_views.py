"""The views of the particles as the model left them, and of their spectra and maps."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.identification import reasons
from polymerid.identification.evidence import Evidence, band_evidence, veto_bands
from polymerid.reports.survey.map_views import CANDIDATES, about_maps
from polymerid.reports.survey.packing import curves, numbers, records, words
from polymerid.reports.survey.references import correlations, reference_names
from polymerid.survey.results import Results
from polymerid.survey.samples.headings import size_column

_MEASURES = ("length_um", "width_um", "fibre_length_um", "area_um2", "carbonyl_index")
# The bands of such a spectrum are noise, or the filter's.
_WITHOUT_BANDS = ("no_signal", "narrow_range", "empty_filter")
_MOST_LEFT_OUT = 5000  # Files that hold no particle, for the search.


def about(results: Results) -> dict[str, Any]:
    """What stays the same for all particles."""
    model, references, grid = results.model, results.references, results.technique.grid
    left_out = results.files[results.files["fate"].isin(["refused", "passed_over"])]
    return {
        "folder": results.folder.resolve().name,
        "version": results.version,
        "model": model.name,
        "score_name": model.facts["score_name"],
        "threshold": reasons.threshold_text(model.threshold),
        "reasons": reasons.REASONS,
        "without_bands": _WITHOUT_BANDS,
        "flags": reasons.EVERY_FLAG,
        "attention_flags": reasons.ATTENTION_FLAGS,
        "axis": {"first": grid.start, "step": grid.step, "points": len(grid)},
        "samples": results.samples["sample"].tolist(),
        "blanks": results.samples["sample"][results.samples["blank"]].tolist(),
        "library": {"name": reference_names(references), "polymer": words(references.labels)},
        "left_out": records(left_out[["file", "reason"]][:_MOST_LEFT_OUT]),
        "maps": about_maps(results),
    }


def particles(results: Results) -> dict[str, Any]:
    return particle_columns(results, results.found)


def particle_columns(results: Results, found: pd.DataFrame) -> dict[str, Any]:
    """Some rows of `results.found`, column by column. `row` is a particle's row of the store."""
    answers, threshold = results.answers.loc[found.index], results.model.threshold
    last_of_ours = found.columns.get_loc("review_priority")
    own = [name for name in found.columns[last_of_ours + 1 :] if name not in results.samples]
    for size in filter(None, (size_column(own), size_column(own, "width"))):
        own.remove(size.heading)  # It is shown among the measures.
    measured = [name for name in _MEASURES if found[name].notna().any()]
    texts = ("sample", "polymer", "second_polymer", "shape", "size_unit", "map")
    copies = results.answers[results.answers["duplicate_of"] != ""]
    copies_of = copies["id"].groupby(copies["duplicate_of"]).agg(", ".join)
    return {
        "total": len(results.found),
        "with_spectra": len(found),
        "id": found["id"].tolist(),
        "row": numbers(found.index),
        "counted": numbers(answers["counted"]),
        "score": numbers(answers["confidence"]),
        "queue": numbers(np.argsort(-found["review_priority"].to_numpy(), kind="stable")),
        "at_edge": numbers(found["at_edge"].to_numpy(bool, na_value=False)),
        "copies": words(found["id"].map(copies_of)),
        "flags": words(answers["flags"]),
        "reason": words(reasons.reasons(answers)),
        **{name: words(found[name]) for name in texts},
        # A rounded length could fall into another size class than it was counted in.
        **{name: numbers(found[name].astype(float), "<f8") for name in measured},
        "candidates": [
            {
                "polymer": words(answers[name]),
                "score": words(reasons.score_texts(answers[score].to_numpy(), threshold)),
            }
            for name, score in CANDIDATES.items()
        ],
        "details": [{"heading": name, "cells": words(found[name])} for name in own],
    }


def spectrum(results: Results, row: str = "", reference: str = "") -> dict[str, Any]:
    """With `reference`, that one stands in for the candidates. `likeness` is r with every one."""
    rows = results.answers.iloc[[_row_number(row, len(results.answers), "particle")]]
    if reference:
        candidates = np.array([[_row_number(reference, len(results.references), "reference")]])
    else:
        candidates = results.run.candidates(rows)
    absorbance = results.spectra(rows).absorbance
    likeness = correlations(absorbance, results.references)
    block = spectrum_block(results, rows.index, absorbance, candidates, likeness)
    return block | {"likeness": numbers(likeness)}


def spectrum_block(
    results: Results,
    rows: pd.Index,
    absorbance: np.ndarray,
    candidates: np.ndarray,
    likeness: np.ndarray,
) -> dict[str, Any]:
    """Some spectra, with their candidates' references, and the r and the bands of each.

    `likeness` are their `correlations` with all references.
    """
    vetoes = veto_bands(absorbance, results.references, results.answers.loc[rows])
    return {
        "rows": rows.tolist(),
        "curves": curves(absorbance, results.technique.levelled(absorbance)),
        "candidates": numbers(candidates),
        "r": numbers(np.take_along_axis(likeness, candidates, axis=1)),
        "bands": _bands(band_evidence(absorbance, results.references, candidates, vetoes)),
    }


def reference(results: Results, row: str = "") -> dict[str, Any]:
    number = _row_number(row, len(results.references), "reference")
    return reference_block(results, np.array([number]))


def reference_block(results: Results, rows: np.ndarray) -> dict[str, Any]:
    """Some references, each with its own bands."""
    absorbance = results.references.absorbance[rows].astype(np.float32)
    return {
        "rows": rows.tolist(),
        "curves": curves(absorbance, results.technique.levelled(absorbance)),
        "bands": _bands(band_evidence(absorbance, results.references, rows[:, None])),
    }


def _bands(evidence: Evidence) -> dict[str, Any]:
    return {
        "slots": evidence.kinds.shape[-1],
        "wavenumbers": numbers(evidence.wavenumbers),
        "kinds": numbers(evidence.kinds),
        "assignments": numbers(evidence.assignments),
        "vibrations": evidence.texts,
    }


def _row_number(text: str, count: int, what: str) -> int:
    if not (text.isdecimal() and len(text) < 12 and int(text) < count):
        raise InputError(f"These results have no {what} in row {text!r}.")
    return int(text)
