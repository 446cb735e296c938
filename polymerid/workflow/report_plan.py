"""The call that writes the report."""

from __future__ import annotations

import importlib.metadata
from collections.abc import Iterable
from pathlib import Path

from polymerid.config import Config
from polymerid.datasets import registry
from polymerid.reports.overview.provenance import decisive, versions
from polymerid.storage.files import sha256
from polymerid.workflow.benchmark_plan import BenchmarkPlan
from polymerid.workflow.calls import call
from polymerid.workflow.figure_plan import figure_names
from polymerid.workflow.study_plan import StudyPlan


def report_call(
    config: Config, plans: Iterable[StudyPlan], benchmarks: Iterable[BenchmarkPlan]
) -> str:
    plans = list(plans)
    tests = {test.name: test.checksum for plan in plans for test in plan.tests}
    return call(
        "polymerid.reports.overview.jobs:write_report",
        also=versions(),
        figures={plan.entry.name: figure_names(plan) for plan in plans},
        benchmark_data=tests | _checksums(benchmarks),
        config=decisive(config),
        # A job's own environment may lack Snakemake.
        snakemake_version=importlib.metadata.version("snakemake"),
    )


def _checksums(benchmarks: Iterable[BenchmarkPlan]) -> dict[str, str]:
    checksums: dict[str, str] = {}
    for plan in benchmarks:
        checksums |= {name: registry.checksum(name) for name in plan.datasets}
        if path := plan.benchmark.data.path:
            file = Path(path).expanduser()
            checksums[f"{plan.benchmark.name} ({file.name})"] = sha256(file)
    return checksums
