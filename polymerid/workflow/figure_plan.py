"""Which figures a library's study gets, and the jobs that draw them."""

from __future__ import annotations

import csv
from typing import NamedTuple

from polymerid.datasets.reference import reference_path
from polymerid.models.recipes import FIELD, augmented_recipes
from polymerid.reports.study.catalogue import FIGURES
from polymerid.workflow.calls import call, in_rule_name
from polymerid.workflow.study_plan import LIBRARY_TABLES, StudyPlan


class Drawing(NamedTuple):
    """One job. `rule` is its name, and the rest are its files and its call."""

    rule: str
    facts: str
    tables: list[str]
    figures: list[str]
    log: str
    call: str


def figure_names(plan: StudyPlan) -> list[str]:
    """Those of `FIGURES` that this study has something to show in."""
    steps = [step["name"] for recipe in plan.recipes for step in recipe.steps]
    config, rivals = plan.config, augmented_recipes(plan.config)[1:]
    has_content = {
        "disturbances": bool(config["disturbances"]),
        "field_prediction": bool(plan.tests and rivals and FIELD in config["disturbances"]),
        "learning_curve": len(config["resampling"]["train_share"]) > 1,
        "kappa_published": plan.comparable and _has_published_cell(plan),
        "transfer": bool(plan.tests),
        "components": any(name.lower().endswith("pca") for name in steps),
    }
    return [name for name in FIGURES if has_content.get(name, True)]


def drawings_of(plan: StudyPlan) -> list[Drawing]:
    """The figures of the scores, and those of the library, which need not wait for the scores."""
    names = figure_names(plan)
    of_library = [name for name in names if {*FIGURES[name].tables} <= {*LIBRARY_TABLES}]
    of_scores = [name for name in names if name not in of_library]
    absent = [name for name in FIGURES if name not in names]
    return [_drawing(plan, "study", of_scores, absent), _drawing(plan, "library", of_library, [])]


def _drawing(plan: StudyPlan, subject: str, names: list[str], absent: list[str]) -> Drawing:
    results, library = plan.config["results"], plan.entry.name
    tables = sorted({table for name in names for table in FIGURES[name].tables})
    return Drawing(
        rule=f"draw_{subject}_{in_rule_name(library)}",
        facts=f"{results}/{library}/library.json",
        tables=[f"{results}/{library}/{table}.csv" for table in tables],
        figures=[
            f"{results}/figures/{library}/{name}.{kind}"
            for name in names
            for kind in ("pdf", "png", "csv")
        ],
        log=f"{results}/logs/{library}/draw-{subject}.log",
        call=call(
            "polymerid.reports.study.jobs:draw",
            also=names,
            noise_kind=plan.config["noise"]["kind"],
            absent=absent,
        ),
    )


def _has_published_cell(plan: StudyPlan) -> bool:
    transforms = {recipe.transform for recipe in plan.recipes if recipe.model == "pca_forest"}
    with reference_path("ftir_kappa_independent.csv").open(encoding="utf-8") as table:
        return any(
            row["transform"] in transforms and float(row["noise"]) in plan.config["noise_levels"]
            for row in csv.DictReader(table)
        )
