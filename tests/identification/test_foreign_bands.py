import numpy as np
import pytest

from polymerid.datasets.bands import render_component
from polymerid.datasets.simulated import simulate_library
from polymerid.identification.methods import unfitted
from polymerid.models.network.foreign_bands import foreign_band_ratio
from polymerid.models.network.perceptron import Network
from polymerid.spectra import Spectra
from polymerid.techniques import INFRARED
from polymerid.techniques.infrared.grid import AXIS


def pure(name):
    spectrum = render_component(name, AXIS)
    return spectrum / spectrum.max()


def band(centre):
    return np.exp(-0.5 * ((AXIS - centre) / 14) ** 2)


def ratio(spectrum, name="polyethylene"):
    return foreign_band_ratio(spectrum[None], pure(name)[None], INFRARED)[0]


@pytest.mark.parametrize("amount", [0.2, 0.5, 2])
def test_the_ratio_is_that_of_the_two_heights_on_any_scale(amount):
    """Not exactly, since steps of 8 cm-1 lower the sharp bands of PE a little."""
    spectrum = amount * pure("polyethylene") + band(930)
    assert ratio(spectrum) == pytest.approx(1 / amount, rel=0.1)
    assert ratio(0.01 * spectrum - 3) == pytest.approx(1 / amount, rel=0.1)


@pytest.mark.parametrize(
    "other",
    [
        *("biofilm", "water", "talc", "quartz", "aragonite", "glass", "cellulose_nitrate"),
        *("polydimethylsiloxane", "polytetrafluoroethylene", "polycarbonate"),
    ],
)
def test_fouling_fillers_and_filters_are_not_foreign(other):
    assert ratio(0.3 * pure("polyethylene") + pure(other)) < 1


@pytest.mark.parametrize("name", ["polystyrene", "polypropylene", "polymethyl_methacrylate"])
def test_nor_are_the_weak_bands_of_a_thick_particle(name):
    assert ratio(-np.log10(10 ** (-30 * pure(name)) + 0.01), name) < 1


def test_the_edge_of_a_range_is_no_band():
    spectrum = np.where((AXIS > 1320) & (AXIS < 3000), pure("polyethylene") + 5, np.nan)
    assert ratio(spectrum) < 0.1
    assert ratio(spectrum * np.nan) == 0


def test_a_foreign_band_stops_a_sure_name_unless_another_class_explains_it(monkeypatch):
    library = simulate_library(2, 0, AXIS)
    classifier = unfitted("network", effort=0).fit_library(
        library[np.isin(library.labels, ["PE", "PLA"])]
    )
    sure_of_pe = np.float32([20, 0, 0, 0, 0])
    monkeypatch.setattr(Network, "logits", lambda _, rows: np.tile(sure_of_pe, (len(rows), 1)))
    others = np.array([band(1050), band(930), classifier.references.absorbance[-1]])
    spectra = others / others.max(axis=1, keepdims=True) + 0.5 * pure("polyethylene")
    found = classifier.match(Spectra(AXIS, spectra, range(3)))
    assert list(found.polymer) == ["PE", "unknown", "PE"]
    assert found.best_match[1] == "PE"
