"""What every model at the bench is: a scikit-learn classifier that keeps its references."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from polymerid.classes import UNKNOWN
from polymerid.errors import InputError
from polymerid.models import stored
from polymerid.models.matches import Matches
from polymerid.models.references import Batch, ReferenceSearch
from polymerid.models.stored import Arrays, Settings, checked_array, checked_setting
from polymerid.models.unmixing import MixtureRules
from polymerid.spectra import Spectra
from polymerid.techniques import INFRARED, Technique
from polymerid.threads import one_blas_thread

_RANKED = 3


class Weighed(NamedTuple):
    """A batch's confidences and forbidden names, both (spectra, classes), and its flags."""

    confidence: np.ndarray
    flags: dict[str, np.ndarray]
    forbidden: np.ndarray


@dataclass(eq=False, repr=False, kw_only=True)
class ReferenceClassifier(ClassifierMixin, BaseEstimator, ABC):
    """`predict` always names a class, as the study needs. `match` may also answer `unknown`.

    Args:
        wavenumbers: ascending, in cm-1, one for each column of `X`.
        class_names: the name of each class number, if `y` holds numbers. Some polymers have rules
            of their own, which go by name.
        technique: gives the grid, the windows and the vetoes.
        threshold: the least confidence at which `match` names a spectrum.
        mixtures: when a spectrum gets a second name.

    Attributes:
        search_: the references, on the technique's grid.
        wavenumbers_: those of the columns that `predict` expects.
        columns_: the place of each of `classes_` among the sorted names in `search_`.
    """

    wavenumbers: ArrayLike | None = None
    class_names: ArrayLike | None = None
    technique: Technique = INFRARED
    threshold: float = 0.7
    mixtures: MixtureRules = MixtureRules()

    # A subclass gives these.

    kind: ClassVar[str]  # Its name in a model's file.

    @property
    @abstractmethod
    def method(self) -> str:
        """Its name in tables."""

    @property
    @abstractmethod
    def description(self) -> str:
        """A sentence for a paper's methods."""

    @abstractmethod
    def confidence(self, batch: Batch) -> np.ndarray:
        """(spectra, sorted classes), from 0 to 1. The batch's rows of padding may follow."""

    # A subclass may change these.

    @property
    def score_name(self) -> str:
        return "confidence"

    @property
    def own_axis(self) -> np.ndarray | None:
        """The wavenumbers of `Batch.values`, if the classifier reads those and not the grid."""
        return None

    def confidence_rules(self) -> Iterator[str]:
        """A sentence for each rule that lowers the confidence."""
        return iter(())

    def _learn(self, library: Spectra) -> None:
        """Learn more than the references. `library` is those on their own axis."""
        self.search_.require_fingerprints()

    # Fitting

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` names each spectrum's sample. NaN in `X` is a point that was not measured."""
        if self.wavenumbers is None:
            raise InputError(
                f"{type(self).__name__} needs spectra and their `wavenumbers`: put no step such as "
                "`pca` before it."
            )
        values = np.asarray(X, float)
        values = np.where(values.any(axis=0), values, np.nan)  # A masked stretch arrives as zeros.
        classes, codes = np.unique(y, return_inverse=True)
        names = classes if self.class_names is None else np.asarray(self.class_names)[classes]
        names = names.astype(str)
        library = Spectra(
            np.asarray(self.wavenumbers),
            values,
            ids=np.arange(len(values)),
            labels=names[codes],
            groups=None if groups is None else np.asarray(groups),
            technique=self.technique.name,
        )
        self.fit_library(library)
        if not np.array_equal(classes, names):  # `y` holds numbers, so `predict` gives those.
            self.classes_, self.columns_ = classes, self.search_.classes.searchsorted(names)
        return self

    @one_blas_thread()
    def fit_library(self, library: Spectra) -> Self:
        """As `fit`, but the references keep their names. One spectrum is enough for a class."""
        self._keep_references(library)
        self._learn(library)
        return self

    def _keep_references(self, library: Spectra) -> None:
        self._check_technique(library)
        self.search_ = ReferenceSearch.of_library(library, self.technique)
        self.wavenumbers_ = library.wavenumbers
        self.classes_, self.columns_ = self.search_.classes, np.arange(len(self.search_.classes))
        forbidden = (veto.forbids(self.references) for veto in self.technique.vetoes)
        self._forbidden_by = [np.isin(self.classes_, list(names)) for names in forbidden]

    @property
    def references(self) -> Spectra:
        return self.search_.references

    @property
    def n_features_in_(self) -> int:
        return len(self.wavenumbers_)

    # Predicting

    @one_blas_thread()
    def class_scores(self, X: ArrayLike) -> np.ndarray:
        """(spectra, `classes_`), the confidence in each class before any veto."""
        check_is_fitted(self)
        values = np.asarray(X, float)
        ids = np.arange(len(values))
        batches = self._batches(
            Spectra(self.wavenumbers_, values, ids, technique=self.technique.name)
        )
        scores = [self.confidence(batch)[: len(batch.values)] for batch in batches]
        return np.vstack(scores)[:, self.columns_]

    def predict(self, X: ArrayLike) -> np.ndarray:
        best = self.class_scores(X).argmax(axis=1)
        return self.classes_[best]

    @one_blas_thread()
    def match(
        self, spectra: Spectra, threshold: float | None = None, least: np.ndarray | None = None
    ) -> Matches:
        """Identify spectra on any axis. No answer depends on the other spectra.

        `least` is (spectra, classes): a lower limit on each confidence, from other evidence.
        """
        check_is_fitted(self)
        threshold = self.threshold if threshold is None else threshold
        classes = self.search_.classes
        n, top = len(spectra), min(_RANKED, len(classes))
        ranked, nearest = np.empty((2, n, top), np.intp)
        probability, score = np.empty((n, top)), np.empty(n)
        flags = {veto.flag: np.zeros(n, bool) for veto in self.technique.vetoes}
        for batch in self._batches(spectra):
            rows, size = batch.rows, len(batch.values)
            support, raised, forbidden = self.weigh(batch)
            support = support[:size] if least is None else np.maximum(support[:size], least[rows])
            each = np.arange(size)[:, None]
            ranked[rows] = order = np.argsort(-support, axis=1, kind="stable")[:, :top]
            best = each, order[:, :1]
            probability[rows] = np.where(forbidden[best], 0, support[each, order].clip(0, 1))
            nearest[rows] = batch.nearest[each, order]
            score[rows] = batch.correlation[best][:, 0].clip(-1, 1)
            for flag, flagged in raised.items():
                flags.setdefault(flag, np.zeros(n, bool))[rows] = flagged[:size]

        best_match, confidence = classes[ranked[:, 0]], probability[:, 0]
        # A forbidden name has a confidence of 0, and must stay unknown even at a threshold of 0.
        polymer = np.where((confidence >= threshold) & (confidence > 0), best_match, UNKNOWN)
        second = np.full_like(best_match, "")
        return Matches(
            polymer, best_match, confidence, ranked, probability, nearest, score, flags, second
        )

    def weigh(self, batch: Batch) -> Weighed:
        """The confidences, and what the vetoes say."""
        confidence, spectra = self.confidence(batch), batch.spectra
        best_match = self.search_.classes[confidence[: len(batch.values)].argmax(axis=1)]
        flags = defaultdict[str, np.ndarray](lambda: np.zeros(len(spectra.absorbance), bool))
        forbidden = np.zeros(batch.correlation.shape, bool)
        for veto, classes in zip(self.technique.vetoes, self._forbidden_by, strict=True):
            holds = veto.holds(spectra, best_match)
            for earlier in veto.unless:
                holds &= ~flags[earlier]
            flags[veto.flag] |= holds
            forbidden[holds] |= classes
        return Weighed(confidence, dict(flags), forbidden)

    def _batches(self, spectra: Spectra) -> Iterator[Batch]:
        self._check_technique(spectra)
        if self.own_axis is not None:
            spectra = spectra.on_axis(self.own_axis)
        return self.search_.batches(spectra.wavenumbers, spectra.absorbance)

    def _check_technique(self, spectra: Spectra) -> None:
        if spectra.technique != self.technique.name:
            raise InputError(
                f"The model is for {self.technique.name} spectra, not for {spectra.technique}."
            )

    # Storing

    def settings(self) -> Settings:
        """What its answers depend on besides what it learnt, as JSON can hold it."""
        return {
            "threshold": self.threshold,
            **stored.technique_to_settings(self.technique),
            "mixtures": stored.as_setting(self.mixtures),
        }

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The whole classifier as plain numeric and text arrays."""
        arrays = {
            "wavenumbers": self.wavenumbers_,
            "classes": self.classes_,
            "columns": self.columns_,
            **stored.spectra_to_arrays(self.references),
        }
        return stored.with_settings(arrays, self.settings())

    @classmethod
    def from_arrays(cls, arrays: Arrays, allow_steps: Collection[str] = ()) -> Self:
        """The inverse of `to_arrays`. Raises InputError for arrays that it cannot have made.

        `allow_steps` are the import paths whose code a recipe may run.
        """
        classifier = cls(**cls._parameters(stored.settings_of(arrays)))
        classifier._keep_references(stored.spectra_from_arrays(arrays, classifier.technique))
        classifier.wavenumbers_ = checked_array(arrays, "wavenumbers", "f", (None,))
        classifier.columns_ = checked_array(arrays, "columns", "i", classifier.classes_.shape)
        classifier.classes_ = arrays["classes"]
        return classifier

    @classmethod
    def _parameters(cls, settings: Settings) -> dict[str, Any]:
        """The inverse of `settings`."""
        threshold = checked_setting(float, settings["threshold"])
        if not 0 < threshold <= 1:
            raise InputError(f"the threshold must be between 0 and 1, not {threshold}")
        return {
            "threshold": threshold,
            "technique": stored.technique_from_settings(settings),
            "mixtures": checked_setting(MixtureRules, settings["mixtures"]),
        }
