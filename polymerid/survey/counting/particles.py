"""The table of particles: what a run found, and then the analyst's word on it."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from polymerid.survey.columns import with_carried
from polymerid.survey.correction_names import EXCLUDED
from polymerid.survey.review import review_priority

# A single spectrum says nothing of these.
MEASURES = (
    *("x_um", "y_um", "pixels", "area_um2", "length_um", "width_um", "shape"),
    *("fibre_length_um", "at_edge", "size_unit", "map"),
)


def as_found(
    answers: pd.DataFrame,
    measures: pd.DataFrame,
    details: pd.DataFrame,
    samples: pd.DataFrame,
    materials: Mapping[str, str],
) -> pd.DataFrame:
    """The columns of particles.csv for each answer that is not a copy, as the model left it."""
    own = answers[answers["duplicate_of"] == ""]
    measures, details = measures.reindex(own.index, columns=MEASURES), details.reindex(own.index)
    if "shape" in details:
        typed = details.pop("shape").replace("", np.nan)
        measures["shape"] = measures["shape"].astype("str").fillna(typed)
    if "length_um" in details:
        lengths = measures["length_um"].fillna(details.pop("length_um"))
        units = measures["size_unit"].astype("str").fillna("um").where(lengths.notna())
        measures = measures.assign(length_um=lengths, size_unit=units)
    parts = [
        own[["id", "file", "sample", "polymer", "material", "confidence"]].assign(
            decided_by="model"
        ),
        own[["second_polymer", "carbonyl_index"]],
        measures.assign(
            model_polymer=own["polymer"],
            reviewer="",
            review_note="",
            review_priority=review_priority(own, samples, materials),
        ),
        details,
    ]
    return with_carried(pd.concat(parts, axis=1), samples)


def as_decided(found: pd.DataFrame, decisions: pd.DataFrame) -> pd.DataFrame:
    """Rows of `found` with the decisions on them. Those that are excluded are still there."""
    if not len(decisions):
        return found
    polymer = overruled(found["polymer"], decisions["polymer"])
    is_renamed = polymer != found["model_polymer"]  # These two rest on the model's name.
    return found.assign(
        polymer=polymer,
        material=overruled(found["material"], decisions["material"]),
        decided_by=found["decided_by"].mask(found.index.isin(decisions.index), "analyst"),
        second_polymer=found["second_polymer"].mask(is_renamed, ""),
        carbonyl_index=found["carbonyl_index"].mask(is_renamed),
        reviewer=overruled(found["reviewer"], decisions["reviewer"]),
        review_note=overruled(found["review_note"], decisions["note"]),
    )


def overruled(column: pd.Series, decided: pd.Series) -> pd.Series:
    """A column of `found`, with the analyst's values in the rows that have one."""
    places = decided.index.get_indexer(column.index)
    return column.mask(places >= 0, decided.array.take(places)) if len(decided) else column


def is_counted(answers: pd.DataFrame, decisions: pd.DataFrame) -> pd.Series:
    """The analyst can also count what the model took for the bare filter."""
    counted = answers["counted"].copy()
    counted[decisions.index] = decisions["polymer"] != EXCLUDED
    return counted
