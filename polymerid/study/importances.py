"""Which bands a recipe relies on: the kappa that it loses when a window is masked."""

from __future__ import annotations

import numpy as np
import pandas as pd

from polymerid.config import Config
from polymerid.evaluation.scores import kappa
from polymerid.evaluation.seeds import derive_seed
from polymerid.evaluation.splits import grouped_folds
from polymerid.models.fitting import BLOCK_ROWS, RecipePipeline, fit_recipe, step_errors
from polymerid.models.recipes import Recipe
from polymerid.study.library import StudyLibrary
from polymerid.study.noise import Noise
from polymerid.study.noise_draws import add_noise
from polymerid.threads import one_blas_thread

COLUMNS = ["model", "transform", "augmentation", "noise", "wavenumber", "width", "importance"]
FOLDS = 3
MOST_ROWS = 500  # Of each side of a fold. The importances only illustrate.
WIDTHS = (10, 20, 50, 100, 200, 500)  # cm-1. The narrowest that gives few enough windows is used.
MOST_WINDOWS = 40  # Side by side. As many again lie half a width further on.


@one_blas_thread()
def importances(
    library: StudyLibrary, recipe: Recipe, noises: list[Noise], resampling: Config, seed: int
) -> pd.DataFrame:
    """A row for each window, with the least and with the most noise.

    Masking a test spectrum puts a straight line in place of its bands there. The noise stays.
    """
    axis = library.wavenumbers
    width = next((width for width in WIDTHS if width * MOST_WINDOWS >= np.ptp(axis)), WIDTHS[-1])
    centres = np.unique(np.round(axis / (width / 2))) * (width / 2)
    windows = [np.flatnonzero(np.abs(axis - centre) <= width / 2) for centre in centres]
    ranked = sorted(noises, key=lambda noise: noise.amplitude)
    tables = []
    for noise in dict.fromkeys([ranked[0], ranked[-1]]):
        truths, named = [], []
        for split in grouped_folds(library.codes, library.groups, FOLDS, seed):
            training = library.training.rows(library.spread(split.train, MOST_ROWS))
            test = library.training.rows(library.spread(split.test, MOST_ROWS))
            if noise.applied_to == "both":
                training = training._replace(values=add_noise(training.values, noise, repeat=0))
            fit_seed = derive_seed(seed, "importance", noise.level, split.fold)
            with step_errors(f"{recipe.name} at noise {noise.level:g}"):
                fitted = fit_recipe(recipe, training, resampling["inner_folds"], fit_seed)
                named.append(_predict_masked(fitted, test.values, noise, windows))
            truths.append(test.codes)
        unmasked, *masked = (kappa(np.concatenate(truths), row) for row in np.hstack(named))
        columns = *recipe.identity, noise.level, centres, width, unmasked - np.array(masked)
        tables.append(pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))))
    return pd.concat(tables, ignore_index=True)


def _predict_masked(
    fitted: RecipePipeline, clean: np.ndarray, noise: Noise, windows: list[np.ndarray]
) -> np.ndarray:
    """(1 + windows, spectra) classes: of the whole spectra, and without each window's bands."""
    noisy = add_noise(clean, noise, repeat=1)
    predicted, at_once = [fitted.predict(noisy)], BLOCK_ROWS // len(clean)
    for start in range(0, len(windows), at_once):
        batch = windows[start : start + at_once]
        masked = np.tile(noisy, (len(batch), 1, 1))
        for spectra, window in zip(masked, batch, strict=True):
            line = np.linspace(clean[:, window[0]], clean[:, window[-1]], len(window), axis=1)
            spectra[:, window] -= clean[:, window] - line
        predicted.append(fitted.predict(masked.reshape(-1, clean.shape[1])))
    return np.concatenate(predicted).reshape(-1, len(clean))
