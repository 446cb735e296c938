"""`polymerid data`: the public data sets."""

from typing import Annotated

import typer

from polymerid.datasets import registry

command = typer.Typer(help="Show and download the public data sets.", no_args_is_help=True)


@command.command("list")
def list_datasets() -> None:
    """Show each data set, and where its local copy is."""
    typer.echo(f"{'data set':24}{'files':>5}  local copy")
    for name, files in registry.sources().items():
        typer.echo(f"{name:24}{len(files):5}  {registry.find_local(name) or 'none'}")


@command.command()
def fetch(
    names: Annotated[list[str] | None, typer.Argument(help="Default: all of them.")] = None,
) -> None:
    """Download the data sets that are not here, and verify every checksum."""
    for name in names or registry.sources():
        typer.echo(f"{name}: {registry.locate(name)}")
