"""The table behind each kind of figure. polymerid.reports.benchmarks draws them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from polymerid.errors import InputError
from polymerid.evaluation.folds import Tuning
from polymerid.evaluation.scores import confusion
from polymerid.evaluation.seeds import derive_seed
from polymerid.tabular.declarations import Benchmark, FigureSpec, ModelSpec
from polymerid.tabular.fitting import batches, fit, output_of, predict
from polymerid.tabular.preparation import Fold, prepare
from polymerid.tabular.resampling import make_splits
from polymerid.tabular.scoring import Trial
from polymerid.tabular.table import Table

CURVE_POINTS = 201
REFITS = 20


class _Fit(NamedTuple):
    fold: Fold
    output: np.ndarray
    importances: np.ndarray
    tuning: Tuning | None


@dataclass
class FigureTables:
    """Each method is named after the kind of figure whose table it gives."""

    benchmark: Benchmark
    table: Table
    seed: int
    scores: pd.DataFrame
    _fitted: dict[tuple[str, str], _Fit] = field(default_factory=dict)

    def missing_values(self, figure: FigureSpec) -> pd.DataFrame:
        missing = self.table.source.isna()
        counts = {"missing": missing.sum(), "share": missing.mean()}
        return pd.DataFrame(counts).rename_axis("column").reset_index()

    def correlations(self, figure: FigureSpec) -> pd.DataFrame:
        table = self.table
        values = pd.DataFrame(table.features, columns=table.columns)
        values = values.iloc[:, : len(table.columns) - table.coded]
        if table.classes is None or len(table.classes) == 2:
            positive = "" if table.classes is None else f"_{table.classes[1]}"
            values.insert(0, table.target_name + positive, table.target)
        pairs = pd.MultiIndex.from_product([values.columns] * 2, names=["first", "second"])
        return pd.DataFrame({"correlation": values.corr().to_numpy().ravel()}, pairs).reset_index()

    def target_histogram(self, figure: FigureSpec) -> pd.DataFrame:
        table = self.table
        values, rows = np.unique(table.target, return_counts=True)
        if table.classes is not None:
            values = np.array(table.classes)
        elif len(values) > 30:
            rows, edges = np.histogram(table.target, 30)
            values = (edges[:-1] + edges[1:]) / 2
        return pd.DataFrame({"target": table.target_name, "value": values, "rows": rows})

    def fits(self, figure: FigureSpec) -> pd.DataFrame:
        fold, places = self._along_predictor()
        seed = derive_seed(self.seed, "all rows")
        curves = [
            places.assign(model=name, y=predict(self._untuned(name), fold, seed))
            for name in figure.models
        ]
        return self._with_observations(curves)

    def refits(self, figure: FigureSpec) -> pd.DataFrame:
        fold, places = self._along_predictor()
        name, curves = figure.models[0], []
        for trees, refit in product(figure.tree_counts, range(REFITS)):
            seed = derive_seed(self.seed, "refit", trees, refit)
            y = predict(self._untuned(name).with_settings(n_estimators=trees), fold, seed)
            curves.append(places.assign(model=name, trees=trees, refit=refit, y=y))
        return self._with_observations(curves)

    def tree(self, figure: FigureSpec) -> pd.DataFrame:
        everything = np.arange(len(self.table))
        fold = prepare(self.table, everything, everything)
        model = self._untuned(figure.models[0])
        first_only = {"n_estimators": 1} if model.is_plain_forest else {}
        estimator = fit(model.with_settings(**first_only), fold, derive_seed(self.seed, "all rows"))
        if not hasattr(estimator, "tree"):
            raise InputError(f"A tree figure needs a tree or a forest, not {figure.models[0]}.")
        tree, classes = estimator.tree(0), self.table.classes
        predicted = tree.value[:, 0] if classes is None else np.take(classes, tree.value.argmax(1))
        return pd.DataFrame(
            {
                "node": np.arange(len(tree.left)),
                "left": tree.left,
                "right": tree.right,
                "column": np.where(tree.left < 0, "", np.take(fold.columns, tree.feature)),
                "threshold": tree.threshold,
                "rows": tree.size,
                "predicted": predicted,
            }
        )

    def score_histogram(self, figure: FigureSpec) -> pd.DataFrame:
        return self._scores_of(figure)[["model", "metric", "repeat", "value"]]

    def tree_counts(self, figure: FigureSpec) -> pd.DataFrame:
        by_count = self._scores_of(figure).groupby(["model", "metric", "trees"])["value"]
        return by_count.agg(value="mean", sd="std", se="sem", repeats="count").reset_index()

    def tuning_grid(self, figure: FigureSpec) -> pd.DataFrame:
        tuning = self._first_split(figure).tuning
        assert tuning is not None  # The declaration was checked for a grid.
        points = pd.DataFrame(tuning.candidates)
        for name in points:
            if points[name].hasnans or not pd.api.types.is_numeric_dtype(points[name]):
                points[name] = [str(point[name]) for point in tuning.candidates]
        winner = [point is tuning.best for point in tuning.candidates]
        return points.assign(metric=tuning.metric, value=tuning.scores, winner=winner)

    def importances(self, figure: FigureSpec) -> pd.DataFrame:
        fold, _, importances, _ = self._first_split(figure)
        if np.isnan(importances).any():
            raise InputError(f"The model {figure.models[0]} has no importances to draw.")
        shares = pd.DataFrame({"column": fold.columns, "share": importances})
        return shares.sort_values("share", ascending=False, kind="stable")

    def roc_curve(self, figure: FigureSpec) -> pd.DataFrame:
        fold, output, _, _ = self._first_split(figure)
        if fold.n_classes != 2:
            raise InputError("A roc_curve figure needs a target of two classes.")
        false, true, _ = roc_curve(fold.test_y, output[:, 1])
        return pd.DataFrame({"false_positive_rate": false, "sensitivity": true})

    def predictions(self, figure: FigureSpec) -> pd.DataFrame:
        """The confusion matrix; for regression, each test row's prediction."""
        fold, output, _, _ = self._first_split(figure)
        classes = self.table.classes
        if classes is None:
            rows = pd.DataFrame({"observed": fold.test_y, "predicted": output})
            return rows.assign(target=self.table.target_name)
        _, counts = confusion(fold.test_y, output.argmax(axis=1), np.arange(len(classes)))
        pairs = pd.MultiIndex.from_product([classes, classes], names=["observed", "predicted"])
        return pd.DataFrame({"rows": counts.ravel()}, pairs).reset_index()

    def _first_split(self, figure: FigureSpec) -> _Fit:
        """The same fit as is scored on the protocol's first split."""
        key = (figure.models[0], figure.protocol)
        if key not in self._fitted:
            protocol = replace(self.benchmark.protocols[figure.protocol], repeats=1)
            split = make_splits(self.table, protocol, self.seed)[0]
            trial = Trial(self.table, protocol, split, self.seed)
            model, fold = self.benchmark.models[key[0]], trial.fold
            tuning = trial.tune(model) if model.grid else None
            if tuning:
                model = model.with_settings(**tuning.best)
            output: Any = 0
            importances: Any = 0
            for share, batch in batches(model, len(split.train), trial.seed):
                estimator = fit(batch, fold, trial.seed)
                output += share * output_of(estimator, fold)
                importances += share * getattr(estimator, "feature_importances_", np.nan)
            self._fitted[key] = _Fit(fold, output, importances, tuning)
        return self._fitted[key]

    def _untuned(self, name: str) -> ModelSpec:
        if self.benchmark.models[name].grid:
            raise InputError(f"A figure of a fit to all rows needs an untuned model, not {name}.")
        return self.benchmark.models[name]

    def _scores_of(self, figure: FigureSpec) -> pd.DataFrame:
        """The first metric's scores, for the figure's models and protocol."""
        name = self.benchmark.protocols[figure.protocol].reported_as
        scores = self.scores[self.scores["protocol"] == name]
        scores = scores[scores["model"].isin(figure.models)]
        if scores.empty:
            raise InputError(f"The protocol {name} scores none of {', '.join(figure.models)}.")
        return scores[scores["metric"] == scores["metric"].iloc[0]]

    def _along_predictor(self) -> tuple[Fold, pd.DataFrame]:
        """A fold that trains on every row and predicts along the numeric column, for each level."""
        table = self.table
        if table.numeric != 1 or table.classes is not None:
            raise InputError("A figure of fitted curves needs numbers to predict from one number.")
        along = table.features[:, 0]
        steps = np.linspace(np.nanmin(along), np.nanmax(along), CURVE_POINTS)
        levels = self._levels().drop_duplicates()
        grid = np.repeat(table.features[levels.index], CURVE_POINTS, axis=0)
        grid[:, 0] = np.tile(steps, len(levels))
        extended = replace(
            table,
            features=np.vstack([table.features, grid]),
            target=np.append(table.target, np.full(len(grid), np.nan)),
        )
        rows = np.arange(len(extended))
        fold = prepare(extended, rows[: len(table)], rows[len(table) :])
        return fold, pd.DataFrame(
            {"level": levels.to_numpy().repeat(CURVE_POINTS), "x": grid[:, 0]}
        )

    def _levels(self) -> pd.Series:
        """Each row's categories, as one label."""
        categories = self.table.frame.select_dtypes(exclude="number").fillna("(missing)")
        return pd.Series([", ".join(row) for row in categories.to_numpy()])

    def _with_observations(self, curves: list[pd.DataFrame]) -> pd.DataFrame:
        table = self.table
        observed = {"level": self._levels(), "x": table.features[:, 0], "y": table.target}
        rows = pd.concat([*curves, pd.DataFrame(observed).assign(model="observed")])
        return rows.assign(predictor=table.columns[0], target=table.target_name)
