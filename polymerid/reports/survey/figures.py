"""The figures of a results folder. matplotlib is imported only if there is one to draw."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from os import PathLike
from pathlib import Path

from polymerid.errors import InputError
from polymerid.reports.survey.figure_folder import Exhibit, FigureFolder, free_stem
from polymerid.storage.files import locked
from polymerid.survey.results import Results, open_results

_log = logging.getLogger(__name__)


def write_figures(results: Results, is_wanted: bool = True) -> list[str]:
    """Bring figures/ up to date, and give notes on the edited files that were kept.

    If no figures are wanted, only the particles' spectra that are still true stay.
    """
    folder = FigureFolder(results.folder, results.model.name)
    asked = _asked_again(results, folder)
    wanted = chain(_of_the_survey(results), asked)
    folder.keep_only(folder.draw(wanted if is_wanted else filter(folder.is_current, asked)))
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
    from polymerid.reports.survey.spectrum_figure import Comparisons

    results = results if isinstance(results, Results) else open_results(Path(results))
    comparisons = Comparisons(results)
    wanted = comparisons.spelt_ids([ids] if isinstance(ids, str) else list(ids))
    reference = comparisons.spelt_reference(reference) if reference else ""
    with locked(results.folder):
        folder, exhibits = FigureFolder(results.folder, results.model.name), []
        stems = {tuple(asked): stem for stem, asked in folder.asked.items()}
        for particle in wanted:
            name = f"{particle} over {reference}" if reference else particle
            stem = stems.get((particle, reference)) or free_stem("spectrum", name, stems.values())
            stems[particle, reference] = stem
            exhibits.append(comparisons.exhibit(stem, particle, reference))
        paths = [path for stem in folder.draw(exhibits) for path in folder.files(stem)]
    for note in folder.notes:
        _log.warning(note)
    return paths


def _asked_again(results: Results, folder: FigureFolder) -> Iterator[Exhibit]:
    if not (asked := folder.asked):
        return
    from polymerid.reports.survey.spectrum_figure import Comparisons

    comparisons = Comparisons(results)
    for stem, (particle, reference) in asked.items():
        with suppress(InputError):  # The particle or the reference is gone.
            [particle] = comparisons.spelt_ids([particle])
            reference = reference and comparisons.spelt_reference(reference)
            yield comparisons.exhibit(stem, particle, reference)


def _of_the_survey(results: Results) -> Iterator[Exhibit]:
    if len(results.found) <= 1 and len(results.samples) <= 1 and not len(results.filters):
        return  # One spectrum has no composition.
    from polymerid.reports.survey import (
        composition_figure,
        concentration_figure,
        map_figure,
        size_figure,
    )

    for module in (composition_figure, concentration_figure, size_figure, map_figure):
        yield from module.exhibits(results)
