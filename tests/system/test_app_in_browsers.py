"""The app as an analyst uses it, in Chromium and Firefox."""

import io
import os
import shutil
from urllib.request import urlopen

import pandas as pd
import pytest
from screens import BROWSERS, FAINT, LAPTOP, screen_in
from served import Tab, served, until

import polymerid

PARTICLES = {
    **{
        f"river/{number}.csv": kind
        for number, kind in enumerate(["PE", "PE", "PP", "PS", "PET", "PE"])
    },
    **{f"lake/{number}.csv": kind for number, kind in enumerate(["PS", "CELLULOSE", "PP"])},
    "air/0.csv": "CELLULOSE",
}
MARKUP = "<img src=x onerror=alert(1)>"
DESKTOP = {"width": 1920, "height": 1000}

in_chromium = pytest.mark.parametrize("screen", ["chromium"], indirect=True)


@pytest.fixture(scope="module", params=BROWSERS)
def screen(request, tmp_path_factory):
    with screen_in(request.param, request, tmp_path_factory) as screen:
        yield screen


@pytest.fixture
def spectra(tmp_path, write_particles, write_filter):
    folder = write_particles(tmp_path / "spectra", PARTICLES)
    write_filter(folder / "effluent" / "filter.hdr")
    (folder / "lake" / "broken.csv").write_text("600,1\n700,2\n")
    return folder


@pytest.fixture
def work(tmp_path, model_file):
    """With a laboratory's model, which new surveys use."""
    models = tmp_path / "work" / "models"
    models.mkdir(parents=True)
    shutil.copy(model_file, models / "laboratory-1.model")
    return models.parent


@pytest.fixture
def tab(screen, work):
    with served(work) as tab:
        screen.open(tab.address, ".settings")
        yield tab


@pytest.fixture
def results(tmp_path, spectra, model_file):
    return polymerid.analyse(spectra, tmp_path / "results", model_file, write=False).folder


def after_job(screen, selector, text=""):
    """A job may take longer than a driver waits."""
    until(lambda: any(text in shown for shown in screen.texts(selector)), 300)
    until(lambda: not screen.texts(".work"))


def assert_readable(screen):
    for size in (DESKTOP, LAPTOP):
        screen.page.set_viewport_size(size)
        until(lambda: set(screen.each("html, .screen", "it.scrollWidth - it.clientWidth")) == {0})
    assert screen.page.evaluate(FAINT) == []


def downloaded(screen, name):
    [address] = screen.each(f"a[download='{name}']", "it.href")
    with urlopen(address) as response:
        return pd.read_csv(io.BytesIO(response.read()))


def focus_is_shown(screen):
    return screen.page.evaluate("() => document.activeElement.matches(':not(body):focus-visible')")


def test_the_whole_job_by_keyboard_alone(screen, tab, spectra):
    assert_readable(screen)
    screen.tab_to("Choose a folder on this machine")
    screen.press("Enter")
    screen.wait_for("dialog .folders button")
    screen.type(str(spectra.parent))
    screen.press("Enter")
    screen.wait_for("dialog .folders button", "spectra")
    assert_readable(screen)
    screen.tab_to("spectra")
    screen.press("Enter")
    screen.wait_for("dialog .folders button", "river")
    screen.tab_to("Read this folder", "Shift+Tab")
    screen.press("Enter")

    after_job(screen, ".lead", "4 samples and 0 blanks")
    assert "lake/broken.csv" in screen.text("details.notice")
    assert focus_is_shown(screen)
    screen.tab_to("Blank, air")
    screen.press("Space")
    screen.tab_to("Volume or mass, river")
    screen.type("250")
    screen.tab_to("Unit, river")
    screen.type("L")
    screen.tab_to("3 spectra", "Shift+Tab")
    screen.press("Enter")
    screen.wait_for("dialog", "The files of lake")
    screen.type("2.csv")
    screen.tab_to("Tick all")
    screen.press("Enter")
    screen.tab_to("Move 1")
    assert_readable(screen)
    screen.press("Enter")
    screen.wait_for(".sheet", "2 spectra")
    assert_readable(screen)
    screen.tab_to("Identify and count", "Shift+Tab")
    screen.press("Enter")

    after_job(screen, ".tiles a")
    assert "2 more in the blanks" in screen.text(".tiles")
    assert_readable(screen)
    screen.tab_to("Review")
    screen.press("Enter")
    screen.drawn()
    screen.press("/")
    screen.type("river/")
    screen.press("Enter")
    screen.wait_for(".position", "1 of 6")
    excluded = screen.drawn()
    screen.press("x", "r")
    screen.type("polyamide")
    screen.press("Enter", "a", "a", "u")
    screen.wait_for(".said", "undid")
    screen.wait_for(".saving", "All saved")
    screen.drawn()
    assert_readable(screen)

    screen.tab_to("Maps", "Shift+Tab")
    screen.press("Enter")
    screen.wait_for(".scale-bar", "µm")
    screen.press("ArrowDown", "+")
    mapped = screen.drawn()
    screen.press("a")
    screen.wait_for(".said", mapped)
    assert_readable(screen)

    screen.tab_to("Finish", "Shift+Tab")
    screen.press("Enter")
    after_job(screen, "a[download]", "particles.csv")
    screen.tab_to("particles.csv")
    assert_readable(screen)
    particles = downloaded(screen, "particles.csv").set_index("id")
    reviewed = particles[particles["decided_by"] == "analyst"]
    assert excluded not in particles.index
    assert (len(reviewed), mapped in reviewed.index) == (3, True)
    assert list(reviewed["polymer"]).count("PA") == 1
    totals = downloaded(screen, "totals.csv").set_index(["sample", "material"])
    assert totals.loc[("river", "plastic"), "concentration"] == pytest.approx(5 / 250)
    assert totals.loc[("air", "plastic"), ["blank", "count"]].tolist() == [True, 1]

    screen.tab_to("Train a new model")
    screen.press("Enter")
    after_job(screen, "button", "Use this model")
    assert_readable(screen)
    assert len(tab.get("workspace").data["models"]) == 1
    screen.tab_to("Use this model")
    screen.press("Enter")
    screen.wait_for(".notice.good", "laboratory-2.model")
    assert_readable(screen)
    screen.press("Enter")  # Identify this survey again.
    after_job(screen, ".tiles a")
    assert tab.look()["result"]["settings"]["model"].endswith("laboratory-2.model")


def test_a_zip_is_uploaded_and_its_names_stay_text(screen, tab, tmp_path, spectra):
    (spectra / "river").rename(spectra / MARKUP)
    (spectra / "lake/broken.csv").rename(spectra / f"{MARKUP}.csv")
    packed = shutil.make_archive(tmp_path / "cruise", "zip", spectra)
    screen.page.set_input_files(".drop input[multiple]", [packed])
    after_job(screen, "details.notice", MARKUP)
    assert MARKUP in screen.each(".sheet input", "it.value")
    screen.click("button", "Identify and count")
    after_job(screen, ".tiles a")
    screen.click("nav a", "Review")
    screen.drawn()
    screen.press("/")
    screen.type("onerror")
    screen.press("Enter")
    screen.wait_for(".position", "1 of 6")
    screen.press("n")
    screen.type(f"={MARKUP}")
    screen.press("Enter", "a", "ArrowUp")
    screen.wait_for(".analyst", f"={MARKUP}")
    screen.click("nav a", "Finish")
    after_job(screen, "a[download]", "particles.csv")
    assert f"'={MARKUP}" in set(downloaded(screen, "particles.csv")["review_note"])
    assert not screen.page.evaluate("() => document.querySelector('img[src=x]') !== null")

    screen.click("nav a", "Start")
    screen.click(".listed button", "cruise")
    after_job(screen, ".tiles a")


@in_chromium
def test_a_dropped_folder_keeps_its_empty_blank(screen, tab, spectra):
    (spectra / "blank").mkdir()
    dragged = {"items": [], "files": [str(spectra)], "dragOperationsMask": 1}
    devtools = screen.page.context.new_cdp_session(screen.page)
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 99, "y": 99, "data": dragged})
    after_job(screen, ".lead", "4 samples and 1 blank")
    assert "Empty folder" in screen.text(".sheet")
    screen.click("button", "Identify and count")
    after_job(screen, ".tiles a")
    screen.click("nav a", "Finish")
    after_job(screen, "a[download]", "report.html")
    with screen.page.expect_download() as saved:
        screen.click("a", "report.html")
    report = spectra.parent / saved.value.suggested_filename
    saved.value.save_as(report)
    screen.open(report.as_uri())
    assert screen.text(".saving") == "Read-only report"


@in_chromium
def test_a_first_start_without_a_connection_offers_the_simulated_model(screen, tmp_path):
    environment = os.environ | {"POLYMERID_DATA": str(tmp_path), "POLYMERID_CACHE": str(tmp_path)}
    with served(tmp_path / "work", env=environment, cwd=tmp_path) as tab:
        screen.open(tab.address, ".settings")
        screen.click("nav a", "Samples")
        screen.wait_for(".page", "No spectra have been read")
        assert_readable(screen)
        screen.click("nav a", "Start")
        screen.click("button", "Try the example")
        after_job(screen, ".lead", "4 samples and 1 blank")
        screen.click("button", "Identify and count")
        after_job(screen, ".error", "The default model cannot be made")
        assert_readable(screen)
        screen.click("button", "Use the simulated model")
        screen.wait_for(".work", "model")
        assert_readable(screen)
        screen.click(".work button", "Cancel")
        after_job(screen, ".sheet")
        assert tab.look()["outcome"]["is_cancelled"]


def test_what_cannot_be_used_is_told_and_can_be_mended(screen, work, spectra):
    (spectra / "samples.csv").write_text("sample,volume (L)\nriver,lots\n")
    with served(work, spectra) as tab:
        screen.open(tab.address, "nav a")
        after_job(screen, ".error", "lots")
        assert_readable(screen)
        screen.click("[data-at='0,1']")
        screen.press("Control+a", "4")
        screen.click("button", "Check again")
        after_job(screen, ".lead", "4 samples")
        screen.click("[aria-label='Share analysed, lake']")
        screen.type("most")
        screen.click("button", "Identify and count")
        after_job(screen, ".error", "most")
        assert_readable(screen)

        unreadable = [spectra / "lake/broken.csv", spectra / "effluent/filter.hdr"]
        screen.click("nav a", "Start")
        screen.page.set_input_files(".drop input[multiple]", unreadable)
        after_job(screen, ".error", "No spectrum could be read")
        assert all(file.name in screen.text(".error") for file in unreadable)
        assert_readable(screen)


def test_volumes_are_pasted_after_a_review_and_the_corrections_stay(screen, work, results):
    paste = """(text) => {
      const event = new Event("paste", { bubbles: true, cancelable: true });
      event.clipboardData = { getData: () => text };
      document.activeElement.dispatchEvent(event);
    }"""
    polymerid.open_results(results).corrected({"river/0.csv": "excluded"})
    with served(work, results) as tab:
        screen.open(tab.address)
        screen.click("nav a", "Samples")
        screen.wait_for("button", "Change the samples")
        assert_readable(screen)
        screen.click("button", "Change the samples")
        after_job(screen, ".sheet")
        screen.click("[aria-label='Volume or mass, lake']")
        screen.page.evaluate(paste, "volume\tunit\r\n2\tL\r\n2,5\tL\r\n")
        assert "Nothing was pasted" in screen.each(":focus", "it.validationMessage")[0]
        screen.page.evaluate(paste, "2\tL\r\n2,5\tL\r\n")
        screen.click("button", "Count again")
        after_job(screen, ".tiles a")
    totals = polymerid.open_results(results).totals.set_index(["sample", "material"])
    assert totals.loc[("river", "plastic"), ["count", "concentration"]].tolist() == [5, 2]


@in_chromium
def test_files_that_were_left_do_not_block_the_open_results(screen, work, results, spectra):
    with served(work, results) as tab:
        tab.work("read", path=str(spectra / "lake"), settings={})
        screen.open(f"{tab.address}#samples", ".sheet")
        assert not screen.texts(".headline")
        screen.click("button", "Leave these files")
        after_job(screen, ".lead", "4 samples")
        assert not any("Leave these files" in label for label in screen.texts("button"))


def test_it_follows_other_tabs_and_says_when_nothing_is_saved(screen, work, results):
    with served(work, results) as tab:
        screen.open(f"{tab.address}#review?id=river/0.csv", ".grid")
        screen.drawn()
        other = Tab(tab.address)
        other.look()
        other.correct("river/0.csv", "PVC", reviewer="Kim")
        screen.wait_for(".analyst", "Renamed by Kim")

        other.work("identify-again", settings={"threshold": 0.5})
        screen.wait_for("dialog", "earlier results")
        assert_readable(screen)
        screen.click("dialog button")
        screen.wait_for(".model", "0.50")

        tab.process.kill()
        tab.process.wait()
        screen.click("button", "Exclude")
        screen.wait_for(".error", "1 correction NOT saved")
        assert screen.text(".saving") == "Not saved"
        assert_readable(screen)
