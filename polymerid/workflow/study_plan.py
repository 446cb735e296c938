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
from typing import NamedTuple

from polymerid.config import Config
from polymerid.datasets.names import LIBRARIES, MODELS, SIMULATED
from polymerid.fingerprints import digest
from polymerid.models.recipes import (
    BUILT_IN,
    NO_AUGMENTATION,
    Recipe,
    Step,
    augmented_recipes,
    candidates,
    has_grid,
    recipes_of,
)
from polymerid.study.design import Block, blocks_of, summary_settings
from polymerid.study.library import description_settings
from polymerid.study.noise import noise_settings
from polymerid.workflow.benchmark_plan import overview_recipe
from polymerid.workflow.calls import call, for_attempt
from polymerid.workflow.libraries import DEFAULT, LibraryEntry, tests_of

SCORE_TABLES = (
    *("kappa", "scores", "ranking", "comparisons", "best"),
    *("confusion", "recall", "folds", "published", "transfer", "test_libraries"),
    *("disturbances", "recipes", "recommendations", "learning_curve"),
)
LIBRARY_TABLES = ("eigenvalues", "pca_scores", "class_means", "near_duplicates", "example")

_JOBS = "polymerid.study.jobs"
MEGABYTES_PER_THREAD = 100
# A job's imports take as long as a quick recipe's fits, so this many quick recipes share a job.
RECIPES_PER_JOB = 4
# A recipe is quick if its fits times the libraries' megabytes are at most this: about ten seconds.
QUICK_WORK = 2500
QUICK_STEPS = BUILT_IN.keys() - {"network", "sklearn_forest", "baseline"}


class Part(NamedTuple):
    """The piece of a block that one job scores."""

    block: Block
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
    def parts(self) -> dict[str, Part]:
        """Each scoring job, by the name of its file without the extension."""
        parts = {}
        for whole in blocks_of(self.config):
            for recipes in self._groups(whole.recipes):
                for suffix, block in self._cuts(whole._replace(recipes=recipes)).items():
                    text = self._scoring_call(block)
                    version = digest(text, self.prepare_call, *map(self.noise_call, block.levels))
                    prefix = "" if block.name == "noise" else f"{block.name}-"
                    parts[f"{prefix}{_job_name(recipes)}{suffix}-{version}"] = Part(block, text)
        return parts

    def part_files(self, recipe: Recipe | None = None) -> list[str]:
        """The files of every split's scores, or only those with one recipe's under noise."""
        return [
            f"{self._work}/scores/{name}.parquet"
            for name, (block, _) in self.parts.items()
            if recipe is None or (block.name == "noise" and recipe in block.recipes)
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
        for recipes in self._groups(augmented_recipes(self.config)):
            text = call(
                f"{_JOBS}.fits:score_transfer",
                uses=_own_steps(map(_all_steps, recipes)),
                recipes=recipes,
                resampling=_applicable(self.config["resampling"], recipes),
                seed=self.config["seed"],
                test_names=names,
                confidence=confidence,
            )
            name = f"{_job_name(recipes)}-{digest(text, inputs)}"
            calls[f"{self._work}/transfer/{name}.parquet"] = text
        return calls

    @property
    def threads(self) -> int:
        wanted = 1 + int(self.entry.megabytes / MEGABYTES_PER_THREAD)
        return min(wanted, self.config["jobs"]["max_threads"])

    @property
    def copies(self) -> int:
        """How many times larger than the library a training part may be."""
        is_augmented = self.config["augmentation"] != [NO_AUGMENTATION]
        return 1 + is_augmented * self.config["augmented_copies"]

    def minutes(self, name: str, library_mb: float, attempt: int) -> int:
        """A generous time limit: a noisy fit takes at most about 0.2 s for each megabyte."""
        block = self.parts[name].block
        draws = len(block.levels) * len(block.repeats)
        # Predicting the disturbed spectra of a split takes about as long as a few fits.
        draws += len(block.disturbances) * self.config["resampling"]["disturbed_repeats"]
        fits = draws * sum(map(self._fits_per_draw, block.recipes))
        return for_attempt(5 + math.ceil(fits * library_mb / 100), attempt)

    @property
    def summary_call(self) -> str:
        return call(
            f"{_JOBS}.tables:summarise",
            test_names=[test.name for test in self.tests],
            comparable=self.comparable,
            settings=summary_settings(self.config),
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
        return call(
            f"{_JOBS}.fits:describe",
            uses=_own_steps(settings["transforms"].values()),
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
        recipes, name = augmented_recipes(self.config), self.entry.name
        # As in `train`, a user's library never gives its model a built-in one's name.
        passes_as_built_in = name in (*LIBRARIES, *MODELS) and name != self.entry.source
        return call(
            "polymerid.workflow.best_model:save",
            uses=_own_steps(map(_all_steps, recipes)),
            recipes=recipes,
            name=f"./{name}" if passes_as_built_in else name,
            checksum=self.entry.checksum,
            seed=self.config["seed"],
        )

    @property
    def importances_call(self) -> str:
        recipes = augmented_recipes(self.config)
        return call(
            "polymerid.workflow.best_model:mask_windows",
            uses=_own_steps(map(_all_steps, recipes)),
            recipes=recipes,
            resampling=self.config["resampling"],
            seed=self.config["seed"],
        )

    def _groups(self, recipes: list[Recipe]) -> list[list[Recipe]]:
        """The recipes of each job. Only neighbours share one, which keeps the config's order."""
        groups = []
        for is_shared, neighbours in groupby(recipes, self._may_share_a_job):
            listed, size = list(neighbours), RECIPES_PER_JOB if is_shared else 1
            groups += [listed[start : start + size] for start in range(0, len(listed), size)]
        return groups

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

    def _cuts(self, block: Block) -> dict[str, Block]:
        """What each of a block's jobs scores, by the end of the job's name."""
        match self.config["jobs"]["one_per"]:
            case "cell":
                return {f"-{level}": block._replace(levels=[level]) for level in block.levels}
            case "repeat":
                return {
                    f"-{level}-{repeat}": block._replace(levels=[level], repeats=[repeat])
                    for level, repeat in product(block.levels, block.repeats)
                }
        return {"": block}

    def _fits_per_draw(self, recipe: Recipe) -> int:
        """The fits of one repeat at one level, with those for tuning. Each copy counts as one."""
        resampling = _applicable(self.config["resampling"], [recipe])
        inner = resampling.get("inner_folds", 0) * len(list(candidates(recipe.steps)))
        copies = recipe.augmentation["copies"] if recipe.augmentation else 0
        return (resampling.get("folds") or resampling["splits"]) * (1 + inner) * (1 + copies)

    def _scoring_call(self, block: Block) -> str:
        disturbances = block.disturbances if 0 in block.levels else []
        chains = [*map(_all_steps, block.recipes), [each["step"] for each in disturbances]]
        return call(
            f"{_JOBS}.fits:score_part",
            uses=_own_steps(chains),
            recipes=block.recipes,
            resampling=_applicable(block.resampling, block.recipes, bool(disturbances)),
            seed=self.config["seed"],
            repeats=block.repeats,
            disturbances=disturbances,
        )

    @property
    def _work(self) -> str:
        return f"{self.config['results']}/work/{self.entry.name}"


def _applicable(resampling: Config, recipes: list[Recipe], is_disturbed: bool = False) -> Config:
    """The settings that apply to these recipes: a change in any other must rerun nothing."""
    unused = {"splits", "train_share"} if resampling["method"] == "kfold" else {"folds"}
    if not (resampling["nested"] or any(has_grid(recipe.steps) for recipe in recipes)):
        unused.add("inner_folds")
    if not is_disturbed:
        unused.add("disturbed_repeats")
    return {key: value for key, value in resampling.items() if key not in unused}


def _all_steps(recipe: Recipe) -> list[Step]:
    return recipe.steps + ([recipe.augmentation["step"]] if recipe.augmentation else [])


def _job_name(recipes: list[Recipe]) -> str:
    first, *others = recipes
    name = "-".join(first.identity if first.augmentation else first.identity[:2])
    return f"{name}-and-{len(others)}-more" if others else name


def _own_steps(chains: Iterable[list[Step]]) -> list[str]:
    """The import paths of the steps that are not built in."""
    return [step["name"] for steps in chains for step in steps if "." in step["name"]]
