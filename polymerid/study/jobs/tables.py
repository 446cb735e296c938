"""The job that gathers every part's scores into the study's tables."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from polymerid.config import Config
from polymerid.storage.tables import write_table
from polymerid.study.jobs.noise import read_noises
from polymerid.study.library import StudyLibrary
from polymerid.study.predictions import write_predictions
from polymerid.study.summary import beside_published, in_order, study_tables
from polymerid.study.transfer import transfer_tables


def summarise(
    library: str,
    noises: list[str],
    parts: list[str],
    tests: list[str],
    transfers: list[str],
    tables: list[str],
    predictions: str,
    test_names: list[str],
    resampling: Config,
    seed: int,
    confidence: float,
    comparable: bool,
) -> None:
    prepared = StudyLibrary.load(library)
    matched = dict(zip(test_names, map(StudyLibrary.load, tests), strict=True))
    splits = prepared.splits(resampling, seed)
    scores = in_order(pd.concat(map(pd.read_parquet, parts)), read_noises(noises))
    made = study_tables(scores, prepared, splits, resampling["method"] == "kfold", confidence)
    made |= transfer_tables(matched, list(map(pd.read_parquet, transfers)))
    made["published"] = beside_published(made["kappa"] if comparable else made["kappa"][:0])
    write_predictions(prepared, splits, scores, predictions)
    for path in tables:
        write_table(made[Path(path).stem], path)
