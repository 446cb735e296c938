"""The one code path of every benchmark: split, prepare, tune, fit and score."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.evaluation.seeds import derive_seed, generator
from polymerid.evaluation.splits import Split
from polymerid.tabular.declarations import Benchmark, Model, Protocol
from polymerid.tabular.metrics import Metric, choose_metrics
from polymerid.tabular.models import predict
from polymerid.tabular.preparation import add_noise, prepare
from polymerid.tabular.resampling import make_splits
from polymerid.tabular.table import Table
from polymerid.tabular.tuning import TREES, Settings, Tuning, grid_outputs, tune

COLUMNS = ["protocol", "noise", "repeat", "model", "trees", "metric", "value"]


class Outcome(NamedTuple):
    """A model's outputs on a split's test rows, by tree count: 0 without `tree_counts`."""

    truth: np.ndarray
    outputs: dict[int, np.ndarray]
    tuning: Tuning | None = None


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
        self.fold = prepare(table, split.train, split.test)

    def tuned(self, model: Model) -> tuple[Settings, Tuning | None]:
        """The settings that win the model's grid on the training rows, if it has one."""
        if not model.grid:
            return {}, None
        tuning = tune(model, self.table, self.split.train, self.protocol.duplicates, self.seed)
        return tuning.points[tuning.winner], tuning

    def run(self, model: Model) -> Outcome:
        if counts := self.protocol.tree_counts:
            sized = grid_outputs(model, {TREES: counts}, self.fold, self.seed)
            return Outcome(self.fold.test_y, {point[TREES]: output for point, output in sized})
        settings, tuning = self.tuned(model)
        output = predict(model, self.fold, self.seed, **settings)
        return Outcome(self.fold.test_y, {0: output}, tuning)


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
        models = {key: benchmark.models[key] for key in protocol.models or benchmark.models}
        for repeat, group in groupby(make_splits(table, protocol, seed), lambda s: s.repeat):
            if repeat % parts != part:
                continue
            splits = list(group)
            for noise in noise_levels:
                place = (protocol.reported_as or name, float(noise), repeat)
                trials = (Trial(table, protocol, split, seed, noise) for split in splits)
                rows += [(*place, *score) for score in _score_repeat(models, trials, metrics)]
    return pd.DataFrame(rows, columns=COLUMNS)


def _score_repeat(
    models: dict[str, Model], trials: Iterable[Trial], metrics: dict[str, Metric]
) -> Iterator[tuple[str, int, str, float]]:
    """Each model, tree count, metric and value. One trial's rows are held at a time."""
    by_trial = [[trial.run(model) for model in models.values()] for trial in trials]
    for model, outcomes in zip(models, zip(*by_trial, strict=True), strict=True):
        truths, outputs, tunings = zip(*outcomes, strict=True)
        for trees in outputs[0]:
            for metric, value in _over_folds(truths, [each[trees] for each in outputs], metrics):
                yield model, trees, metric, value
        if tunings[0]:
            yield from ((model, 0, metric, value) for metric, value in _winners(tunings))


def _over_folds(
    truths: Sequence[np.ndarray], outputs: Sequence[np.ndarray], metrics: dict[str, Metric]
) -> Iterator[tuple[str, float]]:
    """mse is the plain mean of the folds' errors. The rest pool the folds, which may be tiny."""
    for name, metric in metrics.items():
        if name == "mse":
            yield name, sum(map(metric, truths, outputs)) / len(truths)
        else:
            yield name, metric(np.concatenate(truths), np.concatenate(outputs))


def _winners(tunings: Sequence[Tuning]) -> Iterator[tuple[str, float]]:
    """The winning grid point's cross-validated score, and its numeric settings."""
    yield f"cv_{tunings[0].metric}", float(np.mean([t.scores[t.winner] for t in tunings]))
    for name in tunings[0].points[0]:
        if all(isinstance(point[name], int | float) for point in tunings[0].points):
            yield f"best_{name}", float(np.mean([t.points[t.winner][name] for t in tunings]))
