"""Samples are decided at counting, from the sheet as it is then, and with no spectra."""

import shutil

import pandas as pd
import pytest

from polymerid import InputError, analyse, count, open_results

FILES = ["May/M1/300um/a", "May/M1/300um/b", "May/M1/1mm/a", "June/M1/300um/a", "blank/300um/a"]
SHEET = "sample,date,volume (L),ship\nM1,May,10,Tara\nM1,June,5,Tara\n"
LEVELS = "date/sample/fraction"


@pytest.fixture
def cruise(write_particles, tmp_path):
    folder = write_particles(tmp_path / "in", {f"{name}.csv": "PE" for name in FILES})
    (folder / "blank/1mm").mkdir()
    (folder / "samples.csv").write_text(SHEET)
    return folder


@pytest.fixture
def run(cruise, small_model, tmp_path):
    return lambda **options: analyse(cruise, tmp_path / "out", small_model, write=False, **options)


def concentrations(results):
    return results.totals.set_index("sample")["concentration"][::3].dropna().to_dict()


def test_levels_of_folders_give_samples_fractions_and_columns(run):
    results = run(folders=LEVELS)
    assert concentrations(results) == {"May/M1": 0.3, "June/M1": 0.2}
    assert list(results.samples["sample"]) == ["May/M1", "June/M1", "blank"]
    particle = results.particles.set_index("id").loc["May/M1/1mm/a.csv"]
    assert list(particle[["sample", "date", "fraction", "ship"]]) == [
        "May/M1",
        "May",
        "1mm",
        "Tara",
    ]
    by_sieve = results.counted("fraction")
    assert by_sieve.groups[["fraction", "amount"]].to_numpy().tolist() == [
        ["300um", 15],
        ["1mm", 15],
    ]
    assert "held nothing: June/M1 (1mm)." in " ".join(by_sieve.notes)


def test_a_sieve_may_have_a_row_and_a_share_of_its_own(cruise, run):
    (cruise / "samples.csv").write_text(
        "sample,Date,Fraction,volume,share\nM1,may,,10,1\nM1,May,300 µm,,0.5\nM1,June,,5,0.25\n"
    )
    assert concentrations(run(folders=LEVELS)) == {"May/M1": 0.5, "June/M1": 0.8}


def test_one_row_is_not_given_to_two_samples(cruise, run):
    (cruise / "samples.csv").write_text("sample,volume\nM1,10\n")
    with pytest.raises(InputError, match=r"June/M1, May/M1.* a column 'date'"):
        run(folders=LEVELS)
    with pytest.raises(InputError, match="must be 'sample'"):
        run(folders="date/station")


def test_a_changed_sheet_is_read_again_and_one_that_is_gone_holds(cruise, run):
    out = run(folders=LEVELS).folder
    for name in ("May", "June", "blank"):
        shutil.rmtree(cruise / name)
    (cruise / "samples.csv").write_text(SHEET.replace("10", "30"))
    assert concentrations(count(out))["May/M1"] == 0.1
    shutil.rmtree(cruise)
    assert concentrations(count(out, by="ship"))["May/M1"] == 0.1
    assert pd.read_csv(out / "groups.csv")["concentration"][0] == pytest.approx(4 / 35, 1e-5)


def test_count_takes_another_sheet_and_levels_and_remembers_them(
    cruise, run, run_command, tmp_path
):
    (cruise / "samples.csv").unlink()
    out = run().folder
    (tmp_path / "hauls.csv").write_text(SHEET)
    printed = run_command("count", out, "--samples", tmp_path / "hauls.csv", "--folders", LEVELS)[1]
    table = [line.split(None, 1) for line in printed.split("gave:\n")[1].splitlines()[1:5]]
    assert (table[1], table[3]) == (["amount", "volume (L)"], ["copied", "date, ship"])
    assert "volume (L)</td>" in (out / "report.html").read_text()
    assert concentrations(open_results(out)) == {"May/M1": 0.3, "June/M1": 0.2}
    assert concentrations(run()) == concentrations(open_results(out)) == {}


def test_a_sheet_that_is_written_after_the_run_is_found(cruise, run):
    (cruise / "samples.csv").unlink()
    out = run(folders=LEVELS).folder
    (cruise / "samples.csv").write_text(SHEET + "M2,June,,Tara\n")
    results = count(out)
    assert concentrations(results) == {"May/M1": 0.3, "June/M1": 0.2}
    assert "no concentration: June/M2." in " ".join(results.notes)


def test_a_faulty_sheet_stops_the_count_and_changes_nothing(cruise, run):
    out = count(run(folders=LEVELS).folder).folder
    before = (out / "totals.csv").read_text()
    (cruise / "samples.csv").write_text(SHEET.replace("10", "ten"))
    with pytest.raises(InputError, match=r"samples\.csv: sample M1: the volume must be a number"):
        count(out)
    assert (out / "totals.csv").read_text() == before


@pytest.mark.parametrize(
    ("blank", "folders"),
    [
        ("blank/{}", None),
        ("blank/{}", "date/sample"),
        ("blank/{}", LEVELS),
        ("May/S/blank/{}", LEVELS),
        ("May/QC/{}", LEVELS),
    ],
)
def test_a_sieved_blank_is_one_wherever_it_lies(
    write_particles, small_model, tmp_path, blank, folders
):
    files = ["May/S/a.csv", *(f"{blank.format(sieve)}/a.csv" for sieve in ("fine", "coarse"))]
    folder = write_particles(tmp_path / "in", dict.fromkeys(files, "PE"))
    (folder / "samples.csv").write_text("sample,blank\nS,no\n" + "QC,yes\n" * ("QC" in blank))
    results = analyse(folder, tmp_path / "out", small_model, folders=folders, write=False)
    assert results.totals["expected_from_blanks"][0] == 2


def test_the_folders_in_blanks_are_blanks_and_not_sieves(write_particles, small_model, tmp_path):
    files = ["S/fine/a.csv", "blanks/May/a.csv", "blanks/June/a.csv"]
    folder = write_particles(tmp_path / "in", dict.fromkeys(files, "PE"))
    results = analyse(folder, tmp_path / "out", small_model, folders="sample/fraction", write=False)
    assert results.totals["expected_from_blanks"][0] == 1


@pytest.mark.parametrize("dates", [("2024-05-17", "2024-06-03"), ("17.05.2024", "03.06.2024")])
def test_a_column_of_another_name_and_spelling_may_tell_the_dates(cruise, run, dates):
    (cruise / "May").rename(cruise / "20240517")
    (cruise / "June").rename(cruise / "20240603")
    rows = "M1,{},10\nM1,{},5\nM2,{},5\n".format(*dates, dates[1])
    (cruise / "samples.csv").write_text(f"sample,Sampling day,volume\n{rows}")
    by_sieve = run(folders=LEVELS, by="fraction").groups
    assert by_sieve[["count", "amount"]].to_numpy().tolist() == [[3, 20], [1, 20]]


def test_a_listed_sample_that_came_after_the_run_is_not_counted_as_clean(
    cruise, run, write_particles
):
    out = run(folders=LEVELS).folder
    write_particles(cruise, {"June/M2/300um/a.csv": "PE"})
    (cruise / "samples.csv").write_text(SHEET + "M2,June,5,Tara\n")
    assert list(concentrations(count(out))) == ["May/M1", "June/M1"]


def test_a_column_that_happens_to_hold_a_sieves_size_names_no_sieve(cruise, run):
    sheet = "sample,date,volume,share,net mesh\nM1,May,10,0.5,300\nM1,June,5,1,300\n"
    (cruise / "samples.csv").write_text(sheet)
    assert concentrations(run(folders=LEVELS)) == {"May/M1": 0.6, "June/M1": 0.2}


def test_a_note_names_a_column_of_the_groups_that_the_new_sheet_lacks(cruise, run):
    out = count(run(folders=LEVELS).folder, by=["ship", "date"]).folder
    (cruise / "samples.csv").write_text(SHEET.replace("ship", "boat"))
    results = count(out)
    assert results.grouped_by == ("date",)
    assert results.notes[0].startswith("No longer grouped by ship,")


@pytest.mark.parametrize("part", ["May", "May/M1"])
def test_a_listed_sample_in_another_part_of_the_cruise_is_not_counted_as_clean(
    cruise, small_model, tmp_path, part
):
    (cruise / "June/M1").rename(cruise / "June/M2")
    sheet = cruise / "samples.csv"
    sheet.write_text("sample,volume\nM1,10\nM2,5\n")
    results = analyse(cruise / part, tmp_path / "out", small_model, samples=sheet, write=False)
    assert concentrations(results) == {"M1": 0.3}
    assert "not counted: M2." in " ".join(results.notes)
