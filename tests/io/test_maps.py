"""Maps: one unit for all pixels, gaps, and tables of pixels."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from polymerid.errors import InputError
from polymerid.io import ReadOptions, limits, read_spectra, write_spectra
from polymerid.io.tables import text
from polymerid.reports.inspection import Inspection

CASES = Path(__file__).parent / "cases"
GRID = [(x, y) for y in range(4) for x in range(5)]


def pixels_of(read):
    return [origin.pixel for origin in read.origins]


def maps_of(read):
    return list(dict.fromkeys(origin.map for origin in read.origins))


def units_of(read):
    return {origin.unit for origin in read.origins}


@pytest.fixture
def envi(tmp_path, monkeypatch, axis):
    """Writes a map five pixels wide, which is then read a line at a time."""
    monkeypatch.setattr(limits, "BATCH_VALUES", 5 * len(axis))

    def write(values, unit="", axis=axis, more="", name="m"):
        np.asarray(values, "<f4").tofile(tmp_path / f"{name}.dat")
        (tmp_path / f"{name}.hdr").write_text(
            f"ENVI\nsamples = 5\nlines = {len(values) // 5}\nbands = {len(axis)}\ndata type = 4\n"
            f"interleave = bip\nz plot titles = {{cm-1, {unit or 'Value'}}}\n"
            f"wavelength = {{{','.join(map(str, axis))}}}\n{more}\n"
        )
        return tmp_path / f"{name}.hdr"

    return write


@pytest.fixture
def table(write, monkeypatch, axis, spectrum):
    """Writes a spectrum in each row, after the given columns. It is read in several blocks."""
    monkeypatch.setattr(text, "CHUNK_BYTES", 30_000)

    def write_table(columns, values=None, separator=","):
        if values is None:
            values = np.array([spectrum(row) for row in range(len(next(iter(columns.values()))))])
        above = separator.join([*columns, *map(str, axis)]) + "\n"
        return write("t.csv", *columns.values(), *values.T, above=above, separator=separator)

    return write_table


@pytest.fixture
def filter_with_particle(axis, spectrum):
    """Simulated absorbance of a bare filter, with bands in the last pixel only."""

    def make(baseline, pixels=20):
        random = np.random.default_rng(0)
        values = random.normal(baseline, 0.003, (pixels, len(axis)))
        values += random.normal(0, 0.02, (pixels, 1)) * np.linspace(0, 1, len(axis))
        values[-1] += spectrum()
        return values

    return make


def test_a_raised_baseline_is_absorbance_in_every_pixel():
    read = read_spectra(CASES / "map_one_unit.hdr")
    assert units_of(read) == {"absorbance"}
    assert np.median(read.absorbance) == pytest.approx(0.7, abs=0.02)


def test_a_real_tile_without_bands_is_absorbance(data_dir):
    tile = data_dir.parent / "maps" / "agilent_tile" / "4_noimage_agg256.hdr"
    if not tile.exists():
        pytest.skip("needs maps in a folder maps/ beside POLYMERID_DATA")
    assert units_of(read_spectra(tile)) == {"absorbance"}


@pytest.mark.parametrize("baseline", [0.02, 0.5, 0.95, 1.5])
@pytest.mark.parametrize(("unit", "scale"), [("absorbance", 0), ("transmittance", 1), ("%T", 100)])
def test_one_particle_decides_for_a_bare_filter(envi, filter_with_particle, baseline, unit, scale):
    absorbance = filter_with_particle(baseline, 100)
    read = read_spectra(envi(scale * 10**-absorbance if scale else absorbance))
    assert units_of(read) == {unit}
    assert_allclose(read.absorbance, absorbance, atol=1e-5)


@pytest.mark.parametrize("declared", ["", "Transmittance"])
def test_dark_pixels_are_percentages_like_the_rest(envi, filter_with_particle, declared):
    absorbance = filter_with_particle(0.1)
    absorbance[:15] += 2
    read = read_spectra(envi(100 * 10**-absorbance, declared))
    assert_allclose(read.absorbance, absorbance, atol=1e-5)


def test_a_spike_does_not_make_percentages(envi, filter_with_particle):
    fraction = 10 ** -filter_with_particle(0.1)
    fraction[3, 100] = 40
    assert units_of(read_spectra(envi(fraction, "Transmittance"))) == {"transmittance"}


def test_the_option_overrides_a_wrong_declaration_in_every_pixel(envi, filter_with_particle):
    absorbance = filter_with_particle(0.5)
    path = envi(10**-absorbance, "Absorbance")
    read = read_spectra(path, ReadOptions("transmittance"))
    assert_allclose(read.absorbance, absorbance, atol=1e-5)


def test_a_masked_pixel_is_a_gap(run_command):
    assert len(read_spectra(CASES / "map_masked_pixel.hdr")) == 8
    assert run_command("inspect", CASES / "map_masked_pixel.hdr")[0] == 0


@pytest.mark.parametrize("declared", ["", "Absorbance"])
@pytest.mark.parametrize("filler", [np.nan, 0, -9999, np.inf, 3e38])
def test_empty_pixels_are_gaps_unless_all_are(envi, filter_with_particle, filler, declared):
    values = filter_with_particle(0.05)
    values[:12] = filler
    assert pixels_of(read_spectra(envi(values, declared))) == GRID[12:]
    values[:] = filler
    with pytest.raises(InputError, match=r"m.hdr: the map has no usable pixel"):
        read_spectra(envi(values, declared))


def test_a_raman_map_is_refused_whole(envi, filter_with_particle, axis):
    path = envi(2000 * filter_with_particle(0.4), axis=np.linspace(400, 3300, len(axis)))
    failures = []
    with pytest.raises(InputError):
        read_spectra(path, on_failure=failures.append)
    assert ["Raman" in failure.cause for failure in failures] == [True]


def test_map_x_and_map_y_make_a_map():
    read = read_spectra(CASES / "map_as_table.csv")
    assert pixels_of(read) == [(x, y) for y in range(2) for x in range(3)]
    assert read.ids[4] == "map_as_table.csv#x1y1"


@pytest.mark.parametrize(
    "headings",
    [
        ("x", "y"),
        ("X (µm)", "Y (µm)"),
        ("Stage X [mm]", "Stage Y [mm]"),
        ("x_um", "y_um"),
        ("X position", "Y position"),
        ("pixel_x", "pixel_y"),
    ],
)
@pytest.mark.parametrize(("corner", "step", "jitter"), [(0, 1, 0), (-12.5, 6.25, 0), (900, 25, 1)])
def test_a_table_on_a_grid_is_a_map(table, filter_with_particle, headings, corner, step, jitter):
    positions = corner + step * np.array(GRID) + np.random.default_rng(0).normal(0, jitter, (20, 2))
    absorbance = filter_with_particle(0.9)
    read = read_spectra(table(dict(zip(headings, positions.T, strict=True)), absorbance))
    assert pixels_of(read) == GRID
    assert_allclose(read.absorbance, absorbance)


def test_a_table_keeps_its_gaps_when_converted(table, filter_with_particle, tmp_path):
    values = filter_with_particle(0.9)
    values[6], values[7] = np.nan, 0
    x, y = (np.char.replace((2.5 * along).astype(str), ".", ",") for along in np.array(GRID).T)
    read = read_spectra(table({"X": x, "Y": y}, values, separator=";"))
    write_spectra(read, tmp_path / "again.csv")
    again = read_spectra(tmp_path / "again.csv")
    assert pixels_of(read) == pixels_of(again) == GRID[:6] + GRID[8:]
    assert list(again.ids) == list(read.ids)


@pytest.mark.parametrize("headings", [("x", "y"), ("map_x", "map_y")])
@pytest.mark.parametrize("count", [1, 2, 3, 5, 30])
def test_scattered_particles_are_no_map(table, headings, count):
    positions = np.random.default_rng(count).integers(-4000, 4000, (2, count))
    assert (
        pixels_of(read_spectra(table(dict(zip(headings, positions, strict=True)))))
        == [None] * count
    )


def test_named_particles_laid_out_in_rows_are_no_map(table):
    x, y = 500 * np.array(GRID).T
    read = read_spectra(table({"particle": [f"p{n}" for n in range(20)], "x": x, "y": y}))
    assert not any(pixels_of(read))


@pytest.mark.parametrize(
    ("line", "size"),
    [
        ("pixel size = {0.000025000, 0.0000055}", (25, 5.5)),
        ("pixel size = {2.5e-5, 5.5e-6, units=Meters}", (25, 5.5)),
        ("pixel size = {25, 5.5, units = Micrometers}", (25, 5.5)),
        ("map info = {Arbitrary, 1, 1, 0, 0, 0.025, 0.0055, 0, units=Millimeters}", (25, 5.5)),
        ("pixel size = {25, 5.5, units=µm}", (25, 5.5)),
        ("pixel size = {1, 1, units=Meters}", (None, None)),
        ("pixel size = {1e-5, 1e-5, units=Degrees}", (None, None)),
        ("map info = {Geographic Lat/Lon, 1, 1, 8, 50, 5e-5, 5e-5, WGS-84}", (None, None)),
        ("pixel size = {unknown}", (None, None)),
    ],
)
def test_envi_geometry_outlasts_a_blank_row(envi, filter_with_particle, line, size):
    values = filter_with_particle(0.05)
    values[15:] = 0
    assert maps_of(read_spectra(envi(values, "Absorbance", more=line))) == [("m.hdr", 5, 4, *size)]


@pytest.mark.parametrize(
    ("headings", "scale", "size"),
    [
        (("X (µm)", "Y (µm)"), 1, (25, 10)),
        (("Stage X [mm]", "Stage Y [mm]"), 1e-3, (25, 10)),
        (("map_x", "map_y"), 1, (None, None)),
        (("column", "row"), 1, (None, None)),
    ],
)
@pytest.mark.parametrize("jitter", [0, 0.1])
def test_a_table_keeps_its_spacing(table, filter_with_particle, headings, scale, size, jitter):
    pixels = [(x, y) for y in (0, 1, 6, 7) for x in range(5)]
    positions = (
        900 + np.array(pixels) * [25, 10] + np.random.default_rng(0).normal(0, jitter, (20, 2))
    )
    values = filter_with_particle(0.05)[::-1].copy()
    values[15:] = np.nan
    read = read_spectra(table(dict(zip(headings, scale * positions.T, strict=True)), values))
    assert pixels_of(read) == pixels[:15]
    sides = [side and pytest.approx(side, rel=0.01) for side in size]
    assert maps_of(read) == [("t.csv", 5, 8, *sides)]


def test_positions_beside_pixel_numbers_give_the_size(table):
    x, y = np.array(GRID).T
    read = read_spectra(table({"pixel_x": x, "pixel_y": y, "x_um": 6.25 * x, "y_um": 90 - 5 * y}))
    assert maps_of(read) == [("t.csv", 5, 4, 6.25, 5)]


def test_a_pixel_size_that_is_no_size_is_refused(table):
    x, y = np.array(GRID).T
    with pytest.raises(InputError, match="'pixel_width_um' needs numbers above 0"):
        read_spectra(table({"pixel_x": x, "pixel_y": y, "pixel_width_um": ["wide"] * 20}))


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_a_converted_table_keeps_two_maps_apart(envi, write, axis, spectrum, tmp_path, name):
    values = np.array([spectrum(row) for row in range(20)])
    values[15:] = np.nan
    paths = [
        envi(values, "Absorbance", more="pixel size = {6.25e-6, 5e-6}", name="a"),
        envi(values[:10], "Absorbance", name="b"),
        write("single.csv", axis, spectrum()),
    ]
    read = read_spectra(paths)
    write_spectra(read, tmp_path / name)
    again = read_spectra(tmp_path / name)
    assert pixels_of(again) == pixels_of(read) == [*GRID[:15], *GRID[:10], None]
    assert list(again.ids) == list(read.ids)
    assert maps_of(again) == [
        (f"{name}#a.hdr", 5, 4, 6.25, 5),
        (f"{name}#b.hdr", 5, 2, None, None),
        None,
    ]


def test_inspect_shows_the_whole_map(envi, filter_with_particle):
    values = filter_with_particle(0.05)
    values[15:] = np.nan
    read = read_spectra(envi(values, "Absorbance", more="pixel size = {6.25e-6, 5e-6}"))
    (summary,) = Inspection(keep_rows=False).summarise([read])
    assert summary.describe()["spectra"] == "15, a map of 5 x 4 pixels (each 6.25 x 5 µm)"


@pytest.mark.parametrize(
    ("file", "geometry"),
    [("envi/CA small UF.hdr", (16, 13, 25, 25)), ("pe_fsm/4x4_pixel_PE_image.fsm", (4, 4, 50, 50))],
)
def test_real_maps(formats_dir, file, geometry):
    assert maps_of(read_spectra(formats_dir / file)) == [(Path(file).name, *geometry)]
