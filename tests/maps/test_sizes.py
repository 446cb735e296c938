import numpy as np
import pytest

from polymerid.maps.sizes import measure

Y, X = np.indices((80, 80)) + 0.5


def measured(level, pixel_size=(1, 1)):
    return measure(level > 0, level, (0, 0), pixel_size)


def test_a_rectangle_of_oblong_pixels():
    level = np.full((8, 9), -1.0)
    level[2:6, 1:7] = 1
    size = measure(level > 0, level, (10, 20), (5, 10))
    assert size[:6] == pytest.approx((120, 140, 24, 1200, 50, 30), rel=1e-3)
    assert np.isnan(size.fibre_length)


@pytest.mark.parametrize("angle", [0, 0.3, 0.8, 2])
def test_an_ellipse_is_measured_between_pixels(angle):
    turned = (X - 40 + 1j * (Y - 40)) * np.exp(1j * angle)
    size = measured(1 - np.hypot(turned.real / 10.3, turned.imag / 4.2))
    assert (size.length, size.width) == pytest.approx((20.6, 8.4), rel=0.02)
    assert np.isnan(size.fibre_length)


def test_a_fibre_is_measured_along_its_curve():
    half_circle = np.minimum(1.2 - np.abs(np.hypot(X - 40, Y - 40) - 30), Y - 40)
    size = measured(half_circle)
    assert size.fibre_length == pytest.approx(30 * np.pi, rel=0.02)
    assert size.length == pytest.approx(62.4, rel=0.01)


def test_a_shard_is_no_fibre_but_a_rod_of_its_length_is():
    between_ends = 30 - np.abs(Y - 40)
    shard = measured(np.minimum.reduce([between_ends, X - 10, 0.4 * (Y - 10) - (X - 10)]))
    rod = measured(np.minimum(between_ends, 3 - np.abs(X - 40)))
    assert np.isnan(shard.fibre_length)
    assert rod.fibre_length == pytest.approx(60, rel=0.03)
