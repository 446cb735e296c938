"""How the SLURM profile learns that a job has ended, which depends on the cluster."""

from __future__ import annotations

import math
import re
import subprocess
import sys
from functools import cache
from typing import NamedTuple

import snakemake_executor_plugin_slurm as plugin

DEFAULT_MIN_JOB_AGE = 300
FIRST_WAIT = 10
# The plugin waits 10 s longer after each check that finds no job ended, up to this.
LONGEST_WAIT = 180


class StatusChecks(NamedTuple):
    command: str
    first_wait: int


@cache
def status_checks() -> StatusChecks:
    """sacct if the cluster keeps accounts, as squeue forgets a job MinJobAge seconds after its end.

    The plugin waits for ever for a job that its command does not list. And it turns from squeue to
    sacct, even without accounts, if MinJobAge is under three times the first wait.
    """
    if _output("sacct", "--clusters", "all", "--name", "polymerid") is not None:
        return StatusChecks("sacct", FIRST_WAIT)
    found = re.search(r"^MinJobAge\s*=\s*(\d+)", _output("scontrol", "show", "config") or "", re.M)
    age = int(found[1]) if found else DEFAULT_MIN_JOB_AGE
    if age == 0:
        # SLURM then never forgets a job. The plugin reads 0 as "at once" and would turn to sacct,
        # whatever the first wait. None of its settings prevents that, so it is told the true age.
        plugin.get_min_job_age = plugin.validation.get_min_job_age = lambda: math.inf
    if age == 0 or age > LONGEST_WAIT:
        return StatusChecks("squeue", FIRST_WAIT)
    print(
        f"Warning: sacct does not work on this cluster, and its MinJobAge is {age} s. Snakemake "
        "may miss the end of a long job, and wait for ever. "
        f"Ask for SLURM's default, {DEFAULT_MIN_JOB_AGE}.",
        file=sys.stderr,
    )
    return StatusChecks("squeue", max(1, min(FIRST_WAIT, age // 3)))


def _output(*command: str) -> str | None:
    try:
        return subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return None
