import numpy as np
import pandas as pd
import pytest
from scipy.signal import peak_widths

from polymerid.datasets.band_table import INFRARED_BANDS
from polymerid.datasets.bands import band_shapes, components, render_component
from polymerid.datasets.libraries import load_library
from polymerid.datasets.simulated import CLASSES, simulate_library
from polymerid.errors import InputError

LIBRARY = simulate_library()


def best_correlated(spectra, library=LIBRARY):
    correlations = np.corrcoef(spectra, library.absorbance)[: len(spectra), len(spectra) :]
    return library.labels[correlations.argmax(axis=1)]


def test_covers_the_common_polymers_and_says_that_it_is_simulated():
    common = {"PE", "PP", "PS", "PET", "PA", "PC", "PUR", "PVC", "PMMA", "CELLULOSE", "PROTEIN"}
    assert common <= set(CLASSES)
    assert pd.Series(LIBRARY.labels).value_counts().to_dict() == dict.fromkeys(CLASSES, 10)
    assert LIBRARY.absorbance.shape == (len(set(LIBRARY.ids)), 1863)
    assert all(name.startswith("simulated") for name in [*LIBRARY.ids, *LIBRARY.substances])
    assert np.median(LIBRARY.absorbance.max(axis=1)) == pytest.approx(0.22, abs=0.04)


def test_the_seed_decides_the_samples():
    assert np.array_equal(simulate_library().absorbance, LIBRARY.absorbance)
    assert not np.allclose(simulate_library(seed=1).absorbance, LIBRARY.absorbance, atol=0.01)


def test_another_axis_shows_the_same_samples():
    coarse = simulate_library(wavenumbers=LIBRARY.wavenumbers[200:1500:7])
    np.testing.assert_allclose(coarse.absorbance, LIBRARY.absorbance[:, 200:1500:7], atol=0.002)


def test_a_class_may_have_fewer_spectra_than_materials():
    assert simulate_library(per_class=1).labels.tolist() == list(CLASSES)


def test_is_neither_trivial_nor_noise():
    other = simulate_library(seed=1)
    assert 0.8 < np.mean(best_correlated(other.absorbance) == other.labels) < 0.99


@pytest.mark.parametrize(
    ("label", "low", "high", "peak"),
    [
        ("PE", 2800, 2880, 2848),
        ("PP", 1300, 1400, 1376),
        ("PS", 650, 800, 696),
        ("PET", 1650, 1850, 1713),
        ("PA", 1590, 1700, 1634),
        ("PC", 1650, 1850, 1769),
        ("PVC", 550, 720, 610),
        ("PAN", 2100, 2300, 2242),
    ],
)
def test_marker_bands_stand_where_they_are_known(label, low, high, peak):
    inside = (LIBRARY.wavenumbers > low) & (LIBRARY.wavenumbers < high)
    mean = LIBRARY.absorbance[LIBRARY.labels == label].mean(axis=0)
    assert LIBRARY.wavenumbers[inside][mean[inside].argmax()] == pytest.approx(peak, abs=4)


@pytest.mark.parametrize("width", [6.0, 40.0, 300.0])
def test_a_bands_width_is_its_full_width_at_half_height(width):
    axis = np.arange(0, 8000, 0.1)
    (shape,) = band_shapes(np.array([4000.0]), np.array([width]), axis)
    assert shape.max() == pytest.approx(1)
    assert peak_widths(shape, [shape.argmax()])[0][0] * 0.1 == pytest.approx(width, rel=0.01)


@pytest.mark.parametrize("component", components())
def test_every_component_is_on_one_scale(component):
    positions, widths, strengths = INFRARED_BANDS.bands_of(component)
    assert np.all((positions > 400) & (positions < 4000) & (widths > 0) & (strengths > 0))
    assert 0.9 < render_component(component, np.arange(400, 4000)).max() < 1.6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"per_class": 0}, "at least 1"),
        ({"seed": -1}, "0 or more"),
        ({"wavenumbers": [1000, 900]}, "ascending"),
        ({"wavenumbers": [1000, np.nan]}, "finite"),
    ],
)
def test_refuses_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        simulate_library(**arguments)


def test_an_unknown_component_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"'rust'.*biofilm"):
        render_component("rust", LIBRARY.wavenumbers)


@pytest.mark.usefixtures("data_dir")
def test_real_synthetic_polymers_correlate_best_with_their_own_class():
    real = load_library("primpke2018")
    labels = np.where(real.labels == "PES", "PET", real.labels)
    synthetic = ~np.isin(labels, ["FIBRE", "FUR", "WOOD"])
    simulated = simulate_library(wavenumbers=real.wavenumbers)
    assert (
        np.mean(best_correlated(real.absorbance[synthetic], simulated) == labels[synthetic]) >= 0.9
    )
