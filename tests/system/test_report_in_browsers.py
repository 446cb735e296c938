"""report.html as a laboratory uses it, in Chromium and Firefox."""

import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from screens import BROWSERS, FAINT, LAPTOP, screen_in

from polymerid import analyse
from polymerid.reports.survey.page import write_report

STATIONS, SIEVES = 56, ("300um", "1mm", "5mm")
KINDS = ("PE", "PP", "PS", "PET", "CELLULOSE")
MAP = "filter/map.hdr"


def named(station, sieve):
    return (
        f"Mediterranean_cruise_2014_station_{station:03}_sieve_{sieve}_manta_trawl_at_the_surface"
    )


FIRST, LAST = named(0, "300um"), named(STATIONS - 1, "5mm")


@pytest.fixture(scope="module", params=BROWSERS)
def screen(request, tmp_path_factory):
    with screen_in(request.param, request, tmp_path_factory) as screen:
        yield screen


def address(results, name="report.html"):
    write_report(results, results.folder / name)
    return (results.folder / name).as_uri()


def changed(path, change):
    axis, absorbance = np.loadtxt(path, delimiter=",").T
    np.savetxt(path, np.c_[axis, change(axis, absorbance)], "%.6g", ",")


@pytest.fixture(scope="module")
def cruise(write_particles, write_filter, small_model, tmp_path_factory):
    """171 samples with long, similar names: hauls in three sieves, two blanks and a map."""
    folder = tmp_path_factory.mktemp("cruise") / "in"
    rows = [
        (named(station, sieve), "no", f"S{station}", f"haul {station}", 100 + station)
        for station in range(STATIONS)
        for sieve in SIEVES
    ]
    particles = {f"{it[0]}/1.csv": KINDS[place % 5] for place, it in enumerate(rows)}
    particles |= {f"{FIRST}/{number}.csv": "PE" for number in range(1, 14)}
    particles |= {f"{LAST}/{number}.csv": "PS" for number in range(1, 8)}
    particles |= {f"blank 1/{number}.csv": "PS" for number in range(7)} | {"blank 2/1.csv": "PP"}
    write_particles(folder, particles)
    changed(
        folder / named(1, "1mm") / "1.csv", lambda x, y: y + 0.3 * np.exp(-(((x - 2350) / 20) ** 2))
    )
    noise = np.random.default_rng(0).normal
    changed(folder / named(2, "1mm") / "1.csv", lambda x, _: noise(0.1, 0.01, len(x)))
    for number in range(1, 14):  # Exports, which are no more particles.
        shutil.copy(folder / FIRST / f"{number}.csv", folder / FIRST / f"{number}.txt")
    write_filter(folder / MAP)
    rows += [("filter", "no", "F", "", 5), *((f"blank {it}", "yes", "", "", "") for it in (1, 2))]
    headings = ["sample", "blank", "station", "fraction of", "volume (m3)"]
    pd.DataFrame(rows, columns=headings).to_csv(folder / "samples.csv", index=False)
    results = analyse(folder, folder.with_name("out"), small_model, by=["station"], write=False)
    return results.corrected({f"{named(3, '5mm')}/1.csv": "PET"}, "Ana", "a second look")


@pytest.fixture(scope="module")
def report(cruise):
    return address(cruise)


def polymers(screen):
    return screen.texts(".rows .line > :nth-child(2) > span")


def ticks(screen):
    return [int(it) for it in screen.texts(".xtick text")]


def test_counts_show_volumes_names_own_columns_notes_and_methods(screen, report, cruise):
    screen.open(f"{report}#counts?show=samples")
    assert cruise.notes
    assert set(cruise.notes) <= set(screen.texts(".notice, .notice li"))
    assert "By the model alone" in screen.text(".overview")
    screen.click(".opener", FIRST)
    assert "station: S0" in screen.text(".carried")
    assert "100 m³" in screen.texts(".summary td")
    lines = screen.each(".polymers tr", "[...it.cells].map((cell) => cell.textContent)")
    shown = dict(zip(lines[0], lines[2], strict=True))
    counted = cruise.counts.set_index(["sample", "polymer"]).loc[FIRST, "PE"]
    assert shown["With 95% intervals"] == "polyethylene (PE)"
    assert shown["Percent"] == f"100 ({counted['percent_low']:.3g}–100)"
    assert shown["Per\xa0m³"] == "0.13 (0.0692–0.222)"  # Garwood's limits for 13.
    assert shown["Less the blanks, per\xa0m³"].startswith("0.13 (")
    limit = counted["minimum_detectable_concentration"]
    assert shown["Minimum detectable, per\xa0m³"] == f"{limit:.3g}"
    screen.click(".parts a", "Methods")
    screen.wait_for(".methods", "polymerid")


def test_r_is_never_called_a_confidence(screen, report):
    for place, then in [("counts?show=methods", ".methods"), ("review", ".bands b")]:
        screen.open(f"{report}#{place}", then)
        words = screen.each(".app", "it.innerText")[0]
        assert "correlation r" in words.lower()
        assert not re.search("confidence(?! (interval|limit|or fiducial))", words, re.I)


def test_each_count_opens_as_many_rows_as_it_says(screen, report):
    for part in ("samples", "groups", "sizes"):
        screen.open(f"{report}#counts?show={part}")
        if part != "sizes":
            screen.click(".opener", FIRST if part == "samples" else "S0")
        links = screen.each("main a[href^='#review']", "[it.hash, it.textContent]")
        assert part != "samples" or any(text == "13" for _, text in links)
        for place, text in links[:10] + links[-2:]:
            screen.page.evaluate("(place) => { location.hash = place; }", place)
            assert screen.listed() == int(text.split()[0]), place
            screen.page.go_back()
            screen.wait_for(".tiles")


def test_the_least_sure_of_the_named_particles_can_be_listed(screen, report, cruise):
    screen.open(f"{report}#review", ".position")
    screen.choose("Polymer", "Any with a name")
    screen.choose("Order", "Lowest score first")
    named = cruise.particles[cruise.particles["polymer"] != "unknown"]
    assert screen.listed() == len(named) < len(cruise.particles)
    assert screen.drawn() == named["id"][named["confidence"].idxmin()]


@pytest.mark.parametrize("polymer", ["PP", "PE"])
def test_a_search_for_a_polymer_finds_no_other(screen, report, cruise, polymer):
    screen.open(f"{report}#review", ".position")
    screen.type(f"/{polymer}")
    assert screen.listed() == (cruise.particles["polymer"] == polymer).sum()
    assert set(polymers(screen)) == {polymer}


def test_gases_in_the_beam_need_no_look(screen, report, cruise):
    flags = cruise.answers["flags"][cruise.particles.index]
    screen.open(f"{report}#review", ".position")
    screen.choose("Flags", "Flags that need a look")
    assert screen.listed() == (~flags.isin(["", "co2"])).sum() < (flags != "").sum()
    screen.choose("Flags", "CO₂")
    assert screen.listed() == flags.str.contains("co2").sum()


def test_after_back_the_filters_and_the_list_agree(screen, report, cruise):
    screen.open(f"{report}#review", ".position")
    screen.choose("Polymer", "polystyrene (PS)")
    screen.press("ArrowDown")
    second = screen.drawn()
    screen.choose("Sample", LAST)
    assert screen.listed() == 7
    screen.page.go_back()
    screen.wait_for(".position", "2 of")
    assert (screen.chosen("Sample"), screen.chosen("Polymer")) == (
        "All samples",
        "polystyrene (PS)",
    )
    assert (screen.listed(), screen.drawn()) == (
        (cruise.particles["polymer"] == "PS").sum(),
        second,
    )


def test_with_171_samples_the_particles_are_near_and_names_differ(screen, report):
    screen.open(f"{report}#counts?show=samples")
    assert len(set(screen.texts(".opener"))) == 171
    assert not any(screen.each(".opener", "it.scrollWidth > it.clientWidth"))
    screen.click("nav a", "Review")
    screen.choose("Order", "By name, backwards")
    assert screen.box(".rows .line")["top"] < 200
    readable = """[...it.children].filter((part) => part.scrollWidth <= part.clientWidth
        && part.getBoundingClientRect().right <= it.getBoundingClientRect().right + 1)
        .map((part) => part.textContent).join()"""
    names = screen.each(".rows small .name", f"[it.title, {readable}]")
    assert len({whole for whole, _ in names}) == len({seen for _, seen in names}) > 3


def test_every_verdict_has_its_reason(screen, report, cruise):
    screen.open(f"{report}#review?sample={named(2, '1mm')}", ".plot[data-state=drawn]")
    assert "No band stands out from the noise" in screen.text(".model")
    assert screen.texts(".compare > b") == ["–"] * 3
    assert not screen.text(".bands")
    screen.open(f"{report}#counts?show=samples")
    screen.click(".opener", LAST)
    assert "No: the blanks could explain this many (p = " in screen.text(".polymers .sum")


def test_a_score_just_under_the_threshold_shows_that(
    screen, write_particles, small_model, tmp_path
):
    folder = write_particles(tmp_path / "in", {"a.csv": "PE"})
    changed(folder / "a.csv", lambda x, y: y + 0.3 * np.exp(-(((x - 1100) / 15) ** 2)))
    score = analyse(folder, tmp_path / "a", small_model, write=False).answers["confidence"][0]
    threshold = float(np.ceil(score * 1e4) / 1e4)
    results = analyse(folder, tmp_path / "b", small_model, threshold=threshold, write=False)
    screen.open(f"{address(results)}#review", ".model")
    shown, needed = re.findall(r"0\.\d+", screen.text(".model"))
    assert float(shown) < float(needed) == threshold
    assert "under the threshold" in screen.text(".model")


def test_a_correction_stands_beside_the_model_s_answer(screen, report):
    screen.open(report)
    screen.click(".overview a", "1 renamed")
    assert screen.drawn() == f"{named(3, '5mm')}/1.csv"
    assert screen.text(".model b") == "polypropylene (PP)"
    assert "(PET) Renamed by Ana. “a second look”" in screen.text(".analyst")
    screen.press("x")
    assert polymers(screen) == ["PET"]


def test_a_particle_is_drawn_over_candidates_and_any_reference_by_keys(screen, report):
    screen.open(report)
    screen.tab_to("Review")
    screen.press("Enter")
    screen.type("/PET")
    screen.press("Enter", "ArrowDown")
    screen.wait_for(".bands", "For PET")
    screen.drawn()
    carbonyl = re.search(r"(17\d\d) [^,]*C=O", screen.text(".bands"))[1]
    screen.wait_for(".annotation", carbonyl)
    screen.press("ArrowRight")
    screen.wait_for(".bands .against")
    sign, band = re.search(r"\(([−+])\): (\d+)", screen.text(".bands")).groups()
    screen.wait_for(".annotation", sign + band)
    screen.type("opolystyrene")
    screen.press("Enter")
    screen.wait_for(".graph[aria-label$='over polystyrene (PS)']")
    assert len(screen.texts(".compare")) == 4
    screen.wait_for(".bands", "ring out-of-plane bend")
    assert max(ticks(screen)) == 3500
    screen.press("f")
    screen.wait_for(".xtick", "1800")
    assert max(ticks(screen)) < 2000


def test_on_a_low_screen_the_spectrum_is_tall_and_a_zoom_rescales_it(screen, report):
    screen.page.set_viewport_size({"width": 1280, "height": 580})
    screen.open(f"{report}#review?sample={FIRST}", ".annotation")
    box = screen.box(".nsewdrag")
    assert box["height"] > 150
    assert not any(screen.each(".panel", "it.scrollHeight > it.clientHeight"))
    mouse, middle = screen.page.mouse, box["y"] + box["height"] / 2
    mouse.move(box["x"] + 0.6 * box["width"], middle)
    mouse.down()
    for share in (0.7, 0.8):  # Across PE's weak bends.
        mouse.move(box["x"] + share * box["width"], middle)
    mouse.up()
    screen.wait_for(".xtick", "1400")
    assert screen.each(".graph", "it.layout.yaxis.range[1]")[0] < 0.7
    screen.page.set_viewport_size(LAPTOP)


def test_the_search_finds_a_copy_under_the_particle_that_counts(screen, report):
    screen.open(f"{report}#review?search=13.txt", ".facts")
    assert (screen.listed(), screen.drawn()) == (1, f"{FIRST}/13.csv")
    assert f"{FIRST}/13.txt" in screen.text(".facts")


def test_band_labels_are_legible_on_paper_from_a_wide_screen(screen, report):
    screen.page.set_viewport_size({"width": 1920, "height": 1000})
    screen.open(f"{report}#review?sample={FIRST}", ".annotation")
    label = screen.text(".annotation")
    word = re.search(f'xMin="([^"]*)"[^>]*xMax="([^"]*)"[^>]*>{label}<', screen.printed("-bbox"))
    assert float(word[2]) - float(word[1]) > 7.5  # Points. The label stands upright.
    screen.page.set_viewport_size(LAPTOP)


def test_a_map_is_clicked_zoomed_and_moved(screen, report, cruise):
    labels, found = cruise.labels(MAP), cruise.particles.set_index("id")
    screen.open(f"{report}#maps", ".scale-bar")

    def per_um():
        return screen.box(".scale-bar")["width"] / float(screen.text(".scale-bar").split()[0])

    canvas, whole = screen.box("canvas"), per_um()
    middle = np.array([canvas["x"] + canvas["width"] / 2, canvas["y"] + canvas["height"] / 2])
    assert whole * 10 * len(labels) == pytest.approx(canvas["height"], rel=0.06)
    for number in (1, labels.max()):
        pixels = np.argwhere(labels == number)[:, ::-1]
        inside = pixels[np.linalg.norm(pixels - pixels.mean(axis=0), axis=1).argmin()]
        screen.page.mouse.click(*middle + (inside + 0.5 - np.flip(labels.shape) / 2) * 10 * whole)
        assert screen.drawn() == (name := f"{MAP}#{number}")
        assert f"{found['length_um'][name]:.3g} × " in screen.text(".facts")
        assert f"#{number}" in screen.text(".current")

    def picture():
        return screen.each("canvas", "it.toDataURL()")

    marked = picture()
    screen.click(".rows .line:not(.current)")
    assert picture() != marked
    screen.press("+", "+")
    assert per_um() == pytest.approx(2.25 * whole, rel=0.02)
    screen.tab_to("Zoom in")
    screen.press("Shift+Tab")
    seen = [picture()]
    for key in ("ArrowDown", "ArrowUp"):
        screen.press(key)
        seen.append(picture())
    assert seen[1] != seen[2]
    screen.click("button", "Whole")
    assert per_um() == pytest.approx(whole, rel=0.02)


def test_a_large_report_says_what_it_leaves_out(screen, cruise, monkeypatch):
    monkeypatch.setattr("polymerid.reports.survey.page.MAX_ROWS", 190)
    monkeypatch.setattr("polymerid.reports.survey.page.MAX_SPECTRA", 10)
    screen.open(f"{address(cruise, 'short.html')}#counts?show=samples")
    assert f"spectra of 10 of the {len(cruise.found)} particles. It lists only 190" in screen.text(
        ".partial"
    )
    screen.click(f"a[href='#review?sample={LAST}']")
    assert 0 < screen.listed() <= 7
    assert set(screen.texts(".rows small .name")) == {LAST}
    screen.wait_for(".partial")
    screen.wait_for(".plot .empty", "does not hold this spectrum")
    screen.click("nav a", "Maps")
    screen.wait_for(".scale-bar")
    on_map = cruise.particles[cruise.particles["map"] == MAP]
    assert set(on_map["polymer"][on_map["material"] == "plastic"]) <= set(screen.texts(".legend *"))


def test_paper_has_the_whole_spectrum_and_every_row(screen, report, cruise):
    screen.open(f"{report}#review", ".plot[data-state=drawn]")
    printed = screen.printed()
    assert re.search(r"3500\s+3000\s+2500\s+2000\s+1500\s+1000", printed)
    assert f"All {len(cruise.particles)} particles" in printed
    _, rows = printed.split("particles in this list")
    assert len(re.findall(r"^\s*(Mediterranean|blank \d/|filter/)", rows, re.M)) == screen.listed()


def test_paper_has_the_table_of_every_closed_sample(screen, report):
    screen.open(report)
    printed = screen.printed()
    assert len(re.findall(r"^\s*Natural\b", printed, re.M)) == 171 + STATIONS + 1
    assert "SHA-256" in printed
    for page in printed.split("\f"):
        if first_row := re.search(r"^\s*(Plastic|Natural|Unknown)\s+\d", page, re.M):
            assert re.search(r"Mediterr|blank \d|filter|\bS\d|\bF\b", page[: first_row.start()])


@pytest.mark.parametrize("screen", ["chromium"], indirect=True)
def test_every_plot_can_be_saved(screen, report):
    def saved(label):
        with screen.page.expect_download() as download:
            screen.click(f"[aria-label='Save the {label}']")
        return download.value.path()

    def words(label):
        return " ".join(ElementTree.parse(saved(f"{label} as SVG")).getroot().itertext())

    screen.open(report)
    assert re.search(r"S55.*polyethylene \(PE\)", words("composition"))
    screen.click(".parts a", "Sizes")
    assert "50–100 µm" in words("sizes")
    screen.click("nav a", "Maps")
    assert screen.drawn() in words("plot")
    for label in ("plot as PNG", "map as PNG"):
        with Image.open(saved(label)) as picture:
            assert picture.width >= 2000
            assert len(picture.getcolors(1 << 24)) > 10


@pytest.mark.parametrize("size", [LAPTOP, {"width": 1920, "height": 1000}], ids=["laptop", "desk"])
def test_each_screen_fits_and_is_readable(screen, report, size):
    screen.page.set_viewport_size(size)
    for place, then in [("counts", ".opener"), ("review", ".annotation"), ("maps", ".annotation")]:
        screen.open(f"{report}#{place}", then)
        if place == "counts":
            screen.click(".opener")
        assert screen.page.evaluate(FAINT) == []
        assert not any(screen.each("html, .screen, .panel", "it.scrollWidth > it.clientWidth"))
        assert not any(screen.each("html, .bench, .panel", "it.scrollHeight > it.clientHeight"))
    screen.page.set_viewport_size(LAPTOP)


def test_an_empty_filter_has_its_screens(screen, write_filter, small_model, tmp_path):
    write_filter(tmp_path / "bare.hdr", particles=0)
    screen.open(address(analyse(tmp_path / "bare.hdr", tmp_path / "out", small_model, write=False)))
    assert screen.text(".tiles a") == "0 particles"
    for tab in ("Review", "Maps"):
        screen.click("nav a", tab)
        screen.wait_for(".rows .empty", "No particle was found.")
        screen.press("ArrowDown", "ArrowRight", "o", "f")
    screen.wait_for(".scale-bar")
