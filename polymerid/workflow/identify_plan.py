"""What the workflow needs to know to identify the sample folders that the config names.

This module imports the readers, so the workflow loads it only if the config names a folder.
"""

from __future__ import annotations

import os
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from polymerid.config import Config, identify_settings
from polymerid.datasets import registry
from polymerid.datasets.names import DEFAULT, DEFAULT_DATASETS, MODELS, PREFIX, BuiltIn, resolve
from polymerid.errors import DataUnavailableError, InputError
from polymerid.fingerprints import digest
from polymerid.storage.files import sha256
from polymerid.storage.folders import visible, visible_files
from polymerid.survey.results import remember_corrections
from polymerid.survey.samples.sheets import sheets_at_top
from polymerid.workflow.calls import call
from polymerid.workflow.map_files import find_map_files


class IdentifyPlan:
    """`settings` are the config's under `identify`. Their short forms may leave any key out."""

    def __init__(self, config: Config) -> None:
        self.settings = settings = identify_settings(config)
        sheets = settings.get("samples") or []
        self.folders = list(map(_at_home, settings["folders"]))
        self.sheets = list(map(_at_home, [sheets] if isinstance(sheets, str) else sheets))
        self.filter = settings.get("filter") and _at_home(settings["filter"])
        self.model = resolve(settings.get("model", DEFAULT), MODELS, Path.is_file)
        self.datasets = DEFAULT_DATASETS if self.model == DEFAULT else ()
        self.results = Path(config["results"])
        self.out = f"{config['results']}/identify"
        self.store = f"{self.out}/results.polymerid"
        self.report = f"{self.out}/report.html"

    def check_inputs(self) -> None:
        for path in self._inputs():
            if not path.exists():
                raise InputError(f"Config identify: there is no file or folder {path}.")
            if self.results.resolve().is_relative_to(path.resolve()):
                raise InputError(f"Config identify: {path} holds the workflow's results folder.")
        if missing := [name for name in self.datasets if not registry.is_available(name)]:
            raise DataUnavailableError(
                f"Config identify: the default model needs {', '.join(missing)}. "
                f"{registry.why_missing(*missing)} Or set `model: simulated` under `identify`."
            )

    @cached_property
    def call(self) -> str:
        """Changes when a file is added, removed or written to. A sheet is left to the counting."""
        sheets = set(map(str, self._sheet_files))
        return call(
            "polymerid.analysis.analyse:analyse",
            also=[stamp for stamp in _stamps(self._inputs()) if _absolute(stamp[0]) not in sheets],
            paths=self.folders,
            out=self.out,
            samples=self.sheets,
            folders=self.settings.get("folder_levels"),
            threshold=self.settings.get("threshold"),
            filter=self.filter,
            write=False,
            **self._shared_settings,
        )

    @cached_property
    def count_call(self) -> str:
        """Changes with corrections.csv and the sheets, on which no other job depends."""
        corrections = Path(self.out, "corrections.csv")
        return call(
            "polymerid.analysis.count:count",
            also=[sha256(path) for path in (corrections, *self._sheet_files) if path.exists()],
            folder=self.out,
            by=self.settings.get("by") or [],
            size_classes=self.settings.get("size_classes") or [],
        )

    def remember_corrections(self) -> None:
        """Save what the corrections refer to, before Snakemake deletes the store to remake it."""
        remember_corrections(Path(self.out))

    @cached_property
    def maps(self) -> dict[str, list[Path]]:
        """The files of each map that has a job of its own, main file first, by the job's name."""
        jobs = {}
        for main, companions in find_map_files(self.folders).items():
            stem = re.sub(r"[^A-Za-z0-9]+", "_", main.stem)[:60]
            jobs[f"{stem}_{digest(str(main))}"] = [main, *companions]
        return jobs

    def map_call(self, name: str) -> str:
        """Changes with the map's own files and the model, and with nothing else in the folders."""
        return call(
            "polymerid.maps.examined:examine_file",
            also=_stamps([*self.maps[name], *self._model_files]),
            path=str(self.maps[name][0]),
            **self._shared_settings,
        )

    def map_megabytes(self, name: str) -> float:
        return max(file.stat().st_size for file in self.maps[name]) / 1e6

    @cached_property
    def megabytes(self) -> float:
        files = [file for folder in self.folders for file in visible_files(folder)]
        return sum(file.stat().st_size for file in files) / 1e6

    @property
    def _shared_settings(self) -> dict[str, Any]:
        steps = self.settings.get("allow_steps", [])
        plain = {key: self.settings.get(key) for key in ("method", "pixel_size", "grid")}
        return plain | {"model": self._model_argument, "allow_steps": steps, "uses": steps}

    @property
    def _model_argument(self) -> str:
        """The model, written so that a file and a built-in model cannot be confused."""
        if isinstance(self.model, BuiltIn):
            return PREFIX + self.model
        return f"./{self.model}" if str(self.model) in MODELS else str(self.model)

    @property
    def _model_files(self) -> list[Path]:
        return [] if isinstance(self.model, BuiltIn) else [Path(self.model)]

    @cached_property
    def _sheet_files(self) -> list[Path]:
        if self.sheets:
            return [Path(_absolute(sheet)) for sheet in self.sheets]
        return sheets_at_top([Path(_absolute(folder)) for folder in self.folders])

    def _inputs(self) -> list[Path]:
        named = [*self.folders, *self.sheets, self.filter]
        return [Path(path) for path in named if path] + self._model_files


def _stamps(roots: list[Path]) -> list[tuple[str, int, int]]:
    """The path of everything under `roots`, with each file's size and time of last change."""
    stamps = []
    for root in roots:
        for entry in visible(root):
            if entry.kind == "file":
                status = Path(entry.path).stat()
                stamps.append((entry.path, status.st_size, status.st_mtime_ns))
            else:
                stamps.append((entry.path, 0, 0))
    return stamps


def _absolute(path: str) -> str:
    return os.path.abspath(path)  # noqa: PTH100 (a Path is slow to make)


def _at_home(path: str) -> str:
    return os.path.expanduser(path)  # noqa: PTH111 (Path would drop the "./" of "./default")
