"""Joining the particles to their samples, and applying the analyst's decisions to them."""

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

# These come from a map or a sheet, since a single spectrum says nothing of them.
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
    fraction_rows = fractions.index.get_indexer(places["sample"])
    places = places.assign(sample=fractions["sample"].array.take(fraction_rows))
    answers = with_places(particles.answers, places)

    originals = answers[answers["duplicate_of"] == ""]
    of_sample = fractions.take(fraction_rows[originals.index]).set_axis(originals.index)
    shares, wholes = of_sample["share_analysed"].to_numpy(), of_sample["whole_sample"].to_numpy()
    measures, details = _measures(particles.on_maps, samples.details.reindex(originals.index))
    parts = [
        originals[["id", "file", "sample", "polymer", "material", "confidence"]],
        pd.Series("model", originals.index, "str", "decided_by"),
        originals[["second_polymer", "carbonyl_index"]],
        measures.assign(
            model_polymer=originals["polymer"],
            reviewer="",
            review_note="",
            review_priority=review_priority(originals, shares, wholes, materials),
        ),
        details,
        of_sample[carried(fractions)],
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


def as_decided(found: pd.DataFrame, applied: pd.DataFrame) -> pd.DataFrame:
    """Rows of `found` with the decisions on them. Those that are excluded are still there."""
    if not len(applied):
        return found
    decisions = applied.reindex(found.index)
    is_decided = decisions["polymer"].notna()
    is_renamed = is_decided & (decisions["polymer"] != found["model_polymer"])
    return found.assign(
        polymer=decisions["polymer"].fillna(found["polymer"]),
        material=decisions["material"].fillna(found["material"]),
        decided_by=found["decided_by"].mask(is_decided, "analyst"),
        reviewer=decisions["reviewer"].fillna(""),
        review_note=decisions["note"].fillna(""),
        # These two depend on the name that the model gave.
        second_polymer=found["second_polymer"].mask(is_renamed, ""),
        carbonyl_index=found["carbonyl_index"].mask(is_renamed),
    )


def is_counted(answers: pd.DataFrame, applied: pd.DataFrame) -> pd.Series:
    """The analyst can exclude a particle, or count what the model took for the bare filter."""
    counted = answers["counted"].copy()
    counted[applied.index] = applied["polymer"] != EXCLUDED
    return counted


def only_counted(rows: pd.DataFrame, answers: pd.DataFrame, applied: pd.DataFrame) -> pd.DataFrame:
    return rows[is_counted(answers, applied).loc[rows.index]]
