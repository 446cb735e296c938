"""Where the shape leaves the unit in doubt, the model chooses the reading."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import polymerid
from polymerid.identification.answers import answer
from polymerid.identification.loading import load_model
from polymerid.io import ReadOptions, read_spectra
from polymerid.io.frames import read_frame
from polymerid.techniques.infrared.grid import AXIS

PLACE = (AXIS - AXIS[0]) / np.ptp(AXIS)
# The full scale of a ratio, or None for absorbance, and a baseline on which the shape misleads.
MISLEADING = {
    "transmittance": (1, 0.6 + 0.8 * (1 - PLACE) ** 8 + 0.5 * np.sin(np.pi * PLACE) ** 2),
    "%T": (100, 1.3 + 0.8 * np.sqrt(PLACE)),
    "absorbance": (None, 0.3 + 0.7 * np.sqrt(PLACE)),
}


@pytest.fixture(scope="module")
def plastics(unseen):
    return unseen("PE", "PP", "PS", "PET")[::4]


def stored(plastics, unit):
    """Weak bands on a steep baseline: their absorbance, and a table of them in this unit."""
    full_scale, baseline = MISLEADING[unit]
    absorbance = 0.04 * plastics.absorbance + baseline
    values = full_scale * 10**-absorbance if full_scale else absorbance
    return absorbance, pd.DataFrame(values, columns=AXIS)


@pytest.mark.parametrize("method", ["network", "correlation"])
@pytest.mark.parametrize("unit", MISLEADING)
def test_the_answers_are_those_of_the_right_unit(network_model, plastics, unit, method):
    model, (absorbance, table) = load_model(network_model, method), stored(plastics, unit)
    given = "absorbance" if unit == "absorbance" else "transmittance"
    read = read_frame(table)
    first = read.absorbance.copy()
    assert unit not in {origin.unit for origin in read.origins}

    (found,) = answer([read[:3], read[3:]], model)
    (told,) = answer([read_frame(table, ReadOptions(given))], model)
    assert_frame_equal(found.table.drop(columns="flags"), told.table.drop(columns="flags"))
    flags = told.table["flags"] + f";unit_unsure;read_as_{given}"
    assert_array_equal(found.table["flags"], flags.str.lstrip(";"))
    assert_allclose(found.spectra.absorbance, absorbance)
    assert {origin.unit for origin in found.spectra.origins} == {unit}
    assert_array_equal(read.absorbance, first)


def test_files_frames_and_spectra_agree(network_model, plastics, tmp_path):
    table = stored(plastics, "absorbance")[1]
    for row, values in table.iterrows():
        values.to_csv(tmp_path / f"p{row}.csv", header=False)
    for source in (tmp_path, table, read_spectra(tmp_path)):
        assert_array_equal(polymerid.identify(source, network_model)["polymer"], plastics.labels)


def test_a_stated_unit_is_kept_even_if_it_is_wrong(network_model, plastics):
    table = stored(plastics, "transmittance")[1]
    for read in (
        read_frame(table, ReadOptions("absorbance")),
        read_frame(table.assign(unit="absorbance")),
        replace(read_frame(table), origins=None),
    ):
        (found,) = answer([read], network_model)
        assert_allclose(found.spectra.absorbance, table)


def test_what_the_model_does_not_know_keeps_its_first_reading(network_model):
    random = np.random.default_rng(0)
    centres = random.uniform(700, 1700, (20, 5, 1))
    bands = np.exp(-(((AXIS - centres) / 30) ** 2)).sum(axis=1)
    read = read_frame(pd.DataFrame(0.02 * bands + 0.8 * PLACE + 0.1, columns=AXIS))
    assert all(origin.other_unit for origin in read.origins)
    (found,) = answer([read], network_model)
    assert_array_equal(found.spectra.absorbance, read.absorbance)


def test_clear_spectra_leave_no_doubt(plastics):
    for values in (plastics.absorbance + 0.02, 95 * 10**-plastics.absorbance):
        read = read_frame(pd.DataFrame(values, columns=AXIS))
        assert {origin.other_unit for origin in read.origins} == {""}
