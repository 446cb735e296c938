"""`polymerid run`: the packaged workflow, in the current folder."""

import os
import sys
from pathlib import Path

import typer

from polymerid.config import workflow_folder

SETTINGS = {
    "context_settings": {"allow_extra_args": True, "ignore_unknown_options": True},
    "options_metavar": "[SNAKEMAKE'S ARGUMENTS]",
}


def command(context: typer.Context) -> None:
    """Run the workflow here, with Snakemake's arguments: polymerid run --cores 2 study

    The shipped cluster profile is `--profile workflow/profiles/slurm`, in any folder.
    """
    folder = workflow_folder()
    arguments = [
        str(folder / argument)
        if argument.startswith("workflow/profiles/") and not Path(argument).exists()
        else argument
        for argument in context.args
    ]
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(folder / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *arguments])
