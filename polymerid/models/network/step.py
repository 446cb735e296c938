"""The identifier's network, as the last step of a recipe."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from polymerid.errors import InputError
from polymerid.models.grid import GRID
from polymerid.models.interface import Arrays
from polymerid.models.network.versions import METHOD_VERSION, NETWORKS
from polymerid.models.recipes import Step, build, has_grid
from polymerid.models.references import ReferenceSearch, as_references, require_fingerprints
from polymerid.spectra import Spectra
from polymerid.threads import one_blas_thread


@dataclass(eq=False, repr=False)
class NetworkStep(ClassifierMixin, BaseEstimator):
    """Always names a class: the study has no `unknown`, and raises no flags.

    Args:
        effort: scales the time spent training. 0.25 is a little less accurate.
        wavenumbers: ascending, in cm-1, one for each column.
        class_names: the name of each class number. The network knows some polymers by name.
    """

    effort: float = 1.0
    wavenumbers: ArrayLike | None = None
    class_names: ArrayLike | None = None
    random_state: int | None = None

    @one_blas_thread()
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.wavenumbers is None:
            raise InputError("The network needs spectra: put no step such as `pca` before it.")
        values, self.classes_ = np.asarray(X, float), np.unique(y)
        names = np.asarray(y)
        if self.class_names is not None:
            names = np.asarray(self.class_names)[names]
        names = names.astype(str)
        self.columns_ = np.unique(names, return_inverse=True)[1][np.unique(y, return_index=True)[1]]
        values = np.where(values.any(axis=0), values, np.nan)  # A masked stretch arrives as zeros.
        library = Spectra(np.asarray(self.wavenumbers), values, np.arange(len(names)), names)
        self.search_ = ReferenceSearch(as_references(library))
        require_fingerprints(self.search_.references)
        self.version_ = METHOD_VERSION
        self.network_ = NETWORKS[METHOD_VERSION].fit(self.search_, self.random_state, self.effort)
        return self

    @one_blas_thread()
    def class_scores(self, X: ArrayLike) -> np.ndarray:
        values = np.asarray(X, float)
        batches = self.search_.batches(np.asarray(self.wavenumbers), values)
        scores = np.vstack([self.network_.probabilities(batch) for batch in batches])
        return scores[: len(values), self.columns_]

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.classes_[self.class_scores(X).argmax(axis=1)]

    def to_arrays(self) -> dict[str, np.ndarray]:
        references = self.search_.references
        return self.network_.to_arrays() | {
            "version": np.array(self.version_),
            "wavenumbers": np.asarray(self.wavenumbers),
            "absorbance": references.absorbance,
            "labels": np.array(references.labels, str),
            "classes": self.classes_,
            "columns": self.columns_,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        step, labels = cls(wavenumbers=arrays["wavenumbers"]), arrays["labels"]
        step.classes_, step.columns_ = arrays["classes"], arrays["columns"]
        step.search_ = ReferenceSearch(Spectra(GRID, arrays["absorbance"], labels, labels))
        step.version_ = int(arrays["version"])
        step.network_ = NETWORKS[step.version_].from_arrays(arrays, step.search_, 1)
        return step


def as_plain_network(library: Spectra, steps: list[Step]) -> tuple[Spectra, float] | None:
    """The masked library and the effort, if the steps are no more than a mask and the network."""
    if [step["name"] for step in steps] != ["mask", "network"] or has_grid(steps):
        return None
    mask, network = map(build, steps)
    masked = mask.set_params(wavenumbers=library.wavenumbers).fit([library.wavenumbers]).masked_
    return replace(library, absorbance=np.where(masked, np.nan, library.absorbance)), network.effort
