"""A benchmark's methods, written from its declaration."""

from __future__ import annotations

from typing import Any, NamedTuple

from polymerid.reports.overview.methods import GLOSSARY, with_settings
from polymerid.reports.wording import counted, heading, listed, percent, term
from polymerid.tabular.declarations import Benchmark, ModelSpec, Protocol

_DUPLICATES = {
    "auto": "copies of a row on one side",
    "together": "rows with equal predictors on one side",
    "drop": "duplicate rows left out",
}


class BenchmarkMethods(NamedTuple):
    """`models` and `protocols` each pair a name with its description."""

    title: str
    task: str
    data: str
    models: list[tuple[str, str]]
    protocols: list[tuple[str, str]]


def benchmark_methods(benchmark: Benchmark, facts: Any) -> BenchmarkMethods:
    """`facts` is the benchmark's row of datasets.csv."""

    def label(name: str) -> str:
        return term(benchmark.labels.get(name, name))

    used = {model for protocol in benchmark.protocols.values() for model in protocol.models}
    models = [
        (heading(label(name)), _model(model))
        for name, model in benchmark.models.items()
        if name in used
    ]
    protocols = []
    for protocol in benchmark.protocols.values():
        only = f"; for {listed(map(label, protocol.models))}" if used - {*protocol.models} else ""
        protocols.append((heading(label(protocol.reported_as)), _protocol(protocol) + only))
    task = (
        f"{facts.task.capitalize()} of {label(facts.target)} from "
        f"{counted(facts.columns, 'predictor')}, on {counted(facts.rows, 'row')}."
    )
    gaps = facts.missing_cells
    missing = f"The predictors lack {counted(gaps, 'value')}." if gaps else ""
    data = (GLOSSARY["data"].get(benchmark.data.dataset), benchmark.about, missing, facts.notes)
    return BenchmarkMethods(benchmark.title, task, " ".join(filter(None, data)), models, protocols)


def _model(model: ModelSpec) -> str:
    grid = {name: {"grid": values} for name, values in model.grid.items()}
    parts = [with_settings(GLOSSARY["kinds"].get(model.kind, model.kind), model.settings | grid)]
    if model.scale:
        parts.append("on standardised columns")
    if model.bags:
        parts.append(f"bagged over {counted(model.bags, 'bootstrap sample')}")
    if model.grid:
        metric = term(model.tune_by) if model.tune_by else "RMSE, or for classes ROC AUC,"
        parts.append(f"chosen by {metric} in stratified {model.tuning_folds}-fold cross-validation")
    return ", ".join(parts)


def _protocol(protocol: Protocol) -> str:
    stratified = "stratified " if protocol.stratify else ""
    if protocol.test_rows:
        return f"{counted(protocol.repeats, 'run')} on a fixed list of test rows"
    if protocol.folds:
        folds = "leave-one-out" if protocol.folds == "all" else f"{stratified}{protocol.folds}-fold"
        repeats = f"{protocol.repeats:,} repeats of " if protocol.repeats > 1 else ""
        parts = [f"{repeats}{folds} cross-validation"]
    else:
        splits = counted(protocol.repeats, f"{stratified}random split")
        parts = [f"{splits} with {percent(protocol.train_share)} of the rows for training"]
    if protocol.duplicates in _DUPLICATES:
        parts.append(_DUPLICATES[protocol.duplicates])
    if protocol.tree_counts:
        parts.append(f"scored at {listed(protocol.tree_counts)} trees")
    return "; ".join(parts)
