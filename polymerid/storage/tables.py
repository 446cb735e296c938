"""Writing tables. Every CSV file of the package gets its text here."""

from __future__ import annotations

import gzip
import re
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polymerid.storage.files import atomic_path

_CELLS_AT_ONCE = 500_000
_FORMULA_STARTS = ("=", "@", "+", "-", "\t", "\n")
_SIGNED_NUMBER = r"[+-]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"


def write_table(
    table: pd.DataFrame, path: str | Path, digits: int | None = 8, also_quote: str = ""
) -> None:
    """Write `csv_text` atomically, and gzipped if the name ends in .gz."""
    step = _CELLS_AT_ONCE // max(table.shape[1], 1) + 1
    with atomic_path(path) as scratch, scratch.open("wb") as plain:
        packed = scratch.suffix.lower() == ".gz"
        with gzip.GzipFile("", "wb", 4, plain, mtime=0) if packed else plain as file:
            for start in range(0, max(len(table), 1), step):
                rows = table.iloc[start : start + step]
                file.write(csv_text(rows, digits, start == 0, also_quote=also_quote).encode())


def csv_text(
    table: pd.DataFrame,
    digits: int | None = 8,
    header: bool = True,
    separator: str = ",",
    also_quote: str = "",
) -> str:
    """A table as CSV, in which users' text stays text in a spreadsheet.

    Args:
        table: Its index is left out, and its missing values become empty cells.
        digits: The significant digits of floats. With None, they keep every digit.
        header: Whether the headings come first.
        separator: What stands between the cells.
        also_quote: Characters for which a cell is quoted, besides those that CSV demands.
    """
    lines = csv_lines(table, digits, separator, also_quote)
    if header:
        lines.insert(0, separator.join(_quoted(table.columns, separator + also_quote).to_pylist()))
    return "\n".join([*lines, ""])


def csv_lines(
    table: pd.DataFrame, digits: int | None = 8, separator: str = ",", also_quote: str = ""
) -> list[str]:
    """The rows of `csv_text`, each without the end of its line.

    Arrow joins the cells, since `DataFrame.to_csv` is many times slower on a table of spectra.
    """
    parts, start = [], 0
    for dtype, run in groupby(table.dtypes):
        columns = table.iloc[:, start : start + len(list(run))]
        start += columns.shape[1]
        if dtype.kind == "f":
            values = columns.to_numpy(dtype.type, na_value=np.nan)
            parts.append(_joined_floats(values, digits, separator))
        else:
            parts += [_quoted(column, separator + also_quote) for _, column in columns.items()]
    lines = pc.binary_join_element_wise(*parts, separator).to_pylist() if parts else []
    return [line or '""' for line in lines]  # An empty line would not count as a row.


def _quoted(cells: pd.Series | pd.Index, marks: str) -> pa.Array:
    """The cells as text, in quotes if they hold a quote, a line break or one of `marks`."""
    text = pa.array(_as_text(cells).fillna("")).cast(pa.string())
    in_quotes = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, f'[{re.escape(marks)}"\n]'), in_quotes, text)


def _as_text(cells: pd.Series | pd.Index) -> pd.Series | pd.Index:
    """With an apostrophe before any cell that a spreadsheet would run as a formula."""
    # A lone carriage return is not quoted in CSV, and would start a row.
    text = cells.astype("str").str.replace("\r", "\n")
    is_suspect = text.str.startswith(_FORMULA_STARTS)
    if not is_suspect.any():
        return text
    return text.where(~is_suspect | text.str.fullmatch(_SIGNED_NUMBER), "'" + text)


def _joined_floats(values: np.ndarray, digits: int | None, separator: str) -> pa.Array:
    """Each row of (rows, columns) as text. Spectra have too many columns to take them singly."""
    flat = values.ravel()
    cells = flat if digits is None else [f"{value:.{digits}g}" for value in flat.tolist()]
    text = pa.array(cells, mask=np.isnan(flat)).cast(pa.string()).fill_null("")
    starts = np.arange(len(values) + 1) * values.shape[1]
    return pc.binary_join(pa.ListArray.from_arrays(starts, text), separator)


def write_parquet(table: pd.DataFrame, path: str | Path) -> None:
    with atomic_path(path) as scratch:
        table.to_parquet(scratch, index=False)
