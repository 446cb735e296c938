"""The checksum of a library, found without reading its spectra."""

import glob
import hashlib
from pathlib import Path

from polymerid.datasets import registry
from polymerid.datasets.names import SIMULATED, BuiltIn, find_library
from polymerid.errors import InputError
from polymerid.storage.files import sha256
from polymerid.storage.folders import visible


def library_checksum(name_or_path: str | Path, label_sheet: str | Path | None = None) -> str:
    """A SHA-256 that changes when a library's files, their names or its sheet of labels do."""
    source = find_library(name_or_path)
    if source == SIMULATED:
        return SIMULATED
    if isinstance(source, BuiltIn):
        return registry.checksum(source)
    if source.is_file() and not label_sheet and source.suffix.lower() != ".hdr":
        return sha256(source)
    digest = hashlib.sha256()
    for name, file in _files(source):
        digest.update(f"{name}\0{sha256(file)}\n".encode(errors="surrogateescape"))
    if label_sheet:
        if not Path(label_sheet).is_file():
            raise InputError(f"{label_sheet}: no such sheet of labels")
        digest.update(sha256(label_sheet).encode())
    return digest.hexdigest()


def _files(path: Path) -> list[tuple[str, Path]]:
    """What a library is made of: a folder's visible files, a file, or a map's header and values."""
    if not path.is_file():
        return [
            (entry.name, Path(entry.path))
            for entry in visible(path)
            if entry.kind == "file" and not entry.name.endswith(".model")
        ]
    if path.suffix.lower() == ".hdr":
        return [("", file) for file in sorted(path.parent.glob(f"{glob.escape(path.stem)}*"))]
    return [("", path)]
