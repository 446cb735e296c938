"""Drawing the result of `run_study`, without the workflow."""

from __future__ import annotations

import pandas as pd
from matplotlib.figure import Figure

from polymerid.errors import InputError, unknown_name
from polymerid.reports.study.catalogue import FIGURES
from polymerid.reports.study.jobs import figure_of
from polymerid.reports.study.tables import StudyTables
from polymerid.study.api import StudyResult


def draw_study(result: StudyResult, figure: str = "kappa_by_noise") -> Figure:
    """One of the study's figures, by its name in docs/figures.md."""
    recipes = result["recipes"]
    has_content = {
        "kappa_published": False,
        "field_prediction": len(recipes[["field_kappa", "test_kappa"]].dropna()) > 1,
        **{name: len(result[name]) > 0 for name in ("disturbances", "transfer", "learning_curve")},
    }
    names = [name for name in FIGURES if has_content.get(name, True)]
    if figure not in names:
        raise InputError(unknown_name("figure of this study", figure, names))
    return figure_of(_InMemory(result), figure).figure


class _InMemory(StudyTables):
    def __init__(self, result: StudyResult) -> None:
        self._result, self.facts, self.noise_kind = result, result.facts, result.noise_kind

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self._result[name].copy()
