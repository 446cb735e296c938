"""Public data sets by name, and the simulated library."""
