"""Fitting a recipe to a training part, tuning included. Nothing here sees a test spectrum."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from polymerid.errors import InputError, in_one_line
from polymerid.evaluation.folds import Outcome, tune
from polymerid.evaluation.scores import kappa
from polymerid.evaluation.splits import Split, grouped_folds
from polymerid.models.recipes import Step, build, candidates, grids
from polymerid.models.training_set import Training
from polymerid.preprocessing.chain import Chain, set_if_unset

# Each step copies its spectra. Copies of this size reuse memory, and large ones must ask for more.
BLOCK_ROWS = 2048


class Fitted(NamedTuple):
    chain: Chain
    classifier: Any
    n_classes: int

    def predict(self, values: np.ndarray) -> np.ndarray:
        blocks = (values[at : at + BLOCK_ROWS] for at in range(0, values.shape[0], BLOCK_ROWS))
        predicted = np.concatenate(
            [np.ravel(self.classifier.predict(self.chain.transform(block))) for block in blocks]
        )
        if not np.isin(predicted, np.arange(self.n_classes)).all():
            raise InputError("the last step predicts values that are not classes.")
        return predicted.astype(np.int32)

    def scores(self, values: np.ndarray) -> np.ndarray:
        """(spectra, classes), higher for a likelier class, from the first method that it has."""
        values = self.chain.transform(values)
        for name in ("class_scores", "predict_proba", "decision_function"):
            if hasattr(self.classifier, name):
                scores = np.asarray(getattr(self.classifier, name)(values), float)
                scores = np.c_[-scores, scores] if scores.ndim == 1 else scores
                if scores.shape[1] == self.n_classes:
                    return scores
        return np.eye(self.n_classes)[np.ravel(self.classifier.predict(values))]

    @property
    def components(self) -> float:
        """How many components the last step that has any kept; NaN if none has."""
        steps = reversed([*self.chain.steps_, self.classifier])
        return next((s.n_components_ for s in steps if hasattr(s, "n_components_")), np.nan)


def fit(steps: list[Step], training: Training, seed: int) -> Fitted:
    """Fit steps that have no grids."""
    chain, training = fit_chain(steps[:-1], training, seed)
    classifier = _seeded(steps[-1], seed)
    set_if_unset(classifier, wavenumbers=training.wavenumbers, class_names=training.class_names)
    takes_groups = "groups" in inspect.signature(classifier.fit).parameters
    extra = {"groups": training.groups} if takes_groups else {}
    classifier.fit(training.values, training.codes, **extra)
    return Fitted(chain, classifier, training.codes.max() + 1)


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


def _seeded(step: Step, seed: int) -> Any:
    estimator = build(step)
    set_if_unset(estimator, random_state=seed)
    return estimator
