"""Fitting a recipe to a training part, tuning included. Nothing here sees a test spectrum."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from polymerid.errors import InputError, in_one_line
from polymerid.evaluation.folds import Outcome, tune
from polymerid.evaluation.scores import kappa
from polymerid.evaluation.splits import Split, grouped_folds
from polymerid.models.disturbing import augmented
from polymerid.models.recipes import Recipe, Step, build, candidates, grids, has_grid
from polymerid.models.training_set import Training
from polymerid.preprocessing.chain import Chain, set_if_unset

# Each step copies its spectra. Copies of this size reuse memory, and large ones must ask for more.
BLOCK_ROWS = 2048


@dataclass(eq=False, repr=False)
class RecipePipeline(ClassifierMixin, BaseEstimator):
    """Steps that have no grids, as one classifier. The last of them classifies.

    A step that has a parameter `wavenumbers`, `class_names` or `random_state` is given these.
    """

    recipe_steps: list[Step]
    wavenumbers: ArrayLike | None = None
    class_names: ArrayLike | None = None
    random_state: int | None = None

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        *transformers, classifier = (_seeded(step, self.random_state) for step in self.recipe_steps)
        self.chain_ = Chain(transformers, self.wavenumbers)
        values = self.chain_.fit_transform(X, y)
        axis = self.chain_.wavenumbers_out_
        set_if_unset(classifier, wavenumbers=axis, class_names=self.class_names)
        takes_groups = "groups" in inspect.signature(classifier.fit).parameters
        classifier.fit(values, y, **({"groups": groups} if takes_groups else {}))
        self.classifier_, self.classes_ = classifier, np.unique(y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        blocks = (X[start : start + BLOCK_ROWS] for start in range(0, X.shape[0], BLOCK_ROWS))
        predicted = np.concatenate(
            [np.ravel(self.classifier_.predict(self.chain_.transform(block))) for block in blocks]
        )
        if not np.isin(predicted, self.classes_).all():
            raise InputError("the last step predicts values that are not classes.")
        return predicted.astype(self.classes_.dtype)

    def class_scores(self, X: np.ndarray) -> np.ndarray:
        """(spectra, classes), higher for a likelier class, from the first method that it has."""
        values = self.chain_.transform(X)
        for name in ("class_scores", "predict_proba", "decision_function"):
            if hasattr(self.classifier_, name):
                scores = np.asarray(getattr(self.classifier_, name)(values), float)
                scores = np.c_[-scores, scores] if scores.ndim == 1 else scores
                if scores.shape[1] == len(self.classes_):
                    return scores
        return (np.ravel(self.classifier_.predict(values))[:, None] == self.classes_).astype(float)

    @property
    def components(self) -> float:
        """How many components the last step that has any kept; NaN if none has."""
        steps = reversed([*self.chain_.steps_, self.classifier_])
        return next(
            (step.n_components_ for step in steps if hasattr(step, "n_components_")), np.nan
        )


def fit(steps: list[Step], training: Training, seed: int) -> RecipePipeline:
    pipeline = RecipePipeline(steps, training.wavenumbers, training.class_names, seed)
    return pipeline.fit(training.values, training.codes, training.groups)


def fit_recipe(recipe: Recipe, training: Training, folds: int, seed: int) -> RecipePipeline:
    """Augment, tune in so many inner `folds`, and fit."""
    training, steps = augmented(training, recipe.augmentation, seed), recipe.steps
    if has_grid(steps):
        steps = tuned(steps, training, folds, seed)[0]
    return fit(steps, training, seed)


def fit_chain(steps: list[Step], training: Training, seed: int) -> tuple[Chain, Training]:
    """The fitted transformers, and the training spectra as they leave them."""
    chain = Chain([_seeded(step, seed) for step in steps], training.wavenumbers)
    values = chain.fit_transform(training.values, training.codes)
    return chain, training._replace(wavenumbers=chain.wavenumbers_out_, values=values)


def tuned(
    steps: list[Step], training: Training, folds: int, seed: int
) -> tuple[list[Step], str, float]:
    """The grids' best choice by kappa in inner folds: its steps, its description and that kappa."""
    fixed = list(takewhile(lambda step: not grids(step), steps[:-1]))
    options = list(candidates(steps[len(fixed) :]))

    def try_options(split: Split) -> Outcome:
        chain, prepared = fit_chain(fixed, training.rows(split.train), seed)
        held_out = chain.transform(training.values[split.test])
        predicted = [fit(option, prepared, seed).predict(held_out) for _, option in options]
        return training.codes[split.test], zip(options, predicted, strict=True)

    inner = grouped_folds(training.codes, training.groups, folds, seed)
    (description, chosen), score, *_ = tune(try_options, inner, "kappa", kappa)
    return fixed + chosen, description, score


@contextmanager
def step_errors(place: str) -> Iterator[None]:
    """A step may be a user's code, so any error in one becomes an `InputError` about `place`."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(f"{place}: {in_one_line(error)}") from error


def _seeded(step: Step, seed: int | None) -> Any:
    estimator = build(step)
    set_if_unset(estimator, random_state=seed)
    return estimator
