"""A picture of each map, with its particles in their polymers' colours."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from polymerid.maps.found import GAP
from polymerid.reports.style import COLUMN_AND_A_HALF, ONE_COLUMN, TWO_COLUMNS
from polymerid.reports.survey.colours import colours_of
from polymerid.reports.survey.figure_folder import Exhibit, free_stem
from polymerid.reports.survey.figure_rows import MOST_COLOURS
from polymerid.reports.survey.methods import simulation_note
from polymerid.reports.survey.sheet import MARGIN, Notes, Sheet, class_label
from polymerid.survey.decisions.spelling import EXCLUDED
from polymerid.survey.results import Results

_COLUMNS = (
    *("id", "polymer", "decided_by", "x_um", "y_um", "pixels", "area_um2", "length_um"),
    *("width_um", "shape", "at_edge", "size_unit"),
)
_FILTER, _NOT_MEASURED = "#ffffff", "#f1e3b8"
_SCALE_BAR = 0.26  # Inches under the picture.
_DOTS_PER_INCH = 300


def exhibits(results: Results) -> Iterator[Exhibit]:
    if not len(results.filters):
        return
    colours, notes, stems = colours_of(results), Notes(simulation_note(results)), list[str]()
    rows_of = results.decided.groupby("map").indices
    for about in results.filters[results.filters["counted"]].to_dict("records"):
        stems.append(stem := free_stem("map", about["map"], stems))
        if about["map"] not in rows_of:  # An empty frame would show nothing.
            continue
        table = results.decided.take(rows_of[about["map"]])[list(_COLUMNS)]
        drawing = partial(
            _draw,
            table=table,
            labels=results.labels(about["map"]),
            pixel_size=(about["pixel_width_um"], about["pixel_height_um"]),
            colours=colours,
            notes=notes,
        )
        yield Exhibit(stem, table.assign(figure=stem)[["figure", *_COLUMNS]], drawing)


def _draw(
    table: pd.DataFrame,
    labels: np.ndarray,
    pixel_size: tuple[float, float],
    colours: dict[str, str],
    notes: Notes,
) -> Figure:
    """`pixel_size` is NaN if it is not known."""
    has_size = bool(np.isfinite(pixel_size).all())
    extent = np.multiply(pixel_size if has_size else 1.0, labels.shape[::-1])
    # Wide enough, where a page allows it, for the PNG to show every pixel.
    needed = max(labels.shape) / _DOTS_PER_INCH + 2 * MARGIN
    width = next((it for it in (ONE_COLUMN, COLUMN_AND_A_HALF) if it >= needed), TWO_COLUMNS)
    scale = (width - 2 * MARGIN) / extent.max()

    found = table["polymer"][table["polymer"] != EXCLUDED].value_counts()[:MOST_COLOURS]
    key: list[Artist] = [
        Patch(facecolor=colours[str(name)], label=f"{class_label(str(name))} ({count:,})")
        for name, count in found.items()
    ]
    cross: dict[str, Any] = {"marker": "x", "color": "black", "linestyle": "", "mew": 0.6}
    if len(excluded := table[table["polymer"] == EXCLUDED]):
        key.append(Line2D([], [], label=f"Excluded ({len(excluded):,})", **cross))
    if (labels == GAP).any():
        key.append(Patch(facecolor=_NOT_MEASURED, label="Not measured"))

    sheet = Sheet(width, extent[1] * scale + _SCALE_BAR, notes, key)
    axes = sheet.axes(MARGIN, _SCALE_BAR, *extent * scale)
    fills = [_FILTER, *table["polymer"].map(colours), _NOT_MEASURED]  # A gap, -1, takes the last.
    palette = np.rint(255 * to_rgba_array(fills)).astype(np.uint8)
    area = (0, extent[0], extent[1], 0)
    axes.imshow(palette.take(labels, axis=0), extent=area, aspect="auto", interpolation="none")
    axes.plot(excluded["x_um"], excluded["y_um"], scalex=False, scaley=False, **cross)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(True)

    bar = _round_below(extent.max() / 4)
    ends = np.array([MARGIN, MARGIN + bar * scale]) / width
    sheet.figure.add_artist(
        Line2D(ends, [0.13 / sheet.height] * 2, color="black", linewidth=2.5, solid_capstyle="butt")
    )
    metric = f"{bar:g} µm" if bar < 1000 else f"{bar / 1000:g} mm"
    sheet.text(2 * MARGIN + bar * scale, 0.13, metric if has_size else f"{bar:g} pixels")
    return sheet.figure


def _round_below(length: float) -> float:
    """The largest of 1, 2, 5, 10, 20 and so on that is no longer."""
    decade = 10 ** np.floor(np.log10(length))
    return max(step * decade for step in (1, 2, 5) if step * decade <= length)
