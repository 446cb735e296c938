"""The libraries that the config names, and the simulated one that stands in for the default."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from polymerid.config import Config
from polymerid.datasets import registry
from polymerid.datasets.checksums import library_checksum
from polymerid.datasets.names import LIBRARIES, PUBLISHED, SIMULATED, BuiltIn, library_name, resolve
from polymerid.errors import DataUnavailableError, InputError, unknown_name
from polymerid.storage.folders import visible_files
from polymerid.workflow.calls import unpacked_megabytes

DEFAULT = BuiltIn("primpke2018")
# Folders that the workflow itself keeps under the results folder.
RESERVED_NAMES = ("benchmarks", "figures", "identify", "logs", "work")

SIMULATED_NOTICE = (
    "These results are for the simulated library, not for measured spectra. "
    f"To use the real one, {DEFAULT}: {registry.how_to_get(DEFAULT)} The next run then uses it."
)


@dataclass(frozen=True)
class LibraryEntry:
    """`name` is its folder in the results, `source` a data set's name or a path."""

    name: str
    source: str
    merge_classes: dict[str, list[str]]
    reading: dict[str, str] = field(default_factory=dict)

    @property
    def in_registry(self) -> bool:
        return self.source in PUBLISHED

    def require(self, key: str) -> None:
        if self.in_registry and not registry.is_available(self.source):
            raise DataUnavailableError(
                f"The library {self.source} is not here and cannot be downloaded. "
                + registry.why_missing(self.source)
            )
        if not (self.in_registry or self.source == SIMULATED or Path(self.source).exists()):
            allowed = [*PUBLISHED, SIMULATED, "a path"]
            refusal = unknown_name("file, folder or known library", self.source, allowed)
            raise InputError(f"Config {key}: {refusal}")

    @cached_property
    def checksum(self) -> str:
        return library_checksum(self.source, self.reading.get("label_sheet"))

    @cached_property
    def megabytes(self) -> float:
        """The size of a user's files. The built-in libraries are all small."""
        if isinstance(self.source, BuiltIn):
            return 0
        return unpacked_megabytes(visible_files(self.source), (".gz", ".zip", ".xlsx"))


def library_entries(config: Config) -> dict[str, LibraryEntry]:
    """By name, each library that the run may use: by default, primpke2018 and the simulated."""
    named = config["library"] or [DEFAULT, SIMULATED]
    return _entries("library", named, config["merge_classes"])


def tests_of(config: Config, library: LibraryEntry) -> list[LibraryEntry]:
    """A library's test libraries. Of several libraries, one may be the others' test."""
    tests = _entries("test_library", config["test_library"] or [], {}).values()
    several = isinstance(config["library"], list) and len(config["library"]) > 1
    return [test for test in tests if not (several and test.source == library.source)]


def _entries(key: str, named: Any, merge_classes: dict[str, list[str]]) -> dict[str, LibraryEntry]:
    entries: dict[str, LibraryEntry] = {}
    for item in named if isinstance(named, list) else [named]:
        reading = dict(item) if isinstance(item, dict) else {"path": item}
        written = reading.pop("path")
        meant = resolve(written, LIBRARIES)
        # A path stays as it was written, since Path would drop the "./" of "./fastex".
        source = meant if isinstance(meant, BuiltIn) else os.path.expanduser(written)  # noqa: PTH111
        name = reading.pop("name", None) or library_name(source).replace("{", "(").replace("}", ")")
        hides_simulation = source == SIMULATED and name != SIMULATED
        if name in entries or name in RESERVED_NAMES or hides_simulation:
            raise InputError(
                f"Config {key}: the results of {source} cannot go in a folder named {name!r}. "
                "Choose another with {path: ..., name: ...}."
            )
        merges = reading.pop("merge_classes", merge_classes)
        entries[name] = LibraryEntry(name, source, merges, reading)
    return entries


def chosen_libraries(config: Config) -> list[str]:
    """The names of the libraries to study. It may ask the default library's server."""
    entries = library_entries(config)
    if config["library"] is None:
        available = config["strict"] or registry.is_available(DEFAULT)
        del entries[SIMULATED if available else DEFAULT]
    for entry in entries.values():
        if config["strict"] and entry.source == SIMULATED:
            raise InputError("A strict run, such as `paper`, does not use the simulated library.")
        entry.require("library")
        for test in tests_of(config, entry):
            test.require("test_library")
    return list(entries)
