"""Adding noise. With a `random_state`, every call adds the same draw; without, a new one."""

import numpy as np

from polymerid.peaks import peak_heights
from polymerid.preprocessing.base import SpectralStep


class Jitter(SpectralStep):
    """Add noise that is uniform on ±`amplitude` to every point."""

    def __init__(self, amplitude: float = 0.1, random_state: int | None = None) -> None:
        self.amplitude = amplitude
        self.random_state = random_state

    def _transform(self, spectra: np.ndarray) -> np.ndarray:
        rng = np.random.default_rng(self.random_state)
        noisy = rng.uniform(-self.amplitude, self.amplitude, spectra.shape)
        noisy += spectra
        return noisy


class GaussianNoise(SpectralStep):
    """Add Gaussian noise whose SD is each spectrum's own peak height over `signal_to_noise`."""

    def __init__(self, signal_to_noise: float = 100, random_state: int | None = None) -> None:
        self.signal_to_noise = signal_to_noise
        self.random_state = random_state

    def _transform(self, spectra: np.ndarray) -> np.ndarray:
        sd = peak_heights(spectra)[:, None] / self.signal_to_noise
        return np.random.default_rng(self.random_state).normal(spectra, sd)


class BaselineDrift(SpectralStep):
    """Add an offset, a slope and a bow to each spectrum, each uniform on ±`amplitude`."""

    def __init__(self, amplitude: float = 0.1, random_state: int | None = None) -> None:
        self.amplitude = amplitude
        self.random_state = random_state

    def _transform(self, spectra: np.ndarray) -> np.ndarray:
        rng = np.random.default_rng(self.random_state)
        shapes = np.polynomial.legendre.legvander(np.linspace(-1, 1, spectra.shape[1]), 2).T
        return spectra + rng.uniform(-self.amplitude, self.amplitude, (len(spectra), 3)) @ shapes
