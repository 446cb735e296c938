"""What a results folder keeps of how it was made, so that the same run can be made again."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from polymerid.datasets.names import DEFAULT, MODELS, PREFIX, BuiltIn, resolve
from polymerid.io import ReadOptions

_READ_OPTIONS = ("unit", "axis_unit", "pixel_size", "grid")


def to_store(
    folder: Path,
    paths: Any,
    empty_filter: Any,
    model: Any,
    method: str | None,
    threshold: float | None,
    options: ReadOptions | None,
) -> dict[str, Any]:
    """Arguments of `analyse` as JSON. Empty if one of them is in memory, and so cannot be kept."""
    paths, empty_filter = _as_list(paths), _as_list(empty_filter)
    model = DEFAULT if model is None else model
    if not all(isinstance(path, str | os.PathLike) for path in (model, *paths, *empty_filter)):
        return {}
    model = resolve(model, MODELS, Path.is_file)
    return {
        "paths": [relative(path, folder) for path in paths],
        "filter": [relative(path, folder) for path in empty_filter],
        "model": PREFIX + model if isinstance(model, BuiltIn) else f"./{relative(model, folder)}",
        "method": method,
        "threshold": threshold,
        "options": {name: getattr(options or ReadOptions(), name) for name in _READ_OPTIONS},
    }


def from_store(folder: Path, stored: dict[str, Any]) -> dict[str, Any]:
    """The inverse of `to_store`. A stored file never allows a model's steps to run."""
    if not stored:
        return {}
    model = stored["model"]
    return {
        "paths": [absolute(path, folder) for path in stored["paths"]],
        "filter": [absolute(path, folder) for path in stored["filter"]] or None,
        "model": model if model.startswith(PREFIX) else absolute(model, folder),
        "method": stored["method"],
        "threshold": stored["threshold"],
        "options": ReadOptions(**stored["options"]),
    }


def relative(path: str | Path, folder: Path) -> str:
    """A path from the results folder, which stays true if both are moved together."""
    return os.path.relpath(Path(path).expanduser().absolute(), folder.resolve())


def absolute(path: str, folder: Path) -> Path:
    return Path(os.path.normpath(folder.resolve() / path))


def _as_list(paths: Any) -> list[Any]:
    if paths is None:
        return []
    return list(paths) if isinstance(paths, list | tuple) else [paths]
