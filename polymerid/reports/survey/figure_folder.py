"""The figures/ of a results folder: each figure is drawn when it changes, and none stays stale."""

from __future__ import annotations

import hashlib
import json
import re
import warnings
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from polymerid.io.listing import FIGURE_STEM, FIGURES
from polymerid.reports.survey.cores import on_all_cores
from polymerid.storage.files import write_text
from polymerid.storage.outputs import is_as_written, make_room_in, withdraw

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RECORD = ".figures.json"
_SUFFIXES = (".pdf", ".png", ".csv")
_AT_ONCE = 16  # The pixels of so many maps are held in memory.


class Exhibit(NamedTuple):
    """A figure that is yet to be drawn.

    Attributes:
        stem: The name of its files.
        table: Its CSV. The first column, `figure`, names the figure that shows each row.
        draw: Is given all that it needs by keyword, so that a change can be seen without drawing.
        asked: For a figure that a user asked for, the arguments with which to make it again.
    """

    stem: str
    table: pd.DataFrame
    draw: partial[Figure]
    asked: Sequence[str] = ()


class FigureFolder:
    """Use it only while the results folder is locked.

    Attributes:
        notes: On the edited figures that were kept under another name.
    """

    def __init__(self, results_folder: Path, model_name: str) -> None:
        self.path, self.notes = results_folder / FIGURES, list[str]()
        self._model_name = model_name
        # By stem: the digest, and then `asked`. Without this record, all is drawn anew.
        self._record: dict[str, list[str]] = {}
        with suppress(FileNotFoundError, ValueError):
            record = json.loads((self.path / _RECORD).read_bytes())
            self._record = {stem: record[stem] for stem in record if FIGURE_STEM.fullmatch(stem)}

    @property
    def asked(self) -> dict[str, list[str]]:
        """By stem, what users asked for, unless they have deleted it since."""
        return {
            stem: asked
            for stem, (_, *asked) in self._record.items()
            if asked and any(path.exists() for path in self.files(stem))
        }

    def files(self, stem: str) -> list[Path]:
        return [self.path / (stem + suffix) for suffix in _SUFFIXES]

    def is_current(self, exhibit: Exhibit) -> bool:
        is_same = self._record.get(exhibit.stem, [""])[0] == self._digest(exhibit)
        return is_same and all(map(is_as_written, self.files(exhibit.stem)))

    def draw(self, exhibits: Iterable[Exhibit]) -> list[str]:
        """Draw those that have changed, and give the stems of all."""
        stems, waiting = list[str](), iter(exhibits)
        while batch := list(islice(waiting, _AT_ONCE)):
            stems += [it.stem for it in batch]
            if changed := [it for it in batch if not self.is_current(it)]:
                # In case of a kill between a figure's files, it is first noted as not drawn.
                self._note({it.stem: ["", *it.asked] for it in changed})
                self._make_room([path for it in changed for path in self.files(it.stem)])
                on_all_cores(self._save, changed)
                self._note({it.stem: [self._digest(it), *it.asked] for it in changed})
        return stems

    def keep_only(self, stems: Collection[str]) -> None:
        """Withdraw the other figures that polymerid wrote here. A user's own files stay."""
        written = (Path(record.stem[1:]) for record in self.path.glob(".*.sha256"))
        ours = (it for it in written if FIGURE_STEM.fullmatch(it.stem) and it.stem not in stems)
        self._make_room(stale := sorted(self.path / name for name in ours))
        for path in stale:
            withdraw(path)
        self._record = {stem: it for stem, it in self._record.items() if stem in stems}
        if self._record:
            write_text(json.dumps(self._record), self.path / _RECORD)
        else:
            with suppress(OSError):
                (self.path / _RECORD).unlink(missing_ok=True)
                self.path.rmdir()

    def _digest(self, exhibit: Exhibit) -> str:
        digest = hashlib.sha256(_drawing_code())
        for value in (self._model_name, exhibit.table, *exhibit.draw.keywords.values()):
            if isinstance(value, pd.DataFrame):
                digest.update(repr(list(value)).encode())
                value = pd.util.hash_pandas_object(value, index=False).to_numpy()
            digest.update(value.tobytes() if hasattr(value, "tobytes") else repr(value).encode())
        return digest.hexdigest()

    def _save(self, exhibit: Exhibit) -> None:
        from polymerid.reports.style import applied, save_figure

        with applied(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # The CSV has the whole name.
            table = exhibit.table.assign(model=self._model_name)
            save_figure(exhibit.draw(), table, self.path / exhibit.stem)

    def _note(self, entries: dict[str, list[str]]) -> None:
        self._record |= entries
        write_text(json.dumps(self._record), self.path / _RECORD)

    def _make_room(self, paths: list[Path]) -> None:
        self.notes += make_room_in(self.path.parent, paths)


def free_stem(kind: str, name: str, taken: Iterable[str]) -> str:
    """As "map-river-1" for river/1.hdr, with a number where that is taken in any letter case."""
    words = re.sub(r"\.[A-Za-z]\w{0,6}(?=#| over |$)", "", name)
    stem = f"{kind}-{re.sub(r'[^A-Za-z0-9_]+', '-', words).strip('-')[-100:]}".rstrip("-")
    taken, free, number = {it.lower() for it in taken}, stem, 1
    while free.lower() in taken:
        free = f"{stem}-{(number := number + 1)}"
    return free


@cache
def _drawing_code() -> bytes:
    """A new release, or an edit to the style, draws every figure again."""
    here = Path(__file__).parent
    files = [*sorted(here.glob("*.py")), here.parent / "style.py"]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
