"""Figures along the wavenumber axis."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from polymerid.models.recipes import recipe_name
from polymerid.reports.study.parts import (
    TALLEST,
    Drawn,
    blank,
    class_label,
    say_if_classes_left_out,
)
from polymerid.reports.study.tables import IDENTITY, StudyTables
from polymerid.reports.style import (
    COLOURS,
    ONE_COLUMN,
    SMALL_TEXT,
    TWO_COLUMNS,
    new_figure,
    wavenumber_axis,
)
from polymerid.reports.wording import short, significant

MOST_LEVELS = 6
MOST_CLASSES = 60
CLASSES_PER_COLUMN = 20
# A page's width is cut into this many stretches, each about as wide as a printed line.
STRETCHES = 900
LEAST_SCALE = 0.05  # Of the kappa lost.


def example(study: StudyTables) -> Drawn:
    table = study["example"]
    if table.empty:
        return blank("No transform leaves a spectrum to show", table)
    levels = _spread(table["noise"].unique())
    table = table[table["noise"].isin(levels)]
    table = extremes(table, ["transform", "noise"], "value", STRETCHES // len(levels))
    transforms = table["transform"].unique().tolist()

    width = ONE_COLUMN if len(levels) == 1 else TWO_COLUMNS
    height = min(1.3 + 0.5 * len(transforms), TALLEST)
    figure, grid = _grid(width, height, len(transforms), len(levels), sharey="row")
    for (level, name), curve in table.groupby(["noise", "transform"], sort=False):
        axes = grid[transforms.index(name), levels.index(level)]
        axes.plot(*_with_gaps(curve, "value"), color=COLOURS[0], linewidth=0.4)
    for axes, level in zip(grid[0], levels, strict=True):
        axes.set_title(study.level_with_amplitude(level))
    for axes, name in zip(grid[:, -1], transforms, strict=True):
        _name_row(axes, short(name))
    figure.supylabel("Transformed absorbance")
    return Drawn(figure, table)


def class_means(study: StudyTables) -> Drawn:
    classes = study.largest_classes(MOST_CLASSES)
    columns = math.ceil(len(classes) / CLASSES_PER_COLUMN)
    rows = math.ceil(len(classes) / columns)
    table = study["class_means"]
    table = extremes(table[table["class"].isin(classes)], ["class"], "mean", STRETCHES // 2)

    figure, grid = _grid(TWO_COLUMNS, 0.8 + 0.42 * rows, rows, columns, sharey=False)
    panels = grid.T.flatten()
    for axes, name in zip(panels, classes, strict=False):
        x, mean, sd = _with_gaps(table[table["class"] == name], "mean", "sd")
        axes.fill_between(x, mean - sd, mean + sd, color=COLOURS[5], alpha=0.55, linewidth=0)
        axes.plot(x, mean, color="black", linewidth=0.5)
        _name_row(axes, class_label(study, name))
    for spare in panels[len(classes) :]:
        spare.set_yticks([])
    figure.supylabel("Absorbance")
    say_if_classes_left_out(figure, study, MOST_CLASSES)
    return Drawn(figure, table)


def importances(study: StudyTables) -> Drawn:
    table, means = study["importances"], study["class_means"]
    levels, first = table["noise"].unique(), table.iloc[0]
    figure, grid = _grid(TWO_COLUMNS, 1.5 + 0.8 * len(levels), 1 + len(levels), 1, sharey=False)
    top, *panels = grid.flat
    spectrum = means.groupby("wavenumber", as_index=False)["mean"].mean()
    top.plot(*_with_gaps(spectrum, "mean"), color="black", linewidth=0.5)
    top.set_title(short(recipe_name(*first[IDENTITY]), 80))
    top.set_yticks([])
    _name_row(top, "Mean\nspectrum")

    # A scale that ends at a spectrum or two would make chance look like a finding.
    limits = min(table["importance"].min(), 0), 1.25 * max(table["importance"].max(), LEAST_SCALE)
    for axes, level in zip(panels, levels, strict=True):
        x, lost = _with_gaps(table[table["noise"] == level], "importance")
        axes.fill_between(x, lost, step="mid", color=COLOURS[0], linewidth=0.4)
        for peak in _tallest_peaks(x, lost.clip(0)):
            axes.text(x[peak], lost[peak], f"{x[peak]:.0f}", ha="center", va="bottom", size=6)
        axes.set_ylim(limits)
        _name_row(axes, study.level_with_amplitude(level, "\n"))
    figure.supylabel(f"Kappa lost by masking {first['width']:.0f} cm⁻¹")
    return Drawn(figure, table)


def extremes(table: pd.DataFrame, curves: list[str], value: str, stretches: int) -> pd.DataFrame:
    """The rows with the lowest and highest `value` in each stretch of each curve.

    In print they look the same as the whole curve. Averaging would hide noise and narrow peaks.
    """
    stretch = pd.cut(table["wavenumber"], stretches, labels=False)
    grouped = table.groupby([*curves, stretch], sort=False)[value]
    return table.loc[np.union1d(grouped.idxmin(), grouped.idxmax())]


def _spread(levels: np.ndarray) -> list[float]:
    """As many levels as fit, from the first to the last."""
    places = np.linspace(0, len(levels) - 1, min(len(levels), MOST_LEVELS))
    return levels[places.round().astype(int)].tolist()


def _with_gaps(curve: pd.DataFrame, *values: str) -> list[np.ndarray]:
    """The wavenumbers and `values`, with a NaN wherever a range was cut out of the axis."""
    steps = np.diff(curve["wavenumber"].to_numpy())
    gaps = np.flatnonzero(steps > 6 * np.median(steps if len(steps) else 0)) + 1
    return [
        np.insert(curve[name].to_numpy(float), gaps, np.nan) for name in ("wavenumber", *values)
    ]


def _tallest_peaks(x: np.ndarray, y: np.ndarray, count: int = 3) -> list[int]:
    """The places of the tallest peaks that are far enough apart for their labels not to touch."""
    reach, remaining = 0.045 * (np.nanmax(x) - np.nanmin(x)), np.nan_to_num(y)
    peaks: list[int] = []
    while len(peaks) < count and remaining.any():
        peaks.append(int(remaining.argmax()))
        remaining[np.abs(x - x[peaks[-1]]) <= reach] = 0
    return peaks


def _grid(
    width: float, height: float, rows: int, columns: int, sharey: bool | str
) -> tuple[Figure, np.ndarray]:
    """Panels with one wavenumber axis, which only the lowest row shows."""
    figure, grid = new_figure(
        width, height, rows, columns, sharex=True, sharey=sharey, squeeze=False
    )
    for axes in grid.flat:
        wavenumber_axis(axes)
        axes.xaxis.set_major_locator(MaxNLocator(8 if columns == 1 else 4, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(lambda value, _: significant(value))
    for axes in grid[:-1].flat:
        axes.xaxis.set_visible(False)
        axes.spines["bottom"].set_visible(False)
    return figure, grid


def _name_row(axes: Axes, name: str) -> None:
    axes.yaxis.set_label_position("right")
    axes.set_ylabel(name, rotation=0, ha="left", va="center", size=SMALL_TEXT)
