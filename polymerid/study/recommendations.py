"""Which recipe to use on noisy spectra, which on real particles, and which to save."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from polymerid.config import Config
from polymerid.evaluation.scores import kappa
from polymerid.evaluation.seeds import generator
from polymerid.models.recipes import NO_AUGMENTATION, Recipe
from polymerid.study.disturbed_scores import FIELD_KAPPA, IDENTITY
from polymerid.study.library import StudyLibrary
from polymerid.study.scorer import KAPPA
from polymerid.study.summary import RECIPE
from polymerid.study.transfer import transfer_score

COLUMNS = ["purpose", *IDENTITY, "test_library", "noise", *KAPPA]
NOISY, PARTICLES, SAVED = "noisy_spectra", "real_particles", "best_model"
CHOOSING_FOLDS = 10


def recipe_table(
    recipes: pd.DataFrame, ranking: pd.DataFrame, transfer: pd.DataFrame
) -> pd.DataFrame:
    """Each recipe's kappas side by side. The first row is the one to save."""
    table = recipes.merge(ranking[RECIPE].assign(noise_kappa=ranking["mean_kappa"]), how="left")
    table["mean_kappa"] = table[["noise_kappa", "field_kappa"]].mean(axis=1)
    if transfer.empty:
        table["test_kappa"] = table["test_mean_kappa"] = np.nan
        order, ascending = ["flattered", "mean_kappa"], [True, False]
    else:
        quietest = transfer[transfer["noise"] == transfer["noise"].iloc[0]]
        for name, cells in (("test_kappa", quietest), ("test_mean_kappa", transfer)):
            table = table.join(cells.groupby(IDENTITY)["kappa"].mean().rename(name), on=IDENTITY)
        order, ascending = ["test_mean_kappa"], [False]
    return table.sort_values(order, ascending=ascending, kind="stable", ignore_index=True)


def saved_recipe(table: pd.DataFrame, recipes: list[Recipe]) -> Recipe:
    """The one of `recipes` that comes first in a `recipe_table`."""
    return next(recipe for recipe in recipes if recipe.identity == tuple(table.loc[0, IDENTITY]))


def recommendations(
    tables: Mapping[str, pd.DataFrame],
    transfer: pd.DataFrame,
    tests: Mapping[str, StudyLibrary],
    settings: Config,
) -> pd.DataFrame:
    """Each purpose's recipe, with the scores to quote. `transfer` still has its predictions."""
    recipes = tables["recipes"]
    noisy = tables["ranking"][RECIPE][:1].merge(tables["kappa"])
    parts = [noisy.assign(purpose=NOISY, augmentation=NO_AUGMENTATION)]
    if tests:
        quietest = transfer[transfer["noise"] == transfer["noise"].iloc[0]]
        for purpose, cells, by in (
            (PARTICLES, quietest, "test_kappa"),
            (SAVED, transfer, "test_mean_kappa"),
        ):
            chosen = recipes.loc[recipes[by].idxmax(), IDENTITY].to_dict()
            parts.append(_held_out(cells, tests, settings).assign(purpose=purpose, **chosen))
    else:
        in_field = recipes.dropna(subset="field_kappa").sort_values(
            ["flattered", "field_kappa"], ascending=[True, False], kind="stable"
        )
        renamed = in_field[:1].rename(columns=dict(zip(FIELD_KAPPA, KAPPA, strict=True)))
        saved = recipes[:1].rename(columns={"mean_kappa": "kappa"})
        parts += [renamed.assign(purpose=PARTICLES), saved.assign(purpose=SAVED)]
    return pd.concat(parts, ignore_index=True).reindex(columns=COLUMNS)


def _held_out(
    cells: pd.DataFrame, tests: Mapping[str, StudyLibrary], settings: Config
) -> pd.DataFrame:
    """The scores if each test sample is named by the recipe that did best on the other samples."""
    repeats = settings["resampling"]["repeats"]
    levels, truth, folds, predicted = cells["noise"].unique(), {}, {}, {}
    for name, test in tests.items():
        samples = np.unique(test.groups, return_inverse=True)[1]
        dealt = generator(settings["seed"], "choice", name).permutation(samples.max() + 1)
        folds[name] = np.tile(dealt[samples] % CHOOSING_FOLDS, repeats)
        truth[name] = np.tile(test.codes, repeats)
        its_cells = np.stack(cells.loc[cells["test_library"] == name, "predicted"].to_list())
        predicted[name] = its_cells.reshape(-1, len(levels), len(truth[name]))  # By recipe.

    def best_without(fold: int) -> int:
        kappas = [
            [[kappa(truth[name][rows], cell[rows]) for cell in recipe] for recipe in recipes]
            for name, recipes in predicted.items()
            if (rows := folds[name] != fold).any()
        ]
        # Kappa is NaN only where one class was left, and was named rightly.
        return int(np.nan_to_num(kappas, nan=1).mean(axis=(0, 2)).argmax()) if kappas else 0

    choices = np.array([best_without(fold) for fold in range(CHOOSING_FOLDS)])
    scores = []
    for name, test in tests.items():
        by_level = predicted[name][choices[folds[name]], :, np.arange(len(truth[name]))].T
        for level, named in zip(levels, by_level, strict=True):
            cell = {"test_library": name, "noise": level}
            scores.append(cell | transfer_score(test, named, settings["confidence"]))
    return pd.DataFrame(scores)
