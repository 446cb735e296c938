"""From every split's score to the study's answer: means, intervals, ranking, comparisons."""

from __future__ import annotations

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from polymerid.datasets.reference import reference_path
from polymerid.evaluation.intervals import Estimate, corrected_mean, holm
from polymerid.evaluation.scores import accuracy, balanced_accuracy, chance_agreement, kappa
from polymerid.evaluation.splits import Split
from polymerid.study.library import StudyLibrary
from polymerid.study.noise import Noise

RECIPE = ["model", "transform"]
CELL = [*RECIPE, "noise"]
COMPARISON_COLUMNS = [
    *("noise", "model", "transform", "other_model", "other_transform"),
    *("difference", "difference_low", "difference_high", "p", "p_adjusted", "within_noise"),
]


def in_order(scores: pd.DataFrame, noises: list[Noise]) -> pd.DataFrame:
    """Rows by recipe as first met, then from least to most noise, however the jobs were cut."""
    amplitudes = {noise.level: noise.amplitude for noise in noises}
    scores = scores.copy()
    scores.insert(3, "noise_amplitude", scores["noise"].map(amplitudes))
    recipe = scores.groupby(RECIPE, sort=False).ngroup()
    order = np.lexsort((scores["fold"], scores["repeat"], scores["noise_amplitude"], recipe))
    return scores.iloc[order].reset_index(drop=True)


def pool_folds(scores: pd.DataFrame, library: StudyLibrary, splits: list[Split]) -> pd.DataFrame:
    """Scores of k-fold splits whose mean over a repeat is the score of its pooled predictions.

    A small fold may hold one class, where its own kappa means nothing. So each fold gets the pooled
    kappa, moved by how far its count of right answers lies from the pooled accuracy.
    """
    pooled = []
    for (*_, repeat), folds in scores.groupby([*CELL, "repeat"], sort=False):
        tests = [split.test for split in splits if split.repeat == repeat]
        truth = library.codes[np.concatenate(tests)]
        predicted = np.concatenate(folds["predicted"].to_list())
        right, sizes = accuracy(truth, predicted), np.array([len(test) for test in tests])
        beyond_chance = 1 - chance_agreement(truth, predicted)
        departure = sizes / sizes.mean() * (folds["accuracy"] - right) / beyond_chance
        pooled.append(
            folds.assign(
                kappa=kappa(truth, predicted) + departure,
                accuracy=right,
                balanced_accuracy=balanced_accuracy(truth, predicted),
            )
        )
    return pd.concat(pooled)


def study_tables(
    scores: pd.DataFrame, library: StudyLibrary, splits: list[Split], kfold: bool, confidence: float
) -> dict[str, pd.DataFrame]:
    """The tables of a study by name, from `scores` as `in_order` leaves them."""
    summary = _Summary(pool_folds(scores, library, splits) if kfold else scores, splits, confidence)
    return {
        "kappa": summary.kappa,
        "scores": scores.drop(columns="predicted"),
        "ranking": summary.ranking(),
        "comparisons": summary.comparisons,
        "best": summary.best(),
    }


class _Summary:
    def __init__(self, scores: pd.DataFrame, splits: list[Split], confidence: float) -> None:
        self._scores = scores
        self._confidence = confidence
        self._repeats = np.array([split.repeat for split in splits])
        self._test_to_train = sum(len(s.test) for s in splits) / sum(len(s.train) for s in splits)
        self.kappa = self._cell_means()
        self.comparisons = self._comparisons()

    def _by_split(self, column: str) -> np.ndarray:
        """(cells, splits), with cells in the order of `kappa`."""
        return self._scores[column].to_numpy().reshape(-1, len(self._repeats))

    def _estimate(self, values: np.ndarray) -> Estimate:
        return corrected_mean(values, self._repeats, self._test_to_train)

    def _with_interval(self, name: str, values: np.ndarray, limit: float = 1) -> dict[str, float]:
        estimate = self._estimate(values)
        low, high = np.clip(estimate.interval(self._confidence), -limit, limit)
        return {name: estimate.mean, f"{name}_low": low, f"{name}_high": high}

    def _cell_means(self) -> pd.DataFrame:
        cells = self._scores.groupby([*CELL, "noise_amplitude"], sort=False)
        means = cells[["accuracy", "balanced_accuracy", "components"]].mean().reset_index()
        kappas = pd.DataFrame([self._with_interval("kappa", k) for k in self._by_split("kappa")])
        return pd.concat([means.iloc[:, :4], kappas, means.iloc[:, 4:]], axis=1)

    def ranking(self) -> pd.DataFrame:
        """Recipes by mean kappa over the levels, with what they lose from least to most noise."""
        levels = self.kappa["noise"].unique()
        by_level = self.kappa["kappa"].to_numpy().reshape(-1, len(levels))
        table = (
            self.kappa[RECIPE]
            .drop_duplicates()
            .assign(
                mean_kappa=by_level.mean(axis=1),
                kappa_lost=by_level[:, 0] - by_level[:, -1],
                **{f"kappa_at_{level:g}": by_level[:, at] for at, level in enumerate(levels)},
            )
        )
        table = table.sort_values("mean_kappa", ascending=False, kind="stable", ignore_index=True)
        table.insert(0, "rank", table.index + 1)
        return table

    def _ranked_cells(self) -> list[pd.DataFrame]:
        """For each noise level, its rows of `kappa`, best first."""
        return [
            cells.sort_values("kappa", ascending=False, kind="stable")
            for _, cells in self.kappa.groupby("noise", sort=False)
        ]

    def _comparisons(self) -> pd.DataFrame:
        """Every pair of recipes at each level, split by split, adjusted for that level's pairs."""
        kappas, rows = self._by_split("kappa"), []
        for cells in self._ranked_cells():
            pairs: list[dict[str, Any]] = []
            for better, other in combinations(cells.itertuples(), 2):
                differences = kappas[better.Index] - kappas[other.Index]
                names = (better.noise, better.model, better.transform, other.model, other.transform)
                pairs.append(
                    dict(zip(COMPARISON_COLUMNS, names, strict=False))
                    | self._with_interval("difference", differences, limit=2)
                    | {"p": self._estimate(differences).p_value}
                )
            for pair, p in zip(pairs, holm(np.array([pair["p"] for pair in pairs])), strict=True):
                rows.append(pair | {"p_adjusted": p, "within_noise": not p < 1 - self._confidence})
        return pd.DataFrame(rows, columns=COMPARISON_COLUMNS)

    def best(self) -> pd.DataFrame:
        """Each level's winner, how many rivals it cannot be told from, and the nested estimate."""
        rows = []
        for cells in self._ranked_cells():
            winner = cells.iloc[0]
            against = (self.comparisons[CELL] == winner[CELL]).all(axis=1)
            rows.append(
                winner.to_dict()
                | {"rivals": len(cells) - 1}
                | {"rivals_within_noise": int(self.comparisons["within_noise"][against].sum())}
                | self._with_interval("nested_kappa", self._nested(np.sort(cells.index)))
            )
        return pd.DataFrame(rows)

    def _nested(self, cells: np.ndarray) -> np.ndarray:
        """Each split's kappa for the recipe that did best inside that split's training part."""
        inner, outer = self._by_split("inner_kappa")[cells], self._by_split("kappa")[cells]
        chosen = outer[inner.argmax(axis=0), np.arange(outer.shape[1])]
        return np.where(np.isnan(inner).any(axis=0), np.nan, chosen)


def beside_published(cells: pd.DataFrame) -> pd.DataFrame:
    """The published method's cells, with the published and independently computed values."""
    table = cells.loc[cells["model"] == "pca_forest", [*CELL, "kappa", "kappa_low", "kappa_high"]]
    for source in ("published", "independent"):
        values = pd.read_csv(reference_path(f"ftir_kappa_{source}.csv"), dtype={"noise": float})
        values = values[["transform", "noise", "kappa"]].rename(columns={"kappa": source})
        table = table.merge(values, how="left")
    return table.dropna(subset="independent")
