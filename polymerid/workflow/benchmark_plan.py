"""The benchmarks, cut into jobs. Each job is given only the settings that its result depends on."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from polymerid.config import Config, typed
from polymerid.datasets import registry
from polymerid.errors import DataUnavailableError, InputError, unknown_name
from polymerid.fingerprints import digest
from polymerid.models.recipes import Recipe
from polymerid.storage.files import sha256
from polymerid.tabular.declarations import STANDARD_FOREST, Benchmark, parse_benchmark
from polymerid.workflow.calls import call, for_attempt, unpacked_megabytes

_SCORE = "polymerid.tabular.jobs:score"
_DRAW = "polymerid.reports.benchmarks.drawing:draw_benchmark"
_PACKED = (".gz", ".zip", ".xls", ".xlsx", ".parquet")


@dataclass(frozen=True)
class BenchmarkPlan:
    config: Config
    benchmark: Benchmark

    @property
    def datasets(self) -> list[str]:
        """The registry's data sets that it reads."""
        return [self.benchmark.data.dataset] if self.benchmark.data.dataset else []

    @cached_property
    def calls(self) -> dict[str, str]:
        """Each scoring job's call, by the stem of its file, which ends in the call's digest."""
        benchmark, levels = self.benchmark, sorted(self.config["noise_levels"])
        # The overview has its own jobs, so that a change of the noise levels reruns only those.
        runs: dict[str, dict[str, Any]] = {"scores": {"declared": _declared(benchmark)}}
        if benchmark.overview:
            runs["noisy"] = {"declared": _declared(self._for_overview()), "noise_levels": levels}
        calls = {}
        for kind, part in product(runs, range(benchmark.jobs)):
            text = self._call(_SCORE, part=part, parts=benchmark.jobs, **runs[kind])
            calls[f"{kind}-{part}-{digest(text)}"] = text
        return calls

    def part_files(self, kind: str) -> list[str]:
        """The files of the "scores" or of the "noisy" scores."""
        folder = f"{self.config['results']}/work/benchmarks/{self.benchmark.name}"
        return [f"{folder}/{stem}.parquet" for stem in self.calls if stem.startswith(kind)]

    def scores_for_figures(self) -> list[str]:
        kinds = {figure.kind for figure in self.benchmark.figures.values()}
        return self.part_files("scores") if kinds & {"score_histogram", "tree_counts"} else []

    def figures_call(self, folder: str) -> str:
        declared = _declared(self.benchmark, "figures", "labels")
        return self._call(_DRAW, declared=declared, folder=folder)

    def memory_mb(self, attempt: int) -> int:
        """The table as text, its dummies, and any forest that cannot be grown in batches."""
        benchmark = self.benchmark
        protocols = benchmark.protocols.values()
        counts = [count for protocol in protocols for count in protocol.tree_counts or []]
        for model in benchmark.models.values():
            if model.kind == "forest" and (model.grid or not model.is_plain_forest):
                sizes = model.grid.get("n_estimators", [model.settings.get("n_estimators", 500)])
                counts += [size * (model.bags or 1) for size in sizes if isinstance(size, int)]
        per_row = 0.01 + 80e-6 * max(counts, default=0)
        return for_attempt(700 + 40 * self._megabytes + per_row * self._rows, attempt)

    def minutes(self, attempt: int) -> int:
        """A generous time limit, from what the shipped benchmarks take for their size."""
        repeats = max(protocol.repeats for protocol in self.benchmark.protocols.values())
        return for_attempt(10 + repeats * (0.02 + self._megabytes) / self.benchmark.jobs, attempt)

    @cached_property
    def _own_files(self) -> list[Path]:
        data, protocols = self.benchmark.data, self.benchmark.protocols.values()
        files = [Path(data.path).expanduser()] if data.path else []
        files += [protocol.test_rows_file for protocol in protocols if protocol.test_rows]
        for file in files:
            if not file.is_file():
                raise InputError(f"benchmarks.{self.benchmark.name}: there is no file {file}.")
        return files

    @property
    def _megabytes(self) -> float:
        """The size of a user's files. The built-in data sets are all small."""
        return unpacked_megabytes(self._own_files, _PACKED)

    @cached_property
    def _rows(self) -> int:
        return sum(
            file.stat().st_size // 20 if file.suffix in _PACKED else file.read_bytes().count(b"\n")
            for file in self._own_files
        )

    @cached_property
    def _checksums(self) -> list[str]:
        return [*map(sha256, self._own_files), *map(registry.checksum, self.datasets)]

    def _call(self, job: str, **settings: Any) -> str:
        name, seed = self.benchmark.name, self.config["seed"]
        return call(job, also=self._checksums, name=name, seed=seed, **settings)

    def _for_overview(self) -> Benchmark:
        """The standard forest alone, on the first splits of the overview's protocol."""
        protocol = replace(
            self.benchmark.protocols[str(self.benchmark.overview)],
            repeats=self.config["benchmark_settings"]["overview_repeats"],
            models=[STANDARD_FOREST],
            tree_counts=None,
        )
        models = {STANDARD_FOREST: self.benchmark.models[STANDARD_FOREST]}
        return replace(self.benchmark, models=models, protocols={"noisy": protocol}, metrics=None)


def _declared(benchmark: Benchmark, *more: str) -> dict[str, Any]:
    """What the scores depend on, and `more` keys, in the form that `parse_benchmark` reads."""
    whole = asdict(benchmark)
    return whole["data"] | {key: whole[key] for key in ("models", "protocols", "metrics", *more)}


def benchmark_plans(config: Config) -> dict[str, BenchmarkPlan]:
    """By name, each benchmark that the run may use."""
    declarations, only = config["benchmarks"], config["benchmark_settings"]["only"]
    for name in only:
        if name not in declarations:
            refusal = unknown_name("benchmark", name, declarations)
            raise InputError(f"Config benchmark_settings.only: {refusal}")
    plans = {}
    for name, declared in declarations.items():
        is_wanted = name in only if only else declared.get("enabled", True)
        if is_wanted:
            models = {"models": typed(declared.get("models", {}))}
            plans[name] = BenchmarkPlan(config, parse_benchmark(name, declared | models))
    return plans


def overview_recipe(config: Config, recipes: list[Recipe]) -> Recipe:
    """The one recipe of the study that the overview shows: if possible, `pca_forest`."""
    transform = config["benchmark_settings"]["overview_transform"]
    return min(
        recipes, key=lambda recipe: (recipe.model != "pca_forest", recipe.transform != transform)
    )


def choose_benchmarks(
    config: Config, plans: dict[str, BenchmarkPlan]
) -> tuple[list[BenchmarkPlan], list[str]]:
    """The benchmarks to run, and lines on what was left out. It may ask the data sets' server."""
    named = config["benchmark_settings"]["only"]
    stand_ins = [
        name for name in plans if config["benchmarks"][name].get("stand_in") and name not in named
    ]
    wanted = sorted({dataset for plan in plans.values() for dataset in plan.datasets})
    missing = [dataset for dataset in wanted if not registry.is_available(dataset)]
    if missing and (config["strict"] or named):
        raise DataUnavailableError(
            f"The data sets {', '.join(missing)} are not here and cannot be downloaded. "
            + registry.why_missing(*missing)
        )
    left_out = [name for name, plan in plans.items() if set(plan.datasets) & set(missing)]
    has_no_data = bool(missing) and missing == wanted
    notes = []
    if left_out:
        notes.append(
            f"These benchmarks were left out, as their data is not here and cannot be downloaded: "
            f"{', '.join(left_out)}. {registry.how_to_get(*missing)} The next run then has them."
        )
    if has_no_data and stand_ins:
        notes.append(
            f"Data sets that come with scikit-learn ran in their place: {', '.join(stand_ins)}. "
            "Its wine and breast cancer are other data than wine_quality and breast_cancer."
        )
    skipped = left_out if has_no_data else left_out + stand_ins
    return [plan for name, plan in plans.items() if name not in skipped], notes
