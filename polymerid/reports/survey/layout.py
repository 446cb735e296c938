"""What a survey's figures share: a note and a legend at the top, labelled rows, and bars.

matplotlib's constrained layout places everything. This module only makes a figure tall enough.
"""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import cast

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Patch
from matplotlib.textpath import text_to_path

from polymerid.identification.class_names import LONG_NAMES
from polymerid.reports.style import (
    CHARACTER_WIDTH,
    COLUMN_AND_A_HALF,
    ONE_COLUMN,
    SMALL_TEXT,
    TWO_COLUMNS,
    WARNING,
    fix_layout,
    ink_on,
)
from polymerid.reports.survey.figure_folder import Notes
from polymerid.reports.wording import short

BAR_HEIGHT = 0.76  # Of a row.
# The other sizes are in inches.
MARGIN = 0.06
_LEGEND_ROW, _TITLE_LINE, _X_AXIS = 0.135, 0.115, 0.38
_NARROW_ROW, _WIDE_ROW = 0.128, 0.18


def figure_with_legend(
    width: float, height: float, notes: Notes, legend: Sequence[Artist]
) -> Figure:
    """A figure with the notes and the legend at the top, and `height` inches left under them."""
    lines = [line for note in notes for line in textwrap.wrap(note, int(width / CHARACTER_WIDTH))]
    columns = _legend_columns(legend, width - 2 * MARGIN)
    height += _LEGEND_ROW * (len(lines) + math.ceil(len(legend) / columns)) + 2 * MARGIN
    figure = Figure(figsize=(width, height), layout=ConstrainedLayoutEngine(w_pad=MARGIN))
    if lines or legend:
        # The notes are the legend's title, because the layout would put a suptitle on top of it.
        drawn = figure.legend(
            handles=legend,
            title="\n".join(lines),
            title_fontsize=SMALL_TEXT,
            loc="outside upper left",
            alignment="left",
            ncols=columns,
            borderpad=0,
            columnspacing=1.2,
            handlelength=1.4,
            handletextpad=0.5,
            labelspacing=0.42,
        )
        drawn.get_title().set_color(WARNING if notes.simulated else "black")
    return figure


def figure_with_rows(
    width: float,
    labels: Sequence[str],
    notes: Notes,
    legend: Sequence[Artist] = (),
    panel_widths: Sequence[float] = (1,),
    titles: Sequence[str] = (),
    counts: Sequence[int] = (),
    xlabel: str = "",
) -> tuple[Figure, list[Axes]]:
    """Panels side by side, in which y = 0, 1, ... are the labelled rows, from the top.

    Args:
        panel_widths: Relative to each other.
        titles: Of the panels.
        counts: A number of particles for each row, which is written at the right under "n".
        xlabel: One name under all the x axes.
    """
    labels_width = max(map(text_width, labels))
    titles = [_wrapped(title, (width - labels_width) / len(titles) - 0.1) for title in titles]
    title_lines = max((title.count("\n") + 1 for title in titles), default=1 if counts else 0)
    row_height = _WIDE_ROW if len(labels) <= 20 else _NARROW_ROW
    height = _TITLE_LINE * title_lines + row_height * (len(labels) + 0.4) + _X_AXIS + MARGIN

    figure = figure_with_legend(width, height, notes, legend)
    grid = figure.subplots(1, len(panel_widths), width_ratios=panel_widths, squeeze=False)
    panels = list(grid[0])
    for axes in panels:
        axes.set(ylim=(len(labels) - 0.3, -0.7), yticks=[])
        axes.tick_params(axis="y", length=0)
    panels[0].set_yticks(range(len(labels)), labels)
    for axes, title in zip(panels, titles, strict=False):
        axes.set_title(title, loc="left", size=SMALL_TEXT, pad=3)
    if counts:
        _write_counts(panels[-1], counts)
    if xlabel:
        figure.supxlabel(xlabel, x=(1 + labels_width / width) / 2, wrap=True)
    return figure, panels


def width_for_panels(count: int) -> float:
    return ONE_COLUMN if count == 1 else COLUMN_AND_A_HALF if count <= 3 else TWO_COLUMNS


def stacked_bars(axes: Axes, parts: pd.DataFrame, colours: Mapping[str, str]) -> None:
    """`parts` has the columns row, name and value."""
    starts = parts.groupby("row")["value"].cumsum() - parts["value"]
    fills = [colours[name] for name in parts["name"]]
    axes.barh(parts["row"], parts["value"], BAR_HEIGHT, starts, color=fills, ec="white", lw=0.3)


def name_stacked_bars(axes: Axes, parts: pd.DataFrame, colours: Mapping[str, str]) -> None:
    """Write each part's name where it fits. This fixes the figure's layout, so call it last."""
    figure = cast(Figure, axes.figure)
    fix_layout(figure)
    inches_per_unit = axes.bbox.width / figure.dpi / axes.get_xlim()[1]
    needed = {name: text_width(class_label(name), 6) + 0.04 for name in parts["name"].unique()}
    parts = parts.assign(middle=parts.groupby("row")["value"].cumsum() - parts["value"] / 2)
    fitting = parts[parts["value"] * inches_per_unit >= parts["name"].map(needed)]
    for row, middle, name in fitting[["row", "middle", "name"]].to_numpy():
        label, ink = class_label(name), ink_on(colours[name])
        axes.text(middle, row, label, color=ink, ha="center", va="center_baseline", size=5.5)


def swatches(colours: Mapping[str, str]) -> list[Artist]:
    return [Patch(facecolor=colour, label=class_label(name)) for name, colour in colours.items()]


def class_label(name: str) -> str:
    """PE stays PE, and OTHER_NATURAL becomes "Other natural". A user's own class is as typed."""
    is_word = name in LONG_NAMES and len(name) > 4
    return name.replace("_", " ").capitalize() if is_word else short(name)


def text_width(text: str, size: float = SMALL_TEXT) -> float:
    """In inches, for a `size` in points."""
    font = FontProperties(size=size)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def _write_counts(axes: Axes, counts: Sequence[int]) -> None:
    texts = ["n", *(f"{count:,}" for count in counts)]
    offset = 72 * (text_width(max(texts, key=len)) + 2 * MARGIN)
    for row, text in enumerate(texts, start=-1):
        axes.annotate(
            text,
            (1, row),
            (offset, 0),
            xycoords=("axes fraction", "data"),
            textcoords="offset points",
            ha="right",
            va="center_baseline",
            size=SMALL_TEXT,
        )


def _wrapped(title: str, width: float) -> str:
    """Lines also break after a slash."""
    characters = max(int(width / CHARACTER_WIDTH), 4)
    lines = title.replace("/", "/ ").splitlines()
    return "\n".join(textwrap.fill(line, characters) for line in lines).replace("/ ", "/")


def _legend_columns(legend: Iterable[Artist], room: float) -> int:
    """Enough columns for the fewest rows that fit. matplotlib fills them one after another."""
    widths = [text_width(str(entry.get_label())) + 0.3 for entry in legend]
    for rows in range(1, len(widths)):
        columns = math.ceil(len(widths) / rows)
        if sum(column.max() for column in np.array_split(widths, columns)) <= room:
            return columns
    return 1
