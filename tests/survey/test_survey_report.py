"""What report.html holds. tests/system/test_report_in_browsers.py works its screens."""

import base64
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from screens import screen_in

from polymerid import analyse
from polymerid.errors import InputError
from polymerid.identification.training import train
from polymerid.reports.survey.page import write_report
from polymerid.reports.survey.views import VIEWS

HOSTILE = "<img src=x onerror=alert(1)>\"'&amp;{{7*7}}"


@pytest.fixture(scope="module")
def results(write_particles, small_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    particles = {f"a/{number}.csv": "CELLULOSE" for number in range(12)}
    particles |= {"b/1.csv": "PE", "b/2.csv": "PP", "c/1.csv": "PS", "blank/1.csv": "PE"}
    write_particles(folder / "in", particles)
    return analyse(folder / "in", folder / "out", small_model, write=False)


def report(results):
    write_report(results, path := results.folder / "report.html")
    return path


def held(path, view):
    found = re.findall(rf'data-view="{view}"[^>]*>(.*?)</script>', path.read_text())
    return list(map(json.loads, found))


def array(packed):
    return np.frombuffer(base64.b64decode(packed["bytes"]), packed["type"])


def test_hostile_names_stay_text(small_library, write_particles, tmp_path, request):
    label = f"</script><script>alert(2)</script><a href='x'>{HOSTILE}</a>"
    labels = np.where(small_library.labels == "PE", label, small_library.labels)
    model = train(replace(small_library, labels=labels), method="correlation", folds=0)
    folder = write_particles(tmp_path / "in", {f"{HOSTILE}/{HOSTILE}.csv": "PE"})
    (folder / f"{HOSTILE}.csv").write_text("600,0.1\n604,0")
    with screen_in("chromium", request, None) as screen:
        screen.open(report(analyse(folder, tmp_path / "out", model, write=False)).as_uri())
        assert screen.text(".opener") == HOSTILE
        assert HOSTILE in screen.text(".refused li")
        screen.click("nav a", "Review")
        assert screen.drawn() == f"{HOSTILE}/{HOSTILE}.csv"
        assert screen.text(".model b") == label
        assert not screen.each("img, .plot a", "it.outerHTML")


def test_a_packed_spectrum_is_the_measured_one(results):
    curves = VIEWS["spectrum"](results, "13")["curves"]
    three = np.frombuffer(base64.b64decode(curves["levels"]), np.uint8).reshape(-1, 3)
    levels, (low, step, *_) = (three @ [1, 1 << 8, 1 << 16]) >> 12, array(curves["scales"])
    measured = results.spectra(results.answers[13:14]).absorbance[0]
    unpacked = np.where(levels > 0, low + (levels - 1) * step, np.nan)
    np.testing.assert_allclose(unpacked, measured, atol=np.nanmax(measured) / 4000)


@pytest.mark.parametrize("row", ["", "-1", "16", "1.0", "9" * 5000])
def test_a_row_that_is_not_there_is_refused(results, row):
    with pytest.raises(InputError, match="no particle in row"):
        VIEWS["spectrum"](results, row)


def test_a_report_that_is_cut_short_keeps_every_sample_and_its_plastic(results, monkeypatch):
    monkeypatch.setattr("polymerid.reports.survey.page.MAX_ROWS", 8)
    monkeypatch.setattr("polymerid.reports.survey.page.MAX_SPECTRA", 6)
    path = report(results)
    [particles], [spectra] = held(path, "particles"), held(path, "spectrum")
    assert (particles["total"], len(particles["id"]), particles["with_spectra"]) == (16, 8, 6)
    drawn = set(results.found["id"][spectra["rows"]])
    assert {"b/1.csv", "b/2.csv", "c/1.csv", "blank/1.csv"} < drawn < set(particles["id"])


def test_one_with_too_many_samples_says_so(results, monkeypatch):
    monkeypatch.setattr("polymerid.reports.survey.count_views.MAX_LISTED_SAMPLES", 2)
    assert "These are the first 2 of 4." in report(results).read_text()


def test_the_model_s_own_figures_stay_beside_the_analyst_s(write_particles, small_model, tmp_path):
    folder = write_particles(
        tmp_path / "in", {"a/1.csv": "PE", "a/2.csv": "PP", "blank/1.csv": "PE"}
    )
    results = analyse(folder, tmp_path / "out", small_model, write=False)
    results = results.corrected({"a/1.csv": "CELLULOSE", "a/2.csv": "excluded"})
    assert VIEWS["decisions"](results)["headline"]["plastic"] == 0
    assert VIEWS["counts"](results)["by_model"] == {"plastic": 2, "natural": 0, "unknown": 0}


def test_classes_that_the_range_cannot_show_are_named(write_particles, tmp_path):
    folder = write_particles(tmp_path / "in", {"alumina.csv": "PE"}, low=1300)
    results = analyse(folder, tmp_path / "out", "simulated", method="correlation", write=False)
    assert re.search("cannot be seen.*1300.*PTFE", report(results).read_text())
