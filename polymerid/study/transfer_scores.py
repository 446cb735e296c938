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
from polymerid.evaluation.seeds import derive_seed
from polymerid.models.fitting import fit_recipe, step_errors
from polymerid.models.recipes import Recipe
from polymerid.study.library import StudyLibrary
from polymerid.study.noise import Noise
from polymerid.study.noise_draws import add_noise
from polymerid.study.transfer import class_numbers, height_ratio, transfer_score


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
    model, transform, augmentation = recipe.identity
    for name, test in tests.items():
        for noise in sorted(noises, key=lambda noise: noise.amplitude):
            with step_errors(f"{name}: {recipe.name} at noise {noise.level:g}"):
                predict = _predictor(library, test, recipe, noise, resampling, seed)
                named = over_splits(predict, range(resampling["repeats"]), threads)
                # Classes that are scored as one share a name, and so get one number.
                predicted = class_numbers(test.classes, test.classes)[np.concatenate([*named])]
            cell = {"test_library": name, "model": model, "transform": transform}
            more = {"noise": float(noise.level), "augmentation": augmentation}
            scores = transfer_score(test, predicted, confidence)
            rows.append(cell | more | scores | {"predicted": predicted})
    return pd.DataFrame(rows)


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
        fitted = fit_recipe(recipe, training, resampling.get("inner_folds", 0), fit_seed)
        return fitted.predict(add_noise(test.absorbance, test_noise, repeat))

    return predict
