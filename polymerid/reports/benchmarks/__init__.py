"""The benchmark studies' figures, drawn from result tables only."""
