"""The one rule for what an output may replace, so that no file of a user's is lost."""

from __future__ import annotations

import gzip
import os
import re
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import NamedTuple

from polymerid.errors import InputError
from polymerid.storage.files import record_of, sha256
from polymerid.storage.folders import visible

Inputs = Iterable[str | Path | None]

_HEAD_BYTES = 1 << 16


class Kind(NamedTuple):
    """A kind of file that a command writes: what to call it, and how to tell one."""

    name: str
    includes: Callable[[Path], bool]
    suffixes: tuple[str, ...] = ("",)


def starts_like(pattern: bytes) -> Callable[[str | Path], bool]:
    """A test of whether a file, which may be gzipped, starts as `pattern` says."""

    def test(path: str | Path) -> bool:
        try:
            with (gzip.open if str(path).lower().endswith(".gz") else open)(path, "rb") as file:
                return bool(re.match(pattern, file.read(_HEAD_BYTES), re.DOTALL))
        except (OSError, EOFError):
            return False

    return test


def check_output(path: Path, kind: Kind, inputs: Inputs = ()) -> None:
    """Refuse, before any work is done, an output that is an input or a file of another kind."""
    if not path.name.lower().endswith(kind.suffixes):
        raise InputError(f"{path}: the output must end in {' or '.join(kind.suffixes)}.")
    if not path.exists():
        return
    refuse_inputs([path], inputs)
    if not (path.is_file() and (kind.includes(path) or not path.stat().st_size)):
        raise InputError(
            f"{path} is already there, is not {kind.name}, and would be overwritten. "
            "Choose another name, or move it."
        )


def refuse_inputs(outputs: Iterable[Path], inputs: Inputs) -> None:
    if path := first_input(outputs, inputs):
        raise InputError(f"{path} is an input, and would be overwritten. Choose another name.")


def first_input(outputs: Iterable[Path], inputs: Inputs) -> Path | None:
    """The first output that is one of these files, or is in these folders, under any name."""
    existing = {_identity(path): path for path in outputs if path.is_file()}
    if not existing:
        return None
    sources = (os.path.expanduser(source) for source in inputs if source)  # noqa: PTH111
    files = (entry.path for source in sources for entry in visible(source) if entry.kind == "file")
    return next(filter(None, (existing.get(_identity(file)) for file in files)), None)


def make_room(paths: Iterable[str | Path]) -> list[str]:
    """Move aside each of these results that is not as polymerid wrote it, and say so in notes.

    From here on, `files.atomic_path` keeps a record of what it writes at these paths.
    """
    notes = []
    for path in map(Path, paths):
        record = record_of(path)
        if path.exists() and not is_as_written(path):
            names = (path.with_stem(f"{path.stem}.kept-{number}") for number in count(1))
            kept = path.rename(next(name for name in names if not name.exists()))
            why = "was edited" if _recorded(path) else "is not on record as written by polymerid"
            notes.append(f"{path} {why}, so it was kept as {kept.name}.")
        if not record.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            record.touch()
    return notes


def is_as_written(path: Path) -> bool:
    return path.is_file() and sha256(path) in _recorded(path)


def make_room_in(folder: Path, paths: list[Path]) -> list[str]:
    """`make_room`, with notes whose paths start from a results folder."""
    return [note.removeprefix(f"{folder}/") for note in make_room(paths)]


def withdraw(path: Path) -> None:
    """Remove a result and its record. Call `make_room` first, which moves an edited one aside."""
    path.unlink(missing_ok=True)
    record_of(path).unlink(missing_ok=True)


def name_before_moving(name: str) -> str:
    """The name of a file before `make_room` moved it: counts.csv for counts.kept-1.csv."""
    return re.sub(r"\.kept-\d+(?=\.\w+$)", "", name)


def _recorded(path: Path) -> list[str]:
    record = record_of(path)
    return record.read_text(errors="replace").split() if record.exists() else []


def _identity(path: str | Path) -> tuple[int, int]:
    status = os.stat(path)  # noqa: PTH116 (a Path is slow to make)
    return status.st_dev, status.st_ino
