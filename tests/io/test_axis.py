import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import quad

from polymerid.axis import common_axis, resample
from polymerid.errors import InputError
from polymerid.spectra import Spectra, concatenate

FINE = np.linspace(400, 1000, 623)
NOISE = np.random.default_rng(0).normal(size=(130, len(FINE)))


def test_a_finer_axis_is_interpolated():
    target = np.arange(400, 1000, 0.37)
    assert_allclose(resample(FINE, NOISE[0], target), np.interp(target, FINE, NOISE[0]), atol=1e-9)


def test_a_coarser_axis_gets_the_mean_over_each_step():
    target = np.arange(500, 600, 6.0)

    def mean(centre):
        corners = FINE[abs(FINE - centre) < 3]
        return quad(np.interp, centre - 3, centre + 3, (FINE, NOISE[0]), points=corners)[0] / 6

    assert_allclose(resample(FINE, NOISE[0], target), list(map(mean, target)), atol=1e-9)


def test_nothing_is_invented_beyond_the_ends_or_in_a_gap():
    source = FINE[(FINE < 600) | (FINE > 700)]
    target = np.arange(300, 1100, 4.0)
    measured = (target >= 400) & (target <= 1000) & ((target < 600) | (target > 700))
    assert_allclose(resample(source, 2 * source, target), np.where(measured, 2 * target, np.nan))


def test_a_gap_in_the_target_is_not_averaged_over():
    target = np.r_[500:560:4.0, 800:860:4.0]
    values = np.where((FINE > 570) & (FINE < 790), 100.0, 1.0)
    assert_allclose(resample(FINE, values, target), 1)


def test_missing_ends_equal_a_shorter_axis():
    padded = NOISE[0].copy()
    padded[:50] = padded[-33:] = np.nan
    target = np.arange(400, 1000, 6.0)
    shorter = resample(FINE[50:-33], NOISE[0, 50:-33], target)
    assert_allclose(resample(FINE, padded, target), shorter)


def test_a_row_does_not_depend_on_its_batch():
    batch, target = NOISE.astype(np.float32), np.arange(400, 1000, 4.0)
    batch[100, :40] = np.nan
    together = resample(FINE, batch, target)
    assert together.dtype == np.float32
    for row in (0, 100, 101, 129):
        assert_array_equal(together[row], resample(FINE, batch[row], target))


def test_the_common_axis_keeps_the_usual_one_and_covers_the_others():
    usual, other = np.arange(600.0, 3001, 2), np.arange(400.5, 4000, 0.5)
    assert_array_equal(common_axis([usual, other], [5, 1]), np.arange(402.0, 4000, 2))


def test_spectra_are_selected_and_put_together():
    first = Spectra(FINE, NOISE[:3], ["a", "b", "c"], labels=["PE", "PP", "PE"], groups=[1, 1, 2])
    both = concatenate([first[first.labels == "PE"], Spectra(FINE[100:], NOISE[3:4, 100:], ["d"])])
    assert [list(field) for field in (both.ids, both.labels, both.groups)] == [
        ["a", "c", "d"],
        ["PE", "PE", ""],
        ["1", "2", "d"],
    ]
    assert_array_equal(both.absorbance[2], np.where(FINE[100] > FINE, np.nan, NOISE[3]))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((FINE[::-1], NOISE[:1], ["a"]), "ascending"),
        ((FINE, NOISE[:1, 1:], ["a"]), "shape"),
        ((FINE, NOISE[:2], ["a"]), "1 ids for 2 spectra"),
    ],
)
def test_spectra_are_checked(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Spectra(*arguments)
