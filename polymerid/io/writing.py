"""Writing spectra as one table that reads back the same."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from polymerid.io import limits, names
from polymerid.io.dialect import spell
from polymerid.io.units import terms
from polymerid.io.units.interpret import stands_as_absorbance
from polymerid.spectra import Spectra
from polymerid.storage.files import atomic_path
from polymerid.storage.outputs import Kind, check_output, starts_like
from polymerid.storage.tables import write_table


def _is_table(path: Path) -> bool:
    """Whether a file starts with the headings that `write_spectra` gives."""
    if path.suffix.lower() != ".parquet":
        return starts_like(rb"id,\d")(path)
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
    if path.suffix.lower() == ".parquet":
        values = dict(zip(headings, spectra.absorbance.T, strict=True))
        table = pa.table({"id": spectra.ids, **values, **notes})
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            pq.write_table(table, file, use_dictionary=False, row_group_size=10_000)
    else:
        numbers = pd.DataFrame(spectra.absorbance, columns=headings, copy=False)
        table = pd.concat([pd.DataFrame({"id": spectra.ids}), numbers, pd.DataFrame(notes)], axis=1)
        # A semicolon or a tab in an id must not pass for the separator when the table is read.
        write_table(table, path, digits=None, also_quote=";\t")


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
    step = max(1, limits.BATCH_VALUES // 8 // len(spectra.wavenumbers))
    blocks = (spectra.absorbance[start : start + step] for start in range(0, len(spectra), step))
    if not all(stands_as_absorbance(spectra.wavenumbers, block) for block in blocks):
        notes["unit"] = [terms.FINAL] * len(spectra)
    return notes
