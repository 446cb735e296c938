"""The `robust` recipe: a committee of kernel ridge classifiers on four views of each spectrum."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from polymerid.errors import InputError
from polymerid.models.robust_views import Views
from polymerid.preprocessing import VectorScaling
from polymerid.preprocessing.base import axis_of, checked
from polymerid.threads import one_blas_thread

# In the order of the views. Three of them follow broad shapes, so the sharp one counts more.
VOTES = (1.0, 1.0, 1.0, 1.5)
RIDGE = 0.003
SUSPECT_SURPRISE = 22.0
SUSPECT_RIDGE = 1.0
SUSPECT_MIN_CLASS_SAMPLES = 4
VARIETY_BONUS = 0.15
DEFAULT_STEP = 2.0
PREDICTION_BATCH = 1024
# A fit's time grows with the cube of its spectra, so in a larger library each neighbourhood has a
# committee of its own. A spectrum trains about this many, so that they overlap at their borders.
COMMITTEE_SPECTRA = 2000
COMMITTEE_OVERLAP = 2


@dataclass(eq=False, repr=False)
class RobustClassifier(ClassifierMixin, BaseEstimator):
    """Classifies noisy absorbance spectra. It brings its own preprocessing, and has no settings.

    The kernel is exp(-sqrt(1 - r)), with r the correlation of two spectra in one view. Its cusp
    lets a very close reference decide between classes of one chemistry, and its long tail averages
    over many references where noise leaves none close.

    Args:
        wavenumbers: ascending, in cm-1, one for each column. None means steps of 2 cm-1.

    Attributes:
        suspects_: (spectra,), whether a view gave a training spectrum less weight, since the
            other samples plainly contradict its label.
    """

    wavenumbers: ArrayLike | None = None

    @one_blas_thread()
    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` names each spectrum's sample, so that no replicate confirms another's label."""
        spectra, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        samples = _sample_numbers(groups, len(codes))
        self.views_ = Views()
        even = DEFAULT_STEP * np.arange(self.n_features_in_)
        views = self.views_.fit_transform(
            spectra, even if self.wavenumbers is None else axis_of(self)
        )
        indicators = np.eye(len(self.classes_))[codes]
        self.centres_, self.suspects_ = _centres(views[0]), np.zeros(len(codes), dtype=bool)
        # Each committee has a member for each view.
        shape = len(self.centres_), len(views), min(len(codes), COMMITTEE_SPECTRA)
        self.references_ = np.empty((*shape, views[0].shape[1]))
        self.weights_ = np.empty((*shape, len(self.classes_)))
        self.bonuses_ = np.empty((*shape[:2], len(self.classes_)))
        for committee, closeness in enumerate(self.centres_ @ views[0].T):
            rows = np.sort(np.argsort(-closeness, kind="stable")[:COMMITTEE_SPECTRA])
            its_samples = _sample_numbers(samples[rows], len(rows))
            for member, view in enumerate(views):
                at = committee, member
                self.references_[at] = view[rows]
                self.weights_[at], self.bonuses_[at], suspects = _kernel_ridge(
                    self.references_[at], indicators[rows], its_samples
                )
                self.suspects_[rows] |= suspects
        return self

    @one_blas_thread()
    def class_scores(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        spectra = checked(self, X, reset=False)
        batches = np.split(spectra, range(PREDICTION_BATCH, len(spectra), PREDICTION_BATCH))
        return np.concatenate([self._vote(batch) for batch in batches])

    def predict(self, X: ArrayLike) -> np.ndarray:
        best = self.class_scores(X).argmax(axis=1)
        return self.classes_[best]

    def _vote(self, spectra: np.ndarray) -> np.ndarray:
        views = self.views_.transform(spectra)
        nearest = (views[0] @ self.centres_.T).argmax(axis=1)
        scores = np.zeros((len(spectra), len(self.classes_)))
        for at in np.ndindex(self.bonuses_.shape[:2]):
            rows = nearest == at[0]
            kernel = _kernel(views[at[1]][rows], self.references_[at])
            scores[rows] += VOTES[at[1]] * (kernel @ self.weights_[at] + self.bonuses_[at])
        return scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # On tables whose rows are not spectra.
        return tags


def _kernel_ridge(
    references: np.ndarray, indicators: np.ndarray, samples: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Regression on class indicators in one view: its weights, each class's bonus, and suspects."""
    kernel = _kernel(references, references)
    np.fill_diagonal(kernel, 1 + RIDGE)
    precision = _inverse(kernel)
    weights = precision @ indicators
    residuals, variances = _leave_sample_out(precision, weights, samples)
    suspects = _contradicted(indicators, residuals, variances, samples)
    # A spectrum unlike any reference most likely belongs to a class of many such spectra.
    variety = variances**2 @ indicators
    bonus = VARIETY_BONUS * variety / variety.sum()
    return _with_more_ridge(precision, weights, np.flatnonzero(suspects)), bonus, suspects


def _centres(view: np.ndarray) -> np.ndarray:
    """The middle of each committee's neighbourhood, at length 1."""
    if len(view) <= COMMITTEE_SPECTRA:
        return view[:1]
    count = math.ceil(COMMITTEE_OVERLAP * len(view) / COMMITTEE_SPECTRA)
    return VectorScaling().fit_transform(KMeans(count, random_state=0).fit(view).cluster_centers_)


def _leave_sample_out(
    precision: np.ndarray, weights: np.ndarray, samples: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each spectrum's residuals and predictive variance in a fit without its sample.

    Both follow from the inverse of the kernel matrix, `precision`, with no further fit.
    """
    variances = 1 / precision.diagonal()
    residuals = weights * variances[:, None]
    for sample in np.flatnonzero(np.bincount(samples) > 1):
        rows = np.flatnonzero(samples == sample)
        covariance = np.linalg.inv(precision[np.ix_(rows, rows)])
        variances[rows] = covariance.diagonal()
        residuals[rows] = covariance @ weights[rows]
    return residuals, variances


def _contradicted(
    indicators: np.ndarray, residuals: np.ndarray, variances: np.ndarray, samples: np.ndarray
) -> np.ndarray:
    """Which spectra the other samples put in another class, and far more firmly than is usual."""
    surprise = (residuals**2).sum(axis=1) / variances
    codes = indicators.argmax(axis=1)
    misplaced = (indicators - residuals).argmax(axis=1) != codes
    # The few samples of a small class are hard to predict without being mislabelled.
    class_samples = (1 / np.bincount(samples)[samples] @ indicators).round()
    can_be_judged = class_samples[codes] >= SUSPECT_MIN_CLASS_SAMPLES
    return misplaced & can_be_judged & (surprise > SUSPECT_SURPRISE * surprise.mean())


def _with_more_ridge(precision: np.ndarray, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The weights of a fit with `SUSPECT_RIDGE` added for `rows`, by Woodbury's identity."""
    block = precision[np.ix_(rows, rows)] + np.eye(len(rows)) / SUSPECT_RIDGE
    return weights - precision[:, rows] @ np.linalg.solve(block, weights[rows])


def _kernel(view: np.ndarray, references: np.ndarray) -> np.ndarray:
    """exp(-sqrt(1 - r)), in place: for a large library this matrix is most of the memory."""
    values = view @ references.T
    np.subtract(1, values, out=values)
    np.sqrt(values.clip(0, out=values), out=values)
    return np.exp(np.negative(values, out=values), out=values)


def _inverse(kernel: np.ndarray) -> np.ndarray:
    """Invert in place by Cholesky, in half the time of LU. The ridge keeps the matrix definite."""
    factor, _ = lapack.dpotrf(kernel.T, overwrite_a=True)  # Transposed, it is in LAPACK's order.
    inverse, _ = lapack.dpotri(factor, overwrite_c=True)
    for row in range(1, len(inverse)):
        inverse[row, :row] = inverse[:row, row]
    return inverse


def _sample_numbers(groups: ArrayLike | None, rows: int) -> np.ndarray:
    if groups is None:
        return np.arange(rows)
    if np.shape(groups) != (rows,):
        raise InputError(f"groups needs one entry for each of {rows} spectra: {np.shape(groups)}.")
    return np.unique(np.asarray(groups), return_inverse=True)[1]
