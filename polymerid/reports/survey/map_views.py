"""The views of the maps: their particles' pixels, the picture under them, and one pixel."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from polymerid.identification import reasons
from polymerid.reports.survey.packing import curves, numbers
from polymerid.reports.wording import counted
from polymerid.survey.map_pictures import read_pictures
from polymerid.survey.results import Results

if TYPE_CHECKING:  # It would load the models, which counting does without.
    from polymerid.identification.answers import Answers

CANDIDATES = {
    "best_match": "confidence",
    "second_match": "second_confidence",
    "third_match": "third_confidence",
}


def about_maps(results: Results) -> list[dict[str, Any]]:
    filters = results.filters
    rows = filters[filters["counted"]] if len(filters) else pd.DataFrame()
    return [_about_map(row, results) for row in rows.to_dict("records")]


def map_pixels(results: Results, name: str = "") -> dict[str, Any]:
    """`Results.labels` row after row as runs of one label, and the edits that are in force."""
    labels, lengths = results.survey.particles.runs[results.map_row(name).name]
    entries = {entry.step: entry for entry in results.mended.edits.get(name, ())}
    drawn = defaultdict(list)
    for row, entry in results.mended.drawn.items():
        drawn[entry.step].append(int(results.answers["id"][row].rpartition("#")[2]))
    return {
        "labels": numbers(labels),
        "starts": numbers(lengths.cumsum() - lengths),
        "edits": [
            {
                "step": step,
                "action": entry.action,
                "numbers": drawn[step],
                "time": entry.time,
                "reviewer": entry.reviewer,
            }
            for step, entry in entries.items()
        ],
    }


def map_picture(results: Results, name: str = "") -> dict[str, Any] | None:
    """The picture that was chosen for the figure, or else the total absorbance."""
    chosen = read_pictures(results.folder, results.map_row(name)).in_figure
    picture = chosen or results.total_absorbance(name)
    return picture and picture._asdict() | {"is_in_figure": bool(chosen)}


def pixel(results: Results, answers: Answers) -> dict[str, Any]:
    """One pixel's spectrum, and the model's answer with its candidates' references."""
    table, absorbance = answers.table, answers.spectra.absorbance.astype(np.float32)
    threshold = results.model.threshold
    return {
        "polymer": table["polymer"][0],
        "reason": next(iter(reasons.reasons(table))),
        "curves": curves(absorbance, results.technique.levelled(absorbance)),
        "candidates": [
            {
                "polymer": table[name][0],
                "score": next(iter(reasons.score_texts(table[score].to_numpy(), threshold))),
                "reference": row,
            }
            for (name, score), row in zip(
                CANDIDATES.items(), answers.references[0].tolist(), strict=False
            )
        ],
    }


def _about_map(row: dict, results: Results) -> dict[str, Any]:
    """`row` is the map's row of filters.csv."""
    sides = [row["pixel_width_um"], row["pixel_height_um"]]
    has_size = bool(np.isfinite(sides).all())
    size, narrowest = f"{row['columns']} × {row['rows']} pixels", "two pixels"
    if has_size:
        size += f" of {sides[0]:g} × {sides[1]:g} µm"
        narrowest = f"{2 * row['smallest_um']:g} µm"
    found = "As mended, it has" if results.mended.edits.get(row["map"]) else "The model found"
    return {
        "name": row["map"],
        "columns": row["columns"],
        "rows": row["rows"],
        "pixel": sides if has_size else None,
        "caption": f"{size}. {found} {counted(row['particles'], 'particle')}, covering "
        f"{row['share_covered']:.1%} of the filter. The smallest size that could be found is one "
        f"pixel; particles under {narrowest} wide may be missed.",
    }
