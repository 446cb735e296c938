"""The job that trains the study's winner for `identify --model`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from polymerid.errors import InputError
from polymerid.identification.training import train
from polymerid.models.recipes import Recipe
from polymerid.reports.study.tables import StudyTables
from polymerid.storage.files import write_text
from polymerid.study.library import StudyLibrary
from polymerid.study.winner import best_first


def save(library: str, model: str, recipes: list[list[Any]], name: str, seed: int) -> None:
    """Train on the whole library, without noise. The study has measured its quality already."""
    study = StudyTables(Path(model).parent, "")
    winner = best_first(study["kappa"], study["transfer"]).iloc[0]
    by_name = {(fields[0], fields[1]): Recipe(*fields) for fields in recipes}
    recipe = by_name[winner["model"], winner["transform"]]
    spectra = StudyLibrary.load(library).spectra
    try:
        train(spectra, method=recipe, name=name, folds=0, seed=seed).save(model)
    except InputError as error:
        # The study takes libraries that `identify` cannot use, and must still finish.
        write_text(f"No model could be made. {error}\n", model)
