"""The files of a results folder that can be downloaded. No other file of the machine can."""

from __future__ import annotations

import tempfile
import zipfile
from pathlib import Path
from typing import IO

from polymerid.storage.folders import is_hidden, walk

_FOLDERS = ("figures", "sheets")
_SUFFIXES = (".csv", ".html", ".json", ".md", ".txt", ".bib", ".pdf", ".png", ".svg", ".xlsx")


def downloads(folder: Path) -> dict[str, Path]:
    """By their names. A link is left out, as it may lead anywhere."""
    entries = walk(
        folder, lambda it: it.name.split("/")[0] in _FOLDERS and not Path(it.path).is_symlink()
    )
    return {
        it.name: Path(it.path)
        for it in entries
        if it.kind == "file" and it.name.endswith(_SUFFIXES)
        if not (is_hidden(it.name) or Path(it.path).is_symlink())
    }


def zipped(folder: Path) -> IO[bytes]:
    """All of them, in a file that is gone once it is closed."""
    packed = tempfile.TemporaryFile()  # noqa: SIM115
    with zipfile.ZipFile(
        packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:
        for name, path in downloads(folder).items():
            archive.write(path, name)
    packed.seek(0)
    return packed
