"""`polymerid draw`: particles' spectra over their references, as figures for a paper."""

from pathlib import Path
from typing import Annotated

import typer

from polymerid.cli.reading import printable


def command(
    folder: Annotated[Path, typer.Argument(help="A results folder of `identify`.")],
    ids: Annotated[list[str], typer.Argument(help="The particles' ids, as in particles.csv.")],
    reference: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A reference, or a polymer, whose closest reference is taken. By default, "
            "each particle's own polymer.",
        ),
    ] = None,
) -> None:
    """Draw particles' spectra over references, with the bands for and against, in figures/."""
    from polymerid.reports.survey.figures import draw_spectra

    for path in draw_spectra(folder, ids, reference):
        typer.echo(printable(path))
