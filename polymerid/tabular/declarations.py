"""A benchmark as the config declares it, with the defaults that make a path and a target enough.

workflow/schemas/benchmarks.schema.yaml describes each key. The Snakefile imports this module, so
it imports nothing heavy.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from polymerid.datasets.reference import reference_path
from polymerid.errors import InputError

STANDARD_FOREST = "forest"
# The level at which a column's noise reaches ± its SD.
FULL_NOISE = 500
FIGURE_KINDS = (
    *("missing_values", "correlations", "target_histogram"),
    *("fits", "refits", "tree"),
    *("score_histogram", "tree_counts"),
    *("tuning_grid", "importances", "roc_curve", "predictions"),
)
# These names imply their settings, so that a protocol does what its name says.
_IMPLIED: dict[str, dict[str, Any]] = {
    "five_fold": {"folds": 5},
    "leave_one_out": {"folds": "all", "repeats": 1},
    "grouped_splits": {"duplicates": "together"},
}


@dataclass(frozen=True)
class Data:
    """Where a table is, and what of it is used."""

    target: str | list[str]
    path: str | None = None
    dataset: str | None = None
    bundled: str | None = None
    files: list[str] | None = None
    names_file: str | None = None
    task: str | None = None
    positive: str | None = None
    rows: dict[str, Any] = field(default_factory=dict)
    features: list[str] | None = None
    drop: list[str] = field(default_factory=list)
    trust: list[str] = field(default_factory=list)
    groups: str | None = None
    categories: list[str] = field(default_factory=list)
    drop_first_level: bool = False
    impute_from: dict[str, str] = field(default_factory=dict)
    mark_missing: bool = True
    interactions: list[list[str]] = field(default_factory=list)


@dataclass(frozen=True)
class ModelSpec:
    kind: str = "forest"
    settings: dict[str, Any] = field(default_factory=dict)
    scale: bool = False
    bags: int | None = None
    grid: dict[str, list[Any]] = field(default_factory=dict)
    tune_by: str | None = None
    tuning_folds: int = 5

    @property
    def is_plain_forest(self) -> bool:
        return self.kind == "forest" and not (self.bags or self.scale)

    def with_settings(self, **changes: Any) -> ModelSpec:
        return replace(self, settings=self.settings | changes) if changes else self


@dataclass(frozen=True)
class Protocol:
    """A way to resample: `test_rows` if given, else `folds` if given, else random hold-outs."""

    train_share: float = 0.75
    folds: int | str | None = None
    test_rows: str | None = None
    repeats: int = 20
    stratify: bool = True
    duplicates: str = "auto"
    models: list[str] = field(default_factory=list)
    tree_counts: list[int] | None = None
    reported_as: str = ""

    @property
    def test_rows_file(self) -> Path:
        """A published split that ships with the package, or else a user's file."""
        shipped = reference_path(f"test_rows/{self.test_rows}.txt")
        return shipped if shipped.is_file() else Path(str(self.test_rows)).expanduser()


@dataclass(frozen=True)
class FigureSpec:
    """A figure. Its kind says which of the other fields it reads."""

    kind: str
    protocol: str
    models: list[str] = field(default_factory=lambda: [STANDARD_FOREST])
    tree_counts: list[int] = field(default_factory=lambda: [1, 10, 50, 100, 500, 1000])


@dataclass(frozen=True)
class Benchmark:
    name: str
    title: str
    about: str
    labels: dict[str, str]
    data: Data
    models: dict[str, ModelSpec]
    protocols: dict[str, Protocol]
    metrics: list[str] | None
    figures: dict[str, FigureSpec]
    overview: str | None
    jobs: int


def parse_benchmark(name: str, declared: dict[str, Any]) -> Benchmark:
    """Fill in the defaults of a declaration that the schema has passed, and check its names."""
    protocols = declared.get("protocols") or {"fresh_splits": {}}
    figures = declared.get("figures", {"importances": {}, "predictions": {}})
    models = {STANDARD_FOREST: {}} | declared.get("models", {})
    first = next(iter(protocols))
    benchmark = Benchmark(
        name=name,
        title=declared.get("title", name),
        about=declared.get("about", ""),
        labels=declared.get("labels", {}),
        data=Data(**{key: declared[key] for key in declared if key in Data.__dataclass_fields__}),
        models={
            key: ModelSpec(**{"scale": model.get("kind") == "neighbours"} | model)
            for key, model in models.items()
        },
        protocols={
            key: Protocol(**{"models": [*models], "reported_as": key} | _IMPLIED.get(key, {}) | own)
            for key, own in protocols.items()
        },
        metrics=declared.get("metrics"),
        figures={
            key: FigureSpec(**{"kind": key, "protocol": first} | figure)
            for key, figure in figures.items()
        },
        overview=declared.get("overview", first) or None,
        jobs=declared.get("jobs", 1),
    )
    _check(benchmark)
    return benchmark


def _check(benchmark: Benchmark) -> None:
    def refuse(cause: str) -> InputError:
        return InputError(f"benchmarks.{benchmark.name}: {cause}")

    def require(what: str, names: Iterable[str | None], known: Iterable[str]) -> None:
        for name in names:
            if name is not None and name not in known:
                raise refuse(f"there is no {what} {name!r}. Choose from: {', '.join(known)}.")

    data, models, figures = benchmark.data, benchmark.models, benchmark.figures.values()
    if sum(source is not None for source in (data.path, data.dataset, data.bundled)) != 1:
        raise refuse(
            "give exactly one of `path`, `dataset` and `bundled`. If a shipped benchmark has "
            "this name, choose another for your table."
        )
    protocols = benchmark.protocols
    require("model", [model for each in protocols.values() for model in each.models], models)
    require("model", [model for figure in figures for model in figure.models], models)
    require("kind of figure", [figure.kind for figure in figures], FIGURE_KINDS)
    require("protocol", [benchmark.overview, *(figure.protocol for figure in figures)], protocols)

    reported = [(each.reported_as, model) for each in protocols.values() for model in each.models]
    for name, protocol in protocols.items():
        if name == "published_split" and not protocol.test_rows:
            raise refuse("the protocol 'published_split' needs `test_rows`.")
        for model in protocol.models:
            if reported.count((protocol.reported_as, model)) > 1:
                raise refuse(f"the model {model!r} is reported twice as {protocol.reported_as!r}.")
            if protocol.tree_counts and (models[model].grid or not models[model].is_plain_forest):
                raise refuse(f"the protocol {name!r} has `tree_counts`, so needs untuned forests.")
    for figure in figures:
        if figure.kind == "tuning_grid" and not models[figure.models[0]].grid:
            raise refuse(f"a tuning_grid figure needs a `grid`, and {figure.models[0]!r} has none.")
        if figure.kind == "tree_counts" and not protocols[figure.protocol].tree_counts:
            raise refuse("a tree_counts figure needs a `protocol` that has `tree_counts`.")
