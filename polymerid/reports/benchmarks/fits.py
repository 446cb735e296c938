"""Figures of fitted models: their curves, and a tree."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polymerid.reports.benchmarks.labels import label, shortened
from polymerid.reports.style import COLOURS, GREY, ONE_COLUMN, TWO_COLUMNS, new_figure, series_style

MOST_PANELS = 6
DEEPEST_DRAWN = 5


def fits(table: pd.DataFrame) -> Figure:
    levels = table["level"].unique()[:MOST_PANELS]
    figure, panels = _panels(len(levels))
    for axes, level in zip(panels, levels, strict=True):
        rows = table[table["level"] == level]
        curves = rows[rows["model"] != "observed"].groupby("model", sort=False)
        for index, (model, curve) in enumerate(curves):
            axes.plot(
                curve["x"], curve["y"], label=label(model), markevery=[], **series_style(index)
            )
        _observations(axes, rows, title=label(level))
    panels[0].legend(markerscale=0)
    return figure


def refits(table: pd.DataFrame) -> Figure:
    counts = table["trees"].dropna().unique()
    figure, panels = _panels(len(counts))
    for axes, trees in zip(panels, counts, strict=True):
        for _, curve in table[table["trees"] == trees].groupby(["level", "refit"]):
            axes.plot(curve["x"], curve["y"], color=COLOURS[0], alpha=0.4, linewidth=0.5)
        _observations(axes, table, title=f"{trees:,.0f} tree{'' if trees == 1 else 's'}")
    return figure


def tree(table: pd.DataFrame) -> Figure:
    """Grows to the right, so that each leaf has a line of its own."""
    nodes = list(table.itertuples())
    places: dict[int, tuple[int, float]] = {}
    tips: list[int] = []

    def place(at: int, depth: int) -> float:
        node = nodes[at]
        if node.left < 0 or depth == DEEPEST_DRAWN:
            height: float = len(tips)
            tips.append(at)
        else:
            height = (place(node.left, depth + 1) + place(node.right, depth + 1)) / 2
        places[at] = depth, height
        return height

    place(0, 0)
    deepest = max(depth for depth, _ in places.values())
    figure, axes = new_figure(min(1.6 + 1.2 * deepest, TWO_COLUMNS), 0.5 + 0.3 * len(tips))
    for at, (depth, height) in places.items():
        node = nodes[at]
        if at in tips:
            value = node.predicted
            text = shortened(value) if isinstance(value, str) else f"{value:.4g}"
            rows = f"{node.rows:,} row{'' if node.rows == 1 else 's'}"
            text += f" ({rows}{'' if node.left < 0 else ', splits further'})"
        else:
            text = f"{shortened(node.column)}\n≤ {node.threshold:.5g}"
            up, down = places[node.left][1], places[node.right][1]
            path = np.array([[depth + 1, up], [depth, up], [depth, down], [depth + 1, down]])
            axes.plot(*path.T, color=GREY, linewidth=0.7)
        edge = COLOURS[at in tips]
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": edge, "linewidth": 0.7}
        axes.text(depth, height, text, ha="center", va="center", fontsize=6, bbox=box)
    axes.set(xlim=(-0.5, deepest + 0.5), ylim=(len(tips) - 0.5, -0.5))
    axes.set_axis_off()
    return figure


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    columns = min(count, 3)
    rows = math.ceil(count / columns)
    width = ONE_COLUMN if count == 1 else TWO_COLUMNS
    shared = {"sharex": True, "sharey": True, "squeeze": False}
    figure, grid = new_figure(width, 0.7 + 1.8 * rows, rows, columns, **shared)
    for spare in grid.flat[count:]:
        spare.set_axis_off()
    return figure, list(grid.flat[:count])


def _observations(axes: Axes, table: pd.DataFrame, title: str) -> None:
    rows = table[table["model"] == "observed"]
    axes.plot(rows["x"], rows["y"], "o", color="black", markerfacecolor="none", markeredgewidth=0.6)
    axes.set(xlabel=label(rows["predictor"].iloc[0]), ylabel=label(rows["target"].iloc[0]))
    axes.set_title(title)
    axes.label_outer()
