"""Vendors' formats: real files against their manifest, and files that the tests write."""

import contextlib
import csv
import shutil
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from polymerid.errors import InputError
from polymerid.io import ReadOptions, limits, read_spectra, write_spectra
from polymerid.io.formats.detection import read_blocks


@pytest.fixture(scope="module")
def manifest(formats_dir):
    with (formats_dir / "MANIFEST.csv").open(encoding="utf-8") as file:
        return [row | {"path": formats_dir / row["file"]} for row in csv.DictReader(file)]


def readable(manifest):
    return [row for row in manifest if row["expected"].split(";")[0] == "read"]


def test_real_files_have_their_stored_values(manifest):
    for row in readable(manifest):
        (block,) = read_blocks(str(row["path"]))
        assert block.values.shape == (int(row["n_spectra"]), int(row["n_points"])), row["file"]
        found = [*block.axis[[0, -1]], block.values[0, 0], block.values.min(), block.values.max()]
        stored = [float(row[name]) for name in ("x_first", "x_last", "y_first", "y_min", "y_max")]
        assert_allclose(found, stored, rtol=2e-6, err_msg=row["file"])


def test_real_files_become_absorbance(manifest):
    for row in readable(manifest):
        read, stored = read_spectra(row["path"]), row["y_unit"].lower()
        assert read.absorbance.shape == (int(row["n_spectra"]), int(row["n_points"])), row["file"]
        assert np.isfinite(read.absorbance).all(), row["file"]
        if "absorbance" in stored or "log" in stored:
            assert read.absorbance.max() == pytest.approx(float(row["y_max"]), rel=1e-6)
        elif "trans" in stored or "refl" in stored or "%t" in stored:
            top = float(row["y_max"])
            lowest = -np.log10(top / 100 if top > 2 else top)
            assert read.absorbance.min() == pytest.approx(lowest, abs=1e-6), row["file"]


def test_real_files_read_back_the_same_once_converted(manifest, tmp_path):
    for row in readable(manifest):
        read = read_spectra(row["path"])
        write_spectra(read, tmp_path / "t.csv")
        again = read_spectra(tmp_path / "t.csv")
        assert list(again.ids) == list(read.ids)
        assert_array_equal(again.wavenumbers, read.wavenumbers, row["file"])
        assert_array_equal(again.absorbance.astype(read.absorbance.dtype), read.absorbance)


def test_real_files_are_refused_for_what_they_are(manifest):
    refused = [row for row in manifest if "refuse:" in row["expected"] or "old" in row["expected"]]
    assert len(refused) >= 7
    for row in refused:
        cause = row["expected"].partition("refuse: ")[2].removesuffix(" only") or "old SPC layout"
        with pytest.raises(InputError, match=cause):
            read_spectra(row["path"])


def test_real_files_cut_short_are_refused_or_right(manifest, tmp_path):
    unsized = ("csv", "dpt", "shimadzu_txt")  # Text that does not say how long it is.
    for row in (row for row in readable(manifest) if row["path"].parent.name not in unsized):
        whole, content = read_spectra(row["path"]), row["path"].read_bytes()
        named = target = tmp_path / row["path"].name
        if named.suffix == ".hdr":
            shutil.copyfile(row["path"], named)
            target, content = (
                named.with_suffix(".dat"),
                row["path"].with_suffix(".dat").read_bytes(),
            )
        for share in (0.001, 0.02, 0.3, 0.6, 0.9, 0.99):
            target.write_bytes(content[: int(share * len(content))])
            failures = []
            with contextlib.suppress(InputError):
                cut = read_spectra(named, on_failure=failures.append)
                assert_array_equal(cut.absorbance, whole.absorbance, f"{row['file']} at {share}")
                continue
            assert [failure.file for failure in failures] == [named.name]


def test_a_real_map_keeps_its_pixels(formats_dir):
    read = read_spectra(formats_dir / "pe_fsm")
    assert [origin.pixel for origin in read.origins] == [(x, y) for y in range(4) for x in range(4)]
    assert {origin.pixel for origin in read_spectra(formats_dir / "omnic_spg").origins} == {None}


def opus_file(axis, blocks):
    """An OPUS file: a header, a directory, and for each block its values and their parameters."""

    def parameter(name, value):
        kind, data = (
            (0, struct.pack("<i", value)) if name == "NPT" else (1, struct.pack("<d", value))
        )
        if name == "DXU":
            kind, data = 3, b"WN\0\0"
        return name.encode() + b"\0" + struct.pack("<hh", kind, len(data) // 2) + data

    settings = {"NPT": len(axis), "FXV": axis[0], "LXV": axis[-1], "CSF": 1.0, "DXU": 0}
    parameters = b"".join(parameter(*item) for item in settings.items()) + b"END\0\0\0\0\0"
    contents = []
    for kind, values in blocks.items():
        contents += [(kind, values.astype("<f4").tobytes()), (kind | 0x10, parameters)]
    directory, offset = struct.pack("<Iii", 0x3400, 120, 24), 504
    for kind, data in contents:
        directory += struct.pack("<Iii", kind, len(data) // 4, offset)
        offset += len(data)
    header = b"\n\n\xfe\xfe" + struct.pack("<diii", 920622.0, 24, 40, len(contents) + 1)
    return (header + directory).ljust(504, b"\0") + b"".join(data for _, data in contents)


def test_opus_gives_the_processed_block(tmp_path, axis, spectrum, run_command):
    sample_beam, reference_beam, absorbance = 0x0407, 0x040B, 0x100F
    blocks = {sample_beam: spectrum(1), reference_beam: spectrum(2), absorbance: spectrum(0)}
    (tmp_path / "a.0").write_bytes(opus_file(axis, blocks))
    assert_allclose(read_spectra(tmp_path / "a.0").absorbance[0], spectrum(0), rtol=1e-6)
    assert "absorbance, block" in run_command("inspect", tmp_path / "a.0")[1]
    (tmp_path / "b.0").write_bytes(opus_file(axis, {reference_beam: spectrum(2)}))
    with pytest.raises(InputError, match="background"):
        read_spectra(tmp_path / "b.0")


def test_opus_blocks_that_are_no_absorption_spectrum(tmp_path, axis, spectrum):
    result, path = 0x000F, tmp_path / "a.0"
    trace, emission, power, match = (result | kind << 10 for kind in (7, 11, 14, 22))
    log_reflectance, derivative = result | 15 << 10, result | 4 << 10 | 1 << 17
    for other in (trace, emission, power, match, derivative):
        path.write_bytes(opus_file(axis, {log_reflectance: spectrum(0), other: spectrum(1)}))
        assert_allclose(read_spectra(path).absorbance[0], spectrum(0), rtol=1e-6)
        path.write_bytes(opus_file(axis, {other: spectrum(1)}))
        with pytest.raises(InputError, match="not an infrared absorption spectrum"):
            read_spectra(path)


def test_an_opus_3d_block_needs_a_grid(tmp_path, axis, spectrum):
    header = np.array([1, 2, 24, 4 * len(axis), 152, 0], "<i4").view("<f4")
    record = np.zeros(38, "<f4")
    series = np.concatenate([header, spectrum(0), record, spectrum(1), record], dtype="<f4")
    (tmp_path / "a.0").write_bytes(opus_file(axis, {0x100F | 2 << 19: series}))
    with pytest.raises(InputError, match=r"2 spectra are a 3D block.*--grid"):
        read_spectra(tmp_path / "a.0")
    read = read_spectra(tmp_path / "a.0", ReadOptions(grid="2x1"))
    assert_allclose(read.absorbance, [spectrum(0), spectrum(1)], rtol=1e-6)
    assert [origin.pixel for origin in read.origins] == [(0, 0), (1, 0)]


def test_jcamp_and_asp_with_fewer_points_than_declared(write, axis, spectrum):
    header = (
        "##TITLE=t\n##JCAMP-DX=4.24\n##DATA TYPE=INFRARED SPECTRUM\n##XUNITS=1/CM\n"
        f"##YUNITS=ABSORBANCE\n##XFACTOR=1\n##YFACTOR=1\n##FIRSTX={axis[0]}\n##LASTX={axis[-1]}\n"
        f"##NPOINTS={len(axis)}\n##XYDATA=(X++(Y..Y))\n"
    )

    def files(end):
        y = spectrum()[:end]
        yield write("a.jdx", axis[:end], y, above=header, below="##END=\n", separator=" ")
        yield write("a.asp", y, above=f"{len(axis)}\n{axis[0]}\n{axis[-1]}\n1\n2\n4\n")

    for path in files(None):
        read = read_spectra(path)
        assert_allclose([read.wavenumbers, read.absorbance[0]], [axis, spectrum()])
    for path in files(700):
        with pytest.raises(InputError, match=f"{path.name}: .*truncated"):
            read_spectra(path)


@pytest.mark.parametrize(
    ("interleave", "order"), [("bip", (0, 1, 2)), ("bil", (0, 2, 1)), ("bsq", (2, 0, 1))]
)
def test_envi_maps(tmp_path, monkeypatch, axis, spectrum, interleave, order):
    monkeypatch.setattr(limits, "BATCH_VALUES", 3 * len(axis))
    spectra = np.array([spectrum(seed) for seed in range(6)], ">f4")
    (tmp_path / "m.img").write_bytes(spectra.reshape(2, 3, -1).transpose(order).tobytes())
    (tmp_path / "m.hdr").write_text(
        f"ENVI\nsamples = 3\nlines = 2\nbands = {len(axis)}\ndata type = 4\nbyte order = 1\n"
        f"interleave = {interleave}\nwavelength = {{\n" + ",\n".join(map(str, axis)) + "}\n"
    )
    for path in (tmp_path, tmp_path / "m.img"):
        read = read_spectra(path)
        assert_array_equal(read.absorbance, spectra)
        assert read.origins[5].pixel == (2, 1)


@pytest.mark.parametrize("name", ["a.ispd", "a.A2R"])
def test_closed_formats_say_what_to_export(tmp_path, name):
    (tmp_path / name).write_bytes(bytes(100))
    with pytest.raises(InputError, match=r"export .* as text \(CSV\)"):
        read_spectra(tmp_path)
