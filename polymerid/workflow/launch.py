"""Around a run: the shell that jobs get, picking up after a kill, and why jobs failed."""

from __future__ import annotations

import fcntl
import os
import shlex
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakemake.io import IOFile

import polymerid

STATE = Path(".snakemake")


def shell_prefix(in_conda: bool, module: str = "polymerid.job") -> str:
    """Bash that defines `polymerid_job`, with this very package whatever is on the PATH."""
    python = shlex.quote(sys.executable)
    if in_conda:  # The environment holds the dependencies; the package comes through a link.
        link = STATE / "polymerid-source" / "polymerid"
        package = Path(polymerid.__file__).parent
        if link.resolve() != package.resolve():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(package)
        python = f"PYTHONPATH={shlex.quote(str(link.parent.absolute()))} python"
    prefix = f'set -euo pipefail; polymerid_job() {{ {python} -m {module} "$@"; }}; '
    return prefix.replace("{", "{{").replace("}", "}}")


def release_dead_locks() -> None:
    """Remove Snakemake's locks if the run that made them is gone.

    Each run holds a shared lock of the operating system's, which ends with its process however
    that ends. Whoever gets that lock alone knows that no other run is alive in this folder.
    """
    STATE.mkdir(exist_ok=True)
    held = os.open(STATE / "polymerid.lock", os.O_RDWR | os.O_CREAT, 0o666)  # Never closed.
    with suppress(OSError):  # Another run is alive, or the file system has no locks.
        fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(STATE / "locks", ignore_errors=True)
    with suppress(OSError):
        fcntl.flock(held, fcntl.LOCK_SH)


def remake_doubtful(workflow: Any, files: Iterable[str]) -> None:
    """Have Snakemake remake what a killed run left, and those `files` that it cannot vouch for.

    It takes a file with no record for up to date, whatever the settings were. That is the case for
    results that were copied, named by another path, or last written from another folder.
    """
    workflow.dag_settings.force_incomplete = True  # As --rerun-incomplete.
    for file in map(IOFile, files):
        if Path(file).exists():
            record = workflow.persistence.metadata(file)
            if record is None or record.endtime != Path(file).stat().st_mtime:
                workflow.dag.forcefiles.add(file)


def failure_causes(logs: str, since: float) -> str:
    """The last line of each log written `since` that ends in an error, under the log's name."""
    causes = []
    for log in sorted(Path(logs).rglob("*.log")):
        if log.stat().st_mtime >= since:
            last = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
            if last.startswith("Error: "):
                causes.append(f"{log}\n  {last}")
    return "\n".join(causes)
