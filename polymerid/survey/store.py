"""The files of a results folder from which its tables and pages are made.

Each is a zip of a JSON manifest, Parquet tables and NumPy arrays, with no pickle. results.polymerid
holds a run: its particles, their spectra, and the samples as they were then. samples.polymerid
holds the samples once a count has changed them. A map is kept as the runs of its pixels' numbers.
"""

from __future__ import annotations

import hashlib
import json
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polymerid import __version__
from polymerid.errors import InputError
from polymerid.identification.answers import Answers, reference_names
from polymerid.identification.facts import ModelFacts, model_facts
from polymerid.identification.model import Library, Model
from polymerid.io import Failure
from polymerid.maps.analysed import AnalysedMap
from polymerid.models.grid import GRID
from polymerid.spectra import Spectra
from polymerid.storage.archives import (
    RefusalError,
    opened_archive,
    read_array,
    read_parquet,
    write_array,
    write_member,
)
from polymerid.storage.files import atomic_path
from polymerid.survey.arguments import from_store
from polymerid.survey.migration import from_format_1
from polymerid.survey.particles.finding import Particles
from polymerid.survey.particles.inputs import Inventory
from polymerid.survey.samples.samples import Samples
from polymerid.survey.stored_samples import read_samples, write_samples

FILE, SAMPLES_FILE = "results.polymerid", "samples.polymerid"
FORMAT, SAMPLES_FORMAT = "polymerid-results", "polymerid-samples"
FORMAT_VERSION = 2

_MANIFEST, _SAMPLES_MANIFEST = "run.json", "samples.json"
_PARTICLE_TABLES = ("answers", "keys", "on_maps", "maps", "scans")
_BATCH_ROWS = 1000  # A batch is read whole, even for one spectrum.


class ModelCard(NamedTuple):
    """What results keep of the model that gave them. See `Model` and its matcher."""

    name: str
    method: str
    description: str
    threshold: float
    reference_count: int
    materials: dict[str, str]
    libraries: list[Library]
    facts: ModelFacts


class Run(NamedTuple):
    """One run in a results folder, whose spectra and maps are read on demand.

    Attributes:
        digest: Of its file, by which another run into the folder is noticed.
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

    @contextmanager
    def opened(self) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
        with _archive(self.folder) as (archive, manifest):
            if _digest(archive) != self.digest:
                raise RefusalError(
                    f"Another run has replaced the results in {self.folder}. Open them again."
                )
            yield archive, manifest

    def require_current(self) -> None:
        with self.opened():
            pass

    def spectra(self, rows: pd.DataFrame) -> Spectra:
        absorbance = self._gather(rows.index.to_numpy(), "absorbance")
        return Spectra(GRID, absorbance, rows["id"].to_numpy(), rows["polymer"].to_numpy())

    def candidates(self, rows: pd.DataFrame) -> np.ndarray:
        """(rows, up to 3): the closest of the references in each of a row's best classes."""
        return self._gather(rows.index.to_numpy(), "candidates")

    def references(self) -> Spectra:
        with self.opened() as (archive, _):
            about, values = read_parquet(archive, "references"), read_array(archive, "references")
        return Spectra(GRID, values, about["name"].to_numpy(), about["polymer"].to_numpy())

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


class StoreWriter:
    """Writes spectra into an open zip as they stream past, and then what the run found."""

    def __init__(self, archive: zipfile.ZipFile, model: Model, folder: Path) -> None:
        self._archive, self._model, self._folder = archive, model, folder
        self._batches: list[int] = []
        self._rows = 0

    def add(self, answers: Answers) -> None:
        rows = len(answers.table)
        for start in range(0, rows or not self._batches, _BATCH_ROWS):
            batch = slice(start, start + _BATCH_ROWS)
            for name, values in (
                ("absorbance", answers.spectra.absorbance[batch].astype(np.float32, copy=False)),
                ("candidates", answers.references[batch]),
            ):
                write_array(self._archive, f"spectra/{len(self._batches)}/{name}", values)
            self._batches.append(self._rows + start)
        self._rows += rows

    def finish(
        self,
        particles: Particles,
        maps: Sequence[AnalysedMap],
        samples: Samples,
        arguments: dict[str, Any],
    ) -> Run:
        archive, model, matcher = self._archive, self._model, self._model.matcher
        write_array(archive, "references", matcher.references.absorbance)
        references = {"polymer": matcher.references.labels, "name": reference_names(matcher)}
        write_member(archive, "references.parquet", pd.DataFrame(references).to_parquet())
        for name in _PARTICLE_TABLES:
            write_member(archive, f"{name}.parquet", getattr(particles, name).to_parquet())
        for place, each in enumerate(maps):
            write_array(archive, f"maps/{place}", each.found.runs)
        card = ModelCard(
            model.name,
            matcher.method,
            model.description,
            model.threshold,
            len(matcher.references),
            dict(model.materials),
            list(model.libraries),
            model_facts(model),
        )
        manifest = {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "polymerid": __version__,
            "model": card._asdict(),
            "outliner": _outliner(model) if maps else "",
            "arguments": arguments,
            "inventory": particles.inventory._asdict(),
            "notes": particles.notes,
            "batches": self._batches,
            "samples": write_samples(archive, samples, self._folder),
        }
        text = json.dumps(manifest, indent=1)
        write_member(archive, _MANIFEST, text)
        return _run(self._folder, archive, json.loads(text))


def require(folder: Path) -> Path:
    if not (folder / FILE).is_file():
        raise InputError(f"{folder} holds no {FILE}. `polymerid identify --out` writes one.")
    return folder / FILE


def read_run(folder: Path) -> tuple[Run, Particles, Samples]:
    """With the samples as they were last counted."""
    with _archive(folder) as (archive, manifest):
        run = _run(folder, archive, manifest)
        if manifest["version"] == 1:
            particles, samples = from_format_1(archive, manifest, run.arguments)
        else:
            tables = {name: read_parquet(archive, name) for name in _PARTICLE_TABLES}
            inventory = Inventory(**manifest["inventory"])
            inventory = inventory._replace(refused=[Failure(*each) for each in inventory.refused])
            particles = Particles(**tables, inventory=inventory, notes=manifest["notes"])
            samples = read_samples(archive, manifest["samples"], folder)
    if (folder / SAMPLES_FILE).exists():
        remedy = "Delete it, and count again with --samples."
        with opened_archive(
            folder / SAMPLES_FILE, _SAMPLES_MANIFEST, SAMPLES_FORMAT, FORMAT_VERSION, remedy
        ) as (archive, manifest):
            if manifest["run"] == run.digest:
                samples = read_samples(archive, manifest["samples"], folder)
    return run, particles, samples


def save_samples(run: Run, samples: Samples) -> None:
    with (
        atomic_path(run.folder / SAMPLES_FILE) as scratch,
        zipfile.ZipFile(scratch, "w") as archive,
    ):
        manifest = {"format": SAMPLES_FORMAT, "version": FORMAT_VERSION, "run": run.digest}
        manifest["samples"] = write_samples(archive, samples, run.folder)
        write_member(archive, _SAMPLES_MANIFEST, json.dumps(manifest, indent=1))


def _run(folder: Path, archive: zipfile.ZipFile, manifest: dict[str, Any]) -> Run:
    card = ModelCard(**manifest["model"])
    card = card._replace(libraries=[Library(*each) for each in card.libraries])
    arguments = from_store(folder, manifest["arguments"])
    return Run(
        folder, _digest(archive), manifest["polymerid"], card, manifest["outliner"], arguments
    )


def _digest(archive: zipfile.ZipFile) -> str:
    """From the checksums in the zip's directory, so nothing else is read."""
    members = [(member.filename, member.CRC) for member in archive.infolist()]
    return hashlib.sha256(repr(members).encode()).hexdigest()[:16]


def _outliner(model: Model) -> str:
    digest = hashlib.sha256(__version__.encode())
    for array in model.matcher.to_arrays().values():
        digest.update(array.tobytes())
    return digest.hexdigest()[:16]


@contextmanager
def _archive(folder: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    remedy = "Run `polymerid identify` again."
    with opened_archive(require(folder), _MANIFEST, FORMAT, FORMAT_VERSION, remedy) as found:
        yield found
