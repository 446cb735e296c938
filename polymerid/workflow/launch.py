"""Around a run: the shell that jobs get, and what to tell the user at the end."""

from __future__ import annotations

import shlex
import sys
import time
from pathlib import Path

import polymerid
from polymerid.storage.outputs import make_room, name_before_moving

# These keep freed memory in the process. Otherwise each temporary array is paged in afresh.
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


class Run:
    """What one run is to make and to say. The target rules fill it in while Snakemake plans.

    Attributes:
        guarded: the results for the user that the run needs.
        notes: the closing message's paragraphs, by their topics.
        pages: the reports that the run is to make.
    """

    def __init__(self, results: str) -> None:
        self.guarded: set[str] = set()
        self.notes: dict[str, str] = {}
        self.pages: set[str] = set()
        self._results = Path(results)
        self._started = time.time()
        self._moved_earlier: set[Path] = set()

    def move_edited_aside(self) -> list[str]:
        """Save edited results from Snakemake, which deletes a job's outputs. Returns notes."""
        self._moved_earlier = self._moved_aside()
        return make_room(sorted(self.guarded))

    def success_message(self, logs: list[str], answer: list[str]) -> str:
        notes = [self.notes[topic] for topic in sorted(self.notes, reverse=True)]
        return self._closing_message(logs, [*notes, *answer])

    def failure_message(self, logs: list[str]) -> str:
        """It quotes the last line of each of this run's logs that ends in an error."""
        causes = []
        for log in sorted((self._results / "logs").rglob("*.log")):
            if log.stat().st_mtime >= self._started:
                last = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
                if last.startswith("Error: "):
                    causes.append(f"{log}\n  {last}")
        return self._closing_message(logs, causes)

    def _closing_message(self, logs: list[str], lines: list[str]) -> str:
        """It lists every file that was moved aside, at the start or by a job such as `identify`."""
        moved = [
            f"{path.with_name(name_before_moving(path.name))} was not as polymerid wrote it, "
            f"so it was kept as {path.name}."
            for path in sorted(self._moved_aside() - self._moved_earlier)
        ]
        return "\n".join(["", *(f"The full log is in {log}" for log in logs), *moved, *lines])

    def _moved_aside(self) -> set[Path]:
        paths = self._results.rglob("*")
        return {path for path in paths if name_before_moving(path.name) != path.name}
