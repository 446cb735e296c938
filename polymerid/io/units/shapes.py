"""What the shape of undeclared values says about them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from polymerid.axis import CO2_BAND

SURE = 0.4  # Evidence for a unit that is weaker than this is flagged.
QUIET = ((1850, 2600), (3700, 4000))  # cm-1: where hardly anything absorbs.

_CLEAR = 1.5  # With weaker evidence, identification tries both units.
_STEP = 20.0  # cm-1: about the width of a band in a solid.
_DETECTOR_EDGE = 690
# The evidence for absorbance that a baseline of each height gives. Negative is for a ratio.
_BASELINE_EVIDENCE = {0.1: 0.9, 0.3: 0.3, 0.7: -0.3, 0.9: -1, 1.05: -1, 1.3: -0.2, 2: 0, 6: 0}
_BASELINE_EVIDENCE |= {30: -2.5, 130: -2.5, 300: -0.8}


class Outline:
    """Spectra averaged over steps of 20 cm-1, without CO2 and the detector's noisy edge."""

    def __init__(self, centres: np.ndarray, means: np.ndarray) -> None:
        self.centres, self.means = centres, means
        self.low, self.middle, self.high = quantiles(means, 0.1, 0.5, 1.0)

    @classmethod
    def of(cls, wavenumbers: np.ndarray, values: np.ndarray) -> Outline:
        steps = (wavenumbers - wavenumbers[0]) // _STEP
        starts = np.flatnonzero(np.diff(steps, prepend=-1))
        counts = np.diff(starts, append=len(wavenumbers))
        centres = np.add.reduceat(wavenumbers, starts) / counts
        kept = (centres > _DETECTOR_EDGE) & ((centres < CO2_BAND[0]) | (centres > CO2_BAND[1]))
        if kept.sum() < len(kept) / 2:
            kept[:] = True
        means = np.add.reduceat(values, starts, axis=1) / counts
        return cls(centres[kept], means.compress(kept, axis=1))

    def without_slope(self, baseline: np.ndarray) -> Outline:
        """Subtract the line through the quiet regions, or `baseline` if they were not measured."""
        anchor = self.level((1850, 2250))
        far, near = self.level((3750, 4000)), self.level((2450, 2700))
        slope = np.nan_to_num(np.where(np.isnan(far), (near - anchor) / 525, (far - anchor) / 1825))
        anchor = np.where(np.isnan(anchor), baseline, anchor)
        return Outline(
            self.centres, self.means - anchor[:, None] - np.outer(slope, self.centres - 2050)
        )

    def within(self, *regions: tuple[float, float]) -> np.ndarray:
        inside = [(self.centres > low) & (self.centres < high) for low, high in regions]
        return self.means.compress(np.any(inside, axis=0), axis=1)

    def level(self, *regions: tuple[float, float]) -> np.ndarray:
        """Each spectrum's mean over `regions`; NaN if it has none of them."""
        return _mean(self.within(*regions))


class Evidence(NamedTuple):
    """What each spectrum's shape says of its unit.

    Attributes:
        for_absorbance: Below zero for transmittance or reflectance; near zero is unsure.
        bands: From 0 for a bare baseline to about 2 for strong bands that all point one way.
        baseline: Its height.
    """

    for_absorbance: np.ndarray
    bands: np.ndarray
    baseline: np.ndarray


def weigh(outline: Outline, lowest: np.ndarray) -> Evidence:
    """Absorbance, or a ratio?

    Hardly anything absorbs at 1850-2600 cm-1 or above 3700, so the baseline shows there. Bands
    rise from it in absorbance and hang from it in transmittance. Where they are too weak to tell,
    the baseline's height does: near 0 in absorbance, and near 1 or 100 in transmittance.
    """
    quiet, quiet_top = quantiles(outline.within(*QUIET), 0.5, 1.0)
    unanchored = np.isnan(quiet)  # The quiet regions were not measured.
    baseline = np.where(unanchored, outline.middle, quiet)
    bands = outline.without_slope(baseline)
    size = np.fmax(bands.high, -bands.low)
    depth = size / np.maximum(baseline, 1e-9)
    trust = np.interp(depth, [0.01, 0.15], [0.35, 1]) * np.where(unanchored, 0.6, 1)
    height = np.interp(baseline, list(_BASELINE_EVIDENCE), list(_BASELINE_EVIDENCE.values()))
    # Transmittance is never negative, except by noise that is small beside its range.
    far_below_zero = outline.low < -0.1 * (outline.high - outline.low)
    faint_and_negative = (lowest < 0) & (outline.high < 0.2)
    negative = 3 * far_below_zero + 2 * faint_and_negative
    direction = _band_direction(bands)
    # No band lets through several times the light that the baseline does.
    towering = (outline.high < 0.3) & (bands.high > np.maximum(baseline, -2 * bands.low))
    towering &= (outline.high > 2 * baseline) & ~(quiet_top > 1.6 * baseline)
    evidence = np.nan_to_num(trust * direction + height + negative + 2 * towering)
    # A raised absorbance and a dark transmittance both lie between 0 and 1. Where the quiet
    # regions were not measured, only clear bands or a top at full light tell them apart.
    overruled = (direction * evidence < 0) & (baseline > 0.1)
    full_light = np.abs(outline.high - 0.95) < 0.15
    unproved = unanchored & np.where(evidence >= 0, direction < 0.55, ~full_light)
    doubtful = (overruled | unproved) & (baseline < 20) & (negative == 0)
    if unanchored.any():
        # Without quiet regions, the direction of the narrow bands improves the guess.
        tips = 3 * unanchored * peak_direction(bands)
        guess = evidence + trust * tips
        doubtful |= (guess * evidence < 0) & (baseline < 20) & (negative == 0)
        evidence, direction = np.where(doubtful, guess, evidence), direction + tips
    size = np.fmax(size, -np.fmin.reduce(bands.means, axis=1))
    strength = size / (size + np.abs(baseline) + 0.2) * np.maximum(np.abs(direction) - 1, 0)
    evidence = np.where(doubtful, evidence.clip(-SURE / 2, SURE / 2), evidence)
    return Evidence(evidence, np.nan_to_num(strength), baseline)


def doubts(outline: Outline, evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which rows may be in the other unit, and which of those give cause for a warning.

    A baseline that dwarfs the bands decides `evidence`, which can then be large and yet wrong.
    """
    (bands,) = quantiles(np.abs(_peaks(outline)), 0.97)
    dwarfed = bands < 0.1 * (outline.high + largest(-outline.means))
    opposed = np.sign(evidence) * peak_direction(outline) < 0
    return dwarfed | (np.abs(evidence) < _CLEAR), dwarfed & opposed


def _peaks(outline: Outline) -> np.ndarray:
    """Each point's height above the points 40 cm-1 to either side."""
    means = outline.means
    return means[:, 2:-2] - (means[:, :-4] + means[:, 4:]) / 2


def peak_direction(outline: Outline) -> np.ndarray:
    """From 1 if the narrow bands point up to -1 if they point down, on a baseline of any shape."""
    peaks = _peaks(outline)
    cubes = peaks * peaks * peaks
    return _ratio(_mean(cubes), _mean(np.abs(cubes)))


def _band_direction(bands: Outline) -> np.ndarray:
    """Three votes, each from 1 for bands that point up to -1 for bands that point down."""
    size = np.sqrt(np.abs(bands.means))  # So that one huge band or artefact does not decide.
    overall = _ratio(_mean(np.copysign(size, bands.means)), _mean(size))
    roughness = _mean(np.sqrt(np.abs(np.diff(bands.means, axis=1)))) ** 2
    fingerprint = np.nan_to_num(bands.level((1000, 1760)) - bands.level((1820, 2200)))
    ch = np.nan_to_num(_ch_stretch(bands))
    both = _ratio(fingerprint + ch, np.abs(fingerprint) + np.abs(ch) + roughness)
    votes = overall + both + _ratio(ch, np.abs(ch) + 2 * roughness)
    clarity = _ratio(np.fmax(bands.high, -bands.low), roughness)  # About 2 for pure noise.
    return votes * np.interp(clarity, [2, 4], [0.1, 1])


def _ch_stretch(outline: Outline) -> np.ndarray:
    """The height of the band that nearly every polymer has, over its shoulders."""
    shoulders = outline.level((2700, 2780)) + outline.level((3080, 3160))
    return outline.level((2840, 2980)) - shoulders / 2


def looks_like_background(outline: Outline, values: np.ndarray, lowest: np.ndarray) -> np.ndarray:
    """A single beam follows the source's glow: one broad hump, with no C-H band to speak of."""
    top, start = outline.high, values[:, : values.shape[1] // 100 + 1].mean(axis=1)
    glow = np.fmax(outline.level((1820, 2250)), outline.level((2450, 2750)))
    flank, tail = outline.level((3100, 3400)), outline.level((3750, 4000))
    rises = (start < 0.55 * top) & (outline.level((1000, 1400)) > 0.2 * top) & (glow > 0.45 * top)
    fades = (flank < glow) & (tail < flank) & (tail < 0.65 * glow) & (lowest > -0.03 * top)
    return rises & fades & (np.abs(_ch_stretch(outline)) < 0.05 * top)


def looks_like_interferogram(values: np.ndarray) -> np.ndarray:
    """One burst that swings both ways about an otherwise level line."""
    points = values.shape[1]
    peak, trough = values.argmax(axis=1), values.argmin(axis=1)
    found = (np.abs(peak - trough) < points / 50) & (np.abs(peak / points - 0.5) < 0.45)
    rows = np.flatnonzero(found)
    swings = values[rows] - np.median(values[rows], axis=1, keepdims=True)
    reach, sizes = np.minimum(swings.max(axis=1), -swings.min(axis=1)), np.abs(swings)
    large = sizes > 0.1 * reach[:, None]
    found[rows] = bursts = (reach > 0.25 * sizes.max(axis=1)) & (large.mean(axis=1) < 0.2)
    for row, swing, burst in zip(rows[bursts], swings[bursts], large[bursts], strict=True):
        found[row] = np.count_nonzero(np.diff(swing[burst] > 0)) >= 3
    return found


def largest(values: np.ndarray) -> np.ndarray:
    """Each row's maximum, ignoring NaN; NaN if it has no values."""
    return np.fmax.reduce(values, axis=1, initial=np.nan)


def _mean(values: np.ndarray) -> np.ndarray:
    """Each row's mean, ignoring NaN. Over twice as fast as `numpy.nanmean`."""
    sums, counts = values.sum(axis=1), np.full(len(values), values.shape[1])
    gappy = np.isnan(sums)
    if gappy.any():
        sums[gappy] = np.nansum(values[gappy], axis=1)
        counts[gappy] = np.isfinite(values[gappy]).sum(axis=1)
    return sums / np.where(counts, counts, np.nan)


def quantiles(values: np.ndarray, *shares: float) -> list[np.ndarray]:
    """Each row's quantiles, ignoring NaN. Over 30 times as fast as `numpy.nanquantile`."""
    if not values.shape[1]:
        return [np.full(len(values), np.nan) for _ in shares]
    ordered, last = np.sort(values, axis=1), np.isfinite(values).sum(axis=1) - 1
    return [ordered[np.arange(len(values)), (share * last).astype(int)] for share in shares]


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.zeros(len(above)), where=below > 0)
