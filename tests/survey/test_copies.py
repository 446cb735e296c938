from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.signal import savgol_filter

from polymerid import identify
from polymerid.copies.measurements import Measurements
from polymerid.datasets.simulated import simulate_library
from polymerid.io.cube import Cube
from polymerid.maps.analysed import unanalysed
from polymerid.maps.copies import map_measurements
from polymerid.maps.examined import examine, examine_file, read_examined
from polymerid.maps.simulation import Scene, envi_files, simulate_filter
from polymerid.spectra import Origin, Spectra

AXIS = np.arange(600.0, 3700, 2)
BASELINE = 0.1 + 0.05 * np.sin(AXIS / 700)
SCENE = Scene((40, 48), 300, particles=6, lengths=(5, 12), absorbance=(0.3, 1))


def bands(*centres):
    return sum(0.5 / (1 + ((AXIS - centre) / 12) ** 2) for centre in centres)


PE, PS = bands(720, 1465, 2850, 2915), bands(698, 755, 1452, 1493, 1601, 2920, 3026)


def measured(seed=0, clean=PE, noise=1e-3):
    return clean + BASELINE + np.random.default_rng(seed).normal(0, noise, len(AXIS))


def corrected(values):
    return (values - BASELINE) * AXIS / 1000


def numbers_of(files):
    """`files` has each file's values on AXIS, or its axis and values."""
    measurements = Measurements()
    for file, content in files.items():
        axis, values = content if isinstance(content, tuple) else (AXIS, content)
        values = np.atleast_2d(values)
        ids = [file] if len(values) == 1 else [f"{file}#{row}" for row in range(len(values))]
        origins = np.fromiter([Origin(file)] * len(ids), object)
        measurements.add(Spectra(axis, values, np.array(ids), origins=origins))
    return measurements.numbers().tolist()


PROCESSING = {
    "baseline": lambda a: a - BASELINE,
    "ATR": lambda a: a * AXIS / 1000,
    "cropped": lambda a: (AXIS[100:500], a[100:500]),
    "smoothed": lambda a: savgol_filter(corrected(a), 15, 3),
    "resampled": lambda a: (AXIS[:-9:2] + 0.7, np.interp(AXIS[:-9:2] + 0.7, AXIS, corrected(a))),
    "gap": lambda a: np.where(abs(AXIS - 2350) < 100, np.nan, corrected(a)),
}


@pytest.mark.parametrize("processing", PROCESSING)
@pytest.mark.parametrize("name", ["a/p1.csv", "b/c/p1.dpt"])
def test_a_processed_export_joins_its_namesake_and_a_second_measurement_does_not(processing, name):
    process = PROCESSING[processing]
    assert numbers_of({"a/p1.dpt": measured(), name: process(measured())}) == [0, 0]
    assert numbers_of({"a/p1.dpt": measured(), name: process(measured(1))}) == [0, 1]


@pytest.mark.parametrize("noise", [0, 1e-3])
@pytest.mark.parametrize(
    "names",
    [
        ("p1.dpt", "P1.CSV"),
        ("p1.0", "p1.0.dpt"),
        ("p1.0", "csv/p1.csv.gz"),
        ("opus/p1.0", "export/p1_0.txt"),
        ("p1.csv", "p1_bc.csv"),
        ("p1.csv", "p1 baseline corrected.csv"),
        ("p1.csv", "corrected_p1.csv"),
        ("p1.csv", "p1_sg11.csv"),
    ],
)
def test_names_of_exports(names, noise):
    values = measured(noise=noise).round(4)
    assert numbers_of({names[0]: values, names[1]: corrected(values).round(4)}) == [0, 0]


@pytest.mark.parametrize(
    "names", [("river/p1.csv", "lake/p1.csv"), ("p1.0", "p1.1"), ("p1_1.csv", "p1_2.csv")]
)
def test_clean_second_measurements_stay_apart(names):
    first, second = measured(0, noise=2e-5), corrected(measured(1, noise=2e-5))
    assert numbers_of({names[0]: first.round(4), names[1]: second.round(4)}) == [0, 1]


def test_namesakes_that_share_only_some_noise_or_no_bands_stay_apart():
    noisy = measured(noise=5e-3)
    assert numbers_of({"bottle.csv": noisy, "bottle.txt": noisy - PE + PS}) == [0, 1]
    again = noisy + np.random.default_rng(1).normal(0, 4e-4, len(AXIS))
    assert numbers_of({"river/p1.csv": noisy, "lake/p1.csv": again}) == [0, 1]


def test_an_export_joins_only_one_of_two_clean_measurements():
    first, second = (measured(seed, noise=1e-4).round(6) for seed in (0, 1))
    files = {"p1.0": first, "p1.1": second, "p1.csv": corrected(second).round(3)}
    numbers = numbers_of(files)
    assert numbers in ([0, 1, 0], [0, 1, 1])  # Three decimals hide which.


def test_each_of_many_samples_finds_its_own_export():
    files = {f"raw/{seed}/p1.csv": measured(seed) for seed in range(20)}
    files |= {f"done/{seed}/p1.csv": corrected(measured(seed)) for seed in range(20)}
    assert numbers_of(files) == [*range(20)] * 2


@pytest.mark.parametrize(("noise", "decimals"), [(2e-5, 4), (1e-4, 4), (1e-4, 3), (5e-4, 3)])
@pytest.mark.parametrize("scatter", [0, 0.2])
def test_fifty_clean_replicates_are_fifty(noise, decimals, scatter):
    scales = 1 + scatter * np.linspace(-1, 1, 50)
    rows = np.round([measured(n, PE * scale, noise) for n, scale in enumerate(scales)], decimals)
    files = {f"{number}.csv": row for number, row in enumerate(rows)}
    assert numbers_of({"all.csv": rows}) == numbers_of(files) == [*range(50)]
    assert numbers_of(files | {"all.csv": rows}) == [*range(50)] * 2


def test_rounded_and_rescaled_exports_need_no_name():
    rows = simulate_library(per_class=1, seed=3, wavenumbers=AXIS).absorbance
    exports = [rows, rows.round(3), rows.round(4), rows.round(5), (rows * 1.7).round(4)]
    files = {f"{number}.csv": export for number, export in enumerate(exports)}
    assert numbers_of(files) == [*range(len(rows))] * len(exports)


def test_pixels_are_nobodys_copy_and_spectra_need_no_file():
    measurements, values = Measurements(), np.array([measured()] * 2)
    assert not len(measurements.numbers())
    pixels = np.fromiter([Origin("map", pixel=(x, 0)) for x in range(2)], object)
    for origins in (pixels, None):
        measurements.add(Spectra(AXIS, values, np.array(["a", "b"]), origins=origins))
    assert measurements.numbers().tolist() == [1, 2, 0, 0]


def binned(values, side):
    rows, columns = (length // side for length in values.shape[:2])
    return (
        values[: rows * side, : columns * side].reshape(rows, side, columns, side, -1).mean((1, 3))
    )


MAP_EXPORTS = {
    "flipped": lambda a: a[::-1],
    "rotated": np.rot90,
    "transposed": lambda a: a.swapaxes(0, 1),
    "rescaled and rounded": lambda a: (1.5 * a[:, ::-1]).round(3),
    "cropped": lambda a: a[3:30, 7:40],
    "binned": lambda a: binned(a, 2),
    "binned and rotated": lambda a: np.rot90(binned(a, 3), 3),
    "every second pixel": lambda a: a[::2, ::2],
}


@pytest.fixture(scope="module")
def filter_map(small_library):
    return simulate_filter(small_library, SCENE)


@pytest.fixture(scope="module")
def analysed(filter_map, small_model):
    return lambda values, axis=filter_map.wavenumbers: examine(Cube.of(axis, values), small_model)


@pytest.mark.parametrize("export", MAP_EXPORTS)
def test_a_maps_export_has_the_same_particles(filter_map, analysed, export):
    change = MAP_EXPORTS[export]
    original, copy = analysed(filter_map.absorbance), analysed(change(filter_map.absorbance))
    maps, particles, _ = map_measurements([original, copy])
    assert maps.tolist() == map_measurements([copy, original])[0].tolist() == [0, 0]
    assert particles[:6].tolist() == [*range(6)]
    assert (particles[6:] < 6).sum() >= 3
    for label, number in enumerate(particles[6:], start=1):
        there = change(original.found.labels[..., None] == number + 1)[..., 0]
        assert there[copy.found.labels == label].any() == (number < 6)


def test_a_map_cropped_in_wavenumbers_is_a_copy(filter_map, analysed):
    axis, values = filter_map[:2]
    crops = [analysed(values[..., kept], axis[kept]) for kept in (axis < 2000, axis > 2600)]
    assert map_measurements([*crops, analysed(values)])[0].tolist() == [0, 0, 0]


def test_other_scans_and_tiles_are_no_copies(filter_map, analysed, small_library):
    def simulated(seed=0, **changes):
        return simulate_filter(small_library, replace(SCENE, **changes), seed).absorbance

    clean, rng = simulated(noise=0), np.random.default_rng(1)
    again = [clean + rng.normal(0, 0.002, clean.shape) for _ in range(2)]
    tiles = [filter_map.absorbance[:, :28], filter_map.absorbance[:, 20:]]
    empty = [simulated(seed, particles=0) for seed in (1, 2)]
    scans = [*again, *tiles, *empty, simulated(noise=0.005)[::-1], empty[0][::-1]]
    maps, particles, _ = map_measurements([analysed(values) for values in scans])
    assert maps.tolist() == [*range(7), 4]
    assert_array_equal(particles, np.arange(len(particles)))


@pytest.mark.parametrize("side", [3, 40])
def test_exact_copies_are_told_without_a_model(filter_map, side):
    axis, values = filter_map.wavenumbers, filter_map.absorbance[:side, :side]
    scans = [values, values + np.random.default_rng(0).normal(0, 2e-4, values.shape)]
    maps = [unanalysed(Cube.of(axis, scan)) for scan in (*scans, values.round(3))]
    assert map_measurements(maps[:2])[0].tolist() == [0, 1]
    assert map_measurements(maps[::2])[0].tolist() == [0, 0]
    assert [len(numbers) for numbers in map_measurements([])] == [0, 0, 0]


def test_exports_count_once_in_a_survey(filter_map, model_file, tmp_path):
    axis, values = filter_map[:2]
    files = envi_files(tmp_path / "a.hdr", axis, values, 10)
    files |= envi_files(tmp_path / "a_part.hdr", axis, values[:30, ::-1], 10, "bsq")
    for path, content in files.items():
        path.write_bytes(content)
    for name, spectrum in {"p1.dpt": measured(), "p1.csv": corrected(measured())}.items():
        np.savetxt(tmp_path / name, np.c_[AXIS, spectrum], "%.5f", ",")
    assert identify(tmp_path, model_file)["counted"].sum() == 6 + 1

    maps = []
    for name in ("a", "a_part"):
        examine_file(str(tmp_path / f"{name}.hdr"), str(tmp_path / name), model_file)
        maps += read_examined(tmp_path / name)[1]
    assert map_measurements(maps)[0].tolist() == [0, 0]
