"""The file in a results folder from which its tables and pages are made.

It is a zip of run.json, Parquet tables and NumPy arrays, with no pickle. A spectrum's row is its
place in the run, which is also the index of its row of identifications. A map is kept as
the runs of its pixels' particle numbers.
"""

from __future__ import annotations

import hashlib
import json
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from polymerid import __version__
from polymerid.archives import opened_archive, read_array, read_parquet, write_array, write_member
from polymerid.errors import InputError
from polymerid.identification.answers import Answers, reference_names
from polymerid.identification.facts import model_facts
from polymerid.identification.matcher import Matcher
from polymerid.identification.model import Model
from polymerid.models.grid import GRID
from polymerid.spectra import Spectra
from polymerid.survey.checksums import Finder
from polymerid.survey.particles.maps import filter_rows
from polymerid.survey.sample_sheet import sample_table

if TYPE_CHECKING:
    from polymerid.survey.run import Findings

FILE = "results.polymerid"
FORMAT = "polymerid-results"
FORMAT_VERSION = 1

_MANIFEST = "run.json"
_BATCH_ROWS = 1000  # A batch is read whole, even for one spectrum.


class StoreWriter:
    """Writes spectra into an open zip as they stream past, and then what the run found."""

    def __init__(self, archive: zipfile.ZipFile, model: Model) -> None:
        self._archive, self._model = archive, model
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

    def finish(self, findings: Findings, arguments: dict[str, Any]) -> Finder:
        """Returns the spectra as `Results` will find them."""
        model, matcher = self._model, self._model.matcher
        write_array(self._archive, "references", matcher.references.absorbance)
        references = {"polymer": matcher.references.labels, "name": reference_names(matcher)}
        # Only the outlines on a map depend on the model, so without maps this is left out.
        outliner = _digest(matcher) if findings.filters else ""
        for name, table in (
            ("identifications", findings.identifications),
            ("sizes", findings.sizes),
            ("details", findings.details),
            ("checksums", findings.checksums),
            ("filters", filter_rows(findings.filters, findings.inventory.maps)),
            ("files", findings.inventory.files),
            ("samples", sample_table(findings.inventory.samples)),
            ("references", pd.DataFrame(references)),
        ):
            write_member(self._archive, f"{name}.parquet", table.to_parquet())
        for place, each in enumerate(findings.filters):
            write_array(self._archive, f"maps/{place}", each.found.runs)
        manifest = {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "model": {
                "name": model.name,
                "method": matcher.method,
                "description": model.description,
                "threshold": model.threshold,
                "reference_count": len(matcher.references),
                "materials": dict(model.materials),
                "libraries": model.libraries,
                "facts": model_facts(model),
            },
            "polymerid": __version__,
            "outliner": outliner,
            "arguments": arguments,
            "refused": findings.refused,
            "notes": findings.notes,
            "batches": self._batches,
        }
        write_member(self._archive, _MANIFEST, json.dumps(manifest, indent=1))
        return Finder(findings.identifications, findings.checksums, findings.sizes, outliner)


def _digest(matcher: Matcher) -> str:
    digest = hashlib.sha256(__version__.encode())
    for array in matcher.to_arrays().values():
        digest.update(array.tobytes())
    return digest.hexdigest()[:16]


def require(folder: Path) -> Path:
    if not (path := folder / FILE).is_file():
        raise InputError(f"{folder} holds no {FILE}. `polymerid identify --out` writes one.")
    return path


@contextmanager
def _archive(folder: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    remedy = "Run `polymerid identify` again."
    with opened_archive(require(folder), _MANIFEST, FORMAT, FORMAT_VERSION, remedy) as found:
        yield found


@contextmanager
def opened(folder: Path) -> Iterator[tuple[dict[str, Any], Callable[[str], pd.DataFrame]]]:
    """The manifest, and a function that reads a table by its name."""
    with _archive(folder) as (archive, manifest):
        yield manifest, lambda name: read_parquet(archive, name)


def read_spectra(folder: Path, rows: pd.DataFrame) -> Spectra:
    absorbance = _gather(folder, rows.index.to_numpy(), "absorbance")
    return Spectra(GRID, absorbance, rows["id"].to_numpy(), rows["polymer"].to_numpy())


def read_candidates(folder: Path, rows: pd.DataFrame) -> np.ndarray:
    """(rows, up to 3): the closest of the references in each of a row's best classes."""
    return _gather(folder, rows.index.to_numpy(), "candidates")


def read_references(folder: Path) -> Spectra:
    with _archive(folder) as (archive, _):
        about, absorbance = read_parquet(archive, "references"), read_array(archive, "references")
    return Spectra(GRID, absorbance, about["name"].to_numpy(), about["polymer"].to_numpy())


def read_labels(folder: Path, place: int) -> np.ndarray:
    """The particle numbers of the pixels of the map in this row of the filters, row after row."""
    with _archive(folder) as (archive, _):
        return np.repeat(*read_array(archive, f"maps/{place}"))


def _gather(folder: Path, rows: np.ndarray, name: str) -> np.ndarray:
    """These rows of one of the arrays that were written batch by batch."""
    with _archive(folder) as (archive, manifest):
        firsts = np.array(manifest["batches"])
        batch_of, parts, order = firsts.searchsorted(rows, "right") - 1, [], []
        for batch in np.unique(batch_of) if len(rows) else [0]:
            order.append(wanted := np.flatnonzero(batch_of == batch))
            values = read_array(archive, f"spectra/{batch}/{name}")
            parts.append(values[rows[wanted] - firsts[batch]])
    return np.concatenate(parts)[np.argsort(np.concatenate(order))]
