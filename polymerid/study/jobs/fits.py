"""The jobs that fit recipes. Each of `recipes` is a `Recipe`, as JSON has left it."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import pandas as pd

from polymerid.config import Config
from polymerid.models.recipes import Recipe
from polymerid.storage.files import write_text
from polymerid.storage.tables import write_parquet, write_table
from polymerid.study.description import library_tables
from polymerid.study.jobs.noise import read_noises
from polymerid.study.library import StudyLibrary
from polymerid.study.transfer_scores import evaluate_transfer
from polymerid.study.validation import evaluate


def score_part(
    library: str, noises: list[str], scores: str, recipes: list[Any], threads: int, **settings: Any
) -> None:
    prepared, levels = StudyLibrary.load(library), read_noises(noises)
    listed = [Recipe(*recipe) for recipe in recipes]
    write_parquet(evaluate(prepared, listed, levels, threads=threads, **settings), scores)


def score_transfer(
    library: str,
    noises: list[str],
    tests: list[str],
    scores: str,
    test_names: list[str],
    recipes: list[Any],
    threads: int = 1,
    **settings: Any,
) -> None:
    prepared, levels = StudyLibrary.load(library), read_noises(noises)
    matched = dict(zip(test_names, map(StudyLibrary.load, tests), strict=True))
    tables = [
        evaluate_transfer(prepared, matched, Recipe(*recipe), levels, threads=threads, **settings)
        for recipe in recipes
    ]
    write_parquet(pd.concat(tables, ignore_index=True), scores)


def describe(
    library: str, noises: list[str], tables: list[str], facts: str, source: Config, settings: Config
) -> None:
    prepared, levels = StudyLibrary.load(library), read_noises(noises)
    made = library_tables(prepared, levels, settings)
    for path in tables:
        write_table(made[Path(path).stem], path)
    known = source | prepared.facts
    known["near_duplicates"] = len(made["near_duplicates"])
    known["noise"] = [
        {"noise": noise.level, "noise_amplitude": noise.amplitude} for noise in levels
    ]
    write_text(json.dumps(known, indent=2, ensure_ascii=False) + "\n", facts)
