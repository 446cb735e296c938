"""Writing spectra as one table that reads back the same."""

from __future__ import annotations

import gzip
import io
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from polymerid.io import limits, names
from polymerid.io.dialect import spell
from polymerid.io.units import terms
from polymerid.io.units.interpret import stands_as_absorbance
from polymerid.spectra import Spectra
from polymerid.storage.files import atomic_path, defuse_formulas
from polymerid.storage.outputs import Kind, check_output, starts_like


def _is_table(path: Path) -> bool:
    """Whether a file starts with the headings that `write_spectra` gives."""
    if path.suffix.lower() != ".parquet":
        return starts_like(rb"id,\d")(path)
    import pyarrow.parquet as pq

    with suppress(pa.ArrowException), path.open("rb") as file:
        return bool(re.match(r"id,\d", ",".join(pq.read_schema(file).names[:2])))
    return False


TABLE = Kind("a table from `polymerid convert`", _is_table, (".csv", ".csv.gz", ".parquet"))


def write_spectra(
    spectra: Spectra, path: str | Path, columns: Mapping[str, list[str]] | None = None
) -> None:
    """Write a .csv, .csv.gz or .parquet table, with every digit of every value.

    The columns are id, the wavenumbers, and those of class, sample, substance, the pixel and its
    map that the spectra have. A column unit declares values that would otherwise be taken for
    something other than absorbance. Any further `columns` come last.
    """
    path = Path(path)
    check_output(path, TABLE)
    headings = list(map(spell, spectra.wavenumbers.tolist()))
    notes = _notes(spectra) | dict(columns or {})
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
    pixels = [origin.pixel for origin in spectra.origin_list]
    if any(pixels):
        for place, name in enumerate(names.PIXEL_NAMES):
            notes[name] = [str(pixel[place]) if pixel else "" for pixel in pixels]
    maps = [origin.map for origin in spectra.origin_list]
    if any(maps):
        for place, name in enumerate(names.MAP_NAMES):
            notes[name] = [spell(geometry[place]) if geometry else "" for geometry in maps]
    wavenumbers, absorbance = spectra.wavenumbers, spectra.absorbance
    if not all(stands_as_absorbance(wavenumbers, absorbance[rows]) for rows in _blocks(spectra)):
        notes["unit"] = [terms.FINAL] * len(spectra)
    return notes


def _write_parquet(
    spectra: Spectra, headings: list[str], notes: dict[str, list[str]], path: Path
) -> None:
    import pyarrow.parquet as pq

    columns = {"id": spectra.ids, **dict(zip(headings, spectra.absorbance.T, strict=True)), **notes}
    with path.open("wb") as file:
        pq.write_table(pa.table(columns), file, use_dictionary=False, row_group_size=10_000)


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
