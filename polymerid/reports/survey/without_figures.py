"""What becomes of earlier figures when a run draws none. This needs no matplotlib."""

from __future__ import annotations

from polymerid.reports.survey.comparisons import requested_again
from polymerid.reports.survey.figure_folder import FigureFolder
from polymerid.survey.results import Results


def withdraw_figures(results: Results) -> list[str]:
    """Keep only the particles' spectra that are still true, and give notes on edited files."""
    folder = FigureFolder(results.folder, results.model.name)
    spectra = requested_again(results, folder)
    folder.keep_only([data.stem for data in spectra if folder.is_current(data)])
    return folder.notes
