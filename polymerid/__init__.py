"""Tells what polymer an FTIR spectrum is."""

__version__ = "0.1.0"
