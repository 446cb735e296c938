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

    def rows(self, rows: np.ndarray) -> Training:
        return self._replace(
            values=self.values[rows], codes=self.codes[rows], groups=self.groups[rows]
        )
