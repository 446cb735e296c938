"""Figures of a table's columns."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polymerid.reports.benchmarks.labels import label, shortened
from polymerid.reports.style import COLOURS, ONE_COLUMN, TWO_COLUMNS, new_figure

MOST_BARS = 30
MOST_CELLS_WRITTEN = 12


def missing_values(table: pd.DataFrame) -> Figure:
    table = table.sort_values("share", ascending=False, kind="stable")
    figure, axes = bars(table["column"], 100 * table["share"], "Missing cells (%)")
    for place, row in enumerate(table[:MOST_BARS].itertuples()):
        axes.text(100 * row.share + 1, place, f"{row.missing:,}", va="center", fontsize=6)
    axes.set_xlim(0, 100)
    return figure


def correlations(table: pd.DataFrame) -> Figure:
    names = table["second"][: math.isqrt(len(table))]
    matrix = table["correlation"].to_numpy().reshape(len(names), len(names))
    figure, axes = square_matrix(matrix, list(names), "{:.2f}", cmap="RdBu_r", vmin=-1, vmax=1)
    figure.colorbar(axes.images[0], label="Correlation", shrink=0.7)
    return figure


def target_histogram(table: pd.DataFrame) -> Figure:
    values = table["value"]
    if not pd.api.types.is_numeric_dtype(values):
        return bars(values, table["rows"], "Rows")[0]
    figure, axes = new_figure()
    axes.bar(values, table["rows"], width=0.9 * values.diff().min(), color=COLOURS[0])
    axes.set(xlabel=label(table["target"].iloc[0]), ylabel="Rows")
    return figure


def bars(names: pd.Series, lengths: pd.Series, xlabel: str) -> tuple[Figure, Axes]:
    """The first rows as bars, from the top down."""
    shown = min(len(names), MOST_BARS)
    figure, axes = new_figure(height=0.7 + 0.14 * shown)
    axes.barh(range(shown), lengths[:shown], color=COLOURS[0])
    axes.set_yticks(range(shown), map(shortened, names[:shown]))
    axes.set(xlabel=xlabel, ylim=(shown - 0.4, -0.6))
    if shown < len(names):
        axes.set_title(f"The first {shown} of {len(names)}")
    return figure, axes


def square_matrix(
    matrix: np.ndarray, names: list[str], cell: str, **colours: object
) -> tuple[Figure, Axes]:
    """A heat map with the same names on both axes, and its numbers if they fit."""
    width = min(max(ONE_COLUMN, 1.8 + 0.28 * len(names)), TWO_COLUMNS)
    figure, axes = new_figure(width, 0.85 * width)
    image = axes.imshow(matrix, **colours)
    if len(names) <= 2 * MOST_BARS:
        written = list(map(shortened, names))
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(range(len(names)), written, **(slant if len("".join(names)) > 24 else {}))
        axes.set_yticks(range(len(names)), written)
    if len(names) <= MOST_CELLS_WRITTEN:
        lightness = image.to_rgba(matrix)[..., :3] @ [0.3, 0.59, 0.11]
        for row, column in np.argwhere(np.isfinite(matrix)):
            ink = "white" if lightness[row, column] < 0.5 else "black"
            text = cell.format(matrix[row, column])
            axes.text(column, row, text, ha="center", va="center", color=ink, fontsize=6)
    return figure, axes
