"""The log's entries on maps. Each holds an outline as pixels, so no other model moves it."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.io.checksums import is_same
from polymerid.maps.tables import MAP_CHECKSUMS

ADD, JOIN, SPLIT, LEAVE_OUT, UNDO = "add", "join", "split", "leave out", "undo"

_NOTHING = np.empty(0, np.float32)


class Outline(NamedTuple):
    """One entry. A split has two, and an undo has one with no pixels.

    Attributes:
        step: That of the log. An undo also has the one that it `undoes`.
        map: The map's name at the time. It is found again by `map_sums`, its `MAP_CHECKSUMS`.
        is_alone: Whether no other map that was counted had the same values.
        runs: Its pixels, `as_runs`.
        answer: For a particle, the model's row for its `absorbance` as JSON, with `candidates`.
        model: A digest of that model. Each run answers again, and rewrites these two.
    """

    step: int = 0
    undoes: int = 0
    action: str = ""
    time: str = ""
    reviewer: str = ""
    note: str = ""
    map: str = ""
    map_sums: np.ndarray = _NOTHING.astype(float)
    is_alone: bool = True
    runs: np.ndarray = _NOTHING.astype(np.int64)
    wavenumbers: np.ndarray = _NOTHING.astype(float)
    absorbance: np.ndarray = _NOTHING
    answer: str = ""
    model: str = ""

    @property
    def is_particle(self) -> bool:
        return self.action in (ADD, JOIN, SPLIT)

    @property
    def key(self) -> list[float]:
        """What stands in for a particle's checksums, as a split's parts may have one spectrum."""
        digest = hashlib.sha256(f"{self.step} {self.time} {self.runs[0]}".encode()).digest()
        return [*np.frombuffer(digest, "<u4", 3) / 2**32, 1]


def undone_edits(outlines: Sequence[Outline]) -> set[int]:
    return {outline.undoes for outline in outlines if outline.action == UNDO}


def maps_like(sums: np.ndarray, maps: pd.DataFrame) -> list[str]:
    """The names of the maps with these checksums."""
    return maps["map"][is_same(maps[MAP_CHECKSUMS].to_numpy(), sums)].tolist()


def present_map(outline: Outline, maps: pd.DataFrame) -> str:
    """The name of an entry's map among these, or "" if it has changed or gone.

    If one of two equal maps is gone, its edits must not pass to the other.
    """
    alike = maps_like(outline.map_sums, maps) if len(maps) else []
    if outline.map in alike:
        return outline.map
    return alike[0] if outline.is_alone and len(alike) == 1 else ""
