"""Picking up after a killed run, and not trusting copied results.

This module goes beyond Snakemake's documented features, because those cannot do it: `--unlock`
needs a run of its own, and a user's profile would replace ours if that set `--rerun-incomplete`.
"""

from __future__ import annotations

import atexit
import fcntl
import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakemake.io import IOFile

from polymerid.storage.outputs import is_as_written

LOCKS = Path(".snakemake/locks")


def release_dead_locks() -> str | None:
    """Remove Snakemake's locks if this host made them and their run is gone.

    Snakemake's locks do not say whose they are, so each run leaves a file HOST.PID.run among them
    until it exits. It also holds a shared `flock`, which ends with its process however that ends.
    Getting that lock alone proves that no run is alive on this host. It proves nothing of other
    hosts, since a network file system may keep each node's locks to itself.

    Returns:
        What to tell the user, if another host may hold locks.
    """
    LOCKS.parent.mkdir(exist_ok=True)
    this_host, files = socket.gethostname(), list(LOCKS.glob("*"))
    hosts = {file.name.rsplit(".", 2)[0] for file in files if file.suffix == ".run"}
    held = os.open(LOCKS.with_name("polymerid.lock"), os.O_RDWR | os.O_CREAT, 0o666)  # Not closed.
    if hosts == {this_host}:
        with suppress(OSError):  # Another run is alive, or the file system has no locks.
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for file in files:
                file.unlink(missing_ok=True)
    with suppress(OSError):
        fcntl.flock(held, fcntl.LOCK_SH)
    mark = LOCKS.absolute() / f"{this_host}.{os.getpid()}.run"
    LOCKS.mkdir(exist_ok=True)
    mark.touch()
    atexit.register(mark.unlink, missing_ok=True)

    others = ", ".join(sorted(hosts - {this_host}))
    if others and any(file.suffix == ".lock" for file in files):
        return (
            f"A run on {others} has locked files in this folder, and may still be running. "
            "If you are sure that it has ended, type `polymerid run --unlock` here, and run again."
        )
    return None


def remake_doubtful(workflow: Any, results: list[str]) -> None:
    """Have Snakemake remake what a killed run left, and the `results` that it cannot vouch for.

    It takes a file with no record for up to date, whatever the settings were. That is the case for
    results that were copied, named by another path, or last written from another folder.
    """
    workflow.dag_settings.force_incomplete = True  # As --rerun-incomplete.
    for file in map(IOFile, results):
        path = Path(file)
        if path.exists():
            record = workflow.persistence.metadata(file)
            if not (record and record.endtime == path.stat().st_mtime and is_as_written(path)):
                workflow.dag.forcefiles.add(file)
