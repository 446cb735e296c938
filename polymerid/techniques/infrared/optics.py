"""How one material looks through different instruments, starting from its ATR spectrum.

Every function takes (spectra, grid) float32 arrays whose strongest band is about 1.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from polymerid.grid import Grid
from polymerid.techniques.simulation.randomness import Sampler


@lru_cache(maxsize=4)
def _kramers_kronig(grid: Grid) -> np.ndarray:
    """The matrix that turns absorption k into the swing of the refractive index (Maclaurin)."""
    axis, index = grid.wavenumbers, np.arange(len(grid))
    odd = (index[:, None] - index) % 2 == 1
    gap = np.where(odd, axis[:, None] ** 2 - axis**2, np.inf)
    return (4 / np.pi * grid.step * axis[:, None] / gap).astype(np.float32)


def _relative_wavenumber(grid: Grid) -> np.ndarray:
    return (grid.wavenumbers / 1500).astype(np.float32)


def dispersion(grid: Grid, absorption: np.ndarray) -> np.ndarray:
    """The refractive index's swing: up below each band, down above it."""
    return absorption @ _kramers_kronig(grid)


def transmitted(depth: np.ndarray, rand: Sampler) -> np.ndarray:
    """The light that crosses a particle of this mean optical depth, and of uneven thickness."""
    evenness = rand.log_uniform(len(depth), 0.7, 20)
    return np.exp(-evenness * np.log1p(depth / evenness))


def through_atr(spectra: np.ndarray, rand: Sampler) -> np.ndarray:
    """With another crystal, angle or contact, or after software's ATR correction."""
    n = len(spectra)
    swing = np.tanh(dispersion(rand.grid, spectra))
    spectra = spectra * np.exp(rand.normal(n, 0.45) * swing)
    tilt = rand.normal(n, 0.25) + rand.chance(n, 0.15) * rand.uniform(n, -0.7, 1)
    spectra *= np.exp(tilt * np.log(_relative_wavenumber(rand.grid)))
    # Poor contact flattens the tops of strong bands, and leaks in some reflection.
    spectra /= 1 + rand.chance(n, 0.3) * rand.uniform(n, 0, 1.2) * np.abs(spectra)
    skew = rand.chance(n, 0.3) * rand.normal(n, 0.15)
    # Carbon black brings the index close to the crystal's, and each band becomes half a step.
    skew += rand.chance(n, 0.06) * rand.uniform(n, 0.2, 1)
    return spectra + skew * swing


def through_microscope(
    spectra: np.ndarray, beneath: np.ndarray, beside: np.ndarray, rand: Sampler
) -> np.ndarray:
    """As a particle of any thickness, in transmission or in reflection.

    The light that reaches the detector has crossed the particle where it is thin or thick, gone
    past it, or been reflected by its surface. Light that goes past saturates strong bands, and
    reflected light turns them into dips.

    Args:
        beneath: (spectra, grid), the light that the bare filter would give, with a top of 1.
        beside: (spectra, 1), the light that goes past the particle, over the light that meets it.
    """
    n = len(spectra)
    strength = rand.log_uniform(n, 0.1, 0.8)
    absorption = _absorption(spectra, strength, rand)
    swing = dispersion(rand.grid, absorption)

    # A particle that is much smaller than the aperture is thin, too.
    thickest = 300 / (1 + 3 * beside**2).clip(max=60)
    thickness = 0.5 * (2 * thickest) ** rand.uniform(n, 0, 1) * _relative_wavenumber(rand.grid)
    crossed = transmitted(thickness * absorption, rand)
    opaque = rand.chance(n, 0.08)
    light = crossed * ~opaque + beside
    # At a fibre or a small grain, the two waves interfere (resonant Mie scattering).
    delay = thickness * (0.5 + strength * swing) / (2 * strength)
    coherence = ~opaque * rand.chance(n, 0.3) * rand.uniform(n, 0, 0.8) / (1 + (delay / 15) ** 2)
    light += 2 * coherence * np.sqrt(crossed * beside) * np.cos(delay)
    light *= beneath
    face = opaque + rand.chance(n, 0.6) * rand.log_uniform(n, 0.003, 0.4)
    light += face * _reflectance(absorption, swing, strength)
    apparent = as_absorbance(light / (1 + beside), rand)
    # Scattering follows the index, and so skews each band (the Christiansen effect).
    skew = rand.chance(n, 0.4) * rand.normal(n, 0.25) * beneath.min(axis=1, keepdims=True)
    return apparent + skew * swing


def from_filter(
    spectra: np.ndarray, depth: np.ndarray, reflected: np.ndarray, rand: Sampler
) -> np.ndarray:
    """The light that crosses a filter or, in the marked rows, that it scatters back."""
    n = len(spectra)
    strength = rand.log_uniform(n, 0.05, 0.6)
    absorption = _absorption(spectra, strength, rand)
    x = depth * (absorption * _relative_wavenumber(rand.grid) + rand.log_uniform(n, 1e-4, 3e-3))
    diffuse = 1 / (1 + x + np.sqrt(x * (x + 2)))  # Kubelka-Munk, for a thick layer.
    face = _reflectance(absorption, dispersion(rand.grid, absorption), strength)
    light = np.where(reflected, diffuse + rand.log_uniform(n, 0.01, 0.25) * face, np.exp(-x))
    light += rand.log_uniform(n, 0.003, 0.12)
    return light / light.max(axis=1, keepdims=True)


def as_absorbance(light: np.ndarray, rand: Sampler) -> np.ndarray:
    """From 0 to 1. Where hardly any light is left, the detector's noise decides the height."""
    n = len(light)
    noise = np.where(rand.chance(n, 0.5), rand.curves(n, 1), rand.curves(n, 5))
    noise *= rand.log_uniform(n, 0.0001, 0.01)
    apparent = -np.log(np.maximum(light + noise, 1e-5))
    apparent -= apparent.min(axis=1, keepdims=True)
    return apparent / (apparent.max(axis=1, keepdims=True) + 1e-9)


def _absorption(spectra: np.ndarray, strength: np.ndarray, rand: Sampler) -> np.ndarray:
    """The absorption k, scaled to 1, from ATR spectra. `strength` is the greatest real k."""
    n = len(spectra)
    spectra = np.maximum(spectra, 0)
    # ATR probes deeper where the index is high, which drags strong bands to lower wavenumbers.
    absorption = spectra * np.exp(
        -np.tanh(rand.uniform(n, 1, 4) * strength * dispersion(rand.grid, spectra))
    )
    absorption /= absorption.max(axis=1, keepdims=True) + 1e-9
    # A thick particle shows overtones and combination bands, which are too weak for ATR.
    axis, overtones = rand.grid.wavenumbers, rand.grid.between(3300, 3580)
    carbonyls = axis.searchsorted(axis[overtones] / 1.995)  # Just over half of each overtone.
    absorption[:, overtones] += rand.log_uniform(n, 0.003, 0.015) * absorption[:, carbonyls]
    envelope = np.interp(axis, [1700, 2000, 3100, 3300], [1, 0.2, 0.2, 0.05]).astype(np.float32)
    combinations = np.exp(0.8 * rand.curves(n, 12)) * envelope
    return absorption + rand.log_uniform(n, 0.0003, 0.012) * combinations


def _reflectance(absorption: np.ndarray, swing: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """Fresnel's reflectance at normal incidence, relative to that of a clear plastic."""
    index, k = 1.5 + strength * swing, strength * absorption
    return ((index - 1) ** 2 + k * k) / ((index + 1) ** 2 + k * k) / 0.04
