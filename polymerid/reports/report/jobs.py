"""The workflow's job that writes report.html."""

from __future__ import annotations

from pathlib import Path

from polymerid.config import Config
from polymerid.files import write_text
from polymerid.reports.page import render_page
from polymerid.reports.report import provenance, wording
from polymerid.reports.report.citations import citations
from polymerid.reports.report.library import LibrarySection
from polymerid.reports.report.methods import transform_descriptions
from polymerid.study.recipes import recipes_of


def write_report(
    report: str, figures: dict[str, list[str]], config: Config, snakemake_version: str
) -> None:
    """Write `report` from the results beside it. `figures` names each library's."""
    results = Path(report).parent
    libraries = [LibrarySection(results, name, names, config) for name, names in figures.items()]
    steps = [step["name"] for recipe in recipes_of(config) for step in recipe.steps]
    sources = [library.facts["source"] for library in libraries]
    page = render_page(
        "report.html.j2",
        libraries=libraries,
        benchmarks=None,
        transforms=transform_descriptions(config),
        citations=citations([*steps, *sources]),
        confidence=wording.percent(config["confidence"]),
        seed=config["seed"],
        config=provenance.config_text(config),
        versions=provenance.versions() | {"snakemake": snakemake_version},
        number=wording.number,
        with_interval=wording.with_interval,
    )
    write_text(page, report)
