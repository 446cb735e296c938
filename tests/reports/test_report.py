import importlib.metadata
import json
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest
import yaml
from firefox import firefox_page
from runs import run

from polymerid import load_model
from polymerid.config import load_config
from polymerid.datasets import registry
from polymerid.datasets.citations import citations
from polymerid.evaluation.intervals import PAIRED_ERRORS
from polymerid.models import robust, robust_views
from polymerid.models.recipes import BUILT_IN
from polymerid.reports.overview.disturbance_methods import DisturbanceMethods
from polymerid.reports.overview.jobs import write_report
from polymerid.reports.overview.library import LibrarySection
from polymerid.reports.overview.methods import GLOSSARY, Methods, library_paragraph
from polymerid.reports.overview.provenance import config_text
from polymerid.reports.overview.scores import ScoreTables
from polymerid.reports.study.tables import StudyTables
from polymerid.reports.study.terms import DISTURBANCES
from polymerid.storage.tables import write_table
from polymerid.study.library import StudyLibrary
from polymerid.study.noise import Noise
from polymerid.study.summary import in_order, study_tables
from polymerid.tabular.summary import KEYS, PUBLISHED, summarise
from polymerid.workflow import best_model
from polymerid.workflow.benchmark_plan import benchmark_plans
from polymerid.workflow.report_plan import report_call

# Lays the page out at each width, every fold open, and lists what sticks out of it or of a cell.
CUT_OFF = """async widths => {
    const frame = document.createElement("iframe"), found = [];
    frame.style.border = "none";
    frame.srcdoc = "<!doctype html>" + document.documentElement.outerHTML;
    await new Promise(loaded => { frame.onload = loaded; document.body.append(frame); });
    const page = frame.contentDocument;
    page.body.style.fontFamily = "DejaVu Sans";
    page.querySelectorAll("details").forEach(fold => fold.open = true);
    for (const width of widths) {
        frame.style.width = `${width}px`;
        const edge = page.querySelector("h1").getBoundingClientRect().right + 1;
        for (const box of page.querySelectorAll("table, th, td, figure, p, li, pre"))
            if (box.getBoundingClientRect().right > edge || box.scrollWidth > box.clientWidth + 1)
                found.push(`${width}: ${box.tagName} ${box.textContent.trim().slice(0, 40)}`);
    }
    frame.remove();
    return found;
}"""


def write_benchmarks(folder):
    """Two repeats of every published score of three benchmarks, and of others that have none."""
    rows = pd.read_csv(PUBLISHED).query("dataset in ['ants', 'auto', 'wine_quality']")
    rows = rows.assign(value=rows["published"].fillna(0.5))[[*KEYS, "value"]]
    rows.loc[-1] = "auto", "long_" * 12, "fresh_splits", "mse", 12345678901.0
    rows.loc[-2] = "auto", "forest", "fresh_splits", "r2", 0.0001
    for at in range(60):  # More than a page holds.
        rows.loc[-3 - at] = "ants", f"model_{at}", "five_fold", "mse", 1.0
    steady = rows["metric"] == "best_min_samples_split"
    second = rows.assign(value=rows["value"].where(steady, 1.5 * rows["value"]))
    scores = pd.concat([rows, second]).assign(trees=0)
    write_table(summarise(scores, bootstrap=None), folder / "summary.csv")
    facts = {"target": "<i>y", "task": "regression", "rows": 22, "columns": 1, "missing_cells": 0}
    datasets = pd.DataFrame(facts | {"dataset": rows["dataset"].unique(), "notes": ""})
    write_table(datasets, folder / "datasets.csv")
    figures = [["../simulated/scree", "A title", "A caption.", "ants"]]
    (folder.parent / "figures" / "benchmarks").mkdir()
    contents = {"figures": figures, "notes": ["titanic was left out."]}
    (folder / "contents.json").write_text(json.dumps(contents))


@pytest.fixture(scope="module")
def report(study):
    """A report on the simulated library, with its figures, and on another one."""
    odd, crowded = study("odd"), study("crowded")
    odd.draw()
    write_benchmarks(odd.folder.with_name("benchmarks"))
    ants = benchmark_plans(odd.config)["ants"]
    settings = json.loads(report_call(odd.config, [odd.plan], [ants]))["settings"]
    settings["figures"][crowded.folder.name] = []
    path = odd.folder.with_name("report.html")
    write_report(path, **settings)
    return path


@pytest.fixture(scope="module")
def visit(browser, report, tmp_path_factory):
    """The report, opened far from its results, and all that it asked for or complained of."""
    copy = tmp_path_factory.mktemp("elsewhere") / report.name
    copy.write_bytes(report.read_bytes())
    page, events = browser.new_page(), []
    page.on("request", lambda request: request.url != copy.as_uri() and events.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happened: events.append(happened))
    page.goto(copy.as_uri())
    yield page, events
    page.close()


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def in_each_browser(request, report, tmp_path_factory):
    if request.param == "chromium":
        yield request.getfixturevalue("visit")[0]
        return
    executable = shutil.which("firefox-esr") or shutil.which("firefox")
    if not executable:
        pytest.skip("needs firefox on PATH")
    with firefox_page(executable, tmp_path_factory.mktemp("firefox")) as page:
        page.goto(report.as_uri())
        yield page


def test_nothing_is_cut_at_any_width(in_each_browser):
    assert in_each_browser.evaluate(CUT_OFF, [320, 480, 638, 640, 769, 961, 1280]) == []


def test_a4_pages_hold_every_number_folded_or_not_and_repeat_headers(in_each_browser):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext on PATH")
    command = ["pdftotext", "-layout", "-", "-"]
    pdf = in_each_browser.pdf(format="A4")
    printed = subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode()
    tables = in_each_browser.evaluate(
        "() => [...document.querySelectorAll('tbody')].map(body => body.textContent)"
    )
    numbers = re.compile(r"\d\.\d{3}\b")
    assert Counter(numbers.findall(" ".join(tables))) <= Counter(numbers.findall(printed))
    assert "near_duplicate_correlation" in printed
    tops = [page.strip().splitlines()[:4] for page in printed.split("\f")]
    continued = [top for top in tops if top and re.match(r"\s*Protocol +Model", top[0])]
    assert continued, "no table went on to a new page under its header"


def test_a_click_enlarges_a_figure_and_another_closes_it(in_each_browser):
    before, enlarged, after = in_each_browser.evaluate("""() => {
        const image = document.querySelector("figure img");
        return [0, 1, 1].map(click => (click && image.click(), image.width));
    }""")
    assert enlarged > 1.5 * before
    assert after == before


def test_a_copied_table_keeps_its_rows_and_cells(in_each_browser):
    in_each_browser.set_viewport_size({"width": 1280, "height": 720})
    tables = in_each_browser.evaluate("""() => [...document.querySelectorAll("tbody")]
        .filter(body => !body.closest("details"))
        .map(body => {
            getSelection().selectAllChildren(body);
            const cells = [...body.rows].map(row => [...row.cells].map(cell => cell.textContent));
            const copies = [body.innerText, getSelection().toString()];
            getSelection().empty();
            return [cells, copies];
        })""")

    def words(rows):
        return [[cell.split() for cell in row] for row in rows]

    assert len(tables) > 8
    for cells, copies in tables:
        for text in copies:
            assert words(line.split("\t") for line in text.strip("\r\n").splitlines()) == words(
                cells
            )


def test_the_menu_stays_at_hand_and_hides_no_heading(in_each_browser):
    top, bottom, heading = in_each_browser.evaluate("""() => {
        document.querySelector("#methods").scrollIntoView();
        const [menu, heading] = ["nav", "#methods h2"].map(
            selector => document.querySelector(selector).getBoundingClientRect());
        scrollTo(0, 0);
        return [menu.top, menu.bottom, heading.top];
    }""")
    assert top == 0
    assert bottom <= heading < 200


def test_figures_and_tables_are_numbered_in_order(visit):
    page, _ = visit
    for kind, selector in (("Figure", "figcaption"), ("Table", "caption")):
        captions = page.locator(selector).all_text_contents()
        assert [text.split(".")[0] for text in captions] == [
            f"{kind} {number + 1}" for number in range(len(captions))
        ]
    assert "Bars are 95% intervals" in page.locator("#figures").inner_text()


def test_the_page_is_self_contained_and_in_order(visit, study):
    page, events = visit
    assert events == []
    loaded = page.eval_on_selector_all("#figures img", "all => all.map(i => i.naturalWidth > 0)")
    assert loaded == [True] * len(study("odd").figure_names)
    sections = page.eval_on_selector_all("body > section", "all => all.map(section => section.id)")
    assert " ".join(sections) == (
        "answer scores figures published benchmarks methods citations provenance"
    )
    assert page.eval_on_selector_all("nav a", "all => all.map(a => a.hash.slice(1))") == sections


def test_the_first_screen_answers_both_questions_side_by_side(in_each_browser):
    in_each_browser.set_viewport_size({"width": 1280, "height": 720})
    answer, noisy, particles = in_each_browser.evaluate("""() => {
        scrollTo(0, 0);
        const answer = document.querySelector("#answer article");
        return [answer, ...answer.querySelectorAll(".headline")].map(
            part => part.getBoundingClientRect().toJSON());
    }""")
    assert answer["bottom"] <= 720
    assert noisy["top"] == particles["top"]
    assert noisy["right"] < particles["left"]


def test_the_tables_hold_the_scores_and_mark_flattered_recipes(visit, study):
    page, tables = visit[0], study("odd").tables
    by_recipe = tables["transfer"].groupby(["model", "transform", "augmentation"])["kappa"]
    assert f"{by_recipe.mean().max():.3f}" in page.locator(".transfer tbody tr").first.inner_text()
    row = page.locator(".winners").first.locator("tr").last.inner_text()
    for score in ("kappa", "kappa_high", "balanced_accuracy", "nested_kappa"):
        assert f"{tables['best'].iloc[-1][score]:.3f}" in row
    for table in (".recipes", ".transfer"):
        names = page.locator(table).first.locator("td:first-child").all_inner_texts()
        assert sorted(name.endswith("+ shift copies †") for name in names) == [0, 0, 0, 1, 1, 1]


def test_each_library_has_its_own_warnings_and_its_names_stay_text(visit):
    page, _ = visit
    [warning] = page.locator("#answer .warning").all_inner_texts()
    assert "simulated" in warning
    assert "polymerid data fetch primpke2018" in warning
    nested, plain = page.locator(".selection").all_inner_texts()
    assert "nested kappa" in nested
    assert "resampling={nested: true}" in plain
    assert page.locator("#answer h2").last.inner_text().endswith("<i>crowded")
    assert page.locator("i").count() == 0


def test_benchmarks_stand_beside_their_published_values_and_say_what_was_left_out(visit):
    page, _ = visit
    assert page.locator("#benchmarks .warning").inner_text() == "titanic was left out."
    assert page.locator("#benchmarks img").count() == 1

    def cells(benchmark, text):
        row = page.locator(f"#benchmark-{benchmark} tr", has_text=re.compile(text, re.DOTALL)).first
        return [" ".join(cell.split()) for cell in row.locator(".number").all_text_contents()]

    assert cells("ants", "Five-fold.*Quadratic") == ["16.89 ± 4.78", "13.51", "13.30"]
    assert page.locator("#benchmark-auto details th").all_text_contents()[-1] == "This study"
    assert cells("auto", "Trees chosen") == ["375 ± 106", "300", ""]
    assert cells("auto", "Node size chosen") == ["10", "10", ""]
    assert cells("auto", "Long") == ["15,432,099,000 ± 4,364,856,600"]
    assert cells("auto", "R²") == ["0.00013 ± 0.00004"]


def test_the_sources_that_the_text_cites_are_listed_with_links(visit):
    page, _ = visit
    listed = page.locator("#citations").inner_text()
    for cited in ("Breiman", "Quinlan", "Open Specy", "polymerid", "Ant data: bagging"):
        assert cited in listed
    assert "Wolberg" not in listed
    links = page.eval_on_selector_all("#citations a", "all => all.map(link => link.href)")
    assert {"https://doi.org/10.24432/C5859H", "https://github.com/goergen95/polymeRID"} <= {*links}


def test_every_data_set_has_a_source_and_every_step_a_description():
    for name, text in GLOSSARY["data"].items():
        assert citations(text) or name == "simulated", name
    assert "10.1021/ac60214a047" in citations(Methods(load_config()).transform_details)[0]
    assert BUILT_IN.keys() <= GLOSSARY["steps"].keys()


def test_fastex_is_cited_where_the_robust_model_names_it():
    assert any("Parkar" in entry for entry in citations(Methods(load_config()).models["robust"]))


def test_every_disturbance_is_described_with_the_configs_severities():
    config = load_config({"severities": {"shift": [1, 7]}, "resampling": {"disturbed_repeats": 3}})
    methods = DisturbanceMethods(config)
    assert [name for name, *_ in methods.rows] == [*DISTURBANCES] == config["disturbances"]
    assert "1 and 7: the shift, up or down (cm⁻¹)" in [
        severities for *_, severities in methods.rows
    ]
    assert "first 3 repeats" in methods.testing
    assert not methods.augmentation

    settings = {"disturbances": [], "augmentation": ["gases"], "augmented_copies": 6}
    methods = DisturbanceMethods(load_config(settings))
    assert [name for name, *_ in methods.rows] == ["gases, for copies"]
    assert "(6)" in methods.augmentation
    assert not methods.testing


def test_the_robust_model_is_described_with_its_own_constants():
    text = Methods(load_config()).models["robust"]
    phrases = [
        f"bins of about {robust_views.BIN_WIDTH:g}",
        "SD {:g}, {:g} and {:g}".format(*robust_views.SCALE_SDS),
        f"s + {robust_views.NOISE_AVERSION} n",
        f"(ridge {robust.RIDGE})",
        f"over {robust.SUSPECT_SURPRISE:g} times",
        f"bonus of {robust.VARIETY_BONUS}",
        "weights of {:g}, {:g}, {:g} and {:g}".format(*robust.VOTES),
        f"Beyond {robust.COMMITTEE_SPECTRA:,}",
    ]
    assert [phrase for phrase in phrases if phrase not in text] == []


def test_provenance_has_what_a_rerun_needs_and_no_path(visit, study, report):
    page, _ = visit
    provenance = page.locator("#provenance").text_content()
    assert study("crowded").plan.entry.checksum in provenance
    assert registry.checksum("ants") in provenance
    assert f"numpy {importlib.metadata.version('numpy')}" in provenance
    shown = load_config(yaml.safe_load(page.locator("#provenance pre").text_content()))
    assert shown | {"results": str(report.parent)} == study("odd").config
    assert str(report.parent) not in report.read_text(encoding="utf-8")


def test_the_config_is_shown_without_a_machines_folders():
    here, there = (
        config_text(load_config({"library": f"{folder}/own.csv", "results": folder}))
        for folder in ("/here", "/there")
    )
    assert here == there
    assert "library: own.csv" in here


def scores_with(study, tmp_path, wrong_rows):
    """`wrong_rows` has the number of spectra that each transform names wrongly at each level."""
    plan = study("odd").plan
    library = StudyLibrary.load(plan.library_file)
    config = load_config({"resampling": {"repeats": 2, "splits": 2}, "seed": 0})
    splits = library.splits(config["resampling"], seed=0)
    scores = pd.DataFrame(
        {"model": "mine", "transform": transform, "noise": level, "repeat": s.repeat}
        | {"fold": s.fold, "predicted": (library.codes[s.test] + (s.test < wrong)) % 7}
        | dict.fromkeys(["components", "inner_kappa"], float("nan"))
        for (transform, level), wrong in wrong_rows.items()
        for s in splits
    )
    noises = [Noise("jitter", "both", level, level, 0) for level in (0, 9)]
    shutil.copytree(study("odd").folder, tmp_path, dirs_exist_ok=True)
    tables = study_tables(in_order(scores, noises), library, config)
    for name, table in tables.items():
        write_table(table, tmp_path / f"{name}.csv")
    return ScoreTables(StudyTables(tmp_path, "jitter"), plan.config)


def test_a_tie_is_no_defeat(study, tmp_path):
    wrong_rows = {("raw", 0): 0, ("raw", 9): 24, ("sg.d1", 0): 0, ("sg.d1", 9): 2}
    assert scores_with(study, tmp_path, wrong_rows).certainty.startswith("At noise 0, no recipe")


def test_the_best_on_average_comes_first_and_close_rivals_are_marked(study, tmp_path):
    wrong_rows = {("raw", 0): 0, ("raw", 9): 24, ("sg.d1", 0): 1, ("sg.d1", 9): 2}
    scores = scores_with(study, tmp_path, wrong_rows)
    assert scores.certainty == (
        "At noise 0, another recipe scored higher; at noise 9, it is clearly ahead of every rival."
    )
    stars = [(name, [kappa.startswith("*") for kappa in kappas]) for name, kappas in scores.ranked]
    assert stars == [("mine on sg.d1", [False, True, False]), ("mine on raw", [False] * 3)]


def test_gaps_to_the_published_values_do_not_cancel(study):
    least = study("least")
    section = LibrarySection(least.folder.parent, least.folder.name, [], least.config)
    section.published = pd.DataFrame({"kappa": 0.5, "published": [0.4, 0.8], "independent": None})
    assert section.gaps == [
        "Over 2 published values, this study's kappa differs by 0.200 on average and 0.300 at "
        "most; the mean of ours minus theirs is −0.100."
    ]


def test_the_page_says_where_the_robust_model_was_designed(visit):
    [caveat] = visit[0].locator("#scores .caveat").all_inner_texts()
    assert "chosen on spectra of this very library" in caveat


def test_the_methods_give_the_intervals_own_factor(visit):
    assert f"variance is {PAIRED_ERRORS} times" in visit[0].locator("#methods").inner_text()


@pytest.mark.parametrize(
    ("settings", "phrases"),
    [
        ({}, ["5 repeats of 10 stratified random splits", "500 trees", "99% of", "seed 2019"]),
        ({"resampling": {"method": "kfold", "folds": 7}, "seed": 3}, ["7-fold", "pools", "seed 3"]),
        ({"transforms": ["baseline", "sg"]}, ["PE (polyethylene; 4)", "method arpls", "11 points"]),
        ({"resampling": {"train_share": [0.7, 0.2]}}, ["with 70% of each", "20% and 70%"]),
        ({"models": ["svm"]}, ["C 1, 10, 100 or 1000, tuned", "chosen by 3-fold"]),
        ({"noise": {"kind": "drift", "applied_to": "test"}}, ["drift", "test spectra only"]),
        ({"steps": {"pca": {"variance": {"grid": [0.9, 0.95]}}}}, ["90% or 95% of"]),
    ],
)
def test_the_methods_follow_the_config(study, settings, phrases):
    config = load_config(settings)
    paragraph = library_paragraph(study("least").tables, config) + str(vars(Methods(config)))
    assert [phrase for phrase in phrases if phrase not in paragraph] == []


def test_the_methods_name_the_classes_that_a_librarys_own_entry_merges(study):
    paragraph = library_paragraph(study("least").tables, study("least").config)
    assert "PP (polypropylene and polystyrene; 4)" in paragraph


def test_paper_fails_rather_than_simulate_even_after_a_target_that_would(tmp_path, monkeypatch):
    monkeypatch.delenv("POLYMERID_DATA", raising=False)
    assert "polymerid data fetch primpke2018" in run(tmp_path, {}, "study", "paper", succeeds=False)
    assert not list(tmp_path.glob("results/*/*.csv"))


def test_the_saved_model_is_the_recommended_recipe_or_the_reason_is_given(study, tmp_path):
    crowded = study("crowded")
    model, top = load_model(crowded.folder / "best.model"), crowded.tables["recipes"].iloc[0]
    assert model.settings["transform"] == top["transform"]
    assert model.settings["steps"][-1] == {"correlation": "nearest"}.get(top["model"], "forest")

    library = StudyLibrary.load(crowded.plan.library_file)
    replace(library, wavenumbers=library.wavenumbers + 4000).save(tmp_path / "nir.npz")
    folder = shutil.copytree(crowded.folder, tmp_path / "nir")
    settings = json.loads(crowded.plan.best_model_call)["settings"]
    best_model.save(tmp_path / "nir.npz", folder / "best.model", **settings)
    section = LibrarySection(tmp_path, "nir", [], crowded.config)
    assert section.no_model.startswith("No model could be made.")
    assert "3700" in section.no_model
