"""Figures of scores and predictions."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from polymerid.reports.benchmarks.columns import bars, square_matrix
from polymerid.reports.benchmarks.labels import label, shortened
from polymerid.reports.style import (
    COLOURS,
    GREY,
    HEAT,
    ONE_COLUMN,
    SHARES,
    TWO_COLUMNS,
    new_figure,
    series_style,
)

_GUIDE = {"color": GREY, "linestyle": "--", "linewidth": 0.7}


def score_histogram(table: pd.DataFrame) -> Figure:
    figure, axes = new_figure()
    table = table.dropna(subset="value")
    edges = np.histogram_bin_edges(table["value"], 30)
    for index, (model, rows) in enumerate(table.groupby("model", sort=False)):
        colour, mean = series_style(index)["color"], rows["value"].mean()
        axes.hist(
            rows["value"], edges, color=colour, alpha=0.7, label=f"{label(model)}: {mean:.4g}"
        )
        axes.axvline(mean, color="black", linestyle="--", linewidth=0.7)
    axes.set(xlabel=label(table["metric"].iloc[0]), ylabel="Repeats")
    axes.legend()
    return figure


def tree_counts(table: pd.DataFrame) -> Figure:
    figure, axes = new_figure()
    for index, (model, rows) in enumerate(table.groupby("model", sort=False)):
        style = series_style(index) | {"label": label(model), "elinewidth": 0.6}
        axes.errorbar(rows["trees"], rows["value"], 2 * rows["se"], **style)
    axes.set(xlabel="Trees", ylabel=label(table["metric"].iloc[0]))
    axes.legend()
    return figure


def tuning_grid(table: pd.DataFrame) -> Figure:
    """The last setting runs along x, the one before it has a line a value, and the rest panels."""
    *others, along = table.columns.drop(["metric", "value", "winner"])
    line, panel = others[-1:], others[:-1]
    groups = list(table.groupby(panel, sort=False)) if panel else [((), table)]
    columns = min(len(groups), 5)
    rows = -(-len(groups) // columns)
    width = ONE_COLUMN if columns == 1 else TWO_COLUMNS
    shared = {"sharex": True, "sharey": True, "squeeze": False}
    figure, grid = new_figure(width, 0.6 + 1.8 * rows, rows, columns, **shared)
    for axes, (values, points) in zip(grid.flat, groups, strict=False):
        lines = list(points.groupby(line, sort=False)) if line else [(("",), points)]
        for index, ((value,), curve) in enumerate(lines):
            shade = colormaps[HEAT](0.9 * index / max(len(lines) - 1, 1))
            style = series_style(index) | {"color": shade, "markersize": 2.5, "linewidth": 0.8}
            axes.plot(curve[along], curve["value"], label=str(value), **style)
        winner = points[points["winner"]]
        axes.plot(winner[along], winner["value"], "*", color=COLOURS[1], markersize=9)
        axes.set_title(", ".join(f"{label(n)}: {v}" for n, v in zip(panel, values, strict=True)))
        axes.set(xlabel=label(along), ylabel=label(table["metric"].iloc[0]))
        axes.label_outer()
    for spare in grid.flat[len(groups) :]:
        spare.set_axis_off()
    if line:
        entries = grid.flat[0].get_legend_handles_labels()
        figure.legend(*entries, title=label(line[0]), loc="outside right center")
    return figure


def importances(table: pd.DataFrame) -> Figure:
    return bars(table["column"], 100 * table["share"], "Share of the fall in impurity (%)")[0]


def roc_curve(table: pd.DataFrame) -> Figure:
    false, true = table["false_positive_rate"], table["sensitivity"]
    figure, axes = new_figure(height=3.2)
    axes.plot([0, 1], [0, 1], **_GUIDE)
    axes.plot(false, true, color=COLOURS[0], label=f"ROC AUC {np.trapezoid(true, false):.3f}")
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", aspect="equal")
    axes.legend(loc="lower right")
    return figure


def predictions(table: pd.DataFrame) -> Figure:
    if "rows" in table:
        classes = list(table["observed"].unique())
        counts = table["rows"].to_numpy().reshape(len(classes), len(classes))
        figure, axes = square_matrix(counts, classes, "{:,}", cmap=SHARES, vmin=0)
        figure.colorbar(axes.images[0], label="Test rows", shrink=0.7)
        axes.set(xlabel="Predicted", ylabel="Observed")
        return figure
    figure, axes = new_figure(height=3.2)
    middle = table["observed"].mean()
    axes.axline((middle, middle), slope=1, **_GUIDE)
    dots = {"color": COLOURS[0], "alpha": 0.5, "mew": 0, "rasterized": len(table) > 2000}
    axes.plot(table["observed"], table["predicted"], "o", **dots)
    axes.set(xlabel="Observed", ylabel="Predicted")
    return figure


def bootstrap(table: pd.DataFrame) -> Figure:
    figure, axes = new_figure()
    exact = table["exact"].iloc[0]
    axes.axhline(exact, label=f"Exact limit: {exact:.5g}", **_GUIDE)
    axes.semilogx(table["resamples"], table["estimate"], color=COLOURS[0], label="Estimate")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set(xlabel="Resamples", ylabel="Variance of the plug-in variance")
    axes.legend()
    return figure


def overview(table: pd.DataFrame) -> Figure:
    metrics = list(table.groupby("metric", sort=False))
    figure, grid = new_figure(TWO_COLUMNS, 3.5, 1, len(metrics), sharey=True, squeeze=False)
    levels = pd.Index(np.unique(table["noise"]))
    for axes, (metric, rows) in zip(grid.flat, metrics, strict=True):
        lines = rows.groupby(["dataset", "source"], sort=False)
        for index, ((dataset, source), line) in enumerate(lines):
            spectra = source != "table"
            name = f"{shortened(dataset)} ({source})" if spectra else shortened(dataset)
            style = series_style(index) | {"linewidth": 2 if spectra else 1, "elinewidth": 0.5}
            places = levels.get_indexer(line["noise"]) + 0.04 * (index - (len(lines) - 1) / 2)
            axes.errorbar(places, line["value"], line["sd"], label=name, **style)
        axes.set_xticks(range(len(levels)), [f"{level:g}" for level in levels])
        axes.set(xlabel="Noise level", ylabel=label(metric))
        axes.set_title("Classification" if metric == "kappa" else "Regression")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2)
    figure.supxlabel("Levels are only roughly comparable between spectra and tables.", color=GREY)
    return figure
