"""Pixels or particles: by positions, by names, by the spectra themselves, and by --grid."""

import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from polymerid.errors import InputError
from polymerid.io import ReadOptions, read_library, read_spectra
from polymerid.io.tables import text

AXIS = np.arange(704.0, 3600, 12)
Y, X = np.divmod(np.arange(140), 14)
PIXELS = list(zip(X.tolist(), Y.tolist(), strict=True))
NAMES = [f"s{number}" for number in range(140)]


def bands(*centres):
    return sum(0.5 * np.exp(-(((AXIS - centre) / 20) ** 2)) for centre in centres)


PE, PET = bands(720, 1465, 2850, 2915), bands(725, 1095, 1245, 1715)
PTFE = bands(1150, 1210)


def measured(rows):
    return 0.05 + np.array(rows) + np.random.default_rng(0).normal(0, 0.002, np.shape(rows))


def image(filter_bands=0):
    """Of 14 x 10 pixels, with two particles."""
    values = np.zeros((10, 14, len(AXIS))) + filter_bands
    values[1:4, 2:6] += PE
    values[6:9, 8:12] += PET
    return measured(values.reshape(140, -1))


def mixed(count=140):
    return measured(np.array([PE, PET, PTFE])[np.random.default_rng(1).integers(3, size=count)])


def pixels_of(path, grid=None):
    return [origin.pixel for origin in read_spectra(path, ReadOptions(grid=grid)).origins]


@pytest.fixture
def table(tmp_path):
    def write(values, name="t.csv", **notes):
        frame = pd.DataFrame(values.round(4), columns=[f"{number:g}" for number in AXIS])
        frame = pd.concat([pd.DataFrame(notes), frame], axis=1)
        writers = {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}
        writers[name.rpartition(".")[2]](tmp_path / name, index=False)
        return tmp_path / name

    return write


def test_open_specys_numbering_is_no_map(cases):
    read = read_spectra(cases / "batch_with_grid_xy.csv")
    assert list(read.ids) == [f"p{number}.csv" for number in range(9)]
    assert read.origins[0].block == "spectra in rows, particles named by its column 'file_name'"
    assert pixels_of(cases / "batch_with_grid_xy.csv", "3x3")[4] == (1, 1)


@pytest.mark.parametrize(
    ("notes", "values", "is_map"),
    [
        ({"id": NAMES, "row": Y, "column": X}, mixed, False),
        ({"id": range(140), "row": Y, "column": X}, mixed, False),
        ({"sample": NAMES, "x": X, "y": Y}, mixed, False),
        ({"particle": range(140), "x": X, "y": Y}, image, False),
        ({"id": range(140), "row": Y, "column": X}, image, True),
        ({"id": NAMES, "x": X, "y": Y}, image, True),
        ({"id": NAMES, "x": X, "y": Y}, lambda: measured([PTFE] * 140), True),
        ({"id": range(140), "x": X, "y": Y}, mixed, True),
        ({"id": [f"r{y}c{x}" for x, y in PIXELS], "row": Y, "column": X}, mixed, True),
        ({"file_name": ["m.dat"] * 140, "x": X, "y": Y}, mixed, True),
        ({"file": NAMES, "pixel_x": X, "pixel_y": Y}, mixed, True),
    ],
)
def test_names_on_a_grid(table, notes, values, is_map):
    assert pixels_of(table(values(), **notes)) == (PIXELS if is_map else [None] * 140)


def test_files_names_beside_an_images_spectra_are_refused(table):
    with pytest.raises(InputError, match=r"column 'file' names particles.*--grid 14x10"):
        read_spectra(table(image(), file=NAMES, x=X, y=Y))


@pytest.mark.parametrize(("corner", "separator"), [("\t\t", "\t"), (",,", ","), ("", " ")])
def test_two_columns_without_headings_are_positions(write, corner, separator):
    above = corner + separator.join(map(str, AXIS)) + "\n"
    path = write("m.xyz", 25 * X - 60, 25 * Y, *image().T, above=above, separator=separator)
    assert pixels_of(path) == PIXELS
    path = write("m.xyz", range(140), [1] * 140, *mixed().T, above=above, separator=separator)
    assert not any(pixels_of(path))


def test_none_settles_positions_but_not_pixel_numbers(table):
    assert not any(pixels_of(table(image(), x=X, y=Y), "none"))
    assert pixels_of(table(image(), pixel_x=X, pixel_y=Y), "none") == PIXELS


@pytest.mark.parametrize("filter_bands", [0, PTFE], ids=["metal", "PTFE"])
@pytest.mark.parametrize("percent", [False, True])
def test_an_image_without_positions_needs_a_grid(table, monkeypatch, filter_bands, percent):
    monkeypatch.setattr(text, "CHUNK_BYTES", 20_000)
    absorbance = image(filter_bands)
    path = table(100 * 10**-absorbance if percent else absorbance, id=NAMES)
    with pytest.raises(InputError, match=r"140 spectra are mostly bare filter.*--grid"):
        read_spectra(path)
    read = read_spectra(path, ReadOptions(grid="14x10"))
    assert [origin.pixel for origin in read.origins] == PIXELS
    assert_allclose(read.absorbance, absorbance, atol=1e-4)
    assert not any(pixels_of(path, "none"))


def test_particles_far_down_a_streamed_image(table, monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 100_000)
    with pytest.raises(InputError, match="560 spectra"):
        read_spectra(table(np.vstack([measured([0 * PE] * 420), image()])))


@pytest.mark.parametrize("long", [False, True])
def test_an_image_in_columns_or_in_a_long_table(tmp_path, long):
    frame = pd.DataFrame(image().T, columns=NAMES).assign(wavenumber=AXIS)
    frame = frame.melt("wavenumber", var_name="id") if long else frame[["wavenumber", *NAMES]]
    frame.to_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match="--grid"):
        read_spectra(tmp_path)
    assert pixels_of(tmp_path, "14x10") == PIXELS


@pytest.mark.parametrize(
    "rows",
    [
        [PE] * 50,
        [PET] * 10 + [PE] * 100 + [PTFE] * 10,
        ([PE] * 12 + [PET] * 3) * 8,
        [0 * PE, 0 * PE, PE, 0 * PE, PET] * 20,
    ],
    ids=["replicates", "sorted", "sorted within samples", "many misses"],
)
def test_rows_without_positions_are_particles(table, rows):
    assert pixels_of(table(measured(rows))) == [None] * len(rows)


@pytest.mark.parametrize("typed", ["14x10", "14X10", "14×10", " 14 x 10 "])
def test_a_grid_touches_only_the_files_that_it_is_meant_for(table, tmp_path, cases, typed):
    shutil.copy(cases / "opus_map.0", tmp_path)
    table(measured([0 * PE] * 140), "blank.csv")
    table(mixed(), "as_many.csv")
    table(mixed(30), "others.csv")
    read = read_spectra(tmp_path, ReadOptions(grid=typed))
    assert len(read) == 450
    assert {origin.map[:3] for origin in read.origins if origin.map} == {
        ("blank.csv", 14, 10),
        ("opus_map.0", 14, 10),
    }


def test_a_grid_that_does_not_fit(table, tmp_path, cases, caplog):
    for path in (cases / "opus_map.0", table(mixed())):
        with pytest.raises(InputError, match="14x11 is 154 pixels, but the file has 140 spectra"):
            pixels_of(path, "14x11")
    table(mixed(30), "other.csv")
    assert not any(pixels_of(tmp_path, "14x11"))
    assert "--grid 14x11 was not used" in caplog.text


@pytest.mark.parametrize("typed", ["14", "0x10", "14x10x2", "-1x4", "", 140])
def test_a_grid_that_is_none_of_the_forms(typed):
    with pytest.raises(InputError, match="such as 14x10, or none"):
        ReadOptions(grid=typed)


def test_only_what_is_counted_needs_a_grid(table, tmp_path, cases, run_command):
    assert len(read_library(table(image(), label=["PE"] * 140))) == 140
    status, printed = run_command("inspect", cases / "opus_map.0")
    assert (status, "pixels or particles (give --grid)" in printed) == (0, True)
    assert "a map of 14 x 10" in run_command("inspect", cases / "opus_map.0", "--grid", "14x10")[1]
    convert = "convert", cases / "opus_map.0", "--out", tmp_path / "out.csv"
    assert run_command(*convert)[0] != 0
    assert run_command(*convert, "--grid", "14x10")[0] == 0
    assert pixels_of(tmp_path / "out.csv") == PIXELS
