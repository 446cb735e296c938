"""Cross-validating recipes at each noise level, and under disturbances."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import product, takewhile
from typing import Any

import numpy as np
import pandas as pd

from polymerid.config import Config
from polymerid.evaluation.folds import over_splits
from polymerid.evaluation.scores import METRICS
from polymerid.evaluation.seeds import derive_seed
from polymerid.evaluation.splits import Split
from polymerid.models.disturbing import augmented, disturbed
from polymerid.models.fitting import RecipePipeline, fit, fit_chain, step_errors, tuned
from polymerid.models.recipes import (
    TRANSFORMERS,
    ListedDisturbance,
    Recipe,
    Step,
    build,
    grids,
    has_grid,
)
from polymerid.models.training_set import Training
from polymerid.study.library import StudyLibrary
from polymerid.study.noise import Noise
from polymerid.study.noise_draws import add_noise

# Test spectra that are disturbed at once. Each becomes a spectrum for every severity of each.
DISTURBED_ROWS = 128


def evaluate(
    library: StudyLibrary,
    recipes: Sequence[Recipe],
    noises: Sequence[Noise],
    repeats: Sequence[int],
    resampling: Config,
    seed: int,
    disturbances: Sequence[ListedDisturbance] = (),
    threads: int = 1,
) -> pd.DataFrame:
    """A row for each recipe, noise level and split of `repeats`, with its scores.

    `predicted` has the test spectra's classes. `disturbed` has them again for each severity of
    each disturbance, at level 0 in the first repeats. A row depends on the seed and its own
    identity, and not on what else is asked for.
    """
    splits, clean = library.splits(resampling, seed), library.training

    def score_split(draws: list[_Draw], is_disturbed: bool, split: Split) -> list[dict[str, Any]]:
        fits, rows = zip(*(draw.score(split, resampling, seed) for draw in draws), strict=True)
        named: list[list[np.ndarray]] = [[] for _ in draws]
        for start in range(0, len(split.test) if is_disturbed else 0, DISTURBED_ROWS):
            test = clean.rows(split.test[start : start + DISTURBED_ROWS])
            values = _each_disturbed(test, disturbances, seed, split.repeat, split.fold, start)
            for draw, fitted, blocks in zip(draws, fits, named, strict=True):
                blocks.append(draw.predict(fitted, values).reshape(-1, len(test.codes)))
        for row, blocks in zip(rows, named, strict=True):
            row["disturbed"] = np.hstack(blocks).ravel() if blocks else row["predicted"][:0]
        return list(rows)

    rows: list[dict[str, Any]] = []
    for noise, repeat in product(noises, repeats):
        noisy = clean._replace(values=add_noise(clean.values, noise, repeat))
        draws = [_Draw(recipe, noise, clean, noisy) for recipe in recipes]
        is_disturbed = (
            bool(disturbances) and not noise.level and repeat < resampling["disturbed_repeats"]
        )
        of_repeat = [split for split in splits if split.repeat == repeat]
        for scored in over_splits(partial(score_split, draws, is_disturbed), of_repeat, threads):
            rows += scored
    table = pd.DataFrame(rows).astype({"noise": float, "components": float, "inner_kappa": float})
    return table.assign(train_share=max(resampling.get("train_share", [1.0])))


class _Draw:
    """One recipe on one draw of the noise."""

    def __init__(self, recipe: Recipe, noise: Noise, clean: Training, noisy: Training) -> None:
        self._recipe, self._level = recipe, noise.level
        self._errors = partial(step_errors, f"{recipe.name} at noise {noise.level:g}")
        # Leading steps that learn nothing treat each spectrum alone, so all splits can share them.
        # Disturbed copies, though, are made of the spectra as they were measured.
        shared = [] if recipe.augmentation else list(takewhile(_learns_nothing, recipe.steps[:-1]))
        self._steps = recipe.steps[len(shared) :]
        with self._errors():
            self._chain, self._tested = fit_chain(shared, noisy, 0)
            is_test_only = noise.applied_to == "test"
            self._trained = fit_chain(shared, clean, 0)[1] if is_test_only else self._tested

    def score(
        self, split: Split, resampling: Config, seed: int
    ) -> tuple[RecipePipeline, dict[str, Any]]:
        model, transform, augmentation = self._recipe.identity
        cell = {"model": model, "transform": transform, "noise": self._level}
        identity: dict[str, Any] = cell | {"repeat": split.repeat, "fold": split.fold}
        seed = derive_seed(seed, "fit", *identity.values())
        steps, choice, inner_kappa = self._steps, "", np.nan
        with self._errors():
            training = augmented(self._trained.rows(split.train), self._recipe.augmentation, seed)
            if resampling["nested"] or has_grid(steps):
                steps, choice, inner_kappa = tuned(steps, training, resampling["inner_folds"], seed)
            fitted, test = fit(steps, training, seed), self._tested.rows(split.test)
            predicted = fitted.predict(test.values)
        return fitted, identity | {
            **{name: metric(test.codes, predicted) for name, metric in METRICS.items()},
            "components": fitted.components,
            "inner_kappa": inner_kappa,
            "tuned": choice,
            "augmentation": augmentation,
            "predicted": predicted,
        }

    def predict(self, fitted: RecipePipeline, values: np.ndarray) -> np.ndarray:
        with self._errors():
            return fitted.predict(self._chain.transform(values))


def _each_disturbed(
    test: Training, disturbances: Sequence[ListedDisturbance], seed: int, *place: int
) -> np.ndarray:
    """The test spectra under each severity of each disturbance, one below the other."""
    versions = []
    for disturbance in disturbances:
        step = disturbance["step"]
        for severity in disturbance["severities"]:
            its_seed = derive_seed(seed, "disturbance", step["name"], severity, *place)
            with step_errors(f"{step['name']} at severity {severity:g}"):
                versions.append(disturbed(step, severity, test, its_seed))
    return np.vstack(versions)


def _learns_nothing(step: Step) -> bool:
    return step["name"] in TRANSFORMERS and not grids(step) and not build(step).learns
