"""The scores of the fits on clean spectra, under each disturbance."""

from __future__ import annotations

import numpy as np
import pandas as pd

from polymerid.config import Config
from polymerid.models.recipes import FIELD, NO_AUGMENTATION
from polymerid.study.library import StudyLibrary
from polymerid.study.scorer import KAPPA, Scorer

IDENTITY = ["model", "transform", "augmentation"]
COLUMNS = ["disturbance", "severity", *IDENTITY, *KAPPA, "accuracy", "flattered"]
FIELD_KAPPA = [f"field_{column}" for column in KAPPA]


def disturbed_tables(
    scores: pd.DataFrame, library: StudyLibrary, settings: Config
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each recipe and severity; and one for each recipe, clean and under `field`."""
    resampling, conditions = settings["resampling"], settings["conditions"]
    repeats = resampling["disturbed_repeats"]
    splits = [s for s in library.splits(resampling, settings["seed"]) if s.repeat < repeats]
    is_field = np.array([name == FIELD for name, _ in conditions], bool)
    score = Scorer(library, splits, settings)
    score_field = Scorer(library, splits * max(is_field.sum(), 1), settings)
    clean = scores[(scores["noise"] == 0) & (scores["repeat"] < repeats)]
    fits = dict(list(clean.sort_values(["repeat", "fold"]).groupby(IDENTITY)))

    cells, recipes = [], []
    for identity in map(tuple, settings["recipes"]):
        recipe = dict(zip(IDENTITY, identity, strict=True))
        flattering = {name for name, _ in conditions if is_flattered(recipe["augmentation"], name)}
        recipes.append(recipe | {"flattered": bool(flattering)})
        if identity in fits:
            recipes[-1]["clean_kappa"] = score(fits[identity]["predicted"])["kappa"]
        if not conditions:
            continue
        by_split = [np.split(named, len(conditions)) for named in fits[identity]["disturbed"]]
        by_condition = list(zip(*by_split, strict=True))
        for (name, severity), predicted in zip(conditions, by_condition, strict=True):
            flattered = name in flattering
            condition = {"disturbance": name, "severity": float(severity), "flattered": flattered}
            cells.append(recipe | condition | score(predicted))
        if is_field.any():
            scored = score_field(
                named for n in np.flatnonzero(is_field) for named in by_condition[n]
            )
            recipes[-1] |= {f"field_{column}": scored[column] for column in KAPPA}
    columns = [*IDENTITY, "flattered", "clean_kappa", *FIELD_KAPPA]
    return pd.DataFrame(cells, columns=COLUMNS), pd.DataFrame(recipes, columns=columns)


def is_flattered(augmentation: str, disturbance: str) -> bool:
    """Whether a recipe was trained on what tests it. `field` has something of every disturbance."""
    shares_a_cause = augmentation == disturbance or FIELD in (augmentation, disturbance)
    return augmentation != NO_AUGMENTATION and shares_a_cause
