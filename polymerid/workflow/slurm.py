"""How the SLURM profile learns that a job has ended, which depends on the cluster."""

from __future__ import annotations

import re
import subprocess
import sys

import snakemake_executor_plugin_slurm as plugin

# The plugin waits 10 s longer after each check that finds no job ended, up to this.
LONGEST_WAIT = 180


def choose_status_command() -> str:
    """sacct if the cluster keeps accounts, as squeue forgets a job MinJobAge seconds after its end.

    The plugin waits for ever for a job that its command does not list.
    """
    if _output("sacct", "--clusters", "all", "--name", "polymerid") is not None:
        return "sacct"
    # If MinJobAge is low or 0, the plugin turns to sacct as long as that is installed, even if it
    # does not work. None of its settings prevents this.
    for module in (plugin, plugin.validation):
        module.is_query_tool_available = lambda name: name != "sacct"
    found = re.search(r"^MinJobAge\s*=\s*(\d+)", _output("scontrol", "show", "config") or "", re.M)
    # With a MinJobAge of 0, SLURM never forgets a job.
    if found and 0 < int(found[1]) <= LONGEST_WAIT:
        print(
            f"Warning: sacct does not work on this cluster, and its MinJobAge is {found[1]} s. "
            "Snakemake may miss the end of a long job, and wait for ever. "
            "Ask for SLURM's default, 300.",
            file=sys.stderr,
        )
    return "squeue"


def _output(*command: str) -> str | None:
    try:
        return subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return None
