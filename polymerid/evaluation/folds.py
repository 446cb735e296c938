"""The one loop over splits, and the one tuner. The caller says how a split is fitted."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple, TypeVar

import numpy as np

from polymerid.errors import InputError
from polymerid.evaluation.splits import Split
from polymerid.threads import in_order

Metric = Callable[[np.ndarray, np.ndarray], float]
# A split's true values, and each candidate with its output on the same test rows.
Outcome = tuple[np.ndarray, Iterable[tuple[Any, np.ndarray]]]
_Split = TypeVar("_Split")
_Result = TypeVar("_Result")


def over_splits(
    run: Callable[[_Split], _Result], splits: Iterable[_Split], threads: int = 1
) -> Iterator[_Result]:
    """Each split's result, in order. With one thread, one split is worked on at a time."""
    return in_order(run, splits, threads, waiting=threads) if threads > 1 else map(run, splits)


def score_candidates(
    run: Callable[[Split], Outcome],
    splits: Iterable[Split],
    metrics: Mapping[str, Metric],
    averaged: Iterable[str] = (),
) -> tuple[list[Any], dict[str, np.ndarray]]:
    """The candidates, and each metric's score for each of them.

    A metric is taken once over all the test rows, since a fold may be tiny. One that is named in
    `averaged` is the mean over the folds, without those in which it is NaN.
    """
    by_fold: dict[str, list[list[float]]] = {name: [] for name in metrics if name in averaged}
    truths, kept = [], []
    for truth, tried in map(run, splits):
        candidates, outputs = zip(*tried, strict=True)
        for name, folds in by_fold.items():
            values = [metrics[name](truth, output) for output in outputs]
            if not np.isnan(values).any():
                folds.append(values)
        if len(by_fold) < len(metrics):  # Only pooling needs them, and a grid's outputs are large.
            truths.append(truth)
            kept.append(outputs)
    pooled, scores = [np.concatenate(each) for each in zip(*kept, strict=True)], {}
    for name, metric in metrics.items():
        if name not in by_fold:
            scores[name] = np.array([metric(np.concatenate(truths), each) for each in pooled])
        elif by_fold[name]:
            scores[name] = np.mean(by_fold[name], axis=0)
        else:
            raise InputError(f"No fold has the rows to give {name}. Use fewer folds.")
    return list(candidates), scores


class Tuning(NamedTuple):
    """The candidate that won, its score, all the candidates with theirs, and the metric's name."""

    best: Any
    score: float
    candidates: list[Any]
    scores: np.ndarray
    metric: str


def tune(
    run: Callable[[Split], Outcome],
    splits: Iterable[Split],
    name: str,
    metric: Metric,
    *,
    averaged: bool = False,
    lowest: bool = False,
) -> Tuning:
    """The first candidate with the highest cross-validated score, or with the `lowest`.

    NaN wins: kappa is NaN only if the test rows are of one class, and all were predicted rightly.
    """
    averaged_names = [name] if averaged else []
    candidates, by_metric = score_candidates(run, splits, {name: metric}, averaged_names)
    scores = by_metric[name]
    winner = scores.argmin() if lowest else scores.argmax()
    return Tuning(candidates[winner], float(scores[winner]), candidates, scores, name)


def grid_points(grid: Mapping[Any, Sequence[Any]]) -> list[dict[Any, Any]]:
    """Every combination of the values, with the last setting changing fastest."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
