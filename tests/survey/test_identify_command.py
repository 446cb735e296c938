import csv
import errno
import fcntl
import os
import shutil

import numpy as np
import pandas as pd
import pytest

from polymerid import InputError, identify, open_results
from polymerid.io import read_spectra, write_spectra

SURVEY = {
    **{f"river/{number}.csv": "PE" for number in range(8)},
    "river/fibre.csv": "CELLULOSE",
    "river/bottle.csv": "PET",
    "blank/dust.csv": "PET",
}


@pytest.fixture
def survey(write_particles, tmp_path):
    return write_particles(tmp_path / "survey", SURVEY)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(run_command, model_file, out):
    return lambda *arguments, out=out: run_command(
        "identify", *arguments, "--model", model_file, "--out", out
    )


def counts_in(out):
    return pd.read_csv(out / "counts.csv", index_col=["sample", "polymer"])


def test_subfolders_and_their_sheet_become_counts(survey, run, out):
    (survey / "samples.csv").write_text("sample,volume (L),share analysed\nriver,4,0.5\nblank,,1\n")
    status, printed = run(survey)
    assert status == 0
    assert "4.5 (2.06-8.54) per L" in printed
    table = pd.read_csv(out / "identifications.csv")
    assert dict(zip(table["file"], table["polymer"], strict=True)) == SURVEY
    river = counts_in(out).loc["river"]
    assert river["concentration"].to_dict() == {"PE": 4, "PET": 0.5, "CELLULOSE": 0.5}
    assert river["above_blank"].to_dict() == {"PE": True, "PET": False, "CELLULOSE": False}


def test_python_gives_the_commands_table(survey, run, out, model_file):
    run(survey)
    written, table = pd.read_csv(out / "identifications.csv"), identify(survey, model_file)
    assert list(table.columns) == list(written.columns)
    columns = ["id", "sample", "polymer", "confidence", "second_match", "match_score"]
    pd.testing.assert_frame_equal(table[columns], written[columns], atol=1e-3, check_dtype=False)


def test_spectra_in_memory(small_library, small_model):
    table = identify(small_library, small_model)
    assert list(table["polymer"]) == list(small_library.labels)
    assert list(table["nearest_reference"]) == list(small_library.substances)


def test_several_folders_or_their_files_are_several_samples(survey, run, out):
    for paths in (list(survey.iterdir()), list(survey.glob("*/*"))):
        run(*paths)
        assert counts_in(out)["count"].groupby("sample").sum().to_dict() == {
            "river": 10,
            "blank": 1,
        }


def test_an_empty_folder_is_a_blank_without_particles(survey, run, out):
    (survey / "blank/dust.csv").unlink()
    run(survey)
    assert counts_in(out).loc["blank", "count"].sum() == 0
    assert counts_in(out).loc["river", "PE"]["above_blank"]


def test_a_bad_file_is_named_and_a_rerun_leaves_nothing_stale(survey, run, out):
    (survey / "river/torn.csv").write_text("600,0.1\n604,0")
    status, printed = run(survey)
    assert (status, len(pd.read_csv(out / "identifications.csv"))) == (1, len(SURVEY))
    assert "torn.csv" in printed
    assert "torn.csv" in (out / "report.html").read_text()
    assert list(pd.read_csv(out / "refused.csv")["file"]) == ["river/torn.csv"]
    (survey / "river/torn.csv").unlink()
    assert run(survey)[0] == 0
    assert not (out / "refused.csv").exists()


def test_a_run_that_reads_nothing_keeps_the_last_results(survey, run, out):
    run(survey)
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    shutil.rmtree(survey)
    survey.mkdir()
    assert run(survey)[0] == 1
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before


def test_results_inside_the_input_are_not_input(survey, run):
    for out in (survey / "first", survey / "first", survey / "second", survey, survey):
        assert run(survey, out=out)[0] == 0
        assert set(counts_in(out).index.get_level_values("sample")) == {"river", "blank"}


def test_a_failed_run_leaves_no_folder_to_pass_for_a_sample(survey, run):
    (survey / "samples.csv").write_text("sample,volume\nriver,4\n")
    shutil.copytree(survey / "blank", survey / "river/control")
    assert run(survey, out=survey / "runs/1")[0] == 1
    assert not (survey / "runs").exists()


def test_a_second_run_waits_until_the_first_has_written_all(survey, run, out, monkeypatch):
    def write_report(*_):
        folder = os.open(out, os.O_RDONLY)
        with pytest.raises(BlockingIOError):
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.close(folder)

    monkeypatch.setattr("polymerid.analysis.count.write_report", write_report)
    assert (run(survey)[0], (out / "report.html").exists()) == (0, False)


def test_an_input_is_never_overwritten(survey, run, out):
    out.mkdir()
    (out / "counts.csv").write_text("sample,volume\nriver,1\n")
    status, printed = run(survey, "--samples", out / "counts.csv")
    assert status == 1
    assert "would be overwritten" in printed


@pytest.mark.parametrize("name", ["maps.csv", "counts.csv", "identifications.csv"])
def test_a_users_file_with_a_results_name_is_kept(survey, run, name):
    shutil.copy(survey / "river/0.csv", survey / name)
    status, printed = run(survey, out=survey)
    assert (status, "would be overwritten" in printed) == (1, True)
    assert (survey / name).read_bytes() == (survey / "river/0.csv").read_bytes()


@pytest.mark.parametrize("text", ["where,volume\nriver,2\n", "sample,volume\nriver,2,5\nblank,1\n"])
def test_a_faulty_sheet_in_the_folder_is_not_passed_over(survey, run, text):
    (survey / "samples.csv").write_text(text)
    status, printed = run(survey)
    assert (status, "samples.csv" in printed) == (1, True)


def test_spectra_called_samples_are_no_sheet(small_library, write_library, run, out, tmp_path):
    assert run(write_library(tmp_path / "samples.csv", small_library))[0] == 0
    assert counts_in(out)["count"].sum() == len(small_library)


def test_a_blank_whose_file_is_unreadable_is_not_a_clean_one(write_particles, run, out, tmp_path):
    folder = write_particles(tmp_path / "in", {f"river_{n}.csv": "PE" for n in range(6)})
    (folder / "b1_1.csv").write_text("600,0.1\n604,0")
    (folder / "samples.csv").write_text("sample,blank\nriver,no\nb1,yes\n")
    run(folder)
    assert counts_in(out)["above_blank"].isna().all()


def test_an_empty_folder_may_be_named_in_another_encoding(survey, run, out):
    (survey / os.fsdecode(b"caf\xe9")).mkdir()
    assert run(survey)[0] == 0
    assert counts_in(out).loc["caf\\xe9", "count"].sum() == 0


def test_a_sheet_out_of_place_is_named_and_a_loose_blank_is_one(survey, write_particles, run, out):
    (survey / "river/samples.csv").write_text("sample,volume\nriver,4\n")
    printed = run(write_particles(survey, {"blank_1.csv": "PE"}))[1]
    assert "sheets not used: river/samples.csv" in printed
    assert counts_in(out).loc["blank", "count"].sum() == 2


def test_too_narrow_a_range_is_refused_and_unknown(write_particles, run, out, tmp_path):
    status, printed = run(write_particles(tmp_path / "in", {"cut.csv": "PE"}, low=2000))
    assert status == 1
    assert "2000-3700" in printed
    assert list(pd.read_csv(out / "identifications.csv")["polymer"]) == ["unknown"]


@pytest.fixture
def write_map(small_library):
    def write(header):
        cube = small_library.absorbance[np.repeat([0, 6], [9, 3])].astype("<f4")
        cube.tofile(header.with_suffix(".dat"))
        header.write_text(
            f"ENVI\nsamples = 4\nlines = 3\nbands = {cube.shape[1]}\ndata type = 4\n"
            f"interleave = bip\nwavelength = {{{', '.join(map(str, small_library.wavenumbers))}}}\n"
        )

    return write


def test_a_map_of_two_polymers_is_two_particles(survey, write_map, run, out):
    write_map(survey / "river/map.hdr")
    assert run(survey)[0] == 0
    assert counts_in(out)["count"].sum() == len(SURVEY) + 2
    assert pd.read_csv(out / "maps.csv", index_col="polymer")["share"].to_dict() == {
        "PE": 0.75,
        "PP": 0.25,
    }
    assert run(survey / "river/map.hdr")[0] == 0
    assert counts_in(out)["count"].sum() == 2
    assert 'data-view="map"' in (out / "report.html").read_text()


def test_a_map_in_a_backup_is_no_second_map(survey, write_map, run, out, tmp_path):
    write_map(survey / "river/map.hdr")
    shutil.move(shutil.make_archive(tmp_path / "backup", "zip", survey), survey)
    assert "Found 12 particles" in run(survey)[1]
    assert set(pd.read_csv(out / "maps.csv")["file"]) == {"river/map.hdr"}
    assert pd.read_csv(out / "files.csv", index_col="file")["fate"]["backup.zip"] == "duplicate"


def test_a_tables_own_samples_are_not_merged_by_a_sheet(small_library, write_library, run, out):
    out.mkdir()
    (out / "sheet.csv").write_text("sample,volume\nbay,1\nlake,1\n")
    for name, third in (("all.csv", "bay 2"), ("bay_and_lake.csv", "bay")):
        table = write_library(out / name, small_library[:4], sample=["bay", "lake", "lake", third])
        run(table, "--samples", out / "sheet.csv")
        assert list(pd.read_csv(out / "particles.csv")["sample"]) == ["bay", "lake", "lake", third]


def test_spectra_read_beforehand_are_placed_as_their_files_are(
    survey, write_particles, small_model
):
    write_particles(survey, {"river/blank_1.csv": "PE"})
    shutil.copytree(survey / "river", survey / "river/csv")
    tables = [identify(source, small_model) for source in (survey, read_spectra(survey))]
    pd.testing.assert_frame_equal(*(table[["id", "sample", "duplicate_of"]] for table in tables))


def test_no_cell_is_a_formula(write_particles, run, out, tmp_path):
    run(write_particles(tmp_path / "in", {'=1+1/"a",b.csv': "PE", "@SUM(1).csv": "PP"}))
    for path in out.glob("*.csv"):
        cells = [cell for row in csv.reader(path.read_text().splitlines()) for cell in row]
        assert "'=1+1" in cells
        assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_the_example_runs_and_is_called_simulated(run_command, out, tmp_path):
    assert run_command("example", tmp_path / "in")[0] == 0
    status, printed = run_command(
        "identify", tmp_path / "in", "--model=simulated", "--method=correlation", "--out", out
    )
    assert status == 0
    assert "Model: simulated" in printed
    assert set(pd.read_csv(out / "identifications.csv")["model"]) == {"simulated"}
    assert "trained on simulated spectra" in (out / "report.html").read_text()
    assert counts_in(out).loc["harbour", "PE"]["above_blank"]
    assert run_command("example", tmp_path)[0] == 1


def test_a_spectrum_saved_in_two_formats_is_one_particle(survey, write_particles, run, out):
    shutil.copy(survey / "river/0.csv", survey / "river/0.txt")
    write_particles(survey, {"river/bottle.txt": "PS"})
    status, printed = run(survey)
    assert (status, len(pd.read_csv(out / "identifications.csv"))) == (0, len(SURVEY) + 2)
    assert counts_in(out).loc["river", "count"][["PE", "PET", "PS"]].tolist() == [8, 1, 1]
    assert "river/0.txt" in printed.split("Note:")[1]


@pytest.mark.parametrize("sheet", ["", "sample,blank,volume\nriver,no,4\nclean,yes,\nblank,yes,\n"])
def test_a_zip_counts_as_its_folder_does(survey, run, out, tmp_path, sheet):
    if sheet:
        (survey / "samples.csv").write_text(sheet)
    (survey / "clean").mkdir()
    run(survey)
    expected = counts_in(out)
    assert run(shutil.make_archive(tmp_path / "zipped", "zip", tmp_path, "survey"))[0] == 0
    pd.testing.assert_frame_equal(counts_in(out), expected)


def test_a_blank_left_out_of_the_run_is_not_a_clean_one(survey, run, out):
    (survey / "samples.csv").write_text("sample,volume\nriver,4\nblank,1\n")
    run(survey / "river", "--samples", survey / "samples.csv")
    assert counts_in(out).loc["river", "PE"]["concentration"] == 2
    assert counts_in(out)["above_blank"].isna().all()


def test_files_on_different_axes_get_the_answers_that_they_get_alone(
    write_particles, model_file, tmp_path
):
    for number, label in enumerate(["PE", "PET", "PS"]):
        write_particles(tmp_path, {f"{number}.csv": label}, low=600 + 90 * number)
    alone = pd.concat([identify(path, model_file) for path in sorted(tmp_path.iterdir())])
    columns = ["polymer", "confidence", "match_score", "flags"]
    together = identify(tmp_path, model_file)[columns]
    pd.testing.assert_frame_equal(together, alone[columns].reset_index(drop=True), rtol=1e-6)


def test_a_tables_sample_column_groups_it(small_library, write_library, run, out, tmp_path):
    table = write_library(tmp_path / "all.csv", small_library, sample=["a"] * 20 + ["b"] * 10)
    (tmp_path / "sheet.csv").write_text("sample,blank\na,no\nb,yes\n")
    for options in ([], ["--samples", tmp_path / "sheet.csv"]):
        run(table, *options)
        assert counts_in(out)["count"].groupby("sample").sum().to_dict() == {"a": 20, "b": 10}
    run(write_library(table, small_library, sample=range(30)))
    assert counts_in(out)["count"].groupby("sample").sum().to_dict() == {"all": 30}


def test_an_edited_or_foreign_result_is_kept_and_never_read_as_input(survey, run):
    (survey / "report.html").write_text("the laboratory's own")
    assert "report.kept-1.html" in run(survey, out=survey)[1]
    edited = (survey / "identifications.csv").read_text().replace("CELLULOSE", "cotton")
    (survey / "identifications.csv").write_text(edited)
    status, printed = run(survey, out=survey)
    assert (status, "identifications.csv was edited" in printed) == (0, True)
    assert (survey / "identifications.kept-1.csv").read_text() == edited
    assert (survey / "report.kept-1.html").read_text() == "the laboratory's own"
    status, printed = run(survey, out=survey)
    assert (status, "kept" in printed) == (0, False)
    assert len(pd.read_csv(survey / "particles.csv")) == len(SURVEY)


def test_every_count_is_that_of_the_particles(survey, run, out, model_file):
    shutil.copytree(survey / "river", survey / "river/csv")
    printed = run(survey)[1]
    assert "10 particles: 9 plastic, 1 natural, 0 unknown, 1 more in the blanks" in printed
    assert "<dd>9</dd><dt>plastic</dt>" in (out / "report.html").read_text()
    table = identify(survey, model_file)
    assert list(table["id"][table["counted"]]) == list(pd.read_csv(out / "particles.csv")["id"])
    copies = table[~table["counted"]]
    assert list(copies["duplicate_of"]) == [name.replace("csv/", "") for name in copies["id"]]


def test_results_open_again_without_their_files(survey, run, out, tmp_path):
    run(survey)
    measured = np.loadtxt(survey / "river/bottle.csv", delimiter=",")[:-1, 1]
    shutil.rmtree(survey)
    results = open_results(out.rename(tmp_path / "moved"))
    written = pd.read_csv(results.folder / "counts.csv")
    assert list(results.counts["count"]) == list(written["count"])
    spectra = results.spectra(results.particles[::-1])
    np.testing.assert_allclose(spectra.absorbance[spectra.ids == "river/bottle.csv"][0], measured)


@pytest.mark.parametrize("number", [errno.ENOMEM, errno.EIO])
def test_a_map_that_cannot_be_read_has_no_shares(survey, write_map, run, out, monkeypatch, number):
    def failing(*arguments):
        raise OSError(number, os.strerror(number))

    write_map(survey / "river/map.hdr")
    monkeypatch.setattr(os, "preadv", failing)
    status, printed = run(survey)
    assert (status, (out / "maps.csv").exists()) == (1, False)
    assert (
        "not enough memory" if number == errno.ENOMEM else "Cannot use river/map.hdr"
    ) in printed
    assert (out / "counts.csv").exists() == (number != errno.ENOMEM)


@pytest.mark.parametrize(
    "command",
    [
        "convert {survey} --out {survey}/river/0.csv",
        "convert {survey} --out {survey}/own.csv",
        "convert {survey}/river --out {survey}/blank/dust.csv",
        "inspect {survey} --out {survey}/river/0.csv",
        "inspect {survey} --plot {survey}/photo.png",
        "train {survey}/own.csv --method correlation --out {survey}/river/0.csv",
        "example {survey}",
    ],
)
def test_no_command_replaces_a_users_file(survey, small_library, run_command, command):
    write_spectra(small_library, survey / "own.csv")
    (survey / "photo.png").write_bytes(b"\x89PNG")
    before = {path: path.read_bytes() for path in survey.rglob("*.*")}
    status, printed = run_command(*command.format(survey=survey).split())
    assert (status, str(survey) in printed) == (1, True)
    assert {path: path.read_bytes() for path in survey.rglob("*.*")} == before


@pytest.mark.parametrize(
    "command",
    [
        "convert {survey} --out {survey}/all.csv.gz",
        "convert {survey} --out {survey}/all.parquet",
        "inspect {survey} --out {survey}/rows.csv --plot {survey}/plot.pdf",
        "train {survey} --method correlation --folds 0 --out {survey}/my.model",
        "example {survey}/example",
    ],
)
def test_a_command_replaces_what_it_wrote(survey, run_command, command):
    assert [run_command(*command.format(survey=survey).split())[0] for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["all.csv", "all.parquet"])
def test_a_converted_table_counts_as_its_files_do(
    survey, write_particles, run_command, run, out, tmp_path, name
):
    write_particles(survey, {"lone/1.csv": "PS", "air/1.csv": "PP", "river/blank_1.csv": "PE"})
    (survey / "samples.csv").write_text("sample,blank\nair,yes\n")
    run(survey)
    expected = counts_in(out).sort_index()
    assert run_command("convert", survey, "--out", tmp_path / name)[0] == 0
    run(tmp_path / name)
    pd.testing.assert_frame_equal(counts_in(out).sort_index(), expected)


def test_samples_that_differ_in_case_are_one(small_library, write_library, run, out, tmp_path):
    run(write_library(tmp_path / "t.csv", small_library[:3], sample=["Bay", "bay ", "river"]))
    assert counts_in(out)["count"].groupby("sample").sum().to_dict() == {"Bay": 2, "river": 1}


def test_spectra_in_memory_get_the_same_rows_in_any_batches(
    small_library, small_model, monkeypatch
):
    spectra = small_library[[*range(len(small_library)), 0]]
    whole = identify(spectra, small_model)
    monkeypatch.setattr("polymerid.analysis.identify._ROWS_AT_ONCE", 7)
    monkeypatch.setattr("polymerid.identification.answers._LEAST_ROWS", 7)
    pd.testing.assert_frame_equal(identify(spectra, small_model), whole)
    assert list(whole["counted"]) == [True] * len(small_library) + [False]
    with pytest.raises(InputError, match="wavenumbers as its column"):
        identify(spectra.absorbance, small_model)
