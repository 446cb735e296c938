"""Writing outputs so that a reader sees the whole file or none of it."""

from __future__ import annotations

import fcntl
import hashlib
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_ROWS_AT_ONCE = 50_000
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
        if (record := record_of(path)).exists():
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
    if not (is_suspect := text.str.startswith(_FORMULA_STARTS)).any():
        return text
    return text.where(~is_suspect | text.str.fullmatch(_SIGNED_NUMBER), "'" + text)


def csv_text(table: pd.DataFrame, digits: int = 8, header: bool = True) -> str:
    """CSV with `digits` significant digits, in which users' text stays text."""
    return defuse_formulas(table).to_csv(
        header=header, index=False, float_format=f"%.{digits}g", lineterminator="\n"
    )


def write_table(table: pd.DataFrame, path: str | Path, digits: int = 8) -> None:
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        for start in range(0, max(len(table), 1), _ROWS_AT_ONCE):
            file.write(csv_text(table.iloc[start : start + _ROWS_AT_ONCE], digits, not start))


def write_parquet(table: pd.DataFrame, path: str | Path) -> None:
    with atomic_path(path) as scratch:
        table.to_parquet(scratch, index=False)


def sha256(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
