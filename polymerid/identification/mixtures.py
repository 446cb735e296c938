"""Second names, for mixtures and laminates: each part is judged with the other subtracted."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from polymerid.classes import OTHERS, UNKNOWN
from polymerid.models.base import ReferenceClassifier
from polymerid.models.matches import Matches
from polymerid.models.unmixing import Split, Unmixer
from polymerid.spectra import Spectra
from polymerid.threads import one_blas_thread


class Mixtures:
    """Finds the spectra that are the sum of two of a classifier's classes."""

    def __init__(self, classifier: ReferenceClassifier) -> None:
        self._classifier, self._rules = classifier, classifier.mixtures
        classes = classifier.search_.classes
        self._may_pair = (classes[:, None] != classes) & ~np.isin(classes, list(OTHERS))
        for relatives in self._rules.relatives:
            is_related = np.isin(classes, relatives)
            self._may_pair[np.ix_(is_related, is_related)] = False

    @cached_property
    def _unmix(self) -> Unmixer:
        return Unmixer(self._classifier.search_, self._may_pair, self._rules)

    @one_blas_thread()
    def resolve(self, spectra: Spectra, matches: Matches, threshold: float) -> None:
        """Write the names of the mixtures among spectra on the grid into their matches."""
        names, is_named = self._classifier.search_.classes, matches.polymer != UNKNOWN
        doubtful = (matches.confidence > 0) & (matches.match_score < self._rules.pure)
        tried = np.flatnonzero(doubtful & (is_named | self._rules.names_unknown))
        if not len(tried):
            return
        for split in self._unmix(spectra.absorbance, tried, matches.ranked[:, 0], is_named):
            classes, confidence = self._judge(split, matches, threshold)
            holds = self._may_pair[*classes.T] & (confidence.min(axis=1) > 0)
            holds &= confidence.max(axis=1) >= threshold
            rows, classes, confidence = split.rows[holds], classes[holds], confidence[holds]
            new = ~is_named[rows]
            if new.any():
                least = np.zeros((new.sum(), len(names)))
                np.put_along_axis(least, classes[new], confidence[new], axis=1)
                matches.put(rows[new], self._classifier.match(spectra[rows[new]], threshold, least))
            first, second = names[classes.T]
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
        found = self._classifier.match(self._classifier.technique.on_grid(parts), threshold)
        is_fitted = found.ranked == classes[unsettled, None]
        of_fitted = (found.ranked_probability * is_fitted).sum(axis=1)
        stands_alone = found.polymer != UNKNOWN
        classes[unsettled] = np.where(stands_alone, found.ranked[:, 0], classes[unsettled])
        backed = of_fitted * (of_fitted >= self._rules.backed_share * threshold)
        confidence[unsettled] = np.where(stands_alone, found.confidence, backed)
        return classes, confidence
