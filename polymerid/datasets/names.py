"""The names of the built-in libraries and models, and whether a user means one or a path."""

from __future__ import annotations

from collections.abc import Callable, Collection
from os import PathLike
from pathlib import Path

from polymerid.datasets import registry
from polymerid.errors import InputError

PREFIX = "builtin:"


class BuiltIn(str):
    """A name that is known to mean a built-in library or model, whatever the folder holds."""

    __slots__ = ()


SIMULATED = BuiltIn("simulated")
PUBLISHED = ("primpke2018", "primpke2018_substances", "fastex")
LIBRARIES = (*PUBLISHED, SIMULATED)
# The model that is used when none is named, and its library.
DEFAULT = BuiltIn("default")
DEFAULT_DATASETS = ("openspecy2021",)
MODELS = (DEFAULT, SIMULATED)


def resolve(
    name: str | PathLike[str],
    built_in: Collection[str],
    is_local: Callable[[Path], bool] = Path.exists,
) -> BuiltIn | Path:
    """What `name` means. A `Path` is a path, and so is any text that is not among `built_in`.

    Raises:
        InputError: The name is built in, and `is_local` finds it in the working folder too.
    """
    if isinstance(name, BuiltIn):
        return name
    if isinstance(name, str) and name.startswith(PREFIX):
        if name.removeprefix(PREFIX) not in built_in:
            raise InputError(f"{name} is not built in. Choose from: {', '.join(built_in)}.")
        return BuiltIn(name.removeprefix(PREFIX))
    if name == "":  # As a Path, it would mean the working folder.
        raise InputError(f"The name is empty. Give a path, or one of {', '.join(built_in)}.")
    path = Path(name).expanduser()
    if not isinstance(name, str) or name not in built_in:
        return path
    if is_local(path) and not _is_the_data_set(path):
        raise InputError(
            f"{name} is both built in and a {'folder' if path.is_dir() else 'file'} here. "
            f"Write ./{name} for yours, or {PREFIX}{name} for the built-in one."
        )
    return BuiltIn(name)


def find_library(name: str | PathLike[str]) -> BuiltIn | Path:
    """The built-in library that `name` means, or a file or folder that exists."""
    source = resolve(name, LIBRARIES)
    if isinstance(source, Path) and not source.exists():
        raise InputError(
            f"The library {str(source)!r} is not a file or folder. "
            f"The built-in libraries are {', '.join(LIBRARIES)}."
        )
    return source


def library_name(name_or_path: str | Path) -> str:
    """A library's registry name, its folder's name, or its file's without the extension."""
    if isinstance(name_or_path, BuiltIn):
        return str(name_or_path)
    path = Path(name_or_path).expanduser()
    if path.is_dir():
        return path.resolve().name if path.name in ("", "..") else path.name
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def _is_the_data_set(path: Path) -> bool:
    """Whether the local folder is the built-in data set itself, so that there is no doubt."""
    folder = path.name in registry.sources() and registry.find_local(path.name)
    return bool(folder and folder.samefile(path))
