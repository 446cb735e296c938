"""The particles joined to their samples, and then the analyst's word on them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.survey.counting.review import review_priority
from polymerid.survey.counting.sieves import with_empty_sieves
from polymerid.survey.decisions.spelling import EXCLUDED
from polymerid.survey.particles.table import Particles, is_bare
from polymerid.survey.samples.columns import carried
from polymerid.survey.samples.samples import Samples

# A single spectrum says nothing of these.
MEASURES = (
    *("x_um", "y_um", "pixels", "area_um2", "length_um", "width_um", "shape"),
    *("fibre_length_um", "at_edge", "size_unit", "map"),
)


class Survey(NamedTuple):
    """Particles and samples, joined. No decision changes it, so a review joins them only once.

    Attributes:
        fractions: The `fraction_table` of all that is counted, `with_empty_sieves`.
        fraction_rows: For each of `answers`, its row of `fractions`.
        answers: The rows of identifications.csv.
        found: The columns of particles.csv for each answer that is not a copy.
    """

    particles: Particles
    samples: Samples
    fractions: pd.DataFrame
    fraction_rows: np.ndarray
    answers: pd.DataFrame
    found: pd.DataFrame


def join(particles: Particles, samples: Samples, materials: Mapping[str, str]) -> Survey:
    """`materials` are those of the model's classes."""
    fractions, places = with_empty_sieves(samples.fractions), samples.places
    codes, names = pd.factorize(places["sample"])
    fraction_rows = fractions.index.get_indexer(names)[codes]
    answers = with_places(
        particles.answers, places.assign(sample=fractions["sample"].array.take(fraction_rows))
    )

    own = answers[answers["duplicate_of"] == ""]
    rows = fraction_rows[own.index]
    shares, wholes = (
        fractions[name].to_numpy()[rows] for name in ("share_analysed", "whole_sample")
    )
    measures, details = _measures(particles.on_maps, samples.details.reindex(own.index))
    parts = [
        own[["id", "file", "sample", "polymer", "material", "confidence"]].assign(
            decided_by="model"
        ),
        own[["second_polymer", "carbonyl_index"]],
        measures.assign(
            model_polymer=own["polymer"],
            reviewer="",
            review_note="",
            review_priority=review_priority(own, shares, wholes, materials),
        ),
        details,
        fractions[carried(fractions)].take(rows).set_axis(own.index),
    ]
    return Survey(particles, samples, fractions, fraction_rows, answers, pd.concat(parts, axis=1))


def with_places(answers: pd.DataFrame, places: pd.DataFrame) -> pd.DataFrame:
    """The rows of identifications.csv."""
    table = answers.copy(deep=False)
    table.insert(2, "sample", places["sample"])
    after = table.columns.get_loc("method") + 1
    table.insert(after, "counted", places["counted"] & ~is_bare(table))
    table.insert(after + 1, "duplicate_of", places["duplicate_of"])
    return table


def _measures(on_maps: pd.DataFrame, details: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `MEASURES` from maps, or else from a sheet. Also the sheet's other columns."""
    measures = on_maps.reindex(details.index, columns=MEASURES)
    if "shape" in details:
        typed = details.pop("shape").replace("", np.nan)
        measures["shape"] = measures["shape"].astype("str").fillna(typed)
    for size in ("length_um", "width_um"):
        if size in details:
            measures[size] = measures[size].fillna(details.pop(size))
            units = measures["size_unit"].astype("str")
            measures["size_unit"] = units.mask(units.isna() & measures["length_um"].notna(), "um")
    return measures, details


def as_decided(found: pd.DataFrame, decided: pd.DataFrame) -> pd.DataFrame:
    """Rows of `found` with the decisions on them. Those that are excluded are still there."""
    if not len(decided):
        return found
    polymer = overruled(found["polymer"], decided["polymer"])
    is_renamed = polymer != found["model_polymer"]  # These two rest on the model's name.
    return found.assign(
        polymer=polymer,
        material=overruled(found["material"], decided["material"]),
        decided_by=found["decided_by"].mask(found.index.isin(decided.index), "analyst"),
        second_polymer=found["second_polymer"].mask(is_renamed, ""),
        carbonyl_index=found["carbonyl_index"].mask(is_renamed),
        reviewer=overruled(found["reviewer"], decided["reviewer"]),
        review_note=overruled(found["review_note"], decided["note"]),
    )


def overruled(column: pd.Series, decided: pd.Series) -> pd.Series:
    """A column of `found`, with the analyst's values in the rows that have one."""
    places = decided.index.get_indexer(column.index)
    return column.mask(places >= 0, decided.array.take(places)) if len(decided) else column


def is_counted(answers: pd.DataFrame, decided: pd.DataFrame) -> pd.Series:
    """The analyst can also count what the model took for the bare filter."""
    counted = answers["counted"].copy()
    counted[decided.index] = decided["polymer"] != EXCLUDED
    return counted
