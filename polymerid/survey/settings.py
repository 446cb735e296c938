"""How particles are counted. It is kept beside the store, so that it can change without a run."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from polymerid.config import unknown_name
from polymerid.errors import InputError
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
    def of(cls, by: By, size_classes: SizeClasses, groupable: Sequence[str]) -> Counting:
        """From what a user typed. `groupable` are the columns that there are."""
        typed = [by] if isinstance(by, str) else by or ()
        names = (name for text in typed if text != "" for name in _columns(str(text), groupable))
        return cls(tuple(dict.fromkeys(names)), _limits(size_classes) or SIZE_CLASSES)

    @classmethod
    def read(
        cls, folder: Path, groupable: Sequence[str], by: By = None, size_classes: SizeClasses = None
    ) -> Counting:
        """As the folder was last counted, but for what is given."""
        given, path = cls.of(by, size_classes, groupable), folder / FILE
        if not path.exists() or (by is not None and size_classes is not None):
            return given
        try:
            stored = json.loads(path.read_bytes())
            # A new sheet may lack a column that the groups were made by.
            kept = [name for name in stored["by"] if name in groupable] if by is None else given.by
            limits = stored["size_classes"] if size_classes is None else size_classes
            return cls.of(kept, limits, groupable)
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{path} cannot be used; correct or delete it. {error}") from None

    def write(self, folder: Path) -> None:
        write_text(json.dumps(self._asdict(), ensure_ascii=False) + "\n", folder / FILE)

    @property
    def size_edges(self) -> tuple[float, ...]:
        return (0, *self.size_classes, math.inf)


def _columns(text: str, groupable: Sequence[str]) -> list[str]:
    """A heading may hold a comma itself, and may be typed without its unit."""
    if text in groupable:
        return [text]
    for spelled in (str, lambda name: re.sub(r"[(\[].*", "", name)):
        if found := [name for name in groupable if simplify(spelled(name)) == simplify(text)]:
            return found[:1]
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
    return tuple(filter(None, limits))
