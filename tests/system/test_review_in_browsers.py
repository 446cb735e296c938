"""Reviewing particles in the app, in Chromium and Firefox."""

import pandas as pd
import pytest
from screens import BROWSERS, FAINT, screen_in
from served import served

import polymerid

KINDS = ("PE", "PP", "PS", "CELLULOSE")


@pytest.fixture(scope="module", params=BROWSERS)
def screen(request, tmp_path_factory):
    with screen_in(request.param, request, tmp_path_factory) as screen:
        yield screen


@pytest.fixture
def results(write_particles, write_filter, model_file, tmp_path):
    particles = {f"{site}/{n}.csv": KINDS[n % 4] for site in ("bay", "river") for n in range(12)}
    folder = write_particles(tmp_path / "in", particles)
    write_filter(folder / "filter/map.hdr")
    (folder / "samples.csv").write_text("sample,water\nbay,salt\nriver,fresh\nfilter,fresh\n")
    return polymerid.analyse(folder, tmp_path / "out", model_file, write=False)


@pytest.fixture
def tab(results, tmp_path):
    with served(tmp_path / "work", results.folder) as tab:
        yield tab


def saved(screen, results, said):
    """The polymers in corrections.csv by id, once the page says that this is saved."""
    screen.wait_for(".said", f"Saved · {said}")
    table = pd.read_csv(results.folder / "corrections.csv", index_col="id").dropna(subset="polymer")
    return table["polymer"].to_dict()


def headline(screen):
    figures = (it.split(" ", 1) for it in screen.texts(".headline > span"))
    return {name: int(count) for count, name in figures}


def test_one_key_decides_and_the_counts_follow(screen, tab, results):
    screen.open(f"{tab.address}#review", ".annotation")
    queue = results.particles.sort_values("review_priority", ascending=False, kind="stable")
    ids, names = queue["id"].tolist(), queue["polymer"].tolist()
    second = results.answers["second_match"][queue.index[1]]
    assert screen.drawn() == ids[0]

    screen.type("a2x0rterephthalate")  # Faster than the server answers.
    screen.press("Enter")
    wanted = dict(zip(ids, [names[0], second, "excluded", "unknown", "PET"], strict=False))
    assert saved(screen, results, "PET") == wanted
    assert screen.drawn() == ids[5]
    assert headline(screen) == polymerid.open_results(results.folder).headline != results.headline
    assert screen.page.evaluate(FAINT) == []
    assert not any(screen.each("html, .bench, .panel", "it.scrollHeight > it.clientHeight"))

    screen.type("uu")
    assert saved(screen, results, "undid “unknown") == {it: wanted[it] for it in ids[:3]}
    assert screen.drawn() == ids[3]
    screen.press("ArrowUp", "Delete")
    assert saved(screen, results, "taken back") == {it: wanted[it] for it in ids[:2]}
    screen.click("nav a", "Counts")
    screen.wait_for(".overview", "1 confirmed, 1 renamed")


def test_many_change_at_once_with_a_note_and_a_name_of_one_s_own(screen, tab, results):
    screen.open(f"{tab.address}#review?sample=bay&polymer=PS", ".annotation")
    note, own = "<b>red</b> =1+1", "<i>paint</i>"
    screen.press("Control+a")
    screen.type(f"n{note}")
    screen.press("Enter")
    screen.type(f"r{own}")
    screen.press("ArrowDown", "Enter")
    assert saved(screen, results, own) == {f"bay/{n}.csv": own for n in (2, 6, 10)}
    assert screen.text(".analyst b") == own
    assert note in screen.text(".analyst")
    painted = polymerid.open_results(results.folder).particles.query("polymer == @own")
    assert painted[["material", "review_note"]].to_numpy().tolist() == [["plastic", note]] * 3
    screen.click("button", "Update list")
    assert screen.listed() == 0


def test_a_note_goes_to_the_particle_that_was_meant_and_outlasts_the_page(screen, tab, results):
    address = f"{tab.address}#review?sample=bay&sort=id"
    screen.open(address, ".annotation")
    screen.type("xnon the first")
    assert (screen.drawn(), screen.text(".saving")) == ("bay/0.csv", "Enter saves the note")
    screen.press("Enter", "Shift+N")
    screen.type("on the second")
    screen.press("Enter")
    assert saved(screen, results, "note: bay/1.csv") == {"bay/0.csv": "excluded"}
    notes = polymerid.open_results(results.folder).decided.set_index("id")["review_note"]
    assert notes[notes != ""].to_dict() == {
        "bay/0.csv": "on the first",
        "bay/1.csv": "on the second",
    }
    screen.open(address, ".annotation")
    assert "on the second" in screen.text(".analyst")
    screen.type("uuu")
    assert saved(screen, results, "undid “excluded: bay/0.csv") == {}


def test_undo_says_that_it_leaves_another_tab_s_decision(screen, tab, results):
    screen.open(f"{tab.address}#review?sample=bay&sort=id", ".annotation")
    screen.press("0")
    saved(screen, results, "unknown")
    tab.look()
    tab.correct("bay/0.csv", "PVC", reviewer="Kim")
    screen.wait_for(".rows", "PVC")
    screen.press("u")
    screen.wait_for(".said.fault", "Not undone")
    assert "(PVC) Renamed by Kim" in screen.text(".analyst")


@pytest.mark.parametrize("screen", ["chromium"], indirect=True)
def test_a_double_click_decides_once(screen, tab, results):
    screen.open(f"{tab.address}#review?sample=bay&sort=id", ".annotation")
    screen.page.dblclick(".deciding [aria-keyshortcuts=X]")
    screen.press("0")
    assert saved(screen, results, "unknown") == {"bay/0.csv": "excluded", "bay/1.csv": "unknown"}
    screen.type("/bay/0")
    assert screen.listed() == 1


def test_enter_takes_a_typed_name_only_where_it_is_plain(screen, tab, results):
    screen.open(f"{tab.address}#review?sample=bay&sort=id", ".annotation")
    for word in ("styrene", "acrylic", "line", "glass"):
        screen.type(f"r{word}")
        screen.press("Enter")
        screen.wait_for("dialog", "Choose one")
        screen.press("Escape")
    for word in ("tyre", "Nylon 6,6", "ld-pe", "cotton"):
        screen.type(f"r{word}")
        screen.press("Enter")
    assert list(saved(screen, results, "CELLULOSE").values()) == ["RUBBER", "PA", "PE", "CELLULOSE"]
    scores = screen.texts(".rows .line > :nth-child(3)")
    assert (scores[:2], bool(scores[3])) == (["", ""], True)  # The model has no rubber or PA.


def test_nothing_shows_as_saved_before_the_server_says_so(screen, tab, results):
    screen.open(f"{tab.address}#review?sample=bay&polymer=PE", ".annotation")
    first = screen.drawn()
    screen.page.evaluate("""() => {
      const plain = window.fetch;
      const held = () => new Promise((_, reject) => { window.fail = reject; });
      window.fetch = (url, how) => (how?.body && !window.fail ? held() : plain(url, how));
    }""")
    screen.press("x")
    screen.wait_for(".saving", "Saving…")
    assert (headline(screen), screen.text(".said")) == (results.headline, "")
    screen.page.evaluate("() => window.fail(new TypeError())")
    screen.wait_for(".notice.error", "1 correction NOT saved")
    assert (screen.text(".saving"), screen.text(".rows .fault")) == ("Not saved", "not saved")
    assert screen.page.evaluate(FAINT) == []
    assert not (results.folder / "corrections.csv").exists()
    screen.tab_to("Try again", "Shift+Tab")
    screen.press("Enter")
    assert saved(screen, results, "excluded") == {first: "excluded"}
    assert not screen.texts(".notice.error")


def test_a_name_goes_to_the_particle_that_the_dialog_names(screen, tab, results):
    screen.open(f"{tab.address}#review?sample=bay", ".annotation")
    screen.choose("Sample", "river")
    screen.wait_for(".title", "river/")
    named = screen.drawn()
    screen.type("rterephthalate")
    screen.page.go_back()
    screen.wait_for(".title", "bay/")
    screen.press("Enter")
    assert saved(screen, results, "PET") == {named: "PET"}


def test_a_name_and_a_note_keep_their_particles_while_another_tab_mends_a_map(screen, tab, results):
    def leave_out(left, right):
        """Particles go, so those of the river move up in the page's columns."""
        screen.page.evaluate("() => document.querySelector('.bench').classList.add('before')")
        with polymerid.open_map(results.folder, "filter/map.hdr") as mapped:
            mapped.leave_out([(left, 0), (right, 0), (right, 40), (left, 40)])
        screen.wait_for(".bench:not(.before)")

    screen.open(f"{tab.address}#review?sample=river&sort=id", ".annotation")
    screen.type("nred")
    leave_out(0, 24)
    screen.wait_for(".said", "note: river/0.csv")
    screen.type("rterephthalate")
    leave_out(24, 48)
    screen.press("Enter")
    assert saved(screen, results, "PET") == {"river/0.csv": "PET"}
    assert "“red”" in screen.text(".analyst")


def test_a_key_while_other_results_load_corrects_none_of_them(screen, tab, results, model_file):
    other = polymerid.analyse(
        *results.arguments["paths"], results.folder.with_name("other"), model_file, write=False
    )
    screen.open(f"{tab.address}#review", ".annotation")
    screen.page.evaluate("""() => {
      const plain = window.fetch;
      const held = () => new Promise(() => { window.isLoading = true; });
      window.fetch = (url, how) => (url.includes("view/particles") ? held() : plain(url, how));
    }""")
    assert tab.post("open", path=str(other.folder)).status == 200
    screen.click("dialog button", "Show the open results")
    screen.page.wait_for_function("() => window.isLoading")
    screen.press("x")
    screen.wait_for(".notice.error", "1 correction NOT saved")
    assert not (other.folder / "corrections.csv").exists()
    screen.click("button", "Discard")


@pytest.mark.parametrize("screen", ["chromium"], indirect=True)
def test_a_figure_for_a_paper_has_the_decision_and_the_shown_reference(screen, tab, results):
    screen.open(f"{tab.address}#review?search=bay/2.csv", ".annotation")
    screen.press("0", "ArrowRight")
    with screen.page.expect_download(timeout=120_000) as download:
        screen.click("button", "Paper figure")
    [pdf] = results.folder.glob("figures/spectrum-*.pdf")
    assert download.value.path().read_bytes() == pdf.read_bytes()
    drawn = pd.read_csv(pdf.with_suffix(".csv")).loc[0, ["id", "polymer", "reference_polymer"]]
    second = results.answers.set_index("id")["second_match"]["bay/2.csv"]
    assert drawn.tolist() == ["bay/2.csv", "unknown", second]


def test_a_reference_that_is_laid_over_is_judged_for_each_particle(screen, tab):
    screen.open(f"{tab.address}#review?sample=bay&sort=id", ".annotation")
    screen.type("opolystyrene")
    screen.press("ArrowDown", "Enter")
    screen.wait_for(".bands", "lacking in the particle")
    screen.press("ArrowDown", "ArrowDown")
    screen.wait_for(".bands", "For PS")
    screen.wait_for(".compare[aria-pressed=true]", "r 0.9")


def test_a_correction_recolours_the_map_and_groups_can_be_set(screen, tab, results):
    screen.open(f"{tab.address}#maps", ".scale-bar")
    first = screen.drawn()
    screen.press("0")
    assert saved(screen, results, "unknown") == {first: "unknown"}
    assert "unknown" in screen.texts(".map .legend span")
    screen.click("nav a", "Counts")
    screen.wait_for(".opener")
    screen.choose("Group by, column 1", "water")
    screen.wait_for(".opener", "fresh")
    screen.click("a[href='#review?group=fresh']")
    assert screen.listed() == (results.particles["sample"] != "bay").sum()
