"""Reading the files of a results folder from which its tables and pages are made.

Each is a zip of a JSON manifest, Parquet tables and NumPy arrays, with no pickle. results.polymerid
holds a run: its particles, their spectra, and the samples as they were then. samples.polymerid
holds the samples once a count has changed them. Samples are stored, although they follow from the
sheets, so that a later release's rules for placing files do not change old results.
"""

from __future__ import annotations

import hashlib
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.identification.card import Library, ModelCard
from polymerid.io import Failure
from polymerid.spectra import Spectra
from polymerid.storage.archives import (
    RefusalError,
    opened_archive,
    read_array,
    read_parquet,
    write_member,
)
from polymerid.storage.files import atomic_path
from polymerid.survey.arguments import absolute, from_store, relative
from polymerid.survey.migration import from_format_1
from polymerid.survey.particles.table import Inventory, Particles
from polymerid.survey.samples.samples import Samples
from polymerid.survey.samples.sheets import Sheet, Sheets
from polymerid.techniques import Technique, technique_named

FILE, SAMPLES_FILE = "results.polymerid", "samples.polymerid"
FORMAT, FORMAT_VERSION, MANIFEST = "polymerid-results", 2, "run.json"
PARTICLE_TABLES = ("answers", "keys", "on_maps", "maps", "scans")

_SAMPLE_TABLES = ("fractions", "places", "map_places", "details", "files")
_SAMPLES_FORMAT, _SAMPLES_MANIFEST = "polymerid-samples", "samples.json"


class Run(NamedTuple):
    """One run in a results folder, whose spectra and maps are read on demand.

    Attributes:
        digest: A digest of its file, by which another run into the folder is noticed.
        version: The release of polymerid that identified the spectra.
        outliner: A digest of the model, if it drew outlines on maps.
        arguments: Those with which `analyse` runs again. Empty if any was given in memory.
    """

    folder: Path
    digest: str
    version: str
    model: ModelCard
    outliner: str
    arguments: dict[str, Any]

    @classmethod
    def from_manifest(cls, folder: Path, archive: zipfile.ZipFile, manifest: dict[str, Any]) -> Run:
        libraries = [Library(*fields) for fields in manifest["model"]["libraries"]]
        return cls(
            folder,
            _digest(archive),
            manifest["polymerid"],
            ModelCard(**manifest["model"] | {"libraries": libraries}),
            manifest["outliner"],
            from_store(folder, manifest["arguments"]),
        )

    @property
    def technique(self) -> Technique:
        return technique_named(self.model.technique)

    @contextmanager
    def opened(self) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
        with _archive(self.folder) as (archive, manifest):
            if _digest(archive) != self.digest:
                raise RefusalError(
                    f"Another run has replaced the results in {self.folder}. Open them again."
                )
            yield archive, manifest

    def require_current(self) -> None:
        """Raise an error if another run has replaced this one."""
        with self.opened():
            pass

    def spectra(self, rows: pd.DataFrame) -> Spectra:
        absorbance = self._gather(rows.index.to_numpy(), "absorbance")
        return replace(self.technique.on_grid(absorbance), ids=rows["id"], labels=rows["polymer"])

    def candidates(self, rows: pd.DataFrame) -> np.ndarray:
        """(rows, up to 3): the closest of the references in each of a row's best classes."""
        return self._gather(rows.index.to_numpy(), "candidates")

    def references(self) -> Spectra:
        with self.opened() as (archive, _):
            about, values = read_parquet(archive, "references"), read_array(archive, "references")
        return replace(self.technique.on_grid(values), ids=about["name"], labels=about["polymer"])

    def labels(self, place: int) -> np.ndarray:
        """The particle numbers of the pixels of one of the maps, row after row."""
        with self.opened() as (archive, _):
            return np.repeat(*read_array(archive, f"maps/{place}"))

    def _gather(self, rows: np.ndarray, name: str) -> np.ndarray:
        """These rows of one of the arrays that were written batch by batch."""
        with self.opened() as (archive, manifest):
            firsts = np.array(manifest["batches"])
            batch_of, parts, order = firsts.searchsorted(rows, "right") - 1, [], []
            for batch in np.unique(batch_of) if len(rows) else [0]:
                order.append(np.flatnonzero(batch_of == batch))
                values = read_array(archive, f"spectra/{batch}/{name}")
                parts.append(values[rows[order[-1]] - firsts[batch]])
        return np.concatenate(parts)[np.argsort(np.concatenate(order))]


def require(folder: Path) -> Path:
    if not (folder / FILE).is_file():
        raise InputError(f"{folder} holds no {FILE}. `polymerid identify --out` writes one.")
    return folder / FILE


def read_run(folder: Path) -> tuple[Run, Particles, Samples]:
    """The samples are as they were last counted."""
    with _archive(folder) as (archive, manifest):
        run = Run.from_manifest(folder, archive, manifest)
        if manifest["version"] == 1:
            particles, samples = from_format_1(archive, manifest, folder)
        else:
            tables = {name: read_parquet(archive, name) for name in PARTICLE_TABLES}
            refused = [Failure(*failure) for failure in manifest["inventory"].pop("refused")]
            inventory = Inventory(**manifest["inventory"], refused=refused)
            particles = Particles(**tables, inventory=inventory, notes=manifest["notes"])
            samples = _read_samples(archive, manifest["samples"], folder)
    if (folder / SAMPLES_FILE).exists():
        remedy = "Delete it, and count again with --samples."
        with opened_archive(
            folder / SAMPLES_FILE, _SAMPLES_MANIFEST, _SAMPLES_FORMAT, FORMAT_VERSION, remedy
        ) as (archive, manifest):
            if manifest["run"] == run.digest:
                samples = _read_samples(archive, manifest["samples"], folder)
    return run, particles, samples


def save_samples(run: Run, samples: Samples) -> None:
    """Keep new samples for a run, without writing its spectra again."""
    with (
        atomic_path(run.folder / SAMPLES_FILE) as scratch,
        zipfile.ZipFile(scratch, "w") as archive,
    ):
        manifest = {"format": _SAMPLES_FORMAT, "version": FORMAT_VERSION, "run": run.digest}
        manifest["samples"] = write_samples(archive, samples, run.folder)
        write_member(archive, _SAMPLES_MANIFEST, json.dumps(manifest, indent=1))


def write_samples(archive: zipfile.ZipFile, samples: Samples, folder: Path) -> dict[str, Any]:
    """Write their tables and the cells of their sheets, and return the rest for the manifest."""
    rest = samples._asdict()
    for name in _SAMPLE_TABLES:
        write_member(archive, f"samples/{name}.parquet", rest.pop(name).to_parquet())
    sheets = []
    for place, (name, path, checksum, cells) in enumerate(samples.sheets.sheets):
        write_member(archive, f"sheets/{place}.parquet", cells.to_parquet())
        sheets.append([name, path and relative(path, folder), checksum])
    inputs = [relative(path, folder) for path in samples.sheets.inputs]
    return rest | {"sheets": samples.sheets._asdict() | {"sheets": sheets, "inputs": inputs}}


def _read_samples(archive: zipfile.ZipFile, rest: dict[str, Any], folder: Path) -> Samples:
    tables = {name: read_parquet(archive, f"samples/{name}") for name in _SAMPLE_TABLES}
    stored, sheets = rest.pop("sheets"), []
    for place, (name, path, checksum) in enumerate(stored["sheets"]):
        cells = read_parquet(archive, f"sheets/{place}")
        sheets.append(Sheet(name, path and absolute(path, folder), checksum, cells))
    inputs = [absolute(path, folder) for path in stored["inputs"]]
    return Samples(Sheets(**stored | {"sheets": sheets, "inputs": inputs}), **tables, **rest)


def _digest(archive: zipfile.ZipFile) -> str:
    """It uses the checksums in the zip's directory, so that no member has to be read."""
    members = [(member.filename, member.CRC) for member in archive.infolist()]
    return hashlib.sha256(repr(members).encode()).hexdigest()[:16]


@contextmanager
def _archive(folder: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    remedy = "Run `polymerid identify` again."
    with opened_archive(require(folder), MANIFEST, FORMAT, FORMAT_VERSION, remedy) as found:
        yield found
