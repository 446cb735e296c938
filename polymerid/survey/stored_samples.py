"""Samples in a zip: their tables and sheets as Parquet, and the rest in its manifest."""

from __future__ import annotations

import zipfile
from pathlib import Path
from typing import Any

from polymerid.storage.archives import read_parquet, write_member
from polymerid.survey.arguments import absolute, relative
from polymerid.survey.samples.sample import Fraction, Sample
from polymerid.survey.samples.samples import Samples
from polymerid.survey.samples.sheets import Sheet, Sheets

_TABLES = ("scans", "details", "files")


def write_samples(archive: zipfile.ZipFile, samples: Samples, folder: Path) -> dict[str, Any]:
    """Writes the tables, and returns the rest for the manifest."""
    for name in _TABLES:
        write_member(archive, f"samples/{name}.parquet", getattr(samples, name).to_parquet())
    sheets = []
    for place, (name, path, checksum, cells) in enumerate(samples.sheets.sheets):
        write_member(archive, f"sheets/{place}.parquet", cells.to_parquet())
        sheets.append([name, path and relative(path, folder), checksum])
    about = {name: value for name, value in samples._asdict().items() if name not in _TABLES}
    inputs = [relative(path, folder) for path in samples.sheets.inputs]
    about["sheets"] = samples.sheets._asdict() | {"sheets": sheets, "inputs": inputs}
    about["samples"] = [
        _as_record(sample) | {"fractions": list(map(_as_record, sample.fractions))}
        for sample in samples.samples
    ]
    return about


def _as_record(part: Sample | Fraction) -> dict[str, Any]:
    return part._asdict() | {"columns": dict(part.columns)}


def read_samples(archive: zipfile.ZipFile, about: dict[str, Any], folder: Path) -> Samples:
    sheets = []
    for place, (name, path, checksum) in enumerate(about["sheets"]["sheets"]):
        cells = read_parquet(archive, f"sheets/{place}")
        sheets.append(Sheet(name, path and absolute(path, folder), checksum, cells))
    inputs = [absolute(path, folder) for path in about["sheets"]["inputs"]]
    about["sheets"] = Sheets(**about["sheets"] | {"sheets": sheets, "inputs": inputs})
    about["samples"] = [
        Sample(**sample | {"fractions": [Fraction(**part) for part in sample["fractions"]]})
        for sample in about["samples"]
    ]
    return Samples(**about, **{name: read_parquet(archive, f"samples/{name}") for name in _TABLES})
