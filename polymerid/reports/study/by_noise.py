"""A line for each recipe against noise, a few lines to a panel."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from polymerid.models.recipes import recipe_name
from polymerid.reports.study.parts import Drawn, blank, level_axis
from polymerid.reports.study.tables import RECIPE, StudyTables
from polymerid.reports.style import ONE_COLUMN, TWO_COLUMNS, new_figure, series_style
from polymerid.reports.wording import short

Recipe = tuple[str, str]

_CELL = [*RECIPE, "noise", "noise_amplitude"]
LINES_PER_PANEL = 4
# Lines are shifted sideways by this share of a level, so that their intervals do not coincide.
DODGE = 0.07
# The published transforms. The same place in each family gets the same colour and marker.
FAMILIES = {
    "no derivative": ("raw", "norm", "sg", "sg.norm"),
    "first derivative": ("raw.d1", "norm.d1", "sg.d1", "sg.norm.d1"),
    "second derivative": ("raw.d2", "norm.d2", "sg.d2", "sg.norm.d2"),
}
BOLD_LINE = {"color": "black", "marker": "*", "markersize": 6, "linewidth": 1.7, "zorder": 3}


class Panel(NamedTuple):
    """`lines` gives each recipe's name in the legend."""

    title: str
    lines: dict[Recipe, str]


def kappa(study: StudyTables) -> Drawn:
    return _kappa(study, study["kappa"][[*_CELL, "kappa", "kappa_low", "kappa_high"]])


def transfer(study: StudyTables) -> Drawn:
    return _kappa(study, study["transfer"].merge(study["kappa"][_CELL]))


def _kappa(study: StudyTables, table: pd.DataFrame) -> Drawn:
    figure = _draw(study, table, "kappa", "Cohen's kappa")
    figure.axes[0].set_ylim(np.fmin(table[["kappa", "kappa_low"]].min(axis=None), 0.9) - 0.02, 1.02)
    return Drawn(figure, table)


def components(study: StudyTables) -> Drawn:
    table = study["kappa"][[*_CELL, "components"]].dropna()
    if table.empty:
        return blank("No step reports its components", table)
    figure = _draw(study, table, "components", "Principal components kept")
    figure.axes[0].set_ylim(0, 1.05 * table["components"].max())
    return Drawn(figure, table)


def panels_of(recipes: list[Recipe]) -> list[Panel]:
    """Each recipe in one panel. A panel compares transforms, or models if those are more."""
    models, transforms = (list(dict.fromkeys(names)) for names in zip(*recipes, strict=True))
    if len(recipes) <= LINES_PER_PANEL and len(models) > 1:
        return [Panel("", {recipe: recipe_name(*recipe) for recipe in recipes})]
    groups = {}
    if len(models) > len(transforms):
        for name in transforms:
            groups[f"on {name}"] = {(model, name): model for model in models}
    else:
        for model in models:
            own = [name for name in transforms if (model, name) in recipes]
            for family, members in _families(own).items():
                groups[model + family] = {(model, name): name for name in members}
    panels = []
    for title, group in groups.items():
        lines = [(recipe, label) for recipe, label in group.items() if recipe in recipes]
        count = math.ceil(len(lines) / LINES_PER_PANEL)
        cuts = [len(lines) * number // count for number in range(1, count + 1)]
        panels += [Panel(title, dict(lines[start:end])) for start, end in pairwise([0, *cuts])]
    return panels


def _families(transforms: list[str]) -> Mapping[str, Sequence[str]]:
    published = [name for members in FAMILIES.values() for name in members]
    others = [name for name in transforms if name not in published]
    if len(transforms) - len(others) <= 2 * LINES_PER_PANEL:
        return {"": transforms}
    return {**{f", {family}": members for family, members in FAMILIES.items()}, "": others}


def _draw(study: StudyTables, table: pd.DataFrame, value: str, label: str) -> Figure:
    """A table of `transfer` gets its panels once for each test library."""
    sets = table.groupby("test_library", sort=False) if "test_library" in table else [("", table)]
    panels = []
    for name, rows_of_set in sets:
        cells: dict[Any, pd.DataFrame] = dict(iter(rows_of_set.groupby(RECIPE, sort=False)))
        robust = [recipe for recipe in cells if recipe[0] == "robust"]
        # A single robust recipe is the yardstick, so it is drawn in every panel.
        everywhere = robust if len(robust) == 1 and len(cells) > 1 else []
        others = [recipe for recipe in cells if recipe not in everywhere]
        panels += [(name, panel, cells) for panel in panels_of(others)]
    levels = table["noise"].unique().tolist()

    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    width = ONE_COLUMN if columns == 1 else TWO_COLUMNS
    height = 0.8 + 2.6 * rows
    figure, grid = new_figure(width, height, rows, columns, sharey=True, squeeze=False)
    for axes, (name, panel, cells) in zip(grid.flat, panels, strict=False):
        _draw_panel(axes, panel, everywhere, cells, value)
        level_axis(axes, study, levels, (width - 0.8) / columns)
        if name:
            title = f"Scored on {short(str(name))}\n{short(panel.title, 36)}"
            axes.get_legend().set_title(title.strip())
        axes.set_xlim(-0.35, len(levels) - 0.65)
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    for axes in grid[:, 0]:
        axes.set_ylabel(label)
    grid[0, 0].yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    return figure


def _draw_panel(
    axes: Axes, panel: Panel, everywhere: list[Recipe], cells: dict[Any, pd.DataFrame], value: str
) -> None:
    lines = panel.lines | {recipe: recipe_name(*recipe) for recipe in everywhere}
    for number, recipe in enumerate(lines):
        style: dict[str, Any] = BOLD_LINE if recipe in everywhere else series_style(number)
        rows = cells[recipe]
        x = np.arange(len(rows)) + DODGE * (number - (len(lines) - 1) / 2)
        axes.plot(x, rows[value].to_numpy(), **style)
        if f"{value}_low" in rows:
            low, high = rows[f"{value}_low"], rows[f"{value}_high"]
            axes.vlines(x, low, high, style["color"], linewidth=0.5)
    labels = [short(label) for label in lines.values()]
    axes.legend(
        axes.lines,
        labels,
        title=short(panel.title, 36),
        ncols=2 if max(map(len, labels)) <= 14 else 1,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        alignment="left",
        borderaxespad=0,
        borderpad=0.2,
        labelspacing=0.3,
        columnspacing=1,
        handlelength=2.6,
    )
    axes.grid(axis="y", color="0.9", linewidth=0.5)
