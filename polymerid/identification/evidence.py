"""The rows and spectra that a report can hold, kept while any number stream past."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.identification.matcher import Matches
from polymerid.spectra import Spectra

MAX_ROWS = 25_000


class Rows(NamedTuple):
    """Rows of identifications.csv, their spectra, and their best classes' references."""

    table: pd.DataFrame
    absorbance: np.ndarray
    references: np.ndarray
    probabilities: np.ndarray


@dataclass
class Evidence:
    """The first `MAX_ROWS` rows, in which a map's pixels give way to particles."""

    particles: list[Rows] = field(default_factory=list)
    pixels: list[Rows] = field(default_factory=list)
    _kept: dict[bool, int] = field(default_factory=lambda: {False: 0, True: 0})

    def add(self, spectra: Spectra, matches: Matches, table: pd.DataFrame) -> None:
        is_pixel = table["pixel_x"].notna().to_numpy()
        for kind, parts in ((False, self.particles), (True, self.pixels)):
            rows = np.flatnonzero(is_pixel == kind)[: MAX_ROWS - self._kept[kind]]
            if len(rows):
                self._kept[kind] += len(rows)
                drawn = spectra.absorbance[rows].astype(np.float32)
                ranked = matches.ranked_reference[rows], matches.ranked_probability[rows]
                parts.append(Rows(table.iloc[rows], drawn, *ranked))

    def rows(self) -> Rows:
        tables, *arrays = zip(*self.particles, *self.pixels, strict=True)
        table = pd.concat(tables, ignore_index=True)[:MAX_ROWS]
        return Rows(table, *(np.concatenate(parts)[:MAX_ROWS] for parts in arrays))
