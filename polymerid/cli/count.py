"""`polymerid count`: the tables, figures and report again, with the corrections."""

from pathlib import Path
from typing import Annotated

import typer

from polymerid.analysis.count import Missing, count
from polymerid.cli.counting import By, CountingCommand, Folders, Samples, SizeClasses, print_summary

SETTINGS = {"cls": CountingCommand}

Figures = Annotated[bool, typer.Option(help="Draw figures/. If not, earlier ones are removed.")]


def command(
    folder: Annotated[Path, typer.Argument(help="A results folder of `identify`.")],
    samples: Samples = None,
    folders: Folders = None,
    by: By = None,
    size_classes: SizeClasses = None,
    missing: Annotated[
        Missing | None,
        typer.Option(help="For corrections that the app saved and corrections.csv has lost."),
    ] = None,
    figures: Figures = True,
) -> None:
    """Count a results folder again, with its corrections and its sheet. No spectrum is read."""
    print_summary(
        count(
            folder,
            samples=samples,
            folders=folders,
            by=by,
            size_classes=size_classes,
            missing=missing,
            figures=figures,
        )
    )
