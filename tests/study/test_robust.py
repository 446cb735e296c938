import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.utils.estimator_checks import check_estimator

from polymerid.datasets.simulated import simulate_library
from polymerid.errors import InputError
from polymerid.models import robust, robust_views
from polymerid.study.api import run_study
from polymerid.study.robust import RobustClassifier

DISTINCT = ["PE", "PP", "PS", "PET", "PA", "PC", "PMMA", "CELLULOSE"]


def simulated(seed, wavenumbers=None):
    library = simulate_library(8, seed, wavenumbers)
    rows = np.isin(library.labels, DISTINCT)
    return library.wavenumbers, library.absorbance[rows], library.labels[rows]


AXIS, TRAIN, LABELS = simulated(1)
_, TEST, TRUTH = simulated(2)
NOISES = {
    "uniform": lambda rng, shape: rng.uniform(-0.1, 0.1, shape),
    "gaussian": lambda rng, shape: rng.normal(0, 0.1 / np.sqrt(3), shape),
}


def noisy(spectra, kind="uniform", seed=0):
    return spectra + NOISES[kind](np.random.default_rng(seed), spectra.shape)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_keeps_scikit_learns_contract():
    check_estimator(RobustClassifier())


@pytest.mark.parametrize("kind", NOISES)
@pytest.mark.parametrize("noisy_training", [True, False])
def test_classifies_through_heavy_noise(kind, noisy_training):
    model = RobustClassifier(AXIS).fit(noisy(TRAIN, kind) if noisy_training else TRAIN, LABELS)
    assert model.score(noisy(TEST, kind, seed=1), TRUTH) >= 0.95


@pytest.mark.parametrize(
    "axis",
    [np.arange(650, 4000, 0.5), np.arange(900, 3600, 16.0), np.geomspace(600, 3800, 900)],
    ids=["fine", "coarse", "uneven"],
)
def test_works_on_other_axes(axis):
    _, train, labels = simulated(1, axis)
    _, test, truth = simulated(2, axis)
    assert RobustClassifier(axis).fit(train, labels).score(test, truth) >= 0.95


def test_views_ignore_units_and_a_curved_baseline():
    views = robust_views.Views()
    views.fit_transform(TRAIN, AXIS)
    drifted = 1000 * (TEST + 0.3 - 0.2 * (AXIS / 4000) + 0.1 * (AXIS / 4000) ** 2)
    for plain, moved in zip(views.transform(TEST), views.transform(drifted), strict=True):
        assert (plain * moved).sum(axis=1).min() > 0.999


def test_a_prediction_depends_on_no_other_spectrum(monkeypatch):
    model = RobustClassifier(AXIS).fit(noisy(TRAIN), LABELS)
    mixed = np.vstack([TEST[::4], noisy(TEST[1::4]), noisy(TEST[2::4] / 20, "gaussian")])
    alone = [model.predict(spectrum[None])[0] for spectrum in mixed]
    monkeypatch.setattr(robust, "PREDICTION_BATCH", 20)
    assert model.predict(mixed).tolist() == alone


def test_leaves_its_input_unchanged():
    spectra = noisy(TRAIN)
    RobustClassifier(AXIS).fit(spectra, LABELS).predict(spectra)
    assert np.array_equal(spectra, noisy(TRAIN))


def test_a_masked_stretch_is_left_out():
    masked = (AXIS >= 2200) & (AXIS <= 2420)
    model = RobustClassifier(AXIS).fit(np.where(masked, 0, TRAIN + 0.5), LABELS)
    assert np.array_equal(model.predict(np.where(masked, 9, TEST)), model.predict(TEST))


@pytest.mark.filterwarnings("error")
def test_flat_and_duplicate_spectra_do_no_harm():
    flat = np.full((2, len(AXIS)), [[0], [0.3]])
    train, labels = np.vstack([TRAIN, TRAIN[:5], flat]), [*LABELS, *LABELS[:5], "PE", "PP"]
    predicted = RobustClassifier(AXIS).fit(train, labels).predict(np.vstack([flat, TEST]))
    assert np.mean(predicted[2:] == TRUTH) >= 0.95
    assert RobustClassifier(AXIS).fit(flat * 0, ["PE", "PE"]).predict(TEST[:1]) == ["PE"]


def test_shuffled_labels_score_no_better_than_chance():
    shuffled = np.random.default_rng(0).permutation(LABELS)
    assert RobustClassifier(AXIS).fit(TRAIN, shuffled).score(TEST, TRUTH) < 0.3


def test_replicates_do_not_vouch_for_a_wrong_label():
    source = np.flatnonzero(TRUTH == "PC")[0]
    replicates = TEST[source] + np.random.default_rng(0).normal(0, 1e-4, (2, len(AXIS)))
    train, labels = np.vstack([TRAIN, replicates]), [*LABELS, "PE", "PE"]
    groups = [*range(len(TRAIN)), -1, -1]
    grouped = RobustClassifier(AXIS).fit(train, labels, groups)
    assert np.flatnonzero(grouped.suspects_).tolist() == [len(TRAIN), len(TRAIN) + 1]
    assert not RobustClassifier(AXIS).fit(train, labels).suspects_[-2:].any()


def test_closed_forms_equal_refitting_with_scikit_learn():
    kernel = np.exp(-np.sqrt((1 - np.corrcoef(TRAIN)).clip(0)))
    targets = (LABELS[:, None] == np.unique(LABELS)).astype(float)
    samples = np.minimum(np.arange(len(TRAIN)), np.arange(len(TRAIN)) // 3 + 20)
    precision = robust._inverse(kernel + robust.RIDGE * np.eye(len(kernel)))
    weights = precision @ targets
    ridge = KernelRidge(alpha=robust.RIDGE, kernel="precomputed")

    residuals, _ = robust._leave_sample_out(precision, weights, samples)
    for sample in np.unique(samples):
        kept = samples != sample
        fitted = ridge.fit(kernel[kept][:, kept], targets[kept]).predict(kernel[~kept][:, kept])
        np.testing.assert_allclose(residuals[~kept], targets[~kept] - fitted, atol=1e-9)

    rows = np.array([3, 40])
    trust = np.ones(len(kernel))
    trust[rows] = robust.RIDGE / (robust.RIDGE + robust.SUSPECT_RIDGE)
    expected = ridge.fit(kernel, targets, sample_weight=trust).dual_coef_
    np.testing.assert_allclose(
        robust._with_more_ridge(precision, weights, rows), expected, atol=1e-8
    )


def test_estimates_gaussian_noise_under_the_bands():
    estimates = robust_views.noise_sd(noisy(TRAIN, "gaussian"))
    assert np.median(estimates) == pytest.approx(0.1 / np.sqrt(3), rel=0.03)


def test_refuses_a_wrong_axis_or_groups():
    for axis in (AXIS[::-1], AXIS[1:]):
        with pytest.raises(InputError, match="1863 ascending wavenumbers"):
            RobustClassifier(axis).fit(TRAIN, LABELS)
    with pytest.raises(InputError, match="each of 64 spectra"):
        RobustClassifier(AXIS).fit(TRAIN, LABELS, groups=[1, 2])


@pytest.mark.usefixtures("data_dir")
@pytest.mark.parametrize("library", ["primpke2018", "fastex"])
def test_beats_the_published_method_on_real_spectra(library):
    settings = {"transforms": ["sg"], "noise_levels": [0, 500], "resampling": {"repeats": 2}}
    table = run_study(library, models=["robust", "pca_forest"], seed=1000, **settings)["kappa"]
    kappa = table.pivot(index="noise", columns="model", values="kappa")
    assert (kappa["robust"] > kappa["pca_forest"]).all()
    assert kappa["robust"].min() > 0.86


def test_committees_for_neighbourhoods_do_as_well_as_one(monkeypatch):
    whole = RobustClassifier(AXIS).fit(TRAIN, LABELS)
    monkeypatch.setattr(robust, "COMMITTEE_SPECTRA", 32)
    shared = RobustClassifier(AXIS).fit(TRAIN, LABELS)
    assert len(shared.centres_) == 4
    assert shared.score(TEST, TRUTH) >= whole.score(TEST, TRUTH) - 0.05
