"""Labelled libraries in each of their forms."""

import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from polymerid.datasets.checksums import library_checksum
from polymerid.datasets.libraries import load_library
from polymerid.datasets.names import library_name
from polymerid.errors import InputError

LABELS = ["PA 6", "PA 6", "PE", "PE", "PP", "PP"]


@pytest.fixture
def table(axis, spectrum):
    return pd.DataFrame([spectrum(seed) for seed in range(6)], columns=list(map(str, axis)))


@pytest.fixture
def files(write, tmp_path, axis, table):
    for number, values in enumerate(table.to_numpy()):
        write(f"files/p{number}.csv", axis, values)
    return tmp_path / "files"


def assert_is_the_library(library, table):
    assert list(library.labels) == LABELS
    assert_array_equal(library.wavenumbers, table.columns.astype(float))
    assert_allclose(library.absorbance, table, rtol=1e-12)


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.xlsx", "a.parquet"])
def test_spectra_in_rows_with_notes(tmp_path, table, name):
    notes = {
        "Polymer Type": LABELS,
        "depth": 3.5,
        "note": 'wet, 5" long',
        "Sample_ID": list("aabbcc"),
    }
    full = pd.concat([pd.DataFrame(notes), table.add_prefix("wvn")], axis=1)
    writers = {"xlsx": full.to_excel, "parquet": full.to_parquet}
    writers.get(name[2:], full.to_csv)(tmp_path / name, index=False)
    library = load_library(tmp_path / name)
    assert_is_the_library(library, table)
    assert list(library.groups) == list("aabbcc")
    assert len(set(library.ids)) == 6
    assert library_name(tmp_path / name) == "a"


@pytest.mark.parametrize(
    "headings",
    [
        LABELS,
        [f"{label}_{number}" for number, label in enumerate(LABELS)],
        ["PA 6", "PA 6.1", "PE", "PE.1", "PP", "PP.1"],
    ],
)
def test_spectra_in_columns_headed_by_their_class(tmp_path, table, headings):
    table.set_axis(headings).T.to_csv(tmp_path / "a.csv", index_label="wavenumber")
    assert_is_the_library(load_library(tmp_path / "a.csv"), table)


@pytest.mark.parametrize("place", [0, 838])
@pytest.mark.parametrize("prefix", ["", "wvn"])
def test_spectra_in_columns_with_a_row_of_classes(tmp_path, table, place, prefix):
    full = table.add_prefix(prefix).set_axis(list("uvwxyz"))
    full.insert(place, "class", LABELS)
    full.T.to_csv(tmp_path / "a.csv")
    library = load_library(tmp_path / "a.csv")
    assert_is_the_library(library, table)
    assert list(library.ids) == list("uvwxyz")


def test_a_folder_for_each_class_zipped_or_not(tmp_path, files, table):
    for number, label in enumerate(LABELS):
        (files / label).mkdir(exist_ok=True)
        shutil.move(files / f"p{number}.csv", files / label)
    (files / "README.txt").write_text("Measured in May.")
    assert_is_the_library(load_library(files), table)
    archive = shutil.make_archive(tmp_path / "library", "zip", tmp_path, "files")
    assert_is_the_library(load_library(archive), table)


@pytest.mark.parametrize("name", ["p{}.csv", "P{}", "C:\\lab\\files\\p{}.csv"])
def test_files_with_a_sheet_of_labels(tmp_path, files, table, name):
    sheet = pd.DataFrame({"File": map(name.format, range(6)), "Label": LABELS, "sample": 1})[::-1]
    sheet.to_excel(tmp_path / "key.xlsx", index=False, startrow=2)
    assert_is_the_library(load_library(files, label_sheet=tmp_path / "key.xlsx"), table)
    sheet.to_csv(files / "key.csv", index=False, sep=";")
    assert_is_the_library(load_library(files), table)


def test_labels_that_differ_in_case_or_spaces_are_one_class(tmp_path, table):
    table.assign(kind=["PA 6", "pa  6", " PE", "pe ", "PP", "Pp"]).to_csv(tmp_path / "a.csv")
    assert_is_the_library(load_library(tmp_path / "a.csv", "Kind"), table)
    with pytest.raises(InputError, match="no labels found"):
        load_library(tmp_path / "a.csv")
    with pytest.raises(InputError, match=r"no column 'colour'.*kind"):
        load_library(tmp_path / "a.csv", "colour")


def test_a_library_is_whole_or_refused(files):
    rows = [f"p{number}.csv,{label}\n" for number, label in enumerate(LABELS)]
    for lines, cause in [(rows[:-1], "no label for p5"), ([*rows, "p0.csv,PS\n"], "more than one")]:
        (files / "labels.csv").write_text("".join(["file,class\n", *lines]))
        with pytest.raises(InputError, match=cause):
            load_library(files)
    (files / "p3.csv").write_text("garbage")
    with pytest.raises(InputError, match=r"p3\.csv: no spectrum found"):
        load_library(files)
    with pytest.raises(InputError, match="primpke2018"):
        load_library("primke")


def test_the_checksum_follows_names_contents_and_the_sheet(tmp_path, files):
    (tmp_path / "sheet.csv").write_text("file,class\n")
    sums = [library_checksum(files), library_checksum(files, tmp_path / "sheet.csv")]
    assert library_checksum(shutil.copytree(files, tmp_path / "copy")) == sums[0]
    (files / "p5.csv").rename(files / "p6.csv")
    sums.append(library_checksum(files))
    (files / "p6.csv").write_text("changed")
    assert len({*sums, library_checksum(files)}) == 4


def test_the_published_libraries(data_dir):
    stored = pd.read_csv(data_dir / "primpke2018/reference_database.csv")
    library = load_library("primpke2018")
    assert list(library.labels) == list(stored.pop("class"))
    assert_allclose(library.absorbance, stored.to_numpy()[:, ::-1], rtol=1e-14)

    stored = pd.read_csv(data_dir / "fastex/feature_matrix_raw_transmittance.csv")
    library = load_library("fastex")
    assert_allclose(100 * 10**-library.absorbance, stored.iloc[:, :5:-1].to_numpy())
    assert list(library.groups) == list(stored["Sample_ID"])
    assert set(library.labels[library.substances == "Wool"]) == {"PROTEIN"}

    library = load_library("primpke2018_substances")
    wool = library[library.substances == "wool"]
    stored = np.loadtxt(data_dir / "primpke2018_substances/wool.csv", delimiter=",")
    assert (len(library), list(wool.labels)) == (165, ["PROTEIN"])
    assert_array_equal([wool.wavenumbers, wool.absorbance[0]], stored.T)


@pytest.mark.parametrize(
    "sheet",
    [
        "1.csv,PE\n2.csv,PP\n3.csv,PS\n",
        "Datei;Kunststoff\n1.csv;PE\n2.csv;PP\n3.csv;PS\n",
        "file,class\n1.spa,PE\n2.spa,PP\n3.spa,PS\n",
        "no,file,class\n1,3,PS\n2,1,PE\n3,2,PP\n",
    ],
)
def test_sheets_of_labels_as_people_keep_them(write, tmp_path, axis, spectrum, sheet):
    for number in (1, 2, 3):
        write(f"{number}.csv", axis, spectrum(number))
    (tmp_path / "labels.csv").write_text(sheet)
    assert list(load_library(tmp_path).labels) == ["PE", "PP", "PS"]


def test_train_and_test_folders_are_no_classes(write, tmp_path, axis, spectrum):
    for name in ("test/PE/a.csv", "train/PE/b.csv", "train/PP/c.csv"):
        write(name, axis, spectrum())
    assert list(load_library(tmp_path).labels) == ["PE", "PE", "PP"]
