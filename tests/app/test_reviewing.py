"""Notes, the reviewer, undo, names and references, through the app's routes."""

import base64
import itertools
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from served import served

import polymerid
from polymerid.app.open_results import OpenResults
from polymerid.datasets.bands import render_component
from polymerid.identification.evidence import Kind
from polymerid.identification.training import train
from polymerid.reports.survey.comparisons import Comparisons

A, B, C, SOAP = "river/a.csv", "river/b.csv", "river/c.csv", "river/soap.csv"


@pytest.fixture(scope="module")
def home(tmp_path_factory, write_particles, small_library):
    """Its model has six references that are all called polypropylene."""
    home = tmp_path_factory.mktemp("home")
    names = np.where(small_library.labels == "PP", "polypropylene", small_library.ids)
    model = train(replace(small_library, substances=names), method="correlation", folds=0)
    spectra = write_particles(home / "spectra", {A: "PE", B: "PS", C: "PP"})
    axis = small_library.wavenumbers
    np.savetxt(spectra / SOAP, np.c_[axis, render_component("metal_stearate", axis)], delimiter=",")
    shutil.copy(spectra / A, spectra / "river/export.txt")
    derivative = np.gradient(render_component("metal_stearate", axis))  # Refused, with an option.
    np.savetxt(spectra / "river/broken.csv", np.c_[axis, derivative], delimiter=",")
    polymerid.analyse(spectra, home / "results", model, write=False)
    return home


@pytest.fixture(scope="module")
def server(home):
    with served(home / "work", home / "results") as tab:
        yield tab


@pytest.fixture
def folder(home, tmp_path):
    return shutil.copytree(home / "results", tmp_path / "results")


@pytest.fixture
def tab(server, folder):
    assert server.post("open", path=str(folder)).data["is_open"]
    server.look()
    return server


def state(folder):
    """What is on disk, for each particle that the analyst has touched."""
    rows = polymerid.open_results(folder).decided
    rows = rows.assign(polymer=rows["polymer"].where(rows["decided_by"] == "analyst", ""))
    said = rows[["id", "polymer", "reviewer", "review_note"]].to_numpy()
    return {particle: tuple(cells) for particle, *cells in said if any(cells)}


def note(tab, particle, text):
    return tab.post("corrections", changes=[{"id": particle, "note": text}])


def undo(tab, reply):
    return tab.post("undo", step=reply.data["step"]).data["changed"]


def numbers(packed):
    return np.frombuffer(base64.b64decode(packed["bytes"]), packed["type"])


def test_a_note_needs_no_decision_and_outlasts_one(tab, folder):
    note(tab, A, "a red fibre")
    assert state(folder) == {A: ("", "", "a red fibre")}
    assert not any(polymerid.open_results(folder).reviewed.values())
    tab.correct(A, "PP")
    assert state(folder) == {A: ("PP", "", "a red fibre")}
    note(tab, A, "a blue fibre")
    assert state(folder) == {A: ("PP", "", "a blue fibre")}
    tab.correct(A, "")
    assert state(folder) == {A: ("", "", "a blue fibre")}
    note(tab, A, "")
    assert state(folder) == {}
    assert "No particle" in note(tab, "RIVER/a.csv", "so a loose id takes nothing back").error


def test_the_corrections_say_what_a_name_of_one_s_own_counts_as(tab, folder):
    def declared():
        return pd.read_csv(folder / "corrections.csv")[["polymer", "counts as"]].to_numpy().tolist()

    tab.correct(A, "seaweed", **{"counts as": "natural"})
    note(tab, A, "green")
    assert declared() == [["seaweed", "natural"]]
    undo(tab, tab.correct(A, "PP"))
    assert declared() == [["seaweed", "natural"]]


def test_a_note_alone_outdates_the_tables(tab, folder):
    note(tab, A, "first")
    (folder / "report.html").touch()
    opened = OpenResults(folder)
    assert not opened.is_behind()
    note(tab, A, "second")  # corrections.csv stays as it is.
    assert opened.is_behind()
    assert OpenResults(folder).is_behind()


def test_a_note_leaves_a_decision_that_a_spreadsheet_dropped_to_be_put_back(tab, folder):
    tab.correct(A, "PP")
    (folder / "corrections.csv").write_text("id,polymer\n")
    assert note(tab, A, "odd").data["missing"] == [{"id": A, "polymer": "PP"}]


def test_accepting_again_keeps_the_reviewer_but_another_name_does_not(tab, folder):
    tab.correct(A, "PP", reviewer="Ana")
    tab.correct(A, "PP", reviewer="")
    assert state(folder) == {A: ("PP", "Ana", "")}
    tab.correct(A, "PS", reviewer="")
    assert state(folder) == {A: ("PS", "", "")}


def test_the_reviewer_and_undo_outlast_a_restart(tab, home, folder):
    assert tab.post("reviewer", reviewer=" Zoë ").status == 200
    tab.correct(A, "PP")
    with served(home / "work", folder) as later:
        later.look()
        assert later.get("reviewer").data == "Zoë"
        [step] = later.get("view/decisions").data["steps"]
        assert later.post("undo", step=step["step"]).data["steps"] == []
    assert state(folder) == {}


def test_undo_goes_back_step_by_step_and_only_adds_to_the_log(tab, folder):
    paint = {"polymer": "paint", "counts as": "plastic", "reviewer": "Kim"}
    steps = [
        lambda: note(tab, A, "red"),
        lambda: tab.correct(A, "PP", reviewer="Ana"),
        lambda: tab.post("corrections", changes=[{"id": A, **paint}, {"id": B, **paint}]),
        lambda: tab.correct(B, ""),
        lambda: tab.correct(A, "excluded"),
    ]
    done = [(state(folder), step()) for step in steps]
    log = polymerid.open_results(folder).decisions
    for before, reply in reversed(done):
        assert undo(tab, reply) > 0
        assert state(folder) == before
    after = polymerid.open_results(folder).decisions
    assert len(after) == 2 * len(log)
    pd.testing.assert_frame_equal(after[: len(log)], log)
    assert undo(tab, done[0][1]) == 0


def test_undo_leaves_a_later_decision_of_another_tab_or_a_spreadsheet(tab, folder):
    first = tab.post("corrections", changes=[{"id": name, "polymer": "PET"} for name in (A, B, C)])
    other = tab.correct(A, "PS", reviewer="Kim")
    with (folder / "corrections.csv").open("a") as file:
        file.write(f"{B},PE,Ana,\n")
    assert undo(tab, first) == 1
    assert state(folder) == {A: ("PS", "Kim", ""), B: ("PE", "Ana", "")}
    assert undo(tab, other) == 1
    assert state(folder)[A] == ("PET", "", "")


def test_a_typed_row_can_be_undone(tab, folder):
    (folder / "corrections.csv").write_text(f"id,polymer\n{A},PP\n")
    [step] = tab.get("view/decisions").data["steps"]
    assert tab.post("undo", step=step["step"], version="of another run").status == 409
    assert tab.post("undo", step=step["step"]).data["changed"] == 1
    assert state(folder) == {}


@pytest.mark.parametrize(
    ("word", "polymer"),
    {
        "tyre": "RUBBER",
        "nylon": "PA",
        "polyester": "PET",
        "HDPE": "PE",
        "cotton": "CELLULOSE",
    }.items(),
)
def test_the_page_and_the_command_know_the_same_other_names(tab, word, polymer):
    names = tab.get("view/decisions").data["names"]
    assert [entry["name"] for entry in names if word in entry["also_called"]] == [polymer]
    assert f"Did you mean {polymer!r}" in tab.correct(A, word).error


def test_own_names_get_colours_of_their_own_and_keep_them(tab):
    def colours(polymer):
        names = tab.correct(A, polymer, **{"counts as": "plastic"}).data["names"]
        return {entry["name"]: entry["colour"] for entry in names}

    first, _, last = map(colours, ("paint", "wax", "glue"))
    assert first.items() < last.items()
    inks = {name: np.array(to_rgb(colour)) for name, colour in (last | {"line": "#1c2530"}).items()}
    for own, other in itertools.product(("paint", "wax", "glue", "RUBBER"), inks):
        assert own == other or np.linalg.norm(inks[own] - inks[other]) > 0.15, (own, other)


def test_any_reference_is_judged_and_drawn_as_the_one_that_was_chosen(tab, folder):
    names = tab.get("view/about").data["library"]["name"]
    assert len(set(names)) == len(names)
    results = polymerid.open_results(folder)
    row = results.answers["id"].tolist().index(C)
    likeness = numbers(tab.get("view/spectrum", row=row).data["likeness"])
    assert likeness.max() == pytest.approx(results.answers["match_score"][row], abs=1e-4)
    namesakes = np.flatnonzero(results.references.ids == "polypropylene")
    farthest = namesakes[likeness[namesakes].argmin()]

    laid = tab.get("view/spectrum", row=row, reference=farthest).data
    assert numbers(laid["r"]) == likeness[farthest] < likeness.max()
    assert "CH3 umbrella" in laid["bands"]["vibrations"]
    comparisons = Comparisons(results)
    drawn = comparisons.figure_data("stem", C, comparisons.spelt_reference(names[farthest])).table
    [levelled] = results.technique.levelled(results.references.absorbance[[farthest]])
    np.testing.assert_allclose(drawn["reference_levelled"], levelled[drawn.index], atol=1e-6)
    assert set(drawn.dropna(subset="band")["wavenumber"]) == set(
        numbers(laid["bands"]["wavenumbers"])
    ) - {0}


def test_the_band_that_made_a_particle_unknown_speaks_against_it(tab, folder):
    answers = polymerid.open_results(folder).answers
    for particle, wanted in ((SOAP, [1540] * 3), (A, [])):
        bands = tab.get("view/spectrum", row=answers["id"].tolist().index(particle)).data["bands"]
        marked = numbers(bands["wavenumbers"])[numbers(bands["kinds"]) == Kind.VETO]
        assert marked.tolist() == wanted


def test_the_search_is_told_of_copies_and_of_files_with_no_particle(tab):
    particles = tab.get("view/particles").data
    copies = np.array(particles["copies"]["texts"])[numbers(particles["copies"]["codes"])]
    assert dict(zip(particles["id"], copies, strict=True))[A] == "river/export.txt"
    [left_out] = tab.get("view/about").data["left_out"]
    assert left_out["file"] == "river/broken.csv"
    assert "“Unit”" in left_out["reason"]
