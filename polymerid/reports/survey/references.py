"""A model's references as the analyst meets them: each by a name of its own, and with its r."""

from __future__ import annotations

import numpy as np
import pandas as pd

from polymerid.io.names import fold
from polymerid.models.correlation import Correlator
from polymerid.spectra import Spectra
from polymerid.techniques import technique_named
from polymerid.threads import one_blas_thread


def reference_names(references: Spectra) -> list[str]:
    """A name that another reference or a class has too is numbered: "polypropylene #3"."""
    names = pd.Series(references.ids, dtype="str")
    keys = names.map(fold)
    classes = map(fold, np.unique(np.asarray(references.labels)))
    is_shared = keys.duplicated(keep=False) | keys.isin(list(classes))
    numbers = keys.groupby(keys).cumcount() + 1
    return names.mask(is_shared, names + " #" + numbers.astype("str")).tolist()


@one_blas_thread()
def correlations(absorbance: np.ndarray, references: Spectra) -> np.ndarray:
    """(spectra, references): r as the match score is computed."""
    correlate = Correlator(references.absorbance, technique_named(references.technique).grid)
    measured = np.isfinite(absorbance) & np.isfinite(references.absorbance).any(axis=0)
    return correlate(np.where(measured, absorbance, np.float32(0)), measured).clip(-1, 1)
