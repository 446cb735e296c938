"""Files that are easy to misread, and others of their kinds."""

import gzip
import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from polymerid.errors import InputError
from polymerid.io import limits, read_spectra, read_table
from polymerid.io.heading_classes import classes_in_headings

PE, PP, PS, PET = (2850, 2916), (2917, 2950), (696, 700), (1240, 1715)


def assert_strongest_bands(read, *polymers):
    strongest = read.wavenumbers[np.nanargmax(read.absorbance, axis=1)]
    for found, bands in zip(strongest, polymers, strict=True):
        assert np.abs(found - bands).min() <= 12


@pytest.fixture
def edited(cases, tmp_path):
    """Copies a case with its companions, and replaces patterns in it."""

    def edit(name, replacements):
        for file in cases.glob(f"{name.partition('.')[0]}.*"):
            shutil.copy(file, tmp_path)
        text = (cases / name).read_text()
        for pattern, replacement in replacements.items():
            text, count = re.subn(pattern, replacement, text)
            assert count
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return edit


@pytest.mark.parametrize(
    ("name", "polymers"),
    [
        ("opus_match_block.0", [PE]),
        ("log_1_over_r.spc", [PET]),
        ("comma_yfactor_exponent.jdx", [PE]),
        ("last_record_one_byte_long.spa", [PE]),
        ("own_axis_each.spc", [PE, PS]),
        ("float_and_fixed.spc", [PE, PS]),
        ("error_cells.xls", [PE]),
        ("rows_dropped.parquet", [PE, PE]),
        ("envi_empty_value.hdr", [PE] * 6),
        ("envi_gain.hdr", [PE] * 6),
        ("envi_compressed.hdr", [PE] * 6),
        ("orange_numeric_meta.tab", [PE, PP]),
        ("wide_units_row.csv", [PE, PE]),
    ],
)
def test_cases_give_their_polymers(cases, name, polymers):
    read = read_spectra(cases / name)
    assert_strongest_bands(read, *polymers)
    assert -0.01 < np.nanmin(read.absorbance) < np.nanmax(read.absorbance) < 1.5


@pytest.mark.parametrize(
    "replacements",
    [
        {"9,5E-05": "0,000095 $$ scale"},
        {"9,5E-05": " 9,5e-005"},
        {"=600.00": "=600,000", "=4000.00": "=4.000,00", "=1.0": "=1,0", "=426": "=426,000"},
        {"=600.00": "=6,0E+02", "=4000.00": "=4,0E+03 1/CM", "##YFACTOR": "## y_factor"},
        {r"\n(\d+) (\d+)": r"\n\1,00 \2,0"},
        {r"(\d) (\d)": r"\1,\2"},
    ],
)
def test_jcamp_numbers_however_spelled(edited, replacements):
    plain = read_spectra(edited("comma_yfactor_exponent.jdx", {"9,5": "9.5"}))
    assert plain.absorbance[0, 0] == pytest.approx(-np.log10(10282 * 9.5e-5))
    read = read_spectra(edited("comma_yfactor_exponent.jdx", replacements))
    assert_allclose([read.wavenumbers, *read.absorbance], [plain.wavenumbers, *plain.absorbance])


def test_jcamp_ntuples_with_decimal_commas(write, axis, spectrum):
    def read(factors):
        header = (
            "##TITLE=t\n##JCAMP-DX=5.01\n##DATA TYPE=INFRARED SPECTRUM\n##NTUPLES=IR\n"
            "##VAR_NAME=X,Y\n##SYMBOL=X,Y\n##VAR_TYPE=INDEPENDENT, DEPENDENT\n##VAR_DIM=838, 838\n"
            f"##UNITS=1/CM, ABSORBANCE\n##FIRST=652,0, 0\n##LAST=4000,0, 0\n##FACTOR={factors}\n"
            "##PAGE=N=1\n##DATA TABLE=(X++(Y..Y)), XYDATA\n"
        )
        end = "##END NTUPLES=\n##END=\n"
        return read_spectra(
            write("a.jdx", axis, spectrum(), above=header, below=end, separator=" ")
        )

    assert_allclose(read("1, 2,5E-01").absorbance[0], spectrum() / 4)
    with pytest.raises(InputError, match="separators and decimal marks"):
        read("1,2,5E-01")


@pytest.mark.parametrize(
    ("replacements", "cause"),
    [
        ({"9,5E-05": "9,5,5"}, "YFACTOR is '9,5,5'"),
        ({"1/CM": "MILLISECONDS"}, "MILLISECONDS"),
        ({"1/CM": "CHANNEL NUMBER"}, "CHANNEL NUMBER"),
        ({"TRANSMITTANCE": "PICOAMPERES"}, "PICOAMPERES"),
        ({"INFRARED": "EPR"}, "EPR"),
        ({"INFRARED SPECTRUM": "RAMAN PEAK LIST"}, "Raman"),
    ],
)
def test_jcamp_refusals_quote_the_header(edited, replacements, cause):
    with pytest.raises(InputError, match=cause):
        read_spectra(edited("comma_yfactor_exponent.jdx", replacements))


def test_ion_mobility_is_refused(cases):
    with pytest.raises(InputError, match="declares 'ION MOBILITY SPECTRUM'"):
        read_spectra(cases / "time_axis.jdx")


@pytest.mark.parametrize(
    "above", ["Time (ms),y", "m/z,y", "2theta,y", "Shift [ppm],y", "XUNITS,SECONDS", "YUNITS,Volts"]
)
def test_text_that_declares_another_measurement(write, axis, spectrum, above):
    with pytest.raises(InputError, match="not an infrared"):
        read_spectra(write("a.csv", axis, spectrum(), above=f"{above}\n"))


@pytest.mark.parametrize("heading", ["Energy (cm-1)", "Frequency", "PE 5 min", "PE (5 min)", "PS"])
def test_headings_that_only_resemble_another_axis(write, axis, spectrum, heading):
    read = read_spectra(write("a.csv", axis, spectrum(), above=f"{heading},Absorbance\n"))
    assert_array_equal(read.wavenumbers, axis)


@pytest.mark.parametrize("kept", [2500, 2404, 2403, 1000])
def test_an_omnic_file_that_is_cut_short(cases, tmp_path, kept):
    (tmp_path / "a.spa").write_bytes((cases / "last_record_one_byte_long.spa").read_bytes()[:kept])
    with pytest.raises(InputError, match="truncated"):
        read_spectra(tmp_path / "a.spa")


def test_old_workbooks_keep_their_kinds_of_cell(cases, tmp_path):
    read = read_spectra(cases / "error_cells.xls")
    assert list(read.wavenumbers[np.isnan(read.absorbance[0])]) == [1712]
    content = (cases / "error_cells.xls").read_bytes()
    cell = re.compile(rb"(\x05\x02\x08\x00.{6})\x2a\x01", re.DOTALL)  # A BOOLERR record of #N/A.
    (tmp_path / "ref.xls").write_bytes(cell.sub(lambda found: found[1] + b"\x17\x01", content))
    assert_array_equal(read_spectra(tmp_path / "ref.xls").absorbance, read.absorbance)
    (tmp_path / "true.xls").write_bytes(cell.sub(lambda found: found[1] + b"\x01\x00", content))
    with pytest.raises(InputError, match="'True' where a number belongs"):
        read_spectra(tmp_path / "true.xls")
    sheet = read_table(cases / "dates.xls", text=True)
    assert list(sheet.iloc[0]) == ["river", "2024-05-17", "False"]


INDEXES = {
    "dropped": lambda table: table.set_axis(table.index.delete(3).append(pd.Index([900]))),
    "late": lambda table: table.set_axis(table.index + 200),
    "late and uneven": lambda table: table.set_axis(200 + table.index**2),
    "named": lambda table: table.rename_axis("row"),
    "text": lambda table: table.set_axis([f"r{row}" for row in table.index]),
    "axis": lambda table: table.set_index("x"),
    "unnamed axis": lambda table: table.set_index("x").rename_axis(None),
    "range": lambda table: table.drop(columns="x").set_axis(pd.RangeIndex(652, 4001, 4)),
    "two levels": lambda table: table.set_index("x", append=True).swaplevel(),
}


@pytest.mark.parametrize("index", INDEXES)
def test_any_pandas_index(tmp_path, monkeypatch, axis, spectrum, index):
    monkeypatch.setattr(limits, "BATCH_VALUES", 300)
    table = pd.DataFrame({"x": axis, "p1": spectrum(1), "p2": spectrum(2)})
    INDEXES[index](table).to_parquet(tmp_path / "a.parquet")
    read = read_spectra(tmp_path / "a.parquet")
    assert list(read.ids) == ["p1", "p2"]
    assert_array_equal([read.wavenumbers, *read.absorbance], table.T)


def test_row_numbers_are_no_ids_and_no_column_of_a_sheet(tmp_path, axis, spectrum):
    table = pd.DataFrame([spectrum(1), spectrum(2)], columns=list(map(str, axis)), index=[0, 7])
    table.assign(particle=["a", "b"]).to_parquet(tmp_path / "a.parquet")
    assert list(read_spectra(tmp_path / "a.parquet").ids) == ["a", "b"]
    assert list(read_table(tmp_path / "a.parquet")) == [*table, "particle"]


def test_envi_bad_bands_are_missing(cases):
    listed = re.search(r"bbl = \{(.*?)\}", (cases / "envi_bad_bands.hdr").read_text())[1]
    bad = np.array(listed.split(","), int) == 0
    assert bad.any()
    assert_array_equal(np.isnan(read_spectra(cases / "envi_bad_bands.hdr").absorbance), [bad] * 6)


def test_envi_gains_and_offsets(cases, edited):
    stored = np.fromfile(cases / "envi_gain.dat", "<i2").reshape(6, -1)
    assert_allclose(read_spectra(cases / "envi_gain.hdr").absorbance, stored / 1e4, rtol=1e-6)
    offsets = np.linspace(0, 0.1, 425)
    field = f"data offset values =\n{{{', '.join(map(str, offsets))}}}\nbyte order =\nsensor ="
    read = read_spectra(edited("envi_gain.hdr", {"byte order =": field}))
    assert_allclose(read.absorbance, stored / 1e4 + offsets, rtol=1e-6)
    with pytest.raises(InputError, match="424 of 'data gain values' for 425 bands"):
        read_spectra(edited("envi_gain.hdr", {r"\{0.0001,": "{"}))


def test_gzipped_envi_is_whole_and_within_the_limits(cases, edited):
    packed = (cases / "envi_compressed.dat").read_bytes()
    header = edited("envi_compressed.hdr", {})
    assert read_spectra(header).absorbance.tobytes() == gzip.decompress(packed)
    for damaged in (packed[:-20], packed[:-8] + bytes(8), gzip.compress(bytes(99))):
        header.with_suffix(".dat").write_bytes(damaged)
        with pytest.raises(InputError, match="truncated"):
            read_spectra(header)
    with pytest.raises(InputError, match="200 times its size"):
        read_spectra(edited("envi_compressed.hdr", {"lines = 2": "lines = 200000"}))


@pytest.mark.parametrize(
    "rows",
    [
        [("", "-", "µm")],
        [("-", "–", "-")],
        [("unit", "", "µm")],
        [("", "", "[µm]")],
        [("s", "c", "c"), ("m", "", "weight")],
        [("p0 p1", "continuous", "continuous"), ("meta", "", "class")],
    ],
)
def test_rows_that_describe_the_columns(write, axis, spectrum, rows):
    under = [[name, *[cell] * len(axis), size] for name, cell, size in rows]
    spectra = [[f"p{seed}", *spectrum(seed), 50] for seed in range(2)]
    read = read_spectra(write("a.csv", *zip(["id", *axis, "size"], *under, *spectra, strict=True)))
    assert list(read.ids) == ["p0", "p1"]
    assert_array_equal(read.absorbance, [spectrum(0), spectrum(1)])


def test_a_row_of_units_declares_them_but_a_named_row_is_a_spectrum(write, axis, spectrum):
    def read(name, cell):
        rows = ["id", *axis], [name, *[cell] * len(axis)], ["p1", *100 * 10 ** -spectrum()]
        return read_spectra(write("a.csv", *zip(*rows, strict=True)))

    assert read("", "%R").origins[0].unit == "%R"
    with pytest.raises(InputError, match="p0: it has no values"):
        read("p0", "-")


def test_roles_under_spectra_in_columns(write, axis, spectrum):
    above = "wavenumber,a,b\ncontinuous,continuous,continuous\nmeta,,\n"
    read = read_spectra(write("a.tab", axis, spectrum(0), spectrum(1), above=above))
    assert list(read.ids) == ["a", "b"]


@pytest.mark.parametrize(
    "name",
    [
        *("opus_match_block.0", "own_axis_each.spc", "comma_yfactor_exponent.jdx"),
        *("last_record_one_byte_long.spa", "error_cells.xls", "rows_dropped.parquet"),
        *("envi_compressed.hdr", "wide_units_row.csv"),
    ],
)
def test_names_that_are_not_utf8(cases, tmp_path, run_command, name):
    latin = os.fsdecode("grün".encode("latin-1"))
    try:
        folder = tmp_path / latin
        folder.mkdir()
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    files = list(cases.glob(f"{name.partition('.')[0]}.*"))
    copies = [shutil.copy(file, folder / f"{latin}{file.suffix}") for file in files]
    assert_array_equal(read_spectra(folder).absorbance, read_spectra(cases / name).absorbance)
    assert run_command("inspect", folder, "--out", tmp_path / "rows.csv")[0] == 0
    assert r"gr\xfcn" in (tmp_path / "rows.csv").read_text(encoding="utf-8")
    for copy in (copy for copy in copies if copy.suffix != ".hdr"):
        copy.write_bytes(copy.read_bytes()[:200])
    with pytest.raises(InputError, match=r"gr\\xfcn") as refusal:
        read_spectra(folder)
    assert str(refusal.value).isprintable()


@pytest.mark.parametrize(
    ("headings", "classes"),
    [
        ("PA6|PA66|PA12", None),
        ("PA-6|PA-66|PA 11|PA 12", None),
        ("Nylon 6|Nylon 66|Nylon 6-6|Nylon 6.10|Nylon 6/12|PA_6|PA_66", None),
        ("PEG 400|PEG 4000|PE", None),
        ("PA6|PA66|PA12|PE1|PE2|PP1", "PA6|PA66|PA12|PE|PE|PP"),
        ("PA6_1|PA6_2|PA66_1|PA 12 (1)|PE_3|PE_70", "PA6|PA6|PA66|PA 12|PE|PE"),
        ("PA6|PA6.1|PA66|PA66.1|PE|PE.1", "PA6|PA6|PA66|PA66|PE|PE"),
        ("PA6|PA66|PE_1|PE_2|PP", "PA6|PA66|PE|PE|PP"),
        ("PA4|PA5|PA6|PE1", "PA|PA|PA|PE"),
        ("PA1|PA2|PA66|PE1", "PA|PA|PA66|PE"),
        ("PE1|PE2|PE3|PE4|PE5|PA6|PP7", "PE|PE|PE|PE|PE|PA|PP"),
    ],
)
def test_numbers_in_headings_count_or_name(headings, classes):
    assert classes_in_headings(headings.split("|"), "a.csv") == (classes or headings).split("|")


def test_numbers_that_may_count_or_name_are_refused():
    with pytest.raises(InputError, match="PEG400, PEG4000 could be one class or several"):
        classes_in_headings(["PEG400", "PEG4000", "PE1"], "a.csv")
