"""Cross-validating one recipe at each noise level."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product, takewhile
from typing import Any

import numpy as np
import pandas as pd

from polymerid.config import Config
from polymerid.evaluation.folds import over_splits
from polymerid.evaluation.scores import METRICS
from polymerid.evaluation.seeds import derive_seed
from polymerid.evaluation.splits import Split
from polymerid.models.fitting import fit, fit_chain, step_errors, tuned
from polymerid.models.recipes import TRANSFORMERS, Recipe, Step, build, grids, has_grid
from polymerid.models.training_set import Training
from polymerid.study.library import StudyLibrary
from polymerid.study.noise import Noise
from polymerid.study.noise_draws import add_noise


def evaluate(
    library: StudyLibrary,
    recipe: Recipe,
    noises: Sequence[Noise],
    repeats: Sequence[int],
    resampling: Config,
    seed: int,
    threads: int = 1,
) -> pd.DataFrame:
    """A row for each noise level and split of `repeats`, with its scores and `predicted` classes.

    A row depends on the seed and its own identity, and not on what else is asked for.
    """
    splits = library.splits(resampling, seed)

    def score_repeat(noise: Noise, repeat: int) -> Iterator[dict[str, Any]]:
        # Leading steps that learn nothing treat each spectrum alone, so all splits can share them.
        shared = list(takewhile(_learns_nothing, recipe.steps[:-1]))
        clean = library.training
        drawn = clean._replace(values=add_noise(clean.values, noise, repeat))
        noisy = fit_chain(shared, drawn, seed)[1]
        source = fit_chain(shared, clean, seed)[1] if noise.applied_to == "test" else noisy
        cell = {"model": recipe.model, "transform": recipe.transform, "noise": noise.level}

        def score_split(split: Split) -> dict[str, Any]:
            identity: dict[str, Any] = cell | {"repeat": repeat, "fold": split.fold}
            fit_seed = derive_seed(seed, "fit", *identity.values())
            parts = source.rows(split.train), noisy.rows(split.test)
            return identity | _score(recipe.steps[len(shared) :], *parts, resampling, fit_seed)

        of_repeat = [split for split in splits if split.repeat == repeat]
        return over_splits(score_split, of_repeat, threads)

    rows: list[dict[str, Any]] = []
    for noise, repeat in product(noises, repeats):
        with step_errors(f"{recipe.model} on {recipe.transform} at noise {noise.level:g}"):
            rows += score_repeat(noise, repeat)
    return pd.DataFrame(rows).astype({"noise": float, "components": float, "inner_kappa": float})


def _score(
    steps: list[Step], training: Training, test: Training, resampling: Config, seed: int
) -> dict[str, Any]:
    inner_kappa, choice = np.nan, ""
    if resampling["nested"] or has_grid(steps):
        steps, choice, inner_kappa = tuned(steps, training, resampling["inner_folds"], seed)
    fitted = fit(steps, training, seed)
    predicted = fitted.predict(test.values)
    return {
        **{name: metric(test.codes, predicted) for name, metric in METRICS.items()},
        "components": fitted.components,
        "inner_kappa": inner_kappa,
        "tuned": choice,
        "predicted": predicted,
    }


def _learns_nothing(step: Step) -> bool:
    return step["name"] in TRANSFORMERS and not grids(step) and not build(step).learns
