"""The log keeps every decision, and each stays with its spectrum whatever becomes of the ids."""

import numpy as np
import pandas as pd
import pytest

from polymerid import InputError, analyse, count, open_results
from polymerid.io import ReadOptions


@pytest.fixture
def table(small_library, tmp_path):
    """Writes these spectra of the library as the rows of a table."""

    def write(name, rows, **columns):
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        values = pd.DataFrame(small_library.absorbance[rows], columns=small_library.wavenumbers)
        pd.concat([pd.DataFrame(columns), values], axis=1).to_csv(path, index=False)

    return write


@pytest.fixture
def run(small_model, tmp_path):
    return lambda **options: analyse(
        tmp_path / "in", tmp_path / "out", small_model, write=False, **options
    )


def decided(results):
    return dict(results.decided.query("decided_by == 'analyst'")[["id", "polymer"]].to_numpy())


def append(results, line):
    with (results.folder / "corrections.csv").open("a") as file:
        file.write(f"{line}\n")


def test_every_decision_comes_out_with_its_time_and_reviewer(table, run):
    table("t.csv", [0, 1], id=["a", "b"])
    results = run().corrected({"a": "PA"}, "Ana", "by eye").corrected({"a": "PA", "b": "PC"}, "Bo")
    append(results.corrected({"b": ""}, "Bo"), "a,PVC,Cy,")
    for _ in range(2):
        assert decided(count(results.folder)) == {"a": "PVC"}
        log = pd.read_csv(results.folder / "decisions.csv", keep_default_na=False)
        assert log[["id", "polymer", "reviewer", "note"]].to_numpy().tolist() == [
            ["a", "PA", "Ana", "by eye"],
            ["a", "PA", "Bo", ""],
            ["b", "PC", "Bo", ""],
            ["b", "", "Bo", ""],
            ["a", "PVC", "Cy", ""],
        ]
        assert pd.to_datetime(log["time"]).is_monotonic_increasing


def test_typed_rows_and_their_deletion_are_entries_too(table, run):
    table("t.csv", [0, 1], id=["a", "b"])
    out = run().folder
    for text in ("a,PA,\nb,PC,\n", "a,PA,sure\nb,PS,\n", "b,PS,\n"):
        (out / "corrections.csv").write_text(f"id,polymer,note\n{text}")
        results = run()
    assert list(results.decisions["id"] + results.decisions["polymer"]) == [
        "aPA",
        "bPC",
        "aPA",
        "bPS",
        "a",
    ]


@pytest.mark.parametrize("is_typed", [False, True])
@pytest.mark.parametrize("polymer", ["PA", "PC"])
def test_a_row_that_moved_up_keeps_its_decision(table, run, is_typed, polymer):
    table("t.csv", [0, 1, 2, 3])
    run().corrected({"t.csv#3": "PA"})
    table("t.csv", [1, 2, 3])
    results = run()
    append(results, f"t.csv#3,{polymer},,") if is_typed else results.corrected({"t.csv#3": polymer})
    assert decided(run()) == {"t.csv#2": "PA", "t.csv#3": polymer}


def test_a_decision_waits_for_its_spectrum_while_another_has_its_id(table, run):
    table("t.csv", [0, 1, 2])
    run().corrected({"t.csv#2": "PA"})
    table("t.csv", [0, 2])
    assert decided(run().corrected({"t.csv#2": "PC"})) == {"t.csv#2": "PC"}
    table("t.csv", [0, 1, 2])
    assert decided(run()) == {"t.csv#2": "PA", "t.csv#3": "PC"}


@pytest.mark.parametrize("rows", [[2, 3], [0, 1]])
def test_another_table_with_the_same_ids_takes_no_decision(table, run, rows):
    table("river/t.csv", [0, 1], id=["a", "b"])
    run().corrected({"a": "PA"})
    table("lake/t.csv", rows, id=["a", "b"])
    assert decided(run()) == {"river/t.csv#a": "PA"}


def test_an_id_that_a_spreadsheet_rounded_corrects_no_other_particle(table, run):
    table("t.csv", [0, 1, 2], id=["1.1", "1.10", "007"])
    file = run().corrected({"1.10": "PA"}).folder / "corrections.csv"
    file.write_text("id,polymer\n1.1,PA\n7,PC\n")
    assert decided(open_results(file.parent)) == {"1.10": "PA", "007": "PC"}
    file.write_text("id,polymer\n1.1,PS\n")
    with pytest.raises(InputError, match=r"line 2: .* Write t\.csv#1\.1 or t\.csv#1\.10"):
        open_results(file.parent)
    file.write_text("id,polymer\nt.csv#1.1,PS\n")
    assert decided(open_results(file.parent)) == {"1.1": "PS"}


def test_a_decision_outlasts_another_choice_of_unit(small_library, run, tmp_path):
    (tmp_path / "in").mkdir()
    values = np.c_[small_library.wavenumbers, 10 ** -small_library.absorbance[0]]
    np.savetxt(tmp_path / "in/a.csv", values, "%.6g", ",")
    run(options=ReadOptions(unit="absorbance")).corrected({"a.csv": "PA"})
    assert decided(run(options=ReadOptions(unit="transmittance"))) == {"a.csv": "PA"}


def test_results_that_another_run_replaced_say_so(table, run):
    table("t.csv", [0, 1])
    older = run()
    table("t.csv", [1, 2])
    run()
    for use in (older.spectra, lambda: older.corrected({"t.csv#1": "PA"})):
        with pytest.raises(InputError, match="Another run has replaced"):
            use()


def test_a_spreadsheets_copy_from_before_the_ids_moved_reaches_no_other_spectrum(table, run):
    table("t.csv", [0, 1, 2, 3])
    file = run().corrected({"t.csv#3": "PVC"}).folder / "corrections.csv"
    opened_in_excel = file.read_text()
    table("t.csv", [1, 2, 3])
    run().corrected({"t.csv#2": "PA"})
    file.write_text(opened_in_excel)
    assert decided(open_results(file.parent)) == {"t.csv#2": "PVC"}


def test_ids_may_be_brought_up_to_date_by_hand(table, run):
    table("t.csv", [0, 1, 2, 3])
    file = run().folder / "corrections.csv"
    file.write_text("id,polymer\nt.csv#3,PA\nt.csv#4,PA\n")
    table("t.csv", [1, 2, 3])
    run()
    file.write_text("id,polymer\nt.csv#2,PA\nt.csv#3,PA\n")
    results = run()
    assert (decided(results), len(results.decisions)) == ({"t.csv#2": "PA", "t.csv#3": "PA"}, 2)


def test_the_last_entry_is_the_one_that_holds(table, run):
    table("t.csv", [0, 1], id=["a", "b"])
    file = run().folder / "corrections.csv"
    for rows, polymer in [
        ("a,PA,Ana,\na,PC,Bo,", "PC"),
        ("a,PA,Ana,a typo\na,PC,Bo,", "PC"),
        ("a,PA,Ana,a typo", "PA"),
    ]:
        file.write_text(f"id,polymer,reviewer,note\n{rows}\n")
        results = run()
        assert decided(results)["a"] == results.decisions["polymer"].iat[-1] == polymer


def test_a_twin_that_came_later_does_not_inherit_a_decision(table, run, tmp_path):
    table("river/t.csv", [0, 1])
    run().corrected({"river/t.csv#1": "PA"})
    table("lake/t.csv", [0, 2])
    run()
    (tmp_path / "in/river/t.csv").unlink()
    assert decided(run()) == {}
