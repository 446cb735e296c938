"""What may be wrong with an infrared measurement: noise, saturation, gases and spikes."""

from __future__ import annotations

import numpy as np

from polymerid.axis import CO2_BAND, typical_step
from polymerid.spectra import Spectra

_MIN_SIGNAL_TO_NOISE = 25

FLAG_MEANINGS = {
    "noisy": f"The strongest band is less than {_MIN_SIGNAL_TO_NOISE} times the noise.",
    "saturated": "Almost no light came through a band, or its top is cut flat.",
    "co2": "Carbon dioxide in the beam shows at 2350 cm-1.",
    "water_vapour": "The sharp lines of water vapour show.",
    "spikes": "A single point stands far from its neighbours.",
}

_SHOULDER = 20  # cm-1 at each end of the CO2 band, where it is too weak to show.
_CO2_LOBES = 2330, 2368
_OPAQUE = 2.5  # Absorbance: 0.3% of the light.
_VISIBLE = 0.05  # Of the strongest band's height.
_RESOLUTION = 4.0  # cm-1. Points are independent only two such steps apart.
_STRETCH = 24  # Points over which roughness is averaged.
_RANGE = (650, 4000)  # Outside it, many detectors give mostly noise.
_BLOCK_ROWS = 256
_MIN_POINTS = 2 * _STRETCH


def check_quality(spectra: Spectra) -> dict[str, np.ndarray]:
    """For each of `FLAG_MEANINGS`, which spectra have it. A spectrum's flags depend on it alone."""
    flags = {name: np.zeros(len(spectra), bool) for name in FLAG_MEANINGS}
    points = slice(*spectra.wavenumbers.searchsorted(_RANGE))
    if points.stop - points.start < _MIN_POINTS:
        points = slice(None)
    wavenumbers = spectra.wavenumbers[points]
    if len(wavenumbers) < _MIN_POINTS:
        flags["saturated"] = np.fmax.reduce(spectra.absorbance, axis=1) >= _OPAQUE
        return flags
    step = typical_step(wavenumbers)
    for start in range(0, len(spectra), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        with np.errstate(over="ignore", invalid="ignore"):
            block = spectra.absorbance[rows, points].astype(np.float32, copy=False)
            for name, found in _check_block(wavenumbers, step, block).items():
                flags[name][rows] = found
    return flags


def _check_block(wavenumbers: np.ndarray, step: float, values: np.ndarray) -> dict[str, np.ndarray]:
    stride = int(np.clip(round(_RESOLUTION / step), 1, len(wavenumbers) // _MIN_POINTS))
    axis, coarse = wavenumbers[::stride], np.ascontiguousarray(values[:, ::stride])
    # For white noise, the mean size of a second difference is 1.95 standard deviations.
    roughness = np.abs(coarse[:, :-4] - 2 * coarse[:, 2:-2] + coarse[:, 4:])
    noise = _lower_quartile(_stretch_means(roughness)) / 1.95
    baseline = _lower_quartile(_stretch_means(coarse))
    co2_start, co2_end = CO2_BAND[0] + _SHOULDER, CO2_BAND[1] - _SHOULDER
    below_co2, above_co2 = wavenumbers.searchsorted([co2_start, co2_end])
    sides = values[:, : below_co2 + 1], values[:, max(above_co2 - 1, 0) :]
    top = np.fmax(*(np.fmax.reduce(side, axis=1) for side in sides))
    height = top - baseline

    def level(of: np.ndarray, low: float, high: float) -> np.ndarray:
        inside = of[:, slice(*axis.searchsorted([low, high]))]
        return inside.mean(axis=1) if inside.shape[1] else np.full(len(of), np.nan)

    # The CO2 band must be above or below both shoulders, since a nitrile can raise the lower one.
    lobes = level(coarse, *_CO2_LOBES)
    shoulders = np.array(
        [level(coarse, CO2_BAND[0], co2_start), level(coarse, co2_end, CO2_BAND[1])]
    )
    co2 = np.maximum(lobes - shoulders.max(axis=0), shoulders.min(axis=0) - lobes)
    # Vapour's rotational lines, where solids have no sharp bands.
    stretching, bending = level(roughness, 3730, 3900) / 1.95, level(roughness, 1790, 1900) / 1.95
    vapour = np.where(np.isnan(stretching), bending, stretching)
    floor = np.fmax(noise, level(roughness, 3950, 4000) / 1.95)
    return {
        "noisy": height < _MIN_SIGNAL_TO_NOISE * noise,
        "saturated": (top >= _OPAQUE) | _flat_topped(coarse, top, height, noise),
        "co2": co2 > np.maximum(_VISIBLE * height, 3 * noise),
        "water_vapour": vapour > np.maximum(0.1 * _VISIBLE * height, 2.5 * floor),
        "spikes": _spiked(values, np.maximum(_VISIBLE * height, 8 * noise)) & (step < 5),
    }


def _stretch_means(values: np.ndarray) -> np.ndarray:
    starts = np.arange(0, values.shape[1] - _STRETCH + 1, _STRETCH)
    return np.add.reduceat(values[:, : starts[-1] + _STRETCH], starts, axis=1) / _STRETCH


def _lower_quartile(values: np.ndarray) -> np.ndarray:
    place = np.isfinite(values).sum(axis=1) // 4
    return np.sort(values, axis=1)[np.arange(len(values)), place]


def _flat_topped(
    values: np.ndarray, top: np.ndarray, height: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    """Near its top, a normal band is a fifth as wide as at half height. A clipped one is wider."""
    near_top, over_half = (
        np.count_nonzero(values > (top - share * height)[:, None], axis=1) for share in (0.03, 0.5)
    )
    return (near_top >= 4) & (near_top > 0.33 * over_half) & (height > 10 * noise)


def _spiked(values: np.ndarray, least: np.ndarray) -> np.ndarray:
    """One point far from both neighbours, on a stretch that is otherwise calm."""
    steps = np.diff(values, axis=1)
    turns = np.fmin(steps[:, 1:-2] * steps[:, 2:-1], 0)
    around = np.take_along_axis(steps, turns.argmin(axis=1)[:, None] + np.arange(4), axis=1)
    before, up, down, after = np.abs(around.T)
    size = np.minimum(up, down)
    return (around[:, 1] * around[:, 2] < 0) & (size > least) & (size > 4 * np.fmax(before, after))
