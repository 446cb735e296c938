"""Labelled libraries, by registry name or by path. The readers are imported only when needed."""

from __future__ import annotations

import csv
import glob
import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from polymerid.datasets import registry
from polymerid.datasets.names import BuiltIn, resolve
from polymerid.datasets.reference import reference_path
from polymerid.errors import InputError
from polymerid.storage.files import sha256
from polymerid.storage.folders import visible

if TYPE_CHECKING:
    import pandas as pd

    from polymerid.spectra import Spectra

SIMULATED = BuiltIn("simulated")
PUBLISHED = ("primpke2018", "primpke2018_substances", "fastex")
LIBRARIES = (*PUBLISHED, SIMULATED)
# The model that is used when none is named, and its library.
DEFAULT = BuiltIn("default")
MODELS = (DEFAULT, SIMULATED)


def load_library(
    name_or_path: str | Path | pd.DataFrame | Spectra,
    label_column: str | None = None,
    *,
    sample_column: str | None = None,
    label_sheet: str | Path | None = None,
    unit: str | None = None,
    axis_unit: str | None = None,
) -> Spectra:
    """Labelled spectra: one of `PUBLISHED`, "simulated", a file, folder or zip, or a DataFrame.

    The other arguments are those of `polymerid.io.ReadOptions`, and apply to a path. A `Path` is
    always a path; so is "./fastex". A bare name that the working folder has too is refused:
    "builtin:fastex" is always the built-in library. `Spectra` are returned as they are.

    Raises:
        InputError: A file cannot be read, or a spectrum has no label.
        DataUnavailableError: A published library is not here and cannot be downloaded.
    """
    from polymerid.io import ReadOptions, read_library
    from polymerid.spectra import Spectra

    if isinstance(name_or_path, Spectra):
        return name_or_path
    options = ReadOptions(unit, axis_unit, label_column, sample_column, label_sheet)
    if not isinstance(name_or_path, str | os.PathLike):
        from polymerid.io.frames import read_frame

        return read_frame(name_or_path, options, labelled=True)
    source = resolve(name_or_path, LIBRARIES)
    if source == SIMULATED:
        from polymerid.datasets.simulated import simulate_library

        return simulate_library()
    if isinstance(source, BuiltIn):
        return _load_published(source)
    return read_library(_existing(source), options)


def library_checksum(name_or_path: str | Path, label_sheet: str | Path | None = None) -> str:
    """A SHA-256 that changes when a library's files, their names or its sheet of labels do."""
    source = resolve(name_or_path, LIBRARIES)
    if source == SIMULATED:
        return SIMULATED
    if isinstance(source, BuiltIn):
        return registry.checksum(source)
    path = _existing(source)
    if path.is_file() and not label_sheet and path.suffix.lower() != ".hdr":
        return sha256(path)
    digest = hashlib.sha256()
    for name, file in _files(path):
        digest.update(f"{name}\0{sha256(file)}\n".encode(errors="surrogateescape"))
    if label_sheet:
        if not Path(label_sheet).is_file():
            raise InputError(f"{label_sheet}: no such sheet of labels")
        digest.update(sha256(label_sheet).encode())
    return digest.hexdigest()


def library_name(name_or_path: str | Path) -> str:
    """A library's registry name, its folder's name, or its file's without the extension."""
    if isinstance(name_or_path, BuiltIn):
        return str(name_or_path)
    path = Path(name_or_path).expanduser()
    if path.is_dir():
        return path.resolve().name if path.name in ("", "..") else path.name
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def _existing(path: Path) -> Path:
    if not path.exists():
        raise InputError(
            f"The library {str(path)!r} is not a file or folder. "
            f"The built-in libraries are {', '.join(LIBRARIES)}."
        )
    return path


def _files(path: Path) -> list[tuple[str, Path]]:
    """What a library is made of: a folder's visible files, a file, or a map's header and values."""
    if path.is_file():
        beside = path.parent.glob(f"{glob.escape(path.stem)}*")
        return [
            ("", file) for file in (sorted(beside) if path.suffix.lower() == ".hdr" else [path])
        ]
    files = (it for it in visible(path) if it.kind == "file" and not it.name.endswith(".model"))
    return [(file.name, Path(file.path)) for file in files]


def _load_published(name: str) -> Spectra:
    import numpy as np

    from polymerid.io import ReadOptions, read_library, read_spectra

    root = registry.locate(name).parent
    files = sorted(str(root / source.file) for source in registry.files_of(name))
    if name == "primpke2018":
        return read_library(files, ReadOptions(unit="absorbance"))
    if name == "fastex":
        options = ReadOptions("transmittance", label_column="Subtype", sample_column="Sample_ID")
        spectra, table = read_library(files, options), "fastex_classes.csv"
        substances = spectra.labels
    else:
        spectra, table = read_spectra(files, ReadOptions("absorbance")), "substance_classes.csv"
        substances = np.array([Path(file).stem for file in spectra.ids])
        spectra = replace(spectra, ids=substances)
    with reference_path(table).open(encoding="utf-8", newline="") as file:
        classes = dict(csv.reader(file))
    return replace(
        spectra, labels=np.vectorize(classes.__getitem__)(substances), substances=substances
    )
