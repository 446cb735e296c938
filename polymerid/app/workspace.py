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
    """It has the survey's name, since the report and a taught model go by this folder's."""
    return survey / f"{survey.name} results"


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().absolute()

    def made(self, name: str = "") -> Path:
        """The working folder or one in it, which only its owner can open if it is new."""
        self.folder.mkdir(_PRIVATE, parents=True, exist_ok=True)
        (self.folder / name).mkdir(_PRIVATE, exist_ok=True)
        return self.folder / name

    def new_survey(self, name: str) -> Path:
        plain = re.sub(r"[^\w-]+", " ", name)[:40].strip() or "survey"
        for number in count(1):
            path = self.made() / f"{date.today()} {plain}{f' {number}' * (number > 1)}"
            with suppress(FileExistsError):
                path.mkdir(_PRIVATE)
                break
        return path

    def earlier_results(self) -> list[dict[str, str]]:
        """The newest first."""
        found = [(it.stat().st_mtime, it) for it in self.folder.glob(f"*/* results/{store.FILE}")]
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
        order = {it: (it.stat().st_mtime, natural_order(it.name)) for it in found}
        return sorted(order, key=order.__getitem__, reverse=True)

    def adopt(self, model: Path) -> Path:
        """Make a file the newest of the laboratory's models."""
        with locked(folder := self.made("models")):
            names = (
                folder / f"laboratory-{number}.model" for number in count(len(self.models()) + 1)
            )
            return model.rename(next(it for it in names if not it.exists()))
