"""Tables of single spectra: each one's side of each split, and what it was taken for."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from polymerid.evaluation.scores import confusion
from polymerid.evaluation.splits import Split
from polymerid.storage.files import atomic_path
from polymerid.storage.tables import csv_lines
from polymerid.study.library import StudyLibrary

CELL = ["model", "transform", "noise"]


def fold_table(library: StudyLibrary, splits: list[Split]) -> pd.DataFrame:
    """A row a spectrum, and a column a split that says `train` or `test`."""
    sides = {
        f"repeat{split.repeat}_fold{split.fold}": np.where(
            np.isin(np.arange(len(library.ids)), split.test), "test", "train"
        )
        for split in splits
    }
    labels = library.labels
    return pd.DataFrame({"id": library.ids, "class": labels, "group": library.groups} | sides)


def write_predictions(
    library: StudyLibrary, splits: list[Split], scores: pd.DataFrame, path: str | Path
) -> None:
    """Every test spectrum's predicted class, a cell at a time: all at once may not fit memory.

    Each part of a line is formatted once, which is twenty times as fast as formatting every line.
    """
    spectra = _csv_rows(pd.DataFrame({"id": library.ids, "class": library.labels}))
    classes = _csv_rows(pd.DataFrame({"predicted": library.classes}))
    tested = np.concatenate(
        [f",{split.repeat},{split.fold}," + spectra[split.test] + "," for split in splits]
    )
    cells = scores[CELL].drop_duplicates()
    names = _csv_rows(cells.assign(noise=cells["noise"].map("{:g}".format)))
    by_cell = scores.groupby(CELL, sort=False)["predicted"]
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        print(*CELL, "repeat", "fold", "id", "class", "predicted", sep=",", file=file)
        for name, (_, predicted) in zip(names, by_cell, strict=True):
            lines = name + tested + classes[np.concatenate(predicted.to_list())]
            file.write("\n".join(lines) + "\n")


def _csv_rows(table: pd.DataFrame) -> np.ndarray:
    """Each row of a table of text as `write_table` writes it, without the end of the line."""
    return np.array(csv_lines(table), object)


def class_tables(
    library: StudyLibrary, splits: list[Split], scores: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """Each cell's `confusion` counts (those above 0) and `recall`, pooled over its splits."""
    truth = library.codes[np.concatenate([split.test for split in splits])]
    confusions, recalls = [], []
    for identity, cell in scores.groupby(CELL, sort=False):
        named = dict(zip(CELL, identity, strict=True))
        codes, counts = confusion(truth, np.concatenate(cell["predicted"].to_list()))
        names, tested = library.classes[codes], counts.sum(axis=1)
        true, predicted = counts.nonzero()
        cells = {"class": names[true], "predicted": names[predicted], "count": counts[counts > 0]}
        confusions.append(pd.DataFrame(named | cells))
        recall = counts.diagonal() / tested.clip(1)
        recalls.append(pd.DataFrame(named | {"class": names, "recall": recall})[tested > 0])
    return {
        "confusion": pd.concat(confusions, ignore_index=True),
        "recall": pd.concat(recalls, ignore_index=True),
    }
