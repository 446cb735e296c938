"""Fit a matcher to a labelled library, and identify spectra with it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from polymerid.classes import OTHERS, UNKNOWN
from polymerid.errors import InputError
from polymerid.identification.flags import FLAG_MEANINGS, Screen
from polymerid.models.grid import GRID, between
from polymerid.models.interface import Arrays, Classifier, checked_array
from polymerid.models.network.versions import METHOD_VERSION, NETWORKS
from polymerid.models.references import Batch, ReferenceSearch, as_references, require_fingerprints
from polymerid.models.search import CorrelationSearch
from polymerid.spectra import Spectra
from polymerid.threads import one_blas_thread

if TYPE_CHECKING:
    from polymerid.models.recipes import Recipe

METHODS = ("network", "correlation")
DEFAULT_METHOD = "network"

STORED_TEXTS = ("ids", "labels", "substances")  # The attributes of `Spectra` that a model keeps.
_RANKED = 3


@dataclass(frozen=True, eq=False)
class Matches:
    """A matcher's answer for each spectrum.

    Attributes:
        polymer: `best_match`, or "unknown".
        best_match: The likeliest class.
        confidence: The probability that `best_match` is right. For correlation search it is r.
        ranked: (spectra, up to 3) indices into the matcher's classes, best first.
        ranked_probability: The confidence in each of those.
        ranked_reference: The best correlated reference of each, as a row of the references.
        match_score: The conventional correlation with the first of those references.
        flags: For each name in FLAG_MEANINGS, which spectra it holds for.
        second_polymer: The other part of a mixture, or "". Only `Model.match` looks for one.
    """

    polymer: np.ndarray
    best_match: np.ndarray
    confidence: np.ndarray
    ranked: np.ndarray
    ranked_probability: np.ndarray
    ranked_reference: np.ndarray
    match_score: np.ndarray
    flags: dict[str, np.ndarray]
    second_polymer: np.ndarray

    def put(self, rows: np.ndarray, other: Matches) -> None:
        """Replace these rows' answers. Their flags stay."""
        for name in vars(self).keys() - {"flags"}:
            getattr(self, name)[rows] = getattr(other, name)


class Weighed(NamedTuple):
    """A batch's confidences and forbidden names, both (spectra, classes), and its flags."""

    support: np.ndarray
    flags: dict[str, np.ndarray]
    forbidden: np.ndarray


class Matcher:
    """Identifies spectra: a classifier ranks the classes, and the flags may withhold the name."""

    def __init__(
        self, search: ReferenceSearch, classifier: Classifier, version: int = METHOD_VERSION
    ) -> None:
        self.search, self.classifier, self.version = search, classifier, version
        self.references, self.classes = search.references, search.classes
        self.method, self.description = classifier.method, classifier.description
        self.threshold = classifier.threshold
        self.axis = getattr(classifier, "axis", GRID)
        self._screen = Screen(search, version)

    @one_blas_thread()
    def match(
        self, spectra: Spectra, threshold: float | None = None, least: np.ndarray | None = None
    ) -> Matches:
        """Identify spectra on any axis. No answer depends on the other spectra in the batch.

        `least` is (spectra, classes): a lower limit on each confidence, from other evidence.
        """
        threshold = self.threshold if threshold is None else threshold
        n, top = len(spectra), min(_RANKED, len(self.classes))
        ranked, nearest = np.empty((2, n, top), np.intp)
        probability, score = np.empty((n, top)), np.empty(n)
        flags = {name: np.zeros(n, bool) for name in FLAG_MEANINGS}
        if self.axis is not GRID:
            spectra = spectra.on_axis(self.axis)
        for batch in self.search.batches(spectra.wavenumbers, spectra.absorbance):
            rows = batch.rows
            each = np.arange(rows.stop - rows.start)[:, None]
            support, raised, forbidden = self.weigh(batch)
            support = support[: len(each)]
            if least is not None:
                support = np.maximum(support, least[rows])
            ranked[rows] = order = np.argsort(-support, axis=1, kind="stable")[:, :top]
            best = each, order[:, :1]
            probability[rows] = np.where(forbidden[best], 0, support[each, order].clip(0, 1))
            nearest[rows] = batch.nearest[each, order]
            score[rows] = batch.correlation[best][:, 0].clip(-1, 1)
            for name, flagged in raised.items():
                flags.setdefault(name, np.zeros(n, bool))[rows] = flagged[: len(each)]

        best_match, confidence = self.classes[ranked[:, 0]], probability[:, 0]
        # A forbidden name has a confidence of 0, and must stay unknown even at a threshold of 0.
        polymer = np.where((confidence >= threshold) & (confidence > 0), best_match, UNKNOWN)
        second = np.full_like(best_match, "")
        return Matches(
            polymer, best_match, confidence, ranked, probability, nearest, score, flags, second
        )

    def weigh(self, batch: Batch) -> Weighed:
        support = self.classifier.probabilities(batch)
        return Weighed(support, *self._screen(batch, support.argmax(axis=1)))

    def unseen_classes(self, low: float, high: float) -> list[str]:
        """The classes that a spectrum measured from `low` to `high` cm-1 cannot show.

        That is so if, cut to this range, half of its references lose their name or keep no band
        that is a tenth as sharp as their sharpest.
        """
        whole = self.references[np.concatenate([members[:20] for members in self.search.members])]
        cut = np.full_like(whole.absorbance, np.nan)
        cut[:, between(low, high)] = whole.absorbance[:, between(low, high)]
        before, after = self.match(whole), self.match(Spectra(GRID, cut, whole.ids))
        kept = (after.best_match == whole.labels) & (after.confidence >= 0.5)
        lost = (before.polymer == whole.labels) & ~kept
        lost |= _sharpest_band(cut) < 0.1 * _sharpest_band(whole.absorbance)
        classes = self.classes[~np.isin(self.classes, list(OTHERS))]
        return [str(name) for name in classes if lost[whole.labels == name].mean() >= 0.5]

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The whole matcher as plain numeric and text arrays."""
        return {
            "version": np.array(self.version),
            "threshold": np.array(self.threshold),
            "absorbance": self.references.absorbance,
            **{name: np.array(getattr(self.references, name), str) for name in STORED_TEXTS},
            **self.classifier.to_arrays(),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, allow_steps: Collection[str] = ()) -> Matcher:
        """The inverse of `to_arrays`. Raises InputError for arrays that it cannot have made."""
        if (version := int(checked_array(arrays, "version", "i"))) not in NETWORKS:
            raise InputError(f"there is no method version {version}")
        absorbance = checked_array(arrays, "absorbance", "f", (None, len(GRID))).astype(np.float32)
        texts = {
            name: checked_array(arrays, name, "U", absorbance.shape[:1]) for name in STORED_TEXTS
        }
        if np.isinf(absorbance).any() or len(set(texts["labels"])) < 2:
            raise InputError("the references are damaged")
        if not 0 < (threshold := float(checked_array(arrays, "threshold", "f"))) <= 1:
            raise InputError(f"the threshold must be between 0 and 1, not {threshold}")
        search = ReferenceSearch(Spectra(GRID, absorbance, **texts))
        if "recipe" in arrays:
            from polymerid.models.trained import RecipeClassifier

            recipe = RecipeClassifier.from_arrays(arrays, search, threshold, allow_steps)
            return cls(search, recipe, version)
        kind = NETWORKS[version] if checked_array(arrays, "layers", "i") else CorrelationSearch
        return cls(search, kind.from_arrays(arrays, search, threshold), version)


def _sharpest_band(absorbance: np.ndarray) -> np.ndarray:
    """Each row's greatest height above the mean of the points 20 cm-1 to either side."""
    heights = absorbance[:, 5:-5] - (absorbance[:, :-10] + absorbance[:, 10:]) / 2
    return np.nan_to_num(heights).max(axis=1)


def fit_matcher(
    library: Spectra, method: str | Recipe = DEFAULT_METHOD, seed: int = 0, effort: float = 1.0
) -> Matcher:
    """Fit a matcher to a labelled library, on any axis.

    Args:
        library: Has two classes or more. One spectrum is enough for a class.
        method: One of METHODS, or a recipe of the study.
        seed: The same seed gives the same network.
        effort: Scales the time spent training. 0.25 is a little less accurate.
    """
    if not isinstance(method, str):
        from polymerid.models.network.step import as_plain_network
        from polymerid.models.trained import RecipeClassifier

        if plain := as_plain_network(library, method.steps):
            return fit_matcher(plain[0], "network", seed, effort * plain[1])
        return Matcher(*RecipeClassifier.fit(library, method, seed))
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    search = ReferenceSearch(as_references(library))
    require_fingerprints(search.references)
    if method == "correlation":
        return Matcher(search, CorrelationSearch())
    with one_blas_thread():
        return Matcher(search, NETWORKS[METHOD_VERSION].fit(search, seed, effort))
