import numpy as np
import pytest
from scipy.integrate import quad

import polymerid
from polymerid.datasets.bands import render_component
from polymerid.spectra import Spectra
from polymerid.techniques.infrared.grid import AXIS
from polymerid.techniques.infrared.weathering import carbonyl_index

NEW_PE = [(2916, 9, 1), (2848, 7, 0.8), (1465, 9, 0.3), (720, 7, 0.25)]


def bands(wavenumbers, *extra):
    """New PE and some more bands, each a centre, a standard deviation and a height."""
    return sum(h * np.exp(-0.5 * ((wavenumbers - at) / sd) ** 2) for at, sd, h in [*NEW_PE, *extra])


@pytest.mark.parametrize("height", [0, 0.02, 0.15, 0.6])
def test_the_index_is_the_ratio_of_the_integrals_whatever_the_baseline(height, small_model):
    oxidation = (1714, 18, height), (1775, 12, height / 4)
    carbonyl, methylene = (
        quad(bands, *ends, args=oxidation)[0] for ends in [(1650, 1850), (1420, 1500)]
    )
    axis = np.arange(650, 4000, 0.964)
    spectrum = Spectra(axis, [0.3 * bands(axis, *oxidation) + 0.2 - 4e-5 * axis], ["a"])
    row = polymerid.identify(spectrum, small_model, threshold=0.3).iloc[0]
    assert row["polymer"] == "PE"
    assert row["carbonyl_index"] == pytest.approx(carbonyl / methylene, rel=0.01, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "has_one"), [("PE", True), ("hdpe", True), ("Polypropylene", True), ("EVA", False)]
)
def test_only_pe_and_pp_get_one(name, has_one):
    values = [bands(AXIS, (1714, 18, 0.1)), render_component("polystyrene", AXIS)]
    library = Spectra(AXIS, values, ["a", "b"], [name, "PS"])
    table = polymerid.identify(library, polymerid.train(library, method="correlation", folds=0))
    assert table["carbonyl_index"].notna().tolist() == [has_one, False]


@pytest.mark.parametrize(
    "spoilt",
    [
        bands(AXIS, (1645, 30, 0.15), (1545, 25, 0.1)),
        bands(AXIS, (1714, 18, 0.1), (1415, 40, 0.4)),
        bands(AXIS, (1735, 15, -0.1)),
        np.where(AXIS < 1800, bands(AXIS), np.nan),
        0 * AXIS,
    ],
    ids=["biofilm", "chalk", "background", "range", "flat"],
)
def test_a_misleading_index_is_left_empty(spoilt):
    assert np.isnan(carbonyl_index(spoilt[None])).all()
