"""Tables of bands, from which spectra are simulated and bands are labelled.

A table has a row a band: the component that absorbs (a polymer, a comonomer, an additive, a
product of ageing or fouling), its position and full width at half height in cm-1, its strength
relative to the component's other bands, and the vibration that it is assigned to.
"""

from __future__ import annotations

import csv
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from polymerid.errors import InputError


class Bands(NamedTuple):
    """One component's bands, each field of shape (bands,)."""

    positions: np.ndarray
    widths: np.ndarray
    strengths: np.ndarray


@dataclass(frozen=True)
class BandTable:
    path: Path

    @property
    def components(self) -> tuple[str, ...]:
        return tuple(self._rows)

    def bands_of(self, component: str) -> Bands:
        if component not in self._rows:
            raise InputError(f"No bands for {component!r}. Choose from: {', '.join(self._rows)}")
        rows = [(row["position"], row["width"], row["strength"]) for row in self._rows[component]]
        return Bands(*np.array(rows, float).T)

    def assignments_of(self, component: str) -> list[str]:
        """The vibration behind each of a component's bands, in the order of `bands_of`."""
        return [row["assignment"] for row in self._rows[component]]

    @cached_property
    def _rows(self) -> dict[str, list[dict[str, str]]]:
        rows = defaultdict(list)
        for row in csv.DictReader(self.path.read_text(encoding="utf-8").splitlines()):
            rows[row["component"]].append(row)
        return dict(rows)


INFRARED_BANDS = BandTable(Path(__file__).with_name("bands.csv"))  # Strengths are as seen by ATR.
