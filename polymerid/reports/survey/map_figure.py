"""A picture of each map, with its particles in their polymers' colours."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import offset_copy

from polymerid.maps.found import GAP
from polymerid.reports.style import (
    COLUMN_AND_A_HALF,
    DOTS_PER_INCH,
    ONE_COLUMN,
    SMALL_TEXT,
    TWO_COLUMNS,
)
from polymerid.reports.survey.colours import colours_of
from polymerid.reports.survey.figure_folder import FigureData, Notes, free_stem
from polymerid.reports.survey.figure_rows import MOST_COLOURS
from polymerid.reports.survey.layout import MARGIN, class_label, figure_with_legend
from polymerid.reports.survey.methods import simulation_note
from polymerid.survey.decisions.spelling import EXCLUDED
from polymerid.survey.results import Results

_COLUMNS = (
    *("id", "polymer", "decided_by", "x_um", "y_um", "pixels", "area_um2", "length_um"),
    *("width_um", "shape", "at_edge", "size_unit"),
)
_FILTER, _NOT_MEASURED = "#ffffff", "#f1e3b8"
_SCALE_BAR = 0.26  # Inches under the picture.
_CROSS: dict[str, Any] = {"marker": "x", "color": "black", "linestyle": "", "mew": 0.6}


def figure_data(results: Results) -> Iterator[FigureData]:
    if not len(results.filters):
        return
    colours, notes = colours_of(results), Notes(simulation_note(results))
    rows_of = results.decided.groupby("map").indices
    counts = results.maps.query("particles > 0").set_index("polymer")
    counts = counts.sort_values("particles", ascending=False, kind="stable")
    stems: list[str] = []
    for about in results.filters[results.filters["counted"]].to_dict("records"):
        name = about["map"]
        stem = free_stem("map", name, stems)
        stems.append(stem)
        if name not in rows_of:  # An empty frame would show nothing.
            continue
        table = results.decided.take(rows_of[name])[list(_COLUMNS)]
        arguments = {
            "table": table,
            "counts": counts["particles"][counts["map"] == name][:MOST_COLOURS].to_dict(),
            "labels": results.labels(name),
            "pixel_size": (about["pixel_width_um"], about["pixel_height_um"]),
            "colours": colours,
            "notes": notes,
        }
        yield FigureData(stem, table.assign(figure=stem)[["figure", *_COLUMNS]], arguments)


def draw(
    table: pd.DataFrame,
    counts: dict[str, int],
    labels: np.ndarray,
    pixel_size: tuple[float, float],
    colours: dict[str, str],
    notes: Notes,
) -> Figure:
    """`counts` are the legend's, by polymer. `pixel_size` is NaN if it is not known."""
    legend: list[Artist] = [
        Patch(facecolor=colours[name], label=f"{class_label(name)} ({count:,})")
        for name, count in counts.items()
    ]
    excluded = table[table["polymer"] == EXCLUDED]
    if len(excluded):
        legend.append(Line2D([], [], label=f"Excluded ({len(excluded):,})", **_CROSS))
    if (labels == GAP).any():
        legend.append(Patch(facecolor=_NOT_MEASURED, label="Not measured"))

    has_size = bool(np.isfinite(pixel_size).all())
    across, down = np.multiply(pixel_size if has_size else 1.0, labels.shape[::-1])
    # Wide enough, where a page allows it, for the PNG to show every pixel.
    needed = max(labels.shape) / DOTS_PER_INCH + 2 * MARGIN
    width = next((size for size in (ONE_COLUMN, COLUMN_AND_A_HALF) if size >= needed), TWO_COLUMNS)
    height = (width - 2 * MARGIN) * min(down / across, 1) + _SCALE_BAR
    figure = figure_with_legend(width, height, notes, legend)

    axes = figure.subplots()
    fills = [_FILTER, *table["polymer"].map(colours), _NOT_MEASURED]  # A gap, -1, takes the last.
    palette = np.rint(255 * to_rgba_array(fills)).astype(np.uint8)
    axes.imshow(palette.take(labels, axis=0), extent=(0, across, down, 0), interpolation="none")
    axes.autoscale(False)
    axes.plot(excluded["x_um"], excluded["y_um"], **_CROSS)
    axes.set(xticks=[], yticks=[], anchor="SW")
    axes.spines[:].set_visible(True)
    _scale_bar(axes, _round_below(max(across, down) / 4), has_size)
    return figure


def _scale_bar(axes: Axes, length: float, is_in_um: bool) -> None:
    """A bar under the picture's left corner, with its length beside it."""
    metric = f"{length:g} µm" if length < 1000 else f"{length / 1000:g} mm"
    below = offset_copy(axes.get_xaxis_transform(), axes.get_figure(root=True), y=-_SCALE_BAR / 2)
    axes.hlines(0, 0, length, "black", linewidth=2.5, transform=below, clip_on=False)
    text = f"  {metric}" if is_in_um else f"  {length:g} pixels"
    axes.text(length, 0, text, transform=below, va="center_baseline", size=SMALL_TEXT)


def _round_below(length: float) -> float:
    """The largest of 1, 2, 5, 10, 20 and so on that is no longer."""
    decade = 10 ** np.floor(np.log10(length))
    return max(step * decade for step in (1, 2, 5) if step * decade <= length)
