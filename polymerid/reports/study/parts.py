"""Pieces that several figures share."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polymerid.reports.study.tables import StudyTables
from polymerid.reports.style import CHARACTER_WIDTH, ONE_COLUMN, PAGE_HEIGHT, new_figure
from polymerid.reports.wording import short

# Inches. A figure of the simulated library grows by a line that says so, and must still fit a page.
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


def class_label(study: StudyTables, name: str) -> str:
    return f"{short(name)} ({study.facts['classes'][name]})"


def copies_label(augmentation: str) -> str:
    return f"{short(augmentation.rpartition('.')[2], 16)} copies"


def wrapped(text: str, inches: float) -> str:
    """Small text, on as many lines of that width as it needs, up to three."""
    letters = max(round(inches / CHARACTER_WIDTH) + 1, 4)
    return textwrap.fill(text, letters, max_lines=3, placeholder="…")


def level_axis(axes: Axes, study: StudyTables, levels: Sequence[float], inches: float) -> None:
    """Label x = 0, 1, ... with as many levels, above their amplitudes, as fit in `inches`."""
    labels = [f"{study.level_text(level)}\n{study.amplitudes[level]}" for level in levels]
    widest = 0.05 + CHARACTER_WIDTH * max(map(len, "\n".join(labels).splitlines()))
    step = math.ceil(len(levels) * widest / inches)
    axes.set_xticks(range(0, len(levels), step), labels[::step])
    axes.set_xlabel(study.noise_title)


def say_if_classes_left_out(figure: Figure, study: StudyTables, shown: int) -> None:
    total = len(study.facts["classes"])
    if shown < total:
        figure.supxlabel(f"The {shown} largest of {total} classes")
