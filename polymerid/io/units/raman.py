"""Telling Raman spectra from infrared ones, by what a file says or by its values."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from polymerid.io.names import simplify
from polymerid.io.units.shapes import Outline, peak_direction
from polymerid.io.units.terms import COUNTS_FROM, NO_UNIT

_FAR_INFRARED = 190  # cm-1. No optics for the mid-infrared reach below; CsI ends at 200.
_KBR_EDGE = 340  # The usual optics end here.
_MCT_EDGE = 640  # An infrared microscope's detector ends here; Raman scans go on.
_RAMAN_END = 3700  # No band lies above, so Raman scans stop short of it.
_FTIR_END = 3900  # FTIR scans run on to 4000.
_NEAR_INFRARED = 4500

_TECHNIQUE_KEY = re.compile(
    r"type|kind|techni|method|mode|modality|spectro|instrument|measurement|experiment|analysis"
    r"|axis|units?$|^[xy]label"
)
_LASER_KEY = re.compile(r"(laser|excitation)(?!.*(power|mw|time|spot|focus|intensity|current))")
_INFRARED = re.compile(r"(?<![a-z])(ft-?)?ir(?![a-z])|infrared|(?<![a-z])atr(?![a-z])")
_NANOMETRES = re.compile(r"(?<![\d.,])\d{3,4}(?:[.,]\d+)?(?![\d.,]| ?(?:cm|1/cm|mw))")


class _Signature(NamedTuple):
    """A polymer's bands in cm-1. In its Raman spectrum, all `raman` ones exceed the `infrared`."""

    raman: tuple[int, ...]
    infrared: tuple[int, ...]


# Symmetric vibrations scatter strongly and hardly absorb; polar groups do the opposite.
_SIGNATURES = {
    "PE": _Signature((1062, 1129, 1295, 1440), (720, 1376, 1730)),
    "PP": _Signature((809, 841, 1153, 1330, 1458), (1376, 1730)),
    "PS": _Signature((1001, 1031, 1602), (698, 755, 1493)),
    "PET": _Signature((858, 1288, 1615, 1727), (722, 1018, 1243)),
    "PC": _Signature((888, 1111, 1604), (1015, 1504, 1772)),
    "PVC": _Signature((637, 695, 1430), (960, 1250, 1540, 1730)),
    "PA": _Signature((1300, 1442, 1636), (1540,)),
}
_FINGERPRINT = (600, 1800)
_BAND, _SHOULDER = 8, 45  # cm-1 to each side of a band's centre.
_LEAST_SIGNAL_TO_NOISE = 6  # Noise alone makes a "band" of 2 to 5 standard deviations.
_NOISE_STEP = 4  # cm-1. At finer steps, an instrument's points share their noise.


@lru_cache(maxsize=1024)
def is_declared(key: str, value: str) -> bool:
    """Whether a setting, or a cell under its heading, names the technique or an exciting laser."""
    key, value = simplify(key), value.casefold()
    if "raman" in value:
        return bool(_TECHNIQUE_KEY.search(key)) and not _INFRARED.search(value)
    number = _NANOMETRES.search(value)
    if not (number and _LASER_KEY.search(key)):
        return False
    nanometres = float(number[0].replace(",", "."))
    # An FTIR has a laser too, to track its mirror: helium-neon, or a diode near 850 nm.
    tracks_mirror = key.startswith("laser") and (632 < nanometres < 633 or 840 < nanometres < 870)
    return 200 < nanometres < 1100 and not tracks_mirror


def may_declare(key: str) -> bool:
    return any(form.search(simplify(key)) for form in (_TECHNIQUE_KEY, _LASER_KEY))


def signs(
    outline: Outline,
    wavenumbers: np.ndarray,
    values: np.ndarray,
    trimmed: np.ndarray,
    highest: np.ndarray,
    raised: np.ndarray,
) -> dict[int, str]:
    """The rows of undeclared values that seem to be Raman spectra, each with the reason.

    `raised` marks the rows whose bands rise from a level too high for absorbance.
    """
    start, end = wavenumbers[trimmed[:, 0]], wavenumbers[-1 - trimmed[:, 1]]
    ftir_range, high = (start > _KBR_EDGE) & (end > _FTIR_END), highest > COUNTS_FROM
    suspect = high | ~ftir_range
    if not suspect.any():
        return {}
    upward = peak_direction(outline)
    by_range = start < np.where(end < _RAMAN_END, _KBR_EDGE, _FAR_INFRARED)
    by_range &= (end < _NEAR_INFRARED) & (upward > -0.4)
    # Scaled absorbance can be as high as counts, but it has an FTIR's range and no dark level.
    by_counts = high & np.where(ftir_range | (start > _MCT_EDGE), raised, upward > 0.15)
    by_bands = suspect & (upward > 0) & _has_raman_bands(wavenumbers, values)

    reasons = dict.fromkeys(np.flatnonzero(by_bands).tolist(), "it has a polymer's Raman bands")
    for row in np.flatnonzero(by_range).tolist():
        reasons[row] = f"its axis is {start[row]:.0f}-{end[row]:.0f} cm-1"
    for row in np.flatnonzero(by_counts).tolist():
        reasons[row] = NO_UNIT.format(np.nanmin(values[row]), highest[row])
    return reasons


def _has_raman_bands(wavenumbers: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Whether all of a signature's Raman bands stand clear of the noise, and one is tall."""
    signatures = [
        signature
        for signature in _SIGNATURES.values()
        if all(np.diff(_edges(wavenumbers, centre)).all() for centre in chain(*signature))
    ]
    found = np.zeros(len(values), bool)
    if not signatures:
        return found
    span = np.ptp(values[:, slice(*wavenumbers.searchsorted(_FINGERPRINT))], axis=1)
    for signature in signatures:
        raman, infrared = (
            np.array([_height(wavenumbers, values, centre) for centre in centres])
            for centres in signature
        )
        rival = np.maximum(1.5 * np.abs(infrared).max(axis=0), 0.14 * span)
        weakest = raman.min(axis=0)
        rows = np.flatnonzero((weakest > rival) & (raman.max(axis=0) > span / 2))
        if len(rows):
            noise = _noise(wavenumbers, values[rows])
            found[rows] |= weakest[rows] > _LEAST_SIGNAL_TO_NOISE * noise
    return found


def _noise(wavenumbers: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The standard deviation of each row's noise in the fingerprint region."""
    points = np.unique(wavenumbers[:-1].searchsorted(np.arange(*_FINGERPRINT, _NOISE_STEP)))
    # For white noise, the median size of a second difference is 1.65 standard deviations.
    return np.median(np.abs(np.diff(values[:, points], 2)), axis=1) / 1.65


def _edges(wavenumbers: np.ndarray, centre: int) -> np.ndarray:
    return wavenumbers.searchsorted(centre + np.array([-_SHOULDER, -_BAND, _BAND, _SHOULDER]))


def _height(wavenumbers: np.ndarray, values: np.ndarray, centre: int) -> np.ndarray:
    """A band's top over the higher of the valleys beside it."""
    left, band, right = np.split(values, _edges(wavenumbers, centre), axis=1)[1:4]
    return band.max(axis=1) - np.maximum(left.min(axis=1), right.min(axis=1))
