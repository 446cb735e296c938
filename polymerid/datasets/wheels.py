"""Data files that are members of a wheel. pip downloads it; it is never installed or imported."""

from __future__ import annotations

import logging
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from polymerid.datasets.downloads import DownloadError
from polymerid.storage.files import atomic_path, sha256

# Only a wheel will do, since pip would run the code of a source archive.
_DOWNLOAD = ("download", "--no-deps", "--only-binary=:all:", "--no-input", "--retries=2", "--quiet")
_NO_PIP = "it comes through pip, which is not installed (`python -m ensurepip` installs it)"

_log = logging.getLogger(__name__)


def obstacle() -> str | None:
    """Why no wheel can be downloaded, as far as is known without trying."""
    return None if _pip() else _NO_PIP


def unpack(requirement: str, checksum: str, members: Mapping[str, Path]) -> None:
    """Download a wheel that has this SHA-256 checksum, and write each member to its path."""
    if not (pip := _pip()):
        raise DownloadError(_NO_PIP)
    _log.info("Downloading %s with pip, for its data files. Nothing is installed.", requirement)
    with tempfile.TemporaryDirectory() as folder:
        command = [*pip, *_DOWNLOAD, "--disable-pip-version-check", "--dest", folder, requirement]
        result = subprocess.run(command, capture_output=True, errors="replace", check=False)
        if result.returncode:
            last_line = result.stderr.strip().rpartition("\n")[2]
            raise DownloadError(f"pip could not get it from its package index ({last_line})")
        wheel = next(Path(folder).glob("*.whl"))
        if sha256(wheel) != checksum:
            raise DownloadError("it came with the wrong checksum")
        with zipfile.ZipFile(wheel) as archive:
            for member, path in members.items():
                with atomic_path(path) as scratch:
                    scratch.write_bytes(archive.read(member))


def _pip() -> list[str]:
    """This Python's pip or, in an environment made without one, any on the PATH."""
    if find_spec("pip"):
        return [sys.executable, "-P", "-m", "pip"]  # -P keeps the working folder off the path.
    program = shutil.which("pip") or shutil.which("pip3")
    return [program] if program else []
