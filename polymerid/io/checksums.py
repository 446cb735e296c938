"""A few numbers by which a spectrum is known again, whatever its file or id is called.

They are weighted sums and not a hash, since a spreadsheet or another computer may round the last
digit another way. Users' decisions rest on these weights, so they must never change.
"""

from __future__ import annotations

import numpy as np

CHECKSUMS = ["slow_sum", "middle_sum", "fast_sum", "norm"]

_FREQUENCIES = (0.003, 0.3, 1.1)  # Radians for each unit of the axis.


def checksums(axis: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(spectra, 4), the `CHECKSUMS` of each row. Missing values count as 0."""
    with np.errstate(all="ignore"):
        weights = np.nan_to_num(np.cos(np.outer(axis, _FREQUENCIES))).astype(values.dtype)
        sums = values @ weights
        if not np.isfinite(sums).all():
            values = np.where(np.isfinite(values), values, 0)
            sums = values @ weights
        norms = np.sqrt(np.einsum("ij,ij->i", values, values))
    return np.column_stack([sums, norms]).astype(float)
