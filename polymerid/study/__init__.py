"""The noise study: which preprocessing keeps a classifier accurate as spectra get noisier."""
