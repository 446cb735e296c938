"""Second names, for mixtures and laminates: each part is judged with the other subtracted."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from polymerid.classes import OTHERS, UNKNOWN
from polymerid.identification.matcher import Matcher, Matches
from polymerid.models.grid import GRID
from polymerid.models.unmixing import Split, Unmixer
from polymerid.spectra import Spectra
from polymerid.threads import one_blas_thread

_PURE = 0.97  # A spectrum that matches one reference this well is not tried as a mixture.
_BACKED_SHARE = 0.5  # A part needs only this share of the threshold if the fit agrees on its class.
# These differ only by a comonomer, so a single plastic can look like a mixture of the two.
_KIN = (("PE", "EVA"), ("PS", "ABS"))
_FIRST_VERSION = 4  # Older stored models keep their answers, so their `unknown` gets no name.


class Mixtures:
    """Finds the spectra that are the sum of two of a matcher's classes."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher, classes = matcher, matcher.classes
        self._may_name = matcher.method == "network" and matcher.version >= _FIRST_VERSION
        self._may_pair = (classes[:, None] != classes) & ~np.isin(classes, list(OTHERS))
        for kin in _KIN:
            self._may_pair[np.ix_(*[np.isin(classes, kin)] * 2)] = False

    @cached_property
    def _unmix(self) -> Unmixer:
        return Unmixer(self._matcher.search, self._may_pair)

    @one_blas_thread()
    def resolve(self, spectra: Spectra, matches: Matches, threshold: float) -> None:
        """Write the names of the mixtures among spectra on GRID into their matches."""
        matcher, is_named = self._matcher, matches.polymer != UNKNOWN
        doubtful = (matches.confidence > 0) & (matches.match_score < _PURE)
        tried = np.flatnonzero(doubtful & (is_named | self._may_name))
        if not len(tried):
            return
        for split in self._unmix(spectra.absorbance, tried, matches.ranked[:, 0], is_named):
            classes, confidence = self._judge(split, matches, threshold)
            holds = self._may_pair[*classes.T] & (confidence.min(axis=1) > 0)
            holds &= confidence.max(axis=1) >= threshold
            rows, classes, confidence = split.rows[holds], classes[holds], confidence[holds]
            if (new := ~is_named[rows]).any():
                least = np.zeros((new.sum(), len(matcher.classes)))
                np.put_along_axis(least, classes[new], confidence[new], axis=1)
                matches.put(rows[new], matcher.match(spectra[rows[new]], threshold, least))
            first, second = matcher.classes[classes.T]
            polymer = matches.polymer[rows]
            other = np.select([polymer == first, polymer == second], [second, first], "")
            matches.second_polymer[rows] = other

    def _judge(
        self, split: Split, matches: Matches, threshold: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each part's class and confidence, both (rows, 2). The whole spectrum's name is kept.

        The confidence is 0 for a part that cannot be named.
        """
        classes, confidence = split.classes.copy(), np.zeros(split.classes.shape)
        confidence[:, 0] = matches.confidence[split.rows]
        unsettled = (confidence < threshold) | [False, True]
        parts = split.parts[unsettled]
        found = self._matcher.match(Spectra(GRID, parts, np.arange(len(parts))), threshold)
        is_fitted = found.ranked == classes[unsettled, None]
        of_fitted = (found.ranked_probability * is_fitted).sum(axis=1)
        stands_alone = found.polymer != UNKNOWN
        classes[unsettled] = np.where(stands_alone, found.ranked[:, 0], classes[unsettled])
        backed = of_fitted * (of_fitted >= _BACKED_SHARE * threshold)
        confidence[unsettled] = np.where(stands_alone, found.confidence, backed)
        return classes, confidence
