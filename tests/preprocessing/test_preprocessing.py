import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pybaselines import Baseline
from scipy import signal, stats
from sklearn import decomposition, preprocessing
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from polymerid import preprocessing as steps
from polymerid.errors import InputError

AXIS = np.arange(2000.0, 2600, 2)
SPECTRA = np.random.default_rng(0).normal(size=(12, len(AXIS))).cumsum(axis=1)
DETERMINISTIC = [
    steps.WavenumberScaling(),
    steps.SNV(),
    steps.VectorScaling(),
    steps.MinMaxScaling(),
    steps.SignedRoot(),
    steps.SavitzkyGolay(derivative=1),
    steps.GaussianSmoother(),
    steps.LaggedDifference(order=2),
    steps.EMSC(),
    steps.BaselineCorrection("asls"),
    steps.RangeMask(wavenumbers=AXIS),
    steps.RangeSelection([(2100, 2300)], AXIS),
    steps.PCA(),
]


@pytest.mark.parametrize("step", DETERMINISTIC, ids=lambda step: type(step).__name__)
def test_contract(step):
    """Input is left alone, a row ignores its batch, a flat row stays finite, NaN is refused."""
    spectra = np.vstack([SPECTRA, np.full(len(AXIS), 0.1)])
    spectra.flags.writeable = False
    pipeline = make_pipeline(clone(step))
    together = pipeline.fit_transform(spectra)
    assert np.isfinite(together).all()
    assert_allclose(pipeline.transform(spectra[3:4]), together[3:4], atol=1e-9)
    with pytest.raises(ValueError, match="NaN"):
        pipeline.transform(spectra * np.nan)
    with pytest.raises(ValueError, match="features"):
        pipeline.transform(spectra[:, 1:])


@pytest.mark.parametrize("step", [steps.WavenumberScaling(), steps.SNV(), steps.PCA()], ids=str)
def test_scikit_learns_estimator_checks(step):
    check_estimator(step, on_skip=None)


@pytest.mark.parametrize(("window", "derivative"), [(11, 0), (11, 1), (11, 2), (51, 2)])
def test_savitzky_golay_equals_scipys(window, derivative):
    step, half = steps.SavitzkyGolay(window, 3, derivative, AXIS), window // 2
    expected = signal.savgol_filter(SPECTRA, window, 3, derivative)[:, half:-half]
    assert_allclose(step.fit_transform(SPECTRA), expected, atol=1e-9)
    assert_array_equal(step.wavenumbers_out_, AXIS[half:-half])


def test_widths_in_wavenumbers_follow_the_axis():
    for spacing, points in [(2, 11), (1, 23), (16, 5)]:
        axis = np.arange(len(AXIS)) * spacing
        assert len(steps.SavitzkyGolay("22 cm-1", wavenumbers=axis).fit(SPECTRA).weights_) == points
    assert steps.LaggedDifference("30 cm-1", wavenumbers=AXIS).fit(SPECTRA).lag_points_ == 15


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (steps.SavitzkyGolay(10), "odd window"),
        (steps.SavitzkyGolay(999), "needs 999 points"),
        (steps.SavitzkyGolay("20 cm-1"), "needs `wavenumbers`"),
        (steps.RangeMask(wavenumbers=AXIS[::-1]), "ascending"),
        (steps.RangeSelection([(1, 2)], AXIS), "No point lies"),
        (steps.BaselineCorrection("magic"), "no method 'magic'"),
    ],
)
def test_bad_settings_name_their_cause(step, cause):
    with pytest.raises(InputError, match=cause):
        step.fit_transform(SPECTRA)


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (steps.WavenumberScaling(), stats.zscore(SPECTRA, axis=0, ddof=1)),
        (steps.SNV(), stats.zscore(SPECTRA, axis=1, ddof=1)),
        (steps.VectorScaling(), preprocessing.normalize(SPECTRA)),
        (steps.SignedRoot(), np.sign(SPECTRA) * np.abs(SPECTRA) ** 0.5),
        (steps.MinMaxScaling(), preprocessing.minmax_scale(SPECTRA, axis=1)),
        (steps.LaggedDifference(1, 2), np.diff(SPECTRA, 2)),
        (steps.BaselineCorrection("asls"), [row - Baseline().asls(row)[0] for row in SPECTRA]),
    ],
)
def test_equals_independent_answer(step, expected):
    assert_allclose(step.fit_transform(SPECTRA), expected, atol=1e-9)


def test_emsc_undoes_scale_and_a_curved_baseline():
    distorted = 3 * SPECTRA[0] + 1e-5 * (AXIS - 2100) ** 2 + 4
    corrected = steps.EMSC(2, AXIS).fit(SPECTRA[:1]).transform([distorted])
    assert_allclose(corrected[0], SPECTRA[0], atol=1e-8)


@pytest.mark.parametrize(("rows", "points"), [(40, 300), (300, 40), (1010, 1000)])
def test_pca_equals_scikit_learns_for_each_shape(rows, points):
    spectra = np.random.default_rng(1).normal(size=(rows, points)).cumsum(axis=1)
    ours, theirs = steps.PCA(0.99).fit(spectra), decomposition.PCA(0.99).fit(spectra)
    assert ours.n_components_ == theirs.n_components_
    assert_allclose(ours.explained_variance_, theirs.explained_variance_)
    assert_allclose(ours.transform(spectra), theirs.transform(spectra), atol=1e-6)
    assert_allclose(ours.fit_transform(spectra), theirs.transform(spectra), atol=1e-6)


def test_the_mask_goes_by_wavenumber_after_filters():
    chain = steps.Chain([steps.SavitzkyGolay(), steps.LaggedDifference(), steps.RangeMask()], AXIS)
    result = chain.fit_transform(SPECTRA)
    masked = chain.wavenumbers_out_[(result == 0).all(axis=0)]
    assert chain.wavenumbers_out_[0] == 2025  # Midway between 2010 and 2040.
    assert_array_equal(masked, np.arange(2201, 2420, 2))


def test_a_chain_follows_the_axis_through_other_libraries_steps():
    chain = steps.Chain([preprocessing.RobustScaler(), SelectKBest(k=5)], AXIS)
    chain.fit(SPECTRA, np.arange(12) % 2)
    assert_array_equal(chain.wavenumbers_out_, AXIS[chain.steps_[1].get_support()])
    with pytest.raises(InputError, match="no longer a spectrum"):
        steps.Chain([decomposition.PCA(3), steps.RangeMask()], AXIS).fit(SPECTRA)


def test_noise_has_the_stated_distribution():
    clean = np.tile(np.linspace(0, 2, 500), (20, 1))
    jitter = (steps.Jitter(0.1, 0).fit_transform(clean) - clean).ravel()
    gaussian = (steps.GaussianNoise(50, 0).fit_transform(clean) - clean).ravel()
    assert stats.kstest(jitter, stats.uniform(-0.1, 0.2).cdf).pvalue > 0.01
    assert stats.kstest(gaussian, stats.norm(0, 2 / 50).cdf).pvalue > 0.01
    drift = steps.BaselineDrift(0.1, 0).fit_transform(clean) - clean
    assert_allclose(np.diff(drift, 3), 0, atol=1e-12)
    assert 0.1 < np.abs(drift).max() <= 0.3


def test_a_filter_that_rounding_would_ruin_is_refused():
    with pytest.raises(InputError, match="needs a degree under 8"):
        steps.SavitzkyGolay(299, 8).fit(SPECTRA)


def test_grid_search_reaches_the_settings_of_a_chain(small_library):
    ranges = [[(2000, 2100)], [(600, 1800)]]  # Nothing absorbs in the first.
    parts = [steps.SavitzkyGolay(), steps.RangeSelection(ranges[0]), steps.SNV()]
    chain = steps.Chain(parts, small_library.wavenumbers)
    search = GridSearchCV(
        make_pipeline(chain, KNeighborsClassifier(1)),
        {"chain__rangeselection__ranges": ranges, "chain__savitzkygolay__window": [5]},
        cv=2,
    ).fit(small_library.absorbance, small_library.labels)
    smoother, selection, _ = search.best_estimator_[0].steps_
    assert (len(smoother.weights_), selection.ranges) == (5, ranges[1])
    assert chain.get_params()["savitzkygolay__window"] == 11
