"""Drawing the figures of a results folder.

Each kind of figure has a module, whose `figure_data` says what to show and whose `draw` shows it.
"""

from __future__ import annotations

import logging
import warnings
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path

from matplotlib.figure import Figure

from polymerid.reports import style
from polymerid.reports.survey import (
    composition_figure,
    concentration_figure,
    map_figure,
    size_figure,
    spectrum_figure,
)
from polymerid.reports.survey.comparisons import Comparisons, requested_again
from polymerid.reports.survey.figure_folder import FigureData, FigureFolder, free_stem
from polymerid.storage.files import locked
from polymerid.survey.results import Results, open_results

_log = logging.getLogger(__name__)


def write_figures(results: Results, is_wanted: bool = True) -> list[str]:
    """Bring figures/ up to date, and give notes on the edited files that were kept."""
    folder, stems = FigureFolder(results.folder, results.model.name), []
    if not is_wanted:  # Only the particles' spectra that are still true are kept.
        spectra = requested_again(results, folder)
        folder.keep_only([data.stem for data in spectra if folder.is_current(data)])
        return folder.notes
    # One spectrum has no composition.
    if len(results.found) > 1 or len(results.samples) > 1 or len(results.filters):
        for kind in (composition_figure, concentration_figure, size_figure, map_figure):
            stems += _draw_changed(folder, kind.figure_data(results), kind.draw)
    stems += _draw_changed(folder, requested_again(results, folder), spectrum_figure.draw)
    folder.keep_only(stems)
    return folder.notes


def draw_spectra(
    results: Results | str | PathLike[str], ids: str | Iterable[str], reference: str | None = None
) -> list[Path]:
    """Draw particles' spectra over references, with the bands for and against, in figures/.

    A later run or count draws a figure again if its particle changes, or withdraws it.

    Args:
        results: Results, or their folder.
        ids: Of particles.csv.
        reference: A reference's name, or a polymer, whose closest reference is taken. By default,
            each particle's own polymer.

    Returns:
        The PDF, the PNG and the CSV of each particle.
    """
    results = results if isinstance(results, Results) else open_results(Path(results))
    comparisons = Comparisons(results)
    particles = comparisons.spelt_ids([ids] if isinstance(ids, str) else list(ids))
    reference = comparisons.spelt_reference(reference) if reference else ""
    with locked(results.folder):
        folder, figures = FigureFolder(results.folder, results.model.name), []
        stems = {tuple(request): stem for stem, request in folder.requests.items()}
        for particle in particles:
            name = f"{particle} over {reference}" if reference else particle
            stem = stems.get((particle, reference)) or free_stem("spectrum", name, stems.values())
            stems[particle, reference] = stem
            figures.append(comparisons.figure_data(stem, particle, reference))
        drawn = _draw_changed(folder, figures, spectrum_figure.draw)
    for note in folder.notes:
        _log.warning(note)
    return [path for stem in drawn for path in folder.files(stem)]


def _draw_changed(
    folder: FigureFolder, figures: Iterable[FigureData], draw: Callable[..., Figure]
) -> list[str]:
    """Draw those figures that have changed, and give the stems of all."""
    stems = []
    for data in figures:
        stems.append(data.stem)
        if folder.is_current(data):
            continue
        with folder.replacing(data), style.applied(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # The CSV has the whole name.
            table = data.table.assign(model=folder.model_name)
            style.save_figure(draw(**data.arguments), table, folder.path / data.stem)
    return stems
