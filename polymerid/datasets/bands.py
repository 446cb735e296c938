"""The table of infrared absorption bands, and the spectra that it gives.

`bands.csv` has a row a band: the component that absorbs (a polymer, a comonomer, an additive, a
product of ageing or fouling), its position and full width at half height in cm-1, its strength as
seen by ATR relative to the component's other bands, and the vibration that it is assigned to.
"""

from __future__ import annotations

import csv
from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from polymerid.errors import InputError

# Narrow bands are lifetime-broadened (Lorentzian), wide ones a spread of environments (Gaussian).
HALF_LORENTZIAN_WIDTH = 80.0
# The refractive index rises below a band, and ATR probes deeper there: bands lean to that side.
ATR_LEAN = 0.12


class Bands(NamedTuple):
    """One component's bands, each field of shape (bands,)."""

    positions: np.ndarray
    widths: np.ndarray
    strengths: np.ndarray


@cache
def _rows() -> dict[str, list[dict[str, str]]]:
    rows = defaultdict(list)
    text = files("polymerid.datasets").joinpath("bands.csv").read_text(encoding="utf-8")
    for row in csv.DictReader(text.splitlines()):
        rows[row["component"]].append(row)
    return dict(rows)


def components() -> tuple[str, ...]:
    """The names of the table's components."""
    return tuple(_rows())


@cache
def bands_of(component: str) -> Bands:
    """A component's rows of the table."""
    if component not in _rows():
        raise InputError(f"No bands for {component!r}. Choose from: {', '.join(components())}")
    rows = _rows()[component]
    values = [[float(row[key]) for key in ("position", "width", "strength")] for row in rows]
    columns = np.array(values).T
    columns.setflags(write=False)  # Every caller shares these arrays.
    return Bands(*columns)


def assignments_of(component: str) -> list[str]:
    """The vibration behind each of a component's bands, in the order of `bands_of`."""
    return [row["assignment"] for row in _rows()[component]]


def band_shapes(positions: np.ndarray, widths: np.ndarray, wavenumbers: np.ndarray) -> np.ndarray:
    """Pseudo-Voigt profiles of height 1, of shape (bands, points)."""
    offsets = wavenumbers - positions[:, None]
    half_widths = widths[:, None] / 2 * (1 - ATR_LEAN * np.sign(offsets))
    squares = (offsets / half_widths) ** 2
    lorentzian = HALF_LORENTZIAN_WIDTH / (HALF_LORENTZIAN_WIDTH + widths[:, None])
    return lorentzian / (1 + squares) + (1 - lorentzian) * np.exp2(-np.minimum(squares, 100))


def render_component(component: str, wavenumbers: np.ndarray) -> np.ndarray:
    """A component's simulated ATR absorbance, of shape (points,); its tallest band is about 1."""
    positions, widths, strengths = bands_of(component)
    return strengths @ band_shapes(positions, widths, np.asarray(wavenumbers, dtype=float))
