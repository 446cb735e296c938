"""Each sample's or group's plastics against the blanks. Each unit has a figure of its own."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from polymerid.reports.style import COLUMN_AND_A_HALF, TWO_COLUMNS, WARNING
from polymerid.reports.survey import layout
from polymerid.reports.survey.colours import colours_of
from polymerid.reports.survey.figure_folder import FigureData, Notes, free_stem
from polymerid.reports.survey.figure_rows import ALL_PLASTICS, named_rows, pages
from polymerid.reports.survey.methods import CONFIDENCE
from polymerid.reports.wording import short, significant
from polymerid.survey.results import Results

_MOST_NESTED = 45  # With more rows than this, the polymers are left to the CSV.
_WIDEST_LINEAR = 30  # The ratio of the largest value to the smallest.
_DECADES = 6
_BLANKS = "#cdd2d8"

# The value, what the blanks predict, and the detection limit.
_PER_UNIT = ("concentration", "concentration_from_blanks", "minimum_detectable_concentration")
_COUNTED = ("count", "expected_from_blanks", "minimum_detectable_count")
_CORRECTED = "corrected_concentration"


def figure_data(results: Results) -> Iterator[FigureData]:
    table = _plastics(results)
    has_unit = table["amount"].notna() & ~table["blank"]
    stems: list[str] = []
    for unit in table["unit"][has_unit].value_counts().index:
        stems.append(free_stem("concentrations", f"per {unit}" if stems else "", stems))
        yield from _pages(results, stems[-1], table[has_unit & (table["unit"] == unit)], unit)
    counted = table[~has_unit]
    # With no amounts and no blanks, the counts would only repeat the composition.
    if not counted["blank"].all() and (stems or table["above_blank"].notna().any()):
        yield from _pages(results, "concentrations-as-counts", counted, "")


def _plastics(results: Results) -> pd.DataFrame:
    """For each sample or group, a row of all plastics and then one for each that it holds."""

    def rows(results: Results) -> pd.DataFrame:
        totals = named_rows(results, "material").assign(polymer=ALL_PLASTICS)
        table = pd.concat([totals, named_rows(results, "polymer")], ignore_index=True)
        return table[table["material"] == "plastic"]

    table = whole = rows(results)
    samples = results.survey.fractions
    # Had all of each sample been analysed, the blanks would predict its whole contamination.
    shares = samples["share_analysed"].where(samples["blank"], 1.0)
    if samples["blank"].any() and not shares.equals(samples["share_analysed"]):
        survey = results.survey._replace(fractions=samples.assign(share_analysed=shares))
        whole = rows(replace(results, survey=survey))
    table = table.assign(concentration_from_blanks=whole["expected_from_blanks"] / table["amount"])
    table = table[(table["polymer"] == ALL_PLASTICS) | (table["count"] > 0)]
    return table.sort_values(["number", "count"], ascending=[True, False], kind="stable")


def _pages(results: Results, stem: str, table: pd.DataFrame, unit: str) -> Iterator[FigureData]:
    value, *of_blanks = _PER_UNIT if unit else _COUNTED
    columns = ["polymer", "count", value, f"{value}_low", f"{value}_high", *of_blanks]
    if unit:
        columns += [_CORRECTED, f"{_CORRECTED}_low", f"{_CORRECTED}_high", "unit"]
    is_nested = len(table) <= _MOST_NESTED
    drawn = table if is_nested else table[table["polymer"] == ALL_PLASTICS]
    found = drawn[value][drawn[value] > 0]
    largest = drawn[[f"{value}_high", *of_blanks]].max(axis=None)
    is_linear = not len(found) or found.max() <= _WIDEST_LINEAR * found.min()
    yield from pages(
        results,
        stem,
        table,
        [*dict.fromkeys(columns), "above_blank"],
        unit=unit,
        colours=colours_of(results) if is_nested else {},
        span=(0 if is_linear else found.min(), largest),  # The same on every page.
    )


def draw(
    table: pd.DataFrame, notes: Notes, unit: str, colours: dict[str, str], span: tuple[float, float]
) -> Figure:
    """Only the polymers in `colours` have rows of their own. `span` is as for `_scale`."""
    table = table[table["polymer"].isin([ALL_PLASTICS, *colours])].reset_index(drop=True)
    is_sum, rows = table["polymer"] == ALL_PLASTICS, table.index
    value, from_blanks, limit = _PER_UNIT if unit else _COUNTED
    has_blanks = table["above_blank"].notna().any()
    values = [value, _CORRECTED] if has_blanks and unit else [value]
    unit = short(unit).replace("m3", "m³").replace("m2", "m²")
    quantity = f"Plastic particles per {unit}" if unit else "Plastic particles counted"
    if span[0]:
        quantity += " (log scale)"
    figure, panels = layout.figure_with_rows(
        TWO_COLUMNS if has_blanks else COLUMN_AND_A_HALF,
        list(table["label"].where(is_sum, table["polymer"].map(layout.class_label))),
        notes,
        _legend(table["above_blank"]),
        panel_widths=[1] * len(values),
        titles=["a  As found", "b  Blank-corrected"] if len(values) > 1 else (),
        counts=list(table["count"]),
        xlabel=f"{quantity}, with {CONFIDENCE} interval",
    )
    if not is_sum.all():
        for label in compress(panels[0].get_yticklabels(), is_sum):
            label.set_fontweight("bold")
    inks = table["polymer"].map(lambda name: colours.get(name, "black")).to_numpy(object)
    faces = np.where(table["above_blank"].fillna(True), inks, "white")
    is_untested = table["above_blank"].isna().to_numpy() & has_blanks
    rules = rows[is_sum][1:] if colours else rows[5::5]
    for axes, name in zip(panels, values, strict=True):
        _scale(axes, *span)
        axes.hlines(rules - 0.5, *axes.get_xlim(), "#e2e5e9", linewidth=0.4, zorder=0)
        axes.hlines(rows, table[f"{name}_low"], table[f"{name}_high"], list(inks), linewidth=0.7)
        for marker, chosen in (("o", ~is_untested), ("D", is_untested)):
            x, y, face, edge = table[name][chosen], rows[chosen], faces[chosen], inks[chosen]
            axes.scatter(x, y, 11, marker=marker, fc=list(face), ec=list(edge), lw=0.7, zorder=3)
    if has_blanks:
        half = layout.BAR_HEIGHT / 2
        panels[0].barh(rows, table[from_blanks].fillna(0), layout.BAR_HEIGHT, color=_BLANKS)
        panels[0].vlines(table[limit], rows - half, rows + half, WARNING, linewidth=1, zorder=2)
    return figure


def _scale(axes: Axes, smallest: float, largest: float) -> None:
    """Linear if `smallest` is 0. Else logarithmic, with a linear stretch that reaches down to 0."""
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color="black", linewidth=0.4, zorder=1.5)
    if not smallest:
        axes.set_xlim(-0.02 * largest, 1.03 * largest)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    else:
        last = int(np.floor(np.log10(1.2 * largest)))
        decades = 10.0 ** np.arange(max(np.floor(np.log10(smallest)), last - _DECADES), last + 1)
        axes.set_xscale("symlog", linthresh=decades[0], linscale=0.7)
        axes.set_xlim(-0.15 * decades[0], 1.2 * largest)
        axes.set_xticks([0, *(decades if len(decades) <= 5 else decades[::2])])
        axes.minorticks_off()
    axes.xaxis.set_major_formatter(lambda value, _: significant(value))


def _legend(above_blank: pd.Series) -> list[Artist]:
    if above_blank.isna().all():
        return []

    def point(label: str, marker: str, face: str) -> Line2D:
        return Line2D([], [], color="black", lw=0.7, marker=marker, mfc=face, mew=0.7, label=label)

    points = [point("Above the blanks", "o", "black"), point("Not above them", "o", "white")]
    if above_blank.isna().any():
        points.append(point("Not compared", "D", "black"))
    return [
        *points,
        Patch(facecolor=_BLANKS, label="Expected from the blanks"),
        Line2D([], [], ls="", marker="|", ms=7, color=WARNING, label="Minimum detectable amount"),
    ]
