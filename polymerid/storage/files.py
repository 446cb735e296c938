"""Writing outputs so that a reader sees the whole file or none of it."""

from __future__ import annotations

import fcntl
import gzip
import hashlib
import os
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

if TYPE_CHECKING:
    import pandas as pd

_CELLS_AT_ONCE = 500_000
_FORMULA_STARTS = ("=", "@", "+", "-", "\t", "\n")
_SIGNED_NUMBER = r"[+-]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` if the block succeeds.

    If `path` has a record, as `outputs.make_room` starts one, the new content is recorded.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())  # Network file systems report a full disk only here.
        record = record_of(path)
        if record.exists():
            # The old and the new content are both on record until the rename, in case of a kill.
            checksum = f"{sha256(scratch)}\n"
            with record.open("a") as file:
                file.write(checksum)
            scratch.replace(path)
            record.write_text(checksum)
        else:
            scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def locked(path: Path, on_wait: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Hold a lock on a folder or a lock file. If the file system allows none, go on without."""
    with ExitStack() as stack:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            lock = os.open(path, os.O_RDONLY if path.is_dir() else os.O_WRONLY | os.O_CREAT, 0o666)
            stack.callback(os.close, lock)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                on_wait()
                fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def record_of(path: Path) -> Path:
    """The hidden file that holds the checksum of a result as polymerid wrote it."""
    return path.with_name(f".{path.name}.sha256")


def write_text(text: str, path: str | Path) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def defuse_formulas(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before any cell or heading that a spreadsheet would run as a formula."""
    safe = table.copy(deep=False)
    for name in table.select_dtypes(include=["object", "str", "category"]):
        safe[name] = _as_text(table[name])
    safe.columns = _as_text(table.columns)
    return safe


def _as_text(cells: pd.Series | pd.Index) -> pd.Series | pd.Index:
    # A lone carriage return is not quoted in CSV, and would start a row.
    text = cells.astype("str").str.replace("\r", "\n")
    is_suspect = text.str.startswith(_FORMULA_STARTS)
    if not is_suspect.any():
        return text
    return text.where(~is_suspect | text.str.fullmatch(_SIGNED_NUMBER), "'" + text)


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


def sha256(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
