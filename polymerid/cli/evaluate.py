"""`polymerid evaluate`: a model's scores on a labelled set."""

from pathlib import Path
from typing import Annotated

import typer

from polymerid.cli.modelling import (
    AllowSteps,
    EmptyFilter,
    Method,
    ModelName,
    Threshold,
    is_among,
    print_assessment,
    show_progress_notes,
)
from polymerid.cli.reading import AxisUnit, LabelColumn, LabelSheet, SampleColumn, Unit, printable
from polymerid.errors import InputError
from polymerid.identification.assessment import TABLE_FILES
from polymerid.identification.loading import load_model
from polymerid.identification.scoring import evaluate


def command(
    library: Annotated[str, typer.Argument(help="Labelled spectra: a path or a data set's name.")],
    model: ModelName = None,
    out: Annotated[Path | None, typer.Option(help="A folder to write the tables to.")] = None,
    method: Method = None,
    threshold: Threshold = None,
    empty_filter: EmptyFilter = None,
    allow_step: AllowSteps = None,
    label_column: LabelColumn = None,
    sample_column: SampleColumn = None,
    label_sheet: LabelSheet = None,
    unit: Unit = None,
    axis_unit: AxisUnit = None,
) -> None:
    """Score a model: accuracy, kappa, each class, confusion, coverage and calibration."""
    show_progress_notes()
    if out and any(is_among(out / name, [library, label_sheet]) for name in TABLE_FILES):
        raise InputError(
            f"Tables in {out} would replace the input or mix with it. Choose another --out."
        )
    loaded = load_model(model, method, allow_steps=allow_step or (), threshold=threshold)
    assessment = evaluate(
        library,
        loaded,
        filter=empty_filter,
        label_column=label_column,
        sample_column=sample_column,
        label_sheet=label_sheet,
        unit=unit,
        axis_unit=axis_unit,
    )
    spectra = len(assessment.predictions)
    typer.echo(f"Model: {loaded.name} ({loaded.classifier.method}). Spectra: {spectra:,}.")
    typer.echo(f"A spectrum is named if its confidence is {loaded.threshold:.4g} or more.")
    print_assessment(assessment)
    if assessment.copies:
        typer.echo(
            f"\nWarning: the model was trained on {assessment.copies:,} of these spectra, "
            "so the scores are too high."
        )
    if out:
        for note in assessment.save(out):
            typer.echo(f"\nNote: {printable(note)}")
        typer.echo(f"\nThe tables are in {printable(out)}.")
