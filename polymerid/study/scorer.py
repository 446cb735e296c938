"""From the predictions of many splits to mean scores, and kappa's interval."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from polymerid.config import Config
from polymerid.evaluation.intervals import Uncertainty
from polymerid.evaluation.scores import METRICS
from polymerid.evaluation.splits import Split
from polymerid.study.library import StudyLibrary

KAPPA = ["kappa", "kappa_low", "kappa_high"]


class Scorer:
    """`settings` has the study's `resampling` and `confidence`."""

    def __init__(self, library: StudyLibrary, splits: list[Split], settings: Config) -> None:
        tests, resampling = [split.test for split in splits], settings["resampling"]
        self.uncertainty = Uncertainty(library.codes, library.groups, tests, settings["confidence"])
        self._truth = [library.codes[test] for test in tests]
        # A small fold may hold one class, where kappa means nothing. So its repeat is pooled.
        self._pooled = resampling["folds"] if resampling["method"] == "kfold" else 1

    def __call__(self, by_split: Iterable[np.ndarray]) -> dict[str, float]:
        """`KAPPA` and the other `METRICS`, of each split's predicted classes."""
        predicted, scores = list(by_split), []
        for start in range(0, len(predicted), self._pooled):
            pool = slice(start, start + self._pooled)
            truth, named = np.concatenate(self._truth[pool]), np.concatenate(predicted[pool])
            scores.append([metric(truth, named) for metric in METRICS.values()])
        means = dict(zip(METRICS, np.nanmean(scores, axis=0), strict=True))
        interval = self.uncertainty.interval(means["kappa"], np.concatenate(predicted))
        return dict(zip(KAPPA, (means["kappa"], *interval), strict=True)) | means
