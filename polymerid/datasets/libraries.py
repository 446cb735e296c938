"""Loading a labelled library, by its built-in name or its path."""

from __future__ import annotations

import csv
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from polymerid.datasets import registry
from polymerid.datasets.names import SIMULATED, BuiltIn, find_library
from polymerid.datasets.reference import reference_path
from polymerid.datasets.simulated import simulate_library
from polymerid.io import ReadOptions, read_library, read_spectra
from polymerid.io.frames import read_frame
from polymerid.spectra import Spectra


def load_library(
    name_or_path: str | Path | pd.DataFrame | Spectra,
    label_column: str | None = None,
    *,
    sample_column: str | None = None,
    label_sheet: str | Path | None = None,
    unit: str | None = None,
    axis_unit: str | None = None,
) -> Spectra:
    """Labelled spectra: a built-in library by name, a file, folder or zip, or a DataFrame.

    The other arguments are those of `polymerid.io.ReadOptions`, and apply to a path. A `Path` is
    always a path; so is "./fastex". A bare name that the working folder has too is refused:
    "builtin:fastex" is always the built-in library. `Spectra` are returned as they are.

    Raises:
        InputError: A file cannot be read, or a spectrum has no label.
        DataUnavailableError: A published library is not here and cannot be downloaded.
    """
    if isinstance(name_or_path, Spectra):
        return name_or_path
    options = ReadOptions(unit, axis_unit, label_column, sample_column, label_sheet)
    if not isinstance(name_or_path, str | os.PathLike):
        return read_frame(name_or_path, options, labelled=True)
    source = find_library(name_or_path)
    if source == SIMULATED:
        return simulate_library()
    if isinstance(source, BuiltIn):
        return _load_published(source)
    return read_library(source, options)


def _load_published(name: str) -> Spectra:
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
