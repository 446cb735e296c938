"""The job that gathers every part's scores into the study's tables."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from polymerid.config import Config
from polymerid.storage.tables import write_table
from polymerid.study.jobs.noise import read_noises
from polymerid.study.library import StudyLibrary
from polymerid.study.predictions import write_predictions
from polymerid.study.summary import beside_published
from polymerid.study.tables import all_tables


def summarise(
    library: str,
    noises: list[str],
    parts: list[str],
    tests: list[str],
    transfers: list[str],
    tables: list[str],
    predictions: str,
    test_names: list[str],
    settings: Config,
    comparable: bool,
) -> None:
    prepared = StudyLibrary.load(library)
    matched = dict(zip(test_names, map(StudyLibrary.load, tests), strict=True))
    scores, across = pd.concat(map(pd.read_parquet, parts)), list(map(pd.read_parquet, transfers))
    made = all_tables(prepared, scores, read_noises(noises), matched, across, settings)
    made["published"] = beside_published(made["kappa"] if comparable else made["kappa"][:0])
    splits = prepared.splits(settings["resampling"], settings["seed"])
    write_predictions(prepared, splits, made["scores"], predictions)
    del made["scores"]["predicted"]
    for path in tables:
        write_table(made[Path(path).stem], path)
