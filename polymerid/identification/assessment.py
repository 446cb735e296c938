"""How well a model does on labelled spectra: accuracy, coverage and calibration."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from polymerid.classes import OTHERS, UNKNOWN
from polymerid.evaluation.scores import balanced_accuracy, confusion, kappa
from polymerid.models.matches import Matches
from polymerid.spectra import Spectra
from polymerid.storage.outputs import make_room
from polymerid.storage.tables import write_table

TABLE_FILES = (
    *("scores.csv", "class_scores.csv", "confusion.csv"),
    *("coverage.csv", "calibration.csv", "predictions.csv"),
)
CALIBRATION_BINS = 10
THRESHOLDS = (0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True, eq=False)
class Assessment:
    """Scores and tables, all from one table of predictions.

    "Accuracy" is that of the best match, named or not. "Coverage" is the share of spectra that are
    named, and "precision" the share of those named rightly.

    Attributes:
        predictions: id, label, polymer, best_match, confidence and match_score of each spectrum.
        model_classes: The classes that the model can name.
        copies: How many of the spectra the model holds as references, which raises its scores.
    """

    predictions: pd.DataFrame
    model_classes: frozenset[str]
    copies: int = 0

    @property
    def scores(self) -> dict[str, float]:
        table, bins = self._marked(), self.calibration
        truth, best = table["label"].to_numpy(str), table["best_match"].to_numpy(str)
        gaps = (bins["accuracy"] - bins["confidence"]).abs()
        scores = {
            "spectra": len(table),
            "accuracy": float(table["right"].mean()),
            "kappa": kappa(truth, best),
            "balanced_accuracy": balanced_accuracy(truth, best),
            "coverage": float(table["named"].mean()),
            "precision": float(table["right"][table["named"]].mean()),
            "calibration_error": float(gaps @ bins["spectra"] / len(table)),
        }
        known = table["label"].isin(self.model_classes)
        if not known.all():
            declined = table["polymer"].isin([UNKNOWN, *OTHERS])
            scores["accuracy_on_model_classes"] = float(table["right"][known].mean())
            scores["other_classes_declined"] = float(declined[~known].mean())
        return scores

    @property
    def classes(self) -> pd.DataFrame:
        """By true class: its recall and coverage, and the precision of answers that name it."""
        table = self._marked()
        classes = table.groupby("label").agg(
            spectra=("right", "size"), recall=("right", "mean"), coverage=("named", "mean")
        )
        classes["precision"] = table[table["named"]].groupby("polymer")["right"].mean()
        classes["in_model"] = classes.index.isin(self.model_classes)
        return classes.rename_axis("class").reset_index()

    @property
    def confusion(self) -> pd.DataFrame:
        """Spectra by true class, in the index, and by best match."""
        truth, best = self.predictions[["label", "best_match"]].to_numpy(str).T
        names, counts = confusion(truth, best)
        table, is_true = pd.DataFrame(counts, names, names), counts.any(axis=1)
        return table.loc[is_true, [*names[is_true], *names[~is_true]]].rename_axis("true class")

    @property
    def coverage(self) -> pd.DataFrame:
        """The coverage and the precision that each of THRESHOLDS would give."""
        table = self._marked()
        passing = [table["right"][table["confidence"] >= threshold] for threshold in THRESHOLDS]
        return pd.DataFrame(
            {
                "threshold": THRESHOLDS,
                "coverage": [len(right) / len(table) for right in passing],
                "precision": [right.mean() for right in passing],
            }
        )

    @property
    def calibration(self) -> pd.DataFrame:
        """The mean confidence and the accuracy in each tenth of confidence that has spectra."""
        table = self._marked()
        bins = np.minimum(np.floor(table["confidence"] * CALIBRATION_BINS), CALIBRATION_BINS - 1)
        edges = {"from": bins / CALIBRATION_BINS, "to": (bins + 1) / CALIBRATION_BINS}
        grouped = table.assign(**edges).groupby(list(edges), as_index=False)
        return grouped.agg(
            spectra=("right", "size"), confidence=("confidence", "mean"), accuracy=("right", "mean")
        )

    def save(self, folder: str | Path) -> list[str]:
        """Write each table as a CSV file. Returns notes on any file that was moved aside."""
        notes = make_room(Path(folder, name) for name in TABLE_FILES)
        scores = pd.DataFrame(self.scores.items(), columns=["metric", "value"])
        tables = [scores, self.classes, self.confusion.reset_index()]
        tables += [self.coverage, self.calibration, self.predictions]
        for name, table in zip(TABLE_FILES, tables, strict=True):
            write_table(table, Path(folder, name), digits=6)
        return notes

    def _marked(self) -> pd.DataFrame:
        table = self.predictions
        return table.assign(
            right=table["best_match"] == table["label"], named=table["polymer"] != UNKNOWN
        )


def predictions(spectra: Spectra, matches: Matches) -> pd.DataFrame:
    answers = ("polymer", "best_match", "confidence", "match_score")
    return pd.DataFrame(
        {"id": spectra.ids, "label": spectra.labels}
        | {name: getattr(matches, name) for name in answers}
    )
