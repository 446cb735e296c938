"""How particles are counted. It is kept beside the store, so that it can change without a run."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from polymerid.errors import InputError, unknown_name
from polymerid.io.names import simplify
from polymerid.storage.files import write_text

FILE = "counting.json"
SIZE_CLASSES = tuple(map(float, (2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)))

By = str | Iterable[str] | None
SizeClasses = str | float | Iterable[float] | None


class Counting(NamedTuple):
    """The columns to group by, and the lengths in µm at which one size class ends."""

    by: tuple[str, ...] = ()
    size_classes: tuple[float, ...] = SIZE_CLASSES

    @classmethod
    def saved(cls, folder: Path) -> Counting:
        """The settings with which a folder was last counted."""
        path = folder / FILE
        if not path.exists():
            return cls()
        try:
            stored = json.loads(path.read_bytes())
            return cls(tuple(map(str, stored["by"])), _limits(stored["size_classes"]))
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{path} cannot be used; correct or delete it. {error}") from None

    @classmethod
    def read(cls, folder: Path, groupable: Sequence[str]) -> Counting:
        """The `saved` settings, as far as they still apply."""
        return cls.saved(folder).limited_to(groupable)

    def limited_to(self, groupable: Sequence[str]) -> Counting:
        """Without the columns that a new sheet lacks."""
        return self._replace(by=tuple(name for name in self.by if name in groupable))

    def changed(self, by: By, size_classes: SizeClasses, groupable: Sequence[str]) -> Counting:
        """With what a user typed, where None keeps a setting. `groupable` are all the columns."""
        limits = self.size_classes if size_classes is None else _limits(size_classes)
        if by is None:
            return Counting(self.by, limits)
        typed = [by] if isinstance(by, str) else by
        names = [name for text in typed if text != "" for name in _columns(str(text), groupable)]
        return Counting(tuple(dict.fromkeys(names)), limits)

    def write(self, folder: Path) -> None:
        write_text(json.dumps(self._asdict(), ensure_ascii=False) + "\n", folder / FILE)

    @property
    def size_edges(self) -> tuple[float, ...]:
        return (0, *self.size_classes, math.inf)


def _columns(text: str, groupable: Sequence[str]) -> list[str]:
    """A heading may hold a comma itself, and may be typed without its unit."""
    if text in groupable:
        return [text]
    without_units = [re.sub(r"[(\[].*", "", name) for name in groupable]
    for spellings in (groupable, without_units):
        for name, spelling in zip(groupable, spellings, strict=True):
            if simplify(spelling) == simplify(text):
                return [name]
    if "," in text:
        return [
            name for part in text.split(",") if part.strip() for name in _columns(part, groupable)
        ]
    raise InputError(unknown_name("column to group by", text.strip(), groupable))


def _limits(typed: SizeClasses) -> tuple[float, ...]:
    parts = re.findall(r"[^\s,;]+", str(typed)) if isinstance(typed, str | float | int) else typed
    try:
        limits = [float(part) for part in (() if parts is None else parts)]
    except (ValueError, TypeError):
        limits = [math.nan]
    if limits != sorted(set(limits)) or not all(0 <= limit < math.inf for limit in limits):
        raise InputError(
            f"The size classes must be rising lengths in µm, such as 20,50,100, not {typed!r}."
        )
    return tuple(filter(None, limits)) or SIZE_CLASSES
