"""How each sample's or group's particles are spread over the classes of size."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from polymerid.reports.style import HEAT, TWO_COLUMNS
from polymerid.reports.survey import figure_rows, layout
from polymerid.reports.survey.colours import colours_of
from polymerid.reports.survey.figure_folder import FigureData, Notes
from polymerid.reports.survey.names import sample_names
from polymerid.reports.wording import significant
from polymerid.survey.counting.groups import group_fractions, group_names
from polymerid.survey.counting.pools import Pools
from polymerid.survey.results import Results

_COLUMNS = ("material", "polymer", "size_unit", "size_from", "size_to", "count", "estimated_total")
_UNITS = {"um": ("sizes", "µm"), "px": ("sizes-in-pixels", "pixels")}


def figure_data(results: Results) -> Iterator[FigureData]:
    if results.particles["length_um"].isna().all():
        return
    for code, table in _sizes_by_row(results).groupby("size_unit"):
        stem, unit = _UNITS[str(code)]
        first, last = table["size_from"].min(), table["size_to"].max()
        classes = {
            low: f"{low:g}–{high:g} {unit}" if np.isfinite(high) else f"≥ {low:g} {unit}"
            for low, high in pairwise(results.counting.size_edges)
            if first <= low < last
        }
        colours = figure_rows.commonest(table, colours_of(results))
        has_plastics = bool((table["material"] == "plastic").any())
        arguments = {"classes": classes, "colours": colours, "has_plastics": has_plastics}
        yield from figure_rows.pages(results, stem, table, _COLUMNS, **arguments)


def _sizes_by_row(results: Results) -> pd.DataFrame:
    """sizes.csv, added up by group. A column that varies within samples does not divide it."""
    fractions = results.survey.fractions
    if figure_rows.is_grouped(results):
        pools, values = group_fractions(fractions, results.grouped_by)
        names = group_names(values)
    else:
        pools, names = Pools.of_samples(fractions), sample_names(results.samples)
    sizes = results.sizes_in(pools).rename(columns={"pool": "number"})
    return sizes.assign(name=names.to_numpy()[sizes["number"]])


def draw(
    table: pd.DataFrame,
    notes: Notes,
    classes: dict[float, str],
    colours: dict[str, str],
    has_plastics: bool,
) -> Figure:
    """`classes` gives each size class's label by its lower limit."""
    if table["row"].nunique() <= figure_rows.MOST_PANELS:
        return _panels(table, notes, classes, colours)
    return _stacks(table, notes, classes, has_plastics)


def _panels(
    table: pd.DataFrame, notes: Notes, classes: dict[float, str], colours: dict[str, str]
) -> Figure:
    """A few samples have a histogram each, in the polymers' colours."""
    counts = table.groupby(["row", "label"])["count"].sum().droplevel("row")
    xlabel = "Particles by length"
    if (table["count"] != table["estimated_total"]).any():
        xlabel += ", scaled to whole samples"
    if len(counts) > 1:
        xlabel += " (scales differ)"
    figure, panels = layout.figure_with_rows(
        layout.width_for_panels(len(counts)),
        list(classes.values()),
        notes,
        layout.swatches(colours),
        panel_widths=[1] * len(counts),
        titles=[f"{label}\nn = {n:,}" for label, n in counts.items()],
        xlabel=xlabel,
    )
    # Within a panel, the rows are the size classes.
    by_class = table.assign(row=pd.Index(list(classes)).get_indexer(table["size_from"]))
    histograms = [
        figure_rows.as_parts(sample, "estimated_total", colours)
        for _, sample in by_class.groupby(table["row"])
    ]
    for axes, parts in zip(panels, histograms, strict=True):
        axes.set_xlim(0, 1.05 * parts.groupby("row")["value"].sum().max())
        axes.xaxis.set_major_locator(MaxNLocator(5 if len(panels) < 3 else 3, integer=True))
        axes.xaxis.set_major_formatter(lambda value, _: significant(value))
        layout.stacked_bars(axes, parts, colours)
    for axes, parts in zip(panels, histograms, strict=True):
        layout.name_stacked_bars(axes, parts, colours)
    return figure


def _stacks(
    table: pd.DataFrame, notes: Notes, classes: dict[float, str], has_plastics: bool
) -> Figure:
    """Many samples have a bar each, of their plastics from the smallest class to the largest."""
    labels = list(table.drop_duplicates("row")["label"])
    if has_plastics:
        table = table[table["material"] == "plastic"]
    counts = table.groupby("row")["count"].sum().reindex(range(len(labels)), fill_value=0)
    shades = map(to_hex, colormaps[HEAT](np.linspace(1, 0, len(classes))))
    colours = dict(zip(classes.values(), shades, strict=True))
    figure, [axes] = layout.figure_with_rows(
        TWO_COLUMNS, labels, notes, layout.swatches(colours), counts=list(counts)
    )
    totals = table.groupby(["row", "size_from"])["estimated_total"].sum()
    parts = (100 * totals / totals.groupby("row").transform("sum")).reset_index(name="value")
    subject = "Plastic particles" if has_plastics else "Particles"
    axes.set(xlim=(0, 100), xlabel=f"{subject} by length (%)")
    layout.stacked_bars(axes, parts.assign(name=parts["size_from"].map(classes)), colours)
    return figure
