"""Which bands a recipe relies on: the kappa that it loses when a window is masked."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from polymerid.config import Config
from polymerid.evaluation.scores import kappa
from polymerid.evaluation.seeds import derive_seed
from polymerid.evaluation.splits import grouped_folds
from polymerid.models.fitting import BLOCK_ROWS, fit_recipe, step_errors
from polymerid.models.recipes import Recipe
from polymerid.study.library import StudyLibrary
from polymerid.study.noise import Noise
from polymerid.study.noise_draws import add_noise
from polymerid.threads import one_blas_thread

COLUMNS = ["model", "transform", "augmentation", "noise", "wavenumber", "width", "importance"]
FOLDS = 3
MOST_ROWS = 500  # Of each side of a fold. The importances only illustrate.
MOST_WINDOWS = 40  # Side by side. As many again lie half a width further on.


@one_blas_thread()
def importances(
    library: StudyLibrary, recipe: Recipe, noises: list[Noise], resampling: Config, seed: int
) -> pd.DataFrame:
    """A row for each window, with the least and with the most noise.

    Masking a test spectrum puts a straight line in place of its bands there. The noise stays.
    """
    axis, whole = library.wavenumbers, library.training
    span = np.ptp(axis)
    width = next(
        (w for w in (10, 20, 50, 100, 200) if w * MOST_WINDOWS >= span), span / MOST_WINDOWS
    )
    centres = np.unique(np.round(axis / (width / 2))) * (width / 2)
    ends = sorted(noises, key=lambda noise: noise.amplitude)
    tables = []
    for noise in dict.fromkeys([ends[0], ends[-1]]):
        truths, named = [], []
        for split in grouped_folds(library.codes, library.groups, FOLDS, seed):
            rows = (library.spread(part, MOST_ROWS) for part in (split.train, split.test))
            training, test = map(whole.rows, rows)
            if noise.applied_to == "both":
                training = training._replace(values=add_noise(training.values, noise, repeat=0))
            noisy = add_noise(test.values, noise, repeat=1)
            fit_seed = derive_seed(seed, "importance", noise.level, split.fold)
            with step_errors(f"{recipe.name} at noise {noise.level:g}"):
                fitted = fit_recipe(recipe, training, resampling["inner_folds"], fit_seed)
                predicted = [fitted.predict(noisy)]
                step = BLOCK_ROWS // len(noisy)
                for start in range(0, len(centres), step):
                    bands = _bands(axis, test.values, centres[start : start + step], width)
                    predicted.append(fitted.predict(np.vstack([noisy - each for each in bands])))
            named.append(np.concatenate(predicted).reshape(-1, len(noisy)))
            truths.append(test.codes)
        unmasked, *kappas = (kappa(np.concatenate(truths), row) for row in np.hstack(named))
        columns = *recipe.identity, noise.level, centres, width, unmasked - np.array(kappas)
        tables.append(pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))))
    return pd.concat(tables, ignore_index=True)


def _bands(
    axis: np.ndarray, values: np.ndarray, centres: np.ndarray, width: float
) -> Iterator[np.ndarray]:
    """For each window, what rises above the line between its ends. Outside it, that is 0."""
    for centre in centres:
        inside = np.flatnonzero(np.abs(axis - centre) <= width / 2)
        line = np.linspace(values[:, inside[0]], values[:, inside[-1]], len(inside), axis=1)
        bands = np.zeros_like(values)
        bands[:, inside] = values[:, inside] - line
        yield bands
