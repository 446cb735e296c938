"""Folders, zips, limits, and streams of batches."""

import gzip
import tempfile
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from polymerid.errors import InputError
from polymerid.io import iter_spectra, limits, read_spectra
from polymerid.io.formats.detection import read_blocks
from polymerid.io.layouts.neighbours import read_neighbours
from polymerid.io.tables import text


def test_each_file_of_a_long_run_reads_as_it_does_alone(write, tmp_path, axis, spectrum):
    columns = {number: (axis, spectrum(number)) for number in range(60)}
    columns[7] = (axis, 100 * 10 ** -spectrum(7))
    columns[20] = (axis[:-5], spectrum(20)[:-5])
    columns[21] = (np.r_[axis, 4004:4021:4.0], np.r_[spectrum(21), [0.02] * 5])
    columns[33] = (axis, np.full(len(axis), 0.5))
    columns[41] = (axis, [*spectrum(41)[:99], "oops", *spectrum(41)[100:]])
    for number, (x, y) in columns.items():
        unit = "%T" if number == 50 else "unknown"
        write(f"{number:02}.csv", x, y, above=f"TITLE,p{number}\nYUNITS,{unit}\n", below="END\n")
    failures = []
    batches = list(iter_spectra(tmp_path, on_failure=failures.append))
    assert [failure.file for failure in failures] == ["33.csv", "41.csv"]
    assert list(map(len, batches)) == [20, 1, 1, 36]
    for batch in batches:
        for row, name in enumerate(batch.ids):
            alone = read_spectra(tmp_path / name)
            assert_array_equal(batch.absorbance[row], alone.absorbance[0])
            assert batch.origins[row] == alone.origins[0]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("b.csv", "x\ty", "Time (s)\ty"),
        ("b.csv", "x\ty", "x\t%T"),
        ("b.csv", "x\ty", "#REF!\t0.0215"),
        ("b.csv", "p1", "p1 \N{MICRO SIGN}m"),
        ("b.csv", "NPOINTS\t838", "NPOINTS\t900"),
        ("b.csv", "END", "#REF!\t0.0205"),
        ("b.csv", "END", "4004.0\t0.02"),
        ("b.csv", "\n2000.0\t", "\n2000.0\t1,234\t"),
        ("b.csv", "\n2000.0\t0.", "\n2000.0\t1,2"),
        ("b.spc", "p1", "p2"),
    ],
)
def test_a_file_reads_the_same_after_one_that_is_almost_like_it(
    write, tmp_path, axis, spectrum, name, old, new
):
    def outcome(path):
        failures = []
        batches = iter_spectra(path, on_failure=failures.append)
        rows = [row for batch in batches for row in batch if row.ids[0] == name]
        return failures, [(row.origins[0], row.absorbance.tolist()) for row in rows]

    above = "TITLE\tp1\nNPOINTS\t838\nx\ty\n"
    first = write("a.csv", axis, spectrum().round(3), above=above, below="END\n", separator="\t")
    (tmp_path / name).write_text(first.read_text().replace(old, new), encoding="utf-8")
    assert outcome(tmp_path) == outcome(tmp_path / name)


@pytest.mark.parametrize("separator", [",", "\t", "  "])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_titles_and_dates_do_not_stop_a_layout_from_being_reused(
    write, axis, spectrum, separator, encoding
):
    form = {"separator": separator, "encoding": encoding}
    paths = [
        write(f"{n}.csv", axis, spectrum(n), above=f"Größe {n}\n", below=f"Jan {n}\n", **form)
        for n in range(4)
    ]
    (example,) = read_blocks(str(paths[0]))
    (block,) = read_neighbours(example, map(str, paths[1:]))
    assert_array_equal(block.values, [spectrum(n) for n in range(1, 4)])


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_a_big_table_streams_in_bounded_batches(tmp_path, monkeypatch, axis, spectrum, name):
    table = pd.DataFrame([spectrum(seed) for seed in range(40)], columns=list(map(str, axis)))
    labelled = table.assign(label=pd.Categorical(["PE", "PP"] * 20))
    (labelled.to_csv if name == "t.csv" else labelled.to_parquet)(tmp_path / name, index=False)
    monkeypatch.setattr(text, "CHUNK_BYTES", 20_000)
    monkeypatch.setattr(limits, "BATCH_VALUES", 4 * len(axis) + 9)
    batches = list(iter_spectra(tmp_path))
    assert max(map(len, batches)) <= 4
    assert_array_equal(np.concatenate([batch.absorbance for batch in batches]), table)
    assert (batches[-1].ids[-1], batches[-1].labels[-1]) == (f"{name}#40", "PP")


def test_files_and_folders_are_named_from_what_the_user_named(write, tmp_path, axis, spectrum):
    river, sea = (write(f"{place}/a.csv", axis, spectrum()) for place in ("day/river", "day/sea"))
    with zipfile.ZipFile(tmp_path / "day/lake.zip", "w") as archive:
        archive.write(river, "deep/a.csv")
        archive.writestr("__MACOSX/deep/._a.csv", "x")
    (tmp_path / "day/river/loop").symlink_to(tmp_path / "day")
    write("day/sheet_of_may.csv", ["sample", "river", "sea"], ["volume", 200.5, 350])
    write("day/photo.jpg", ["not a photo"])
    read = read_spectra(tmp_path / "day")
    assert list(read.ids) == ["lake.zip/deep/a.csv", "river/a.csv", "sea/a.csv"]
    assert [origin.folder for origin in read.origins] == ["lake.zip/deep", "river", "sea"]
    assert list(read_spectra([river, sea, sea]).ids) == ["river/a.csv", "sea/a.csv"]
    excluded = [tmp_path / "day/lake.zip", river.parent]
    assert list(read_spectra(tmp_path / "day", exclude=excluded).ids) == ["sea/a.csv"]


def test_ids_are_unique(write, tmp_path, axis, spectrum):
    for name in ("a.csv", "b.csv"):
        write(name, axis, spectrum(0), spectrum(1), above="cm-1,one,one\n")
    ids = read_spectra(tmp_path).ids
    assert list(ids[:3]) == ["one", "a.csv#one", "b.csv#one"]
    assert len(set(ids)) == 4


def test_a_zip_stays_in_its_temporary_folder(write, tmp_path, monkeypatch, axis, spectrum):
    content = write("a.csv", axis, spectrum()).read_text()
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("../escaped.csv", str(tmp_path / "absolute.csv"), "good.csv"):
            archive.writestr(name, content)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    failures = []
    assert len(read_spectra(tmp_path / "a.zip", on_failure=failures.append)) == 2
    assert [failure.file for failure in failures] == ["../escaped.csv"]
    assert {path.name for path in tmp_path.rglob("*")} == {"a.csv", "a.zip", "temporary"}


def test_limits(write, tmp_path, monkeypatch, axis, spectrum):
    with (tmp_path / "huge.spa").open("wb") as sparse:
        sparse.truncate(limits.WHOLE_FILE_BYTES + 1)
    write("long.csv", axis, spectrum())
    blanks = b"\n" * 3_000_000
    (tmp_path / "bomb.csv.gz").write_bytes(gzip.compress(blanks))
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", blanks)
    monkeypatch.setattr(limits, "RATIO_APPLIES_FROM", 1_000_000)
    monkeypatch.setattr(limits, "MAX_POINTS", 500)
    for name in ("huge.spa", "long.csv", "bomb.csv.gz", "bomb.zip"):
        with pytest.raises(InputError, match=f"^{name}: .*the limit of"):
            read_spectra(tmp_path / name)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.xlsx", "t.parquet", "t.zip"])
def test_packed_files_cut_short(tmp_path, axis, spectrum, name):
    table = pd.DataFrame({"cm-1": axis, "y": spectrum()})
    writers = {"t.xlsx": table.to_excel, "t.parquet": table.to_parquet}
    writers.get(name, table.to_csv)(tmp_path / name, index=False)
    assert_array_equal(read_spectra(tmp_path / name).absorbance[0], spectrum())
    content = (tmp_path / name).read_bytes()
    for share in (0.1, 0.5, 0.99):
        (tmp_path / name).write_bytes(content[: int(share * len(content))])
        with pytest.raises(InputError, match=f"^{name}: .*truncated or damaged"):
            read_spectra(tmp_path / name)


def test_names_in_zips_from_windows_and_macos(write, tmp_path, axis, spectrum):
    text, path = write("a.csv", axis, spectrum()).read_text(), tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {"PP\\": "", "PP\\a.csv": text, "Poly??ster/b.csv": text}.items():
            archive.writestr(name, content)
    path.write_bytes(path.read_bytes().replace(b"Poly??", "Polyé".encode()))
    assert list(read_spectra(path).ids) == ["PP/a.csv", "Polyéster/b.csv"]
