"""Short digests of everything that a result depends on, so that a change reruns just that."""

from __future__ import annotations

import ast
import hashlib
import importlib.metadata
import importlib.util
import json
import site
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from polymerid.files import sha256

_PACKAGE = Path(__file__).parent


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


@cache
def code_version(name: str) -> str:
    """The version of an installed package ("numpy"), or a digest of our own files.

    Ours are named by their path in the package: "polymerid/trees", "polymerid/study/noise.py",
    "polymerid/reports/study*".
    """
    if not name.startswith("polymerid/"):
        return importlib.metadata.version(name)
    files = [
        file
        for path in sorted(_PACKAGE.parent.glob(name))
        for file in (sorted(path.rglob("*")) if path.is_dir() else [path])
        if file.is_file() and "__pycache__" not in file.parts
    ]
    if not files:
        raise FileNotFoundError(f"No source matches {name}")
    return digest(*map(sha256, files))


def module_version(name: str) -> str:
    """A digest of a user's module, of their modules that it imports, and of its packages."""
    installed = (*site.getsitepackages(), site.getusersitepackages())
    versions: dict[str, list[str]] = {}
    waiting = [name]
    while waiting:
        name = waiting.pop()
        package = name.partition(".")[0]
        if name in versions or package in sys.stdlib_module_names:
            continue
        if (_origin(package) or "").startswith(installed):
            versions[package] = [code_version(each) for each in _distributions().get(package, [])]
        elif file := _origin(name):
            versions[name] = [sha256(file)]
            waiting += _imports(Path(file), name)
    return digest(versions)


_distributions = cache(importlib.metadata.packages_distributions)


def _origin(name: str) -> str | None:
    """A module's file; None for a name that is no module, such as a class in `from a import B`."""
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return None
    return spec.origin if spec and spec.has_location else None


def _imports(file: Path, name: str) -> Iterator[str]:
    """Every name that a file's import statements might load, those inside functions too."""
    package = name if file.stem == "__init__" else name.rpartition(".")[0]
    for node in ast.walk(ast.parse(file.read_bytes())) if file.suffix == ".py" else ():
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)
