"""The one style of every figure. It applies only inside `applied()`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from polymerid.reports.wording import number
from polymerid.storage.files import atomic_path
from polymerid.storage.tables import write_table

# Journal column widths, 89, 136 and 183 mm, in inches.
ONE_COLUMN = 3.5
COLUMN_AND_A_HALF = 5.35
TWO_COLUMNS = 7.2
PAGE_HEIGHT = 9.7
DOTS_PER_INCH = 300
SMALL_TEXT = 6.5  # Points.
CHARACTER_WIDTH = 0.055  # Inches, on average, in small text.

# Okabe and Ito's colours, for colour-blind readers. Markers and dashes carry a series in greyscale.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
DASHES = ("-", "--", "-.", ":")
GREY = "#777777"
HEAT = "cividis"  # Its lightness rises steadily, so it survives greyscale.
SHARES = "Blues"  # For shares and scores: 0 is nearly white, and more is darker.
WARNING = "#A84500"

_SETTINGS: dict[Any, Any] = {
    "font.family": "DejaVu Sans",  # Ships with matplotlib, so every machine draws the same.
    "font.size": 7,
    "axes.titlesize": 7.5,
    "figure.titlesize": 8,
    "figure.labelsize": 7,
    "xtick.labelsize": SMALL_TEXT,
    "ytick.labelsize": SMALL_TEXT,
    "legend.fontsize": SMALL_TEXT,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.0,
    "lines.markersize": 3.2,
    "image.cmap": HEAT,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "text.hinting": "no_hinting",  # At 300 dpi it cannot be seen, and it is slow.
    "figure.dpi": DOTS_PER_INCH,
    "savefig.dpi": DOTS_PER_INCH,
    "text.parse_math": False,  # A dollar sign in a user's class name is a dollar sign.
    "axes.formatter.use_mathtext": False,
}


@contextmanager
def applied() -> Iterator[None]:
    """Draw in the style, whatever the caller's settings, and leave those as they were."""
    with mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams.update(_SETTINGS)
        yield


@applied()
def new_figure(
    width: float = ONE_COLUMN, height: float = 2.5, rows: int = 1, columns: int = 1, **options: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, to draw on inside `applied()`. `options` go to `Figure.subplots`."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def new_panels(count: int, most_columns: int, row_height: float) -> tuple[Figure, list[Axes]]:
    """`count` panels that share their scales, with tick labels only at the left and the bottom."""
    columns = min(count, most_columns)
    rows = math.ceil(count / columns)
    width = ONE_COLUMN if count == 1 else TWO_COLUMNS
    shared = {"sharex": True, "sharey": True, "squeeze": False}
    figure, grid = new_figure(width, 0.7 + row_height * rows, rows, columns, **shared)
    for spare in grid.flat[count:]:
        spare.remove()
    panels = list(grid.flat[:count])
    for axes in panels[-columns:]:
        axes.tick_params(labelbottom=True)
    return figure, panels


def label_panels(panels: list[Axes], xlabel: str, ylabel: str) -> None:
    """Name the axes of `new_panels` where they have tick labels."""
    for axes in panels:
        axes.set_xlabel(xlabel if axes.xaxis.get_tick_params()["labelbottom"] else "")
        axes.set_ylabel(ylabel if axes.yaxis.get_tick_params()["labelleft"] else "")


def write_cells(axes: Axes, colours: ScalarMappable, values: np.ndarray, pattern: str) -> None:
    """Write a heat map's numbers, in white on the dark cells."""
    style: dict[str, Any] = {"ha": "center", "va": "center_baseline", "size": 6, "in_layout": False}
    fills = np.asarray(colours.to_rgba(values))
    for row, column in np.argwhere(np.isfinite(values)):
        text, ink = number(values[row, column], pattern), ink_on(fills[row, column])
        axes.text(column, row, text, color=ink, **style)


def ink_on(background: Any) -> str:
    """Black or white, whichever is easier to read on this colour."""
    lightness = np.dot(to_rgb(background), [0.3, 0.59, 0.11])
    return "black" if lightness > 0.5 else "white"


def series_style(index: int) -> dict[str, Any]:
    """The colour, marker and dashes of a panel's `index`-th line."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[(index + index // len(COLOURS)) % len(MARKERS)],
        "linestyle": DASHES[index % len(DASHES)],
    }


def wavenumber_axis(axes: Axes, label: bool = True) -> None:
    """Run the x axis from high to low, as spectroscopists read it."""
    axes.margins(x=0)
    axes.xaxis.set_inverted(True)
    if label:
        axes.set_xlabel("Wavenumber (cm⁻¹)")


def fix_layout(figure: Figure) -> None:
    """Place the axes now, and keep them there."""
    if layout := figure.get_layout_engine():
        layout.execute(figure)
        figure.set_layout_engine(None)


@applied()
def save_figure(figure: Figure, table: pd.DataFrame, stem: str | Path) -> None:
    """Write STEM.pdf, STEM.png and STEM.csv, the table drawn. Equal input gives equal bytes."""
    fix_layout(figure)  # Both files then have the same one.
    with atomic_path(f"{stem}.png") as scratch:
        figure.savefig(scratch)
    with atomic_path(f"{stem}.pdf") as scratch:
        figure.savefig(scratch, metadata={"CreationDate": None})
    write_table(table, f"{stem}.csv")
