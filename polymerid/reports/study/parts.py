"""Pieces that several figures share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polymerid.reports.study.tables import StudyTables
from polymerid.reports.style import ONE_COLUMN, PAGE_HEIGHT, new_figure

LONGEST_LABEL = 24
# Inches for saying that a library is simulated, and what that leaves of a page.
STAMP_HEIGHT = 0.25
TALLEST = PAGE_HEIGHT - STAMP_HEIGHT


class Drawn(NamedTuple):
    figure: Figure
    table: pd.DataFrame


def blank(reason: str, table: pd.DataFrame) -> Drawn:
    """For a planned figure that a user's own step turns out to leave empty."""
    figure, axes = new_figure(ONE_COLUMN, 1)
    axes.set_axis_off()
    axes.text(0.5, 0.5, reason, ha="center")
    return Drawn(figure, table)


def short(name: str, limit: int = LONGEST_LABEL) -> str:
    """A name on one line, cut in the middle: long names tend to differ at an end."""
    name = " ".join(name.split())
    half = (limit - 1) // 2
    return name if len(name) <= limit else f"{name[:half]}…{name[-half:]}"


def class_label(study: StudyTables, name: str) -> str:
    return f"{short(name)} ({study.facts['classes'][name]})"


def title(axes: Axes, text: str) -> None:
    axes.set_title(text, y=1, pad=4)  # With `y` given, matplotlib need not measure the axes.


def level_axis(axes: Axes, study: StudyTables, levels: Sequence[float], most: int = 7) -> None:
    """Label x = 0, 1, ... with at most `most` of the noise levels."""
    places = range(0, len(levels), math.ceil(len(levels) / most))
    axes.set_xticks(places, [study.level_text(levels[place]) for place in places])
    axes.set_xlabel(study.noise_title)


def say_if_classes_left_out(figure: Figure, study: StudyTables, shown: int) -> None:
    if shown < (total := len(study.facts["classes"])):
        figure.supxlabel(f"The {shown} largest of {total} classes")
