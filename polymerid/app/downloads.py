"""The files of a results folder that can be downloaded. No other file of the machine can."""

from __future__ import annotations

import tempfile
import zipfile
from pathlib import Path
from typing import IO

from polymerid.storage.folders import Entry, is_hidden, walk

_FOLDERS = ("figures", "sheets")
_SUFFIXES = (".csv", ".html", ".json", ".md", ".txt", ".bib", ".pdf", ".png", ".svg", ".xlsx")


def downloads(folder: Path) -> dict[str, Path]:
    """The files by their relative names. A link is left out, as it may lead anywhere."""

    def is_entered(entry: Entry) -> bool:
        return entry.name.split("/")[0] in _FOLDERS and not Path(entry.path).is_symlink()

    return {
        entry.name: Path(entry.path)
        for entry in walk(folder, is_entered)
        if entry.kind == "file" and entry.name.endswith(_SUFFIXES)
        if not (is_hidden(entry.name) or Path(entry.path).is_symlink())
    }


def zipped(folder: Path) -> IO[bytes]:
    """A zip of all downloads, in a temporary file that is deleted when it is closed."""
    packed = tempfile.TemporaryFile()  # noqa: SIM115
    with zipfile.ZipFile(
        packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:
        for name, path in downloads(folder).items():
            archive.write(path, name)
    packed.seek(0)
    return packed
