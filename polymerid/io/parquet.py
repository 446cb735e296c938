"""Parquet tables, a few thousand rows at a time."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from polymerid.io import limits
from polymerid.io.dialect import TYPED_CELLS, parse_number, spell

_BATCHES_IN_MEMORY = 8


def read_parquet(path: str) -> tuple[list[str], Iterator[list[pa.Array]]]:
    """The headings, and the columns of each batch of rows."""
    names = pq.read_schema(path).names
    limits.check_points(len(names))
    return [name.replace("__index_level_0__", "index") for name in names], _batches(path)


def _batches(path: str) -> Iterator[list[pa.Array]]:
    with pq.ParquetFile(path, pre_buffer=False) as file:
        step = max(1, limits.BATCH_VALUES // max(len(file.schema_arrow), 1))
        for group in range(file.num_row_groups):
            if file.metadata.row_group(group).num_rows > _BATCHES_IN_MEMORY * step:
                yield from _spooled_batches(file, group, step)
            else:
                batches = file.iter_batches(step, [group], use_threads=False)
                yield from (batch.columns for batch in batches)


def _spooled_batches(file: pq.ParquetFile, group: int, step: int) -> Iterator[list[pa.Array]]:
    """Unpack a tall row group to a temporary file, one column at a time.

    Read side by side, every column would hold its pages in memory: gigabytes, for spectra.
    """
    rows = file.metadata.row_group(group).num_rows
    starts = range(0, rows, step)
    places: list[list[tuple[int, int]]] = [[] for _ in starts]
    schemas = []
    with tempfile.TemporaryFile() as spool:
        for name in file.schema_arrow.names:
            column = file.read_row_group(group, [name], use_threads=False).column(name)
            if pa.types.is_dictionary(column.type):
                column = column.cast(column.type.value_type)
            whole = pa.record_batch([column.combine_chunks()], [name])
            schemas.append(whole.schema)
            for batch, start in zip(places, starts, strict=True):
                batch.append((spool.tell(), spool.write(whole.slice(start, step).serialize())))

        def load(place: tuple[int, int], schema: pa.Schema) -> pa.Array:
            spool.seek(place[0])
            return pa.ipc.read_record_batch(pa.py_buffer(spool.read(place[1])), schema).column(0)

        for batch in places:
            yield list(map(load, batch, schemas))


class ArrowGrid:
    """Consecutive rows of Arrow columns, with the members of `TextGrid`."""

    dialect = TYPED_CELLS
    cut_short = False

    def __init__(self, columns: list[pa.Array]) -> None:
        self._columns = columns
        self.widths = np.full(len(columns[0]), len(columns))

    def row(self, index: int) -> list[str]:
        return [spell(column[index].as_py()).strip() for column in self._columns]

    def column(self, index: int) -> list[str]:
        return [spell(cell).strip() for cell in self._columns[index].to_pylist()]

    def numbers(self, columns: np.ndarray) -> tuple[np.ndarray, dict[int, int]]:
        values = np.empty((len(columns), len(self.widths)))
        text: dict[int, int] = {}
        for place, index in enumerate(columns.tolist()):
            column = self._columns[index]
            if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
                values[place] = column.to_numpy(zero_copy_only=False)
            else:
                numbers = [parse_number(cell) for cell in self.column(index)]
                values[place] = np.array(numbers, float)
                text = {row: index for row, number in enumerate(numbers) if number is None} | text
        return np.ascontiguousarray(values.T), text
