"""The classifier of the study's recipe `robust`, for use in scikit-learn."""

from polymerid.models.robust import RobustClassifier

__all__ = ["RobustClassifier"]
