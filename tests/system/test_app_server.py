"""The app's whole jobs, as its page asks for them: the same results as by command, none lost."""

import io
import os
import shlex
import shutil
import signal
import subprocess
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path

import pandas as pd
import psutil
import pytest
from runs import POLYMERID, contents, differing, run
from served import Tab, served, until

import polymerid
from polymerid.maps.simulation import Scene, simulate_filter

PARTICLES = {
    **{f"river/{number}.csv": "PE" for number in range(12)},
    **{f"lake/{number}.csv": "PS" for number in range(12)},
    "blank/0.csv": "PET",
}


@pytest.fixture
def spectra(tmp_path, write_particles):
    return write_particles(tmp_path / "spectra", PARTICLES)


@pytest.fixture
def results(tmp_path, spectra, model_file):
    return polymerid.analyse(spectra, tmp_path / "results", model_file).folder


@pytest.fixture
def tab(tmp_path):
    with served(tmp_path / "work") as tab:
        yield tab


@pytest.fixture
def reviewing(tmp_path, results):
    with served(tmp_path / "work", results) as tab:
        tab.look()
        yield tab


def command(*arguments):
    return subprocess.run([POLYMERID, *map(str, arguments)], capture_output=True, text=True)


def table(tab, name):
    return pd.read_csv(io.BytesIO(tab.download(name)), dtype={"sample": str})


def on_disk(folder):
    return dict(
        polymerid.open_results(folder)
        .corrections.log.query("line > 0")[["id", "polymer"]]
        .to_numpy()
    )


def snapshot(folder):
    return {
        path: (path.stat().st_mtime_ns, path.stat().st_size)
        for path in (folder, *folder.rglob("*"))
    }


def test_the_command_that_it_shows_gives_the_same_files(
    tab, tmp_path, spectra, model_file, write_filter
):
    write_filter(spectra / "effluent" / "filter.hdr")
    before = snapshot(spectra)
    tab.work("read", path=str(spectra), settings={"pixel_size": 5})
    sheet = "sample\tvolume (L)\tshare\thabitat\nriver\t2,5\t1/4\tfresh\neffluent\t9\t1\tsea\n"
    assert tab.edit("take-sheet", text=sheet).status == 200
    assert tab.edit("move", row="river", names=["river/0.csv"], to="blank").status == 200
    state = tab.identify(model=str(model_file), threshold=0.9)
    assert tab.correct("lake/1.csv", "PP", note="=1+1").status == 200
    assert tab.post("counting", by=["habitat"], size_classes="20,50").status == 200

    totals = table(tab, "totals.csv").query("material == 'plastic'").set_index("sample")
    assert totals.loc[["river", "blank"], "count"].tolist() == [11, 2]
    assert totals.loc["river", "concentration"] == pytest.approx(11 * 4 / 2.5)
    assert snapshot(spectra) == before

    words = shlex.split(tab.get("downloads").data["command"])
    words[words.index("--out") + 1] = out = tmp_path / "by command" / "results"
    out.mkdir(parents=True)
    (out / "corrections.csv").write_bytes(tab.download("corrections.csv"))
    done = command(*words[1:])
    assert done.returncode == 0, done.stderr
    with zipfile.ZipFile(io.BytesIO(tab.request("GET", "/download-all").body)) as packed:
        ours = {
            name: packed.read(name) for name in packed.namelist() if not name.startswith("sheets/")
        }
    assert {"groups.csv", "sizes.csv", "report.html", "methods.txt"} < ours.keys()
    assert any(name.startswith("figures/") for name in ours)
    # The report holds the time of the store, and the two stores hold paths from their folders.
    expected = {"report.html", "results.polymerid", "corrections.polymerid", "decisions.csv"}
    assert set(differing(ours, contents(out))) <= expected
    assert tab.get("workspace").data["surveys"][0]["folder"] == state["result"]["folder"]


def test_the_sheets_that_the_page_saves_change_nothing_but_what_was_typed(
    tab, tmp_path, spectra, model_file, write_particles
):
    write_particles(spectra, {"river/blank_1.csv": "PP", "lake/control/a.csv": "PP"})
    shutil.copy(spectra / "river/0.csv", spectra / "river/0 - Copy.csv")
    (spectra / "clean").mkdir()
    (spectra / "samples.csv").write_text(
        "sample;volume (m3);station\nriver;2,5;007\nlake;1;008\nlake/control;;\nclean;3;009\n"
    )
    (spectra / "particles.csv").write_text("file,size (mm),colour\nriver/1.csv,0.4,blue\n")
    direct = polymerid.analyse(spectra, tmp_path / "direct", model_file).folder
    tab.work("read", path=str(spectra), settings={})
    assert tab.edit("add-column", heading="boat").status == 200
    for row in tab.table():
        tab.type(row, "boat", "Ada")
    tab.identify(model=str(model_file))
    for name in ("totals.csv", "particles.csv"):
        ours, theirs = table(tab, name), pd.read_csv(direct / name)
        assert set(ours.pop("boat")) == {"Ada"}
        pd.testing.assert_frame_equal(ours, theirs, check_like=True)


@pytest.mark.parametrize("form", ["folder", "zip", "map"])
def test_an_upload_gives_what_its_files_give(
    tab, tmp_path, spectra, model_file, write_filter, form
):
    (spectra / "lake/broken.csv").write_text("600,1\n700,2\n")
    if form == "zip":
        spectra = tmp_path / shutil.make_archive(tmp_path / "survey", "zip", spectra)
    if form == "map":
        spectra = tmp_path / "mapped"
        write_filter(spectra / "filter.hdr")
    files = [spectra] if form == "zip" else [path for path in spectra.rglob("*") if path.is_file()]
    upload = tab.upload({str(path.relative_to(tmp_path)): path.read_bytes() for path in files})
    tab.work("read-upload", upload=upload, settings={})
    direct = polymerid.analyse(spectra, tmp_path / "direct", model_file)
    assert tab.get("samples").data["refused"] == [file._asdict() for file in direct.refused]
    assert len(direct.refused) == (form != "map")
    tab.identify(model=str(model_file))
    assert tab.download("particles.csv") == (direct.folder / "particles.csv").read_bytes()


def test_an_upload_without_spectra_is_told_and_removed(tab, tmp_path):
    upload = tab.upload({"notes.csv": b"only,words\n"})
    state = tab.work("read-upload", upload=upload, settings={})
    assert "No spectrum could be read" in state["outcome"]["error"]
    assert not list(tmp_path.glob("work/*"))


def test_a_faulty_sheet_is_mended_in_a_copy(tab, spectra, model_file):
    (spectra / "samples.csv").write_text("sample,volume (L)\nriver,lots\nlake,2\n")
    before = snapshot(spectra)
    tab.work("read", path=str(spectra), settings={})
    found = tab.get("samples").data
    assert "lots" in found["sheet_fault"]
    assert "lots" in tab.edit("take-sheet", name=found["sheet_files"][0]).data["fault"]
    assert "lots" in tab.post("identify", key=found["key"]).error
    tab.type("river", "volume or mass", "4")
    tab.identify(model=str(model_file))
    assert table(tab, "totals.csv").groupby("sample")["amount"].first()["river"] == 4
    assert tab.revisit()["lake"]["volume or mass"] == "2"
    assert not tab.get("samples").data["sheet_fault"]
    assert snapshot(spectra) == before


def test_a_cancelled_run_leaves_the_earlier_results_and_no_process(reviewing, results):
    before, server = (results / "results.polymerid").read_bytes(), reviewing.process
    assert reviewing.post("identify-again", settings={"threshold": 0.5}).status == 200
    reviewing.post("cancel")
    assert reviewing.look()["outcome"]["is_cancelled"]
    assert not psutil.Process(server.pid).children()
    assert (results / "results.polymerid").read_bytes() == before


def test_it_opens_the_results_of_the_workflow(tmp_path, spectra, model_file):
    config = {"identify": {"folders": [str(spectra)], "model": str(model_file)}}
    run(tmp_path / "project", config, "identify")
    with served(tmp_path / "work", tmp_path / "project") as tab:
        tab.look()
        assert tab.correct("river/0.csv", "excluded").status == 200
        assert len(table(tab, "particles.csv")) == len(PARTICLES) - 1


def test_a_missing_folder_or_a_busy_port_ends_it_with_a_message(tab, tmp_path):
    start = ("serve", "--no-browser", "--work", tmp_path / "work")
    assert "no such file or folder" in command(*start, tmp_path / "nowhere").stderr
    assert f"Port {tab.port} cannot be used" in command(*start, "--port", tab.port).stderr


def test_the_browser_is_given_a_private_file_and_not_the_token(tmp_path):
    script = tmp_path / "browser"
    script.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    script.chmod(0o755)
    with served(tmp_path / "work", browser=True, env=os.environ | {"BROWSER": str(script)}) as tab:
        record = tmp_path / "opened"
        opened = until(lambda: record.exists() and record.read_text().strip())
        [page] = tmp_path.glob("work/*.html")
        assert opened == page.as_uri()
        assert tab.address in page.read_text()
        assert not page.stat().st_mode & 0o077


@pytest.mark.parametrize("delay", [0, 0.01, 0.03])
def test_kill_9_loses_no_correction_that_was_shown_as_saved(reviewing, results, delay):
    saved = {}
    with suppress(OSError, HTTPException):
        for particle in PARTICLES:
            assert reviewing.correct(particle, "PP").status == 200
            saved[particle] = "PP"
            if len(saved) == 3:
                threading.Timer(delay, reviewing.process.kill).start()
    assert reviewing.process.wait() == -signal.SIGKILL
    assert len(saved) >= 3
    assert saved.items() <= on_disk(results).items()
    with served(results.parent / "work", results) as tab:
        tab.look()
        polymers = table(tab, "particles.csv").set_index("id")["polymer"]
        assert set(polymers[list(saved)]) == {"PP"}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_the_tables_catch_up_when_it_is_stopped(tmp_path, results, ending):
    # A shell's background job, or nohup, would hand these signals down as ignored.
    with served(
        tmp_path / "work", results, preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL)
    ) as tab:
        tab.look()
        assert tab.correct("river/0.csv", "excluded").status == 200
        tab.process.send_signal(ending)
        assert tab.process.wait(120) == 0
    assert "river/0.csv" not in set(pd.read_csv(results / "particles.csv")["id"])


def test_two_tabs_and_a_second_server_lose_none_of_one_another(reviewing, tmp_path, results):
    with served(tmp_path / "work", results) as other, ThreadPoolExecutor(3) as pool:
        tabs = [reviewing, Tab(reviewing.address), other]
        for tab in tabs:
            tab.look()
        replies = pool.map(lambda tab, particle: tab.correct(particle, "PP"), tabs * 9, PARTICLES)
        assert {reply.status for reply in replies} == {200}
        assert on_disk(results) == dict.fromkeys(PARTICLES, "PP")
        assert len({tab.get("view/decisions").data["revision"] for tab in tabs}) == 1


def test_a_tab_that_shows_an_earlier_run_cannot_correct(reviewing, results, spectra, model_file):
    polymerid.analyse(spectra, results, model_file, threshold=0.5)
    assert reviewing.correct("river/0.csv", "PP").status == 409
    reviewing.look()
    assert reviewing.correct("river/0.csv", "PP").status == 200


def test_edits_in_a_spreadsheet_are_kept_and_what_it_drops_comes_back(reviewing, results):
    reviewing.correct("river/0.csv", "PP")
    reviewing.correct("river/1.csv", "PP")  # After the spreadsheet was opened.
    typed = "id;polymer;note;checked\r\nriver/0.csv;PP;;\r\nlake/0.csv;pet;très fin;ja\r\n"
    (results / "corrections.csv").write_bytes(typed.encode("utf-8-sig"))
    decisions = reviewing.correct("lake/1.csv", "PE").data
    assert decisions["missing"] == [{"id": "river/1.csv", "polymer": "PP"}]
    assert b"no longer in corrections.csv" in reviewing.download("report.html")
    assert reviewing.post("missing", restored=True).data["missing"] == []
    expected = {"river/0.csv": "PP", "river/1.csv": "PP", "lake/0.csv": "PET", "lake/1.csv": "PE"}
    assert on_disk(results) == expected
    assert "très fin;ja" in (results / "corrections.csv").read_text("utf-8-sig")


def test_a_mistake_typed_in_a_spreadsheet_is_told_and_not_overwritten(reviewing, results):
    file, typed = results / "corrections.csv", "id,polymer\nlake/0.csv,PEE\n"
    file.write_text(typed)
    assert "line 2" in reviewing.correct("river/0.csv", "PP").error
    assert "line 2" in reviewing.get("downloads").error
    assert file.read_text() == typed
    file.write_text(typed.replace("PEE", "PE"))
    assert reviewing.correct("river/0.csv", "PP").status == 200
    assert on_disk(results) == {"lake/0.csv": "PE", "river/0.csv": "PP"}


def test_a_full_disk_refuses_a_correction_and_loses_none(small_disk, tmp_path, results):
    subprocess.run(["mount", "-o", "remount,size=60m", small_disk], check=True)
    results = shutil.copytree(results, small_disk / "results")
    with served(tmp_path / "work", results) as tab:
        tab.look()
        assert tab.correct("river/0.csv", "PP").status == 200
        assert tab.get("downloads").status == 200  # So no writer frees space later.
        with suppress(OSError):
            (small_disk / "filling").write_bytes(bytes(60 << 20))
        assert "disk is full" in tab.correct("river/1.csv", "PP").error
        assert on_disk(results) == {"river/0.csv": "PP"}
        assert tab.get("view/decisions").data["missing"] == []
        (small_disk / "filling").unlink()
        assert tab.correct("river/1.csv", "PP").status == 200
        assert (table(tab, "particles.csv")["polymer"] == "PP").sum() == 2


def test_read_only_results_can_be_looked_at_and_downloaded(small_disk, tmp_path, results):
    results = shutil.copytree(results, small_disk / "results")
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    with served(tmp_path / "work", results) as tab:
        assert not tab.look()["result"]["is_writable"]
        assert "read-only" in tab.correct("river/0.csv", "PP").error
        assert len(table(tab, "particles.csv")) == len(PARTICLES)


def test_only_results_can_be_downloaded(reviewing, results, spectra):
    (results / "link.csv").symlink_to(spectra / "river/0.csv")
    for name in ("link.csv", "../spectra/river/0.csv", str(spectra / "river/0.csv")):
        assert reviewing.request("GET", "/download", name=name).status == 404


def test_a_taught_model_is_that_of_the_command_and_waits_to_be_adopted(tmp_path):
    with served(tmp_path / "work") as tab:
        tab.work("read-example", settings={})
        folder = tab.identify(model="simulated")["result"]["folder"]
        assert "nothing to learn" in tab.work("teach", base="simulated")["outcome"]["error"]
        for number in (1, 2, 3):
            tab.correct(f"river/simulated_0{number}.csv", "paint", **{"counts as": "plastic"})
        candidate = tab.work("teach", base="simulated")["candidate"]
        assert "paint" in {change["after"] for change in candidate["library"]}
        assert tab.get("workspace").data["models"]["own"] == []

        model = tab.post("adopt").data
        assert tab.get("workspace").data["models"]["chosen"] == model
        done = command("train", folder, "--teach", "simulated", "--out", tmp_path / "lab.model")
        assert (tmp_path / "lab.model").read_bytes() == (tmp_path / model).read_bytes()
        renamed = sum(change["count"] for change in candidate["survey"])
        assert f"would rename {renamed} of" in done.stdout

        tab.work("identify-again", settings={"model": model})
        taught = table(tab, "particles.csv").query("decided_by == 'analyst'")
        assert taught[["polymer", "model_polymer"]].to_numpy().tolist() == [["paint"] * 2] * 3


def test_samples_change_without_the_spectra(reviewing, results, spectra):
    stored = (results / "results.polymerid").stat().st_mtime_ns
    assert reviewing.correct("lake/0.csv", "excluded").status == 200
    shutil.rmtree(spectra)
    for row in reviewing.revisit():
        reviewing.type(row, "volume or mass", "4 L")
    assert "error" not in reviewing.identify()["outcome"]
    assert list(table(reviewing, "totals.csv")["concentration"][::3]) == [2.75, 3, 0.25]
    assert (results / "results.polymerid").stat().st_mtime_ns == stored


def plastics(tab):
    totals = polymerid.open_results(tab.look()["result"]["folder"]).totals
    return totals.query("material == 'plastic'").set_index("sample")


def files_in(folder, around):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(around)): path.read_bytes() for path in files}


def test_a_hauls_volume_is_changed_in_one_cell_and_only_counted_again(
    tab, tmp_path, model_file, write_particles
):
    hauls = ["May/M1", "June/M1", "June/M2"]
    files = [f"{haul}/{name}.csv" for haul in hauls for name in ("300um/a", "300um/b", "1mm/a")]
    cruise = write_particles(tmp_path / "cruise", dict.fromkeys([*files, "blank/a.csv"], "PE"))
    tab.work("read", path=str(cruise), settings={})
    assert tab.edit("levels", levels=["month", "sample", "fraction"]).status == 200
    log = "Haul\tMonth\tVolume (m3)\nM2\tJune\t30\nM1\tMay\t10\nM1\tJune\t20\n"
    assert tab.edit("take-sheet", text=log).status == 200
    tab.type("June/M1/300um", "share analysed", "1/4")
    assert tab.edit("fill-down", row="June/M1/300um", heading="share analysed").status == 200
    stored = Path(tab.identify(model=str(model_file))["result"]["folder"], "results.polymerid")
    identified = stored.stat().st_mtime_ns
    assert list(plastics(tab).loc[hauls, "concentration"]) == [9 / 10, 9 / 20, 9 / 30]

    tab.revisit()
    tab.type("May/M1", "volume or mass", "90")
    tab.identify()
    assert list(plastics(tab).loc[hauls, "concentration"]) == [9 / 90, 9 / 20, 9 / 30]

    tab.revisit()
    tab.edit("move", row="May/M1/300um", names=["May/M1/300um/a.csv"], to="June/M2/1mm")
    tab.type("June/M2", "sample", "M3")
    folder = tab.identify()["result"]["folder"]
    groups = polymerid.open_results(folder).group_totals.query("material == 'plastic'")
    expected = {"May/M1": 5 / 90, "June/M1": 9 / 20, "M3": 10 / 30}
    assert dict(groups[["fraction_of", "concentration"]].to_numpy()) == pytest.approx(expected)
    assert stored.stat().st_mtime_ns == identified


def test_files_that_are_added_later_join_a_renamed_sample_and_clean_blanks_stay(
    tab, tmp_path, spectra, model_file, write_particles
):
    tab.work("read", path=str(spectra), settings={})
    tab.type("river", "sample", "Rhine")
    tab.type(tab.add_row("air"), "blank", "yes")
    tab.identify(model=str(model_file))
    key = tab.revisit() and tab.look()["draft"]["key"]
    write_particles(spectra, {"river/late.csv": "PE", "sea/0.csv": "PE"})
    (spectra / "ditch").mkdir()
    (spectra / "ditch/broken.csv").write_text("600,1\n700,2\n")
    assert "Look for new files" in tab.post("identify", key=key).error
    tab.revisit()
    tab.identify()
    assert dict(plastics(tab)["count"]) == {"Rhine": 13, "lake": 12, "sea": 1, "blank": 1, "air": 0}

    write_particles(spectra, {"river/later.csv": "PE"})
    arguments = polymerid.open_results(tab.look()["result"]["folder"]).arguments
    by_command = polymerid.analyse(**arguments, out=tmp_path / "again", write=False)
    assert (by_command.particles["sample"] == "Rhine").sum() == 14


def test_a_sieve_that_is_added_later_joins_its_renamed_haul(tab, tmp_path, write_particles):
    cruise = write_particles(tmp_path / "cruise", {"M1/1mm/a.csv": "PE", "M2/1mm/a.csv": "PP"})
    tab.work("read", path=str(cruise), settings={})
    tab.edit("levels", levels=["sample", "fraction"])
    tab.type("M1", "sample", "Harbour")
    write_particles(cruise, {"M1/5mm/b.csv": "PS"})
    wholes = {row: cells["fraction of"] for row, cells in tab.revisit().items()}
    assert wholes == {"M1": "", "M1/1mm": "Harbour", "M1/5mm": "Harbour", "M2": "", "M2/1mm": "M2"}


def test_a_late_sieve_does_not_join_the_haul_that_took_its_name(tab, tmp_path, write_particles):
    cruise = write_particles(tmp_path / "cruise", {"M1/1mm/a.csv": "PE", "M2/1mm/a.csv": "PP"})
    tab.work("read", path=str(cruise), settings={})
    tab.edit("levels", levels=["sample", "fraction"])
    tab.type("M1", "sample", "Harbour")
    tab.type("M2", "sample", "M1")
    write_particles(cruise, {"M1/5mm/b.csv": "PS"})
    wholes = {row: cells["fraction of"] for row, cells in tab.revisit().items()}
    assert wholes == {"M1": "", "M1/1mm": "Harbour", "M1/5mm": "Harbour", "M2": "", "M2/1mm": "M1"}


def test_hauls_and_sieves_without_files_are_counted_as_by_command(
    tab, tmp_path, model_file, write_particles
):
    files = ["May/M1/1mm", "May/M1/300um", "June/M1/1mm", "May/M2/1mm", "blanks/May"]
    cruise = write_particles(tmp_path / "cruise", {f"{name}/a.csv": "PE" for name in files})
    (cruise / "June/M2").mkdir()
    (cruise / "samples.csv").write_text(
        "sample,month,fraction,volume (L),share analysed\nM1,May,,1,\nM1,June,,2,\nM2,May,,3,\n"
        "M1,June,300um,,0.5\nM2,June,,4,\nM3,June,,5,\nM4,June,300um,6,0.5\n"
    )
    levels = ["month", "sample", "fraction"]
    direct = polymerid.analyse(cruise, tmp_path / "direct", model_file, folders=levels, write=False)
    tab.work("read", path=str(cruise), settings={})
    tab.edit("levels", levels=levels)
    tab.type("May/M1", "volume or mass", "1.0")
    ours = polymerid.open_results(tab.identify(model=str(model_file))["result"]["folder"])
    pd.testing.assert_frame_equal(ours.totals, direct.totals, check_like=True)
    by_sieve = (results.counted(by="fraction").group_totals for results in (ours, direct))
    pd.testing.assert_frame_equal(*by_sieve)


def test_hauls_of_one_name_that_caught_nothing_are_added_from_a_sheet(
    tab, tmp_path, model_file, write_particles
):
    cruise = write_particles(tmp_path / "cruise", {"May/M1/1mm/a.csv": "PE"})
    tab.work("read", path=str(cruise), settings={})
    tab.edit("levels", levels=["month", "sample", "fraction"])
    log = "Haul\tMonth\tVolume (m3)\nM1\tMay\t10\nM2\tJune\t20\nM2\tJuly\t30\nM1\tJuly\t40\n"
    assert not tab.edit("take-sheet", text=log, adds_rows=True).data["fault"]
    assert tab.edit("preview", text=log).data["unknown"] == []
    results = polymerid.open_results(tab.identify(model=str(model_file))["result"]["folder"])
    totals = results.totals.query("material == 'plastic'")
    assert sorted(totals[["sample", "month", "count", "amount"]].to_numpy().tolist()) == [
        ["July/M1", "July", 0, 40],
        ["July/M2", "July", 0, 30],
        ["June/M2", "June", 0, 20],
        ["May/M1", "May", 1, 10],
    ]


def test_a_row_that_was_added_before_its_files_came_becomes_theirs(tab, tmp_path, write_particles):
    cruise = write_particles(tmp_path / "cruise", {"May/M1/1mm/a.csv": "PE"})
    tab.work("read", path=str(cruise), settings={})
    tab.edit("levels", levels=["month", "sample", "fraction"])
    log = "Haul\tMonth\tVolume (m3)\nM1\tMay\t10\nM1\tJune\t20\nM2\tJune\t30\n"
    assert tab.edit("take-sheet", text=log, adds_rows=True).status == 200
    write_particles(cruise, {"June/M1/1mm/b.csv": "PS"})
    volumes = {cells["sample"]: cells["volume or mass"] for cells in tab.revisit().values()}
    assert volumes == {
        **{"May/M1": "10", "June/M1": "20", "June/M2": "30"},
        **{"May/M1/1mm": "", "June/M1/1mm": ""},
    }


@pytest.mark.parametrize("form", ["folder", "zip"])
def test_the_table_outlasts_a_restart_and_a_second_drop(
    tmp_path, spectra, model_file, write_particles, form
):
    (spectra / "samples.csv").write_text("sample,volume (L)\nriver,2\n")
    first = files_in(spectra, tmp_path)
    if form == "zip":
        packed = shutil.make_archive(tmp_path / "cruise", "zip", tmp_path, "spectra")
        first = {"cruise.zip": Path(packed).read_bytes()}
    late = write_particles(tmp_path / "late", {"lake/late.csv": "PS", "sea/0.csv": "PP"})
    with served(tmp_path / "work") as tab:
        tab.work("read-upload", upload=tab.upload(first), settings={})
        tab.type("lake", "volume or mass", "4 L")
        tab.type("lake", "sample", "Constance")
    with served(tmp_path / "work") as tab:
        [survey] = tab.get("workspace").data["surveys"]
        assert not survey["is_counted"]
        key = tab.work("open", path=survey["folder"])["draft"]["key"]

        clashing = tab.upload({"sea/0.csv": b"1,2", "river/0.csv": b"1,2"}, key=key)
        assert "river/0.csv" in tab.post("read-upload", upload=clashing, settings={}).error
        again = files_in(late, late) | {"river/0.csv": (spectra / "river/0.csv").read_bytes()}
        tab.work("read-upload", upload=tab.upload(again, key=key), settings={})
        tab.identify(model=str(model_file))
        found = plastics(tab)
        assert dict(found["count"]) == {"Constance": 13, "river": 12, "sea": 1, "blank": 1}
        assert list(found.loc[["Constance", "river"], "amount"]) == [4, 2]
        assert [survey["is_counted"] for survey in tab.get("workspace").data["surveys"]] == [True]


def test_a_drop_that_was_added_by_mistake_is_undone(tab, tmp_path, spectra, write_particles):
    tab.work("read-upload", upload=tab.upload(files_in(spectra, tmp_path)), settings={})
    tab.type("lake", "batch", "7")
    before = tab.table()
    other = write_particles(tmp_path / "other", {"lake/late.csv": "PS", "sea/0.csv": "PP"})
    upload = tab.upload(files_in(other, other), key=tab.look()["draft"]["key"])
    tab.work("read-upload", upload=upload, settings={})
    assert "sea" in tab.table()
    assert tab.edit("undo").status == 200
    tab.wait()
    assert tab.table() == before
    assert len(tab.edit("files", row="lake").data["files"]) == 12


def test_all_screens_show_one_survey(reviewing, results, spectra):
    reviewing.revisit()
    reviewing.type("river", "batch", "7")
    old_page = reviewing.look()["draft"]
    assert reviewing.work("read", path=str(spectra / "lake"), settings={})["result"] is None
    assert "Another survey" in reviewing.post("samples/add-row", **old_page).error
    reviewing.post("open", path=str(results))
    assert reviewing.revisit()["river"]["batch"] == "7"

    [left] = reviewing.get("workspace").data["surveys"]
    assert "not been counted" in reviewing.post("delete-draft", path=str(results)).error
    assert reviewing.post("delete-draft", path=left["folder"]).status == 200
    assert reviewing.get("workspace").data["surveys"] == []
    assert len(list(spectra.glob("lake/*"))) == 12


def test_a_map_that_states_no_shape_is_given_one(tab, tmp_path, spectra, small_library):
    simulated = simulate_filter(small_library, Scene((20, 24), 300, particles=3, lengths=(4, 6)), 0)
    (spectra / "effluent").mkdir()
    pixels = simulated.absorbance.reshape(20 * 24, -1)
    pd.DataFrame(pixels, columns=simulated.wavenumbers).to_csv(
        spectra / "effluent/map.csv", index=False
    )
    tab.work("read", path=str(spectra), settings={})
    [refused] = tab.get("samples").data["refused"]
    assert "“Map grid” 14x10" in refused["cause"]
    assert "columns x rows" in tab.edit("settings", settings={"grid": "wide"}).error
    assert tab.edit("settings", settings={"grid": "24 x 20"}).status == 200
    tab.wait()
    assert [file["maps"] for file in tab.edit("files", row="effluent").data["files"]] == [1]


def test_a_model_that_learnt_a_wrong_name_is_not_offered(reviewing, spectra, model_file):
    tab, models = reviewing, lambda: reviewing.get("workspace").data["models"]
    tab.correct("river/0.csv", "PP")
    tab.correct("lake/0.csv", "PS")
    assert not tab.work("teach", base=str(model_file))["candidate"]["corrected"]
    tab.correct("river/0.csv", "PET")
    assert "since corrected: river/0.csv" in tab.post("adopt").error
    tab.work("teach", base=str(model_file))
    first = tab.post("adopt").data
    tab.correct("lake/1.csv", "PS")  # A further label contradicts nothing.
    assert models() == {"own": [first], "outdated": {}, "chosen": first}

    tab.correct("river/0.csv", "excluded")
    assert (list(models()["outdated"]), models()["chosen"]) == ([first], "default")
    tab.work("teach", base=first)
    second = tab.post("adopt").data
    references = polymerid.load_model(second).classifier.references
    assert {"river/0.csv", "lake/1.csv"} & set(references.ids) == {"lake/1.csv"}
    tab.work("read", path=str(spectra), settings={})
    assert tab.get("samples").data["settings"]["model"] == second
