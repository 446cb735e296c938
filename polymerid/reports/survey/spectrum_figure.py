"""A particle's spectrum over a reference, with the bands that speak for and against it."""

from __future__ import annotations

import re
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from polymerid.reports.style import COLOURS, TWO_COLUMNS, wavenumber_axis
from polymerid.reports.survey.figure_folder import Notes
from polymerid.reports.survey.layout import figure_with_legend, text_width

# By the CSV's word: the legend's text, the label's sign, and the line's colour and dashes.
_BANDS: dict[str, tuple[str, str, str, Any]] = {
    "shared": ("In both", "✓", "#00795a", "-"),
    "lacking": ("Only in the reference", "✗", COLOURS[1], "--"),
    "extra": ("Only in the particle", "✗", COLOURS[1], ":"),
}
_RAISED = 1.1  # The particle's baseline, in heights of the tallest band.
_HEIGHT = 2.93  # Inches, without the bands' labels.
_SUBSCRIPTS = str.maketrans("23456", "₂₃₄₅₆")


def draw(table: pd.DataFrame, labels: tuple[str, str], colour: str, notes: Notes) -> Figure:
    """`labels` name the particle and the reference. The reference has the `colour`."""
    bands = table.dropna(subset="band")
    texts = [
        f"{_BANDS[band][1]} {wavenumber:.0f} {_with_subscripts(assignment)}".strip()
        for wavenumber, band, assignment in bands[["wavenumber", "band", "assignment"]].to_numpy()
    ]
    legend = [
        Line2D([], [], color=ink, linestyle=dashes, linewidth=0.7, label=f"{sign} {text}")
        for band, (text, sign, ink, dashes) in _BANDS.items()
        if (bands["band"] == band).any()
    ]
    height = _HEIGHT + max((text_width(text, 6) for text in texts), default=0)
    figure = figure_with_legend(TWO_COLUMNS, height, notes, legend)
    axes = figure.subplots()
    # Noise and CO2 must not run into the other curve.
    own, theirs = table[["levelled", "reference_levelled"]].clip(-0.1, 1.08).to_numpy().T
    axes.plot(table["wavenumber"], own + _RAISED, color="black", linewidth=0.7, label=labels[0])
    axes.plot(table["wavenumber"], theirs, color=colour, linewidth=0.7, label=labels[1])
    figure.legend(loc="outside lower left", labelspacing=0.3)
    for wavenumber, band, text in zip(bands["wavenumber"], bands["band"], texts, strict=True):
        *_, ink, dashes = _BANDS[band]
        axes.axvline(wavenumber, color=ink, linestyle=dashes, linewidth=0.5, alpha=0.7, zorder=0)
        axes.text(wavenumber, 2.23, text, color=ink, size=6, rotation=90, ha="center", va="bottom")
    axes.set(ylim=(-0.1, 2.2), yticks=[], ylabel="Absorbance (levelled and scaled)")
    wavenumber_axis(axes)
    return figure


def _with_subscripts(assignment: str) -> str:
    return re.sub(r"(?<=[A-Za-z])\d", lambda digit: digit[0].translate(_SUBSCRIPTS), assignment)
