"""The spectra that a recipe may learn from."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Training(NamedTuple):
    """`codes` index `class_names`. Replicates and copies share one of `groups`."""

    wavenumbers: np.ndarray | None
    values: np.ndarray
    codes: np.ndarray
    groups: np.ndarray
    class_names: np.ndarray | None = None

    def with_copies(self, copies: np.ndarray) -> Training:
        """With copies of all its rows below them. A copy stays in the group of its original."""
        if not len(copies):
            return self
        times = 1 + len(copies) // len(self.values)
        codes, groups = np.tile(self.codes, times), np.tile(self.groups, times)
        return self._replace(values=np.vstack([self.values, copies]), codes=codes, groups=groups)

    def rows(self, rows: np.ndarray) -> Training:
        return self._replace(
            values=self.values[rows], codes=self.codes[rows], groups=self.groups[rows]
        )
