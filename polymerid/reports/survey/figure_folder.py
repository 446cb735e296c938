"""The figures/ of a results folder: each figure is drawn when it changes, and none stays stale."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from polymerid.io.listing import FIGURE_STEM, FIGURES
from polymerid.storage.files import write_text
from polymerid.storage.outputs import is_as_written, make_room_in, withdraw

_RECORD = ".figures.json"
_SUFFIXES = (".pdf", ".png", ".csv")


class Notes(NamedTuple):
    """What stands over a figure: that it is simulated, and which part of a long one it is."""

    simulated: str = ""
    part: str = ""


class FigureData(NamedTuple):
    """A figure that is yet to be drawn.

    Attributes:
        stem: The name of its files.
        table: Its CSV. The first column, `figure`, names the figure that shows each row.
        arguments: All that it is drawn from, so that a change can be seen without drawing.
        request: For a spectrum that a user asked for, the particle and the reference.
    """

    stem: str
    table: pd.DataFrame
    arguments: dict[str, Any]
    request: Sequence[str] = ()


class FigureFolder:
    """Use it only while the results folder is locked.

    Attributes:
        notes: On the edited figures that were kept under another name.
    """

    def __init__(self, results_folder: Path, model_name: str) -> None:
        self.path, self.model_name = results_folder / FIGURES, model_name
        self.notes: list[str] = []
        # By stem: the digest, and then the request. Without this record, all is drawn anew.
        self._record: dict[str, list[str]] = {}
        with suppress(FileNotFoundError, ValueError):
            record = json.loads((self.path / _RECORD).read_bytes())
            self._record = {stem: record[stem] for stem in record if FIGURE_STEM.fullmatch(stem)}

    @property
    def requests(self) -> dict[str, list[str]]:
        """By stem, what users asked for, unless they have deleted it since."""
        return {
            stem: request
            for stem, (_, *request) in self._record.items()
            if request and any(path.exists() for path in self.files(stem))
        }

    def files(self, stem: str) -> list[Path]:
        return [self.path / (stem + suffix) for suffix in _SUFFIXES]

    def is_current(self, data: FigureData) -> bool:
        is_same = self._record.get(data.stem, [""])[0] == self._digest(data)
        return is_same and all(map(is_as_written, self.files(data.stem)))

    @contextmanager
    def replacing(self, data: FigureData) -> Iterator[None]:
        """Write a figure's files inside this. If it is cut short, the next run draws them again."""
        self._record[data.stem] = ["", *data.request]
        self._save_record()
        self.notes += make_room_in(self.path.parent, self.files(data.stem))
        yield
        self._record[data.stem] = [self._digest(data), *data.request]
        self._save_record()

    def keep_only(self, stems: Collection[str]) -> None:
        """Withdraw the other figures that polymerid wrote here. A user's own files stay."""
        written = sorted(self.path / record.stem[1:] for record in self.path.glob(".*.sha256"))
        stale = [
            path for path in written if FIGURE_STEM.fullmatch(path.stem) and path.stem not in stems
        ]
        self.notes += make_room_in(self.path.parent, stale)
        for path in stale:
            withdraw(path)
        self._record = {stem: entry for stem, entry in self._record.items() if stem in stems}
        if self._record:
            self._save_record()
        else:
            with suppress(OSError):
                (self.path / _RECORD).unlink(missing_ok=True)
                self.path.rmdir()

    def _digest(self, data: FigureData) -> str:
        digest = hashlib.sha256(_drawing_code())
        for value in (self.model_name, data.table, *data.arguments.values()):
            if isinstance(value, pd.DataFrame):
                digest.update(repr(list(value)).encode())
                value = pd.util.hash_pandas_object(value, index=False).to_numpy()
            digest.update(value.tobytes() if hasattr(value, "tobytes") else repr(value).encode())
        return digest.hexdigest()

    def _save_record(self) -> None:
        write_text(json.dumps(self._record), self.path / _RECORD)


def free_stem(kind: str, name: str, taken: Iterable[str]) -> str:
    """As "map-river-1" for river/1.hdr, with a number where that is taken in any letter case."""
    without_suffix = re.sub(r"\.[A-Za-z]\w{0,6}(?=#| over |$)", "", name)
    words = re.sub(r"[^A-Za-z0-9_]+", "-", without_suffix).strip("-")
    stem = f"{kind}-{words[-100:]}".rstrip("-")
    taken = {other.lower() for other in taken}
    free, number = stem, 1
    while free.lower() in taken:
        number += 1
        free = f"{stem}-{number}"
    return free


@cache
def _drawing_code() -> bytes:
    """A new release, or an edit to the style, draws every figure again."""
    here = Path(__file__).parent
    files = [*sorted(here.glob("*.py")), here.parent / "style.py"]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
