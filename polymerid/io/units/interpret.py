"""From values as stored to absorbance on ascending wavenumbers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.blocks import Block
from polymerid.io.options import ReadOptions
from polymerid.io.units import raman, shapes, terms
from polymerid.io.units.axes import ascending, find_axis_unit
from polymerid.io.units.derivatives import looks_like_derivative
from polymerid.io.units.shapes import SURE

_PADDING = (0.0, 1.0, 100.0)
_PLACEHOLDER = 1e30  # Instruments write the largest float where they have no value.
_OVERWHELMING = 2.0
PERCENT_FROM = 2.0
_LARGEST_ABSORBANCE = 1e5  # Even absorbance that is scaled to 16-bit integers is smaller.
_LARGEST_RATIO = 1e12  # A poor background can put a ratio many powers of ten too high.
_SMALLEST = 1e-9
_DYNAMIC_RANGE = 1e-6  # No detector resolves more than six absorbance units.
_OPAQUE = 1e-3


@dataclass
class Majority:
    """A file nearly always has one unit, so its odd spectra go with a large majority."""

    votes: int = 0
    sure_votes: int = 0
    voters: int = 0

    def sway(self, evidence: np.ndarray) -> None:
        """Count these rows' votes, then move all but overwhelming evidence to the winning side."""
        self.votes += int(np.sign(evidence).sum())
        self.sure_votes += int(np.sign(evidence[np.abs(evidence) >= SURE]).sum())
        self.voters += len(evidence)
        side = np.sign(self.votes)
        large = self.voters >= 5 and abs(self.votes) >= 0.7 * self.voters
        if large and side * self.sure_votes >= 0.4 * self.voters:
            evidence[(evidence * side < SURE) & (np.abs(evidence) < _OVERWHELMING)] = side * SURE


class MapUnit(NamedTuple):
    """The one `unit` of a map's pixels. `stated` is what the file or the option says, if any."""

    stated: str
    unit: str
    basis: str


class Cleaned(NamedTuple):
    """A block on ascending wavenumbers and without padding, with an entry for each of its rows.

    Rows in the unit `terms.FINAL` are not `checked`. Those in `problems` hold nothing of use.
    """

    wavenumbers: np.ndarray
    values: np.ndarray
    axis_unit: str
    units: np.ndarray
    unit_bases: np.ndarray
    other_units: np.ndarray
    checked: np.ndarray
    trimmed: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    problems: dict[int, str]

    def only(self, rows: np.ndarray) -> Cleaned:
        """Those rows, given in order, without their problems."""
        if len(rows) == len(self.values):
            return self
        fields = set(self._fields) - {"wavenumbers", "axis_unit", "problems"}
        return self._replace(**{name: getattr(self, name)[rows] for name in fields}, problems={})


@np.errstate(over="ignore", invalid="ignore")  # A damaged file can hold any number.
def interpret(
    block: Block, options: ReadOptions, whole: Majority | MapUnit | None = None
) -> Cleaned:
    """The block with its values as absorbance. Without its `whole` file, each row is judged alone.

    Raises:
        InputError: The block's axis or declared unit shows that it is not infrared spectra.
    """
    read = clean(block, options)
    unit, basis, problems = read.units, read.unit_bases, read.problems
    open_rows = read.checked.copy()
    if isinstance(whole, MapUnit):
        pixels = open_rows & (unit == whole.stated)
        unit[pixels], basis[pixels], open_rows[pixels] = whole.unit, whole.basis, False

    rows = np.flatnonzero(open_rows & (basis == "declared"))
    if len(rows):
        outline = shapes.Outline.of(read.wavenumbers, read.only(rows).values)
        evidence = shapes.weigh(outline, read.lowest[rows]).for_absorbance
        unit[rows], basis[rows] = unless_mislabelled(unit[rows], evidence, options.unit)
    rows = np.flatnonzero(unit == "")
    if len(rows):
        undeclared = read.only(rows)
        outline = shapes.Outline.of(read.wavenumbers, undeclared.values)
        (evidence, _, _), others = judge(undeclared, outline)
        if isinstance(whole, Majority):
            whole.sway(evidence)
        unit[rows], basis[rows] = by_shape(evidence)
        doubted, unsure = shapes.doubts(outline, evidence)
        other = _other_units(undeclared, evidence)
        read.other_units[rows] = np.where(doubted, other, "")
        basis[rows[unsure & (other != "")]] = "unsure"
        problems = {int(rows[row]): cause for row, cause in others.items()} | problems
    problems = impossible(read) | problems | block.problems
    # Values this high may be a ratio in arbitrary units, but that is only a guess.
    basis[open_rows & (read.lowest > terms.COUNTS_FROM) & (basis != "option")] = "unsure"
    _convert(read.values, unit, open_rows & (read.highest > PERCENT_FROM))
    return read._replace(problems=problems)


def clean(block: Block, options: ReadOptions) -> Cleaned:
    """Sort the axis, trim padding and note unusable rows. The values keep the file's unit."""
    unit, basis = _stated_units(block, options)
    checked = unit != terms.FINAL
    unit[~checked] = "absorbance"
    stated_axis = (block.axis_unit or options.axis_unit) if checked.any() else "cm-1"
    axis_unit = find_axis_unit(block.axis, stated_axis)
    wavenumbers, values = ascending(block.axis, axis_unit, block.values)
    trimmed = _trim(values, checked)
    lowest, highest, problems = _screen(values, checked)
    for kind, cause in terms.NOT_SPECTRA.items():
        problems |= dict.fromkeys(np.flatnonzero(unit == kind).tolist(), cause)
    other = np.full(len(values), "", object)
    return Cleaned(
        wavenumbers,
        values,
        axis_unit,
        unit,
        basis,
        other,
        checked,
        trimmed,
        lowest,
        highest,
        problems,
    )


def _stated_units(block: Block, options: ReadOptions) -> tuple[np.ndarray, np.ndarray]:
    """Each row's unit, empty where its shape must decide, and what decides it."""
    if isinstance(block.units, str) and block.units in terms.NOT_SPECTRA:
        raise InputError(terms.NOT_SPECTRA[block.units])
    unit = np.full(len(block.values), block.units, object)
    declared = unit.astype(bool)
    unit[~declared] = options.unit or ""
    basis = np.where(declared, "declared", "option" if options.unit else "shape")
    return unit, basis.astype(object)


def unless_mislabelled(
    declared: np.ndarray, evidence: np.ndarray, option: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """The declared units and their bases. `option` replaces one only if the shape agrees."""
    as_absorbance = declared == "absorbance"
    against = np.where(as_absorbance, -evidence, evidence)
    if option is None:
        return declared, np.where(against >= _OVERWHELMING, "unsure", "declared")
    overridden = (as_absorbance != (option == "absorbance")) & (against >= SURE)
    return np.where(overridden, option, declared), np.where(overridden, "option", "declared")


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
    rest = rest[np.isfinite(rest)]
    if not run or not len(rest):
        return blank
    steps, jump, span = np.abs(np.diff(rest)), abs(rest[0] - filler), np.ptp(rest)
    last_digit = steps[steps > 0].min(initial=span / 300)
    # A baseline can be exactly 0 or 100, too. But it leaves that value slowly; padding jumps.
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
        count = np.count_nonzero(known)
        if count < (limits.MIN_POINTS if rows[row] else 1):
            problems[row] = f"it has only {count} values" if count else "it has no values"
            low[row] = high[row] = np.nan
        else:
            low[row], high[row] = np.fmin.reduce(spectrum), np.fmax.reduce(spectrum)
    flat = rows & (high - low <= 1e-7 * np.abs(high))
    problems |= dict.fromkeys(np.flatnonzero(flat).tolist(), "it is a flat line, not a spectrum")
    return low, high, problems


def by_shape(evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The unit of undeclared rows, and its basis."""
    unit = np.where(evidence >= 0, "absorbance", "transmittance")
    return unit, np.where(np.abs(evidence) < SURE, "unsure", "shape")


def _other_units(read: Cleaned, evidence: np.ndarray) -> np.ndarray:
    """The unit that `evidence` speaks against, or "" where the values rule it out."""
    ratio = np.where(read.highest > PERCENT_FROM, "%T", "transmittance")
    possible = (read.lowest > -0.1 * read.highest) & (read.highest < terms.COUNTS_FROM)
    return np.where(possible, np.where(evidence >= 0, ratio, "absorbance"), "")


def judge(
    read: Cleaned, outline: shapes.Outline | None = None
) -> tuple[shapes.Evidence, dict[int, str]]:
    """What the shape of undeclared rows says of their unit, and which rows are something else."""
    outline = outline or shapes.Outline.of(read.wavenumbers, read.values)
    hint = " (if it is an infrared spectrum, name its unit with --unit)"
    evidence = shapes.weigh(outline, read.lowest)
    raised = (evidence.for_absorbance >= SURE) & (read.lowest > terms.COUNTS_FROM)
    signs = raman.signs(outline, read.wavenumbers, read.values, read.trimmed, read.highest, raised)
    others = {row: f"{sign}: {terms.seems('Raman')}{hint}" for row, sign in signs.items()}
    background = shapes.looks_like_background(outline, read.values, read.lowest)
    derivative = looks_like_derivative(
        outline, read.wavenumbers, read.values, read.lowest, read.highest
    )
    for cause, found in (
        (terms.seems("single beam") + hint, background),
        (terms.DERIVATIVE, derivative),  # One band's derivative is a burst too, so this is first.
        (terms.seems("interferogram") + hint, shapes.looks_like_interferogram(read.values)),
    ):
        others = dict.fromkeys(np.flatnonzero(found).tolist(), cause) | others
    return evidence, others


def impossible(read: Cleaned) -> dict[int, str]:
    """The rows whose values no measurement gives in their unit, even once scaled."""
    size = np.fmax(read.highest, -read.lowest)
    found = (size > _LARGEST_RATIO) | (size < _SMALLEST) | (read.lowest < -_LARGEST_ABSORBANCE)
    far_from_zero = np.fmax(read.lowest, -read.highest) > terms.COUNTS_FROM
    far_from_zero &= (read.unit_bases == "declared") | (read.unit_bases == "shape")
    found |= (far_from_zero | (size > _LARGEST_ABSORBANCE)) & (read.units == "absorbance")
    return {
        row: terms.NO_UNIT.format(read.lowest[row], read.highest[row])
        for row in np.flatnonzero(found & read.checked).tolist()
        if row not in read.problems
    }


def _convert(values: np.ndarray, unit: np.ndarray, percentages: np.ndarray) -> None:
    """Turn ratios into absorbance, and name those that prove to be percentages."""
    for fraction, percent in terms.RATIOS.items():
        unit[(unit == fraction) & percentages] = percent
        rows = np.flatnonzero((unit == fraction) | (unit == percent))
        values[rows] = _to_absorbance(values[rows], np.where(unit[rows] == percent, 100, 1))


def _to_absorbance(ratio: np.ndarray, full_scale: np.ndarray) -> np.ndarray:
    """-log10 of rows of transmittance or reflectance. Where no light came through, it is high."""
    ratio = ratio / full_scale[:, None].astype(ratio.dtype)
    top = np.fmax.reduce(ratio, axis=1, keepdims=True)
    dark = ratio <= 0
    if dark.any():
        faintest = np.min(ratio, axis=1, keepdims=True, where=ratio > 0, initial=_OPAQUE)
        np.copyto(ratio, faintest, where=dark)
    np.maximum(ratio, top * _DYNAMIC_RANGE, out=ratio)
    return np.subtract(0, np.log10(ratio, out=ratio), out=ratio)


def in_other_unit(absorbance: np.ndarray, unit: str, other_unit: str) -> np.ndarray:
    """What a spectrum that was read in `unit` becomes, if its file holds `other_unit` instead."""
    full_scale = 100 if "%T" in (unit, other_unit) else 1
    if other_unit == "absorbance":
        return full_scale * 10**-absorbance
    return _to_absorbance(absorbance[None], np.array([full_scale]))[0]


def stands_as_absorbance(wavenumbers: np.ndarray, absorbance: np.ndarray) -> bool:
    """Whether a table of these values, with no unit declared, would be read back unchanged."""
    try:
        read = interpret(Block(wavenumbers, absorbance.copy(), "", ""), ReadOptions())
    except InputError:
        return False
    accepted = not read.problems and read.axis_unit == "cm-1"
    return accepted and np.array_equal(read.values, absorbance, equal_nan=True)
