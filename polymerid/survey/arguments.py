"""What a results folder keeps of how it was made, so that the same run can be made again."""

from __future__ import annotations

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from polymerid.datasets.names import DEFAULT, MODELS, PREFIX, BuiltIn, resolve
from polymerid.io import ReadOptions

_PATHS = ("paths", "samples", "filter")
_PLAIN = ("method", "threshold")
_READING = ("unit", "axis_unit", "pixel_size", "grid")


def to_store(folder: Path, given: dict[str, Any]) -> dict[str, Any]:
    """Arguments of `analyse` as JSON. Empty if one of them is in memory, and so cannot be kept."""
    model = DEFAULT if given["model"] is None else given["model"]
    lists = {name: as_list(given[name]) for name in _PATHS}
    named = [model, *(path for paths in lists.values() for path in paths)]
    if not all(isinstance(path, str | os.PathLike) for path in named):
        return {}
    model, options = resolve(model, MODELS, Path.is_file), asdict(given["options"] or ReadOptions())
    return {
        **{name: [relative(path, folder) for path in paths] for name, paths in lists.items()},
        "model": PREFIX + model if isinstance(model, BuiltIn) else f"./{relative(model, folder)}",
        **{name: given[name] for name in _PLAIN},
        "options": {name: options[name] for name in _READING},
    }


def from_store(folder: Path, stored: dict[str, Any]) -> dict[str, Any]:
    """The inverse of `to_store`. A stored file never allows a model's steps to run."""
    if not stored:
        return {}
    model = stored["model"]
    return {
        **{name: [absolute(path, folder) for path in stored[name]] or None for name in _PATHS},
        "model": model if model.startswith(PREFIX) else absolute(model, folder),
        **{name: stored[name] for name in _PLAIN},
        "options": ReadOptions(**stored["options"]),
    }


def relative(path: str | Path, folder: Path) -> str:
    """From a results folder, so that it holds when that is moved together with the spectra."""
    return os.path.relpath(Path(path).expanduser().absolute(), folder.resolve())


def absolute(path: str, folder: Path) -> Path:
    return Path(os.path.normpath(folder.resolve() / path))


def as_list(paths: Any) -> list[Any]:
    return [] if paths is None else list(paths) if isinstance(paths, list | tuple) else [paths]
