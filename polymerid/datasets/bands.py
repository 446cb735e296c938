"""Infrared spectra of the components in the table of bands."""

from __future__ import annotations

import numpy as np

from polymerid.datasets.band_table import INFRARED_BANDS

# Narrow bands are lifetime-broadened (Lorentzian), wide ones a spread of environments (Gaussian).
HALF_LORENTZIAN_WIDTH = 80.0
# The refractive index rises below a band, and ATR probes deeper there: bands lean to that side.
ATR_LEAN = 0.12


def components() -> tuple[str, ...]:
    """The names of the table's components."""
    return INFRARED_BANDS.components


def band_shapes(positions: np.ndarray, widths: np.ndarray, wavenumbers: np.ndarray) -> np.ndarray:
    """Pseudo-Voigt profiles of height 1, of shape (bands, points)."""
    offsets = wavenumbers - positions[:, None]
    half_widths = widths[:, None] / 2 * (1 - ATR_LEAN * np.sign(offsets))
    squares = (offsets / half_widths) ** 2
    lorentzian = HALF_LORENTZIAN_WIDTH / (HALF_LORENTZIAN_WIDTH + widths[:, None])
    return lorentzian / (1 + squares) + (1 - lorentzian) * np.exp2(-np.minimum(squares, 100))


def render_component(component: str, wavenumbers: np.ndarray) -> np.ndarray:
    """A component's simulated ATR absorbance, of shape (points,); its tallest band is about 1."""
    positions, widths, strengths = INFRARED_BANDS.bands_of(component)
    return strengths @ band_shapes(positions, widths, np.asarray(wavenumbers, dtype=float))
