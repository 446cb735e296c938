"""What each sample's or group's particles are made of, in percent."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from polymerid.reports.style import GREY, SMALL_TEXT, TWO_COLUMNS
from polymerid.reports.survey import figure_rows, layout
from polymerid.reports.survey.colours import colours_of
from polymerid.reports.survey.figure_folder import FigureData, Notes
from polymerid.reports.survey.figure_rows import ALL_PLASTICS, MOST_PANELS, REST
from polymerid.reports.survey.methods import CONFIDENCE
from polymerid.survey.results import Results

_FAINT = "#b8bec6"  # For the interval of a polymer that was not found.
_COLUMNS = ("material", "polymer", "count", "n", "percent", "percent_low", "percent_high")


def figure_data(results: Results) -> Iterator[FigureData]:
    table = figure_rows.named_rows(results, "polymer")
    if table.empty:
        return
    colours = figure_rows.commonest(table, colours_of(results))
    if not colours:  # Only the blanks hold particles, and they are in no group.
        return
    totals = figure_rows.named_rows(results, "material")
    plastics = totals[totals["material"] == "plastic"].assign(polymer=ALL_PLASTICS)
    table = pd.concat([table, plastics]).sort_values("number", kind="stable", ignore_index=True)
    table["n"] = table["number"].map(totals.groupby("number")["count"].sum())
    yield from figure_rows.pages(results, "composition", table, _COLUMNS, colours=colours)


def draw(table: pd.DataFrame, notes: Notes, colours: dict[str, str]) -> Figure:
    if table["row"].nunique() <= MOST_PANELS and REST not in colours:
        return _panels(table, notes, colours)
    return _stacks(table, notes, colours)


def _panels(table: pd.DataFrame, notes: Notes, colours: dict[str, str]) -> Figure:
    """A few samples have a panel each, in which every polymer has its interval."""
    table = table[table["polymer"].isin(list(colours))]
    samples = table.drop_duplicates("row")
    figure, panels = layout.figure_with_rows(
        layout.width_for_panels(len(samples)),
        list(map(layout.class_label, colours)),
        notes,
        panel_widths=[1] * len(samples),
        titles=[f"{label}\nn = {n:,}" for label, n in samples[["label", "n"]].to_numpy()],
        xlabel=f"Particles (%), with {CONFIDENCE} interval",
    )
    rows, ticks = range(len(colours)), 5 if len(samples) <= 3 else 4
    for axes, (_, sample) in zip(panels, table.groupby("row"), strict=True):
        sample = sample.set_index("polymer").loc[list(colours)]
        axes.set_xlim(0, min(100, 1.03 * table["percent_high"].max()))
        axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5, 10]))
        if not sample["n"].any():
            axes.text(0.5, 0.5, "No particles", ha="center", color=GREY, transform=axes.transAxes)
            continue
        axes.barh(rows, sample["percent"], layout.BAR_HEIGHT, color=list(colours.values()))
        inks = ["black" if count else _FAINT for count in sample["count"]]
        axes.hlines(rows, sample["percent_low"], sample["percent_high"], inks, linewidth=0.6)
    return figure


def _stacks(table: pd.DataFrame, notes: Notes, colours: dict[str, str]) -> Figure:
    """Many samples have a bar each. Beside it, the plastics' part has its interval."""
    is_sum = table["polymer"] == ALL_PLASTICS
    sums, parts = table[is_sum], figure_rows.as_parts(table[~is_sum], "percent", colours)
    figure, (shares, plastics) = layout.figure_with_rows(
        TWO_COLUMNS,
        list(sums["label"]),
        notes,
        layout.swatches(colours),
        panel_widths=(4, 1),
        counts=list(sums["n"]),
    )
    shares.set(xlim=(0, 100), xlabel="Particles (%)")
    layout.stacked_bars(shares, parts, colours)
    for row in sums["row"][sums["n"] == 0]:
        shares.text(1, row, "No particles", va="center_baseline", color=GREY, size=SMALL_TEXT)
    plastics.set(xlim=(-6, 106), xticks=[0, 50, 100], xlabel=f"Plastic (%), {CONFIDENCE} interval")
    plastics.hlines(sums["row"], sums["percent_low"], sums["percent_high"], "black", linewidth=0.6)
    plastics.plot(sums["percent"], sums["row"], "o", color="black", markersize=2.6)
    layout.name_stacked_bars(shares, parts, colours)
    return figure
