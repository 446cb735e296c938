"""The one code path of every benchmark: split, prepare, tune, fit and score."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polymerid.evaluation.seeds import derive_seed, generator
from polymerid.evaluation.splits import Split
from polymerid.tabular.declarations import Benchmark, Model, Protocol
from polymerid.tabular.metrics import Metric, choose_metrics
from polymerid.tabular.models import fit, output_of
from polymerid.tabular.preparation import Fold, add_noise, prepare
from polymerid.tabular.resampling import make_splits
from polymerid.tabular.table import Table
from polymerid.tabular.tuning import TREES, Tuning, grid_outputs, tune

COLUMNS = ["protocol", "noise", "repeat", "model", "trees", "metric", "value"]


class Score(NamedTuple):
    trees: int  # 0 unless the protocol has `tree_counts`
    metric: str
    value: float


class Trial:
    """One split at one noise level, on which any number of models are tried."""

    def __init__(
        self, table: Table, protocol: Protocol, split: Split, seed: int, noise: float = 0
    ) -> None:
        if noise:  # Every level scales the same draw, so that levels differ by the level alone.
            rng = generator(seed, "table noise", split.repeat, split.fold)
            table = add_noise(table, split.train, noise, rng)
        self.table, self.protocol, self.split = table, protocol, split
        self.seed = derive_seed(seed, "model", split.repeat, split.fold)

    @cached_property
    def fold(self) -> Fold:
        return prepare(self.table, self.split.train, self.split.test)

    def fit(self, model: Model) -> tuple[Any, Tuning | None]:
        """The model fitted to the training rows, after tuning on them if it has a grid."""
        if not model.grid:
            return fit(model, self.fold, self.seed), None
        tuning = tune(model, self.table, self.split.train, self.protocol.duplicates, self.seed)
        return fit(model, self.fold, self.seed, **tuning.points[tuning.winner]), tuning


def score_benchmark(
    benchmark: Benchmark,
    table: Table,
    seed: int,
    noise_levels: Sequence[float] = (0,),
    part: int = 0,
    parts: int = 1,
) -> pd.DataFrame:
    """A row for each repeat of each protocol, model and metric.

    It takes the repeats `part`, `part + parts` and so on. Their scores do not depend on `parts`.
    """
    metrics = choose_metrics(table.classes, benchmark.metrics)
    rows = []
    for name, protocol in benchmark.protocols.items():
        for repeat, group in groupby(make_splits(table, protocol, seed), lambda s: s.repeat):
            if repeat % parts != part:
                continue
            splits = list(group)
            for noise in noise_levels:
                trials = [Trial(table, protocol, split, seed, noise) for split in splits]
                for model in protocol.models or benchmark.models:
                    scores = _score_repeat(benchmark.models[model], trials, metrics)
                    place = (protocol.reported_as or name, float(noise), repeat, model)
                    rows += [(*place, *score) for score in scores]
    return pd.DataFrame(rows, columns=COLUMNS)


def _score_repeat(model: Model, trials: list[Trial], metrics: dict[str, Metric]) -> Iterator[Score]:
    truths = [trial.fold.test_y for trial in trials]
    if counts := trials[0].protocol.tree_counts:
        by_trial = [grid_outputs(model, {TREES: counts}, t.fold, t.seed) for t in trials]
        for by_count in zip(*by_trial, strict=True):
            points, outputs = zip(*by_count, strict=True)
            for name, value in _over_folds(truths, outputs, metrics):
                yield Score(points[0][TREES], name, value)
        return

    predictions, tunings = [], []
    for trial in trials:
        estimator, tuning = trial.fit(model)
        predictions.append(output_of(estimator, trial.fold))
        tunings += [tuning] if tuning else []
    for name, value in (*_over_folds(truths, predictions, metrics), *_winners(tunings)):
        yield Score(0, name, value)


def _over_folds(
    truths: Sequence[np.ndarray], outputs: Sequence[np.ndarray], metrics: dict[str, Metric]
) -> Iterator[tuple[str, float]]:
    """mse is the plain mean of the folds' errors. The rest pool the folds, which may be tiny."""
    for name, metric in metrics.items():
        if name == "mse":
            yield name, sum(map(metric, truths, outputs)) / len(truths)
        else:
            yield name, metric(np.concatenate(truths), np.concatenate(outputs))


def _winners(tunings: list[Tuning]) -> Iterator[tuple[str, float]]:
    """The winning grid point's cross-validated score, and its numeric settings."""
    if not tunings:
        return
    yield f"cv_{tunings[0].metric}", float(np.mean([t.scores[t.winner] for t in tunings]))
    for name in tunings[0].points[0]:
        if all(isinstance(point[name], int | float) for point in tunings[0].points):
            yield f"best_{name}", float(np.mean([t.points[t.winner][name] for t in tunings]))
