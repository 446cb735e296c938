"""Short digests of the code behind a result, so that the workflow notices when it changes."""

from __future__ import annotations

import hashlib
import importlib.metadata
import importlib.util
import json
import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from polymerid.storage.files import sha256

_PACKAGE = Path(__file__).parent
# In a wheel, _workflow holds the rules and the default config, which Snakemake follows itself.
_NOT_SOURCE = {"__pycache__", "_workflow"}


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


def code_version(*steps: str) -> str:
    """A digest of this package, and of the code of the `steps`, which are import paths."""
    others = {step.partition(".")[0] for step in steps} - {_PACKAGE.name}
    return digest(_package_digest(), *map(_own_code_digest, sorted(others)))


@cache
def _package_digest() -> str:
    """It covers the source files, the data files and the versions of the dependencies."""
    files = [
        file
        for file in _PACKAGE.rglob("[!.]*[!~]")  # Not hidden files, nor an editor's backups.
        if file.is_file() and not _NOT_SOURCE.intersection(file.relative_to(_PACKAGE).parts)
    ]
    return digest(_checksums(files, _PACKAGE), _versions(_dependencies()))


@cache
def _own_code_digest(name: str) -> str:
    """An installed package counts by its version, and a user's own module by its source.

    That module may import its neighbours, so the modules and packages beside it count too.
    """
    spec = importlib.util.find_spec(name)
    if spec is None:  # The job reports the step that cannot be imported.
        return ""
    checksums = []
    for place in map(Path, spec.submodule_search_locations or [str(spec.origin)]):
        if {"site-packages", "dist-packages"}.intersection(place.parts):
            return digest(_versions(importlib.metadata.packages_distributions().get(name, [])))
        folder = place.parent
        packages = [place, *(file.parent for file in folder.glob("*/__init__.py"))]
        files = {place, *folder.glob("[!.]*.py")}
        files.update(file for package in packages for file in package.rglob("[!.]*.py"))
        checksums.append(_checksums(filter(Path.is_file, files), folder))
    return digest(checksums)


def _dependencies() -> list[str]:
    project = _PACKAGE.with_name("pyproject.toml")
    if project.is_file() and not (_PACKAGE / "_workflow").exists():  # A clone may be uninstalled.
        required = tomllib.loads(project.read_text(encoding="utf-8"))["project"]["dependencies"]
    else:
        required = importlib.metadata.requires(_PACKAGE.name) or []
    return [re.split(r"[^\w.-]", line)[0] for line in required if "extra ==" not in line]


def _versions(distributions: Iterable[str]) -> dict[str, str | None]:
    versions: dict[str, str | None] = {}
    for name in distributions:
        try:
            versions[name] = importlib.metadata.version(name)
        except importlib.metadata.PackageNotFoundError:
            versions[name] = None
    return versions


def _checksums(files: Iterable[Path], folder: Path) -> dict[str, str]:
    """By relative path, so that moving the folder changes nothing."""
    return {file.relative_to(folder).as_posix(): sha256(file) for file in files}
