"""What was typed and chosen for a survey. It is kept in a hidden file of its results folder."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from polymerid.app.draft.table import Edits
from polymerid.app.settings import Settings
from polymerid.app.workspace import DRAFT
from polymerid.errors import InputError
from polymerid.storage.files import write_text
from polymerid.survey.arguments import absolute, relative
from polymerid.survey.samples.sheets import Sheets

_PATHS = ("paths", "sheets")


@dataclass(frozen=True)
class Choices:
    """Whatever is None or absent here is as the results have it, if there are any yet.

    Attributes:
        paths: The files and folders of spectra.
        sheets: The user's own, under the typed cells. Without results, None takes the folder's.
        undoable: The earlier edits, the latest last, each with the words for what came after it.
        known: The checksums of the sheets that the results had or were given at each count from
            here. Results with other sheets were counted elsewhere, and these choices are void.
    """

    paths: list[Path] | None = None
    sheets: list[Path] | None = None
    settings: Settings = field(default_factory=dict)
    edits: Edits = field(default_factory=Edits)
    undoable: list[tuple[str, Edits]] = field(default_factory=list)
    known: list[list[str]] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path) -> Choices:
        if not (folder / DRAFT).exists():
            return cls()
        try:
            stored: dict[str, Any] = json.loads((folder / DRAFT).read_bytes())
            for name in _PATHS:
                stored[name] = stored[name] and [absolute(path, folder) for path in stored[name]]
            stored["undoable"] = [(words, Edits(**edits)) for words, edits in stored["undoable"]]
            stored["edits"] = Edits(**stored["edits"])
            return cls(**stored)
        except (ValueError, TypeError, KeyError):
            raise InputError(
                f"{folder / DRAFT}, which holds the typed table, is damaged."
            ) from None

    def hold_for(self, counted: Sheets) -> bool:
        """Whether they still describe results that were counted with these sheets."""
        is_known = not self.known or [sheet.checksum for sheet in counted.sheets] in self.known
        return is_known and all(path.exists() for path in self.sheets or ())

    def after_counting(self) -> Choices:
        """The results now say what was read, and how. Undo must not delete files that they hold."""
        undoable = [step for step in self.undoable if step[1].files == self.edits.files]
        return replace(self, paths=None, settings={}, undoable=undoable)

    def write(self, folder: Path) -> None:
        stored = asdict(self)
        for name in _PATHS:
            stored[name] = stored[name] and [relative(path, folder) for path in stored[name]]
        write_text(json.dumps(stored), folder / DRAFT)
