"""Scores of a model's output: numbers for regression, (rows, classes) shares for classification.

A tuning grid is scored tens of thousands of times, and scikit-learn's functions take 30 to 200
times as long as these. The tests hold them to its values.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from polymerid.errors import InputError
from polymerid.evaluation import scores
from polymerid.evaluation.folds import Metric

ERRORS = ("mse", "rmse", "mae")


def mse(truth: np.ndarray, predicted: np.ndarray) -> float:
    errors = truth - predicted
    return float(errors @ errors / len(errors))


def r2(truth: np.ndarray, predicted: np.ndarray) -> float:
    variance = float(truth.var())
    return 1 - mse(truth, predicted) / variance if variance else np.nan


def roc_auc(truth: np.ndarray, shares: np.ndarray) -> float:
    """For more than two classes, the mean over the classes present of each against the rest."""
    present = np.unique(truth)
    if len(present) < 2:
        return np.nan
    classes = [1] if shares.shape[1] == 2 else present
    return float(np.mean([_auc(truth == code, shares[:, code]) for code in classes]))


def _auc(positive: np.ndarray, score: np.ndarray) -> float:
    """The chance that a positive row outranks a negative one, with ties as halves."""
    negatives, positives = np.sort(score[~positive]), score[positive]
    beaten = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(beaten.sum() / (2 * len(positives) * len(negatives)))


def _of_labels(score: Metric) -> Metric:
    return lambda truth, shares: score(truth, shares.argmax(axis=1))


def _recall(code: int, truth: np.ndarray, shares: np.ndarray) -> float:
    found = shares[truth == code].argmax(axis=1) == code
    return float(found.mean()) if len(found) else np.nan


_REGRESSION: dict[str, Metric] = {
    "r2": r2,
    "rmse": lambda truth, predicted: mse(truth, predicted) ** 0.5,
    "mse": mse,
    "mae": lambda truth, predicted: float(np.abs(truth - predicted).mean()),
}
_CLASSES: dict[str, Metric] = {
    "accuracy": _of_labels(scores.accuracy),
    "kappa": _of_labels(scores.kappa),
    "balanced_accuracy": _of_labels(scores.balanced_accuracy),
    "roc_auc": roc_auc,
}
_TWO_CLASSES = _CLASSES | {"sensitivity": partial(_recall, 1), "specificity": partial(_recall, 0)}


def choose_metrics(classes: list[str] | None, names: list[str] | None = None) -> dict[str, Metric]:
    """The metrics of those names, or else all that suit a target with these classes."""
    known = _REGRESSION if classes is None else _TWO_CLASSES if len(classes) == 2 else _CLASSES
    for name in names or []:
        if name not in known:
            task = "regression" if classes is None else f"{len(classes)} classes"
            raise InputError(f"{name} does not score {task}. Choose from: {', '.join(known)}.")
    return {name: known[name] for name in names or known}
