"""Finding the particle that a decision was about, by its key, in this run or a later one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from polymerid.io.checksums import CHECKSUMS
from polymerid.survey.particles.table import ABSORBANCE_CHECKSUMS, Particles

_OUTLINE = ["map_sum", "pixel_x", "pixel_y", "pixels"]
# What a decision keeps of its particle. `known_by` is the least that told it from any equal
# spectrum: its "values", its "file" or its "id". `model` is a digest of what drew its outline.
IDENTITY_COLUMNS = [*CHECKSUMS, "file", "known_by", "model", *_OUTLINE]
LOST = -1

_ROUNDING = 1e-5  # As a share of the spectrum's norm. A second measurement differs by far more.
_SAME_MAP = 1e-5
_REDRAWN = 0.25  # The share of its size by which another model may move a particle's outline.


class ParticleIndex:
    """The particles of one run, by their ids and their keys.

    Args:
        duplicate_of: For each, the id of the one that is counted in its place, if it is a copy.
        model: A digest of the model that drew the outlines on maps.
    """

    def __init__(self, particles: Particles, duplicate_of: pd.Series, model: str) -> None:
        self._particles, self._duplicate_of, self._model = particles, duplicate_of, model

    @cached_property
    def ids(self) -> pd.Index:
        return pd.Index(self._particles.answers["id"].to_numpy(object), dtype=object)

    @cached_property
    def files(self) -> np.ndarray:
        return self._particles.answers["file"].to_numpy(object)

    def rows_of(self, ids: Sequence[str] | pd.Series) -> np.ndarray:
        """The row of each id, or `LOST`."""
        if not len(ids):  # Most runs have no decisions, and need no index.
            return np.empty(0, int)
        return self.ids.get_indexer(pd.Index(np.asarray(ids, object), dtype=object))

    def identities(self, rows: np.ndarray) -> pd.DataFrame:
        """The `IDENTITY_COLUMNS` of some rows."""
        sums, known_by = self._sums[0, rows], []
        for row, key in zip(rows, sums, strict=True):
            alike = self._with_sums(key)
            twins = alike[self._originals(alike) != self._originals(np.array([row]))]
            in_its_file = self.files[row] in self.files[twins]
            known_by.append("id" if in_its_file else "file" if len(twins) else "values")
        columns = {"file": self.files[rows], "known_by": known_by}
        columns |= dict(zip(CHECKSUMS, sums.T, strict=True))
        columns |= dict(zip(_OUTLINE, self._outlines[rows].T, strict=True))
        return pd.DataFrame(columns).assign(model=self._model)

    def find(self, entries: pd.DataFrame) -> np.ndarray:
        """For each `id` with its `IDENTITY_COLUMNS`, the row that counts for it, or `LOST`."""
        if not (len(entries) and len(self.ids)):
            return np.full(len(entries), LOST)
        rows, sums = self.rows_of(entries["id"]), entries[CHECKSUMS].to_numpy(float)
        differences = abs(self._sums[:, rows, :3] - sums[:, :3]).max(axis=2).min(axis=0)
        is_in_place = (differences <= _ROUNDING * sums[:, 3]) & (rows != LOST)
        is_in_place &= self.files[rows] == entries["file"].to_numpy(object)
        moved = np.flatnonzero(~is_in_place)
        for place, entry in zip(moved, entries.iloc[moved].to_dict("records"), strict=True):
            alike = self._with_sums(sums[place])
            rows[place] = self._choose(entry, alike if len(alike) else self._redrawn(entry))
        return self._originals(rows)

    def _choose(self, entry: dict[str, Any], rows: np.ndarray) -> int:
        """The entry's own among equal spectra: by its file and id, or else by what it was known by.

        If one of two equal spectra is gone, its decision must not pass to the other.
        """
        file, known_by = entry["file"], entry["known_by"]
        in_its_file = rows[self.files[rows] == file]
        # A table's id gets its file in front when another table has that id too.
        name = entry["id"].removeprefix(f"{file}#")
        choices = [[row for row in in_its_file if self.ids[row].removeprefix(f"{file}#") == name]]
        if known_by != "id":
            choices.append(in_its_file.tolist())
        if known_by != "file":
            choices.append(rows[self.ids[rows] == entry["id"]].tolist())
        if known_by == "values":
            choices.append(rows.tolist())
        choice = np.array(next(filter(None, choices), []), int)
        return choice[0] if len(set(self._originals(choice))) == 1 else LOST

    def _redrawn(self, entry: dict[str, Any]) -> np.ndarray:
        """The particles that another model drew in about the same place of the same map."""
        if entry["model"] == self._model or np.isnan(entry["map_sum"]):
            return np.empty(0, int)
        map_sum, x, y, pixels = self._outlines.T
        shift = np.hypot(x - entry["pixel_x"], y - entry["pixel_y"])
        return np.flatnonzero(
            (abs(map_sum - entry["map_sum"]) <= _SAME_MAP)
            & (abs(pixels - entry["pixels"]) <= _REDRAWN * entry["pixels"])
            & (shift <= 1 + _REDRAWN * np.sqrt(entry["pixels"]))
        )

    def _originals(self, rows: np.ndarray) -> np.ndarray:
        """Each row, or for a copy the row that is counted."""
        originals = self._duplicates[rows]
        is_copy, rows = (rows != LOST) & (originals != ""), rows.copy()
        rows[is_copy] = self.rows_of(originals[is_copy])
        return rows

    def _with_sums(self, key: np.ndarray) -> np.ndarray:
        """The rows whose checksums are these, apart from rounding."""
        points = self._tree.query_ball_point(key[:3], _ROUNDING * key[3], p=np.inf)
        return np.unique(np.array(points, int) % len(self.ids))

    @cached_property
    def _sums(self) -> np.ndarray:
        """(2, rows, 4): the checksums as stored, and as absorbance, which older logs hold.

        The last of the four is the spectrum's norm.
        """
        keys = self._particles.keys
        sums = np.stack([keys[CHECKSUMS].to_numpy(), keys[ABSORBANCE_CHECKSUMS].to_numpy()])
        return np.nan_to_num(sums, posinf=0, neginf=0)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self._sums[..., :3].reshape(-1, 3), balanced_tree=False)

    @cached_property
    def _duplicates(self) -> np.ndarray:
        return self._duplicate_of.to_numpy(object)

    @cached_property
    def _outlines(self) -> np.ndarray:
        answers, on_maps = self._particles.answers, self._particles.on_maps
        sizes = on_maps.reindex(answers.index, columns=["map_sum", "pixels"])
        return answers[["pixel_x", "pixel_y"]].join(sizes)[_OUTLINE].astype(float).to_numpy()
