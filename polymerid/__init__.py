"""Tells what polymer an FTIR spectrum is."""
