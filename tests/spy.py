from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin


class Spy(ClassifierMixin, BaseEstimator):
    """A step of the study that keeps the last training and test spectra that it was given."""

    seen = None

    def fit(self, X, y):
        self.training_ = X
        return self

    def predict(self, X):
        Spy.seen = self.training_, X
        return np.zeros(len(X), dtype=int)


@dataclass
class Tilt(TransformerMixin, BaseEstimator):
    """A user's own disturbance."""

    severity: float = 1
    wavenumbers: object = None

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X + self.severity * self.wavenumbers / 1000
