"""Figures that are grids of coloured cells: kappa, confusion and recall."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from polymerid.models.recipes import recipe_name
from polymerid.reports.study.catalogue import LEAST_PERCENT_WRITTEN
from polymerid.reports.study.parts import (
    TALLEST,
    Drawn,
    class_label,
    level_axis,
    say_if_classes_left_out,
)
from polymerid.reports.study.tables import RECIPE, StudyTables
from polymerid.reports.style import (
    COLOURS,
    COLUMN_AND_A_HALF,
    ONE_COLUMN,
    SHARES,
    TWO_COLUMNS,
    new_figure,
    write_cells,
)
from polymerid.reports.wording import short

ROW_HEIGHT = 0.17
# Beyond these, labels or numbers would overlap in print.
MOST_CLASSES = 60
MOST_CLASSES_SIDE_BY_SIDE = 22
MOST_COLUMNS_WITH_NUMBERS = 7


def kappa(study: StudyTables) -> Drawn:
    table = study["ranking"][RECIPE].merge(study["kappa"][[*RECIPE, "noise", "kappa"]])
    levels = table["noise"].unique().tolist()
    values = table["kappa"].to_numpy().reshape(-1, len(levels))
    recipes = table[RECIPE].drop_duplicates().itertuples(index=False)
    names = [recipe_name(short(model, 16), short(transform, 16)) for model, transform in recipes]

    width = COLUMN_AND_A_HALF if len(levels) <= MOST_COLUMNS_WITH_NUMBERS else TWO_COLUMNS
    figure, axes = new_figure(width, max(1 + ROW_HEIGHT * len(names), 1.8))
    mesh = heat_map(axes, values, 1)
    if len(levels) <= 2 * MOST_COLUMNS_WITH_NUMBERS:
        write_cells(axes, mesh, values, ".2f")
    for column, row in enumerate(np.nan_to_num(values, nan=-1).argmax(axis=0)):
        corner = (column - 0.5, row - 0.5)
        axes.add_patch(
            Rectangle(corner, 1, 1, fill=False, color=COLOURS[4], linewidth=1.2, clip_on=False)
        )
    axes.set_yticks(range(len(names)), names)
    level_axis(axes, study, levels, width - 2.4)
    colour_bar(figure, mesh, [axes], "Cohen's kappa")
    return Drawn(figure, table)


def recall(study: StudyTables) -> Drawn:
    recipes = _leading_recipes(study)
    table = recipes.merge(study["recall"])
    table = table[table["class"].isin(study.largest_classes(MOST_CLASSES))]
    levels, classes = table["noise"].unique().tolist(), table["class"].unique()

    width = COLUMN_AND_A_HALF if len(recipes) == 1 else TWO_COLUMNS
    height = min(1.3 + ROW_HEIGHT * len(classes), TALLEST)
    figure, grid = new_figure(width, height, 1, len(recipes), squeeze=False)
    for axes, (recipe, rows) in zip(grid.flat, table.groupby(RECIPE, sort=False), strict=True):
        values = rows["recall"].to_numpy().reshape(len(levels), -1).T
        mesh = heat_map(axes, values, 1)
        if len(levels) <= MOST_COLUMNS_WITH_NUMBERS:
            write_cells(axes, mesh, values, ".2f")
        level_axis(axes, study, levels, (width - 2.4) / len(recipes))
        axes.set_title(recipe_name(*map(short, recipe)))
    grid[0, 0].set_yticks(range(len(classes)), [class_label(study, name) for name in classes])
    colour_bar(figure, mesh, grid, "Recall")
    say_if_classes_left_out(figure, study, MOST_CLASSES)
    return Drawn(figure, table)


def confusion(study: StudyTables) -> Drawn:
    classes = study.largest_classes(MOST_CLASSES)
    small = len(classes) <= MOST_CLASSES_SIDE_BY_SIDE
    recipes = _leading_recipes(study)[: 2 if small else 1]
    table = recipes.merge(study["confusion"])
    levels = table["noise"].unique()
    ends = [0, -1] if len(classes) <= MOST_CLASSES // 2 else [-1]
    table = table[table["noise"].isin(levels[ends])]
    tested = table.groupby([*RECIPE, "noise", "class"])["count"].transform("sum")
    table = table.assign(percent=100 * table["count"] / tested)

    matrices = table.groupby([*RECIPE, "noise"], sort=False)
    columns = min(len(matrices), 2) if small else 1
    rows = len(matrices) // columns
    narrow = columns == 1 and len(classes) <= 12
    side = 2.7 if small else 1 + 0.105 * len(classes)
    figure, grid = new_figure(
        ONE_COLUMN if narrow else TWO_COLUMNS, 0.8 + side * rows, rows, columns, squeeze=False
    )
    for axes, ((model, transform, level), cells) in zip(grid.flat, matrices, strict=True):
        shares = cells.pivot(index="class", columns="predicted", values="percent")
        values = shares.reindex(index=classes, columns=classes).to_numpy()
        mesh = heat_map(axes, values, 100)
        if len(classes) <= 14:
            write_cells(axes, mesh, np.where(values > LEAST_PERCENT_WRITTEN, values, np.nan), ".0f")
        axes.spines[:].set(visible=True, color="0.75")
        recipe = recipe_name(short(model, 16), short(transform, 16))
        axes.set_title(f"{recipe}, {study.level_with_amplitude(level)}")
    _name_classes(grid, [short(name, 18) for name in classes])
    colour_bar(figure, mesh, grid, "Percent of the true class")
    say_if_classes_left_out(figure, study, MOST_CLASSES)
    return Drawn(figure, table)


def _leading_recipes(study: StudyTables) -> pd.DataFrame:
    """The top recipe of each of the two best models."""
    return study["ranking"].drop_duplicates("model")[RECIPE][:2]


def _name_classes(grid: np.ndarray, names: Sequence[str]) -> None:
    for axes in grid[:, 0]:
        axes.set_yticks(range(len(names)), names)
        axes.set_ylabel("True class")
    for axes in grid[-1]:
        axes.set_xticks(range(len(names)), names, rotation=90)
        axes.set_xlabel("Predicted class")


def heat_map(axes: Axes, values: np.ndarray, top: float) -> QuadMesh:
    """Colour a cell around each whole (column, row), with row 0 at the top."""
    y, x = (np.arange(size + 1) - 0.5 for size in values.shape)
    mesh = axes.pcolormesh(x, y, values, cmap=SHARES, vmin=0, vmax=top)
    axes.set(xticks=[], yticks=[], ylim=(y[-1], y[0]))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return mesh


def colour_bar(figure: Figure, mesh: QuadMesh, beside: Any, label: str) -> None:
    ticks = np.linspace(*mesh.get_clim(), 3)
    aspect = 9 * figure.get_figheight()
    bar = figure.colorbar(mesh, ax=beside, label=label, ticks=ticks, aspect=aspect, pad=0.02)
    bar.outline.set_visible(False)
    if bar.solids:
        bar.solids.set(rasterized=False, edgecolor="face")  # Keeps the whole PDF in vectors.
