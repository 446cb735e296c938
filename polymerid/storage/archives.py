"""Stored data: zips of a JSON manifest, arrays and tables. Opening one runs no code from it."""

from __future__ import annotations

import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from polymerid.errors import InputError

# What zipfile, json, numpy and pyarrow raise on bytes that are not what they should be.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(LookupError, TypeError, ValueError),
)


class RefusalError(InputError):
    """The file is not damaged, but must not be opened: it has a newer format, for example."""


def write_member(archive: zipfile.ZipFile, name: str, content: str | bytes) -> None:
    """Store no timestamp, so that equal content gives equal files."""
    archive.writestr(zipfile.ZipInfo(name), content)


def write_array(archive: zipfile.ZipFile, name: str, array: np.ndarray) -> None:
    with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
        np.save(member, array, allow_pickle=False)


def read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(f"{name}.npy") as member:
        if np.lib.format.read_magic(member) != (1, 0):
            raise ValueError(f"{name} is not an array that polymerid writes")
        # NumPy allocates what the header claims, so a wrong shape would look like lack of memory.
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if math.prod(shape) * dtype.itemsize > archive.getinfo(member.name).file_size:
            raise ValueError(f"{name} is too short for its shape, {shape}")
        member.seek(0)
        return np.load(member, allow_pickle=False)


def read_parquet(archive: zipfile.ZipFile, name: str) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(archive.read(f"{name}.parquet")))


@contextmanager
def opened_archive(
    path: Path, manifest_name: str, kind: str, newest: int, remedy: str
) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """The zip and its manifest. Damage that shows within the block is an `InputError` too."""
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            manifest = json.loads(archive.read(manifest_name))
            if manifest["format"] != kind:
                raise ValueError(f"its format is {manifest['format']!r}")
            if manifest["version"] > newest:
                raise RefusalError(
                    f"{path} is from a newer polymerid: its format has version "
                    f"{manifest['version']}, and this release reads up to {newest}. "
                    "Upgrade polymerid."
                )
            yield archive, manifest
        except RefusalError:
            raise
        except _DAMAGE as error:
            raise InputError(
                f"{path} is damaged, or is not a {kind.replace('-', ' ')} file "
                f"({type(error).__name__}: {error}). {remedy}"
            ) from error
