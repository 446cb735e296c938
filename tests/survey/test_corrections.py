import os
import shutil
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from polymerid import InputError, analyse, count, open_results, train
from polymerid.survey.counting.review import review_priority

PARTICLES = {
    "river/a.csv": "PE",
    "river/b.csv": "PE",
    "river/c.csv": "PS",
    "lake 2019 07 14/é 1 2 3.csv": "PET",
    "blank/e.csv": "CELLULOSE",
}
TYPED = "id,polymer\nriver/a.csv,PP\nriver/b.csv,PE\nriver/c.csv,excluded\n"


@pytest.fixture(scope="module")
def first_run(write_particles, small_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    analyse(write_particles(folder / "in", PARTICLES), folder / "out", small_model, write=False)
    return folder


@pytest.fixture
def out(first_run, tmp_path):
    """A results folder that has been moved, with its spectra beside it."""
    return shutil.copytree(first_run, tmp_path / "moved") / "out"


@pytest.fixture
def rerun(out, small_model):
    def run(model=small_model, **options):
        return analyse(out.parent / "in", out, model, write=False, **options)

    return run


def typed(out, text=TYPED, encoding="utf-8"):
    (out / "corrections.csv").write_bytes(text.encode(encoding))


def decided(results):
    table = results.decided
    return dict(table.loc[table["decided_by"] == "analyst", ["id", "polymer"]].to_numpy())


AS_TYPED = {"river/a.csv": "PP", "river/b.csv": "PE", "river/c.csv": "excluded"}


def test_corrections_reach_the_tables_beside_the_models_answer(out, run_command):
    typed(out)
    status, printed = run_command("count", out)
    assert status == 0
    assert "confirmed 1, renamed 1, excluded 1" in " ".join(printed.split())
    particles = pd.read_csv(out / "particles.csv", index_col="id")
    river = particles.loc[particles["sample"] == "river", ["polymer", "model_polymer"]]
    assert river.to_numpy().tolist() == [["PP", "PE"], ["PE", "PE"]]
    assert particles["decided_by"].tolist().count("analyst") == 2
    counts = pd.read_csv(out / "counts.csv").query("sample == 'river' and count > 0")
    assert dict(counts[["polymer", "count"]].to_numpy()) == {"PE": 1, "PP": 1}
    spectra = pd.read_csv(out / "identifications.csv", index_col="id")
    excluded = spectra.loc["river/c.csv", ["polymer", "analyst", "counted"]]
    assert excluded.tolist() == ["PS", "excluded", False]
    assert (out / "corrections.csv").read_text() == TYPED


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TYPED.replace(",", ";").replace("\n", "\r\n"), "utf-8-sig"),
        (TYPED.replace(",", "\t"), "utf-16"),
        ("Review of May, by eye\n\n" + TYPED.upper().replace("\n", "\n,\n"), "cp1252"),
        (TYPED.replace("/", "\\").replace("PP", " Polypropylene "), "utf-8"),
        (TYPED + "river/a.csv,pp,said twice\nblank/e.csv,\nReviewed in May\n", "utf-8"),
        ("note,Polymer,ID\n" + "".join(f"a; b,{v},{k}\n" for k, v in AS_TYPED.items()), "utf-8"),
    ],
)
def test_the_file_is_read_however_it_was_saved(out, text, encoding):
    typed(out, text, encoding)
    assert decided(open_results(out)) == AS_TYPED


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("rivr/a.cvs,PP", r"corrections.csv: line 2: .*'rivr/a.cvs'. Did you mean 'river/a.csv'"),
        ("c,PP", "Did you mean 'river/c.csv'"),
        ("river/a.csv,celulose", "line 2: 'celulose' .* Did you mean 'CELLULOSE'"),
        ("river/a.csv,exclude", "Did you mean 'excluded'"),
        ("river/a.csv,Nylon 6", "Did you mean 'PA'"),
        ("river/a.csv;PP", "no particle has the id 'river/a.csv;PP'"),
        (",PP", "line 2: it has a polymer but no id"),
        ("river/a.csv,PP\nriver/a.csv,PS", "line 2 calls river/a.csv PP, and line 3 .* PS"),
    ],
)
def test_a_mistake_is_refused_and_changes_nothing(out, rerun, row, message):
    typed(out, f"id,polymer\n{row}\n")
    before = {path.name: path.stat().st_mtime_ns for path in out.glob("[!.]*")}
    for attempt in (lambda: count(out), rerun):
        with pytest.raises(InputError, match=message):
            attempt()
    assert {path.name: path.stat().st_mtime_ns for path in out.glob("[!.]*")} == before


def test_a_name_of_ones_own_says_how_it_counts(out):
    typed(out, "id,polymer,counts as\nriver/a.csv,Paint,Plastic\nblank/e.csv,paint,\n")
    paints = open_results(out).particles.query("polymer == 'Paint'")
    assert paints["material"].tolist() == ["plastic", "plastic"]


def test_they_survive_another_model_a_filter_and_more_files(
    out, rerun, small_library, write_particles
):
    typed(out, TYPED + "river/new.csv,PS\n")
    write_particles(out.parent / "in", {"river/0.csv": "PP", "river/new.csv": "PP"})
    other = train(small_library[small_library.labels != "PP"], method="correlation", folds=0)
    results = rerun(other, filter=small_library[small_library.labels == "CELLULOSE"])
    assert decided(results) == AS_TYPED | {"river/new.csv": "PS"}
    assert not results.corrections.notes


def test_a_changed_or_deleted_spectrum_is_reported_and_its_correction_kept(
    out, rerun, write_particles
):
    typed(out)
    river = out.parent / "in/river"
    original = (river / "a.csv").read_bytes()
    write_particles(river, {"a.csv": "PE"})  # A second measurement, under the old name.
    (river / "b.csv").unlink()
    for _ in range(2):
        results = rerun()
        assert decided(results) == {"river/c.csv": "excluded"}
        lost = dict(results.corrections.lost[["id", "spectrum"]].to_numpy())
        assert lost == {"river/a.csv": "changed", "river/b.csv": "gone"}
        assert "have changed: river/a.csv" in results.notes[0]
    (river / "a.csv").write_bytes(original)
    assert decided(rerun())["river/a.csv"] == "PP"
    assert (out / "corrections.csv").read_text() == TYPED


def test_a_correction_follows_a_moved_file_but_not_its_twin(out, rerun):
    spectra = out.parent / "in"
    shutil.copy(spectra / "river/b.csv", spectra / "blank/b.csv")
    rerun()
    typed(out)
    (spectra / "river/a.csv").rename(spectra / "blank/a.csv")
    (spectra / "river/b.csv").unlink()
    assert decided(rerun()) == {"blank/a.csv": "PP", "river/c.csv": "excluded"}


def test_a_correction_follows_a_renamed_file_and_can_still_be_edited(out, rerun):
    typed(out)
    (out.parent / "in/river/a.csv").rename(out.parent / "in/river/particle 1.csv")
    assert decided(rerun())["river/particle 1.csv"] == "PP"
    typed(out, "id,polymer\nriver/a.csv,PA\n")
    assert decided(open_results(out)) == {"river/particle 1.csv": "PA"}


def test_a_file_that_was_away_during_a_run_still_means_the_old_spectra(out, rerun):
    typed(out)
    rerun()
    (out / "corrections.csv").unlink()
    shutil.copy(out.parent / "in/blank/e.csv", out.parent / "in/river/a.csv")
    rerun()
    typed(out)
    assert "river/a.csv" not in decided(open_results(out))


def test_a_copys_correction_goes_to_the_spectrum_that_is_counted(out, rerun):
    shutil.copy(out.parent / "in/river/a.csv", out.parent / "in/river/a_export.txt")
    rerun()
    typed(out, "id,polymer\nriver/a_export.txt,PP\n")
    assert decided(open_results(out)) == {"river/a.csv": "PP"}


def test_on_a_map_they_survive_another_model_and_not_another_map(
    write_filter, small_library, small_model, tmp_path
):
    def run(model, seed):
        write_filter(tmp_path / "in/river/map.hdr", seed)
        return analyse(tmp_path / "in", tmp_path / "out", model, write=False)

    first = run(small_model, 0)
    first = first.corrected(dict.fromkeys(first.particles["id"], "PVC"))
    kept = np.isin(small_library.labels, ["PS", "CELLULOSE"])
    other = train(small_library[kept], method="correlation", folds=0)
    again = run(other, 0).particles.query("polymer == 'PVC'")
    np.testing.assert_allclose(again[["x_um", "y_um"]], first.particles[["x_um", "y_um"]], atol=15)
    assert not decided(run(other, 1))


def test_saving_keeps_what_was_typed_meanwhile(out):
    results = open_results(out)
    typed(out, "May\nID;Polymer;Drawer\nriver/a.csv;PP;=7\nriver/b.csv;PS;8\n")
    lake = "lake 2019 07 14/é 1 2 3.csv"
    results = results.corrected({lake: "pe", "river/b.csv": ""}, "Zoë", "=1+1; by eye")
    assert decided(results) == decided(open_results(out)) == {"river/a.csv": "PP", lake: "PE"}
    assert open_results(out).decided.set_index("id")["review_note"][lake] == "=1+1; by eye"
    assert (out / "corrections.csv").read_text("utf-8-sig").splitlines()[1:] == [
        "ID;Polymer;Drawer;reviewer;note",
        "river/a.csv;PP;'=7;;",
        f'{lake};PE;;Zoë;"\'=1+1; by eye"',
    ]


def test_writers_at_the_same_time_lose_nothing(out):
    results = open_results(out)
    threads = [
        threading.Thread(target=results.corrected, args=[{name: "PA"}]) for name in PARTICLES
    ]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert decided(open_results(out)) == dict.fromkeys(PARTICLES, "PA")


def test_a_failed_save_leaves_the_earlier_ones(out, monkeypatch):
    results = open_results(out).corrected(AS_TYPED)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        results.corrected({"river/a.csv": "PA"})
    assert decided(open_results(out)) == AS_TYPED


@pytest.mark.parametrize("restored", [True, False])
def test_what_a_spreadsheets_old_copy_overwrote_can_be_put_back(out, restored):
    results = open_results(out).corrected({"river/a.csv": "PS"})
    opened_in_excel = (out / "corrections.csv").read_text()
    results.corrected(AS_TYPED)
    typed(out, opened_in_excel + "blank/e.csv,PA\n")
    results = open_results(out)
    assert "no longer in corrections.csv" in results.notes[0]
    results = replace(results, corrections=results.corrections.with_missing(restored))
    wanted = (AS_TYPED if restored else {"river/a.csv": "PS"}) | {"blank/e.csv": "PA"}
    assert decided(results) == decided(open_results(out)) == wanted
    assert not open_results(out).corrections.notes


def test_the_corrections_are_no_spectra_to_a_run_around_them(out, small_model):
    open_results(out).corrected(AS_TYPED)
    assert not analyse(out.parent, out.parent / "more", small_model, write=False).refused


def test_a_run_can_be_made_again_from_its_own_record(write_particles, model_file, tmp_path):
    spectra = write_particles(tmp_path / "old/in", PARTICLES)
    first = analyse(spectra, tmp_path / "old/out", model_file, threshold=0.99, write=False)
    out = (tmp_path / "old").rename(tmp_path / "new") / "out"
    again = analyse(out=out, write=False, **open_results(out).arguments)
    assert again.model.threshold == 0.99
    pd.testing.assert_frame_equal(again.particles, first.particles)


def test_doubt_about_a_plastic_in_a_small_sample_is_looked_at_first():
    rows = [
        ("small", "PE", "PE", 0.8, "CELLULOSE"),
        ("large", "PE", "PE", 0.8, "CELLULOSE"),
        ("large", "PE", "PE", 0.8, "PP"),
        ("large", "CHITIN", "CHITIN", 0.8, "CELLULOSE"),
        *[("large", "PE", "PE", 0.999, "PP")] * 20,
    ]
    columns = ["sample", "polymer", "best_match", "confidence", "second_match"]
    answers = pd.DataFrame(rows, columns=columns).assign(counted=True, match_score=0.9)
    shares, samples = np.ones(len(rows)), pd.factorize(answers["sample"])[0]
    priority = review_priority(answers, shares, samples, {"PE": "plastic", "PP": "plastic"})
    assert (np.diff(priority[:5]) < 0).all()


def test_the_headline_is_the_sum_of_the_totals(out):
    changes = {"river/a.csv": "unknown", "river/b.csv": "CHITIN", "river/c.csv": "excluded"}
    results = open_results(out).corrected(changes)
    by_blank = results.totals.groupby(["blank", "material"])["count"].sum()
    own, in_blanks = by_blank[False], by_blank[True].sum()
    assert results.headline == {"particles": 3, **own, "more in the blanks": in_blanks}
