"""Around a run: the shell that jobs get, and what to tell the user at the end."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path

import polymerid
from polymerid.storage.outputs import name_before_moving

# Keeps freed memory in the process: else each of a job's temporary arrays is paged in afresh.
_KEEP_HEAP = f"MALLOC_TOP_PAD_={32 << 20} MALLOC_MMAP_THRESHOLD_={32 << 20}"


def shell_prefix(in_conda: bool) -> str:
    """Bash that defines `polymerid_job`, with this very package whatever is on the PATH."""
    python = shlex.quote(sys.executable)
    if in_conda:  # The environment holds the dependencies; the package comes through a link.
        link = Path(".snakemake/polymerid-source/polymerid")
        package = Path(polymerid.__file__).parent
        if link.resolve() != package.resolve():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(package)
        python = f"PYTHONPATH={shlex.quote(str(link.parent.absolute()))} python"
    prefix = (
        f'set -euo pipefail; polymerid_job() {{ {_KEEP_HEAP} {python} -m polymerid.job "$@"; }}; '
    )
    return prefix.replace("{", "{{").replace("}", "}}")


def moved_aside(results: str) -> set[Path]:
    """The files that this run or an earlier one has moved out of a result's way."""
    return {path for path in Path(results).rglob("*") if name_before_moving(path.name) != path.name}


def notes_on_moved(paths: set[Path]) -> list[str]:
    return [
        f"{path.with_name(name_before_moving(path.name))} was not as polymerid wrote it, "
        f"so it was kept as {path.name}."
        for path in sorted(paths)
    ]


def failure_causes(logs: str, since: float) -> str:
    """The last line of each log written `since` that ends in an error, under the log's name."""
    causes = []
    for log in sorted(Path(logs).rglob("*.log")):
        if log.stat().st_mtime >= since:
            last = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
            if last.startswith("Error: "):
                causes.append(f"{log}\n  {last}")
    return "\n".join(causes)
