"""Writing results.polymerid during a run. `store.py` reads it, and needs no model for that."""

from __future__ import annotations

import hashlib
import json
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from polymerid import __version__
from polymerid.identification.answers import Answers, reference_names
from polymerid.identification.card import ModelCard
from polymerid.identification.description import model_facts
from polymerid.identification.model import Model
from polymerid.maps.analysed import AnalysedMap
from polymerid.storage.archives import write_array, write_member
from polymerid.survey import store
from polymerid.survey.particles.table import Particles
from polymerid.survey.samples.samples import Samples

_BATCH_ROWS = 1000  # A batch is read whole, even for one spectrum.


class StoreWriter:
    """Writes spectra into an open zip as they stream past, and then what the run found."""

    def __init__(self, archive: zipfile.ZipFile, model: Model, folder: Path) -> None:
        self._archive, self._model, self._folder = archive, model, folder
        self._first_rows: list[int] = []  # Where each batch starts.
        self._rows = 0

    def add(self, answers: Answers) -> None:
        rows = len(answers.table)
        if self._first_rows and not rows:
            return
        # A run without particles still writes one batch, which gives the arrays their shapes.
        for start in range(0, max(rows, 1), _BATCH_ROWS):
            batch, name = slice(start, start + _BATCH_ROWS), f"spectra/{len(self._first_rows)}"
            absorbance = answers.spectra.absorbance[batch].astype(np.float32, copy=False)
            write_array(self._archive, f"{name}/absorbance", absorbance)
            write_array(self._archive, f"{name}/candidates", answers.references[batch])
            self._first_rows.append(self._rows + start)
        self._rows += rows

    def finish(
        self,
        particles: Particles,
        maps: Sequence[AnalysedMap],
        samples: Samples,
        arguments: dict[str, Any],
    ) -> store.Run:
        archive, model, classifier = self._archive, self._model, self._model.classifier
        write_array(archive, "references", classifier.references.absorbance)
        references = {
            "polymer": classifier.references.labels,
            "name": reference_names(classifier.references),
        }
        write_member(archive, "references.parquet", pd.DataFrame(references).to_parquet())
        for name in store.PARTICLE_TABLES:
            write_member(archive, f"{name}.parquet", getattr(particles, name).to_parquet())
        for place, analysed in enumerate(maps):
            write_array(archive, f"maps/{place}", analysed.found.runs)
        card = ModelCard(
            model.name,
            classifier.method,
            model.description,
            model.threshold,
            len(classifier.references),
            dict(model.materials),
            list(model.libraries),
            model_facts(model),
            model.technique.name,
        )
        manifest = {
            "format": store.FORMAT,
            "version": store.FORMAT_VERSION,
            "polymerid": __version__,
            "model": card._asdict(),
            "outliner": _digest(model) if maps else "",
            "arguments": arguments,
            "inventory": particles.inventory._asdict(),
            "notes": particles.notes,
            "batches": self._first_rows,
            "samples": store.write_samples(archive, samples, self._folder),
        }
        text = json.dumps(manifest, indent=1)
        write_member(archive, store.MANIFEST, text)
        return store.Run.from_manifest(self._folder, archive, json.loads(text))


def _digest(model: Model) -> str:
    digest = hashlib.sha256(__version__.encode())
    for array in model.classifier.to_arrays().values():
        digest.update(array.tobytes())
    return digest.hexdigest()[:16]
