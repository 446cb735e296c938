"""Tells what polymer an FTIR spectrum is."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from polymerid.analysis.analyse import analyse as analyse
    from polymerid.analysis.count import count as count
    from polymerid.analysis.identify import identify as identify
    from polymerid.datasets.libraries import load_library as load_library
    from polymerid.errors import InputError as InputError
    from polymerid.identification.loading import load_model as load_model
    from polymerid.identification.scoring import evaluate as evaluate
    from polymerid.io import read_spectra as read_spectra
    from polymerid.learning import train as train
    from polymerid.reports.study.api import draw_study as draw_study
    from polymerid.reports.survey.figures import draw_spectra as draw_spectra
    from polymerid.spectra import Spectra as Spectra
    from polymerid.study.api import run_study as run_study
    from polymerid.survey.results import open_results as open_results

__version__ = "0.1.0"

# Imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "InputError": "polymerid.errors",
    "Spectra": "polymerid.spectra",
    "read_spectra": "polymerid.io",
    "load_library": "polymerid.datasets.libraries",
    "run_study": "polymerid.study.api",
    "draw_study": "polymerid.reports.study.api",
    "identify": "polymerid.analysis.identify",
    "analyse": "polymerid.analysis.analyse",
    "count": "polymerid.analysis.count",
    "draw_spectra": "polymerid.reports.survey.figures",
    "open_results": "polymerid.survey.results",
    "load_model": "polymerid.identification.loading",
    "train": "polymerid.learning",
    "evaluate": "polymerid.identification.scoring",
}
__all__ = list(_HOMES)


if not TYPE_CHECKING:  # A type checker that saw this would accept any misspelt name.

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'polymerid' has no attribute {name!r}")
        return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
