"""Text, Excel and Parquet files as the same thing: tables of cells."""

from __future__ import annotations

import csv
import io
import os
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
import openpyxl
import pyarrow as pa
import xlrd

from polymerid.io import limits
from polymerid.io.dialect import SEPARATORS, TYPED_CELLS, Dialect, spell
from polymerid.io.failures import damage_reported
from polymerid.io.tables.parquet import ArrowGrid, read_parquet
from polymerid.io.tables.text import GZIP_ERRORS, TextGrid, text_grids

ZIP_SIGNATURE = b"PK\x03\x04"
_OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"
_PARQUET_SIGNATURE = b"PAR1"
_SHEET_ROWS = 2000

_Item = TypeVar("_Item")


class Grid(Protocol):
    """Consecutive rows of a table. `TextGrid` documents the members."""

    dialect: Dialect
    widths: np.ndarray
    cut_short: bool

    def row(self, index: int) -> list[str]: ...
    def column(self, index: int) -> list[str]: ...
    def numbers(self, columns: np.ndarray) -> tuple[np.ndarray, dict[int, int]]: ...


class Table:
    """A table that can be looked into from the top, then read through once."""

    def __init__(self, grids: Iterator[Grid], format: str, sheet: str = "") -> None:
        self.format, self.sheet = format, sheet
        self._seen, self._rest = list(islice(grids, 1)), grids
        self.dialect = self._seen[0].dialect if self._seen else TYPED_CELLS

    def place(self, layout: str) -> str:
        return f"sheet {self.sheet}, {layout}" if self.sheet else layout

    def rows(self) -> Iterator[list[str]]:
        """The rows as text. Those looked at stay in memory until `grids` passes them."""
        for grid in self._seen:
            yield from map(grid.row, range(len(grid.widths)))
            if grid is self._seen[-1]:
                self._seen.extend(islice(self._rest, 1))

    def grids(self) -> Iterator[tuple[int, Grid]]:
        """Each grid, after the number of rows above it."""
        above = 0
        while grid := self._seen.pop(0) if self._seen else next(self._rest, None):
            yield above, grid
            above += len(grid.widths)


def open_tables(path: str, separators: str = SEPARATORS) -> Iterator[Table]:
    """The table in a file, or each visible sheet of a workbook, going by the file's content."""
    with Path(path).open("rb") as file:
        signature = file.read(4)
    if signature == _PARQUET_SIGNATURE:
        yield Table(_guarded(_parquet_grids(path), pa.ArrowException, OSError), "Parquet")
    elif signature in (ZIP_SIGNATURE, _OLD_EXCEL_SIGNATURE):
        sheets = _sheets(path) if signature == ZIP_SIGNATURE else _old_sheets(path)
        # The workbook readers let through whatever their XML and zip parsers raise.
        for name, rows in _guarded(sheets, Exception):
            yield Table(_guarded(_typed_grids(rows), Exception), "Excel", name)
    else:
        yield Table(_guarded(text_grids(path, separators), *GZIP_ERRORS), "text")


def _guarded(items: Iterator[_Item], *errors: type[Exception]) -> Iterator[_Item]:
    with damage_reported(*errors):
        yield from items


def _sheets(path: str) -> Iterator[tuple[str, Iterable[Sequence[Any]]]]:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_unpacked(unpacked, Path(path).stat().st_size, limits.WHOLE_FILE_BYTES)
    with Path(path).open("rb") as file:
        # openpyxl warns of styles and extensions that it drops, none of which holds a value.
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
        for sheet in workbook.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # Some programs record wrong ones.
                yield sheet.title, sheet.iter_rows(values_only=True)


def _old_sheets(path: str) -> Iterator[tuple[str, Iterable[Sequence[Any]]]]:
    def value(cell: xlrd.sheet.Cell) -> object:
        """What openpyxl would give. xlrd gives errors, truth values and dates as numbers."""
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(cell.value, "#N/A")
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, workbook.datemode)
            return moment.time() if 0 <= cell.value < 1 else moment
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    limits.check_size(Path(path).stat().st_size, limits.WHOLE_FILE_BYTES)
    workbook = xlrd.open_workbook(path, logfile=io.StringIO())
    for sheet in workbook.sheets():
        if not sheet.visibility:
            yield sheet.name, (list(map(value, row)) for row in sheet.get_rows())


def _typed_grids(rows: Iterable[Sequence[Any]]) -> Iterator[Grid]:
    """Typed cells, through the text parser: a sheet's numbers are often stored as text."""
    rows, width = iter(rows), 0
    while some := list(islice(rows, _SHEET_ROWS)):
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        for row in some:
            cells = [spell(cell) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            width = max(width, len(cells))
            writer.writerow(cells and cells + [""] * (width - len(cells)))
        yield TextGrid(text.getvalue().encode(), TYPED_CELLS)


def _parquet_grids(path: str) -> Iterator[Grid]:
    with pa.OSFile(os.fsencode(path)) as file:  # As bytes, since the name need not be UTF-8.
        names, batches = read_parquet(file)
        yield from _typed_grids([names])
        yield from map(ArrowGrid, batches)
