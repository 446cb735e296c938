"""The working folder: a folder for each survey, and the laboratory's models. Nothing is replaced.

```text
2026-05-04 harbour/spectra/    what was uploaded
2026-05-04 harbour/2026-05-04 harbour results/
models/laboratory-1.model
```
"""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime
from itertools import count
from pathlib import Path

from polymerid.io.names import natural_order
from polymerid.storage.files import locked
from polymerid.survey import store

SPECTRA = "spectra"

_PRIVATE = 0o700


def results_of(survey: Path) -> Path:
    """A survey's results folder. The report and a taught model take their names from it."""
    return survey / f"{survey.name} results"


def unused_path(folder: Path, stem: str, suffix: str, first: int = 1) -> Path:
    """The first of stem-1, stem-2 and so on that the folder does not hold."""
    paths = (folder / f"{stem}-{number}{suffix}" for number in count(first))
    return next(path for path in paths if not path.exists())


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().absolute()

    def make_folder(self, name: str = "") -> Path:
        """The working folder or one in it, which only its owner can open if it is new."""
        self.folder.mkdir(_PRIVATE, parents=True, exist_ok=True)
        (self.folder / name).mkdir(_PRIVATE, exist_ok=True)
        return self.folder / name

    def new_survey(self, name: str) -> Path:
        plain = re.sub(r"[^\w-]+", " ", name)[:40].strip() or "survey"
        for number in count(1):
            suffix = f" {number}" if number > 1 else ""
            path = self.make_folder() / f"{date.today()} {plain}{suffix}"
            with suppress(FileExistsError):
                path.mkdir(_PRIVATE)
                break
        return path

    def earlier_results(self) -> list[dict[str, str]]:
        """The newest first."""
        stores = self.folder.glob(f"*/* results/{store.FILE}")
        found = [(path.stat().st_mtime, path) for path in stores]
        return [
            {
                "name": path.parent.parent.name,
                "folder": str(path.parent),
                "identified": f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}",
            }
            for time, path in sorted(found, reverse=True)
        ]

    def models(self) -> list[Path]:
        """The laboratory's own, the newest first."""
        found = self.folder.glob("models/[!.]*.model")
        return sorted(
            found, key=lambda path: (path.stat().st_mtime, natural_order(path.name)), reverse=True
        )

    def adopt(self, model: Path) -> Path:
        """Make a file the newest of the laboratory's models."""
        folder = self.make_folder("models")
        with locked(folder):
            return model.rename(unused_path(folder, "laboratory", ".model", len(self.models()) + 1))
