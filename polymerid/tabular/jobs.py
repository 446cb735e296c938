"""The workflow's benchmark jobs. Those that only gather scores do not import the models."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from polymerid.files import atomic_path, write_table
from polymerid.tabular import summary
from polymerid.tabular.bootstrap import settling_variance
from polymerid.tabular.declarations import parse_benchmark


def score(
    scores: str,
    name: str,
    declared: dict[str, Any],
    seed: int,
    noise_levels: Sequence[float] = (0,),
    part: int = 0,
    parts: int = 1,
) -> None:
    from polymerid.tabular.loading import load_table
    from polymerid.tabular.resampling import twins
    from polymerid.tabular.scoring import score_benchmark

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
        "duplicate_rows": len(table) - len(np.unique(twins(table))),
        "notes": " ".join(table.notes),
    }
    _write_parquet(scored, scores)


def tabulate_figures(
    parts: list[str], tables: list[str], name: str, declared: dict[str, Any], seed: int
) -> None:
    from polymerid.tabular.exhibits import Exhibits
    from polymerid.tabular.loading import load_table

    benchmark = parse_benchmark(name, declared)
    scores = _read_scores(parts) if parts else None
    exhibits = Exhibits(benchmark, load_table(benchmark.data), seed, scores)
    for exhibit, path in zip(benchmark.figures.values(), tables, strict=True):
        _write_parquet(exhibits.tabulate(exhibit), path)


def demonstrate_bootstrap(table: str, sample: list[float], resamples: int, seed: int) -> None:
    _write_parquet(settling_variance(np.array(sample, dtype=float), resamples, seed), table)


def summarise(
    parts: list[str],
    bootstrap: list[str],
    summary_table: str,
    scores: str,
    datasets: str,
) -> None:
    every_repeat = _read_scores(parts)
    settling = pd.read_parquet(bootstrap[0]) if bootstrap else None
    facts = pd.DataFrame([pd.read_parquet(part, columns=[]).attrs for part in parts])
    write_table(every_repeat.drop(columns="noise"), scores)
    write_table(facts.drop_duplicates(), datasets)
    write_table(summary.summarise(every_repeat, settling), summary_table)


def gather_overview(
    spectra: list[str], parts: list[str], overview: str, table: str, libraries: list[dict[str, str]]
) -> None:
    """`libraries` has the `dataset` and `source` of each file in `spectra`."""
    studied = pd.concat(
        pd.read_parquet(path, columns=["model", "transform", "noise", "kappa"]).assign(**library)
        for path, library in zip(spectra, libraries, strict=True)
    )
    rows = summary.overview(studied, _read_scores(parts))
    _write_parquet(rows, table)
    write_table(rows, overview)


def _read_scores(parts: list[str]) -> pd.DataFrame:
    """The parts' rows in an order that does not depend on how they were cut."""
    frames = [frame for frame in map(pd.read_parquet, parts) if len(frame)]
    if not frames:
        return pd.DataFrame(columns=[*summary.KEYS, "noise", "repeat", "trees", "value"])
    scores = pd.concat(frames, ignore_index=True)
    # A data set's first part has its first repeat, and so every protocol and model in order.
    run = scores.groupby(["dataset", "protocol", "model", "noise"], sort=False).ngroup()
    return scores.iloc[np.lexsort([scores["repeat"], run])]


def _write_parquet(table: pd.DataFrame, path: str) -> None:
    with atomic_path(path) as scratch:
        table.to_parquet(scratch, index=False)
