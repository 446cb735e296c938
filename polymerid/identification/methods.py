"""The methods that need no recipe of the study."""

from __future__ import annotations

from polymerid.models.base import ReferenceClassifier
from polymerid.models.library_search import CorrelationClassifier
from polymerid.models.network.classifier import NetworkClassifier

METHODS = (NetworkClassifier.method, CorrelationClassifier.method)
DEFAULT_METHOD = NetworkClassifier.method


def unfitted(method: str, seed: int = 0, effort: float = 1) -> ReferenceClassifier:
    """`method` is one of METHODS."""
    if method == CorrelationClassifier.method:
        return CorrelationClassifier()
    return NetworkClassifier(effort=effort, random_state=seed)
