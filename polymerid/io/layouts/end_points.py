"""Telling a point whose wavenumber was lost from the titles and notes beside a spectrum."""

from __future__ import annotations

import math
import re

import numpy as np

from polymerid.io.dialect import parse_number
from polymerid.io.layouts.detection import cell_at

SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|#{4,}")
_NEIGHBOURS = 8

_DECIMAL = re.compile(r"\d+(?:[.,]\d+)?")


def damaged_end(
    axis: np.ndarray,
    values: np.ndarray,
    before: list[str],
    after: list[str],
    columns: tuple[int, int],
) -> str | None:
    """The refusal, if the row `before` or `after` a spectrum in `columns` is a damaged point."""
    for end, row, inwards in (("first", before, 1), ("last", after, -1)):
        if len(row) > min(columns):
            x, y = (cell_at(row, column) for column in columns)
            if continues_spectrum(x, y, axis[::inwards], values[::inwards]):
                return f"its {end} point has {x!r} and {y!r} where two numbers belong"
    return None


def continues_spectrum(wavenumber: str, value: str, axis: np.ndarray, values: np.ndarray) -> bool:
    """Whether two cells just past a spectrum's end are a damaged point of it.

    `axis` and `values` are the spectrum, starting from that end.
    """
    axis, values = axis[:_NEIGHBOURS], values[:_NEIGHBOURS]
    if len(axis) < _NEIGHBOURS:
        return False
    step = axis[0] - axis[1]
    near = [float(found.replace(",", ".")) - axis[0] for found in _DECIMAL.findall(wavenumber)]
    follows = any(abs(distance - step) < abs(step) / 2 for distance in near)
    x, y = parse_number(wavenumber), parse_number(value)
    if y is None:
        return follows and x is not None
    lost = SPREADSHEET_ERROR.fullmatch(wavenumber) if x is None else math.isnan(x)
    # A whole number is more likely a row's or a column's number.
    return bool((lost or follows) and y % 1 and abs(y - values[0]) <= 3 * np.ptp(values))
