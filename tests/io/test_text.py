"""Spectra in text and workbooks, as people save them."""

import csv
import gzip
import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from polymerid.errors import InputError
from polymerid.io import ReadOptions, read_spectra
from polymerid.io.dialect import Dialect, parse_number
from polymerid.io.tables import text

TITLES = ["", "Probe 3: Größe 5 µm\n", 'Run 12, 2024; a 5" disk\n\nOperator\tJo\n', "# exported\n"]
FOOTERS = ["", "\n\n", "END\n", "\nTotal: 40 points\nPrinted 2024-01-02\n"]


def assert_holds(path, axis, *spectra):
    read = read_spectra(path)
    assert_allclose(read.wavenumbers, axis, rtol=1e-12)
    assert_allclose(read.absorbance, spectra, rtol=1e-12)
    return read


@settings(max_examples=200)
@given(
    marks=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", " .", " ,", "|."]),
    spelling=st.sampled_from(["{:.4f}", "{:.6e}", "{:+.5E}", "{!r}", "{:10.4f}", '"{:.4f}"']),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
    title=st.sampled_from(TITLES),
    footer=st.sampled_from(FOOTERS),
    in_rows=st.booleans(),
    count=st.integers(1, 3),
    seed=st.integers(0, 2**32),
)
def test_any_dialect_gives_the_numbers_written(
    tmp_path_factory, marks, spelling, newline, encoding, title, footer, in_rows, count, seed
):
    random = np.random.default_rng(seed)
    numbers = np.vstack([np.arange(40) * 7.25 + 1200, random.normal(0.1, 1, (count, 40))])
    spelled = [[spelling.format(number) for number in row] for row in numbers.tolist()]
    expected = np.array([[float(cell.strip('"')) for cell in row] for row in spelled])
    names = ["id" if in_rows else "wavenumber", *(f"s{row}" for row in range(count))]
    rows = [
        [name, *(cell.replace(".", marks[1]) for cell in row)]
        for name, row in zip(names, spelled, strict=True)
    ]
    body = "".join(
        marks[0].join(row) + "\n" for row in (rows if in_rows else zip(*rows, strict=True))
    )
    path = tmp_path_factory.getbasetemp() / "dialect.csv"
    path.write_bytes((title + body + footer).replace("\n", newline).encode(encoding))

    read = read_spectra(path, ReadOptions(unit="absorbance"))
    assert_array_equal(read.wavenumbers, expected[0])
    assert_array_equal(read.absorbance, expected[1:])


@settings(max_examples=100)
@given(st.lists(st.lists(st.text('ab ,"\n1.', max_size=6), min_size=2, max_size=4), min_size=1))
def test_cells_are_cut_as_the_csv_module_cuts_them(rows):
    written = io.StringIO()
    csv.writer(written).writerows(rows)
    grid = text.TextGrid(written.getvalue().encode(), Dialect(","))
    assert [grid.row(row) for row in range(len(grid.widths))] == [
        [cell.strip() for cell in row] for row in rows
    ]


@pytest.mark.parametrize(
    ("cell", "grouping", "number"),
    [
        ("649,8934", "", 649.8934),
        ("3.999,5", "", 3999.5),
        ("3,999.5", "", 3999.5),
        ("3 999,5", "", 3999.5),
        ("3,999", ",", 3999),
        ("0,999", ",", 0.999),
        ("−1.5D-02", "", -0.015),
        ("93.2 %", "", 93.2),
        ("1_000", "", None),
        ("1.2.3", "", None),
    ],
)
def test_numbers_as_they_are_spelled(cell, grouping, number):
    assert parse_number(cell, grouping) == number


def test_thousands_marks(write, axis, spectrum):
    grouped = [f"{x:,.0f}".replace(",", ".") for x in axis]
    values = [str(y).replace(".", ",") for y in spectrum()]
    assert_holds(write("a.csv", grouped, values, separator=";"), axis, spectrum())


@pytest.mark.parametrize(
    ("encoding", "label"),
    [
        ("utf-8", "\uff30\uff25 ✅"),
        ("utf-8", "\u03b1-cellulose"),
        ("cp1252", "Polyéthylène"),
        ("cp1252", "PE \u2013 5 µm"),
        ("utf-16", "ポリエチレン"),
    ],
)
def test_encodings(write, axis, spectrum, encoding, label):
    columns = np.c_[axis, spectrum()]
    path = write("a.csv", ["id", "a"], ["class", label], *columns, encoding=encoding)
    assert list(read_spectra(path).labels) == [label]


@pytest.mark.parametrize("encoding", ["cp1251", "cp932", "gb18030", "utf-16-le", "utf-32"])
def test_numbers_survive_any_encoding(write, monkeypatch, axis, spectrum, encoding):
    monkeypatch.setattr(text, "CHUNK_BYTES", 8000)
    path = write("a.csv", axis, spectrum(), above="Полиэтилен\n", encoding=encoding)
    assert_holds(path, axis, spectrum())


@pytest.mark.parametrize(
    ("above", "below", "separator"),
    [
        ("# wavenumber absorbance\n", "", " "),
        ("Wavenumber (cm-1)   Absorbance (a.u.)\n", "", "   "),
        ("My wavenumber scan of Monday\n", "", " "),
        ("Particle 300 um,PE\n", "", ","),
        ("Resolution,4 cm-1\n", "", ","),
        ("", "\nPeaks\n2915,0.8\n2848,0.7\n1471,0.3\n717,0.2\n", ","),
        ("Peaks\n2915,0.8\n2848,0.7\n1471,0.3\n\ncm-1,A\n", "", ","),
    ],
)
def test_what_surrounds_the_numbers(write, axis, spectrum, above, below, separator):
    path = write("a.txt", axis, spectrum(), above=above, below=below, separator=separator)
    assert_holds(path, axis, spectrum())


def test_perkinelmer_text_declares_its_unit_and_length(write, axis, spectrum):
    header = "PE IR  SPECTRUM  ASCII  PEDS  4.00\n#GR\nCM-1\nA\n1\n0\n652\n4\n838\n8\n#DATA\n"
    whole = write("a.asc", axis, spectrum(), above=header, separator="\t")
    assert assert_holds(whole, axis, spectrum()).origins[0].unit_basis == "declared"
    with pytest.raises(InputError, match="declares 838 points, but there are 500"):
        read_spectra(write("b.asc", axis[:500], spectrum()[:500], above=header, separator="\t"))


@pytest.mark.parametrize("titles", ["sample,blank,PE", "PE,PP,PS absorbance"])
def test_no_column_of_values_is_lost_to_its_title(write, axis, spectrum, titles):
    spectra = [spectrum(seed) for seed in range(3)]
    assert_holds(write("a.csv", axis, *spectra, above=f"cm-1,{titles}\n"), axis, *spectra)


def test_pairs_under_their_titles(write, axis, spectrum):
    above = "PE,,PP,\n" + ",".join(["Wavenumber (cm-1),Abs"] * 2) + "\n"
    path = write("a.csv", axis, spectrum(0), axis, spectrum(1), above=above)
    assert list(assert_holds(path, axis, spectrum(0), spectrum(1)).ids) == ["PE", "PP"]


def test_a_pair_without_wavenumbers_is_not_dropped(write, axis, spectrum):
    above = ",".join(["Wavenumber,Absorbance"] * 2) + "\n"
    path = write("a.csv", axis, spectrum(0), [""] * len(axis), spectrum(1), above=above)
    with pytest.raises(InputError, match="column 3 lacks the wavenumber"):
        read_spectra(path)


@pytest.mark.parametrize("headings", [("wavenumber", "intensity"), ("variable", "value")])
@pytest.mark.parametrize(
    "keys",
    [{"id": [1, 2, 3, 4], "class": list("aabb")}, {"sample": list("aabb"), "run": [1, 2, 1, 2]}],
)
@pytest.mark.parametrize("by_spectrum", [False, True])
def test_long_tables(tmp_path, axis, spectrum, headings, keys, by_spectrum):
    spectra = [spectrum(seed) for seed in range(4)]
    wide = pd.DataFrame(spectra, columns=axis).assign(**keys)
    long = wide.melt(list(keys), None, *headings)
    (long.sort_values(list(keys)) if by_spectrum else long).to_csv(tmp_path / "a.csv", index=False)
    assert_holds(tmp_path / "a.csv", axis, *spectra)


def test_headings_of_wavenumbers_as_matlab_cleans_them(write, axis, spectrum):
    headings = [f"x{x}".replace(".", "_") for x in axis + 0.25]
    rows = [["id", *headings], ["a", *spectrum()]]
    assert_holds(write("a.csv", *zip(*rows, strict=True)), axis + 0.25, spectrum())


@pytest.mark.parametrize("place", [0, 1, 300, -1])
@pytest.mark.parametrize("spelling", ["", "n/a", "#REF!", "about {}"])
@pytest.mark.parametrize("in_rows", [False, True])
def test_a_spoiled_wavenumber_is_refused(write, axis, spectrum, place, spelling, in_rows):
    wavenumbers = list(axis)
    wavenumbers[place] = spelling.format(axis[place])
    cells = ["id", *wavenumbers], ["a", *spectrum()]
    with pytest.raises(InputError, match=r"(no|not by a) wavenumber|numbers? belong"):
        read_spectra(write("a.csv", *(zip(*cells, strict=True) if in_rows else cells)))


def test_workbooks(tmp_path, axis, spectrum):
    book, old = openpyxl.Workbook(), xlwt.Workbook()
    book.active.append(["Measured in May"])
    sheet, old_sheet = book.create_sheet("Data"), old.add_sheet("Data")
    for row in [["Particle 3"], [], [None, "cm-1", "A"]]:
        sheet.append(row)
    for row, (x, y) in enumerate(zip(axis, spectrum(), strict=True)):
        sheet.append([None, x, str(y).replace(".", ",") if row % 2 else y])
        old_sheet.write(row, 0, x)
        old_sheet.write(row, 1, y)
    book.save(tmp_path / "a.xlsx")
    old.save(tmp_path / "a.xls")
    read = assert_holds(tmp_path / "a.xlsx", axis, spectrum())
    assert read.origins[0].block == "sheet Data, one spectrum"
    assert_holds(tmp_path / "a.xls", axis, spectrum())


def test_wavenumbers_in_any_order_with_repeats_averaged(write, axis, spectrum):
    uneven = np.delete(axis, np.s_[::3])
    values = spectrum(wavenumbers=uneven)
    x, y = np.append(uneven, uneven[50]), np.append(values, values[50] + 0.02)
    order = np.random.default_rng(0).permutation(len(x))
    values[50] += 0.01
    assert_holds(write("shuffled.csv", x[order], y[order]), uneven, values)
    assert_holds(write("descending.csv", axis[::-1], spectrum()[::-1]), axis, spectrum())


@pytest.mark.parametrize("name", ["{}", "wvn{}", "X{}", "{} cm-1", "cm-1_{}"])
def test_wavenumbers_as_headings_sorted_as_text(tmp_path, axis, spectrum, name):
    table = pd.DataFrame([spectrum(0), spectrum(1)], columns=[name.format(x) for x in axis + 0.5])
    table.sort_index(axis=1).to_csv(tmp_path / "a.csv")
    assert_holds(tmp_path / "a.csv", axis + 0.5, spectrum(0), spectrum(1))


def test_other_arrangements_of_columns(write, axis, spectrum):
    one, two, index = spectrum(0), spectrum(1), range(len(axis))
    assert_holds(write("index.csv", index, axis, one, above=",x,y\n"), axis, one)
    assert_holds(write("swapped.csv", one, axis), axis, one)
    assert_holds(write("error.csv", axis, one, two, above="cm-1,absorbance,sd\n"), axis, one)
    remarks = ["", "Sample: PE"] + [""] * (len(axis) - 2)
    assert_holds(write("remarks.csv", axis, one, remarks), axis, one)
    assert_holds(write("pairs.csv", axis, one, axis, two), axis, one, two)
    ids = np.repeat(["a", "b"], len(axis))
    tidy = write("tidy.csv", ids, np.tile(axis, 2), np.r_[one, two], above="id,wavenumber,y\n")
    assert list(assert_holds(tidy, axis, one, two).ids) == ["a", "b"]


def test_numbered_spectra_are_not_taken_for_an_axis(write, axis, spectrum):
    spectra, numbers = np.array([spectrum(seed) for seed in range(12)]), range(1001, 1013)
    heading = "," + ",".join(map(str, numbers)) + "\n"
    assert_holds(write("columns.csv", axis, *spectra, above=heading), axis, *spectra)
    heading = "X," + ",".join(f"S{100 * n}" for n in range(1, 13)) + "\n"
    assert_holds(write("titled.csv", axis, *spectra, above=heading), axis, *spectra)
    heading = "," + ",".join(map(str, axis)) + "\n"
    assert_holds(write("rows.csv", numbers, *spectra.T, above=heading), axis, *spectra)
    assert_holds(write("bare_columns.csv", axis, *spectra), axis, *spectra)
    assert_holds(write("bare_rows.csv", *np.vstack([axis, spectra]).T), axis, *spectra)


def test_a_table_read_in_many_chunks(tmp_path, monkeypatch, axis, spectrum):
    spectra = [spectrum(seed) for seed in range(30)]
    table = pd.DataFrame(spectra, columns=axis).assign(note='two\nlines, "quoted"')
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(table.to_csv().encode()))
    monkeypatch.setattr(text, "CHUNK_BYTES", 20_000)
    assert list(assert_holds(tmp_path / "a.csv.gz", axis, *spectra).ids) == list(
        map(str, range(30))
    )


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda lines: ["NPOINTS,838\n", *lines[:500]], "declares 838 points, but there are 500"),
        (lambda lines: [*lines[:500], "2652"], "truncated"),
        (lambda lines: [*lines[:500], "2652.0,oops\n", *lines[501:]], "line 501 has 'oops'"),
        (lambda lines: [*lines[:500], "2652,0,0.3\n", *lines[501:]], "line 501 has 3 cells"),
        (lambda lines: [*lines[:500], ",0.3\n", *lines[501:]], "line 501 .* no wavenumber"),
        (lambda lines: [*lines[:500], "#REF!,0.3\n", *lines[501:]], "line 501 .* no wavenumber"),
        (lambda lines: [*lines[:500], "2652;0.3\n", *lines[501:]], "line 501 has '2652;0.3'"),
        (lambda lines: [*lines, "Second particle\n", *lines], "start again after line 839"),
        (lambda lines: [line.replace(".", ",") for line in lines], "separators and decimal marks"),
        (lambda lines: ["not a spectrum"], "no spectrum found"),
        (lambda lines: [], "empty"),
    ],
)
def test_spoiled_text_is_refused_with_its_cause(write, axis, spectrum, spoil, cause):
    path = write("spoiled.csv", axis, spectrum())
    path.write_text("".join(spoil(path.read_text().splitlines(keepends=True))))
    with pytest.raises(InputError, match=f"^spoiled.csv: .*{cause}"):
        read_spectra(path)


def test_bad_rows_of_a_table_are_reported_and_the_others_read(write, axis, spectrum):
    rows = [["id", *axis]] + [[name, *spectrum()] for name in "abcde"]
    rows[2][9], rows[3][1:] = "oops", [0.5] * len(axis)
    path = write("t.csv", *zip(*rows, strict=True))
    path.write_text(path.read_text()[:-3000])
    failures = []
    assert list(read_spectra(path, on_failure=failures.append).ids) == ["a", "d"]
    causes = " | ".join(map(str, failures))
    assert re.search("b: line 3 has 'oops'.*c: it is a flat line.*e: line 6 .*truncated", causes)
