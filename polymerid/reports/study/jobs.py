"""The workflow's job that draws a study's figures."""

from __future__ import annotations

import pkgutil
from pathlib import Path

from polymerid.reports.study.catalogue import FIGURES
from polymerid.reports.study.parts import STAMP_HEIGHT, Drawn
from polymerid.reports.study.tables import StudyTables
from polymerid.reports.style import WARNING, applied, save_figure
from polymerid.storage.outputs import make_room, withdraw

SIMULATED = (
    "These are simulated spectra, not measured ones.",
    "For the real library: polymerid data fetch primpke2018",
)


def draw(facts: str, figures: list[str], noise_kind: str, absent: list[str]) -> None:
    """Draw `figures` from the tables beside `facts`, and remove those named in `absent`.

    An earlier run with other settings may have left those, and they would pass for this one's.
    """
    study, folder = StudyTables(Path(facts).parent, noise_kind), Path(figures[0]).parent
    for name in dict.fromkeys(Path(path).stem for path in figures):
        save_figure(*figure_of(study, name), folder / name)
    stale = [folder / f"{name}.{suffix}" for name in absent for suffix in ("pdf", "png", "csv")]
    make_room(stale)
    for path in stale:
        withdraw(path)


@applied()
def figure_of(study: StudyTables, name: str) -> Drawn:
    """One of `FIGURES`, and its table. Both say so if the library is simulated."""
    figure, table = pkgutil.resolve_name(f"{__package__}.{FIGURES[name].function}")(study)
    if study.facts["simulated"]:
        width, height = figure.get_size_inches()
        figure.set_figheight(height + STAMP_HEIGHT)
        figure.suptitle((" " if width > 6 else "\n").join(SIMULATED), color=WARNING, size=7)
        table = table.assign(library="simulated")
    return Drawn(figure, table)
