"""The classifier's mathematics, against independent answers."""

import numpy as np
from scipy.signal import savgol_filter

from polymerid.banded import BandedMatrix, gaussian
from polymerid.datasets.simulated import simulate_library
from polymerid.models.correlation import Correlator
from polymerid.models.network.features import BandFeatures
from polymerid.models.network.perceptron import Network, softmax
from polymerid.techniques import INFRARED
from polymerid.techniques.infrared.grid import AXIS
from polymerid.techniques.infrared.optics import dispersion


def spectra():
    return simulate_library(1, 0, AXIS).absorbance[:6].astype(np.float32)


def test_correlation_is_open_specys_on_each_pairs_overlap():
    values = spectra()
    values[1, AXIS < 1000] = values[4, AXIS > 3000] = np.nan
    axis = np.arange(600, AXIS[-1], 6)
    on_axis = np.array([np.interp(axis, AXIS, row) for row in values])
    slopes = np.abs(savgol_filter(on_axis, 15, 3, deriv=1, mode="constant", cval=np.nan))
    expected = np.empty((6, 6))
    for i, j in np.ndindex(6, 6):
        both = np.isfinite(slopes[i] + slopes[j])
        expected[i, j] = np.corrcoef(slopes[i, both], slopes[j, both])[0, 1]
    found = Correlator(values, INFRARED.grid)(np.nan_to_num(values), np.isfinite(values))
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_filters_output_is_covered_unless_a_gap_would_reach_it():
    weights = gaussian(AXIS, AXIS[::7], 9.0)
    measured = np.random.default_rng(0).random((5, len(AXIS))) > 0.02
    expected = [[row[used].all() for used in weights.T != 0] for row in measured]
    np.testing.assert_array_equal(BandedMatrix(weights).covered(measured), expected)


def test_features_ignore_what_was_not_measured():
    values = spectra()
    measured = np.broadcast_to(AXIS > 1250, values.shape)
    np.testing.assert_array_equal(
        BandFeatures(INFRARED)(values, measured),
        BandFeatures(INFRARED)(np.where(measured, values, 9), measured),
    )


def test_dispersion_is_that_of_a_lorentz_oscillator():
    index = 1e4 / (1500**2 - AXIS**2 - 30j * AXIS)
    found = dispersion(INFRARED.grid, index.imag[None].astype(np.float32))[0]
    np.testing.assert_allclose(found, index.real, atol=0.01 * index.imag.max())


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    network = Network([rng.normal(size=shape) for shape in ((5, 6), (7, 3))])
    features, labels = rng.normal(size=(8, 4)), rng.integers(3, size=8)

    def loss():
        return -np.log(softmax(network.logits(features))[np.arange(8), labels]).mean()

    for layer, gradient in zip(network.layers, network.gradients(features, labels), strict=True):
        for place in np.ndindex(layer.shape):
            before = loss()
            layer[place] += 1e-7
            np.testing.assert_allclose((loss() - before) / 1e-7, gradient[place], atol=1e-4)
