"""The noise study's figures, drawn from its result tables."""
