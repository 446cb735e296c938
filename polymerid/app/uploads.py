"""Receiving dropped files. The page first lists their names and sizes, and then sends their bytes.

So a bad name or too much data is refused before any of it is sent, and thousands of small files
share one request.
"""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Generator, Sequence
from pathlib import Path, PurePosixPath

from polymerid.app.errors import TooLargeError
from polymerid.app.workspace import SPECTRA, Workspace
from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.storage.folders import with_folders_around

SPARE_BYTES = 200 * limits.MB  # Kept free on the disk, for the results and the corrections.

_NAME_BYTES, _PATH_BYTES, _BLOCK_BYTES = 255, 700, 4096
_READ_WHOLE = {".spa", ".spg", ".srs", ".map", ".sp", ".fsm", ".spc", ".jws", ".xls", ".xlsx"}


class Upload:
    """Files on their way into a new survey's folder. They are hidden until all have come.

    Args:
        files: The path of each, with forward slashes, and its size.
        folders: Folders to make even if they are empty.
    """

    def __init__(
        self, workspace: Workspace, files: Sequence[tuple[str, int]], folders: Sequence[str]
    ) -> None:
        self.key, self.files = secrets.token_hex(8), files
        self._missing = set(range(len(files)))
        names = [name for name, _ in files]
        if not names:
            raise InputError("There are no files in what was chosen.")
        if len(names) + len(folders) > limits.ZIP_MEMBERS:
            raise TooLargeError(f"There are more than the limit of {limits.ZIP_MEMBERS:,} files.")
        for name in (*names, *folders):
            _check_name(name)
        needed = with_folders_around({*folders, *(name.rpartition("/")[0] for name in names)})
        if len({*names, *needed}) < len(names) + len(needed):
            raise InputError("Two files have the same name. Put them into different folders.")
        _check_sizes(files, workspace.make_folder())
        tops = {name.partition("/")[0] for name in (*names, *folders)}
        self._top = tops.pop() if len(tops) == 1 else ""
        self.survey = workspace.new_survey(PurePosixPath(self._top).stem)
        self._scratch = self.survey / ".partial-upload"
        try:
            for folder in ("", *sorted(needed)):
                (self._scratch / folder).mkdir(exist_ok=True)
        except OSError:
            self.discard()
            raise

    def size(self, places: range) -> int:
        if not (places and self._missing.issuperset(places)):
            raise InputError("These files were not listed, or have been sent already.")
        return sum(self.files[place][1] for place in places)

    def writer(self, places: range) -> Generator[None, bytes, None]:
        """Send it the bytes of these files, one file after another, in pieces of any size."""
        piece = memoryview(b"")
        for place in places:
            name, left = self.files[place]
            with (self._scratch / name).open("xb") as file:  # Never through a link, or over a file.
                while left:
                    piece = piece or memoryview((yield))
                    taken = file.write(piece[:left])
                    piece, left = piece[taken:], left - taken
            self._missing.remove(place)
        while not piece:
            piece = memoryview((yield))
        raise TooLargeError("More was sent than the files' sizes.")

    def finish(self) -> Path:
        """What to read: the one file or folder that was dropped, or the folder around several."""
        if self._missing:
            raise InputError(f"{self.files[min(self._missing)][0]} did not arrive whole.")
        return self._scratch.rename(self.survey / SPECTRA) / self._top

    def discard(self) -> None:
        shutil.rmtree(self.survey, ignore_errors=True)


def _check_name(name: str) -> None:
    parts = name.split("/")
    if {"", ".", ".."} & set(parts) or "\\" in name or "\0" in name:
        raise InputError(f"{name[:200]!r} is not the name of a file inside a folder. Rename it.")
    longest_part = max(len(os.fsencode(part)) for part in parts)
    if len(os.fsencode(name)) > _PATH_BYTES or longest_part > _NAME_BYTES:
        raise InputError(f"The name {name[:80]!r}... is too long. Rename it.")


def _check_sizes(files: Sequence[tuple[str, int]], folder: Path) -> None:
    for name, size in files:
        if size < 0:
            raise InputError(f"{name} has no size.")
        if size > limits.WHOLE_FILE_BYTES:
            is_whole = PurePosixPath(name).suffix.lower() in _READ_WHOLE
            limit = limits.WHOLE_FILE_BYTES if is_whole else limits.STREAMED_FILE_BYTES
            try:
                limits.check_size(size, limit, name)
            except InputError as error:
                raise TooLargeError(f"{error}.") from None
    needed = sum(size + _BLOCK_BYTES for _, size in files) + SPARE_BYTES
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise TooLargeError(
            f"The files need {needed / limits.GB:.1f} GB, and {free / limits.GB:.1f} GB are free "
            f"in {folder}. Choose their folder on this machine instead: it is read where it is."
        )
