"""Random specimens and bands on any technique's grid, from which a network is trained."""
