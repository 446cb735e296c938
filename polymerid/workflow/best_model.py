"""The jobs on the recipe that a study recommends: its model, and the bands that it relies on."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from polymerid.config import Config
from polymerid.errors import InputError
from polymerid.identification.card import Library
from polymerid.identification.training import train
from polymerid.models.recipes import Recipe
from polymerid.reports.study.tables import StudyTables
from polymerid.storage.files import write_text
from polymerid.storage.tables import write_table
from polymerid.study.importances import importances
from polymerid.study.jobs.noise import read_noises
from polymerid.study.library import StudyLibrary
from polymerid.study.recommendations import saved_recipe


def save(
    library: str, model: str, recipes: list[list[Any]], name: str, checksum: str, seed: int
) -> None:
    """Train on the whole library, without noise. The study has measured its quality already."""
    recipe, spectra = _recommended(recipes, model), StudyLibrary.load(library).spectra
    try:
        trained = train(spectra, method=recipe, name=name, folds=0, seed=seed)
        # The record is of the library's files, as in library.json, and not of spectra in memory.
        replace(trained, libraries=(Library(name, checksum),)).save(model)
    except InputError as error:
        # The study takes libraries that `identify` cannot use, and must still finish.
        write_text(f"No model could be made. {error}\n", model)


def mask_windows(
    library: str,
    noises: list[str],
    table: str,
    recipes: list[list[Any]],
    resampling: Config,
    seed: int,
) -> None:
    prepared, recipe = StudyLibrary.load(library), _recommended(recipes, table)
    write_table(importances(prepared, recipe, read_noises(noises), resampling, seed), table)


def _recommended(recipes: list[list[Any]], result: str) -> Recipe:
    ranked = StudyTables(Path(result).parent, "")["recipes"]
    return saved_recipe(ranked, [Recipe(*fields) for fields in recipes])
