"""One library's study, cut into jobs.

Each intermediate file has in its name a digest of all that it was made from. So a table can only
be built from results of the present settings, even where Snakemake's own records are lost.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from polymerid.config import Config
from polymerid.datasets.names import LIBRARIES, MODELS
from polymerid.fingerprints import digest
from polymerid.models.recipes import Recipe, candidates, code_of, has_grid, recipes_of
from polymerid.study.library import description_settings
from polymerid.study.noise import noise_settings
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


class Part(NamedTuple):
    """The recipe, noise levels and repeats that one job scores."""

    recipe: Recipe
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
            f"{_JOBS}:prepare_library",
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
            f"{_JOBS}:scale_noise",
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
    def parts(self) -> dict[str, Part]:
        """Each scoring job, by the name of its file without the extension."""
        levels = sorted(self.config["noise_levels"])
        repeats = list(range(self.config["resampling"]["repeats"]))
        cuts = {
            "core": {"": (levels, repeats)},
            "transform": {"": (levels, repeats)},
            "cell": {f"-{level}": ([level], repeats) for level in levels},
            "repeat": {f"-{level}-{r}": ([level], [r]) for level in levels for r in repeats},
        }[self.config["jobs"]["one_per"]]
        parts = {}
        for recipe in self.recipes:
            for suffix, (its_levels, its_repeats) in cuts.items():
                text = self._scoring_call("score_part", recipe, repeats=its_repeats)
                version = digest(text, self.prepare_call, *map(self.noise_call, its_levels))
                name = f"{recipe.model}-{recipe.transform}{suffix}-{version}"
                parts[name] = Part(recipe, its_levels, its_repeats, text)
        return parts

    def part_files(self, model: str | None = None, transform: str | None = None) -> list[str]:
        """The files of every split's scores, for the whole grid or for one model or transform."""
        return [
            f"{self._work}/scores/{name}.parquet"
            for name, part in self.parts.items()
            if model in (None, part.recipe.model) and transform in (None, part.recipe.transform)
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
                f"{_JOBS}:match_test_library",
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
        """By its file, the call that scores each recipe on the test libraries."""
        calls, names = {}, [test.name for test in self.tests]
        for recipe in self.recipes if self.tests else []:
            text = self._scoring_call(
                "score_transfer", recipe, test_names=names, confidence=self.config["confidence"]
            )
            files = sorted(file.rpartition("/")[2] for file in [*self.matches, *self.noise_files()])
            name = f"{recipe.model}-{recipe.transform}-{digest(text, files)}"
            calls[f"{self._work}/transfer/{name}.parquet"] = text
        return calls

    @property
    def threads(self) -> int:
        wanted = 1 + int(self.entry.megabytes / MEGABYTES_PER_THREAD)
        return min(wanted, self.config["jobs"]["max_threads"])

    def minutes(self, name: str, library_mb: float, attempt: int) -> int:
        """A generous time limit: a noisy fit takes at most about 0.2 s for each megabyte."""
        part = self.parts[name]
        fits = len(part.levels) * len(part.repeats) * self.fits_per_draw(part.recipe)
        return for_attempt(5 + math.ceil(fits * library_mb / 100), attempt)

    def fits_per_draw(self, recipe: Recipe) -> int:
        """The fits of one repeat at one noise level, those for tuning included."""
        resampling = self._resampling(recipe)
        inner = resampling.get("inner_folds", 0) * len(list(candidates(recipe.steps)))
        return (resampling.get("folds") or resampling["splits"]) * (1 + inner)

    @property
    def summary_call(self) -> str:
        return call(
            f"{_JOBS}:summarise",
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
            f"{_JOBS}:describe",
            uses=code_of([step for chain in chains for step in chain]),
            source={
                "name": self.entry.name,
                "source": self.entry.source,
                "sha256": self.entry.checksum,
                "merge_classes": self.entry.merge_classes,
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
            uses=code_of([step for recipe in recipes for step in recipe.steps]),
            recipes=recipes,
            name=f"./{name}" if passes_as_built_in else name,
            seed=self.config["seed"],
        )

    def _scoring_call(self, job: str, recipe: Recipe, **settings: Any) -> str:
        settings |= {"resampling": self._resampling(recipe), "seed": self.config["seed"]}
        return call(f"{_JOBS}:{job}", uses=code_of(recipe.steps), recipe=recipe, **settings)

    def _resampling(self, recipe: Recipe) -> Config:
        """The settings that apply to a recipe: a change in any other must rerun nothing."""
        resampling = self.config["resampling"]
        unused = {"splits", "train_share"} if resampling["method"] == "kfold" else {"folds"}
        if not (resampling["nested"] or has_grid(recipe.steps)):
            unused.add("inner_folds")
        return {key: value for key, value in resampling.items() if key not in unused}

    @property
    def _work(self) -> str:
        return f"{self.config['results']}/work/{self.entry.name}"
