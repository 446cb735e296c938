"""Exact CART trees and random forests, compiled with numba, as scikit-learn estimators."""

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
