"""The `polymerid` command. Each subcommand is the `command` of the module that has its name."""

from __future__ import annotations

import importlib
import os
import sys
from typing import Annotated

import typer

from polymerid import __version__
from polymerid.errors import OUT_OF_MEMORY, InputError
from polymerid.threads import ONE_BLAS_THREAD

COMMANDS = (
    "serve",
    "identify",
    "count",
    "draw",
    "inspect",
    "convert",
    "train",
    "evaluate",
    "example",
    "run",
    "data",
)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"polymerid {__version__}")
        raise typer.Exit


def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Tell what polymer an FTIR spectrum is."""


def build_app(arguments: list[str]) -> typer.Typer:
    """The command line, with only the subcommand asked for imported: start-up time counts."""
    app = typer.Typer(
        callback=_about, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )
    asked = [name for name in arguments[:1] if name in COMMANDS]
    for name in asked or COMMANDS:
        module = importlib.import_module(f"polymerid.cli.{name}")
        if isinstance(module.command, typer.Typer):
            app.add_typer(module.command, name=name)
        else:
            app.command(name, **getattr(module, "SETTINGS", {}))(module.command)
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    os.environ.update(ONE_BLAS_THREAD)
    try:
        build_app(arguments)(arguments, prog_name="polymerid")
    except (InputError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
    except MemoryError:
        typer.echo(f"Error: {OUT_OF_MEMORY}", err=True)
        sys.exit(1)
