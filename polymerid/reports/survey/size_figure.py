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
from polymerid.reports.survey.colours import colours_of
from polymerid.reports.survey.composition_figure import panels_width
from polymerid.reports.survey.figure_folder import Exhibit
from polymerid.reports.survey.figure_rows import (
    MOST_PANELS,
    as_parts,
    commonest,
    is_grouped,
    joined,
    pages,
    sample_names,
)
from polymerid.reports.survey.sheet import Notes, Rows, stacked, swatches
from polymerid.reports.wording import significant
from polymerid.survey.counting.groups import group_fractions
from polymerid.survey.counting.pools import Pools
from polymerid.survey.results import Results

_KEYS = ("material", "polymer", "size_unit", "size_from", "size_to")
_VALUES = ("count", "estimated_total")
_UNITS = {"um": ("sizes", "µm"), "px": ("sizes-in-pixels", "pixels")}


def exhibits(results: Results) -> Iterator[Exhibit]:
    if results.particles["length_um"].isna().all():
        return
    for code, table in _by_row(results).groupby("size_unit"):
        stem, unit = _UNITS[str(code)]
        first, last = table["size_from"].min(), table["size_to"].max()
        classes = {
            low: f"{low:g}–{high:g} {unit}" if np.isfinite(high) else f"≥ {low:g} {unit}"
            for low, high in pairwise(results.counting.size_edges)
            if first <= low < last
        }
        columns = (*_KEYS, *_VALUES)
        if table["number"].nunique() <= MOST_PANELS:
            colours = commonest(table, colours_of(results))
            yield from pages(
                results, stem, table, columns, _panels, classes=classes, colours=colours
            )
        else:
            of_plastics = bool((table["material"] == "plastic").any())
            yield from pages(
                results, stem, table, columns, _stacks, classes=classes, of_plastics=of_plastics
            )


def _by_row(results: Results) -> pd.DataFrame:
    """sizes.csv, added up by group. A column that varies within samples does not divide it."""
    fractions = results.survey.fractions
    if is_grouped(results):
        pools, values = group_fractions(fractions, results.grouped_by)
        names = joined(values)
    else:
        pools, names = Pools.of_samples(fractions), sample_names(results.samples)
    sizes = results.sizes_in(pools).rename(columns={"pool": "number"})
    return sizes.assign(name=names.to_numpy()[sizes["number"]])


def _panels(
    table: pd.DataFrame, notes: Notes, classes: dict[float, str], colours: dict[str, str]
) -> Figure:
    """A few samples have a histogram each, in the polymers' colours."""
    found = table.groupby(["row", "label"])["count"].sum()
    titles = [f"{label}\nn = {n:,}" for (_, label), n in zip(found.index, found, strict=True)]
    key, count = swatches(colours, colours), len(titles)
    sheet = Rows(panels_width(count), list(classes.values()), notes, key, [1] * count, titles)
    for axes, (_, own) in zip(sheet.panels, table.groupby("row"), strict=True):
        own = own.assign(row=pd.Index(list(classes)).get_indexer(own["size_from"]))
        axes.set_xlim(0, 1.05 * own.groupby("row")["estimated_total"].sum().max())
        axes.xaxis.set_major_locator(MaxNLocator(5 if count < 3 else 3, integer=True))
        axes.xaxis.set_major_formatter(lambda value, _: significant(value))
        stacked(axes, as_parts(own, "estimated_total", colours), colours, is_named=True)
    is_whole = (table["count"] == table["estimated_total"]).all()
    scaled, apart = ", scaled to whole samples" * (not is_whole), " (scales differ)" * (count > 1)
    sheet.label_panels(f"Particles by length{scaled}{apart}")
    return sheet.figure


def _stacks(
    table: pd.DataFrame, notes: Notes, classes: dict[float, str], of_plastics: bool
) -> Figure:
    """Many have a bar each, from the smallest class to the largest."""
    labels = table.drop_duplicates("row")["label"]
    table = table[table["material"] == "plastic"] if of_plastics else table
    found = table.groupby("row")["count"].sum().reindex(range(len(labels)), fill_value=0)
    shades = map(to_hex, colormaps[HEAT](np.linspace(1, 0, len(classes))))
    colours = dict(zip(classes.values(), shades, strict=True))
    beside = ["n", *map("{:,}".format, found)]
    sheet = Rows(TWO_COLUMNS, list(labels), notes, swatches(colours, colours), beside=beside)
    totals = table.groupby(["row", "size_from"])["estimated_total"].sum()
    parts = (100 * totals / totals.groupby("row").transform("sum")).reset_index(name="value")
    [axes] = sheet.panels
    axes.set(xlim=(0, 100), xlabel=f"{'Plastic p' if of_plastics else 'P'}articles by length (%)")
    stacked(axes, parts.assign(name=parts["size_from"].map(classes)), colours, is_named=False)
    return sheet.figure
