"""The call that writes the report."""

from __future__ import annotations

import importlib.metadata
from collections.abc import Iterable

from polymerid.config import Config
from polymerid.reports.report.provenance import PACKAGES, decisive
from polymerid.workflow.calls import call
from polymerid.workflow.figure_plan import figure_names
from polymerid.workflow.study_plan import StudyPlan

_WRITING = (
    *("jinja2", "polymerid/__init__.py", "polymerid/reports/report", "polymerid/reports/study"),
    *("polymerid/reports/templates/report*", "polymerid/reports/templates/base.html.j2"),
)


def report_call(config: Config, plans: Iterable[StudyPlan]) -> str:
    return call(
        "polymerid.reports.report.jobs:write_report",
        (*_WRITING, *PACKAGES),
        figures={plan.entry.name: figure_names(plan) for plan in plans},
        config=decisive(config),
        # A job's own environment may lack Snakemake.
        snakemake_version=importlib.metadata.version("snakemake"),
    )
