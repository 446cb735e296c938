"""Figures of fitted models: their curves, and a tree."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polymerid.reports.style import (
    COLOURS,
    COLUMN_AND_A_HALF,
    GREY,
    TWO_COLUMNS,
    label_panels,
    new_figure,
    new_panels,
    series_style,
)
from polymerid.reports.wording import counted, heading, short, significant

MOST_PANELS = 6
DEEPEST_DRAWN = 5


def fits(table: pd.DataFrame) -> Figure:
    levels = table["level"].unique()[:MOST_PANELS]
    figure, panels = new_panels(len(levels), 3, 1.8)
    for axes, level in zip(panels, levels, strict=True):
        rows = table[table["level"] == level]
        curves = rows[rows["model"] != "observed"].groupby("model", sort=False)
        for index, (model, curve) in enumerate(curves):
            style: dict[str, Any] = series_style(index) | {"marker": ""}
            axes.plot(curve["x"], curve["y"], label=heading(short(model)), **style)
        _observations(axes, rows, title=heading(short(level)))
    panels[0].legend(frameon=True)
    _name_axes(panels, table)
    return figure


def refits(table: pd.DataFrame) -> Figure:
    counts = table["trees"].dropna().unique()
    figure, panels = new_panels(len(counts), 3, 1.8)
    for axes, trees in zip(panels, counts, strict=True):
        rows = table[table["trees"] == trees]
        for _, curve in rows.groupby(["level", "refit"]):
            axes.plot(curve["x"], curve["y"], color=COLOURS[0], alpha=0.4, linewidth=0.5)
        title = f"{counted(rows['refit'].nunique(), 'fit')} of {counted(int(trees), 'tree')}"
        _observations(axes, table, title)
    _name_axes(panels, table)
    return figure


def tree(table: pd.DataFrame) -> Figure:
    """The tree is drawn from left to right, so that each leaf has a line of its own."""
    nodes = list(table.itertuples())
    places: dict[int, tuple[int, float]] = {}
    tips: list[int] = []

    def place(index: int, depth: int) -> float:
        node = nodes[index]
        if node.left < 0 or depth == DEEPEST_DRAWN:
            height: float = len(tips)
            tips.append(index)
        else:
            height = (place(node.left, depth + 1) + place(node.right, depth + 1)) / 2
        places[index] = depth, height
        return height

    place(0, 0)
    deepest = max(depth for depth, _ in places.values())
    figure, axes = new_figure(
        COLUMN_AND_A_HALF if deepest <= 3 else TWO_COLUMNS, 0.5 + 0.3 * len(tips)
    )
    for index, (depth, height) in places.items():
        node = nodes[index]
        if index in tips:
            value = node.predicted
            text = short(value) if isinstance(value, str) else significant(value, 4)
            rows = counted(node.rows, "row")
            text += f" ({rows}{'' if node.left < 0 else ', splits further'})"
        else:
            text = f"{short(node.column)}\n≤ {significant(node.threshold, 5)}"
            up, down = places[node.left][1], places[node.right][1]
            path = np.array([[depth + 1, up], [depth, up], [depth, down], [depth + 1, down]])
            axes.plot(*path.T, color=GREY, linewidth=0.7)
            for answer, branch, side in (("yes", up, "bottom"), ("no", down, "top")):
                axes.text(depth + 0.42, branch, answer, va=side, color=GREY, fontsize=6)
        edge = COLOURS[1] if index in tips else COLOURS[0]
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": edge, "linewidth": 0.7}
        axes.text(depth, height, text, ha="center", va="center", fontsize=6, bbox=box)
    axes.set(xlim=(-0.5, deepest + 0.5), ylim=(len(tips) - 0.5, -0.5))
    axes.set_axis_off()
    return figure


def _observations(axes: Axes, table: pd.DataFrame, title: str) -> None:
    rows = table[table["model"] == "observed"]
    axes.plot(rows["x"], rows["y"], "o", color="black", mfc="none", mew=0.6, label="Observed")
    axes.set_title(title)


def _name_axes(panels: list[Axes], table: pd.DataFrame) -> None:
    label_panels(panels, *(heading(short(table[name].iloc[0])) for name in ("predictor", "target")))
