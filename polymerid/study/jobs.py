"""The workflow's jobs for the study: files in, files out.

Each imports what it alone needs, since most of a short job's time goes on imports.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from polymerid.config import Config
from polymerid.datasets.libraries import load_library
from polymerid.datasets.names import LIBRARIES, SIMULATED, BuiltIn
from polymerid.models.recipes import Recipe
from polymerid.spectra import Spectra
from polymerid.storage.files import write_parquet, write_table, write_text
from polymerid.study.library import StudyLibrary, prepare
from polymerid.study.noise import Noise, noise_at


def prepare_library(
    library: str, source: str, reading: Config, merge_classes: dict[str, list[str]], grouped: bool
) -> None:
    prepared = prepare(_load(source, reading), source, merge_classes, grouped)
    print(*prepared.notes, sep="\n")
    prepared.save(library)


def match_test_library(
    library: str, test: str, sources: list[str], reading: Config, **settings: Any
) -> None:
    from polymerid.study.transfer import match

    spectra = _load(sources[1], reading)
    matched = match(StudyLibrary.load(library), spectra, sources[1], sources=sources, **settings)
    print(*matched.notes, sep="\n")
    matched.save(test)


def scale_noise(library: str, noise: str, level: float, settings: Config, seed: int) -> None:
    scaled = noise_at(level, StudyLibrary.load(library).absorbance, settings, seed)
    write_text(json.dumps(scaled._asdict()), noise)


def score_part(
    library: str, noises: list[str], scores: str, recipe: list[Any], threads: int, **settings: Any
) -> None:
    from polymerid.study.validation import evaluate

    prepared = StudyLibrary.load(library)
    table = evaluate(prepared, Recipe(*recipe), _read(noises), threads=threads, **settings)
    write_parquet(table, scores)


def score_transfer(
    library: str,
    noises: list[str],
    tests: list[str],
    scores: str,
    test_names: list[str],
    recipe: list[Any],
    threads: int = 1,
    **settings: Any,
) -> None:
    from polymerid.study.transfer import score

    known, others = StudyLibrary.load(library), _tests(test_names, tests)
    table = score(known, others, Recipe(*recipe), _read(noises), threads=threads, **settings)
    write_parquet(table, scores)


def summarise(
    library: str,
    noises: list[str],
    parts: list[str],
    tests: list[str],
    transfers: list[str],
    tables: list[str],
    predictions: str,
    test_names: list[str],
    resampling: Config,
    seed: int,
    confidence: float,
    comparable: bool,
) -> None:
    import pandas as pd

    from polymerid.study.predictions import write_predictions
    from polymerid.study.summary import beside_published, in_order, study_tables
    from polymerid.study.transfer import transfer_tables

    prepared = StudyLibrary.load(library)
    splits = prepared.splits(resampling, seed)
    scores = in_order(pd.concat(map(pd.read_parquet, parts)), _read(noises))
    made = study_tables(scores, prepared, splits, resampling["method"] == "kfold", confidence)
    made |= transfer_tables(_tests(test_names, tests), list(map(pd.read_parquet, transfers)))
    made["published"] = beside_published(made["kappa"] if comparable else made["kappa"][:0])
    write_predictions(prepared, splits, scores, predictions)
    for path in tables:
        write_table(made[Path(path).stem], path)


def describe(
    library: str,
    noises: list[str],
    tables: list[str],
    facts: str,
    source: dict[str, Any],
    settings: Config,
) -> None:
    from polymerid.study.description import library_tables

    prepared = StudyLibrary.load(library)
    levels = sorted(_read(noises), key=lambda noise: noise.amplitude)
    made = library_tables(prepared, levels, settings)
    for path in tables:
        write_table(made[Path(path).stem], path)
    known = source | {"simulated": source["source"] == SIMULATED} | prepared.facts
    known["near_duplicates"] = len(made["near_duplicates"])
    known["noise"] = [{"noise": it.level, "noise_amplitude": it.amplitude} for it in levels]
    write_text(json.dumps(known, indent=2, ensure_ascii=False) + "\n", facts)


def _load(source: str, reading: Config) -> Spectra:
    # The plan has decided whether a name is built in.
    return load_library(BuiltIn(source) if source in LIBRARIES else source, **reading)


def _tests(names: list[str], paths: list[str]) -> dict[str, StudyLibrary]:
    return dict(zip(names, map(StudyLibrary.load, paths), strict=True))


def _read(noises: list[str]) -> list[Noise]:
    return [Noise(**json.loads(Path(path).read_text())) for path in noises]
