"""All that is particular to infrared spectra. `technique.py` gathers it."""
