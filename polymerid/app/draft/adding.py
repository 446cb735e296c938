"""Putting a further drop among the files of a survey that was dropped earlier."""

from __future__ import annotations

import filecmp
import shutil
from collections.abc import Container
from pathlib import Path

from polymerid.errors import InputError
from polymerid.io.listing import Listing
from polymerid.io.names import some_of
from polymerid.storage.folders import is_hidden, walk
from polymerid.survey.particles.table import Inventory
from polymerid.survey.samples.sheets import is_sample_sheet


def as_folder(path: Path, inventory: Inventory, folder: Path) -> None:
    """Copy a lone file, or a zip's content, into `folder`, where its samples keep their names."""
    if path.suffix.lower() != ".zip":
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, folder)
        return
    with Listing(path) as listing:
        content = Path(listing.folders[""], inventory.wrapper)
        shutil.copytree(content, folder, dirs_exist_ok=True)


def merge(dropped: Path, folder: Path, unreadable: Container[str]) -> list[str]:
    """Move all that was dropped, or nothing, and name what is new.

    Only a sheet or an unreadable file is replaced.
    """
    entries = [entry for entry in walk(dropped) if not is_hidden(entry.name)]
    moves, clashes = {}, []
    for entry in entries:
        target = folder / entry.name
        if not target.exists():
            moves[entry] = target
        elif target.is_dir() != (entry.kind == "folder"):
            clashes.append(entry.name)
        elif target.is_file() and not filecmp.cmp(entry.path, target, shallow=False):
            if entry.name in unreadable or is_sample_sheet(str(target)):
                moves[entry] = target
            else:
                clashes.append(entry.name)
    if clashes:
        raise InputError(
            "Nothing was added, as the survey has other files with these names: "
            f"{some_of(clashes)}. Rename them, or add them to another folder."
        )
    if not moves:
        raise InputError("The survey has all these files already.")
    new = [entry.name for entry, target in moves.items() if not target.exists()]
    for entry, target in moves.items():
        if entry.kind == "folder":
            target.mkdir()
        else:
            Path(entry.path).replace(target)
    return new


def take_out(names: Container[str], folder: Path) -> None:
    """Delete the copies that `merge` named. A folder stays if it has gained other files."""
    for entry in reversed([entry for entry in walk(folder) if entry.name in names]):
        path = Path(entry.path)
        if entry.kind == "file":
            path.unlink()
        elif entry.kind == "folder" and not any(path.iterdir()):
            path.rmdir()
