"""`polymerid example`: simulated particles to try `identify` on."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from polymerid.example import write_example


def command(folder: Annotated[Path, typer.Argument(help="A new folder.")]) -> None:
    """Write simulated particles of four samples, one a filter's map, a blank and their sheet."""
    particles = write_example(folder)
    typer.echo(f"Wrote {particles} simulated particles to {folder}. Next:")
    typer.echo(
        f"  polymerid identify {shlex.quote(str(folder))} --model simulated --out identified"
    )
