"""Figures of scores and predictions."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from polymerid.reports.benchmarks.columns import bars, square_matrix
from polymerid.reports.style import (
    COLOURS,
    GREY,
    HEAT,
    SHARES,
    TWO_COLUMNS,
    label_panels,
    new_figure,
    new_panels,
    series_style,
)
from polymerid.reports.wording import heading, short, significant, term
from polymerid.tabular.declarations import FULL_NOISE

_GUIDE = {"color": GREY, "linestyle": "--", "linewidth": 0.7}


def score_histogram(table: pd.DataFrame) -> Figure:
    figure, axes = new_figure()
    table = table.dropna(subset="value")
    edges = np.histogram_bin_edges(table["value"], 30)
    for index, (model, rows) in enumerate(table.groupby("model", sort=False)):
        colour, mean = series_style(index)["color"], rows["value"].mean()
        label = f"{heading(model)}, mean {significant(mean, 4)}"
        axes.hist(rows["value"], edges, color=colour, alpha=0.7, label=label)
        axes.axvline(mean, color="black", linestyle="--", linewidth=0.7)
    axes.set(xlabel=heading(table["metric"].iloc[0]), ylabel="Repeats")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)
    return figure


def tree_counts(table: pd.DataFrame) -> Figure:
    figure, axes = new_figure()
    for index, (model, rows) in enumerate(table.groupby("model", sort=False)):
        style = series_style(index) | {"label": heading(model), "elinewidth": 0.6}
        axes.errorbar(rows["trees"], rows["value"], 2 * rows["se"], **style)
    axes.set(xlabel="Trees", xscale="log", ylabel=heading(table["metric"].iloc[0]))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.legend()
    return figure


def tuning_grid(table: pd.DataFrame) -> Figure:
    """The last setting is on x. The one before it sets the lines, and any others the panels."""
    *others, along = table.columns.drop(["metric", "value", "winner"])
    line, panel = others[-1:], others[:-1]
    groups = list(table.groupby(panel, sort=False)) if panel else [((), table)]
    figure, panels = new_panels(len(groups), 5, 1.8)
    for axes, (values, points) in zip(panels, groups, strict=True):
        lines = list(points.groupby(line, sort=False)) if line else [(("",), points)]
        for index, ((value,), curve) in enumerate(lines):
            shade = colormaps[HEAT](0.85 * index / max(len(lines) - 1, 1))
            style = series_style(index)
            style.update(color=shade, markersize=2.5, linewidth=0.8, label=str(value))
            axes.plot(curve[along], curve["value"], **style)
        winner = points[points["winner"]]
        axes.plot(winner[along], winner["value"], "*", color=COLOURS[1], markersize=9)
        settings = (f"{heading(name)}: {value}" for name, value in zip(panel, values, strict=True))
        axes.set_title("\n".join(settings), size=7)
    label_panels(panels, heading(along), f"Cross-validated {term(table['metric'].iloc[0])}")
    if line:
        entries = panels[0].get_legend_handles_labels()
        figure.legend(*entries, title=heading(line[0]), loc="outside right center")
    return figure


def importances(table: pd.DataFrame) -> Figure:
    return bars(table["column"], 100 * table["share"], "Share of the fall in impurity (%)")


def roc_curve(table: pd.DataFrame) -> Figure:
    false, true = table["false_positive_rate"], table["sensitivity"]
    figure, axes = new_figure(height=3.2)
    axes.plot([0, 1], [0, 1], label="Chance", **_GUIDE)
    axes.plot(false, true, color=COLOURS[0], label=f"ROC AUC {np.trapezoid(true, false):.3f}")
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", aspect="equal")
    axes.legend(loc="lower right")
    return figure


def predictions(table: pd.DataFrame) -> Figure:
    if "rows" in table:
        classes = list(table["observed"].unique())
        counts = table["rows"].to_numpy().reshape(len(classes), len(classes))
        figure, axes = square_matrix(counts, classes, ",.0f", cmap=SHARES, vmin=0)
        figure.colorbar(axes.images[0], label="Test rows", shrink=0.7)
        axes.set(xlabel="Predicted", ylabel="Observed")
        return figure
    figure, axes = new_figure(height=3.2)
    middle = table["observed"].mean()
    axes.axline((middle, middle), slope=1, label="No error", **_GUIDE)
    axes.legend(loc="upper left")
    dots = {"color": COLOURS[0], "alpha": 0.5, "mew": 0, "rasterized": len(table) > 2000}
    axes.plot(table["observed"], table["predicted"], "o", **dots)
    target = term(short(table["target"].iloc[0]))
    axes.set(xlabel=f"Observed {target}", ylabel=f"Predicted {target}")
    return figure


def bootstrap(table: pd.DataFrame) -> Figure:
    figure, axes = new_figure()
    exact = table["exact"].iloc[0]
    axes.axhline(exact, label=f"Exact limit: {exact:.5g}", **_GUIDE)
    axes.semilogx(table["resamples"], table["estimate"], color=COLOURS[0], label="Estimate")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set(xlabel="Resamples", ylabel="Variance of the plug-in variance")
    axes.legend()
    return figure


def overview(table: pd.DataFrame) -> Figure:
    metrics = list(table.groupby("metric", sort=False))
    figure, grid = new_figure(TWO_COLUMNS, 3.7, 1, len(metrics), squeeze=False)
    levels = pd.Index(np.unique(table["noise"]))
    for axes, (metric, rows) in zip(grid.flat, metrics, strict=True):
        lines = rows.groupby(["dataset", "source"], sort=False)
        for index, ((dataset, source), line) in enumerate(lines):
            spectra = source != "table"
            name = f"{short(dataset)} ({source})" if spectra else heading(short(dataset))
            style = series_style(index) | {"linewidth": 2 if spectra else 1, "elinewidth": 0.5}
            places = levels.get_indexer(line["noise"]) + 0.04 * (index - (len(lines) - 1) / 2)
            axes.errorbar(places, line["value"], line["sd"], label=name, **style)
        ticks = [f"{level:g}\n{significant(level / FULL_NOISE, 2)}" for level in levels]
        axes.set_xticks(range(len(levels)), ticks)
        axes.set(
            xlabel="Noise level\nAmplitude in a table (± SD of the column)", ylabel=heading(metric)
        )
        axes.set_title("Classification" if metric == "kappa" else "Regression")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.28), ncols=2)
    return figure
