"""Looking at a simulated map and mending it, as the page does."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from served import served

import polymerid

MAP = "river/map.hdr"
WHOLE = [[0, 0], [48, 0], [48, 40], [0, 40]]


@pytest.fixture(scope="module")
def results(tmp_path_factory, write_filter, model_file):
    home = tmp_path_factory.mktemp("home")
    write_filter(home / "in" / MAP)
    return polymerid.analyse(home / "in", home / "results", model_file, write=False)


@pytest.fixture(scope="module")
def tab(results):
    with served(results.folder.with_name("work"), results.folder) as tab:
        tab.look()
        yield tab


def change(tab, what, /, **fields):
    return tab.post(f"map/{what}", name=MAP, reviewer="", **fields)


def counted(tab):
    return tab.get("view/decisions").data["headline"]["particles"]


def test_a_pixel_has_its_particles_name(tab, results):
    particle = results.particles.query("shape == 'fragment'").nlargest(1, "pixels").iloc[0]
    x, y = (int(particle[axis] // 10) for axis in ("x_um", "y_um"))
    assert tab.post("map/pixel", name=MAP, x=x, y=y).data["polymer"] == particle["polymer"]
    assert "has no pixel" in tab.post("map/pixel", name=MAP, x=-1, y=0).error
    assert "no map" in tab.post("map/pixel", name="other", x=0, y=0).error


def test_edits_are_counted_and_an_outdated_page_makes_none(tab, results):
    before = counted(tab)
    joined = change(tab, "join", ids=[f"{MAP}#1", f"{MAP}#2"]).data
    assert (joined["made"], counted(tab)) == ([f"{MAP}#{before + 1}"], before - 1)
    assert tab.get("view/spectrum", row=before).data["rows"] == [before]
    assert change(tab, "leave_out", outline=WHOLE, version="of another run").status == 409
    assert "three or more" in change(tab, "add", outline=[[1], [2, 3]]).error
    assert "No particle" in tab.correct(f"{MAP}#1", "PP").error

    polymerid.open_map(results.folder, MAP).leave_out(WHOLE)  # The app follows other programs.
    assert counted(tab) == 0
    for entry in tab.get("view/map", name=MAP).data["edits"]:
        assert tab.post("undo", step=entry["step"]).data["changed"] == 1
    assert counted(tab) == before


def test_one_undo_goes_back_through_decisions_notes_and_edits(tab, results):
    def particles():
        return polymerid.open_results(results.folder).particles

    before = particles()
    tab.correct(f"{MAP}#1", "PVC")
    [added] = change(tab, "add", outline=[[0, 0], [4, 0], [4, 4]]).data["made"]
    tab.post("corrections", changes=[{"id": added, "note": "red"}])
    steps = tab.correct(added, "PP").data["steps"]
    assert [step["what"] for step in steps] == ["PVC", "add", "undecided", "PP"]
    refused = tab.post("undo", step=steps[1]["step"]).data
    assert refused["why_not"] == f"Take back the decision on {added} first."
    for step in reversed(steps):
        assert tab.post("undo", step=step["step"]).data["changed"] == 1
    assert particles().equals(before)


def test_a_photograph_of_16_bits_is_aligned_and_kept_for_the_figure(tab):
    file = io.BytesIO()
    Image.fromarray(np.tile(np.arange(1000, 5800, 50, np.uint16), (80, 1))).save(file, "TIFF")
    content = base64.b64encode(file.getvalue()).decode()
    content = tab.post("map/preview", file="a.tif", content=content).data["content"]
    levels = np.asarray(Image.open(io.BytesIO(base64.b64decode(content))))[0, [0, 48, -1], 0]
    assert levels.tolist() == pytest.approx([0, 128, 255], abs=4)
    assert "b.txt cannot be used" in tab.post("map/preview", file="b.txt", content="AAAA").error

    marks = {"on_photograph": [[0, 0], [96, 80]], "on_map": [[0, 0], [48, 40]]}
    assert change(tab, "align", content=content, **marks).status == 200
    assert tab.get("view/picture", name=MAP).data["title"] == "Total absorbance"
    assert change(tab, "figure", what="photograph").status == 200
    shown = tab.get("view/picture", name=MAP).data
    assert shown["placement"] == pytest.approx([0.5, 0, 0, 0.5, 0, 0], abs=1e-9)
