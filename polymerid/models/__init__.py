"""scikit-learn classifiers of spectra, for the study and for the bench."""
