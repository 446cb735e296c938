"""Which classes a short range of wavenumbers cannot show."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from polymerid.classes import OTHERS
from polymerid.models.base import ReferenceClassifier

_TRIED_OF_EACH = 20


def unseen_classes(classifier: ReferenceClassifier, low: float, high: float) -> list[str]:
    """The classes that a spectrum measured from `low` to `high` cm-1 cannot show.

    That is so if, cut to this range, half of its references lose their name or keep no band that
    is a tenth as sharp as their sharpest.
    """
    search = classifier.search_
    whole = search.references[np.concatenate([rows[:_TRIED_OF_EACH] for rows in search.members])]
    measured = classifier.technique.grid.between(low, high)
    cut = np.full_like(whole.absorbance, np.nan)
    cut[:, measured] = whole.absorbance[:, measured]
    before, after = classifier.match(whole), classifier.match(replace(whole, absorbance=cut))
    kept = (after.best_match == whole.labels) & (after.confidence >= 0.5)
    lost = (before.polymer == whole.labels) & ~kept
    lost |= _sharpest_band(cut) < 0.1 * _sharpest_band(whole.absorbance)
    classes = [name for name in search.classes.tolist() if name not in OTHERS]
    return [name for name in classes if lost[whole.labels == name].mean() >= 0.5]


def _sharpest_band(absorbance: np.ndarray) -> np.ndarray:
    """Each row's greatest height above the mean of the points five steps to either side."""
    heights = absorbance[:, 5:-5] - (absorbance[:, :-10] + absorbance[:, 10:]) / 2
    return np.nan_to_num(heights).max(axis=1)
