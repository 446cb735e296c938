"""What the shape of undeclared values says about them."""

from __future__ import annotations

import numpy as np

_STEP = 20.0  # cm-1: about the width of a band in a solid.
_CO2 = (2270, 2410)
_DETECTOR_EDGE = 690


class Outline:
    """Spectra averaged over steps of 20 cm-1, without CO2 and the detector's noisy edge."""

    def __init__(self, wavenumbers: np.ndarray, values: np.ndarray) -> None:
        steps = (wavenumbers - wavenumbers[0]) // _STEP
        starts = np.flatnonzero(np.diff(steps, prepend=-1))
        counts = np.diff(starts, append=len(wavenumbers))
        centres = np.add.reduceat(wavenumbers, starts) / counts
        kept = (centres > _DETECTOR_EDGE) & ((centres < _CO2[0]) | (centres > _CO2[1]))
        if kept.sum() < len(kept) / 2:
            kept[:] = True
        self.centres = centres[kept]
        self.means = (np.add.reduceat(values, starts, axis=1) / counts).compress(kept, axis=1)
        self.low, self.middle, self.high = _quantiles(self.means, 0.1, 0.5, 1.0)

    def within(self, *regions: tuple[float, float]) -> np.ndarray:
        inside = [(self.centres > low) & (self.centres < high) for low, high in regions]
        return self.means.compress(np.any(inside, axis=0), axis=1)

    def level(self, *regions: tuple[float, float]) -> np.ndarray:
        """Each spectrum's mean over `regions`; NaN if it has none of them."""
        return _mean(self.within(*regions))


def absorbance_evidence(outline: Outline) -> np.ndarray:
    """Above zero for absorbance, below for transmittance or reflectance; near zero is unsure.

    Hardly anything absorbs at 1850-2600 cm-1 or above 3700, so the baseline shows there. Bands
    rise from it in absorbance and hang from it in transmittance. Where they are too weak to tell,
    the baseline's height does: near 0 in absorbance, and near 1 or 100 in transmittance.
    """
    (quiet,) = _quantiles(outline.within((1850, 2600), (3700, 4000)), 0.5)
    baseline = np.where(np.isnan(quiet), outline.middle, quiet)

    from_baseline = outline.means - baseline[:, None]
    size = np.abs(from_baseline)
    direction = _ratio(_mean(from_baseline * size), _mean(size * size))

    # Steps onto the fingerprint and onto the C-H stretch hold on a sloping baseline too.
    fingerprint = outline.level((1000, 1760)) - outline.level((1820, 2200))
    beside_ch = (outline.level((2550, 2750)) + outline.level((3100, 3300))) / 2
    steps = np.nan_to_num([fingerprint, outline.level((2840, 2980)) - beside_ch])
    roughness = _mean(np.abs(np.diff(outline.means, axis=1)))
    contrast = _ratio(steps.sum(axis=0), np.abs(steps).sum(axis=0) + roughness)

    height = np.interp(baseline, [0.15, 0.8, 1.1, 2, 6, 30, 130, 300], _BASELINE_EVIDENCE)
    # Less than no light is noise at most, so values well below zero are a logarithm's.
    below_zero = outline.low < -0.1 * (outline.high - outline.low)
    return np.nan_to_num(0.7 * direction + 1.1 * contrast + height + 3 * below_zero)


_BASELINE_EVIDENCE = [0.9, -0.8, -0.8, 0, 0, -1.5, -1.5, -0.8]


def looks_like_background(outline: Outline) -> np.ndarray:
    """A single beam follows the source's glow: one broad hump that fades towards 4000 cm-1."""
    crest, top = outline.level((1900, 2250)), outline.high
    flank, tail = outline.level((2450, 2750)), outline.level((3750, 4000))
    beyond_ch = outline.level((3100, 3400))
    ch_band = outline.level((2840, 2980)) - (flank + beyond_ch) / 2
    hump = (
        (np.fmax(crest, flank) > 0.45 * top) & (tail < 0.45 * crest) & (outline.low > -0.02 * top)
    )
    fades = (tail < beyond_ch) & (beyond_ch < np.fmax(crest, flank))
    return hump & fades & (np.abs(ch_band) < 0.07 * top) & (outline.level((1000, 1300)) > 0.1 * top)


def looks_like_interferogram(values: np.ndarray) -> np.ndarray:
    """One burst that swings both ways about an otherwise level line."""
    points = values.shape[1]
    peak, trough = values.argmax(axis=1), values.argmin(axis=1)
    found = (np.abs(peak - trough) < points / 50) & (np.abs(peak / points - 0.5) < 0.45)
    for row in np.flatnonzero(found):
        swing = values[row] - np.median(values[row])
        reach = min(swing.max(), -swing.min())
        turns = np.count_nonzero(np.diff(swing[np.abs(swing) > 0.1 * reach] > 0))
        two_sided = reach > 0.25 * np.abs(swing).max()
        found[row] = two_sided and turns >= 3 and np.quantile(np.abs(swing), 0.8) < 0.1 * reach
    return found


def _mean(values: np.ndarray) -> np.ndarray:
    sums, counts = values.sum(axis=1), np.full(len(values), values.shape[1])
    if (gappy := np.isnan(sums)).any():
        sums[gappy] = np.nansum(values[gappy], axis=1)
        counts[gappy] = np.isfinite(values[gappy]).sum(axis=1)
    return sums / np.where(counts, counts, np.nan)


def _quantiles(values: np.ndarray, *shares: float) -> list[np.ndarray]:
    """Ignoring NaN, at a fraction of the cost of `numpy.nanquantile`."""
    if not values.shape[1]:
        return [np.full(len(values), np.nan) for _ in shares]
    ordered, last = np.sort(values, axis=1), np.isfinite(values).sum(axis=1) - 1
    return [ordered[np.arange(len(values)), (share * last).astype(int)] for share in shares]


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.zeros(len(above)), where=below > 0)
