"""One library's study, cut into jobs.

Each intermediate file has in its name a digest of all that it was made from. So a table can only
be built from results of the present settings, even where Snakemake's own records are lost.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product
from pathlib import Path
from typing import Any, NamedTuple

from polymerid.config import Config
from polymerid.datasets.names import LIBRARIES, MODELS, SIMULATED
from polymerid.fingerprints import digest
from polymerid.models.recipes import BUILT_IN, Recipe, Step, candidates, has_grid, recipes_of
from polymerid.study.library import description_settings
from polymerid.study.noise import noise_settings
from polymerid.workflow.benchmark_plan import overview_recipe
from polymerid.workflow.calls import call, for_attempt
from polymerid.workflow.libraries import DEFAULT, LibraryEntry, tests_of

SCORE_TABLES = (
    *("kappa", "scores", "ranking", "comparisons", "best"),
    *("confusion", "recall", "folds", "published", "transfer", "test_libraries"),
)
LIBRARY_TABLES = (
    "eigenvalues",
    "pca_scores",
    "class_means",
    "near_duplicates",
    "example",
    "importances",
)

_JOBS = "polymerid.study.jobs"
MEGABYTES_PER_THREAD = 100
# A job's imports take as long as a quick recipe's fits, so this many quick recipes share a job.
RECIPES_PER_JOB = 4
# A recipe is quick if its fits times the libraries' megabytes are at most this: about ten seconds.
QUICK_WORK = 2500
QUICK_STEPS = BUILT_IN.keys() - {"network", "sklearn_forest", "baseline"}


class Part(NamedTuple):
    """The recipes, noise levels and repeats that one job scores."""

    recipes: list[Recipe]
    levels: list[float]
    repeats: list[int]
    call: str


@dataclass(frozen=True)
class StudyPlan:
    config: Config
    entry: LibraryEntry

    @cached_property
    def prepare_call(self) -> str:
        entry = self.entry
        return call(
            f"{_JOBS}.libraries:prepare_library",
            also=entry.checksum,
            source=entry.source,
            reading=entry.reading,
            merge_classes=entry.merge_classes,
            grouped=self.config["resampling"]["grouped"],
        )

    @cached_property
    def recipes(self) -> list[Recipe]:
        return recipes_of(self.config)

    @property
    def library_file(self) -> str:
        return f"{self._work}/library-{digest(self.prepare_call)}.npz"

    def noise_call(self, level: float | str) -> str:
        return call(
            f"{_JOBS}.noise:scale_noise",
            level=float(level),
            settings=noise_settings(self.config, self.entry.source),
            seed=self.config["seed"],
        )

    def noise_files(self, levels: list[float] | None = None) -> list[str]:
        return [
            f"{self._work}/noise-{level}-{digest(self.prepare_call, self.noise_call(level))}.json"
            for level in levels or self.config["noise_levels"]
        ]

    @cached_property
    def recipe_groups(self) -> list[list[Recipe]]:
        """The recipes of each job. Only neighbours share one, which keeps the config's order."""
        groups = []
        for is_shared, neighbours in groupby(self.recipes, self._may_share_a_job):
            recipes, size = list(neighbours), RECIPES_PER_JOB if is_shared else 1
            groups += [recipes[start : start + size] for start in range(0, len(recipes), size)]
        return groups

    @cached_property
    def parts(self) -> dict[str, Part]:
        """Each scoring job, by the name of its file without the extension."""
        parts = {}
        for recipes in self.recipe_groups:
            for suffix, (levels, repeats) in self._cuts().items():
                text = self._scoring_call("score_part", recipes, repeats=repeats)
                version = digest(text, self.prepare_call, *map(self.noise_call, levels))
                name = f"{_job_name(recipes)}{suffix}-{version}"
                parts[name] = Part(recipes, levels, repeats, text)
        return parts

    def part_files(self, recipe: Recipe | None = None) -> list[str]:
        """The files of every split's scores, or only those that hold one recipe's."""
        return [
            f"{self._work}/scores/{name}.parquet"
            for name, part in self.parts.items()
            if recipe is None or recipe in part.recipes
        ]

    @cached_property
    def tests(self) -> list[LibraryEntry]:
        return tests_of(self.config, self.entry)

    @property
    def all_megabytes(self) -> float:
        return sum(entry.megabytes for entry in [self.entry, *self.tests])

    @cached_property
    def matches(self) -> dict[str, str]:
        """By its file, the call that matches each test library to the library."""
        matches = {}
        for test in self.tests:
            text = call(
                f"{_JOBS}.libraries:match_test_library",
                also=[test.name, test.checksum, self.prepare_call],
                sources=[self.entry.source, test.source],
                reading=test.reading,
                merge_classes=test.merge_classes,
                library_merges=self.entry.merge_classes,
                grouped=self.config["resampling"]["grouped"],
            )
            matches[f"{self._work}/test-{digest(text)}.npz"] = text
        return matches

    @cached_property
    def transfers(self) -> dict[str, str]:
        """By its file, the call that scores each group of recipes on the test libraries."""
        if not self.tests:
            return {}
        names, confidence = [test.name for test in self.tests], self.config["confidence"]
        inputs = sorted(Path(file).name for file in [*self.matches, *self.noise_files()])
        calls = {}
        for recipes in self.recipe_groups:
            text = self._scoring_call(
                "score_transfer", recipes, test_names=names, confidence=confidence
            )
            name = f"{_job_name(recipes)}-{digest(text, inputs)}"
            calls[f"{self._work}/transfer/{name}.parquet"] = text
        return calls

    @property
    def threads(self) -> int:
        wanted = 1 + int(self.entry.megabytes / MEGABYTES_PER_THREAD)
        return min(wanted, self.config["jobs"]["max_threads"])

    def minutes(self, name: str, library_mb: float, attempt: int) -> int:
        """A generous time limit: a noisy fit takes at most about 0.2 s for each megabyte."""
        part = self.parts[name]
        fits = len(part.levels) * len(part.repeats) * sum(map(self._fits_per_draw, part.recipes))
        return for_attempt(5 + math.ceil(fits * library_mb / 100), attempt)

    @property
    def summary_call(self) -> str:
        return call(
            f"{_JOBS}.tables:summarise",
            test_names=[test.name for test in self.tests],
            comparable=self.comparable,
            **{key: self.config[key] for key in ("resampling", "seed", "confidence")},
        )

    @property
    def comparable(self) -> bool:
        """Whether the published values are for these spectra, classes and noise."""
        noise = noise_settings(self.config, self.entry.source)
        published = {"kind": "jitter", "applied_to": "both", "scale": "r_jitter", "gap_divisor": 5}
        same_noise = published.items() <= noise.items()
        return self.entry.source == DEFAULT and same_noise and not self.entry.merge_classes

    @property
    def description_call(self) -> str:
        settings = description_settings(self.config)
        chains = [*settings["transforms"].values(), settings["forest"]]
        return call(
            f"{_JOBS}.fits:describe",
            uses=_own_steps(chains),
            source={
                "name": self.entry.name,
                "source": self.entry.source,
                "sha256": self.entry.checksum,
                "merge_classes": self.entry.merge_classes,
                "simulated": self.entry.source == SIMULATED,
            },
            settings=settings,
        )

    @property
    def best_model_call(self) -> str:
        recipes, name = self.recipes, self.entry.name
        # As in `train`, a user's library never gives its model a built-in one's name.
        passes_as_built_in = name in (*LIBRARIES, *MODELS) and name != self.entry.source
        return call(
            "polymerid.workflow.best_model:save",
            uses=_own_steps(recipe.steps for recipe in recipes),
            recipes=recipes,
            name=f"./{name}" if passes_as_built_in else name,
            seed=self.config["seed"],
        )

    def _may_share_a_job(self, recipe: Recipe) -> bool:
        """Nothing is known of a user's own step, so it keeps a job and a log of its own.

        So does the overview's recipe, which `benchmarks` asks for without the rest of the study.
        """
        draws = len(self.config["noise_levels"]) * self.config["resampling"]["repeats"]
        return (
            self.config["jobs"]["one_per"] == "core"
            and all(step["name"] in QUICK_STEPS for step in recipe.steps)
            and draws * self._fits_per_draw(recipe) * max(self.all_megabytes, 1) <= QUICK_WORK
            and recipe != overview_recipe(self.config, self.recipes)
        )

    def _cuts(self) -> dict[str, tuple[list[float], list[int]]]:
        """The noise levels and repeats of each of a recipe's jobs, by the end of the job's name."""
        levels = sorted(self.config["noise_levels"])
        repeats = list(range(self.config["resampling"]["repeats"]))
        match self.config["jobs"]["one_per"]:
            case "cell":
                return {f"-{level}": ([level], repeats) for level in levels}
            case "repeat":
                pairs = product(levels, repeats)
                return {f"-{level}-{repeat}": ([level], [repeat]) for level, repeat in pairs}
        return {"": (levels, repeats)}

    def _fits_per_draw(self, recipe: Recipe) -> int:
        """The fits of one repeat at one noise level, those for tuning included."""
        resampling = self._resampling([recipe])
        inner = resampling.get("inner_folds", 0) * len(list(candidates(recipe.steps)))
        return (resampling.get("folds") or resampling["splits"]) * (1 + inner)

    def _scoring_call(self, job: str, recipes: list[Recipe], **settings: Any) -> str:
        return call(
            f"{_JOBS}.fits:{job}",
            uses=_own_steps(recipe.steps for recipe in recipes),
            recipes=recipes,
            resampling=self._resampling(recipes),
            seed=self.config["seed"],
            **settings,
        )

    def _resampling(self, recipes: list[Recipe]) -> Config:
        """The settings that apply to these recipes: a change in any other must rerun nothing."""
        resampling = self.config["resampling"]
        unused = {"splits", "train_share"} if resampling["method"] == "kfold" else {"folds"}
        if not (resampling["nested"] or any(has_grid(recipe.steps) for recipe in recipes)):
            unused.add("inner_folds")
        return {key: value for key, value in resampling.items() if key not in unused}

    @property
    def _work(self) -> str:
        return f"{self.config['results']}/work/{self.entry.name}"


def _job_name(recipes: list[Recipe]) -> str:
    first, *others = recipes
    name = f"{first.model}-{first.transform}"
    return f"{name}-and-{len(others)}-more" if others else name


def _own_steps(chains: Iterable[list[Step]]) -> list[str]:
    """The import paths of the steps that are not built in."""
    return [step["name"] for steps in chains for step in steps if step["name"] not in BUILT_IN]
