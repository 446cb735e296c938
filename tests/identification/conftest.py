from dataclasses import replace

import numpy as np
import pytest

from polymerid.datasets.simulated import simulate_library
from polymerid.identification.methods import unfitted
from polymerid.identification.model import Model
from polymerid.techniques.infrared.grid import AXIS


@pytest.fixture(scope="session")
def network_model():
    library = simulate_library(per_class=6, seed=0, wavenumbers=AXIS)
    library = library[np.isin(library.labels, ["PE", "PP", "PS", "PET", "PA", "CA"])]
    materials = dict.fromkeys(library.labels, "plastic")
    return Model("six", unfitted("network", effort=0.3).fit_library(library), (), materials, {})


@pytest.fixture(scope="session")
def unseen():
    """Gives eight simulated spectra of a class, from 0 to 1, that no model was trained on."""
    library = simulate_library(per_class=8, seed=11, wavenumbers=AXIS)
    values = library.absorbance - library.absorbance.min(axis=1, keepdims=True)
    library = replace(library, absorbance=values / values.max(axis=1, keepdims=True))
    return lambda *names: library[np.isin(library.labels, names)]
