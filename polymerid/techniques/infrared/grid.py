"""The wavenumbers on which infrared spectra are identified and stored."""

from polymerid.grid import Grid

GRID = Grid(600.0, 3700.0, 4.0)
AXIS = GRID.wavenumbers
