"""`polymerid identify`: each spectrum's polymer, each sample's counts, and a report."""

from pathlib import Path
from typing import Annotated

import typer

from polymerid.analysis.analyse import analyse
from polymerid.cli.count import Figures
from polymerid.cli.counting import By, CountingCommand, Folders, Samples, SizeClasses, print_summary
from polymerid.cli.modelling import (
    AllowSteps,
    EmptyFilter,
    Method,
    ModelName,
    Threshold,
    show_progress_notes,
)
from polymerid.cli.reading import AxisUnit, Grid, Paths, PixelSize, Reading, Unit
from polymerid.io import ReadOptions

SETTINGS = {"cls": CountingCommand}


def command(
    paths: Paths,
    out: Annotated[Path, typer.Option(help="The folder for the tables and the report.")],
    model: ModelName = None,
    samples: Samples = None,
    folders: Folders = None,
    by: By = None,
    size_classes: SizeClasses = None,
    method: Method = None,
    threshold: Threshold = None,
    empty_filter: EmptyFilter = None,
    allow_step: AllowSteps = None,
    unit: Unit = None,
    axis_unit: AxisUnit = None,
    pixel_size: PixelSize = None,
    grid: Grid = None,
    figures: Figures = True,
) -> None:
    """Name the particles, from single spectra or maps, and count each sample's (subfolder)."""
    show_progress_notes()
    with Reading() as reading:
        results = analyse(
            paths,
            out,
            model,
            samples=samples,
            folders=folders,
            by=by,
            size_classes=size_classes,
            method=method,
            threshold=threshold,
            filter=empty_filter,
            allow_steps=allow_step or (),
            options=ReadOptions(unit=unit, axis_unit=axis_unit, pixel_size=pixel_size, grid=grid),
            on_failure=lambda failure: None,  # The summary names them.
            on_progress=reading.advance,
            figures=figures,
        )
    print_summary(results)
    if results.refused:
        raise typer.Exit(1)
