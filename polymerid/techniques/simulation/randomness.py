"""Random numbers and curves, in shapes that broadcast against (spectra, grid)."""

from __future__ import annotations

import numpy as np

from polymerid.banded import gaussian
from polymerid.grid import Grid

_BANK_SIZE = 1024


class Sampler:
    """Draws float32 columns, one value for each spectrum, and smooth random curves on a grid."""

    def __init__(self, rng: np.random.Generator, grid: Grid) -> None:
        self.rng, self.grid = rng, grid
        self._banks: dict[float, np.ndarray] = {}

    def drawing_from(self, rng: np.random.Generator) -> Sampler:
        """Another sampler, which starts with the curves that this one has made."""
        other = Sampler(rng, self.grid)
        other._banks = dict(self._banks)
        return other

    def uniform(self, n: int, low: float, high: float) -> np.ndarray:
        return low + (high - low) * self.rng.random((n, 1), np.float32)

    def log_uniform(self, n: int, low: float, high: float) -> np.ndarray:
        return low * (high / low) ** self.rng.random((n, 1), np.float32)

    def normal(self, n: int, sd: float) -> np.ndarray:
        return sd * self.rng.standard_normal((n, 1), np.float32)

    def chance(self, n: int, probability: float) -> np.ndarray:
        return self.rng.random((n, 1)) < probability

    def rows(self, n: int, bank: np.ndarray) -> np.ndarray:
        return bank[self.rng.integers(len(bank), size=n)]

    def add_rows(self, spectra: np.ndarray, amount: np.ndarray, bank: np.ndarray) -> None:
        """Add `amount` times `rows` in place. That is quicker where most amounts are 0."""
        rows = self.rng.integers(len(bank), size=len(spectra))
        some = np.flatnonzero(amount)
        spectra[some] += amount[some] * bank[rows[some]]

    def curves(self, n: int, smoothness: float) -> np.ndarray:
        """(n, grid) noise of unit variance, smoothed by a Gaussian of this sigma in cm-1."""
        if smoothness not in self._banks:
            # Cutting windows from one long curve is far quicker than drawing each afresh.
            span = 4 * smoothness
            kernel = gaussian(np.arange(-span, span + 1, self.grid.step), np.zeros(1), smoothness)
            noise = self.rng.standard_normal(_BANK_SIZE * 256)
            curve = np.convolve(noise, kernel[:, 0] / np.linalg.norm(kernel), "valid")
            self._banks[smoothness] = np.lib.stride_tricks.sliding_window_view(
                curve.astype(np.float32), len(self.grid)
            )
        return self.rows(n, self._banks[smoothness])
