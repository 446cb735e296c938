"""A picture of each map, with its particles in their polymers' colours or as outlines."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, PowerNorm, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import Affine2D, offset_copy

from polymerid.maps.edits import LEFT_OUT
from polymerid.maps.found import GAP
from polymerid.maps.pictures import DARKEST, GAMMA, Picture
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
from polymerid.survey.map_pictures import read_pictures
from polymerid.survey.results import Results

_COLUMNS = (
    *("id", "polymer", "decided_by", "x_um", "y_um", "pixels", "area_um2", "length_um"),
    *("width_um", "shape", "at_edge", "size_unit"),
)
_AREAS = {LEFT_OUT: ("Not counted", "#c9bfe0"), GAP: ("Not measured", "#f1e3b8")}
_OVER_PICTURE = 0.75  # The opacity of those areas.
_MOST_LINES = 50_000  # With more, the outlines go into the PDF as an image.
_COARSE = 200  # Pixels across. Finer maps get thinner outlines, which would else hide them.
_GREY_SCALE = 0.45  # Inches under the scale bar.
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
        picture = read_pictures(results.folder, results.map_row(name)).in_figure
        if name not in rows_of and not picture:  # An empty frame would show nothing.
            continue
        table = results.decided.take(rows_of.get(name, []))[list(_COLUMNS)]
        arguments = {
            "table": table,
            "counts": counts["particles"][counts["map"] == name][:MOST_COLOURS].to_dict(),
            "labels": results.labels(name),
            "pixel_size": (about["pixel_width_um"], about["pixel_height_um"]),
            "colours": colours,
            "notes": notes,
            "picture": picture,
        }
        yield FigureData(stem, table.assign(figure=stem)[["figure", *_COLUMNS]], arguments)


def draw(
    table: pd.DataFrame,
    counts: dict[str, int],
    labels: np.ndarray,
    pixel_size: tuple[float, float],
    colours: dict[str, str],
    notes: Notes,
    picture: Picture | None = None,
) -> Figure:
    """`counts` are the legend's, by polymer. `pixel_size` is NaN if it is not known."""
    legend: list[Artist] = [
        Patch(facecolor=colours[name], label=f"{class_label(name)} ({count:,})")
        for name, count in counts.items()
    ]
    excluded = table[table["polymer"] == EXCLUDED]
    if len(excluded):
        legend.append(Line2D([], [], label=f"Excluded ({len(excluded):,})", **_CROSS))
    for area, (words, colour) in _AREAS.items():
        if (labels == area).any():
            legend.append(Patch(facecolor=colour, label=words))

    has_size = bool(np.isfinite(pixel_size).all())
    sides = pixel_size if has_size else (1, 1)
    across, down = np.multiply(sides, labels.shape[::-1])
    # Wide enough, where a page allows it, for the PNG to show every pixel.
    needed = max(labels.shape) / DOTS_PER_INCH + 2 * MARGIN
    width = next((size for size in (ONE_COLUMN, COLUMN_AND_A_HALF) if size >= needed), TWO_COLUMNS)
    height = (width - 2 * MARGIN) * min(down / across, 1) + _SCALE_BAR
    height += _GREY_SCALE if picture and picture.limits else 0
    figure = figure_with_legend(width, height, notes, legend)

    axes = figure.subplots()
    palette = _palette(table, colours)
    if picture:
        _draw_picture(axes, picture, sides)
        _draw_outlines(axes, labels, palette, sides)
        palette[:, 3] = 0
        palette[list(_AREAS), 3] = _OVER_PICTURE
    palette = np.rint(255 * palette).astype(np.uint8)
    axes.imshow(palette.take(labels, axis=0), extent=(0, across, down, 0), interpolation="none")
    axes.set(xlim=(0, across), ylim=(down, 0), autoscale_on=False)
    axes.plot(excluded["x_um"], excluded["y_um"], **_CROSS)
    axes.set(xticks=[], yticks=[], anchor="SW")
    axes.spines[:].set_visible(True)
    _scale_bar(axes, _round_below(max(across, down) / 4), has_size)
    return figure


def _palette(table: pd.DataFrame, colours: dict[str, str]) -> np.ndarray:
    """The colour of each label. Those under 0 take theirs from the end."""
    numbers = [int(name.rpartition("#")[2]) for name in table["id"]]
    palette = np.ones((max(numbers, default=0) + 1 + len(_AREAS), 4))
    fills = [*table["polymer"].map(colours), *(colour for _, colour in _AREAS.values())]
    palette[[*numbers, *_AREAS]] = to_rgba_array(fills)
    return palette


def _draw_picture(axes: Axes, picture: Picture, sides: tuple[float, float]) -> None:
    image = picture.image()
    on_map = Affine2D.from_values(*picture.placement).scale(*sides) + axes.transData
    axes.imshow(
        np.asarray(image.convert("RGB")),
        extent=(0, image.width, image.height, 0),
        transform=on_map,
        interpolation="none" if picture.limits else "auto",
    )
    if picture.limits:
        greys = LinearSegmentedColormap.from_list("", ["white", str(DARKEST / 255)])
        low, high = picture.limits
        scale = ScalarMappable(PowerNorm(GAMMA, low, high), greys)
        below = offset_copy(axes.transAxes, axes.get_figure(root=True), y=-_SCALE_BAR - 0.06)
        room = axes.inset_axes((0, 0, 1, 0.025), transform=below)
        axes.figure.colorbar(scale, room, orientation="horizontal", label=picture.title)


def _draw_outlines(
    axes: Axes, labels: np.ndarray, palette: np.ndarray, sides: tuple[float, float]
) -> None:
    """A line along each edge between a particle's pixel and any other."""
    padded, lines, owners = np.pad(labels.clip(0), 1), [], []
    left, above, own = padded[1:, :-1], padded[:-1, 1:], padded[1:, 1:]
    for neighbour, along in ((left, (0, 1)), (above, (1, 0))):
        is_edge = own != neighbour
        starts = np.argwhere(is_edge)[:, ::-1]
        lines.append(np.stack([starts, starts + along], axis=1) * sides)
        owners.append(np.maximum(own, neighbour)[is_edge])
    segments = list(np.concatenate(lines))
    full = np.clip(_COARSE / max(labels.shape), 0.3, 0.7)  # Points.
    # A white line under each keeps it in view on a dark picture.
    for colour, width in (("white", 1.8 * full), (palette[np.concatenate(owners)], full)):
        drawn = LineCollection(segments, colors=colour, linewidths=width, capstyle="projecting")
        drawn.set_rasterized(len(segments) > _MOST_LINES)
        axes.add_collection(drawn)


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
