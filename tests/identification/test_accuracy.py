"""Floors for a quickly trained default model. benchmarks/ measures the fully trained one."""

from pathlib import Path

import numpy as np
import pytest

from polymerid.classes import CLASSES, PLASTICS
from polymerid.datasets.libraries import load_library
from polymerid.datasets.openspecy import audit_table
from polymerid.datasets.simulated import simulate_library
from polymerid.identification.methods import unfitted
from polymerid.io import read_spectra
from polymerid.models.correlation import Correlator
from polymerid.techniques import INFRARED


@pytest.fixture(scope="module")
def library(data_dir):
    return INFRARED.default_library()


@pytest.fixture(scope="module")
def classifier(library):
    return unfitted("network", effort=0.2).fit_library(library)


def test_the_default_library_has_every_class_and_no_repeats(library):
    assert set(library.labels) == set(CLASSES)
    assert len(np.unique(library.absorbance, axis=0)) == len(set(library.ids)) == len(library)


def test_each_reference_left_out_is_nearest_its_own_class_or_is_explained(library):
    table = audit_table()
    assert (table.loc[table["class"] == "", "note"] != "").all()
    kept = table[table["class"] != ""]
    values = library.absorbance.astype(np.float32)
    scores = Correlator(values, INFRARED.grid)(np.nan_to_num(values), np.isfinite(values))
    np.fill_diagonal(scores, -1)
    strays = (library.labels[scores.argmax(axis=1)] != library.labels)[: len(kept)]
    assert list(kept.index[strays & (kept["note"] == "")]) == []
    assert all(name.startswith("simulated ") for name in library.substances[len(kept) :])


# Some of Kedzierski's "PE" and "EVA" are plant matter and paint, and naming those counts as wrong.
@pytest.mark.parametrize(
    ("name", "top_1", "precision"),
    [("kedzierski2019", 0.91, 0.93), ("microplastix", 0.9, 0.97), ("brandt_microscope", 0.8, 0.95)],
)
def test_other_laboratories(classifier, field_dir, name, top_1, precision):
    spectra = load_library(field_dir / f"{name}.csv.gz")
    found = classifier.match(spectra)
    right = found.best_match == spectra.labels
    assert right.mean() >= top_1
    assert right[found.polymer != "unknown"].mean() >= precision


def test_particles_on_a_filter_get_no_wrong_name(classifier, field_dir):
    spectra = load_library(field_dir / "barker_marine.csv.gz")
    found = classifier.match(spectra)
    assert np.mean(found.best_match == spectra.labels) >= 0.45
    assert np.mean((found.polymer != spectra.labels) & (found.polymer != "unknown")) <= 0.03


def test_cotton_and_other_cellulose_is_named(classifier):
    fibres = load_library("fastex")
    assert (
        np.mean(classifier.match(fibres[fibres.labels == "CELLULOSE"]).polymer == "CELLULOSE") > 0.8
    )


def test_minerals_are_not_plastics(classifier, field_dir):
    found = classifier.match(load_library(field_dir / "rruff_minerals.csv.gz"))
    assert np.isin(found.polymer, list(PLASTICS)).mean() <= 0.01


@pytest.mark.parametrize("file", ["dodecyl_sulphate_1250_3600.csv", "triacetin_like.csv"])
def test_a_detergent_and_a_small_ester_are_unknown(classifier, file):
    spectrum = read_spectra(Path(__file__).with_name("cases") / file)
    assert classifier.match(spectrum).polymer[0] == "unknown"


def test_every_class_is_recognised_in_simulated_samples(classifier):
    spectra = simulate_library(per_class=12)
    right = classifier.match(spectra).best_match == spectra.labels
    assert min(right[spectra.labels == name].mean() for name in set(spectra.labels)) >= 0.6


@pytest.mark.parametrize(
    ("file", "polymer"),
    [
        ("opus/ftir_ps.0", "PS"),
        ("omnic_spa/absorb.spa", "PS"),
        ("omnic_spa/advatrcor.SPA", "PC"),
        ("omnic_spa/EVA Out Of Specifications 32%.SPA", "EVA"),
        ("jcamp/SPECFILE.DX", "PE"),
        ("agilent_asp/ftir_ldpe_soil.asp", "PE"),
    ],
)
def test_files_of_known_plastics(classifier, formats_dir, file, polymer):
    assert classifier.match(read_spectra(formats_dir / file)).polymer[0] == polymer


@pytest.mark.parametrize(
    "file",
    [
        "opus/peach_juice.0",
        "opus/BF_lo_01_soil_cal.1",
        "omnic_spa/sample1.spa",
        "omnic_spg/CO@Mo_Al2O3.SPG",
        "shimadzu_txt/1_ab.txt",
        "shimadzu_txt/2_ec.txt",
        "agilent_asp/2024-10-10_FeSO4_ref.asp",
        "jcamp/transmittance_percent.jdx",
    ],
)
def test_files_that_are_not_plastic(classifier, formats_dir, file):
    assert PLASTICS.isdisjoint(classifier.match(read_spectra(formats_dir / file)).polymer)
