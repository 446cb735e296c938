"""Identification of spectra against a library."""
