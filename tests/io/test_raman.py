"""Raman spectra are refused as such, and infrared spectra are not."""

from pathlib import Path

import numpy as np
import pytest

from polymerid.datasets.simulated import simulate_library
from polymerid.errors import InputError
from polymerid.io import ReadOptions, read_spectra
from polymerid.io.blocks import Block
from polymerid.io.formats.detection import read_blocks
from polymerid.io.units.interpret import interpret

CASES = Path(__file__).parent / "cases"
POLYETHYLENE = {1062: 0.2, 1129: 0.25, 1295: 0.35, 1440: 0.2, 2848: 0.8, 2882: 1}
OTHER = {520: 0.4, 918: 1, 1490: 0.3, 2925: 0.7}


def simulated(axis, bands):
    lines = 1 / (1 + ((axis - np.array(list(bands))[:, None]) / 6) ** 2)
    return list(bands.values()) @ lines + np.random.default_rng(0).normal(0, 0.002, len(axis))


def test_counts_are_refused_with_their_values():
    with pytest.raises(InputError, match=r"neither absorbance nor transmittance.*Raman"):
        read_spectra(CASES / "raman_counts.csv")


@pytest.mark.parametrize(
    ("start", "end", "bands", "scale", "dark", "glow"),
    [
        (-30, 3600, OTHER, 1, 0, 0),
        (100, 4000, OTHER, 1, 0, 0),
        (200, 3200, OTHER, 1, 0, 0),
        (100, 1000, OTHER, 1, 0, 0),
        (300, 3500, OTHER, 60, 20, 30),
        (500, 3400, OTHER, 5000, 0, 0),
        (500, 3400, OTHER, 5000, 600, 20_000),
        (400, 4000, OTHER, 5000, 600, 0),
        (600, 3400, POLYETHYLENE, 1, 0, 0),
        (600, 1800, POLYETHYLENE, 100, 0, 0),
    ],
)
def test_undeclared_spectra_are_refused(write, start, end, bands, scale, dark, glow):
    axis = np.arange(start, end, 2.0)
    values = scale * simulated(axis, bands) + dark + glow * np.exp(-(((axis - 1800) / 1200) ** 2))
    with pytest.raises(InputError, match="Raman"):
        read_spectra(write("a.csv", axis, values))


@pytest.mark.parametrize(("start", "end"), [(220, 4000), (600, 1800), (1250, 3600), (80, 6000)])
@pytest.mark.parametrize("percent", [False, True])
def test_infrared_spectra_of_other_ranges_are_read(write, spectrum, start, end, percent):
    axis = np.arange(start, end, 2.0)
    absorbance = spectrum(wavenumbers=axis)
    read = read_spectra(write("a.csv", axis, 100 * 10**-absorbance if percent else absorbance))
    assert np.allclose(read.absorbance[0], absorbance)


@pytest.mark.parametrize("noise", [0.01, 0.03, 0.1])
def test_noise_is_not_taken_for_raman_bands(noise):
    library = simulate_library(per_class=30, wavenumbers=np.arange(600.0, 3701, 4))
    values = np.random.default_rng(0).normal(library.absorbance, noise)
    assert not interpret(Block(library.wavenumbers, values, "", ""), ReadOptions()).problems


def test_negative_headings_are_a_raman_axis(write):
    axis = np.arange(-31.0, 3600, 4)
    above = ",".join(["id", *map(str, axis)]) + "\n"
    with pytest.raises(InputError, match="Raman"):
        read_spectra(write("a.csv", "ab", *np.array([simulated(axis, OTHER)] * 2).T, above=above))


def test_the_option_lets_a_doubted_spectrum_in(write, spectrum):
    axis = np.arange(100.0, 3500)
    path = write("a.csv", axis, spectrum(wavenumbers=axis))
    with pytest.raises(InputError, match=r"Raman.*--unit"):
        read_spectra(path)
    assert len(read_spectra(path, ReadOptions("absorbance"))) == 1


@pytest.mark.parametrize(
    "above",
    [
        "Raman shift (cm-1),Intensity\n",
        "Raman-Verschiebung,y\n",
        "rel. 1/cm,CCD cts\n",
        "cm-1,Raman (a.u.)\n",
        "# spectrum_type = raman\n",
        "Technique: Raman spectroscopy\n",
        "#Laser=532nm_Edge\n",
        "Laser wavelength (nm),633\n",
        "Excitation Wavelength [nm]: 784,9\n",
    ],
)
def test_a_header_declares_raman(write, axis, spectrum, above):
    with pytest.raises(InputError, match="it is a Raman spectrum"):
        read_spectra(write("a.csv", axis, spectrum(), above=above))


@pytest.mark.parametrize(
    "above",
    [
        "Operator: S. Raman\n",
        "Laser wavelength: 632.8 nm\n",
        "Laser wavenumber: 15798.0\n",
        "Instrument: FT-IR with Raman module\n",
    ],
)
def test_an_infrared_header_does_not(write, axis, spectrum, above):
    assert len(read_spectra(write("a.csv", axis, spectrum(), above=above))) == 1


@pytest.mark.parametrize(
    ("layout", "heading", "cells"),
    [
        *((layout, "spectrum_type", ["ftir", "raman"]) for layout in ("rows", "columns", "long")),
        ("rows", "laser (nm)", ["", "785"]),
    ],
)
def test_a_column_declares_some_spectra_raman(write, axis, spectrum, layout, heading, cells):
    values = np.array([spectrum(0), spectrum(1)])
    if layout == "rows":
        above = ",".join(["id", heading, *map(str, axis)]) + "\n"
        path = write("a.csv", "ab", cells, *values.T, above=above)
    elif layout == "columns":
        path = write("a.csv", axis, *values, above=f"cm-1,a,b\n{heading},{','.join(cells)}\n")
    else:
        notes = [np.repeat(note, len(axis)) for note in (["a", "b"], cells)]
        above = f"id,{heading},wavenumber,intensity\n"
        path = write("a.csv", *notes, np.tile(axis, 2), values.ravel(), above=above)
    failures = []
    assert list(read_spectra(path, on_failure=failures.append).ids) == ["a"]
    assert ["Raman" in failure.cause for failure in failures] == [True]


def test_a_column_declares_a_lone_spectrum_raman(write, axis, spectrum):
    above = "wavenumber,intensity,spectrum_type\n"
    with pytest.raises(InputError, match="it is a Raman spectrum"):
        read_spectra(write("a.csv", axis, spectrum(), ["Raman"] * len(axis), above=above))


def test_other_laboratories_raman_spectra_are_all_refused(field_dir):
    failures = []
    with pytest.raises(InputError):
        read_spectra(field_dir / "raman", on_failure=failures.append)
    assert ["Raman" in failure.cause for failure in failures] == [True] * 4


def test_most_are_known_by_their_bands_alone(field_dir):
    """Scaled to 1 and cut to 400-3200 cm-1, so that neither range nor counts give them away."""
    refused = []
    paths = (field_dir / "raman").iterdir()
    for block in (block for path in paths for block in read_blocks(str(path))):
        inside = (block.axis >= 400) & (block.axis <= 3200)
        values = block.values[:, inside] / block.values[:, inside].max(axis=1, keepdims=True)
        problems = interpret(Block(block.axis[inside], values, "", ""), ReadOptions()).problems
        refused += ["Raman" in problems.get(row, "") for row in range(len(values))]
    assert len(refused) == 67
    assert sum(refused) >= 42
