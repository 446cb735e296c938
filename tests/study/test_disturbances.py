"""Each disturbance does what its severity says, on any axis."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import peak_widths
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from polymerid.config import load_config
from polymerid.errors import InputError
from polymerid.preprocessing import SNV
from polymerid.techniques import INFRARED
from polymerid.techniques.infrared import disturbances

AXIS = np.arange(600.0, 3600, 2)
KINDS = [getattr(disturbances, path.rpartition(".")[2]) for path in INFRARED.disturbances.values()]
HEIGHT = 0.4


def bands(axis=AXIS, sd=8, rows=12):
    """A band of HEIGHT at 1,700 cm-1, and one of half that at 2,900."""
    tall, low = (np.exp(-0.5 * ((axis - centre) / sd) ** 2) for centre in (1700, 2900))
    return np.tile(HEIGHT * (tall + low / 2), (rows, 1))


def disturb(kind, severity, spectra, axis=AXIS):
    return kind(severity, axis, random_state=0).fit_transform(spectra)


def test_the_config_has_three_severities_of_each():
    config = load_config()
    assert config["disturbances"] == list(INFRARED.disturbances)
    assert {len(config["severities"][name]) for name in INFRARED.disturbances} == {3}


@pytest.mark.parametrize("kind", KINDS)
def test_a_result_follows_from_the_seed_and_its_own_spectrum(kind):
    spectra, step = bands(), kind(wavenumbers=AXIS, random_state=0)
    first = step.fit_transform(spectra)
    assert_array_equal(spectra, bands())
    assert not np.allclose(first, spectra, atol=1e-3)
    spectra[1:] = spectra[1:, ::-1]
    assert_array_equal(clone(step).fit(spectra[::-1]).transform(spectra)[0], first[0])
    assert_allclose(step.transform(100 * bands()), 100 * first, atol=1e-2)
    assert np.isfinite(make_pipeline(step, SNV()).fit_transform(0 * spectra)).all()


@pytest.mark.parametrize(
    "axis",
    [np.arange(975.0, 1800, 0.5), np.r_[700:1900:16, 2700:3200:16], 1e7 / np.arange(2500, 1e3, -5)],
    ids=["narrow", "coarse with a gap", "uneven, near infrared"],
)
def test_any_axis_will_do(axis):
    spectra = bands(axis, sd=2000) + bands(axis)
    for kind in KINDS:
        result = kind(wavenumbers=axis, random_state=0).fit_transform(spectra)
        assert result.shape == spectra.shape
        assert np.isfinite(result).all()


def test_severity_0_leaves_spectra_on_a_rounded_axis_alone():
    axis = np.linspace(401.2, 3992.6, 1863).round(1)
    for kind in set(KINDS) - {disturbances.Field}:
        assert_allclose(disturb(kind, 0, bands(axis), axis), bands(axis), atol=0.01 * HEIGHT)


def test_heights_are_shares_of_the_tallest_band():
    def added(kind):
        return disturb(kind, 0.5, bands()) - bands()

    assert_allclose(np.ptp(added(disturbances.Baseline), axis=1), HEIGHT / 2, rtol=0.1)
    for kind in (disturbances.Fouling, disturbances.Filter, disturbances.Gases):
        assert np.median(np.abs(added(kind)).max(axis=1)) == pytest.approx(HEIGHT / 2, rel=0.1)


def test_shift_and_resolution_are_in_wavenumbers():
    peaks = AXIS[disturb(disturbances.Shift, 6, bands()).argmax(axis=1)]
    assert set(peaks) == {1694, 1706}
    [line] = disturb(disturbances.Resolution, 32, bands(sd=2, rows=1))
    width = 2 * peak_widths(line, [line.argmax()])[0][0]
    assert width == pytest.approx(np.hypot(32, 2 * 2.355), rel=0.02)


def test_scattering_swings_around_a_band_and_saturation_levels_the_bands():
    swing = (disturb(disturbances.Scattering, 1, bands()) - bands())[:, np.isin(AXIS, [1690, 1710])]
    assert (swing.prod(axis=1) < 0).all()
    assert_allclose(np.abs(swing), 0.6 * HEIGHT, rtol=0.2)  # The peak of Dawson's function.
    thin, thick = (
        disturb(disturbances.Saturation, a, bands())[:, AXIS == 2900] for a in (0.01, 10)
    )
    assert_allclose(thin, HEIGHT / 2, rtol=0.05)
    assert np.median(thick) > 0.85 * HEIGHT


def test_a_missing_axis_and_a_negative_severity_are_refused():
    with pytest.raises(InputError, match="Fouling needs `wavenumbers`"):
        disturbances.Fouling().fit(bands())
    with pytest.raises(InputError, match="0 or more, not -1"):
        disturb(disturbances.Shift, -1, bands())
