"""Laboratories keep an export beside the instrument's own file. The two are one particle."""

from __future__ import annotations

import numpy as np
import pandas as pd

from polymerid.io.names import some_of

# An export's rounding moves the match score by less than this; a second measurement by more.
_SAME_SCORE = 5e-4


class Exports:
    """Finds files that differ from an earlier one only in their extension, and match as it did."""

    def __init__(self) -> None:
        self.files: list[str] = []
        self._first: dict[str, tuple[str, str, float]] = {}

    def among(self, table: pd.DataFrame) -> np.ndarray:
        """Which of these rows of identifications.csv repeat a row seen so far."""
        repeats = np.zeros(len(table), dtype=bool)
        alone = np.flatnonzero(table["id"] == table["file"])
        answers = table[["file", "nearest_reference", "match_score"]].iloc[alone]
        for row, (file, reference, score) in zip(alone, answers.to_numpy(), strict=True):
            stem, _, extension = file.rpartition(".")
            extension = "0" if extension.isdigit() else extension  # OPUS counts up its files so.
            stem = stem.removesuffix(".0")  # It exports p.0 as p.0.dpt.
            first = self._first.setdefault(stem or file, (extension, reference, score))
            if (
                extension != first[0]
                and reference == first[1]
                and abs(score - first[2]) < _SAME_SCORE
            ):
                repeats[row] = True
                self.files.append(file)
        return repeats

    def notes(self) -> list[str]:
        note = (
            f"Not counted, being another file's spectrum in a second format: {some_of(self.files)}."
        )
        return [note] if self.files else []
