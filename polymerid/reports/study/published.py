"""Our kappa beside the published and the independently computed values."""

from __future__ import annotations

import numpy as np

from polymerid.reports.study.parts import Drawn
from polymerid.reports.study.tables import StudyTables
from polymerid.reports.style import COLOURS, GREY, TWO_COLUMNS, new_figure

# The share of its slot that a transform's levels fill.
FILL = 0.86
NOTE = (
    "The published values probably came from another selection of spectra (147 in 12 classes) "
    "than the released file (142 in 11)."
)


def kappa(study: StudyTables) -> Drawn:
    """One slot a transform, with the noise rising across it."""
    table = study["published"]
    transforms, levels = table["transform"].unique(), table["noise"].unique()
    across = FILL * ((np.arange(len(levels)) + 0.5) / len(levels) - 0.5)
    x = np.arange(len(transforms))[:, None] + across

    def slots(values: np.ndarray) -> np.ndarray:
        """The values in one line that breaks between transforms."""
        return np.column_stack([np.reshape(values, x.shape), np.full(len(x), np.nan)]).ravel()

    def curve(column: str) -> tuple[np.ndarray, np.ndarray]:
        return slots(x), slots(table[column].to_numpy())

    figure, axes = new_figure(TWO_COLUMNS, 3.1)
    axes.vlines(x.ravel(), table["kappa_low"], table["kappa_high"], color=COLOURS[0], linewidth=0.5)
    axes.plot(*curve("kappa"), "o-", color=COLOURS[0], markersize=2.4, label="Here, with interval")
    hollow = {"fillstyle": "none", "markeredgewidth": 0.6, "markersize": 4.4}
    axes.plot(*curve("independent"), "s", color="black", label="Independent", **hollow)
    axes.plot(*curve("published"), "^:", color=COLOURS[1], label="Published (Görgen 2019)")
    for slot in range(1, len(transforms), 2):
        axes.axvspan(slot - 0.5, slot + 0.5, color="0.955", linewidth=0, zorder=0)
    axes.set_xticks(range(len(transforms)), transforms)
    axes.tick_params(axis="x", length=0)
    axes.set_xlim(-0.5, len(transforms) - 0.5)
    axes.set_ylim(top=1.02)
    axes.set_ylabel("Cohen's kappa")
    order = ", ".join(map(study.level_text, levels))
    axes.set_xlabel(f"Transform. Within each, from left to right, noise level {order}")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)
    figure.supxlabel(NOTE, color=GREY, fontsize=6.5)
    return Drawn(figure, table)
