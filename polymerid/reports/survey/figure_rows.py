"""The rows of a survey's figures: its groups, or else its samples, page by page."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from polymerid.reports.survey.figure_folder import FigureData, Notes
from polymerid.reports.survey.methods import simulation_note
from polymerid.reports.survey.names import distinct_labels, sample_names
from polymerid.survey.counting.counts import MATERIALS
from polymerid.survey.counting.groups import group_names
from polymerid.survey.results import Results

PAGE_ROWS, MOST_ROWS = 60, 180
MOST_PANELS = 6
MOST_COLOURS = 30  # A legend of more would fill the page.
REST, REST_COLOUR = "All others", "#e4e0d5"
ALL_PLASTICS = "all plastics"


def named_rows(results: Results, kind: str) -> pd.DataFrame:
    """The counts by "polymer" or "material", with each group's or sample's `number` and `name`."""
    if is_grouped(results):
        table = results.groups if kind == "polymer" else results.group_totals
        by = list(results.grouped_by)
        number, name = table.groupby(by, sort=False).ngroup(), group_names(table[by])
        return table.drop(columns=by).assign(number=number, name=name, blank=False)
    table = results.counts if kind == "polymer" else results.totals
    table = table.sort_values("blank", kind="stable")
    return table.assign(number=pd.factorize(table["sample"])[0], name=sample_names(table))


def is_grouped(results: Results) -> bool:
    return bool(results.grouped_by) and not results.samples["blank"].all()


def pages(
    results: Results, stem: str, table: pd.DataFrame, columns: Sequence[str], **arguments: Any
) -> Iterator[FigureData]:
    """The figures STEM, STEM-2 and so on. The first one's CSV has every row, drawn or not.

    Each is drawn from `arguments`, its notes, and its part of `table`, in which every name has a
    `row` from 0 and a `label`.
    """
    heading = "group" if is_grouped(results) else "sample"
    place = pd.factorize(table["number"])[0]
    total = int(place.max()) + 1
    shown = min(total, MOST_ROWS)
    page_count = math.ceil(shown / PAGE_ROWS)
    page_rows = math.ceil(shown / page_count)
    stems = [stem, *(f"{stem}-{page}" for page in range(2, page_count + 1))]
    stem_of_row = np.array([*stems, ""])[np.where(place < shown, place // page_rows, -1)]
    names = table["name"].groupby(place).first()[:shown]
    labels = np.array(distinct_labels(list(names)), object)
    written = table.assign(figure=stem_of_row, **{heading: table["name"]})
    written = written[["figure", heading, *columns]]

    for page, page_stem in enumerate(stems):
        part = ""
        if page_count > 1:
            first, last = page_rows * page + 1, min(page_rows * (page + 1), shown)
            part = f"{heading.capitalize()}s {first}–{last} of {total:,}."
        if total > shown:
            part += f" The first {shown} are drawn, and all are in {stem}.csv."
        on_page = stem_of_row == page_stem
        drawn = table.loc[on_page, list(columns)]
        drawn = drawn.assign(row=place[on_page] % page_rows, label=labels[place[on_page]])
        arguments = arguments | {"table": drawn, "notes": Notes(simulation_note(results), part)}
        yield FigureData(page_stem, written[on_page] if page else written, arguments)


def commonest(table: pd.DataFrame, colours: dict[str, str]) -> dict[str, str]:
    """The colours of the polymers to show: by material, and the commonest first."""
    found = table.groupby(["material", "polymer"], sort=False)["count"].sum()
    kept = found[found > 0].sort_values(ascending=False, kind="stable")[:MOST_COLOURS].index
    order = sorted(kept, key=lambda pair: MATERIALS.index(pair[0]))
    rest = {REST: REST_COLOUR} if (found > 0).sum() > len(kept) else {}
    return {polymer: colours[polymer] for _, polymer in order} | rest


def as_parts(table: pd.DataFrame, value: str, colours: dict[str, str]) -> pd.DataFrame:
    """For `stacked_bars`, in the order of `colours`. Any other polymers make one part, `REST`."""
    table = table[table[value] > 0]
    names = table["polymer"].where(table["polymer"].isin(list(colours)), REST)
    order = pd.Categorical(names, list(colours))
    parts = table.assign(name=order).groupby(["row", "name"], observed=True)[value].sum()
    return parts.rename("value").reset_index().astype({"name": object})
