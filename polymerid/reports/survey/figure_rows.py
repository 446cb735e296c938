"""The rows of a survey's figures: its groups, or else its samples, page by page."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from polymerid.reports.survey.figure_folder import Exhibit
from polymerid.reports.survey.methods import simulation_note
from polymerid.reports.survey.sheet import Notes, distinct_labels
from polymerid.survey.counting.counts import MATERIALS
from polymerid.survey.results import Results

PAGE_ROWS, MOST_ROWS = 60, 180
MOST_PANELS = 6
MOST_COLOURS = 30  # A key of more would fill the page.
REST, REST_COLOUR = "All others", "#e4e0d5"


def named_rows(results: Results, kind: str) -> pd.DataFrame:
    """The counts by "polymer" or "material", with each group's or sample's number and `name`."""
    if is_grouped(results):
        table = results.groups if kind == "polymer" else results.group_totals
        by = list(results.grouped_by)
        number = table.groupby(by, sort=False).ngroup()
        return table.drop(columns=by).assign(number=number, name=joined(table[by]), blank=False)
    table = results.counts if kind == "polymer" else results.totals
    table = table.sort_values("blank", kind="stable")
    return table.assign(number=pd.factorize(table["sample"])[0], name=sample_names(table))


def is_grouped(results: Results) -> bool:
    return bool(results.grouped_by) and not results.samples["blank"].all()


def joined(values: pd.DataFrame) -> pd.Series:
    """The names of groups, from their columns' values."""
    columns = [cells.replace("", f"(no {name})") for name, cells in values.items()]
    if not columns:
        return pd.Series("All samples", values.index)
    return columns[0].str.cat(columns[1:], sep=" / ") if columns[1:] else columns[0]


def sample_names(table: pd.DataFrame) -> pd.Series:
    is_untold = table["blank"] & ~table["sample"].str.contains("blank", case=False)
    return table["sample"].mask(is_untold, table["sample"] + " (blank)")


def pages(
    results: Results,
    stem: str,
    table: pd.DataFrame,
    columns: Sequence[str],
    draw: Callable[..., Figure],
    **settings: Any,
) -> Iterator[Exhibit]:
    """STEM, STEM-2 and so on. The first one's CSV has every row, drawn or not.

    `draw` is given the page's part of `table`, with a `row` from 0 and a `label` for each name.
    """
    place, heading = pd.factorize(table["number"])[0], "group" if is_grouped(results) else "sample"
    total = int(place.max()) + 1
    shown = min(total, MOST_ROWS)
    count = math.ceil(shown / PAGE_ROWS)
    size = math.ceil(shown / count)
    stems = np.array([stem, *(f"{stem}-{page}" for page in range(2, count + 1)), ""])
    page_of = np.where(place < shown, place // size, count)
    names = table["name"].groupby(place).first()[:shown]
    labels = np.array(distinct_labels(list(names)), object)
    written = table.assign(figure=stems[page_of], **{heading: table["name"]})
    written = written[["figure", heading, *columns]]
    for page in range(count):
        own, part = page_of == page, ""
        if count > 1:
            last = min(size * (page + 1), shown)
            part = f"{heading.capitalize()}s {size * page + 1}–{last} of {total:,}."
            part += f" The first {shown} are drawn, and all are in {stem}.csv." * (total > shown)
        rows = table.loc[own, list(columns)].assign(row=place[own] % size, label=labels[place[own]])
        notes = Notes(simulation_note(results), part)
        drawing = partial(draw, table=rows, notes=notes, **settings)
        yield Exhibit(str(stems[page]), written[own] if page else written, drawing)


def commonest(table: pd.DataFrame, colours: dict[str, str]) -> dict[str, str]:
    """The colours of the polymers to show: by material, and the commonest first."""
    found = table.groupby(["material", "polymer"], sort=False)["count"].sum()
    kept = found[found > 0].sort_values(ascending=False, kind="stable")[:MOST_COLOURS].index
    order = sorted(kept, key=lambda pair: MATERIALS.index(pair[0]))
    rest = {REST: REST_COLOUR} if (found > 0).sum() > len(kept) else {}
    return {polymer: colours[polymer] for _, polymer in order} | rest


def as_parts(table: pd.DataFrame, value: str, colours: dict[str, str]) -> pd.DataFrame:
    """For `stacked`, in the order of `colours`. Any other polymers make one part, `REST`."""
    table = table[table[value] > 0]
    names = table["polymer"].where(table["polymer"].isin(list(colours)), REST)
    order = pd.Categorical(names, list(colours))
    parts = table.assign(name=order).groupby(["row", "name"], observed=True)[value].sum()
    return parts.rename("value").reset_index().astype({"name": object})
