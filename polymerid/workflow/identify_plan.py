"""What the workflow needs to know to identify the sample folders that the config names."""

from __future__ import annotations

import os
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from polymerid.config import Config
from polymerid.datasets import registry
from polymerid.datasets.names import DEFAULT, MODELS, PREFIX, BuiltIn, resolve
from polymerid.errors import DataUnavailableError, InputError
from polymerid.fingerprints import digest
from polymerid.storage.files import sha256
from polymerid.storage.folders import visible, visible_files
from polymerid.workflow.calls import call


class IdentifyPlan:
    def __init__(self, config: Config) -> None:
        settings = config["identify"]
        if not isinstance(settings, dict):
            settings = {"folders": [settings] if isinstance(settings, str) else settings}
        self.folders = [_at_home(folder) for folder in settings["folders"]]
        sheets = settings.get("samples") or []
        self.sheets = [_at_home(it) for it in ([sheets] if isinstance(sheets, str) else sheets)]
        self.by, self.size_classes = settings.get("by") or [], settings.get("size_classes")
        self.filter = settings.get("filter") and _at_home(settings["filter"])
        self.model = resolve(settings.get("model", DEFAULT), MODELS, Path.is_file)
        self.method = settings.get("method")
        self.threshold = settings.get("threshold")
        self.pixel_size = settings.get("pixel_size")
        self.grid, self.folder_levels = settings.get("grid"), settings.get("folder_levels")
        self.allow_steps = settings.get("allow_steps", [])
        self.results = Path(config["results"])
        self.out = f"{config['results']}/identify"
        self.store = f"{self.out}/results.polymerid"

    @property
    def datasets(self) -> tuple[str, ...]:
        """The registry's data sets that must be fetched first."""
        from polymerid.datasets.names import DEFAULT_DATASETS

        return DEFAULT_DATASETS if self.model == DEFAULT else ()

    def targets(self, required: bool) -> list[str]:
        """The report, once all that it needs is known to be there."""
        if required and not self.folders:
            raise InputError("Config identify: name the spectra, as in --config identify=FOLDER.")
        if not self.folders:
            return []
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
        return [f"{self.out}/report.html"]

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
            folders=self.folder_levels,
            threshold=self.threshold,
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
            by=self.by,
            size_classes=self.size_classes or [],
        )

    def remember_corrections(self) -> None:
        """Save what the corrections refer to, before Snakemake deletes the store to remake it."""
        if Path(self.out, "corrections.csv").exists():
            from polymerid.survey.results import remember_corrections

            remember_corrections(Path(self.out))

    @cached_property
    def maps(self) -> dict[str, list[Path]]:
        """The files of each map that has a job of its own, main file first, by the job's name."""
        from polymerid.workflow.map_files import find_map_files

        jobs = {}
        for main, companions in find_map_files(self.folders).items():
            stem = re.sub(r"[^A-Za-z0-9]+", "_", main.stem)[:60]
            jobs[f"{stem}_{digest(str(main))[:12]}"] = [main, *companions]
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
        return sum(file.stat().st_size for it in self.folders for file in visible_files(it)) / 1e6

    @property
    def _shared_settings(self) -> dict[str, Any]:
        return {
            "model": self._model_argument,
            "method": self.method,
            "pixel_size": self.pixel_size,
            "grid": self.grid,
            "allow_steps": self.allow_steps,
            "uses": self.allow_steps,
        }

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
        if self.sheets or not self.folders:
            return [Path(_absolute(sheet)) for sheet in self.sheets]
        from polymerid.survey.samples.sheets import sheets_at_top

        return sheets_at_top([Path(_absolute(folder)) for folder in self.folders])

    def _inputs(self) -> list[Path]:
        return [
            Path(path) for path in (*self.folders, *self.sheets, self.filter) if path
        ] + self._model_files


def _stamps(roots: list[Path]) -> list[tuple[str, int, int]]:
    return [
        (entry.path, (status := Path(entry.path).stat()).st_size, status.st_mtime_ns)
        if entry.kind == "file"
        else (entry.path, 0, 0)
        for root in roots
        for entry in visible(root)
    ]


def _absolute(path: str) -> str:
    return os.path.abspath(path)  # noqa: PTH100 (a Path is slow to make)


def _at_home(path: str) -> str:
    return os.path.expanduser(path)  # noqa: PTH111 (Path would drop the "./" of "./default")
