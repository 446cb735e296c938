"""Every table of a study's scores, from the predictions of its fits."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from polymerid.config import Config
from polymerid.models.recipes import NO_AUGMENTATION
from polymerid.study.disturbed_scores import disturbed_tables
from polymerid.study.library import StudyLibrary
from polymerid.study.noise import Noise
from polymerid.study.predictions import CELL
from polymerid.study.recommendations import recipe_table, recommendations
from polymerid.study.scorer import KAPPA, Scorer
from polymerid.study.summary import in_order, study_tables
from polymerid.study.transfer import COLUMNS, scored_spectra


def all_tables(
    library: StudyLibrary,
    scores: pd.DataFrame,
    noises: list[Noise],
    tests: Mapping[str, StudyLibrary],
    transfers: Sequence[pd.DataFrame],
    settings: Config,
) -> dict[str, pd.DataFrame]:
    """By name. `scores` keeps the column `predicted`, and `settings` are `summary_settings`."""
    by_share = dict(list(scores.groupby("train_share")))
    main = by_share[max(by_share)]
    tables = study_tables(_under_noise(main, noises), library, settings)
    transfer = pd.concat(transfers, ignore_index=True) if tests else pd.DataFrame(columns=COLUMNS)
    tables["transfer"], tables["test_libraries"] = transfer[COLUMNS], scored_spectra(tests)
    tables["disturbances"], recipes = disturbed_tables(main, library, settings)
    tables["recipes"] = recipe_table(recipes, tables["ranking"], transfer)
    tables["recommendations"] = recommendations(tables, transfer, tests, settings)
    curve = {share: _under_noise(rows, noises) for share, rows in by_share.items()}
    tables["learning_curve"] = _learning_curve(curve if len(curve) > 1 else {}, library, settings)
    return tables


def _under_noise(scores: pd.DataFrame, noises: list[Noise]) -> pd.DataFrame:
    """The rows of the noise study itself, whose recipes have no augmentation."""
    is_listed = scores["noise"].isin([noise.level for noise in noises])
    rows = scores[is_listed & (scores["augmentation"] == NO_AUGMENTATION)]
    return in_order(rows.drop(columns=["augmentation", "disturbed", "train_share"]), noises)


def _learning_curve(
    by_share: Mapping[object, pd.DataFrame], library: StudyLibrary, settings: Config
) -> pd.DataFrame:
    rows = []
    for share, scores in by_share.items():
        splits = library.splits(settings["resampling"] | {"train_share": [share]}, settings["seed"])
        score = Scorer(library, splits, settings)
        size = {"train_share": share, "training_spectra": np.mean([len(s.train) for s in splits])}
        for cell, fits in scores.groupby(CELL, sort=False):
            rows.append(dict(zip(CELL, cell, strict=True)) | size | score(fits["predicted"]))
    return pd.DataFrame(rows, columns=[*CELL, "train_share", "training_spectra", *KAPPA])
