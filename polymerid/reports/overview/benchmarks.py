"""The benchmarks' share of the report."""

from __future__ import annotations

import json
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

import pandas as pd

from polymerid.config import Config
from polymerid.reports.benchmarks.contents import FOLDER
from polymerid.reports.overview.benchmark_methods import BenchmarkMethods, benchmark_methods
from polymerid.reports.overview.pictures import Picture, picture
from polymerid.reports.wording import heading, significant, with_sd
from polymerid.tabular.declarations import parse_benchmark

_TEXT = ("dataset", "model", "protocol", "metric", "note", "target", "notes")
# Read as text, these keep the digits that their sources gave.
_QUOTED = ("published", "reference", "reference_sd")


class Score(NamedTuple):
    """A row of a table of scores, as text. `note` is the letter of its footnote."""

    protocol: str
    model: str
    metric: str
    ours: str
    published: str
    reference: str
    note: str


class Scores:
    """One benchmark's rows of the summary.

    Attributes:
        compared: the rows with a published value, a reference value or a note.
        others: the rest.
        notes: each footnote's letter, by its text.
    """

    def __init__(self, rows: pd.DataFrame, labels: dict[str, str]) -> None:
        self.notes = dict(zip(filter(None, rows["note"].unique()), ascii_lowercase, strict=False))
        self.compared: list[Score] = []
        self.others: list[Score] = []
        for row in rows.itertuples():
            names = (heading(labels.get(name, name)) for name in (row.protocol, row.model))
            reference = " ± ".join(filter(None, [row.reference, row.reference_sd]))
            values = _ours(row), row.published, reference, self.notes.get(row.note, "")
            group = self.compared if any(values[1:]) else self.others
            group.append(Score._make([*names, heading(row.metric), *values]))


class BenchmarkSection:
    """The tables and figures under `results`, by the name of the benchmark that they belong to.

    Attributes:
        notes: what was left out, and how to get it.
    """

    def __init__(self, results: Path, config: Config) -> None:
        contents = json.loads((results / "benchmarks" / "contents.json").read_bytes())
        self.notes = contents["notes"]
        self.pictures: dict[str, list[Picture]] = {}
        for name, title, caption, group in contents["figures"]:
            shown = picture(results, results / FOLDER / name, title, caption)
            self.pictures.setdefault(group, []).append(shown)
        self.scores: dict[Any, Scores] = {
            name: Scores(rows, config["benchmarks"].get(name, {}).get("labels", {}))
            for name, rows in _read(results, "summary").groupby("dataset")
        }
        self.methods: dict[str, BenchmarkMethods] = {}
        if self.scores.keys() - {"bootstrap"}:
            for facts in _read(results, "datasets").itertuples():
                benchmark = parse_benchmark(facts.dataset, config["benchmarks"][facts.dataset])
                self.methods[benchmark.name] = benchmark_methods(benchmark, facts)


def _ours(row: Any) -> str:
    """Our value ± its SD, to decimals that suit its size and match those of the published value."""
    size = abs(row.value)
    if row.metric.startswith("best_") and size >= 1:
        return with_sd(row.value, row.sd, decimals=1 if size < 100 and row.sd > 0 else 0)
    decimals = 0 if size >= 1000 else 2 if size >= 10 else 3
    if size < 0.01:
        decimals = max(decimals, len(significant(size, 2).partition(".")[2]))
    quoted = (len(value.partition(".")[2]) for value in (row.published, row.reference))
    return with_sd(row.value, row.sd, max(decimals, *quoted))


def _read(results: Path, name: str) -> pd.DataFrame:
    texts = dict.fromkeys((*_TEXT, *_QUOTED), "")
    table = pd.read_csv(
        results / "benchmarks" / f"{name}.csv",
        dtype=dict.fromkeys(texts, "str"),
        keep_default_na=False,
        na_values=[""],
    )
    return table.fillna(texts)
