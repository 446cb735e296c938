"""Writing spectra as one table that reads back the same."""

from __future__ import annotations

import gzip
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from polymerid.errors import InputError
from polymerid.files import atomic_path, defuse_formulas
from polymerid.io import limits, names, units
from polymerid.io.interpret import stands_as_absorbance
from polymerid.spectra import Spectra

TABLE_SUFFIXES = (".csv", ".csv.gz", ".parquet")


def check_output(path: Path, inputs: Iterable[Path], suffixes: Sequence[str]) -> None:
    """Refuse, before any work is done, an output that is of the wrong kind or is an input."""
    if not path.name.lower().endswith(tuple(suffixes)) or path.is_dir():
        raise InputError(f"{path}: the output must be a file ending in {' or '.join(suffixes)}")
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path} is an input, and would be overwritten; choose another name")


def write_spectra(spectra: Spectra, path: str | Path) -> None:
    """Write a .csv, .csv.gz or .parquet table, with every digit of every value.

    The columns are id, the wavenumbers, and those of class, sample, substance, pixel_x and pixel_y
    that the spectra have. A last column, unit, declares values that would otherwise be taken for
    something other than absorbance.
    """
    path = Path(path)
    check_output(path, [], TABLE_SUFFIXES)
    headings = [repr(number).removesuffix(".0") for number in spectra.wavenumbers.tolist()]
    notes = _notes(spectra)
    with atomic_path(path) as scratch:
        if path.suffix.lower() == ".parquet":
            _write_parquet(spectra, headings, notes, scratch)
        else:
            with scratch.open("wb") as plain:
                packed = path.suffix.lower() == ".gz"
                with gzip.GzipFile("", "wb", 4, plain, mtime=0) if packed else plain as file:
                    _write_csv(spectra, headings, notes, file)


def _blocks(spectra: Spectra) -> list[slice]:
    step = max(1, limits.BATCH_VALUES // 8 // len(spectra.wavenumbers))
    return [slice(start, start + step) for start in range(0, len(spectra), step)]


def _notes(spectra: Spectra) -> dict[str, list[str]]:
    fields = {"class": spectra.labels, "sample": spectra.groups, "substance": spectra.substances}
    notes = {name: cells.tolist() for name, cells in fields.items() if cells is not None}
    pixels = [] if spectra.origins is None else [origin.pixel for origin in spectra.origins]
    if any(pixels):
        for place, name in enumerate(names.PIXEL_NAMES):
            notes[name] = [str(pixel[place]) if pixel else "" for pixel in pixels]
    wavenumbers, absorbance = spectra.wavenumbers, spectra.absorbance
    if not all(stands_as_absorbance(wavenumbers, absorbance[rows]) for rows in _blocks(spectra)):
        notes["unit"] = [units.FINAL] * len(spectra)
    return notes


def _write_parquet(
    spectra: Spectra, headings: list[str], notes: dict[str, list[str]], path: Path
) -> None:
    import pyarrow.parquet as pq

    columns = {"id": spectra.ids, **dict(zip(headings, spectra.absorbance.T, strict=True)), **notes}
    pq.write_table(pa.table(columns), path, use_dictionary=False, row_group_size=10_000)


def _write_csv(
    spectra: Spectra, headings: list[str], notes: dict[str, list[str]], file: io.BufferedIOBase
) -> None:
    import pandas as pd
    import pyarrow.compute as pc

    file.write(",".join(["id", *headings, *notes]).encode() + b"\n")
    text = defuse_formulas(pd.DataFrame({"id": spectra.ids, **notes})).to_numpy()
    for rows in _blocks(spectra):
        values = spectra.absorbance[rows]
        cells = pa.array(values.ravel(), from_pandas=True).cast(pa.string()).fill_null("")
        offsets = np.arange(len(values) + 1, dtype=np.int32) * len(headings)
        lines = pc.binary_join(pa.ListArray.from_arrays(offsets, cells), ",").to_pylist()
        for (name, *others), numbers in zip(text[rows], lines, strict=True):
            file.write(",".join([_quoted(name), numbers, *map(_quoted, others)]).encode() + b"\n")


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if any(c in cell for c in ',;\t"\r\n') else cell
