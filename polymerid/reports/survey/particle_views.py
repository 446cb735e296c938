"""The views of the particles as the model left them, and of their spectra and maps."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.identification import reasons
from polymerid.identification.evidence import band_evidence
from polymerid.reports.survey.packing import curves, numbers, words
from polymerid.reports.wording import counted
from polymerid.survey.results import Results
from polymerid.survey.samples.headings import size_column

_CANDIDATES = {
    "best_match": "confidence",
    "second_match": "second_confidence",
    "third_match": "third_confidence",
}
_MEASURES = ("length_um", "width_um", "fibre_length_um", "area_um2", "carbonyl_index")
# The bands of such a spectrum are noise, or the filter's.
_WITHOUT_BANDS = ("no_signal", "narrow_range", "empty_filter")


def about(results: Results) -> dict[str, Any]:
    """What stays the same for all particles."""
    model, references, grid = results.model, results.references, results.technique.grid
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
        "library": {"name": references.ids.tolist(), "polymer": words(references.labels)},
        "maps": [_about_map(row) for row in _counted_maps(results).to_dict("records")],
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
    return {
        "total": len(results.found),
        "with_spectra": len(found),
        "id": found["id"].tolist(),
        "row": numbers(found.index),
        "counted": numbers(answers["counted"]),
        "score": numbers(answers["confidence"]),
        "match_score": numbers(answers["match_score"]),
        "queue": numbers(np.argsort(-found["review_priority"].to_numpy(), kind="stable")),
        "at_edge": numbers(found["at_edge"].to_numpy(bool, na_value=False)),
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
            for name, score in _CANDIDATES.items()
        ],
        "details": [{"heading": name, "cells": words(found[name])} for name in own],
    }


def spectrum(results: Results, row: str = "") -> dict[str, Any]:
    rows = results.answers.iloc[[_row_number(row, len(results.answers), "particle")]]
    candidates = results.run.candidates(rows)
    return spectrum_block(results, rows.index, results.spectra(rows).absorbance, candidates)


def spectrum_block(
    results: Results, rows: pd.Index, absorbance: np.ndarray, candidates: np.ndarray
) -> dict[str, Any]:
    """Some spectra, with their candidates' references and the bands for and against each."""
    evidence = band_evidence(absorbance, results.references, candidates)
    return {
        "rows": rows.tolist(),
        "curves": curves(absorbance, results.technique.levelled(absorbance)),
        "candidates": numbers(candidates),
        "wavenumbers": numbers(evidence.wavenumbers),
        "kinds": numbers(evidence.kinds),
        "assignments": numbers(evidence.assignments),
        "vibrations": evidence.texts,
    }


def reference(results: Results, row: str = "") -> dict[str, Any]:
    number = _row_number(row, len(results.references), "reference")
    return reference_block(results, np.array([number]))


def reference_block(results: Results, rows: np.ndarray) -> dict[str, Any]:
    absorbance = results.references.absorbance[rows].astype(np.float32)
    return {
        "rows": rows.tolist(),
        "curves": curves(absorbance, results.technique.levelled(absorbance)),
    }


def map_pixels(results: Results, name: str = "") -> dict[str, Any]:
    """`Results.labels` row after row, as runs of one label."""
    if name not in _counted_maps(results)["map"].to_numpy():
        raise InputError(f"These results have no map {name!r}.")
    labels = results.labels(name).ravel()
    starts = np.flatnonzero(np.r_[True, labels[1:] != labels[:-1]])
    return {"labels": numbers(labels[starts]), "starts": numbers(starts)}


def _counted_maps(results: Results) -> pd.DataFrame:
    filters = results.filters
    return filters[filters["counted"]] if len(filters) else pd.DataFrame({"map": []})


def _about_map(row: dict) -> dict[str, Any]:
    """`row` is the map's row of filters.csv."""
    pixel = [row["pixel_width_um"], row["pixel_height_um"]]
    has_size = bool(np.isfinite(pixel).all())
    size, narrowest = f"{row['columns']} × {row['rows']} pixels", "two pixels"
    if has_size:
        size += f" of {pixel[0]:g} × {pixel[1]:g} µm"
        narrowest = f"{2 * row['smallest_um']:g} µm"
    return {
        "name": row["map"],
        "columns": row["columns"],
        "rows": row["rows"],
        "pixel": pixel if has_size else None,
        "caption": f"{size}. The model found {counted(row['particles'], 'particle')}, covering "
        f"{row['share_covered']:.1%} of the filter. The smallest size that could be found is one "
        f"pixel; particles under {narrowest} wide may be missed.",
    }


def _row_number(text: str, count: int, what: str) -> int:
    if not (text.isdecimal() and len(text) < 12 and int(text) < count):
        raise InputError(f"These results have no {what} in row {text!r}.")
    return int(text)
