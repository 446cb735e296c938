"""Our kappa beside the published and the independently computed values."""

from __future__ import annotations

from typing import Any

import numpy as np

from polymerid.reports.study.parts import Drawn, level_axis
from polymerid.reports.study.tables import StudyTables
from polymerid.reports.style import COLOURS, label_panels, new_panels

# The other values stand this share of a level to each side of ours, so that none hides another.
DODGE = 0.2
_PUBLISHED: dict[str, Any] = {"ls": "", "marker": "^", "color": COLOURS[1]}
_INDEPENDENT: dict[str, Any] = {"ls": "", "marker": "s", "color": "k", "mfc": "none", "mew": 0.6}


def kappa(study: StudyTables) -> Drawn:
    table = study["published"]
    transforms = table.groupby("transform", sort=False)
    figure, panels = new_panels(len(transforms), 3, 1.45)
    for axes, (transform, rows) in zip(panels, transforms, strict=True):
        x = np.arange(len(rows))
        axes.plot(x - DODGE, rows["published"], label="Published (Görgen 2019)", **_PUBLISHED)
        axes.plot(x + DODGE, rows["independent"], label="Independent", **_INDEPENDENT)
        axes.plot(x, rows["kappa"], "o-", color=COLOURS[0], label="This study, with its interval")
        axes.vlines(x, rows["kappa_low"], rows["kappa_high"], color=COLOURS[0], linewidth=0.6)
        axes.grid(axis="y", color="0.9", linewidth=0.5)
        is_published = rows["published"].notna().any()
        axes.set_title(f"{transform}" if is_published else f"{transform} (none published)")
    level_axis(panels[0], study, table["noise"].unique().tolist(), inches=2.1)
    panels[0].set_ylim(top=1.02)
    label_panels(panels, study.noise_title, "Cohen's kappa")
    figure.legend(
        handles=panels[0].lines[::-1], loc="outside upper left", ncols=min(len(panels), 3)
    )
    return Drawn(figure, table)
