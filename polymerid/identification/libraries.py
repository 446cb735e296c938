"""The libraries that a model is trained on: joined into one, with a record of each."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from polymerid.classes import UNKNOWN
from polymerid.datasets.checksums import library_checksum
from polymerid.datasets.libraries import load_library
from polymerid.datasets.names import DEFAULT, SIMULATED, BuiltIn
from polymerid.errors import InputError
from polymerid.identification.card import Library
from polymerid.identification.labels import respell
from polymerid.spectra import Spectra, merge_libraries
from polymerid.techniques import Technique

Source: TypeAlias = Spectra | BuiltIn | Path


def gather(
    names: Mapping[Source, str],
    technique: Technique,
    axis: np.ndarray | None,
    classes: Iterable[str] = (),
    **reading: Any,
) -> tuple[Spectra, tuple[Library, ...]]:
    """One library of all the sources in `names`, with `classes` spelt as given.

    With no `axis`, it has one that covers all of them.
    """
    if not names:
        raise InputError("Name at least one library to train on.")
    parts, records = [], []
    for source, name in names.items():
        if source == DEFAULT:
            parts.append(technique.default_library())
            records += default_records(technique)
            continue
        parts.append(load_library(source, **reading))
        if isinstance(source, Spectra) or source == SIMULATED:  # These have no file.
            checksum = _checksum(parts[-1])
        else:
            checksum = library_checksum(source, reading.get("label_sheet"))
        records.append(Library(name, checksum))
    labels = np.concatenate([labels_of(part) for part in parts])
    spellings = dict.fromkeys(respell(labels, [UNKNOWN, *classes]))
    if UNKNOWN in spellings:
        raise InputError(
            f"A class cannot be called {UNKNOWN!r}, which is the answer for no class. "
            "Rename those spectra, or leave them out."
        )
    parts = [replace(part, labels=respell(labels_of(part), spellings)) for part in parts]
    return merge_libraries(parts, axis), tuple(records)


def default_records(technique: Technique) -> list[Library]:
    return [Library(name, library_checksum(BuiltIn(name))) for name in technique.default_datasets]


def labels_of(library: Spectra) -> np.ndarray:
    if library.labels is None:
        raise InputError("The spectra have no labels.")
    return library.labels


def _checksum(library: Spectra) -> str:
    digest = hashlib.sha256("\n".join(labels_of(library)).encode())
    for values in (library.wavenumbers, library.absorbance):
        digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()
