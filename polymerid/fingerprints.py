"""Short digests of everything that a result depends on, so that a change reruns just that."""

from __future__ import annotations

import hashlib
import importlib.metadata
import inspect
import json
import site
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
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


def module_version(module: ModuleType) -> str:
    """A digest of a user's module, of their modules that it uses, and of its packages' versions."""
    installed = (*site.getsitepackages(), site.getusersitepackages())
    versions: dict[str, str] = {}
    waiting = [module]
    while waiting:
        current = waiting.pop()
        file, package = getattr(current, "__file__", None), current.__name__.partition(".")[0]
        if current.__name__ in versions or not file or package in sys.stdlib_module_names:
            continue
        versions[current.__name__] = sha256(file) + str(
            getattr(sys.modules[package], "__version__", "")
        )
        if not file.startswith(installed):
            waiting += filter(None, map(inspect.getmodule, vars(current).values()))
            waiting += filter(None, map(sys.modules.get, _imported_names(file)))
    return digest(versions)


def _imported_names(file: str) -> list[str]:
    """The modules that a file takes names from: a constant does not know where it came from."""
    import ast

    nodes = ast.walk(ast.parse(Path(file).read_bytes())) if file.endswith(".py") else ()
    return [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
