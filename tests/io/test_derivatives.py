"""Derivatives are refused, and spectra that resemble them are not."""

import numpy as np
import pytest
from scipy.signal import savgol_filter

from polymerid.datasets.simulated import simulate_library
from polymerid.errors import InputError
from polymerid.io import ReadOptions, read_spectra
from polymerid.io.blocks import Block
from polymerid.io.units import terms
from polymerid.io.units.interpret import interpret


def from_0_to_1(values):
    values = values - values.min(axis=1, keepdims=True)
    return values / values.max(axis=1, keepdims=True)


def share_refused(axis, values):
    problems = interpret(Block(axis, values.copy(), "", ""), ReadOptions()).problems
    return list(problems.values()).count(terms.DERIVATIVE) / len(values)


@pytest.fixture(scope="module")
def plastics(axis):
    return simulate_library(per_class=2, wavenumbers=axis).absorbance


def test_a_processed_export_is_refused_unless_its_unit_is_given(cases):
    path = cases / "abs_derivative.csv"
    with pytest.raises(InputError, match=r"spectrum a, b: .* derivative.*--unit absorbance"):
        read_spectra(path)
    assert read_spectra(path, ReadOptions("absorbance")).ids.tolist() == ["a", "b"]


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("absolute", [False, True])
@pytest.mark.parametrize("scaled", [False, True])
def test_derivatives_are_refused(axis, plastics, order, absolute, scaled):
    values = savgol_filter(plastics, 11, 3, deriv=order)
    values = np.abs(values) if absolute else values
    assert share_refused(axis, from_0_to_1(values) if scaled else values) > 0.9


def test_spectra_on_a_baseline_of_zero_are_read(axis, plastics):
    levelled = plastics - np.median(plastics, axis=1, keepdims=True)
    for values in (from_0_to_1(plastics), levelled, levelled.clip(0)):
        assert share_refused(axis, values) == 0
        assert share_refused(axis[axis < 1800], values[:, axis < 1800]) == 0


def test_a_gas_and_an_empty_beam_are_read(axis):
    distance = (axis - 2144) / 40
    branches = np.abs(distance) * np.exp(-(distance**2))
    noise = np.random.default_rng(0).normal(0, 1e-3, (50, len(axis)))
    assert share_refused(axis, np.vstack([branches, noise, noise.clip(0)])) == 0
