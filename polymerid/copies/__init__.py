"""Which spectra, and which maps, are one measurement in another file or form."""
