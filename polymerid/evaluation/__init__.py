"""Seeds, splits, scores and intervals: the cross-validation that every job shares."""
