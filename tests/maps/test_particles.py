from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from polymerid.classes import PLASTICS
from polymerid.io.cube import Cube
from polymerid.maps.background import match
from polymerid.maps.found import GAP
from polymerid.maps.particles import find_particles
from polymerid.maps.simulation import FILTERS, Scene, simulate_filter

SCENE = Scene((64, 64), 300, particles=14, lengths=(5, 14), absorbance=(0.3, 2), tile=24)
AXIS = np.linspace(1250, 3600, 300)


@pytest.fixture
def find(small_model):
    def find(wavenumbers, absorbance):
        found = find_particles(Cube.of(wavenumbers, absorbance), small_model.classifier)
        return found, match(small_model.classifier, found.wavenumbers, found.spectra).polymer

    return find


@pytest.fixture
def lay(small_library):
    """A map with a particle for each polymer given, of that thickness in each pixel."""

    def lay(blur=0.6, **thickness):
        absorbance = 0
        for polymer, image in thickness.items():
            (spectrum,) = small_library[small_library.labels == polymer][0].on_axis(AXIS).absorbance
            absorbance = absorbance + image[..., None] * spectrum / spectrum.max()
        light = ndimage.gaussian_filter(0.01 + 0.99 * 10**-absorbance, blur, axes=(0, 1))
        return -np.log10(light + np.random.default_rng(0).normal(0, 0.001, light.shape))

    return lay


def box(rows, columns, shape=(32, 32)):
    image = np.zeros(shape)
    image[slice(*rows), slice(*columns)] = 1
    return image


@pytest.mark.parametrize(
    "changes", [{}, {"filter": "polycarbonate"}, {"particles": 60, "touching": 0.7}], ids=str
)
def test_particles_are_found_named_and_measured(small_library, find, changes):
    simulated = simulate_filter(small_library, replace(SCENE, **changes), seed=3)
    found, names = find(*simulated[:2])
    pairs, truth = simulated.pair_with(found.labels), simulated.particles
    is_right = (pairs >= 0) & (names[pairs] == truth["polymer"])
    assert is_right.mean() > 0.9
    assert len(names) <= len(truth)
    truth, sizes = truth[is_right], found.sizes.iloc[pairs[is_right]]
    assert np.median(np.abs(sizes["length"].to_numpy() / truth["length"] - 1)) < 0.05
    assert np.median(np.abs(sizes[["x", "y"]].to_numpy() - truth[["x", "y"]])) < 0.3


@pytest.mark.parametrize("kind", FILTERS)
def test_an_empty_filter_has_no_particle(small_library, find, kind):
    scene = replace(SCENE, shape=(40, 40), particles=0, filter=kind, drift=0.06, tile=16)
    axis, absorbance, *_ = simulate_filter(small_library, scene)
    absorbance[5::9, 3::11] += np.random.default_rng(0).normal(0, 0.2, (4, 4, 300))  # Dead pixels.
    assert not len(find(axis, absorbance)[1])


@pytest.mark.parametrize("kind", ["alumina", "polycarbonate"])
def test_a_sliver_of_another_tile_is_no_particle(small_library, find, kind):
    scene = replace(
        SCENE, shape=(30, 36), particles=0, filter=kind, tile=32, noise=0.001, drift=0.1
    )
    for seed in range(3):
        assert not len(find(*simulate_filter(small_library, scene, seed)[:2])[1])


def test_touching_polymers_are_split(lay, find):
    found, names = find(AXIS, lay(PE=box((8, 20), (4, 14)), PP=0.5 * box((10, 18), (14, 26))))
    assert dict(zip(names, found.sizes["pixels"], strict=True)) == pytest.approx(
        {"PE": 120, "PP": 96}, abs=6
    )


@pytest.mark.parametrize("radius", [10, 19, 40])
def test_a_thick_particle_is_one_even_if_it_fills_the_field(lay, find, radius):
    dome = (1 - (np.hypot(*(np.indices((32, 32)) - 15.5)) / radius) ** 2).clip(0)
    found, names = find(AXIS, lay(PET=6 * dome**0.5))
    assert len(names) == 1
    assert found.sizes["pixels"][0] == pytest.approx((dome > 0).sum(), rel=0.08)
    assert found.sizes["at_edge"][0] == (radius > 16)


def test_a_middle_that_lets_no_light_through_is_no_hole(lay, find):
    dome = (1 - (np.hypot(*(np.indices((32, 32)) - 15.5)) / 12) ** 2).clip(0)
    absorbance = (lay(PET=3 * dome) + 3 * dome[..., None]).clip(None, 2)
    found, names = find(AXIS, absorbance)
    assert list(names) == ["PET"]
    assert (found.labels[dome > 0.2] == 1).all()
    assert not found.sizes["at_edge"][0]


def test_crossing_fibres_of_two_polymers_stay_whole(lay, find):
    found, names = find(AXIS, lay(PET=0.3 * box((15, 16), (3, 29)), PE=box((4, 28), (15, 17))))
    lengths = dict(zip(names, found.sizes["fibre_length"], strict=True))
    assert len(names) == 2
    assert lengths == pytest.approx({"PET": 26, "PE": 24}, rel=0.05)


def test_gaps_neither_move_nor_split_a_particle(lay, find):
    absorbance = lay(PS=box((10, 22), (8, 20)))
    whole = find(AXIS, absorbance)[0].sizes
    absorbance[0], absorbance[15], absorbance[12, 12] = np.nan, 0, np.nan
    absorbance[18, 10:14, 40:44] = np.inf
    absorbance[..., 100:104] = np.nan
    found, names = find(AXIS, absorbance)
    assert list(names) == ["PS"]
    assert (found.labels[0] == GAP).all()
    columns = ["x", "y", "pixels", "length"]
    assert found.sizes[columns].to_numpy() == pytest.approx(whole[columns].to_numpy(), rel=0.02)


def test_a_particle_that_hides_the_filter_does_not_get_its_bands_upside_down(lay, find):
    covered = box((10, 20), (10, 20))
    found, names = find(AXIS, lay(PE=covered, CELLULOSE=0.8 * (1 - covered)))
    assert (list(names), found.filter_polymer) == (["PE"], "CELLULOSE")
    assert found.spectra.min() > -0.2  # The filter's bands here are twice that.


def test_noise_in_saturated_bands_does_not_break_up_a_particle(lay, find):
    dome = (1 - (np.hypot(*(np.indices((32, 32)) - 15.5)) / 13) ** 2).clip(0) ** 0.5
    light = 10 ** -(lay(PP=4 * dome) + dome[..., None])
    light += np.random.default_rng(1).normal(0, 0.02, light.shape)
    found, names = find(AXIS, -np.log10(light.clip(1e-4)))
    assert list(names) == ["PP"]
    assert found.sizes["pixels"][0] == pytest.approx((dome > 0).sum(), rel=0.08)


def test_another_polymer_within_a_thick_particle_stays_apart(lay, find):
    inner = box((13, 19), (13, 19))
    _, names = find(AXIS, lay(PE=2 * (box((4, 28), (4, 28)) - inner), PET=2 * inner))
    assert sorted(names) == ["PE", "PET"]


def test_fringes_that_shift_across_the_filter_are_no_particle(lay, find):
    y, x = np.indices((32, 32))[..., None]
    fringes = 0.3 + 0.03 * np.sin(AXIS / (25 + x / 30 + y / 45))
    assert list(find(AXIS, lay(PE=box((5, 9), (5, 9))) + fringes)[1]) == ["PE"]


def disc(row, column, radius, shape=(56, 56)):
    y, x = np.indices(shape)
    return 1.0 * (np.hypot(y - row, x - column) <= radius)


THREE = {"PE": disc(18, 20, 4), "PS": disc(34, 18, 4), "PET": disc(30, 36, 4)}


def plastics_among(found, names):
    """Each plastic's name, with the pixels of its outline."""
    sized = zip(names, found.sizes["pixels"], strict=True)
    return sorted((name, pixels) for name, pixels in sized if name in PLASTICS)


def the_three():
    return [(name, pytest.approx(THREE[name].sum(), rel=0.15)) for name in sorted(THREE)]


def test_plastics_on_stronger_residue_are_named_against_it(lay, find):
    thin = {name: 0.4 * image for name, image in THREE.items()}
    found, names = find(AXIS, lay(**thin, CELLULOSE=box((8, 44), (9, 46), (56, 56))))
    assert plastics_among(found, names) == the_three()
    assert "CELLULOSE" in names


@pytest.mark.parametrize("polymer", ["CELLULOSE", "PP"])
def test_neither_a_round_filter_nor_its_ring_is_counted(lay, find, polymer):
    inside = disc(27.5, 27.5, 25)
    found, names = find(
        AXIS, lay(**THREE, **{polymer: 2 * (1 - inside) if polymer == "PP" else inside})
    )
    assert len(names) == 3
    assert plastics_among(found, names) == the_three()
    assert (found.labels != GAP).sum() == pytest.approx(inside.sum(), rel=0.05)


@pytest.mark.parametrize("residue", [0, 0.6])
@pytest.mark.parametrize("absorbance", [1.5, 30])
def test_a_particle_without_bands_is_unknown(lay, find, absorbance, residue):
    soot = disc(24, 26, 4)
    ground = lay(CELLULOSE=residue * box((8, 40), (9, 42), (56, 56)))
    light = 10**-ground * ndimage.gaussian_filter(10 ** (-absorbance * soot), 0.6)[..., None]
    light += np.random.default_rng(1).normal(0, 0.002, light.shape)
    found, names = find(AXIS, -np.log10(light.clip(1e-4)))
    assert sorted(names) == ["CELLULOSE"] * bool(residue) + ["unknown"]
    assert found.sizes["pixels"][found.labels[24, 26] - 1] == pytest.approx(soot.sum(), rel=0.15)


@pytest.mark.parametrize("line", [np.s_[18], np.s_[:, 19]], ids=["row", "column"])
def test_a_noisy_line_splits_nothing(lay, find, line):
    absorbance = lay(**THREE)
    absorbance[line] = np.random.default_rng(1).normal(0, 0.02, absorbance[line].shape)
    found, names = find(AXIS, absorbance)
    assert len(names) == 3
    assert plastics_among(found, names) == the_three()


def test_a_noisy_tile_is_no_particle(lay, find):
    absorbance = lay(**THREE)
    absorbance[:16, 32:] += np.random.default_rng(1).normal(0, 0.001, (16, 24, len(AXIS)))
    assert sorted(find(AXIS, absorbance)[1]) == sorted(THREE)


@pytest.mark.parametrize("degrees", [90, 50])
def test_crossing_fibres_of_one_polymer_are_two(lay, find, degrees):
    y, x = np.indices((56, 56)) - 27.5
    turned = [(x + 1j * y) * np.exp(1j * np.radians(angle)) for angle in (10, 10 + degrees)]
    rods = sum((abs(each.real) < 22) & (abs(each.imag) < 1.5) for each in turned)
    found, names = find(AXIS, lay(PP=0.7 * rods))
    assert list(names) == ["PP", "PP"]
    assert found.sizes["fibre_length"].to_numpy() == pytest.approx(44, rel=0.08)


def test_most_plastics_on_filters_with_mixed_troubles_are_named(small_library, find):
    plastics = small_library[np.isin(small_library.labels, list(PLASTICS))]
    scene, is_right, reported = replace(SCENE, shape=(96, 96), particles=25), [], 0
    for seed in range(3):
        simulated = simulate_filter(plastics, scene.dirtied(seed), seed)
        found, names = find(*simulated[:2])
        pairs, truth = simulated.pair_with(found.labels), simulated.particles["polymer"]
        is_right += list(((pairs >= 0) & (names[pairs] == truth))[truth.isin(PLASTICS)])
        reported += np.isin(names, list(PLASTICS)).sum()
    assert np.mean(is_right) > 0.85
    assert sum(is_right) > 0.95 * reported
