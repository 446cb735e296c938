"""The folders of a survey, without those that say only how its spectra are kept."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cache
from itertools import chain
from posixpath import basename, dirname, join, splitext

from polymerid.io.names import endings, name_key
from polymerid.storage.folders import folders_around, with_folders_around
from polymerid.survey.particles.table import Inventory
from polymerid.survey.samples.names import has_blank_word, is_format_folder


class FolderTree:
    """Its `plain` folders are the ones that can be samples: river for river.zip/river/csv.

    Args:
        files: Those that hold spectra.
        listed: The `name_key`s of the sheet's samples, which are never taken for formats.

    Attributes:
        failed: The folder of each refused file. A zip that could not be opened is its own.
        filled: The folders that hold spectra or refused files themselves.
    """

    def __init__(
        self, inventory: Inventory, files: Iterable[str], listed: Container[str] = ()
    ) -> None:
        self.inventory, self.top, self._listed = inventory, inventory.top, listed
        self.plain, self.unpacked = cache(self._plain), cache(self._unpacked)
        folders = set(inventory.folders)
        self.failed = {
            file: file if file in folders or file.lower().endswith(".zip") else dirname(file)
            for file, _ in inventory.refused
        }
        self.filled = set(self.failed.values())
        self._endings = {self.unpacked(folder): "" for folder in self.filled}
        for file in files:
            folder = dirname(file)
            self.filled.add(folder)
            self._endings[self.unpacked(folder)] = file.rpartition(".")[2].lower()
        self._subfolders = defaultdict(list)
        for folder in with_folders_around(self._endings):
            if not has_blank_word(basename(folder)):
                self._subfolders[dirname(folder)].append(folder)

    def says_format(self, folder: str) -> bool:
        return is_format_folder(basename(folder), self._endings.get(self.unpacked(folder), ""))

    def names_of(self, file: str) -> list[str]:
        """The `name_key`s by which a sheet may mean this very file, the longest first."""
        path = name_key(join(self.top, file.removeprefix(self.inventory.wrapper)))
        return [*endings(path), *endings(splitext(path)[0])]

    def listed_name(self, file: str, keys: Container[str]) -> str | None:
        """Which of a sheet's `name_key`s means a file: by its name, or else by a folder's."""
        path = name_key(join(self.top, self.plain(dirname(file))))
        around = (name for folder in folders_around(path) for name in endings(folder))
        return next((name for name in chain(self.names_of(file), around) if name in keys), None)

    def _unpacked(self, folder: str) -> str:
        """A folder's path had its zips been unpacked: river.zip/river is just river."""
        parts, in_zip = [self.top], False
        for part in filter(None, f"{folder}/".removeprefix(self.inventory.wrapper).split("/")):
            name = re.sub(r"(?i)\.zip$", "", part)
            if not (in_zip or name != part) or name_key(name) != name_key(parts[-1]):
                parts.append(name)
            in_zip = name != part
        return "/".join(parts[1:])

    def _plain(self, folder: str) -> str:
        """Drop folders such as "csv" from the end, unless one stands among samples as a sample."""
        folder = self.unpacked(folder)
        while self.says_format(folder) and name_key(basename(folder)) not in self._listed:
            beside = self._subfolders[dirname(folder)]
            only_formats = all(map(self.says_format, beside)) and ("/" in folder or beside[1:])
            if not (only_formats or dirname(folder) in self._endings):
                break
            folder = dirname(folder)
        return folder
