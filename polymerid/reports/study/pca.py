"""The principal components of the whole library."""

from __future__ import annotations

from typing import Any

from matplotlib.ticker import MaxNLocator

from polymerid.reports.study.parts import Drawn
from polymerid.reports.study.tables import StudyTables
from polymerid.reports.style import COLOURS, MARKERS, ONE_COLUMN, TWO_COLUMNS, new_figure
from polymerid.reports.wording import short

# Each class has a colour of its own, and a filled or hollow marker of its own for greyscale.
CLASS_COLOURS = (
    *COLOURS,
    *("#882255", "#999933", "#332288", "#8C510A", "#AA4499", "#117733", "#666666"),
)
# More points than this make a PDF slow to open, so they go into it as pixels.
MOST_VECTOR_POINTS = 3000


def scree(study: StudyTables) -> Drawn:
    table = study["eigenvalues"]
    figure, axes = new_figure(ONE_COLUMN, 2.4)
    x = table["component"]
    axes.bar(x, table["variance_percent"], color=COLOURS[5], label="Each component")
    axes.plot(x, table["cumulative_percent"], "o-", color="black", label="Cumulative")
    axes.set(xlabel="Principal component", ylabel="Variance explained (%)")
    axes.set(xlim=(0.4, len(x) + 0.6), ylim=(0, 103))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
    return Drawn(figure, table)


def scores(study: StudyTables) -> Drawn:
    table = study["pca_scores"]
    explained = study["eigenvalues"]["variance_percent"]
    names = {f"pc{number}": f"PC{number}" for number in (1, 2, 3)}
    for component, percent in zip(names, explained, strict=False):
        names[component] += f" ({percent:.1f}%)"

    classes = study.largest_classes(len(CLASS_COLOURS))
    series = [
        (short(name), table[table["class"] == name], _class_style(index))
        for index, name in enumerate(classes)
    ]
    rest = table[~table["class"].isin(classes)]
    if len(rest):
        grey = {"marker": ".", "color": "0.7", "zorder": 1}
        series.append((f"{rest['class'].nunique()} other classes", rest, grey))

    figure, pair = new_figure(TWO_COLUMNS, 3, 1, 2)
    dense = len(table) > MOST_VECTOR_POINTS
    points = {"linestyle": "none", "markersize": 1.5 if dense else 4.2, "rasterized": dense}
    for axes, component in zip(pair, ("pc2", "pc3"), strict=True):
        for _, rows, style in series:  # A library of low rank lacks the later components.
            axes.plot(rows["pc1"], rows.get(component, 0 * rows["pc1"]), **style, **points)
        axes.set(xlabel=names["pc1"], ylabel=names[component])
        axes.locator_params(nbins=5)
    labels = [label for label, _, _ in series]
    figure.legend(
        pair[0].lines, labels, loc="outside right center", markerscale=2.4 if dense else 1
    )
    return Drawn(figure, table)


def _class_style(index: int) -> dict[str, Any]:
    hollow, shape = divmod(index, len(MARKERS))
    return {
        "marker": MARKERS[shape],
        "color": CLASS_COLOURS[index],
        "fillstyle": "none" if hollow else "full",
        "markeredgewidth": 0.7 if hollow else 0,
    }
