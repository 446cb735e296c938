"""From every split's score to the study's answer: means, intervals, ranking, comparisons."""

from __future__ import annotations

import numpy as np
import pandas as pd

from polymerid.config import Config
from polymerid.datasets.reference import reference_path
from polymerid.evaluation.intervals import against_the_best
from polymerid.evaluation.splits import Split
from polymerid.study.library import StudyLibrary
from polymerid.study.noise import Noise
from polymerid.study.predictions import CELL, class_tables, fold_table
from polymerid.study.scorer import KAPPA, Scorer

RECIPE = ["model", "transform"]
COMPARISON_COLUMNS = [
    *("noise", "model", "transform", "other_model", "other_transform"),
    *("difference", "difference_low", "difference_high", "p", "p_adjusted", "within_noise"),
    *("kappa", "other_kappa"),
]


def in_order(scores: pd.DataFrame, noises: list[Noise]) -> pd.DataFrame:
    """Rows by recipe as first met, then from least to most noise, however the jobs were cut."""
    amplitudes = {noise.level: noise.amplitude for noise in noises}
    scores = scores.copy()
    scores.insert(3, "noise_amplitude", scores["noise"].map(amplitudes))
    recipe = scores.groupby(RECIPE, sort=False).ngroup()
    order = np.lexsort((scores["fold"], scores["repeat"], scores["noise_amplitude"], recipe))
    return scores.iloc[order].reset_index(drop=True)


def study_tables(
    scores: pd.DataFrame, library: StudyLibrary, settings: Config
) -> dict[str, pd.DataFrame]:
    """The tables of the noise study by name, from `scores` as `in_order` leaves them."""
    splits = library.splits(settings["resampling"], settings["seed"])
    summary = _Summary(scores, library, splits, settings)
    return {
        "kappa": summary.kappa,
        "scores": scores,
        "ranking": ranking(summary.kappa),
        "comparisons": summary.comparisons,
        "best": summary.best(),
        "folds": fold_table(library, splits),
        **class_tables(library, splits, scores),
    }


def ranking(cells: pd.DataFrame) -> pd.DataFrame:
    """Recipes by mean kappa over the levels, with what they lose from least to most noise."""
    levels = cells["noise"].unique()
    by_level = cells["kappa"].to_numpy().reshape(-1, len(levels))
    table = cells[RECIPE].drop_duplicates()
    table["mean_kappa"] = by_level.mean(axis=1)
    table["kappa_lost"] = by_level[:, 0] - by_level[:, -1]
    table[[f"kappa_at_{level:g}" for level in levels]] = by_level
    table = table.sort_values("mean_kappa", ascending=False, kind="stable", ignore_index=True)
    table.insert(0, "rank", table.index + 1)
    return table


class _Summary:
    def __init__(
        self, scores: pd.DataFrame, library: StudyLibrary, splits: list[Split], settings: Config
    ) -> None:
        self._scored, self._confidence = Scorer(library, splits, settings), settings["confidence"]
        # Both are (cells, splits), with cells in the order of `kappa`.
        self._predicted = scores["predicted"].to_numpy().reshape(-1, len(splits))
        self._inner_kappa = scores["inner_kappa"].to_numpy().reshape(-1, len(splits))

        cells = scores.groupby([*CELL, "noise_amplitude"], sort=False)["components"].mean()
        means = pd.DataFrame(map(self._scored, self._predicted), index=cells.index)
        self.kappa = means.assign(components=cells).reset_index()
        ranked = self.kappa.sort_values("kappa", ascending=False, kind="stable")
        self._levels = [ranked[ranked["noise"] == level] for level in scores["noise"].unique()]
        self.comparisons = self._comparisons()

    def _comparisons(self) -> pd.DataFrame:
        """Each level's best recipe against each of its rivals, sample by sample."""
        rows = []
        for cells in self._levels:
            best, *rivals = cells.itertuples()
            for rival in rivals:
                lead = best.kappa - rival.kappa
                both = map(np.concatenate, self._predicted[[best.Index, rival.Index]])
                low, high, p = self._scored.uncertainty.compare(lead, *both)
                adjusted = against_the_best(p, len(cells))
                names = (best.noise, best.model, best.transform, rival.model, rival.transform)
                test = (p, adjusted, adjusted >= 1 - self._confidence)
                rows.append((*names, lead, low, high, *test, best.kappa, rival.kappa))
        return pd.DataFrame(rows, columns=COMPARISON_COLUMNS)

    def best(self) -> pd.DataFrame:
        """Each level's winner, how many rivals it cannot be told from, and the nested estimate."""
        rows = []
        for cells in self._levels:
            winner, nested = cells.iloc[0], self._nested(np.sort(cells.index))
            close = self.comparisons["within_noise"][self.comparisons["noise"] == winner["noise"]]
            rivals = {"rivals": len(close), "rivals_within_noise": int(close.sum())}
            unbiased = {f"nested_{column}": nested.get(column, np.nan) for column in KAPPA}
            rows.append({**winner, **rivals, **unbiased})
        return pd.DataFrame(rows)

    def _nested(self, cells: np.ndarray) -> dict[str, float]:
        """The scores if each split uses the recipe that did best inside its training part."""
        inner = self._inner_kappa[cells]
        chosen = self._predicted[cells[inner.argmax(axis=0)], np.arange(inner.shape[1])]
        return {} if np.isnan(inner).any() else self._scored(chosen)


def beside_published(cells: pd.DataFrame) -> pd.DataFrame:
    """The published method's cells, with the published and independently computed values."""
    table = cells.loc[cells["model"] == "pca_forest", [*CELL, *KAPPA]]
    for source in ("published", "independent"):
        values = pd.read_csv(reference_path(f"ftir_kappa_{source}.csv"), dtype={"noise": float})
        values = values[["transform", "noise", "kappa"]].rename(columns={"kappa": source})
        table = table.merge(values, how="left")
    return table.dropna(subset="independent")
