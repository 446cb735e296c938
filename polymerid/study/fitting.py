"""Fitting a recipe to a training part, tuning included. Nothing here sees a test spectrum."""

from __future__ import annotations

import inspect
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from polymerid.evaluation.scores import kappa
from polymerid.evaluation.splits import kfold_splits, testable_groups
from polymerid.preprocessing.chain import Chain, offer
from polymerid.study.recipes import Step, build, candidates, grids


class Training(NamedTuple):
    """The spectra that a recipe may learn from."""

    wavenumbers: np.ndarray | None
    values: np.ndarray
    codes: np.ndarray
    groups: np.ndarray

    def rows(self, rows: np.ndarray) -> Training:
        return Training(self.wavenumbers, self.values[rows], self.codes[rows], self.groups[rows])


class Fitted(NamedTuple):
    chain: Chain
    classifier: Any

    def predict(self, values: np.ndarray) -> np.ndarray:
        return self.classifier.predict(self.chain.transform(values))

    @property
    def components(self) -> float:
        """How many components the last step that has any kept; NaN if none has."""
        steps = reversed([*self.chain.steps_, self.classifier])
        return next((s.n_components_ for s in steps if hasattr(s, "n_components_")), np.nan)


class Tuning(NamedTuple):
    """The candidate with the best kappa in the inner folds."""

    kappa: float
    description: str
    steps: list[Step]


def fit(steps: list[Step], training: Training, seed: int) -> Fitted:
    """Fit steps that have no grids."""
    chain, training = fit_chain(steps[:-1], training, seed)
    classifier = _seeded(steps[-1], seed)
    offer(classifier, wavenumbers=training.wavenumbers)
    takes_groups = "groups" in inspect.signature(classifier.fit).parameters
    extra = {"groups": training.groups} if takes_groups else {}
    classifier.fit(training.values, training.codes, **extra)
    return Fitted(chain, classifier)


def fit_chain(steps: list[Step], training: Training, seed: int) -> tuple[Chain, Training]:
    """The fitted transformers, and the training spectra as they leave them."""
    chain = Chain([_seeded(step, seed) for step in steps], training.wavenumbers)
    values = chain.fit_transform(training.values, training.codes)
    return chain, training._replace(wavenumbers=chain.wavenumbers_out_, values=values)


def tune(steps: list[Step], training: Training, folds: int, seed: int) -> Tuning:
    """Score every candidate on its pooled predictions over grouped, stratified folds."""
    fixed = list(takewhile(lambda step: not grids(step), steps[:-1]))
    options = list(candidates(steps[len(fixed) :]))
    folds = min(folds, len(testable_groups(training.codes, training.groups)))
    inner = kfold_splits(
        len(training.codes), folds=folds, seed=seed, strata=training.codes, groups=training.groups
    )
    predicted: list[list[np.ndarray]] = [[] for _ in options]
    for split in inner:
        chain, prepared = fit_chain(fixed, training.rows(split.train), seed)
        held_out = chain.transform(training.values[split.test])
        for so_far, (_, option) in zip(predicted, options, strict=True):
            so_far.append(fit(option, prepared, seed).predict(held_out))

    truth = np.concatenate([training.codes[split.test] for split in inner])
    kappas = [kappa(truth, np.concatenate(parts)) for parts in predicted]
    best = int(np.argmax(np.nan_to_num(kappas, nan=1)))  # NaN is one class, wholly right.
    description, chosen = options[best]
    return Tuning(kappas[best], description, fixed + chosen)


def _seeded(step: Step, seed: int) -> Any:
    estimator = build(step)
    offer(estimator, random_state=seed)
    return estimator
