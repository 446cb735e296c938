"""The one code path of every benchmark: split, prepare, tune, fit and score."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, product

import numpy as np
import pandas as pd

from polymerid.evaluation.folds import Outcome, Tuning, score_candidates, tune
from polymerid.evaluation.seeds import derive_seed, generator
from polymerid.evaluation.splits import Split
from polymerid.tabular.declarations import Benchmark, ModelSpec, Protocol
from polymerid.tabular.grids import TREES, grid_outputs
from polymerid.tabular.metrics import ERRORS, choose_metrics
from polymerid.tabular.preparation import add_noise, prepare
from polymerid.tabular.resampling import make_splits, split_rows
from polymerid.tabular.table import Table

COLUMNS = ["protocol", "noise", "repeat", "model", "trees", "metric", "value"]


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

    def tune(self, model: ModelSpec) -> Tuning:
        """Cross-validates the model's grid on the training rows, preparing each fold afresh."""

        def try_grid(split: Split) -> Outcome:
            fold = prepare(self.table, split.train, split.test)
            seed = derive_seed(self.seed, split.fold)
            return fold.test_y, grid_outputs(model, model.grid, fold, seed)

        inner = Protocol(folds=model.tuning_folds, repeats=1, duplicates=self.protocol.duplicates)
        splits = split_rows(self.table, self.split.train, inner, derive_seed(self.seed, "tuning"))
        name = model.tune_by or ("rmse" if self.table.classes is None else "roc_auc")
        metric = choose_metrics(self.table.classes, [name])[name]
        return tune(try_grid, splits, name, metric, averaged=True, lowest=name in ERRORS)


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
    rows = []
    for protocol in benchmark.protocols.values():
        by_repeat = groupby(make_splits(table, protocol, seed), lambda split: split.repeat)
        repeats = [list(splits) for _, splits in by_repeat][part::parts]
        for splits, noise in product(repeats, noise_levels):
            scores = _score_repeat(benchmark, table, protocol, splits, seed, noise)
            identity = (protocol.reported_as, float(noise), splits[0].repeat)
            rows += [(*identity, *score) for score in scores]
    return pd.DataFrame(rows, columns=COLUMNS)


def _score_repeat(
    benchmark: Benchmark,
    table: Table,
    protocol: Protocol,
    splits: list[Split],
    seed: int,
    noise: float,
) -> Iterator[tuple[str, int, str, float]]:
    """Each model, tree count (0 without `tree_counts`), metric and value."""
    sizes = {TREES: protocol.tree_counts} if protocol.tree_counts else {}
    tunings: dict[str, list[Tuning]] = defaultdict(list)

    def try_models(split: Split) -> Outcome:
        trial, outputs = Trial(table, protocol, split, seed, noise), {}
        for name in protocol.models:
            model = benchmark.models[name]
            if model.grid:
                tunings[name].append(trial.tune(model))
                model = model.with_settings(**tunings[name][-1].best)
            for point, output in grid_outputs(model, sizes, trial.fold, trial.seed):
                outputs[name, point.get(TREES, 0)] = output
        return trial.fold.test_y, outputs.items()

    metrics = choose_metrics(table.classes, benchmark.metrics)
    candidates, scores = score_candidates(try_models, splits, metrics, averaged=["mse"])
    for index, (name, trees) in enumerate(candidates):
        yield from ((name, trees, metric, values[index]) for metric, values in scores.items())
        if name in tunings:
            yield from ((name, trees, *winner) for winner in _winners(tunings[name]))


def _winners(tunings: Sequence[Tuning]) -> Iterator[tuple[str, float]]:
    """The winning grid point's cross-validated score and numeric settings, as means over folds."""
    yield f"cv_{tunings[0].metric}", float(np.mean([tuning.score for tuning in tunings]))
    for name in tunings[0].best:
        if all(isinstance(point[name], int | float) for point in tunings[0].candidates):
            yield f"best_{name}", float(np.mean([tuning.best[name] for tuning in tunings]))
