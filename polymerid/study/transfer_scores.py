"""Fitting a recipe on one laboratory's library, and scoring it on another's spectra.

The recipe learns all of the library's classes, as it would at the bench. It learns nothing from the
test library but the range of wavenumbers.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from polymerid.config import Config
from polymerid.evaluation.folds import over_splits
from polymerid.evaluation.intervals import Uncertainty
from polymerid.evaluation.scores import accuracy, kappa
from polymerid.evaluation.seeds import derive_seed
from polymerid.models.fitting import fit, step_errors, tuned
from polymerid.models.recipes import Recipe, has_grid
from polymerid.study.library import StudyLibrary
from polymerid.study.noise import Noise
from polymerid.study.noise_draws import add_noise
from polymerid.study.transfer import COLUMNS, class_numbers, height_ratio


def evaluate_transfer(
    library: StudyLibrary,
    tests: Mapping[str, StudyLibrary],
    recipe: Recipe,
    noises: Sequence[Noise],
    resampling: Config,
    seed: int,
    confidence: float,
    threads: int = 1,
) -> pd.DataFrame:
    """A row for each test library and level. Each repeat is a fit with a noise draw of its own."""
    rows = []
    for name, test in tests.items():
        every_row = [np.arange(len(test.codes))] * resampling["repeats"]
        truth = test.codes[np.concatenate(every_row)]
        uncertainty = Uncertainty(test.codes, test.groups, every_row, confidence, False)
        for noise in sorted(noises, key=lambda noise: noise.amplitude):
            cell = (name, recipe.model, recipe.transform, float(noise.level))
            with step_errors("{}: {} on {} at noise {:g}".format(*cell)):
                predict = _predictor(library, test, recipe, noise, resampling, seed)
                named = np.concatenate([*over_splits(predict, range(len(every_row)), threads)])
            # Classes that are scored as one share a name, and so get one number.
            predicted = class_numbers(test.classes, test.classes)[named]
            pooled = kappa(truth, predicted)
            interval = uncertainty.interval(pooled, predicted)
            rows.append((*cell, pooled, *interval, accuracy(truth, predicted)))
    return pd.DataFrame(rows, columns=COLUMNS)


def _predictor(
    library: StudyLibrary,
    test: StudyLibrary,
    recipe: Recipe,
    noise: Noise,
    resampling: Config,
    seed: int,
) -> Callable[[int], np.ndarray]:
    """A function from a repeat to its predictions, as the library's class numbers."""
    known = library.absorbance.compress(np.isin(library.wavenumbers, test.wavenumbers), axis=1)
    # A level means the same share of the peak height in both libraries.
    amplitude = noise.amplitude * height_ratio(test.absorbance, known)
    test_noise = noise._replace(amplitude=amplitude, seed=derive_seed(seed, "test library"))

    def predict(repeat: int) -> np.ndarray:
        values = add_noise(known, noise, repeat) if noise.applied_to == "both" else known
        training = library.training._replace(wavenumbers=test.wavenumbers, values=values)
        identity = recipe.model, recipe.transform, noise.level, repeat
        fit_seed = derive_seed(seed, "transfer", *identity)
        steps = recipe.steps
        if has_grid(steps):
            steps = tuned(steps, training, resampling["inner_folds"], fit_seed)[0]
        return fit(steps, training, fit_seed).predict(
            add_noise(test.absorbance, test_noise, repeat)
        )

    return predict
