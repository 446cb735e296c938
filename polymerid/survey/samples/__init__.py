"""From folders and sheets to samples. It needs no spectra, so each count can do it again."""
