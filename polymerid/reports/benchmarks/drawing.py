"""The jobs that draw the benchmarks' figures."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from polymerid.reports.benchmarks import columns, fits, scores
from polymerid.reports.style import applied, save_figure
from polymerid.storage.files import write_text
from polymerid.tabular.declarations import parse_benchmark
from polymerid.tabular.figure_tables import FigureTables
from polymerid.tabular.jobs import read_scores
from polymerid.tabular.loading import load_table

DRAWERS = {
    draw.__name__: draw
    for draw in (
        *(columns.missing_values, columns.correlations, columns.target_histogram),
        *(fits.fits, fits.refits, fits.tree),
        *(scores.score_histogram, scores.tree_counts, scores.tuning_grid, scores.importances),
        *(scores.roc_curve, scores.predictions, scores.bootstrap, scores.overview),
    )
}


def draw_benchmark(
    parts: list[str], folder: str, name: str, declared: dict[str, Any], seed: int
) -> None:
    """`parts` are the benchmark's scores, if a figure shows them."""
    benchmark = parse_benchmark(name, declared)
    tables = FigureTables(benchmark, load_table(benchmark.data), seed, read_scores(parts))
    for stem, figure in benchmark.figures.items():
        table = getattr(tables, figure.kind)(figure)
        drawn = figure_of(table, figure.kind, benchmark.labels)
        save_figure(drawn, table, Path(folder, name, stem))


def draw_overview(
    tables: list[str], folder: str, contents: str, titles: dict[str, str], listing: dict[str, Any]
) -> None:
    """Draw the figure that each table is named after, and list all the figures for the report.

    `titles` are the benchmarks', by their names.
    """
    for path in map(Path, tables):
        table = pd.read_parquet(path)
        titled = table.replace({"dataset": titles})
        save_figure(figure_of(titled, path.stem), table, Path(folder, path.stem))
    write_text(json.dumps(listing, indent=1, ensure_ascii=False) + "\n", contents)


@applied()
def figure_of(table: pd.DataFrame, kind: str, labels: dict[str, str] | None = None) -> Figure:
    """The figure has the benchmark's `labels` in place of the names that its CSV keeps."""
    return DRAWERS[kind](table.replace(labels or {}))
