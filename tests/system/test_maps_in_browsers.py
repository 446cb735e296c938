"""What only a browser shows of mending a map: clicks, drags and keys."""

import numpy as np
import pytest
from screens import BROWSERS, screen_in
from served import served

import polymerid

MAP = f"{'a very long name of a filter ' * 5}.hdr"


@pytest.fixture(params=BROWSERS)
def screen(request, tmp_path_factory):
    with screen_in(request.param, request, tmp_path_factory) as screen:
        yield screen


def test_a_map_is_looked_at_and_mended(screen, write_filter, model_file, tmp_path):
    write_filter(tmp_path / "in" / MAP, particles=0)
    folder = polymerid.analyse(tmp_path / "in", tmp_path / "out", model_file, write=False).folder

    def click(*points):
        canvas = screen.box(".map canvas")
        sides = np.array([canvas["width"], canvas["height"]])
        for point in points:
            offset = np.subtract(point, (24, 20)) * min((sides - 16) / (48, 40))
            screen.page.mouse.click(*(canvas["x"], canvas["y"]) + sides / 2 + offset)

    def saved(words):
        screen.wait_for(".said", f"Saved · {words}")
        screen.wait_for(".scale-bar")
        return polymerid.open_results(folder).particles["pixels"].tolist()

    with served(tmp_path / "work", folder) as tab:
        screen.open(f"{tab.address}#maps", ".greys")
        screen.wait_for(".scale-bar")
        screen.click("button", "Add")
        click((10, 10), (20, 10), (20, 16), (10, 16), (10, 10))
        assert saved("added") == [60]
        assert screen.drawn() == f"{MAP}#1"
        for place in (".title", ".current"):
            number, name = screen.box(f"{place} .number-on-map"), screen.box(f"{place} .name")
            assert name["left"] < number["left"] < number["right"] <= name["right"] + 1

        screen.click("button", "Split")
        click((14, 5), (14, 25))
        assert sorted(saved("split")) == [24, 36]
        screen.press("x")
        assert len(saved("excluded")) == 1
        screen.type("uu")  # The second waits for the first.
        assert saved("undid “split") == [60]

        click((15.5, 12.5))
        screen.wait_for(".title h2", "#1")
        click((40.5, 30.5))
        screen.wait_for(".map-pixel .plot[data-state=drawn]")
        assert screen.text(".map-pixel b") == "Pixel 40, 30"
        screen.press("x", "x")
        screen.click("button", "Leave out")
        click((30, 0), (48, 0), (48, 9), (30, 9), (30, 0))
        assert saved("left out") == [60]  # No key has excluded it.

        screen.click("nav a", "Review")
        screen.type("uu")
        screen.wait_for(".said", "undid “added")
        assert polymerid.open_results(folder).particles.empty
