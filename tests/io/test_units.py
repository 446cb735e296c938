"""Units, padding, and things that are not infrared spectra."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from polymerid.datasets.libraries import load_library
from polymerid.datasets.names import PUBLISHED
from polymerid.errors import InputError
from polymerid.io import ReadOptions, read_spectra
from polymerid.io.blocks import Block
from polymerid.io.units.interpret import interpret
from polymerid.quality import assess

CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize(
    ("heading", "scale", "unit", "basis"),
    [
        ("", 1, "transmittance", "shape"),
        ("", 100, "%T", "shape"),
        ("cm-1,ABS\n", 100, "%T", "shape"),
        ("Absorbance of sample 3, as exported\n", 100, "%T", "shape"),
        ("cm-1,%T\n", 100, "%T", "declared"),
        ("Wavenumber,Transmittance\n", 100, "%T", "declared"),
        ("##YUNITS=REFLECTANCE\n", 1, "reflectance", "declared"),
        ("x,Reflectance (%)\n", 100, "%R", "declared"),
    ],
)
def test_ratios_become_absorbance(write, axis, spectrum, heading, scale, unit, basis):
    read = read_spectra(write("a.csv", axis, scale * 10 ** -spectrum(), above=heading))
    assert_allclose(read.absorbance[0], spectrum(), atol=1e-12)
    assert (read.origins[0].unit, read.origins[0].unit_basis) == (unit, basis)


def test_the_file_wins_over_the_option_and_the_option_over_the_shape(write, axis, spectrum):
    fraction = 10 ** -spectrum()
    declared = write("declared.csv", axis, spectrum(), above="cm-1,Absorbance\n")
    assert_allclose(read_spectra(declared, ReadOptions("transmittance")).absorbance[0], spectrum())
    read = read_spectra(write("bare.csv", axis, fraction), ReadOptions("absorbance"))
    assert_allclose(read.absorbance[0], fraction)
    assert read.origins[0].unit_basis == "option"


def test_a_mislabelled_file_is_flagged_and_yields_to_the_option(write, axis, spectrum):
    percent = 100 * 10 ** -spectrum()
    path = write("a.csv", axis, percent, above="cm-1,Absorbance\n")
    read = read_spectra(path)
    assert_allclose(read.absorbance[0], percent)
    assert assess(read)["unit_unsure"].all()
    assert_allclose(read_spectra(path, ReadOptions("transmittance")).absorbance[0], spectrum())


@pytest.mark.parametrize("as_fraction", [False, True])
def test_a_fingerprint_alone_is_right_or_flagged(axis, spectrum, as_fraction):
    offsets = np.repeat([0, 0.3, 0.9, 1.5], 10)[:, None]
    absorbance = 0.3 * np.array([spectrum(seed)[axis < 1800] for seed in range(40)]) + offsets
    values = 10**-absorbance if as_fraction else absorbance.copy()
    read = interpret(Block(axis[axis < 1800], values, "", ""), ReadOptions())
    right, sure = np.isclose(read.values, absorbance).all(axis=1), read.unit_bases != "unsure"
    assert right[sure].all()
    # Without an offset the guess is right, and a top at full light leaves no doubt.
    assert right[:10].all()
    assert sure[:10].all() if as_fraction else sure.any()


def test_whole_spectra_are_right_and_not_flagged(axis, spectrum):
    absorbance = np.array([spectrum(seed) + 0.1 * seed for seed in range(10)])
    for values in (absorbance.copy(), 10**-absorbance, 100 * 10**-absorbance):
        read = interpret(Block(axis, values, "", ""), ReadOptions())
        assert_allclose(read.values, absorbance)
        assert set(read.unit_bases) == {"shape"}


def test_low_absorbance_with_a_dip_is_not_inverted():
    (origin,) = read_spectra(CASES / "low_absorbance.csv").origins
    assert (origin.unit, origin.unit_basis) == ("absorbance", "shape")


def test_a_dark_transmittance_is_still_inverted(write, axis, spectrum):
    read = read_spectra(write("a.csv", axis, 10 ** -(spectrum() + 1)))
    assert_allclose(read.absorbance[0], spectrum() + 1)


def test_impossible_values_are_refused_in_an_instrument_file():
    with pytest.raises(InputError, match="neither absorbance nor transmittance"):
        read_spectra(CASES / "impossible_values.0")


@pytest.mark.parametrize("heading", ["", "cm-1,Absorbance\n"])
@pytest.mark.parametrize(
    ("scale", "offset"), [(1e20, 0), (1e7, 0), (1e-20, 0), (1e4, 900), (1, -900)]
)
def test_impossible_values_are_refused(write, axis, spectrum, heading, scale, offset):
    with pytest.raises(InputError, match="neither absorbance nor transmittance"):
        read_spectra(write("a.csv", axis, scale * spectrum() + offset, above=heading))


@pytest.mark.parametrize("heading", ["", "cm-1,Absorbance\n"])
@pytest.mark.parametrize("scale", [100, 1000])
def test_scaled_absorbance_is_read(write, axis, spectrum, heading, scale):
    read = read_spectra(write("a.csv", axis, scale * spectrum(), above=heading))
    assert_allclose(read.absorbance[0], scale * spectrum())


def test_transmittance_beyond_its_bounds_is_finite_and_flagged(write, axis, spectrum):
    percent = 110 * 10 ** (-8 * (spectrum() - 0.02)) - 2
    assert percent.min() < 0 < 100 < percent.max()
    read = read_spectra(write("a.csv", axis, percent))
    assert np.isfinite(read.absorbance).all()
    assert read.absorbance[0, percent <= 0].min() >= read.absorbance[0, percent > 0].max()
    assert assess(read)["saturated"].all()


def test_a_shape_that_cannot_decide_is_flagged(write, axis):
    values = np.random.default_rng(0).normal(0.5, 0.01, len(axis))
    assert assess(read_spectra(write("a.csv", axis, values)))["unit_unsure"].all()


@pytest.mark.parametrize("filler", [0, 1, 100, "NaN", ""])
@pytest.mark.parametrize("percent", [False, True])
def test_padding_is_trimmed_before_conversion(write, axis, spectrum, filler, percent):
    values = (100 * 10 ** -spectrum() if percent else spectrum()).astype(object)
    values[:30] = values[-12:] = filler
    read = read_spectra(write("a.csv", axis, values))
    assert_array_equal(read.wavenumbers, axis[30:-12])
    assert_allclose(read.absorbance[0], spectrum()[30:-12], atol=1e-12)
    assert read.origins[0].trimmed == (30, 12)


def test_a_lone_zero_is_padding_but_a_baseline_of_zeros_is_not(write, axis, spectrum):
    percent = 100 * 10 ** -spectrum()
    percent[0] = 0
    assert read_spectra(write("a.csv", axis, percent)).origins[0].trimmed == (1, 0)
    band = np.exp(-(((axis - 2900) / 40) ** 2)).round(5)
    assert_array_equal(read_spectra(write("b.csv", axis, band)).absorbance[0], band)


@pytest.mark.parametrize(
    ("heading", "per_cm"),
    [("", 1e4), ("", 1e7), ("Wavelength (µm),A\n", 1e4), ("XUNITS,NANOMETERS\n", 1e7)],
)
def test_wavelengths_are_converted_point_by_point(write, spectrum, heading, per_cm):
    wavenumbers = 1e4 / np.linspace(15, 2.5, 900)
    values = spectrum(wavenumbers=wavenumbers)
    read = read_spectra(write("a.csv", per_cm / wavenumbers[::-1], values[::-1], above=heading))
    assert_allclose(read.wavenumbers, wavenumbers)
    assert_array_equal(read.absorbance[0], values)


def test_a_narrow_range_stays_narrow(write, tmp_path, axis, spectrum):
    narrow = (axis > 1250) & (axis < 3600)
    write("a.csv", axis, spectrum(0))
    write("b.csv", axis[narrow], spectrum(1)[narrow])
    assert_array_equal(read_spectra(tmp_path).absorbance[1], np.where(narrow, spectrum(1), np.nan))


def not_spectra():
    x = np.arange(400.0, 4001, 2)
    burst = np.exp(-(((x - 2200) / 30) ** 2)) * np.cos((x - 2200) / 3)
    glow = x**3 / np.expm1(x / 600) * (1 - 0.5 * np.exp(-(((x - 2350) / 20) ** 2))) / 1e9
    ultraviolet = np.arange(200.0, 801)
    band = np.exp(-(((ultraviolet - 300) / 40) ** 2))
    return [
        ("", range(len(x)), burst, "interferogram"),
        ("", x, burst, "interferogram"),
        ("", x, glow, "background"),
        ("cm-1,Single Beam\n", x, glow, "background"),
        ("", ultraviolet, band, "UV-Vis"),
        ("Wavelength (nm),Abs\n", ultraviolet, band, "UV-Vis"),
        ("DATA TYPE,RAMAN SPECTRUM\n", x, glow, "Raman"),
        ("", [2915, 2848, 1471, 717], [1.0, 0.8, 0.3, 0.2], "list of peaks"),
        ("", x, np.full(len(x), 0.3), "flat line"),
        ("", x, np.zeros(len(x)), "flat line"),
    ]


@pytest.mark.parametrize(("heading", "x", "y", "seems"), not_spectra())
def test_what_is_no_spectrum_is_refused_by_name(write, heading, x, y, seems):
    with pytest.raises(InputError, match=f"^a.csv: .*{seems}"):
        read_spectra(write("a.csv", x, y, above=heading))


def told_apart(*libraries):
    """The shares understood alone in all three forms, and of all forms that are flagged."""
    right, unsure = [], []
    for library in libraries:
        absorbance, fraction = library.absorbance, 10**-library.absorbance
        forms = []
        for values in (absorbance, fraction, 100 * fraction):
            block = Block(library.wavenumbers, values.copy(), "", "")
            read = interpret(block, ReadOptions())
            forms.append((read.units == "absorbance") == (values is absorbance))
            assert not read.problems
            unsure += list(read.unit_bases == "unsure")
        right += list(np.all(forms, axis=0))
    return np.mean(right), np.mean(unsure)


@pytest.mark.usefixtures("data_dir")
def test_units_are_told_apart_in_the_published_libraries():
    right, unsure = told_apart(*map(load_library, PUBLISHED))
    assert right == 1
    assert unsure < 0.01


@pytest.mark.parametrize(
    ("name", "share"),
    [("kedzierski2019", 0.995), ("microplastix", 0.995), ("brandt_microscope", 0.97)],
)
def test_units_are_told_apart_in_other_laboratories_spectra(field_dir, name, share):
    library = load_library(field_dir / f"{name}.csv.gz")
    assert {origin.unit for origin in library.origins} == {"absorbance"}
    right, unsure = told_apart(library)
    assert right >= share
    assert unsure < 0.1
