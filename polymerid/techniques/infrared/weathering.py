"""The carbonyl index of PE and PP, by the method of Almond et al. 2020 (areas under bands)."""

from __future__ import annotations

import numpy as np

from polymerid.techniques.infrared.grid import AXIS, GRID

CARBONYL, METHYLENE = (1650, 1850), (1420, 1500)  # doi:10.1515/epoly-2020-0041

# Oxidised plastics absorb at 1650 cm-1 too, so the C=O band's baseline starts in the next valley.
VALLEYS = 1500, 1850
_SPAN = GRID.between(METHYLENE[0], CARBONYL[1] + GRID.step)
# Each is a share of the CH2 bend's height.
_MOST_FOULING = 0.15  # Water and a biofilm's amide I, at 1640 cm-1.
_MOST_CARBONATE = 0.6  # Chalk and shell, at 1420 cm-1.
_OXIDATION_TAIL = 0.8  # What oxidation itself gives at 1640 cm-1, as a share of its C=O band.
_LOWEST = -0.1  # Noise takes a new plastic this far below zero. A bad background goes further.


def carbonyl_index(absorbance: np.ndarray) -> np.ndarray:
    """For spectra of PE or PP on the grid. NaN where it would mislead."""
    with np.errstate(all="ignore"):  # A point that was not measured leaves NaN.
        measures = _WEIGHTS @ absorbance[:, _SPAN].T
        carbonyl, methylene, carbonate, bend, fouling, ketone = measures
        ratio = carbonyl / methylene
    sound = (methylene > 0) & (ratio > _LOWEST) & (np.abs(carbonate) < _MOST_CARBONATE * bend)
    sound &= fouling < np.maximum(_MOST_FOULING * bend, _OXIDATION_TAIL * ketone)
    return np.where(sound, ratio.clip(0), np.nan)


def _at(wavenumbers: float | np.ndarray) -> np.ndarray:
    """The weights that interpolate a spectrum."""
    return np.maximum(1 - np.abs(np.subtract.outer(wavenumbers, AXIS[_SPAN])) / GRID.step, 0)


def _height(wavenumbers: float | np.ndarray, low: float, high: float) -> np.ndarray:
    """The weights of the height above a straight line from `low` to `high`."""
    along = (np.asarray(wavenumbers)[..., None] - low) / (high - low)
    return _at(wavenumbers) - (1 - along) * _at(low) - along * _at(high)


def _area(band: tuple[int, int], baseline: tuple[int, int]) -> np.ndarray:
    return np.trapezoid(_height(np.arange(band[0], band[1] + 1), *baseline), axis=0)


_WEIGHTS = np.vstack(
    [
        _area(CARBONYL, VALLEYS),
        _area(METHYLENE, METHYLENE),
        _at(1420) - _at(1500),
        _height(1462, *METHYLENE),
        _height(np.array([1640, 1716]), *VALLEYS),
    ]
)
