"""The table and the plot that `polymerid inspect` writes on request."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
import pandas as pd

from polymerid.axis import gaps
from polymerid.reports import style
from polymerid.reports.inspection import FileSummary, Inspection
from polymerid.storage.files import atomic_path
from polymerid.storage.tables import write_table


def write_rows(inspection: Inspection, path: Path) -> None:
    write_table(pd.DataFrame(inspection.rows), path)


@style.applied()
def write_plot(inspection: Inspection, path: Path) -> None:
    files = inspection.shown
    columns = 1 if len(files) <= 3 else 2
    rows = math.ceil(len(files) / columns)
    figure, grid = style.new_figure(
        style.TWO_COLUMNS, 0.6 + 1.6 * rows, rows, columns, squeeze=False
    )
    for axes, summary in zip(grid.flat, files, strict=False):
        for colour, (_, wavenumbers, values) in zip(style.COLOURS, summary.curves, strict=False):
            breaks = np.flatnonzero(gaps(wavenumbers)) + 1
            line = np.insert([wavenumbers, values], breaks, np.nan, axis=1)
            axes.plot(*line, color=colour, linewidth=0.6)
        axes.set_title(_title(summary), loc="left")
        style.wavenumber_axis(axes, label=False)
    for axes in grid.flat[len(files) :]:
        axes.remove()
    figure.supxlabel("Wavenumber (cm⁻¹)")
    figure.supylabel("Absorbance")
    with atomic_path(path) as scratch:
        figure.savefig(scratch)


def _title(summary: FileSummary) -> str:
    name = summary.file if len(summary.file) <= 44 else f"…{summary.file[-43:]}"
    some = f" ({len(summary.curves)} of {summary.rows:,})" if summary.rows > 1 else ""
    return f"{name}{some}\nflags: {', '.join(summary.counts['flags']) or 'none'}"
