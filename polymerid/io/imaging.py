"""What a file's spectra, in their order, show of being the pixels of an image.

They are judged as stored, in any unit and with no model, by the steps between their coarse levels.
A baseline hardly changes those.
"""

from __future__ import annotations

import numpy as np

from polymerid.axis import CO2_BAND

FEWEST_PIXELS = 9

_LEVELS = 96
_POINTS_A_LEVEL = 4  # More would only cost time.
_PEAKED = 4.5  # A spectrum's large steps over its usual ones. Noise gives 3.
_ALIKE = 0.15  # How much a filter varies, as a share of its bands.
_SPREADS = 8
_COVERED = 3  # Times the usual difference from the filter.
_FAINT = 0.15  # A filter's bands, as a share of the particles'.
_HIDDEN = 0.15  # The share of a filter's bands that particles may hide.
_MOST_REPLICATES = 96


def coarse_levels(axis: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(spectra, levels): the means over equal parts of the axis, without CO2."""
    order = np.argsort(axis)
    order = order[(axis[order] < CO2_BAND[0]) | (axis[order] > CO2_BAND[1])]
    order = order[:: max(1, len(order) // (_POINTS_A_LEVEL * _LEVELS))]
    if not len(order):
        return np.zeros((len(values), _LEVELS), np.float32)
    starts = np.arange(_LEVELS) * len(order) // _LEVELS
    with np.errstate(all="ignore"):
        sums = np.add.reduceat(values.take(order, axis=1), starts, axis=1)
        means = sums / np.diff(starts, append=len(order)).clip(1)
        return np.where(np.abs(means) < 1e9, means, np.nan).astype(np.float32)


class Scan:
    """At least `FEWEST_PIXELS` consecutive spectra, as their `coarse_levels`.

    If they are an image, their median is taken for the filter.
    """

    def __init__(self, levels: np.ndarray) -> None:
        self._levels, self._steps = levels, _steps(levels)
        self._filter = np.median(self._steps, axis=0)
        differences = _size(self._steps - self._filter)
        usual = np.median(differences)
        # Bare pixels differ by nearly equal amounts of noise, so a little more than that shows.
        spread = np.median(np.abs(differences - usual))
        self._covered = differences > min(_COVERED * usual, 1.2 * usual + _SPREADS * spread)
        self._like_filter = differences <= _ALIKE * _size(self._filter)
        self._like_filter |= _lack_bands(self._steps - self._filter)

    def may_begin_image(self) -> bool:
        """Whether enough could be bare filter to look at the rest of the file."""
        return bool(self._like_filter.mean() > 0.25)

    def is_image(self) -> bool:
        """Whether most are bare filter, and the rest lie in runs."""
        covered = self._covered
        stretches_of_filter = np.count_nonzero(np.diff(covered, prepend=True) & ~covered)
        if stretches_of_filter < 2:  # Rows that are sorted by material have only one.
            return False
        likeness = _autocorrelation(covered)
        if likeness[1] < max(0.3, 2.5 / np.sqrt(len(covered))):
            return False
        if _lack_bands(self._steps[~covered]).mean() > 0.5:
            return True
        if self._like_filter[~covered].mean() < 0.5:
            return False
        # What has bands may be the commonest polymer among replicates. A filter is faint or shows
        # in the other spectra, and each row of its image crosses the particles of the last.
        recurs = ((likeness > 0.35) & (likeness - np.minimum.accumulate(likeness) > 0.3)).any()
        sizes = _size(self._steps)
        faint = np.median(sizes[~covered]) < _FAINT * np.median(sizes[covered])
        return bool(recurs and (faint or self._filter_shows()))

    def suits_map(self, width: int) -> bool:
        """Weaker than `is_image`, for spectra that have a grid: a blank or a full map will do."""
        mostly_bare = _lack_bands(self._steps).mean() > 0.5
        blank = len(self._steps) > _MOST_REPLICATES and self._like_filter.mean() > 0.9
        return bool(mostly_bare or blank or self._lines_match(width) or self.is_image())

    def _lines_match(self, width: int) -> bool:
        """Whether a spectrum is more like those beside and below it than those further along."""
        if not 4 <= width <= len(self._steps) / 3:
            return False
        beside, below, further = (
            _size(self._steps[distance:] - self._steps[:-distance]).mean()
            for distance in (1, width, width // 2)
        )
        return bool(max(beside, below) < 0.8 * further)

    def _filter_shows(self) -> bool:
        """Whether the covered spectra only add to the filter, and lack none of its bands."""
        levels, covered = self._levels, self._covered
        # In transmittance, particles are darker, and their bands add up only in the logarithm.
        if np.nansum(levels[covered] - np.median(levels[~covered], axis=0)) < 0:
            levels = -np.log(levels.clip(1e-4))
        levels = np.cumsum(_steps(levels), axis=1)  # With no gaps.
        bare = np.median(levels[~covered], axis=0)
        added = levels[covered] - bare
        lacking = (np.median(added, axis=1, keepdims=True) - added).clip(0)
        bands = (bare - np.median(bare)).clip(0)
        return bool(np.median(lacking @ bands) < _HIDDEN * (bands @ bands))


def _steps(levels: np.ndarray) -> np.ndarray:
    return np.nan_to_num(np.diff(levels, axis=1))


def _lack_bands(steps: np.ndarray) -> np.ndarray:
    ranked = np.sort(np.abs(steps), axis=1)
    return ranked[:, -_LEVELS // 20] <= _PEAKED * ranked[:, _LEVELS // 2]


def _size(steps: np.ndarray) -> np.ndarray:
    return np.linalg.norm(steps, axis=-1)


def _autocorrelation(marks: np.ndarray) -> np.ndarray:
    """By the distance, up to half their number."""
    power = np.abs(np.fft.rfft(marks - marks.mean(), 2 * len(marks))) ** 2
    sums = np.fft.irfft(power)[: len(marks) // 2]
    return sums / sums[0]
