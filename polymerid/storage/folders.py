"""The one walk through a folder and its subfolders."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple


class Entry(NamedTuple):
    """Something under the folder that is walked.

    Attributes:
        path: Where it is.
        name: Its path from that folder, with forward slashes.
        kind: A "link" leads to a folder that the walk also reaches by another name.
        fault: Why a "broken" entry cannot be opened.
    """

    path: str
    name: str
    kind: Literal["file", "folder", "link", "broken"]
    fault: str = ""


def walk(root: str | Path, enter: Callable[[Entry], bool] = lambda folder: True) -> Iterator[Entry]:
    """Everything under `root`, in order of name. Links are followed, but to each folder once."""
    top = Path(root).resolve()
    seen: set[Path] = set()

    def entries_in(folder: Entry) -> Iterator[Entry]:
        try:
            with os.scandir(folder.path) as listed:
                found = sorted(listed, key=lambda item: item.name)
        except OSError as error:
            yield folder._replace(kind="broken", fault=str(error.strerror).lower())
            return
        prefix = folder.name and f"{folder.name}/"
        for item in found:
            entry = Entry(item.path, prefix + item.name, "file")
            is_link = item.is_symlink()
            if (is_link and not Path(item.path).exists()) or not (item.is_file() or item.is_dir()):
                yield entry._replace(
                    kind="broken", fault="it is a broken link or not a regular file"
                )
            elif item.is_file():
                yield entry
            else:
                real, inner = Path(item.path).resolve(), entry._replace(kind="folder")
                if real in seen or (is_link and in_reach(real)):
                    yield entry._replace(kind="link")
                elif enter(inner):
                    seen.add(real)
                    yield inner
                    yield from entries_in(inner)

    def in_reach(target: Path) -> bool:
        """Whether the walk reaches a link's target without the link, or the target holds `root`."""
        if target.is_relative_to(top):
            return not any(map(is_hidden, target.relative_to(top).parts))
        return top.is_relative_to(target)

    return entries_in(Entry(str(root), "", "folder"))


def visible(root: str | Path) -> Iterator[Entry]:
    """The files and folders under `root` that are not hidden. If it is a file, just that."""
    if Path(root).is_file():
        return iter([Entry(str(root), "", "file")])
    entries = walk(root, lambda folder: not is_hidden(folder.name))
    kinds = "file", "folder"
    return (entry for entry in entries if entry.kind in kinds and not is_hidden(entry.name))


def visible_files(root: str | Path) -> list[Path]:
    return [Path(entry.path) for entry in visible(root) if entry.kind == "file"]


def is_hidden(name: str) -> bool:
    """Whether a relative path starts with or passes through something that users do not see."""
    return name.startswith((".", "__MACOSX")) or "/." in name or "/__MACOSX" in name


def folders_around(folder: str) -> list[str]:
    """a/b/c, a/b and a."""
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:end]) for end in range(len(parts), 0, -1)]


def with_folders_around(folders: Iterable[str]) -> set[str]:
    return {outer for folder in folders for outer in folders_around(folder)}


def is_within(folder: str, outer: str) -> bool:
    """Whether a relative path is `outer` or lies in it. The top folder is ""."""
    return not outer or f"{folder}/".startswith(f"{outer}/")
