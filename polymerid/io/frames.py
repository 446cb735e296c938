"""Spectra from a pandas DataFrame."""

from __future__ import annotations

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.io.labels import read_library
from polymerid.io.options import ReadOptions
from polymerid.io.reader import read_spectra
from polymerid.spectra import Spectra

_FILE = "DataFrame.parquet"


def read_frame(
    frame: pd.DataFrame, options: ReadOptions | None = None, *, labelled: bool = False
) -> Spectra:
    """A row for each spectrum, with wavenumbers as column names.

    The other columns, the index and the unit mean what they do in a table file, as the frame is
    read as one. With `labelled`, each spectrum needs a class.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Spectra are a path, a DataFrame or `Spectra`, not {type(frame)}.")
    table = frame.rename(columns=str).infer_objects()
    if table.columns.has_duplicates:
        raise InputError(
            f"DataFrame: two columns are called {table.columns.value_counts().idxmax()}"
        )
    table = table.astype(dict.fromkeys(table.columns[table.dtypes == np.dtype(object)], "str"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, _FILE)
        table.to_parquet(path, compression=None, use_dictionary=False)
        spectra = (read_library if labelled else read_spectra)(path, options)
    origins = [origin._replace(file="", format="DataFrame") for origin in spectra.origin_list]
    ids = [name.removeprefix(f"{_FILE}#") for name in spectra.ids]
    return replace(spectra, ids=np.array(ids), origins=np.fromiter(origins, object))
