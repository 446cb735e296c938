"""From values as stored to absorbance on ascending wavenumbers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from polymerid.errors import InputError
from polymerid.io import limits, shapes, units
from polymerid.io.model import Block, ReadOptions
from polymerid.io.shapes import SURE

_PADDING = (0.0, 1.0, 100.0)
_PLACEHOLDER = 1e30  # Instruments write the largest float where they have no value.
_OVERWHELMING = 2.0
_PERCENT_FROM = 2.0
_PER_CM = {"um": 1e4, "nm": 1e7}


class Interpretation(NamedTuple):
    """A block as absorbance. The rows in `problems` are present, but hold nothing of use."""

    wavenumbers: np.ndarray
    absorbance: np.ndarray
    axis_unit: str
    units: np.ndarray
    unit_bases: np.ndarray
    trimmed: np.ndarray
    problems: dict[int, str]


@dataclass
class Majority:
    """A file nearly always has one unit, so its odd spectra go with a large majority."""

    votes: int = 0
    sure_votes: int = 0
    voters: int = 0

    def sway(self, evidence: np.ndarray) -> None:
        self.votes += int(np.sign(evidence).sum())
        self.sure_votes += int(np.sign(evidence[np.abs(evidence) >= SURE]).sum())
        self.voters += len(evidence)
        side = np.sign(self.votes)
        large = self.voters >= 5 and abs(self.votes) >= 0.7 * self.voters
        if large and side * self.sure_votes >= 0.4 * self.voters:
            evidence[(evidence * side < SURE) & (np.abs(evidence) < _OVERWHELMING)] = side * SURE


@np.errstate(over="ignore", invalid="ignore")  # A damaged file can hold any number.
def interpret(
    block: Block, options: ReadOptions, majority: Majority | None = None
) -> Interpretation:
    """Sort, trim, check and convert a block. Without `majority`, each row is judged alone.

    Raises:
        InputError: The block is no infrared spectrum, whichever of its rows is looked at.
    """
    unit, basis = _stated_units(block, options)
    checked = unit != units.FINAL
    unit[~checked] = "absorbance"
    stated_axis = (block.axis_unit or options.axis_unit) if checked.any() else "cm-1"
    axis_unit = _axis_unit(block.axis, stated_axis)
    wavenumbers, values = _ascending(block.axis, axis_unit, block.values)
    trimmed = _trim(values, checked)
    lowest, highest, problems = _screen(values, checked)
    for kind, cause in units.NOT_SPECTRA.items():
        problems |= dict.fromkeys(np.flatnonzero(unit == kind).tolist(), cause)

    if len(rows := np.flatnonzero(checked & (basis == "declared"))):
        outline = shapes.Outline.of(wavenumbers, values[rows])
        evidence = shapes.absorbance_evidence(outline, lowest[rows])
        unit[rows], basis[rows] = _unless_mislabelled(unit[rows], evidence, options.unit)
    if len(rows := np.flatnonzero(unit == "")):
        undeclared = values if len(rows) == len(values) else values[rows]
        evidence, others = _judge(wavenumbers, undeclared, lowest[rows])
        if majority:
            majority.sway(evidence)
        unit[rows] = np.where(evidence >= 0, "absorbance", "transmittance")
        basis[rows[np.abs(evidence) < SURE]] = "unsure"
        problems = {int(rows[row]): cause for row, cause in others.items()} | problems
    _convert(values, unit, highest)
    problems |= block.problems
    return Interpretation(wavenumbers, values, axis_unit, unit, basis, trimmed, problems)


def _stated_units(block: Block, options: ReadOptions) -> tuple[np.ndarray, np.ndarray]:
    """Each row's unit, empty where its shape must decide, and what decides it."""
    if isinstance(block.units, str) and block.units in units.NOT_SPECTRA:
        raise InputError(units.NOT_SPECTRA[block.units])
    unit = np.full(len(block.values), block.units, object)
    declared = unit.astype(bool)
    unit[~declared] = options.unit or ""
    basis = np.where(declared, "declared", "option" if options.unit else "shape")
    return unit, basis.astype(object)


def _unless_mislabelled(
    declared: np.ndarray, evidence: np.ndarray, option: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """A declared unit stands, flagged if the shape belies it, unless shape and option both do."""
    as_absorbance = declared == "absorbance"
    against = np.where(as_absorbance, -evidence, evidence)
    if option is None:
        return declared, np.where(against >= _OVERWHELMING, "unsure", "declared")
    overridden = (as_absorbance != (option == "absorbance")) & (against >= SURE)
    return np.where(overridden, option, declared), np.where(overridden, "option", "declared")


def _axis_unit(axis: np.ndarray, declared: str | None) -> str:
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
        raise InputError(f"its axis runs from {low:g}: " + _seems("interferogram"))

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
        raise InputError(f"its axis is {low:g}-{high:g} {unit}: {units.UV_VIS}{hint}")
    return unit


def _undeclared_axis_unit(low: float, high: float) -> str:
    """The mid-infrared is 400-4000 cm-1, 2.5-25 um or 2500-25000 nm; UV-Vis is 190-1100 nm."""
    if high < 100:
        return "um"
    ultraviolet = high <= 1100 or (150 < low < 260 and high <= 3300)
    infrared = (low >= 1200 and high > 13_000) or (2000 <= low < 3500 and high > 7000)
    return "nm" if ultraviolet or infrared else "cm-1"


def _seems(kind: str) -> str:
    return units.NOT_SPECTRA[kind].replace("it is", "it seems to be", 1)


def _ascending(axis: np.ndarray, unit: str, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wavenumbers in order with their values; those of a repeated wavenumber are averaged."""
    if not (real := axis > 0).all():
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


def _trim(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Blank out padding, and return how many points each spectrum lacks at each end."""
    trimmed = np.zeros((len(values), 2), int)
    ends = values[:, [0, -1]]
    suspect = np.isnan(ends) | (np.isin(ends, _PADDING) & rows[:, None])
    for row, end in np.argwhere(suspect).tolist():
        from_end = values[row, ::-1] if end else values[row]
        trimmed[row, end] = length = _padding(from_end, rows[row])
        from_end[:length] = np.nan
    return trimmed


def _padding(values: np.ndarray, numbers_too: bool) -> int:
    """How many points at the start of `values` are padding."""
    blank = int(np.isfinite(values).argmax())
    filler = values[blank]
    if not numbers_too or filler not in _PADDING:
        return blank
    run = int((values[blank:] != filler).argmax())
    rest = values[blank + run :]
    if not run or not len(rest := rest[np.isfinite(rest)]):
        return blank
    steps, jump, span = np.abs(np.diff(rest)), abs(rest[0] - filler), np.ptp(rest)
    last_digit = steps[steps > 0].min(initial=span / 300)
    # A baseline can be exactly 0 or 100, too. It leaves that value gently; padding jumps.
    if run > 2:
        gentle = max(3.01 * last_digit, 1e-6 * span)
    else:
        gentle = max(span / 4, 4 * steps[:5].max(initial=0))
    return blank + run if jump > gentle else blank


def _screen(values: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, dict[int, str]]:
    """Each spectrum's lowest and highest value, and the rows that hold too little to be spectra."""
    low, high, problems = values.min(axis=1), values.max(axis=1), {}
    for row in np.flatnonzero(~((low > -_PLACEHOLDER) & (high < _PLACEHOLDER))).tolist():
        spectrum = values[row]
        known = np.abs(spectrum) < _PLACEHOLDER
        spectrum[~known] = np.nan
        if (count := np.count_nonzero(known)) < (limits.MIN_POINTS if rows[row] else 1):
            problems[row] = f"it has only {count} values" if count else "it has no values"
            low[row] = high[row] = np.nan
        else:
            low[row], high[row] = np.fmin.reduce(spectrum), np.fmax.reduce(spectrum)
    flat = rows & (high - low <= 1e-7 * np.abs(high))
    problems |= dict.fromkeys(np.flatnonzero(flat).tolist(), "it is a flat line, not a spectrum")
    return low, high, problems


def _judge(
    wavenumbers: np.ndarray, values: np.ndarray, lowest: np.ndarray
) -> tuple[np.ndarray, dict[int, str]]:
    """The evidence for absorbance in undeclared rows, and the rows that are something else."""
    outline = shapes.Outline.of(wavenumbers, values)
    evidence = shapes.absorbance_evidence(outline, lowest)
    others: dict[int, str] = {}
    for kind, found in (
        ("single beam", shapes.looks_like_background(outline, values, lowest)),
        ("interferogram", shapes.looks_like_interferogram(values)),
    ):
        cause = f"{_seems(kind)} (if it is a spectrum, name its unit with --unit)"
        others |= dict.fromkeys(np.flatnonzero(found).tolist(), cause)
    return evidence, others


def _convert(values: np.ndarray, unit: np.ndarray, highest: np.ndarray) -> None:
    """Turn ratios into absorbance, and name those that prove to be percentages."""
    for fraction, percent in units.RATIOS.items():
        unit[(unit == fraction) & (highest > _PERCENT_FROM)] = percent
        if len(rows := np.flatnonzero((unit == fraction) | (unit == percent))):
            full_scale = np.where(unit[rows] == percent, 100, 1)
            values[rows] = units.to_absorbance(values[rows], full_scale)


def stands_as_absorbance(wavenumbers: np.ndarray, absorbance: np.ndarray) -> bool:
    """Whether a table of these values, with no unit declared, would be read back unchanged."""
    try:
        read = interpret(Block(wavenumbers, absorbance.copy(), "", ""), ReadOptions())
    except InputError:
        return False
    accepted = not read.problems and read.axis_unit == "cm-1"
    return accepted and np.array_equal(read.absorbance, absorbance, equal_nan=True)
