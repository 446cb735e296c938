"""The working folder: a folder for each survey, and the laboratory's models. Nothing is replaced.

```text
2026-05-04 harbour/spectra/    what was uploaded
2026-05-04 harbour/2026-05-04 harbour results/
models/laboratory-1.model
```
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import count
from pathlib import Path
from typing import Any

from polymerid.survey import store

SPECTRA = "spectra"
UNPACKED = "all spectra"  # In its place, once files have been added to a zip or a lone file.
DRAFT = ".draft.json"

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
        self.folder = folder.expanduser().resolve()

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

    def survey_of(self, spectra: Sequence[Path]) -> Path | None:
        """The survey's folder, if these are its copies in the working folder."""
        around = spectra[0].parents if len(spectra) == 1 else ()
        surveys = (outer for outer in around if outer.parent == self.folder)
        return next((survey for survey in surveys if results_of(survey).exists()), None)

    def uncounted(self) -> list[Path]:
        """The results folders that hold only a draft so far."""
        drafts = self.folder.glob(f"*/* results/{DRAFT}")
        return [path.parent for path in drafts if not path.with_name(store.FILE).exists()]

    def surveys(self) -> list[dict[str, Any]]:
        """The newest first."""
        files = [folder / DRAFT for folder in self.uncounted()]
        files += self.folder.glob(f"*/* results/{store.FILE}")
        return [
            {
                "name": path.parent.parent.name,
                "folder": str(path.parent),
                "time": f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}",
                "is_counted": path.name == store.FILE,
            }
            for time, path in sorted(((path.stat().st_mtime, path) for path in files), reverse=True)
        ]
