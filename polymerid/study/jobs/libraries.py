"""The jobs that read a library or a test library."""

from __future__ import annotations

from typing import Any

from polymerid.config import Config
from polymerid.datasets.libraries import load_library
from polymerid.datasets.names import LIBRARIES, BuiltIn
from polymerid.spectra import Spectra
from polymerid.study.library import StudyLibrary, prepare
from polymerid.study.transfer import match


def prepare_library(
    library: str, source: str, reading: Config, merge_classes: dict[str, list[str]], grouped: bool
) -> None:
    prepared = prepare(_load(source, reading), source, merge_classes, grouped)
    print(*prepared.notes, sep="\n")
    prepared.save(library)


def match_test_library(
    library: str, test: str, sources: list[str], reading: Config, **settings: Any
) -> None:
    spectra = _load(sources[1], reading)
    matched = match(StudyLibrary.load(library), spectra, sources[1], sources=sources, **settings)
    print(*matched.notes, sep="\n")
    matched.save(test)


def _load(source: str, reading: Config) -> Spectra:
    # The plan has decided whether a name is built in.
    return load_library(BuiltIn(source) if source in LIBRARIES else source, **reading)
