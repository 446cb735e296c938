"""The analyst's log of decisions, and corrections.csv, which is its present state."""
