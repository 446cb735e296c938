"""From a file's axis, in any unit and order, to ascending wavenumbers."""

from __future__ import annotations

import numpy as np

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.units import terms

_PER_CM = {"um": 1e4, "nm": 1e7}


def find_axis_unit(axis: np.ndarray, declared: str | None) -> str:
    """The axis's unit, if it is an infrared spectrum's."""
    limits.check_points(len(axis))
    points = np.unique(axis)
    low, high, steps = points[0], points[-1], np.diff(points)
    uneven = len(points) > 2 and np.ptp(steps) > np.median(steps) > 25
    if len(points) < limits.MIN_POINTS or (len(points) < 50 and uneven):
        raise InputError(
            f"it has only {len(points)} points, and seems to be a list of peaks, not a spectrum"
        )
    if not declared and (low < 0 or (low <= 1 and (steps == 1).all())):
        # A Raman axis can start at the laser line or just across it, and runs far to one side.
        lopsided = low < 0 and max(1000, -2 * low) < high < 5000
        kind = "Raman" if lopsided else "interferogram"
        aside = " (or it is a Raman spectrum)" if low >= 0 and 1000 < high < 5000 else ""
        raise InputError(f"its axis runs from {low:g}: {terms.seems(kind)}{aside}")

    unit = declared or _undeclared_axis_unit(low, high)
    if (unit == "um" and low > 200) or (unit == "cm-1" and high < 50):
        raise InputError(f"its axis is {low:g}-{high:g} {unit}, which is far beyond the infrared")
    visible = {
        "cm-1": low > 12_500,
        "um": low < 0.7 and high < 3.4,
        "nm": low < 700 and high < 3400,
    }
    if visible[unit] or (unit == "nm" and high <= 1200):
        hint = "" if declared else "; if its axis is in cm-1, say so with --axis-unit"
        if not declared and low < 350:
            raise InputError(
                f"its axis is {low:g}-{high:g}: it seems to be a UV-Vis spectrum in nm or a Raman "
                "spectrum in cm-1; if it is an infrared one, say so with --axis-unit and --unit"
            )
        raise InputError(f"its axis is {low:g}-{high:g} {unit}: {terms.UV_VIS}{hint}")
    return unit


def _undeclared_axis_unit(low: float, high: float) -> str:
    """The mid-infrared is 400-4000 cm-1, 2.5-25 um or 2500-25000 nm; UV-Vis is 190-1100 nm."""
    if high < 100:
        return "um"
    ultraviolet = high <= 1100 or (150 < low < 260 and high <= 3300)
    infrared = (low >= 1200 and high > 13_000) or (2000 <= low < 3500 and high > 7000)
    return "nm" if ultraviolet or infrared else "cm-1"


def ascending(axis: np.ndarray, unit: str, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wavenumbers in order with their values; those of a repeated wavenumber are averaged."""
    real = axis > 0
    if not real.all():
        axis, values = axis[real], values.compress(real, axis=1)
        if len(axis) < limits.MIN_POINTS:
            raise InputError("its axis has no positive wavenumbers")
    wavenumbers = _PER_CM[unit] / axis if unit in _PER_CM else axis
    if (wavenumbers[1:] > wavenumbers[:-1]).all():
        return wavenumbers, np.require(values, requirements="W")
    order = np.argsort(wavenumbers, kind="stable")
    wavenumbers, values = wavenumbers[order], values.take(order, axis=1)
    starts = np.flatnonzero(np.diff(wavenumbers, prepend=0))
    if len(starts) < len(wavenumbers):
        known = np.isfinite(values)
        counts = np.add.reduceat(known, starts, axis=1, dtype=values.dtype)
        sums = np.add.reduceat(np.where(known, values, 0), starts, axis=1)
        values = sums / np.where(counts, counts, np.nan)
    return wavenumbers[starts], values
