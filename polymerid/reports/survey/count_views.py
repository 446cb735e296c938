"""The views of what was counted: samples, groups, sizes and methods."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from polymerid.reports.survey.methods import CONFIDENCE, methods
from polymerid.reports.survey.packing import numbers, records
from polymerid.survey.counting.counts import MATERIALS
from polymerid.survey.counting.groups import group_fractions, group_names, particle_classes
from polymerid.survey.results import Results
from polymerid.survey.samples.columns import carried

MAX_LISTED_FAILURES = 1000
MAX_LISTED_SAMPLES = 2000  # And as many groups.

_ABOUT = ("name", "blank", "amount", "unit", "share_analysed", "samples")
_WITH_INTERVALS = ("count", "percent", "concentration", "corrected_concentration")
_ESTIMATES = (
    *("name", "material", "polymer", "expected_from_blanks", "p_value", "above_blank", "reason"),
    *("minimum_detectable_count", "minimum_detectable_concentration"),
    *(name + end for name in _WITH_INTERVALS for end in ("", "_low", "_high")),
)


def counts(results: Results) -> dict[str, Any]:
    samples = _listed(results.totals, results.counts, ["sample"])
    by, sizes = list(results.grouped_by), results.sizes
    by_model = results.headline_with(results.corrections.applied[:0])
    size_columns = ["sample", "polymer", "size_unit", "size_from", "size_to", "count"]
    return {
        "notes": results.notes,
        "confidence": CONFIDENCE,
        "refused": [failure._asdict() for failure in results.refused[:MAX_LISTED_FAILURES]],
        "refused_count": len(results.refused),
        "reviewed": results.reviewed,
        "by_model": {name: count for name, count in by_model.items() if name in MATERIALS},
        "columns_used": results.columns_used,
        "samples": samples,
        "carried": {column: _cells(results.samples, column) for column in carried(results.samples)},
        "groups": _listed(results.group_totals, results.groups, by) if by else None,
        "sizes": records(sizes[size_columns]),
        "groupable": results.groupable,
    }


def _cells(samples: pd.DataFrame, column: str) -> dict[str, str]:
    """A column of the sheet by sample, without its empty cells."""
    cells = samples.set_index("sample")[column].fillna("").astype("str")
    return cells[cells != ""].to_dict()


def _listed(totals: pd.DataFrame, by_polymer: pd.DataFrame, by: list[str]) -> dict[str, Any]:
    """The samples or groups, with the estimates for their materials and of the polymers found."""
    totals, found = (table.assign(name=group_names(table[by])) for table in (totals, by_polymer))
    every = totals.drop_duplicates("name")
    listed = every[:MAX_LISTED_SAMPLES]

    def estimates(table: pd.DataFrame) -> list[dict[str, Any]]:
        return records(table[table["name"].isin(listed["name"])].filter(_ESTIMATES))

    return {
        "total": len(every),
        "rows": records(listed.filter(_ABOUT)),
        "materials": estimates(totals),
        "polymers": estimates(found[found["count"] > 0]),
    }


def members(results: Results) -> dict[str, Any]:
    """The groups' names, and by the row of the store, each particle's place among them or -1."""
    by, found = results.grouped_by, results.found
    if not by:
        return {"names": [], "places": numbers([])}
    pools, groups = group_fractions(results.survey.fractions, by)
    classes, class_of = particle_classes(found, results.counting, but=list(groups))
    pool = pools.pool[results.survey.fraction_rows[found.index]]
    places = np.full(len(results.answers), -1)
    places[found.index] = np.where(pool < 0, -1, pool * len(classes) + class_of)
    names = group_names(groups.merge(classes, how="cross")[list(by)])
    return {"names": names.tolist(), "places": numbers(places)}


def methods_text(results: Results) -> dict[str, Any]:
    libraries = [library._asdict() for library in results.model.libraries]
    return {**methods(results)._asdict(), "libraries": libraries}
