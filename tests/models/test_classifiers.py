from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from polymerid.datasets.bands import render_component
from polymerid.datasets.simulated import simulate_library
from polymerid.errors import InputError
from polymerid.identification.methods import unfitted
from polymerid.identification.visibility import unseen_classes
from polymerid.models.teaching import TaughtClassifier
from polymerid.spectra import Spectra, merge_libraries
from polymerid.techniques.infrared.grid import AXIS

TAUGHT = ["PE", "PP", "PS", "PET", "PA", "PTFE", "CELLULOSE"]


def simulated(names, seed, per_class=4):
    library = simulate_library(per_class, seed, AXIS)
    return library[np.isin(library.labels, names)]


def unlabelled(rows):
    rows = np.atleast_2d(rows)
    return Spectra(AXIS, rows, np.arange(len(rows)))


def cut(spectra, low, high):
    return spectra.on_axis(AXIS[(low <= AXIS) & (high >= AXIS)])


@pytest.fixture(scope="module")
def network():
    return unfitted("network", effort=0.2).fit_library(simulated(TAUGHT, seed=0))


@pytest.fixture(scope="module", params=["network", "correlation"])
def classifier(request, network):
    return (
        network
        if request.param == "network"
        else unfitted("correlation").fit_library(network.references)
    )


@pytest.fixture(scope="module")
def particles():
    return simulated(TAUGHT, seed=1)


def test_names_new_samples_of_its_classes(classifier, particles):
    found = classifier.match(particles)
    assert (found.polymer == particles.labels).mean() > 0.9
    assert (
        classifier.references.labels[found.ranked_reference] == classifier.classes_[found.ranked]
    ).all()
    assert (np.diff(found.ranked_probability) <= 0).all()


def test_an_answer_does_not_depend_on_the_batch(classifier, particles):
    batch = particles[np.arange(700) % len(particles)]
    batch.absorbance[::3, :100] = np.nan
    together = classifier.match(batch)
    for row in (0, 1, 400, 699):
        alone = classifier.match(batch[row])
        assert alone.polymer[0] == together.polymer[row]
        assert alone.confidence[0] == pytest.approx(together.confidence[row], abs=1e-5)


def test_scale_and_offset_do_not_matter(classifier, particles):
    changed = replace(particles, absorbance=particles.absorbance * 1e-4 + 1e-3)
    expected = classifier.match(particles).confidence
    np.testing.assert_allclose(classifier.match(changed).confidence, expected, atol=1e-3)


def test_sees_through_biofilm_and_saturation(network, particles):
    plastics = particles[particles.labels != "CELLULOSE"]
    heights = plastics.absorbance / plastics.absorbance.max(axis=1, keepdims=True)
    for values in (heights + 2 * render_component("biofilm", AXIS), np.tanh(5 * heights)):
        assert (network.match(unlabelled(values)).best_match == plastics.labels).mean() > 0.9


def test_polymers_outside_the_library_are_unknown(network):
    strangers = simulated(["PC", "POM", "PMMA", "PAN", "SILICONE", "PROTEIN", "PUR"], seed=1)
    assert (network.match(strangers).polymer == "unknown").mean() >= 0.85


def test_noise_and_minerals_are_unknown(network):
    noise = np.random.default_rng(0).normal(size=(200, len(AXIS)))
    minerals = [render_component(name, AXIS) for name in ("clay", "calcium_carbonate", "water")]
    rows = np.vstack([noise, noise.cumsum(axis=1), gaussian_filter1d(noise, 3), *minerals])
    assert set(network.match(unlabelled(rows)).polymer) == {"unknown"}


@pytest.mark.parametrize(
    ("values", "flag"),
    [
        (np.zeros_like(AXIS), "no_signal"),
        (AXIS / 1000, "no_signal"),
        (np.full_like(AXIS, np.nan), "narrow_range"),
        (np.full_like(AXIS, np.inf), "narrow_range"),
        (np.where(AXIS > 1500, render_component("polyethylene", AXIS), np.nan), "narrow_range"),
    ],
)
def test_what_cannot_be_judged_is_flagged_and_unknown(classifier, values, flag):
    found = classifier.match(unlabelled(values))
    assert [name for name, raised in found.flags.items() if raised[0]] == [flag]
    assert (found.polymer[0], found.confidence[0]) == ("unknown", 0)
    assert np.isfinite(found.match_score[0])


@pytest.mark.parametrize("name", ["metal_stearate", "fatty_acid"])
def test_stearates_are_flagged_and_not_named(classifier, name):
    found = classifier.match(unlabelled(render_component(name, AXIS)))
    assert (found.polymer[0], found.flags["stearate"][0]) == ("unknown", True)


@pytest.mark.parametrize(
    ("name", "amount"), [("oxidation", 0.4), ("biofilm", 0.6), ("metal_stearate", 0.05)]
)
def test_weathered_or_lubricated_pe_is_no_stearate(network, name, amount):
    values = render_component("polyethylene", AXIS) + amount * render_component(name, AXIS)
    found = network.match(unlabelled(values))
    assert (found.polymer[0], found.flags["stearate"][0]) == ("PE", False)


def through(depth, component, stray=0.003):
    """The share of light that crosses a layer whose strongest band has this absorbance."""
    return 10 ** (-depth * render_component(component, AXIS)) + stray


def test_a_filter_is_unknown_and_a_particle_on_it_is_matched(network):
    bare = np.array([through(8, name) for name in ("alumina", "glass", "cellulose_nitrate")])
    assert set(network.match(unlabelled(-np.log10(bare))).polymer) == {"unknown"}
    covered = bare * through(1, "polypropylene", stray=1)
    assert set(network.match(unlabelled(-np.log10(covered))).best_match) == {"PP"}


def test_a_filter_of_pc_or_ptfe_is_told_from_a_particle():
    classifier = unfitted("correlation").fit_library(simulated(["PC", "PTFE", "PE"], seed=0))
    # Airy's formula, for a film of 10 micrometres and an index of 1.58.
    fringes = 1 / (1 + 0.22 * np.sin(2 * np.pi * 1.58 * 10e-4 * AXIS) ** 2)
    ptfe = "polytetrafluoroethylene"
    filters = [through(1.5, "polycarbonate") * fringes, through(8, ptfe)]
    particles = [through(1.5, "polycarbonate", stray=0.1), through(1, ptfe, stray=0.1)]
    found = classifier.match(unlabelled(-np.log10(filters + particles)))
    assert list(found.polymer) == ["unknown", "unknown", "PC", "PTFE"]
    assert list(found.flags["bare_filter"]) == [True, True, False, False]


def test_short_chains_are_not_pe(classifier):
    pe, pp, chain = (
        render_component(name, AXIS) for name in ("polyethylene", "polypropylene", "fatty_chain")
    )
    found = classifier.match(unlabelled([chain, pe, pe + 0.3 * pp]))
    assert list(found.flags["short_chain"]) == [found.best_match[0] == "PE", False, False]
    assert list(found.polymer[:2]) == ["unknown", "PE"]


def test_a_trace_among_strong_unexplained_bands_is_not_named(network):
    paint = render_component("alkyd", AXIS) + 0.2 * render_component("polystyrene", AXIS)
    assert network.match(unlabelled(paint)).polymer[0] == "unknown"


def test_names_the_classes_that_a_range_hides(classifier):
    assert unseen_classes(classifier, 600, 4000) == []
    assert unseen_classes(classifier, 1290, 3600) == ["PTFE"]


def test_a_users_narrow_library_brings_its_own_classes(particles):
    names = ["metal_stearate", "calcium_carbonate"]
    own = Spectra(AXIS, [render_component(name, AXIS) for name in names], names, names)
    library = merge_libraries(
        [simulated(["PE", "PS"], seed=0), own[0], cut(own[1], 650, 1800)], AXIS
    )
    assert list(unfitted("network", effort=0.15).fit_library(library).match(own).polymer) == names


def test_survives_the_trip_through_arrays(classifier, particles):
    copy = type(classifier).from_arrays(classifier.to_arrays())
    assert (copy.method, copy.threshold) == (classifier.method, classifier.threshold)
    assert (copy.match(particles).confidence == classifier.match(particles).confidence).all()


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("absorbance", lambda array: array[:, 1:]),
        ("labels", lambda array: array[1:]),
        ("layers", lambda array: array + 1),
        ("layers", lambda array: array - 1),
        ("layer_1", lambda array: array * np.nan),
    ],
)
def test_damaged_arrays_are_refused(network, name, damage):
    arrays = network.to_arrays()
    with pytest.raises(InputError):
        type(network).from_arrays(arrays | {name: damage(arrays[name])})


def test_unusable_libraries_are_refused(particles):
    with pytest.raises(InputError, match="two classes"):
        unfitted("network").fit_library(particles[particles.labels == "PE"])
    with pytest.raises(InputError, match="fingerprint"):
        unfitted("network").fit_library(cut(particles, 2000, 3600))


def test_a_model_at_the_bench_is_a_scikit_learn_classifier(classifier, particles):
    assert is_classifier(classifier)
    assert list(classifier.predict(particles.absorbance)) == list(
        classifier.match(particles).best_match
    )
    assert classifier.n_features_in_ == len(AXIS)
    assert clone(classifier).get_params()["threshold"] == classifier.threshold
    with pytest.raises(NotFittedError):
        clone(classifier).match(particles)


def test_a_taught_classifier_keeps_its_base_when_cloned_and_fitted(network, particles):
    examples = simulated(["PMMA", "PVC"], seed=3)
    taught = TaughtClassifier.on(network).set_params(wavenumbers=AXIS)
    assert cross_val_score(taught, examples.absorbance, examples.labels, cv=2).min() > 0.7
    taught.fit(examples.absorbance, examples.labels)
    assert set(taught.classes_) == {*TAUGHT, "PMMA", "PVC"}
    assert taught.score(particles.absorbance, particles.labels) > 0.9


def test_class_numbers_keep_their_names_in_cross_validation(particles):
    names, codes = np.unique(particles.labels, return_inverse=True)
    classifier = unfitted("correlation").set_params(wavenumbers=AXIS, class_names=names[::-1])
    assert cross_val_score(classifier, particles.absorbance, codes.max() - codes, cv=2).min() > 0.9
    classifier.fit(particles.absorbance, codes.max() - codes)
    assert list(classifier.match(particles).best_match) == list(particles.labels)


def test_spectra_of_another_technique_are_refused(classifier, particles):
    with pytest.raises(InputError, match="for infrared spectra, not for raman"):
        classifier.match(replace(particles, technique="raman"))
