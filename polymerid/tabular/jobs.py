"""The workflow's benchmark jobs."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from polymerid.storage.tables import write_parquet, write_table
from polymerid.tabular import summary
from polymerid.tabular.bootstrap import bootstrap_estimates
from polymerid.tabular.declarations import parse_benchmark
from polymerid.tabular.loading import load_table
from polymerid.tabular.resampling import distinct_rows
from polymerid.tabular.scoring import score_benchmark


def score(
    scores: str,
    name: str,
    declared: dict[str, Any],
    seed: int,
    noise_levels: Sequence[float] = (0,),
    part: int = 0,
    parts: int = 1,
) -> None:
    benchmark = parse_benchmark(name, declared)
    table = load_table(benchmark.data)
    print(*table.notes, sep="\n", flush=True)
    scored = score_benchmark(benchmark, table, seed, noise_levels, part, parts)
    scored.insert(0, "dataset", name)
    scored.attrs = {
        "dataset": name,
        "target": table.target_name,
        "task": "regression" if table.classes is None else "classification",
        "rows": len(table),
        "columns": len(table.columns) + len(table.data.interactions),
        "missing_cells": int(table.frame.isna().sum().sum()),
        "duplicate_rows": len(table) - len(distinct_rows(table)),
        "notes": " ".join(table.notes),
    }
    write_parquet(scored, scores)


def summarise(
    parts: list[str],
    noisy_parts: list[str],
    spectra: list[str],
    tables: list[str],
    figure_tables: list[str],
    libraries: list[dict[str, str]],
    bootstrap: dict[str, Any] | None,
) -> None:
    """Write the result `tables`, and the `figure_tables` of the overview and of any bootstrap.

    Args:
        libraries: the `dataset` and `source` of each of the study's files in `spectra`.
        bootstrap: the demonstration's sample, resamples and seed.
    """
    studied = pd.concat(
        pd.read_parquet(path, columns=["model", "transform", "noise", "kappa"]).assign(**library)
        for path, library in zip(spectra, libraries, strict=True)
    )
    scores = read_scores(parts)
    facts = [pd.read_parquet(part, columns=[]).attrs for part in parts]
    estimates = bootstrap_estimates(**bootstrap) if bootstrap else None
    made: dict[str, Any] = {
        "summary": summary.summarise(scores, estimates),
        "scores": scores.drop(columns="noise"),
        "datasets": pd.DataFrame(facts).drop_duplicates(),
        "overview": summary.overview(studied, read_scores(noisy_parts)),
        "bootstrap": estimates,
    }
    for path in tables:
        write_table(made[Path(path).stem], path)
    for path in figure_tables:
        write_parquet(made[Path(path).stem], path)


def read_scores(parts: list[str]) -> pd.DataFrame:
    """The parts' rows in an order that does not depend on how they were cut."""
    frames = [frame for frame in map(pd.read_parquet, parts) if len(frame)]
    if not frames:
        return pd.DataFrame(columns=[*summary.KEYS, "noise", "repeat", "trees", "value"])
    scores = pd.concat(frames, ignore_index=True)
    # A data set's first part has its first repeat, and so every protocol and model in order.
    run = scores.groupby(["dataset", "protocol", "model", "noise"], sort=False).ngroup()
    return scores.iloc[np.lexsort([scores["repeat"], run])]
