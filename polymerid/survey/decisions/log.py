"""The log of decisions, which only grows. Its file is a zip of record.json and a Parquet table.

Each entry has its particle's `IDENTITY_COLUMNS`. An empty `polymer` takes a decision back. Two
columns tie the log to corrections.csv: `listed_as` is the id of the entry's row there, and is
emptied when that row is replaced, and `saved` says that the row must not vanish without a note.
"""

from __future__ import annotations

import io
import json
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from polymerid.storage.archives import opened_archive, read_parquet, write_member
from polymerid.survey.decisions.index import IDENTITY_COLUMNS

LOG_FILE = "corrections.polymerid"
FORMAT = "polymerid-corrections"
FORMAT_VERSION = 2

TYPES = (
    dict.fromkeys(IDENTITY_COLUMNS, "float64")
    | dict.fromkeys(("time", "id", "polymer", "material", "reviewer", "note"), "str")
    | dict.fromkeys(("file", "known_by", "model", "listed_as"), "str")
    | {"saved": "bool"}
)

_MANIFEST = "record.json"


def read_log(path: Path) -> pd.DataFrame:
    if not path.exists():
        return as_log(pd.DataFrame(columns=list(TYPES)))
    remedy = "Copy it again. If you delete it, each correction goes to the particle with its id."
    with opened_archive(path, _MANIFEST, FORMAT, FORMAT_VERSION, remedy) as (archive, manifest):
        table = read_parquet(archive, "corrections")
        return as_log(_from_format_1(table, path) if manifest["version"] == 1 else table)


def as_log(table: pd.DataFrame) -> pd.DataFrame:
    return table[list(TYPES)].astype(TYPES).reset_index(drop=True)


def log_bytes(log: pd.DataFrame) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        write_member(archive, _MANIFEST, json.dumps({"format": FORMAT, "version": FORMAT_VERSION}))
        write_member(archive, "corrections.parquet", log.to_parquet())
    return content.getvalue()


def time_text(seconds: float) -> str:
    """In UTC, so that entries from different computers sort."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _from_format_1(record: pd.DataFrame, path: Path) -> pd.DataFrame:
    """That format held only the present state, with no times. The file's own time stands in."""
    return record.assign(
        time=time_text(path.stat().st_mtime),
        file=[name.partition("#")[0] for name in record["id"]],
        known_by=record["has_twin"].map({True: "id", False: "values"}),
        listed_as=record["id"],
    )
