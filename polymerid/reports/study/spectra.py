"""Figures along the wavenumber axis. Curves are stacked in one axes: each further axes is slow."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from polymerid.reports.study.parts import (
    TALLEST,
    Drawn,
    blank,
    class_label,
    say_if_classes_left_out,
    short,
    title,
)
from polymerid.reports.study.tables import StudyTables
from polymerid.reports.style import (
    COLOURS,
    ONE_COLUMN,
    TWO_COLUMNS,
    new_figure,
    wavenumber_axis,
)

# The share of its row that a curve fills.
FILL = 0.88
MOST_LEVELS = 6
MOST_CLASSES = 60
CLASSES_PER_COLUMN = 20
# Stretches a curve is cut into, across the page's width: each is about one printed line wide.
STRETCHES = 900
IMPORTANCE_BINS = 250


def example(study: StudyTables) -> Drawn:
    table = study["example"]
    if table.empty:
        return blank("No transform leaves a spectrum to show", table)
    levels = _spread(table["noise"].unique())
    table = table[table["noise"].isin(levels)]
    table = extremes(table, ["transform", "noise"], "value", STRETCHES // len(levels))
    transforms = table["transform"].unique().tolist()
    ranges = table.groupby("transform")["value"]
    scaled = table.assign(
        y=_fitted(table["value"], ranges.transform("min"), ranges.transform("max"))
    )

    width = ONE_COLUMN if len(levels) == 1 else TWO_COLUMNS
    height = min(1 + 0.44 * len(transforms), TALLEST)
    figure, grid = new_figure(width, height, 1, len(levels), squeeze=False)
    for (level, name), curve in scaled.groupby(["noise", "transform"], sort=False):
        x, y = _with_gaps(curve, "y")
        axes = grid[0, levels.index(level)]
        axes.plot(x, y - transforms.index(name), color=COLOURS[0], linewidth=0.4)
    for axes, level in zip(grid.flat, levels, strict=True):
        _rows(axes, len(transforms), ticks=4)
        title(axes, study.level_name(level))
    _name_rows(grid[0, 0], [short(name) for name in transforms])
    figure.supxlabel(f"One spectrum of the class {short(table['class'].iloc[0])}")
    return Drawn(figure, table)


def class_means(study: StudyTables) -> Drawn:
    classes = study.largest_classes(MOST_CLASSES)
    columns = math.ceil(len(classes) / CLASSES_PER_COLUMN)
    rows = math.ceil(len(classes) / columns)
    table = study["class_means"]
    table = extremes(table[table["class"].isin(classes)], ["class"], "mean", STRETCHES // 2)

    figure, grid = new_figure(TWO_COLUMNS, 0.8 + 0.42 * rows, 1, columns, squeeze=False)
    for name, curve in table.groupby("class", sort=False):
        column, row = divmod(classes.index(name), rows)
        x, mean, sd = _with_gaps(curve, "mean", "sd")
        band = np.array([mean - sd, mean, mean + sd])
        low, middle, high = _fitted(band, np.nanmin(band), np.nanmax(band)) - row
        grid[0, column].fill_between(x, low, high, color=COLOURS[5], alpha=0.55, linewidth=0)
        grid[0, column].plot(x, middle, color="black", linewidth=0.5)
    for column, axes in enumerate(grid.flat):
        _rows(axes, rows, ticks=8 if columns == 1 else 3)
        names = classes[column * rows : (column + 1) * rows]
        _name_rows(axes, [class_label(study, name) for name in names])
    grid[0, 0].set_ylabel("Scaled absorbance")
    say_if_classes_left_out(figure, study, MOST_CLASSES)
    return Drawn(figure, table)


def importances(study: StudyTables) -> Drawn:
    table = study["importances"]
    levels, wavenumbers = _spread(table["noise"].unique()), table["wavenumber"].unique()
    least = max(np.ptp(wavenumbers) / IMPORTANCE_BINS, 2 * np.median(np.diff(wavenumbers)))
    width = next((w for w in (1, 2, 5, 10, 20, 50) if w >= least), math.ceil(least))
    table = table[table["noise"].isin(levels)]
    table = table.assign(wavenumber=(table["wavenumber"] / width).round() * width)
    table = table.groupby(["noise", "wavenumber"], sort=False, as_index=False).sum()
    tallest = table["importance"].max()

    figure, axes = new_figure(TWO_COLUMNS, 1.1 + 0.55 * len(levels))
    for row, (_, curve) in enumerate(table.groupby("noise", sort=False)):
        x, importance = _with_gaps(curve, "importance")
        y = 0.82 * _fitted(importance, 0, tallest) - row
        axes.fill_between(x, -row, y, step="mid", color=COLOURS[0], linewidth=0.4)
        for peak in _tallest_peaks(x, importance):
            axes.text(x[peak], y[peak] + 0.02, f"{x[peak]:g}", ha="center", va="bottom", size=6)
    _rows(axes, len(levels), ticks=8)
    _name_rows(axes, [study.level_name(level) for level in levels])
    axes.set_ylabel("Importance")
    title(axes, f"In bins of {width} cm⁻¹; the tallest holds {tallest:.1%} of its row")
    return Drawn(figure, table)


def extremes(table: pd.DataFrame, curves: list[str], value: str, stretches: int) -> pd.DataFrame:
    """The rows with the lowest and highest `value` in each stretch of each curve.

    In print they look the same as all rows, where averaging or skipping would hide noise and peaks.
    """
    stretch = pd.cut(table["wavenumber"], stretches, labels=False)
    grouped = table.groupby([*curves, stretch], sort=False)[value]
    return table.loc[np.union1d(grouped.idxmin(), grouped.idxmax())]


def _spread(levels: np.ndarray) -> list[float]:
    """As many levels as fit, from the first to the last."""
    places = np.linspace(0, len(levels) - 1, min(len(levels), MOST_LEVELS))
    return levels[places.round().astype(int)].tolist()


def _fitted(values: np.ndarray, low: np.ndarray | float, high: np.ndarray | float) -> np.ndarray:
    return FILL * (values - low) / np.where(high > low, high - low, 1)


def _with_gaps(curve: pd.DataFrame, *values: str) -> list[np.ndarray]:
    """The wavenumbers and `values`, with a NaN wherever a range was cut out of the axis."""
    steps = np.diff(curve["wavenumber"].to_numpy())
    gaps = np.flatnonzero(steps > 6 * np.median(steps if len(steps) else 0)) + 1
    return [
        np.insert(curve[name].to_numpy(float), gaps, np.nan) for name in ("wavenumber", *values)
    ]


def _tallest_peaks(x: np.ndarray, y: np.ndarray, count: int = 3) -> list[int]:
    """Far enough apart for their labels not to touch."""
    reach, left = 0.045 * (np.nanmax(x) - np.nanmin(x)), np.nan_to_num(y)
    peaks: list[int] = []
    while len(peaks) < count and left.any():
        peaks.append(int(left.argmax()))
        left[np.abs(x - x[peaks[-1]]) <= reach] = 0
    return peaks


def _rows(axes: Axes, count: int, ticks: int) -> None:
    """Set the axes up for `count` curves, the first on 0 to 1 and each next one 1 lower."""
    wavenumber_axis(axes)
    axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axes.set(yticks=[], ylim=(0.9 - count, 1))
    axes.spines["left"].set_visible(False)


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(0.35 - np.arange(len(names)), names)
    axes.tick_params(axis="y", length=0)
