"""What each disturbance does to each recipe, and whether the field test foretold a test library."""

from __future__ import annotations

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.lines import Line2D

from polymerid.models.recipes import NO_AUGMENTATION, recipe_name
from polymerid.reports.study.grids import colour_bar, heat_map
from polymerid.reports.study.parts import TALLEST, Drawn, copies_label, wrapped
from polymerid.reports.study.tables import IDENTITY, RECIPE, StudyTables
from polymerid.reports.study.terms import FLATTERED, FLATTERED_MARK, marked, terms_of
from polymerid.reports.style import (
    CHARACTER_WIDTH,
    COLUMN_AND_A_HALF,
    GREY,
    TWO_COLUMNS,
    WARNING,
    label_panels,
    new_figure,
    new_panels,
    series_style,
    write_cells,
)
from polymerid.reports.wording import number, short

ROW_HEIGHT = 0.15
MOST_ROWS = 50  # With the gaps between augmentations, of two rows each.
NARROWEST_CELL_WITH_NUMBER = 0.14
# A disturbance is as wide as this many severities at least, so that its name fits above it.
LEAST_COLUMNS = 3
FEWEST_TO_CORRELATE = 3
_HEADING: dict[str, Any] = {"ha": "right", "va": "bottom", "style": "italic"}


def disturbances(study: StudyTables) -> Drawn:
    """A column of panels for each disturbance, and a row of them for each augmentation."""
    ranked = _by_simulated_tests(study)
    augmentations = ranked.groupby("augmentation", sort=False)
    shown = augmentations.head(max(MOST_ROWS // len(augmentations) - 2, 1))
    table = shown[[*IDENTITY, "clean_kappa"]].merge(study["disturbances"])
    severities = table.groupby("disturbance", sort=False)["severity"].unique()
    blocks = shown.groupby("augmentation", sort=False)

    widths = [1.4, *(max(len(each), LEAST_COLUMNS) for each in severities)]
    width = COLUMN_AND_A_HALF if sum(widths) < 15 else TWO_COLUMNS
    height = min(1.5 + ROW_HEIGHT * (len(shown) + 2 * (len(blocks) - 1)), TALLEST)
    ratios = {"width_ratios": widths, "height_ratios": blocks.size()}
    figure, grid = new_figure(width, height, len(blocks), len(widths), squeeze=False, **ratios)
    figure.set_layout_engine("constrained", w_pad=0.015, wspace=0, hspace=0)
    inches = (width - 0.7 - CHARACTER_WIDTH * max(map(len, _names(shown)))) / sum(widths)

    for (clean, *panels), (augmentation, recipes) in zip(grid, blocks, strict=True):
        mesh = _cells(clean, recipes[["clean_kappa"]].to_numpy(), inches)
        clean.set_yticks(range(len(recipes)), _names(recipes))
        if augmentation != NO_AUGMENTATION:
            label = f"Trained with {copies_label(str(augmentation))}"
            clean.text(0, 1, label, transform=clean.transAxes, **_HEADING)
        by_disturbance = recipes[IDENTITY].merge(table).groupby("disturbance", sort=False)
        for axes, (_, cells) in zip(panels, by_disturbance, strict=True):
            _cells(axes, cells["kappa"].to_numpy().reshape(len(recipes), -1), inches)
            axes.spines[:].set(visible=cells["flattered"].any(), color=WARNING, linewidth=1)
    grid[0, 0].set_title("Clean", size=6)
    for column, (name, levels) in enumerate(severities.items(), start=1):
        terms, room = terms_of(str(name)), inches * widths[column]
        grid[0, column].set_title(wrapped(terms.title, room), size=6)
        labels = [f"{level:g}" for level in levels]
        grid[-1, column].set_xticks(range(len(levels)), labels, rotation=90)
        grid[-1, column].set_xlabel(wrapped(terms.unit or "severity", room), size=6)
    figure.align_xlabels()
    colour_bar(figure, mesh, grid, "Cohen's kappa × 100")

    notes = [f"{FLATTERED} Those scores are framed."] if table["flattered"].any() else []
    if len(shown) < len(ranked):
        notes.append(f"The best {len(shown)} of {len(ranked)} recipes.")
    if notes:
        figure.supxlabel("\n".join(notes))
    return Drawn(figure, table)


def _by_simulated_tests(study: StudyTables) -> pd.DataFrame:
    """The recipes by their kappa under `field`, or else under all. Flattered ones come last."""
    overall = study["disturbances"].groupby(IDENTITY)["kappa"].mean()
    recipes = study["recipes"].join(overall, on=IDENTITY)
    order = ["flattered", "field_kappa", "kappa"]
    return recipes.sort_values(order, ascending=[True, False, False], kind="stable")


def _names(recipes: pd.DataFrame) -> list[str]:
    return [
        marked(recipe_name(short(model, 16), short(transform, 16)), flattered)
        for model, transform, flattered in recipes[[*RECIPE, "flattered"]].to_numpy()
    ]


def _cells(axes: Axes, kappas: Any, inches: float) -> QuadMesh:
    mesh = heat_map(axes, 100 * kappas, 100)
    if inches >= NARROWEST_CELL_WITH_NUMBER:
        write_cells(axes, mesh, 100 * kappas, ".0f")
    return mesh


def field_prediction(study: StudyTables) -> Drawn:
    transfer = study["transfer"]
    quietest = transfer[transfer["noise"] == transfer["noise"].iloc[0]]
    table = quietest[["test_library", *IDENTITY, "noise", "kappa"]].merge(
        study["recipes"][[*IDENTITY, "flattered", "field_kappa"]]
    )
    styles: dict[Any, dict[str, Any]] = {
        model: series_style(index) | {"linestyle": "", "markersize": 4.2, "markeredgewidth": 0.7}
        for index, model in enumerate(table["model"].unique())
    }
    tests = table.groupby("test_library", sort=False)
    figure, panels = new_panels(len(tests), 3, 2.6)
    for axes, (name, recipes) in zip(panels, tests, strict=True):
        for (model, flattered), rows in recipes.groupby(["model", "flattered"], sort=False):
            fill: Any = "none" if flattered else "full"
            axes.plot(rows["field_kappa"], rows["kappa"], fillstyle=fill, **styles[model])
        fair = recipes.loc[~recipes["flattered"], ["field_kappa", "kappa"]]
        correlation = fair.corr("spearman", FEWEST_TO_CORRELATE).to_numpy()[0, 1]
        table.loc[recipes.index, "rank_correlation"] = correlation
        verdict = f"Rank correlation {number(correlation, '.2f')} (n = {len(fair)})"
        axes.set_title(f"{short(str(name))}\n{'' if pd.isna(correlation) else verdict}".strip())
        axes.grid(color="0.9", linewidth=0.5)
    label_panels(panels, "Kappa in the simulated field test", "Kappa on the test library")

    keys = [Line2D([], [], label=short(model), **style) for model, style in styles.items()]
    if table["flattered"].any():
        label = f"{FLATTERED_MARK} Flattered, and left out"
        keys.append(Line2D([], [], label=label, ls="", marker="o", fillstyle="none", color=GREY))
    labels = [str(key.get_label()) for key in keys]
    figure.legend(keys, labels, loc="outside lower center", ncols=2 if len(tests) == 1 else 4)
    return Drawn(figure, table)
