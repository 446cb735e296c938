"""The workflow's job that writes report.html."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from polymerid.config import Config
from polymerid.datasets.citations import citations
from polymerid.evaluation.intervals import PAIRED_ERRORS
from polymerid.reports import wording
from polymerid.reports.overview import provenance
from polymerid.reports.overview.benchmarks import BenchmarkSection
from polymerid.reports.overview.disturbance_methods import DisturbanceMethods
from polymerid.reports.overview.library import LibrarySection
from polymerid.reports.overview.methods import Methods
from polymerid.reports.overview.scores import scored
from polymerid.reports.page import render_page
from polymerid.reports.study.terms import FLATTERED
from polymerid.storage.files import write_text
from polymerid.study import importances
from polymerid.study.recommendations import CHOOSING_FOLDS
from polymerid.tabular.columns import MOST_LEVELS
from polymerid.tabular.fitting import standard_forest


def write_report(
    report: str,
    figures: dict[str, list[str]],
    benchmark_data: dict[str, str],
    config: Config,
    snakemake_version: str,
    answer: str | None = None,
) -> None:
    """Write `report` from the results beside it.

    Args:
        figures: for each library, the names of its figures.
        benchmark_data: the checksum of each test library, and of what the benchmarks read.
        answer: a file for each library's answer in a few lines. The page then has no benchmarks.
    """
    results = Path(report).parent
    libraries = [LibrarySection(results, name, names, config) for name, names in figures.items()]
    counters: dict[str, Iterator[int]] = defaultdict(lambda: itertools.count(1))
    page = render_page(
        "report.html.j2",
        libraries=libraries,
        benchmarks=None if answer else BenchmarkSection(results, config),
        benchmark_data=benchmark_data,
        bootstrap=config["benchmark_settings"]["bootstrap"],
        methods=Methods(config),
        disturbed=DisturbanceMethods(config),
        flattered=FLATTERED,
        choosing_folds=CHOOSING_FOLDS,
        masking={"folds": importances.FOLDS, "most_rows": importances.MOST_ROWS},
        paired_errors=PAIRED_ERRORS,
        standard_forest=standard_forest(classify=False),
        most_levels=MOST_LEVELS,
        citations=citations,
        count=lambda kind: next(counters[kind]),
        confidence=wording.percent(config["confidence"]),
        seed=config["seed"],
        config=provenance.config_text(config, benchmarks=not answer),
        versions=provenance.versions() | {"snakemake": snakemake_version},
        number=wording.number,
        scored=scored,
    )
    write_text(page, report)
    if answer:
        summaries = (library.answer.summary(not library.no_model) for library in libraries)
        write_text("\n".join(summaries), answer)
