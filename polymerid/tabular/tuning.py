"""Grid search inside a training part. Grid points share a forest wherever they can."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from polymerid.errors import InputError
from polymerid.evaluation.seeds import derive_seed
from polymerid.tabular.declarations import Model, Protocol
from polymerid.tabular.metrics import ERRORS, choose_metrics
from polymerid.tabular.models import fit, over_all_classes, predict
from polymerid.tabular.preparation import Fold, prepare
from polymerid.tabular.pruning import predict_pruned
from polymerid.tabular.resampling import split_rows
from polymerid.tabular.table import Table

Settings = dict[str, Any]
Grid = dict[str, list[Any]]

TREES, NODE_SIZE = "n_estimators", "min_samples_split"


@dataclass(frozen=True)
class Tuning:
    """Each grid point, and its mean score over the folds."""

    metric: str
    points: list[Settings]
    scores: np.ndarray

    @property
    def winner(self) -> int:
        return int(self.scores.argmin() if self.metric in ERRORS else self.scores.argmax())


def tune(model: Model, table: Table, train: np.ndarray, duplicates: str, seed: int) -> Tuning:
    """Cross-validates the model's grid on the rows `train`, preparing each fold afresh."""
    name = model.tune_by or ("rmse" if table.classes is None else "roc_auc")
    metric = choose_metrics(table.classes, [name])[name]
    inner = Protocol(folds=model.tuning_folds, repeats=1, duplicates=duplicates)
    by_fold = []
    for split in split_rows(table, train, inner, derive_seed(seed, "tuning")):
        fold = prepare(table, split.train, split.test)
        points, scores = [], []
        for point, output in grid_outputs(model, model.grid, fold, derive_seed(seed, split.fold)):
            points.append(point)
            scores.append(metric(fold.test_y, output))
        if not np.isnan(scores).any():
            by_fold.append(scores)
    if not by_fold:
        raise InputError(f"No tuning fold has the rows to give {name}. Lower `tuning_folds`.")
    return Tuning(name, points, np.mean(by_fold, axis=0))


def grid_outputs(
    model: Model, grid: Grid, fold: Fold, seed: int
) -> Iterator[tuple[Settings, np.ndarray]]:
    """Each point of a grid, with the output of the model so set on the fold's test rows."""
    shared = _shared_by_one_forest(model, grid)
    own = {name: values for name, values in grid.items() if name not in shared}
    for point in _points(own):
        if shared:
            for rest, output in _forest_outputs(model, point, shared, fold, seed):
                yield point | rest, output
        else:
            yield point, predict(model, fold, seed, **point)


def _points(grid: Grid) -> list[Settings]:
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def _shared_by_one_forest(model: Model, grid: Grid) -> Grid:
    if not model.is_plain_forest:
        return {}
    averaged = "hard" not in grid.get("voting", [model.settings.get("voting")])
    # Pruning judges the whole tree, so a pruned one cannot be cut back to another node size.
    pruned = {"max_leaf_nodes", "ccp_alpha"} & {*grid, *model.settings}
    return {
        name: sorted(set(grid[name]))
        for name in ([NODE_SIZE, TREES] if averaged and not pruned else [TREES])
        if name in grid and all(isinstance(value, int) and value > 0 for value in grid[name])
    }


def _forest_outputs(
    model: Model, point: Settings, shared: Grid, fold: Fold, seed: int
) -> Iterator[tuple[Settings, np.ndarray]]:
    largest = {name: values[-1 if name == TREES else 0] for name, values in shared.items()}
    estimator = fit(model, fold, seed, **point, **largest)
    forest = estimator.forest_
    counts = shared.get(TREES, [len(forest)])
    if NODE_SIZE in shared:
        means = predict_pruned(forest, fold.test_x, shared[NODE_SIZE], counts)
        means = means.reshape(-1, *means.shape[2:])
    elif fold.n_classes:
        means = estimator.predict_proba_prefixes(fold.test_x, counts)
    else:
        means = estimator.predict_prefixes(fold.test_x, counts)[..., None]
    outputs = over_all_classes(means, estimator.classes_, fold) if fold.n_classes else means[..., 0]
    return zip(_points(shared), outputs, strict=True)
