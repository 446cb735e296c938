"""Training a model, where a library may also be the reviewed particles of a results folder."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from polymerid.classes import UNKNOWN
from polymerid.datasets.names import DEFAULT, LIBRARIES, library_name, resolve
from polymerid.errors import InputError
from polymerid.identification import training
from polymerid.identification.assessment import Assessment
from polymerid.identification.loading import ModelSource, load_model
from polymerid.identification.model import Model
from polymerid.identification.training import LibrarySource
from polymerid.io.listing import CORRECTIONS, Listing
from polymerid.spectra import Spectra
from polymerid.survey import store
from polymerid.survey.results import Results, open_results

Source: TypeAlias = LibrarySource | Results

_ROWS_AT_ONCE = 5000


def train(libraries: Source | Sequence[Source], **options: Any) -> Model:
    """Train a model on labelled libraries. See `train_and_assess` for the options."""
    return train_and_assess(libraries, **options)[0]


def train_and_assess(
    libraries: Source | Sequence[Source], *, teach: ModelSource = None, **options: Any
) -> tuple[Model, Assessment | None]:
    """A model, and its cross-validated quality where the libraries allow that.

    Args:
        libraries: Of a results folder, the confirmed and renamed particles are taken.
        teach: The model to add the libraries to: a `Model`, its file, "default" or "simulated".
        options: Those of `identification.training.train_and_assess`.
    """
    sources, names, materials = list[Any](), {}, dict[str, str]()
    for library in [libraries] if isinstance(libraries, Source) else libraries:
        if results := as_results(library):
            library = reviewed_spectra(results)
            names[library] = library_name(results.folder)
            materials |= results.corrections.names
        sources.append(library)
    base = None if teach is None else load_model(teach)
    return training.train_and_assess(sources, teach=base, names=names, known=materials, **options)


def as_results(library: Source) -> Results | None:
    """The results that a library stands for, if it is their folder or their corrections.csv."""
    if not isinstance(library, str | Path):
        return library if isinstance(library, Results) else None
    path = resolve(library, (DEFAULT, *LIBRARIES))
    if not isinstance(path, Path):
        return None
    folder = path.parent if path.name in (CORRECTIONS, store.FILE) else path
    if not (folder / store.FILE).is_file():
        return None
    with Listing(folder) as listing:  # A library of spectra may have been given as `--out`.
        is_library = listing.sources and not (folder / CORRECTIONS).exists()
    return None if is_library else open_results(folder)


def reviewed_spectra(results: Results) -> Spectra:
    """The particles that the analyst gave a polymer, if their range is wide enough."""
    particles = results.particles
    is_narrow = results.answers["flags"][particles.index].str.contains("narrow_range")
    rows = particles[(particles["decided_by"] == "analyst") & ~is_narrow]
    rows = rows[rows["polymer"] != UNKNOWN]
    if not len(rows):
        raise InputError(
            f"{results.folder} has no confirmed or renamed particle to learn from. Review some "
            f"with `polymerid serve`, or in its {CORRECTIONS}."
        )
    return results.spectra(rows)


def changes_in(results: Results, model: Model) -> pd.DataFrame:
    """How many particles that nobody has reviewed `model` would rename: before, after, count."""
    threshold = results.arguments.get("threshold")
    if threshold is not None:
        model = replace(model, chosen_threshold=threshold)
    rows = results.particles[results.particles["decided_by"] == "model"]
    parts = (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))
    after = [name for part in parts for name in model.match(results.spectra(part))[1].polymer]
    table = pd.DataFrame({"before": rows["polymer"], "after": after}, dtype="str")
    return table[table["before"] != table["after"]].value_counts().reset_index()
