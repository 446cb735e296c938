"""Fractions that are counted together, and the volume or mass that they stand for."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pandas as pd

from polymerid.survey.counting.intervals import WeightedCount


class Pools:
    """Rows of a `fraction_table`, gathered into samples or groups.

    Args:
        pool: The number of each row's pool, from 0, or -1 if it is in none.

    Attributes:
        share: (fractions, 1), the share analysed.
        first: The first row of each pool.
    """

    def __init__(self, fractions: pd.DataFrame, pool: np.ndarray) -> None:
        self.fractions, self.pool = fractions, pool
        self.share = fractions["share_analysed"].to_numpy()[:, None]
        self._order = np.argsort(pool, kind="stable")[np.count_nonzero(pool < 0) :]
        self._starts = np.flatnonzero(np.diff(pool[self._order], prepend=-1))
        self.first = self._order[self._starts]

    @classmethod
    def of_samples(cls, fractions: pd.DataFrame) -> Pools:
        """A pool for each row of counts.csv."""
        return cls(fractions, pd.factorize(fractions["sample"].where(fractions["is_counted"]))[0])

    def sum(self, values: np.ndarray) -> np.ndarray:
        """From a row for each fraction to a row for each pool."""
        return np.add.reduceat(values[self._order], self._starts)

    def max(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values[self._order], self._starts)

    def is_uniform(self, values: pd.Series) -> np.ndarray:
        codes = pd.factorize(values)[0]
        return self.max(codes) == -self.max(-codes)

    def estimate(self, counts: np.ndarray) -> WeightedCount:
        """The particles in the whole of each pool."""
        whole = counts / self.share
        return WeightedCount(
            self.sum(whole), self.sum(whole / self.share), self.max(1 / self.share)
        )

    @cached_property
    def is_new_sample(self) -> np.ndarray:
        """False for each further fraction of a sample within its pool."""
        return ~self.fractions[["whole_sample"]].assign(pool=self.pool).duplicated().to_numpy()

    @cached_property
    def amount(self) -> np.ndarray:
        """NaN where a sample has none, or where the units differ."""
        total = self.sum(np.where(self.is_new_sample, self.fractions["amount"].to_numpy(), 0))
        return np.where(self.is_uniform(self.fractions["unit"]), total, np.nan)

    @property
    def unit(self) -> np.ndarray:
        units = self.fractions["unit"].to_numpy(object)[self.first]
        return np.where(np.isnan(self.amount), "", units)

    def described(self) -> pd.DataFrame:
        """A row for each pool, with the cells on which its fractions agree."""
        table = self.fractions.take(self.first).reset_index(drop=True)
        for name, cells in self.fractions.items():
            is_uniform = self.is_uniform(cells)
            if not is_uniform.all():
                table[name] = table[name].where(is_uniform, np.nan if cells.dtype == float else "")
        return table
