"""Short digests of everything that a result depends on, so that a change reruns just that.

The code behind a result is found by reading the source, with nothing imported. A module uses:

- what it imports, inside functions too;
- what it names in quotes as "module:name", for `pkgutil.resolve_name`;
- the package's data files and templates that it names in quotes, as in f"test_rows/{name}.txt".
"""

from __future__ import annotations

import ast
import hashlib
import importlib.metadata
import importlib.util
import json
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from polymerid.storage.files import sha256

_PACKAGE = Path(__file__).parent
_QUOTED_OBJECT = re.compile(r"""["']([\w.]+):(\w+)["']""")
_QUOTED_FILE = re.compile(r"""["'](\w[\w./{}-]*\.\w+)["']""")


class Sources(NamedTuple):
    """`files` are ours or the user's. `packages` are the installed ones, by their import names."""

    files: frozenset[Path]
    packages: frozenset[str]


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


@cache
def code_version(*names: str) -> str:
    """A digest of the files and of the packages' versions that `sources` finds."""
    files, packages = sources(*names)
    return digest(sorted(map(_checksum, files)), {name: _version(name) for name in packages})


def sources(*names: str) -> Sources:
    """All that some modules, classes or functions may use, directly or not.

    For "module:function", the imports inside other functions that nothing calls are left out.
    """
    files: set[Path] = set()
    packages: set[str] = set()
    waiting, seen = list(names), set(names)
    while waiting:
        name, _, job = waiting.pop().partition(":")
        package = name.partition(".")[0]
        if package in sys.stdlib_module_names:
            continue
        if _is_installed(package):
            packages.add(package)
            continue
        for module, file in _modules_along(name):
            files |= _with_data(file)
            needed = _needs(module, file, name.removeprefix(module).lstrip("."), job)
            waiting += needed - seen
            seen |= needed
    return Sources(frozenset(files), frozenset(packages))


@cache
def _modules_along(name: str) -> list[tuple[str, Path]]:
    """The modules that importing "a.b.C" runs, with their files: a, then a.b."""
    package, *parts = name.split(".")
    if not (spec := _spec(package)):
        return []
    found = [(package, Path(spec.origin))] if spec.has_location else []
    for folder in spec.submodule_search_locations or ():
        for depth in range(1, len(parts) + 1):
            path = Path(folder, *parts[:depth])
            for file in (path / "__init__.py", path.with_suffix(".py")):
                if file.is_file():
                    found.append((".".join([package, *parts[:depth]]), file))
    return found


@cache
def _needs(module: str, file: Path, attribute: str, job: str) -> set[str]:
    """The names that a module may import, if `attribute` or `job` is asked of it."""
    is_package = file.stem == "__init__"
    package = module if is_package else module.rpartition(".")[0]
    needed: set[str] = set()
    for scope, imports in _imports_by_scope(file, package).items():
        if scope == "TYPE_CHECKING":  # Here a package declares what it loads on first use.
            if is_package:
                needed |= {name for name in imports if attribute in ("", name.split(".")[-1])}
        elif scope in ("", job) or attribute or not job or _is_called(scope, file):
            needed |= imports
    for home, name in _quoted_objects(file):
        is_sibling = file.with_name(f"{home}.py").is_file() and package
        needed.add(f"{package}.{home}.{name}" if is_sibling else f"{home}.{name}")
    return needed


def _is_called(function: str, file: Path) -> bool:
    """Whether a module names a function of its own beyond defining it."""
    return len(re.findall(rf"\b{function}\b", _text(file))) > 1


@cache
def _imports_by_scope(file: Path, package: str) -> dict[str, set[str]]:
    """What a module imports: inside each function, for type checkers, and elsewhere ("")."""
    scopes: dict[str, set[str]] = {}
    for statement in ast.parse(file.read_bytes()).body if file.suffix == ".py" else ():
        scope = statement.name if isinstance(statement, ast.FunctionDef) else ""
        if isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING":
            scope = "TYPE_CHECKING"
        scopes.setdefault(scope, set()).update(_imports([statement], package))
    return scopes


def _imports(statements: Iterable[ast.AST], package: str) -> Iterator[str]:
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}".removesuffix(".*") for alias in node.names)
        else:  # Only blocks can hold an import, and `ast.walk` takes ten times as long.
            for block in ("body", "orelse", "handlers", "finalbody", "cases"):
                yield from _imports(getattr(node, block, ()), package)


@cache
def _quoted_objects(file: Path) -> list[tuple[str, str]]:
    return _QUOTED_OBJECT.findall(_text(file))


@cache
def _with_data(file: Path) -> set[Path]:
    """A file, the data files that it names, and those that they name in turn."""
    found, waiting = {file}, [file]
    while waiting:
        for name in set(_QUOTED_FILE.findall(_text(waiting.pop()))):
            pattern = re.sub(r"\{.*?\}", "*", name)
            candidates = _data_files().get(name.rpartition(".")[2], ())
            named = {data for data in candidates if data.match(pattern)} - found
            found |= named
            waiting += named
    return found


@cache
def _data_files() -> dict[str, list[Path]]:
    """The package's files that are not code, by their extension."""
    by_extension: dict[str, list[Path]] = {}
    for file in _PACKAGE.rglob("*.*"):
        folders = file.relative_to(_PACKAGE).parts
        if file.suffix != ".py" and {"__pycache__", "_workflow"}.isdisjoint(folders):
            by_extension.setdefault(file.suffix[1:], []).append(file)
    return by_extension


@cache
def _is_installed(package: str) -> bool:
    """Our own package counts by its files, however it was installed."""
    spec = _spec(package)
    places = [spec.origin or "", *(spec.submodule_search_locations or ())] if spec else []
    # Not only this Python's own folder: a cluster's modules add theirs through PYTHONPATH.
    folders = {folder for place in places for folder in Path(place).parts}
    return package != _PACKAGE.name and bool(folders & {"site-packages", "dist-packages"})


@cache
def _version(package: str) -> list[str]:
    try:
        return [importlib.metadata.version(package)]
    except importlib.metadata.PackageNotFoundError:  # As sklearn, which is scikit-learn's.
        return sorted(
            distribution.version
            for distribution, record in _records()
            if f"\n{package}/" in record or f"\n{package}." in record
        )


@cache
def _records() -> list[tuple[importlib.metadata.Distribution, str]]:
    """Each distribution's list of files. `packages_distributions` is slow to parse them."""
    return [(each, f"\n{each.read_text('RECORD')}") for each in importlib.metadata.distributions()]


@cache
def _spec(package: str) -> Any:
    try:
        return importlib.util.find_spec(package)
    except ValueError:  # A script or a notebook, as __main__.
        return None


@cache
def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


_checksum = cache(sha256)
