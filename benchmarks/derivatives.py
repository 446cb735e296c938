"""The share of real spectra that is refused as derivatives, after each kind of processing.

python benchmarks/derivatives.py FIELD_FOLDER
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import savgol_filter
from undeclared_units import SETS, load

from polymerid.io import ReadOptions
from polymerid.io.blocks import Block
from polymerid.io.units import terms
from polymerid.io.units.interpret import interpret
from polymerid.spectra import Spectra

AXIS = np.arange(720.0, 3700, 5)


def shares_refused(spectra: Spectra) -> dict[str, float]:
    absorbance = spectra.on_axis(AXIS).absorbance
    gaps = np.isnan(absorbance)
    filled = pd.DataFrame(absorbance).ffill(axis=1).bfill(axis=1).to_numpy()
    first, second = (savgol_filter(filled, 11, 3, deriv=order) for order in (1, 2))
    forms = {"spectrum": filled, "absolute first": np.abs(first), "first": first, "second": second}
    shares = {}
    for name, values in forms.items():
        scaled = (values - values.min(axis=1, keepdims=True)) / np.ptp(values, axis=1)[:, None]
        read = interpret(Block(AXIS, np.where(gaps, np.nan, scaled), "", ""), ReadOptions())
        shares[name] = list(read.problems.values()).count(terms.DERIVATIVE) / len(spectra)
    return shares


if __name__ == "__main__":
    rows = {name: shares_refused(load(Path(sys.argv[1]), name)) for name in SETS}
    print(pd.DataFrame(rows).T.round(3).to_string())
