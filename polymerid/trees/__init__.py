"""Exact CART trees and random forests, compiled with numba, as scikit-learn estimators.

Names load on first use, so that a saved `Forest` predicts without importing scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from polymerid.trees.estimators import (
        ForestClassifier,
        ForestRegressor,
        TreeClassifier,
        TreeRegressor,
    )
    from polymerid.trees.fitting import compile_kernels
    from polymerid.trees.forest import Forest, Tree

__all__ = [
    "Forest",
    "ForestClassifier",
    "ForestRegressor",
    "Tree",
    "TreeClassifier",
    "TreeRegressor",
    "compile_kernels",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = {"Forest": "forest", "Tree": "forest", "compile_kernels": "fitting"}
    return getattr(import_module(f"{__name__}.{module.get(name, 'estimators')}"), name)
