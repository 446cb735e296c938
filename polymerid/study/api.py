"""The study in one process, without Snakemake. The numbers are the workflow's."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from threadpoolctl import threadpool_limits

from polymerid.config import Config, load_config
from polymerid.datasets.libraries import load_library
from polymerid.datasets.names import LIBRARIES, SIMULATED, library_name, resolve
from polymerid.errors import InputError
from polymerid.models.recipes import augmented_recipes, load_study_config
from polymerid.spectra import Spectra
from polymerid.study.description import library_tables
from polymerid.study.design import blocks_of, summary_settings
from polymerid.study.importances import importances
from polymerid.study.library import StudyLibrary, description_settings, prepare
from polymerid.study.noise import noise_at, noise_settings
from polymerid.study.recommendations import saved_recipe
from polymerid.study.tables import all_tables
from polymerid.study.transfer import match
from polymerid.study.transfer_scores import evaluate_transfer
from polymerid.study.validation import evaluate

Library: TypeAlias = str | Path | Spectra | pd.DataFrame | dict[str, Any]

# Recipes that are scored together share their draws, but each holds its own copy of the library.
MOST_BYTES_TOGETHER = 100e6


class StudyResult(dict[str, pd.DataFrame]):
    """Tables by name. Those that are no scores are made when one is first asked for."""

    facts: dict[str, Any]
    noise_kind: str
    describe: Callable[[], dict[str, pd.DataFrame]]
    mask_windows: Callable[[], pd.DataFrame]

    def __missing__(self, name: str) -> pd.DataFrame:
        described = {name: self.mask_windows()} if name == "importances" else self.describe()
        self.update(described)
        return described[name]


def run_study(
    library: Library,
    *,
    test_library: Library | list[Library] | None = None,
    threads: int = 1,
    **settings: Any,
) -> StudyResult:
    """Cross-validate every recipe at every noise level, and under every disturbance.

    Args:
        library: a data set's name, a path, spectra, a DataFrame, or `{"path": ..., "name": ...}`.
        test_library: other laboratories' libraries, to score each recipe on as well.
        threads: fits made at once. The results do not depend on it.
        settings: any of the workflow's, such as `transforms=["raw", "sg"]`.

    Returns:
        The tables `kappa`, `scores`, `ranking`, `comparisons`, `best`, `confusion`, `recall`,
        `folds`, `disturbances`, `recipes`, `recommendations`, `learning_curve`, `transfer`,
        `test_libraries` and `notes`, as the workflow writes them. `polymerid.draw_study` draws
        them.
    """
    config = load_study_config(settings)
    blocks, recipes = blocks_of(config), augmented_recipes(config)
    resampling, seed = config["resampling"], config["seed"]
    confidence, grouped = config["confidence"], resampling["grouped"]
    own = _GivenLibrary(library, "library", "the library", config["merge_classes"])
    prepared = prepare(own.spectra, own.name, own.merges, grouped)
    tests: dict[str, StudyLibrary] = {}
    listed = test_library if isinstance(test_library, list | tuple) else [test_library]
    for number, entry in enumerate([] if test_library is None else listed, start=1):
        test = _GivenLibrary(entry, "test_library", f"test library {number}", {})
        if test.name in tests:
            raise InputError(f"Two test libraries are called {test.name!r}. Give one a `name`.")
        sources = [own.source, test.source]
        tests[test.name] = match(
            prepared, test.spectra, test.name, test.merges, own.merges, sources, grouped
        )
    scaling = noise_settings(config, own.source)
    noise_of = {
        level: noise_at(level, prepared.absorbance, scaling, seed)
        for level in (0, *config["noise_levels"])
    }
    noises = [noise_of[level] for level in config["noise_levels"]]
    together = max(int(MOST_BYTES_TOGETHER / prepared.absorbance.nbytes), 1)
    with threadpool_limits(1):
        parts = [
            evaluate(
                prepared,
                block.recipes[start : start + together],
                [noise_of[level] for level in block.levels],
                block.repeats,
                block.resampling,
                seed,
                block.disturbances,
                threads,
            )
            for block in blocks
            for start in range(0, len(block.recipes), together)
        ]
        transfers = [
            evaluate_transfer(
                prepared, tests, recipe, noises, resampling, seed, confidence, threads
            )
            for recipe in recipes
        ]
    scores = pd.concat(parts)
    tables = all_tables(prepared, scores, noises, tests, transfers, summary_settings(config))
    del tables["scores"]["predicted"]
    result = StudyResult(tables | {"notes": pd.DataFrame({"note": prepared.notes})})
    saved = saved_recipe(tables["recipes"], recipes)
    result.mask_windows = partial(importances, prepared, saved, noises, resampling, seed)
    result.facts = prepared.facts | {"simulated": own.source == SIMULATED}
    result.noise_kind = config["noise"]["kind"]
    result.describe = partial(library_tables, prepared, noises, description_settings(config))
    return result


class _GivenLibrary:
    """A library as the caller gave it. `source` is None for spectra in memory."""

    def __init__(self, entry: Any, key: str, unnamed: str, merges: Config) -> None:
        entry = entry if isinstance(entry, dict) else {"path": entry}
        given: Any = entry.get("path")
        # The schema checks the options. Only the path may be something other than in a config.
        reading = load_config({key: entry | {"path": unnamed}})[key]
        del reading["path"]
        name, self.merges = reading.pop("name", None), reading.pop("merge_classes", merges)
        self.source = resolve(given, LIBRARIES) if isinstance(given, str | Path) else None
        self.name = name or (unnamed if self.source is None else library_name(self.source))
        self.spectra = load_library(given, **reading)
