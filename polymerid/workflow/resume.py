"""Picking up after a killed run, and not trusting copied results.

Only this module goes beyond Snakemake's documented features, as none of them can do these things.
`--unlock` needs a run of its own, and a default profile with `--rerun-incomplete` is found only in
profiles/ beside the Snakefile, and only if the working folder has none.
"""

from __future__ import annotations

import fcntl
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakemake.io import IOFile

from polymerid.storage.outputs import is_as_written


def release_dead_locks() -> None:
    """Remove Snakemake's locks if the run that made them is gone.

    Each run holds a shared lock of the operating system's, which ends with its process however
    that ends. Whoever gets that lock alone knows that no other run is alive in this folder.
    """
    state = Path(".snakemake")
    state.mkdir(exist_ok=True)
    held = os.open(state / "polymerid.lock", os.O_RDWR | os.O_CREAT, 0o666)  # Never closed.
    with suppress(OSError):  # Another run is alive, or the file system has no locks.
        fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(state / "locks", ignore_errors=True)
    with suppress(OSError):
        fcntl.flock(held, fcntl.LOCK_SH)


def remake_doubtful(workflow: Any, results: list[str]) -> None:
    """Have Snakemake remake what a killed run left, and the `results` that it cannot vouch for.

    It takes a file with no record for up to date, whatever the settings were. That is the case for
    results that were copied, named by another path, or last written from another folder.
    """
    workflow.dag_settings.force_incomplete = True  # As --rerun-incomplete.
    for file in map(IOFile, results):
        if (path := Path(file)).exists():
            record = workflow.persistence.metadata(file)
            if not (record and record.endtime == path.stat().st_mtime and is_as_written(path)):
                workflow.dag.forcefiles.add(file)
