"""A line for each recipe, against noise or the size of the training part, a few to a panel."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from polymerid.models.recipes import NO_AUGMENTATION, recipe_name
from polymerid.reports.study.parts import TALLEST, Drawn, blank, copies_label, level_axis, wrapped
from polymerid.reports.study.tables import IDENTITY, RECIPE, StudyTables
from polymerid.reports.study.terms import FLATTERED_MARK, marked
from polymerid.reports.style import (
    CHARACTER_WIDTH,
    COLUMN_AND_A_HALF,
    ONE_COLUMN,
    SMALL_TEXT,
    TWO_COLUMNS,
    new_figure,
    series_style,
)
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
    yardstick: Recipe | None = None


def kappa(study: StudyTables) -> Drawn:
    table = study["kappa"][[*_CELL, "kappa", "kappa_low", "kappa_high"]]
    return _scaled_for_kappa(_draw(study, table, "kappa", "Cohen's kappa"), table)


def transfer(study: StudyTables) -> Drawn:
    table = study["transfer"].merge(study["kappa"][_CELL])
    table = table.merge(study["recipes"][[*IDENTITY, "flattered"]])
    columns = []
    for name, augmentation in product(
        table["test_library"].unique(), table["augmentation"].unique()
    ):
        rows = table[(table["test_library"] == name) & (table["augmentation"] == augmentation)]
        title = [short(name)]
        if augmentation != NO_AUGMENTATION:
            title.append(marked(f"with {copies_label(augmentation)}", rows["flattered"].any()))
        columns.append((title, rows))
    figure, bottom, inches = _side_by_side(study, columns)
    for axes in bottom:
        _noise_axis(axes, study, table, inches)
        axes.set_xlabel("")
    note = f"\n{FLATTERED_MARK} Flattered in the simulated tests, but not here."
    figure.supxlabel(study.noise_title + (note if table["flattered"].any() else ""))
    return _scaled_for_kappa(figure, table)


def learning_curve(study: StudyTables) -> Drawn:
    table = study["learning_curve"]
    levels = table["noise"].unique()
    table = table[table["noise"].isin(levels[[0, -1]])]
    by_level: Any = table.groupby("noise", sort=False)
    columns = [([study.level_with_amplitude(level)], rows) for level, rows in by_level]
    figure, bottom, _ = _side_by_side(study, columns, along="training_spectra")
    for axes in bottom:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.set_xlabel("Training spectra")
    return _scaled_for_kappa(figure, table)


def _scaled_for_kappa(figure: Figure, table: pd.DataFrame) -> Drawn:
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
    groups: dict[str, dict[Recipe, str]] = {}
    if len(models) > len(transforms):
        for name in transforms:
            groups[f"on {name}"] = {(model, name): model for model in models}
    else:
        # Models with a line or two would each leave a panel half empty, so they share.
        by_model = {model: [name for own, name in recipes if own == model] for model in models}
        few = [model for model in models if len(by_model[model]) <= LINES_PER_PANEL // 2]
        sharing = few if len(few) > 1 else []
        for model in (model for model in models if model not in sharing):
            for family, members in _families(by_model[model]).items():
                groups[model + family] = {(model, name): name for name in members}
        groups[""] = {recipe: recipe_name(*recipe) for recipe in recipes if recipe[0] in sharing}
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


def _panels_with_yardstick(study: StudyTables, table: pd.DataFrame) -> list[Panel]:
    """The best recipe under noise is drawn in every panel, so the panels can be compared."""
    recipes = list(table[RECIPE].drop_duplicates().itertuples(index=False, name=None))
    best = tuple(study["ranking"].loc[0, RECIPE])
    if best not in recipes or len(recipes) == 1:
        return panels_of(recipes)
    # Among its model's other recipes it keeps its place, so that they keep their colours.
    is_alone = [model for model, _ in recipes].count(best[0]) == 1
    panels = panels_of([recipe for recipe in recipes if not (is_alone and recipe == best)])
    return [Panel(title, lines | {best: recipe_name(*best)}, best) for title, lines, _ in panels]


def _draw(study: StudyTables, table: pd.DataFrame, value: str, label: str) -> Figure:
    """The panels in reading order, each with its legend above it."""
    panels = _panels_with_yardstick(study, table)
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    width = ONE_COLUMN if columns == 1 else TWO_COLUMNS
    figure, grid = new_figure(width, 0.8 + 2.6 * rows, rows, columns, sharey=True, squeeze=False)
    for axes, panel in zip(grid.flat, panels, strict=False):
        _draw_lines(axes, panel, table, value)
        _noise_axis(axes, study, table, (width - 0.8) / columns)
        longest = max(len(name) for name in panel.lines.values())
        fits_twice = 2 * (0.3 + CHARACTER_WIDTH * longest) <= width / columns
        _legend(axes, panel, loc="lower left", bbox_to_anchor=(0, 1), ncols=1 + fits_twice)
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    for axes in grid[:, 0]:
        axes.set_ylabel(label)
    return figure


def _side_by_side(
    study: StudyTables, columns: list[tuple[list[str], pd.DataFrame]], along: str | None = None
) -> tuple[Figure, list[Axes], float]:
    """A row for each panel, with its legend at the right. A column is a title's lines and a table.

    Returns:
        The figure, its lowest axes, and about how many inches wide each is.
    """
    panels = _panels_with_yardstick(study, columns[0][1])
    width = COLUMN_AND_A_HALF if len(columns) == 1 else TWO_COLUMNS
    height = min(1.3 + 1.45 * len(panels), TALLEST)
    shared = {"sharex": True, "sharey": True, "squeeze": False}
    figure, grid = new_figure(width, height, len(panels), len(columns), **shared)
    inches = (width - 2.7) / len(columns)
    for row, panel in zip(grid, panels, strict=True):
        for axes, (_, table) in zip(row, columns, strict=True):
            _draw_lines(axes, panel, table, "kappa", along)
        row[0].set_ylabel("Cohen's kappa")
        _legend(row[-1], panel, loc="center left", bbox_to_anchor=(1.02, 0.5))
    for axes, (title, _) in zip(grid[0], columns, strict=True):
        axes.set_title("\n".join(wrapped(line, inches) for line in title), size=SMALL_TEXT)
    return figure, list(grid[-1]), inches


def _draw_lines(
    axes: Axes, panel: Panel, table: pd.DataFrame, value: str, along: str | None = None
) -> None:
    """Against the column `along`, or else at even steps."""
    cells: dict[Any, pd.DataFrame] = dict(iter(table.groupby(RECIPE, sort=False)))
    for number, recipe in enumerate(panel.lines):
        style: dict[str, Any] = BOLD_LINE if recipe == panel.yardstick else series_style(number)
        rows = cells[recipe]
        x = rows[along].to_numpy() if along else np.arange(len(rows))
        step = np.ptp(x) / len(x) / 2 if along else 1
        x = x + DODGE * step * (number - (len(panel.lines) - 1) / 2)
        axes.plot(x, rows[value].to_numpy(), **style)
        if f"{value}_low" in rows:
            low, high = rows[f"{value}_low"], rows[f"{value}_high"]
            axes.vlines(x, low, high, style["color"], linewidth=0.5)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.grid(axis="y", color="0.9", linewidth=0.5)


def _noise_axis(axes: Axes, study: StudyTables, table: pd.DataFrame, inches: float) -> None:
    levels = table["noise"].unique().tolist()
    level_axis(axes, study, levels, inches)
    axes.set_xlim(-0.35, len(levels) - 0.65)


def _legend(axes: Axes, panel: Panel, **place: Any) -> None:
    axes.legend(
        axes.lines,
        [short(label, 28) for label in panel.lines.values()],
        title=short(panel.title, 36),
        alignment="left",
        borderaxespad=0,
        borderpad=0.2,
        labelspacing=0.3,
        columnspacing=1,
        handlelength=2.6,
        **place,
    )
