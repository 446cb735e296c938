"""What a paper's methods must say of a model, as plain data that results can keep."""

from __future__ import annotations

from typing import Any, TypedDict

import numpy as np

from polymerid.datasets import registry
from polymerid.datasets.citations import citations
from polymerid.datasets.names import SIMULATED
from polymerid.identification.model import Library, Model
from polymerid.identification.reasons import threshold_text
from polymerid.identification.unknown_rules import is_scored_by_r, unknown_rules
from polymerid.models.grid import GRID
from polymerid.models.network.features import BROAD, SHARP
from polymerid.spectra import Spectra

# The citations in these titles are keys of citations.yaml.
_PUBLISHED = {
    "openspecy2021": (
        "Open Specy's FTIR library (Cowger et al. 2021), of which the spectra by Primpke et al. "
        "(2018) and by Suja Sukumaran were used"
    ),
    "primpke2018": "the reference database of Primpke et al. (2018), as selected by Görgen (2019)",
    "primpke2018_substances": (
        "the named substances of Primpke et al. (2018), in the copy by Brandt (n.d.)"
    ),
    "fastex": "the FasTEX library of textile fibres (Parkar et al. 2025)",
}
_WIDEST_STEP = 50  # cm-1. Points further apart have a gap between them.


class LibraryFacts(TypedDict):
    """`title` fits into a sentence. `citations` are whole entries, with their DOIs."""

    name: str
    checksum: str
    title: str
    citations: list[str]


class ModelFacts(TypedDict):
    """Every value can be written as JSON.

    Attributes:
        score_name: "confidence", or "correlation r" for a score that is not a probability.
        ranges: The lowest and highest wavenumber of each stretch that the model reads.
        unknown_rules: A sentence for each rule that makes a spectrum unknown, and each exception.
        sentences: The model's whole part of a methods paragraph, those rules included.
        citations: The entry of each source that `sentences` cite.
    """

    score_name: str
    ranges: list[list[int]]
    unknown_rules: list[str]
    libraries: list[LibraryFacts]
    sentences: list[str]
    citations: list[str]


def model_facts(model: Model) -> ModelFacts:
    """The facts of a model as it is set up for a run, with its threshold and its empty filter."""
    score_name = "correlation r" if is_scored_by_r(model) else "confidence"
    libraries = [_library(library) for library in model.libraries]
    ranges, range_sentence = _ranges(model)
    rules = [
        f"A spectrum was reported as unknown if its {score_name} was "
        + (f"under {threshold_text(model.threshold)}." if model.threshold else "0 or less."),
        *unknown_rules(model),
    ]
    sentences = [
        _references_text(model, libraries),
        model.description,
        range_sentence,
        "The match score is Pearson's r between absolute first derivatives of the spectrum and of "
        "the class's nearest reference, as in Open Specy (Cowger et al. 2021).",
        *rules,
    ]
    return ModelFacts(
        score_name=score_name,
        ranges=ranges,
        unknown_rules=rules,
        libraries=libraries,
        sentences=sentences,
        citations=citations(" ".join(sentences)),
    )


def _library(library: Library) -> LibraryFacts:
    name, checksum = map(str, library)
    cited = []
    if name == SIMULATED:
        title = "polymerid's simulated library"
    elif name in _PUBLISHED and checksum == registry.checksum(name):  # A user's may share the name.
        title = _PUBLISHED[name]
        cited = citations(title)
    else:
        title = f"the laboratory's own library “{name}” (SHA-256 {checksum})"
    return LibraryFacts(name=name, checksum=checksum, title=title, citations=cited)


def _references_text(model: Model, libraries: list[LibraryFacts]) -> str:
    references = model.matcher.references
    text = f"The model holds {len(references):,} reference spectra "
    text += f"in {len(model.matcher.classes)} classes"
    simulated = sum(name.startswith("simulated ") for name in np.asarray(references.substances))
    if simulated:
        share = "all" if simulated == len(references) else f"{simulated:,}"
        text += f", {share} of them simulated from a table of bands"
    if libraries:
        text += ". It draws on " + "; and on ".join(library["title"] for library in libraries)
    return f"{text}."


def _ranges(model: Model) -> tuple[list[list[int]], str]:
    # A taught model's network reads only what its own references cover.
    matcher: Any = getattr(model.matcher, "base", model.matcher)
    covered, axis = matcher.search.coverage, matcher.axis
    if model.empty_filter:
        flat = Spectra(GRID, np.ones((1, len(GRID))), np.array(["flat"]))
        covered = covered & np.isfinite(model.empty_filter.taken_off(flat)[0].absorbance[0])

    def stretches(points: np.ndarray) -> list[list[int]]:
        return _stretches(points[np.interp(points, GRID, covered, 0, 0) == 1])

    # A recipe reads its library's own axis, which may reach beyond GRID.
    ranges = stretches(axis) if axis is GRID or model.empty_filter else _stretches(axis)
    used = f"Wavenumbers of {_listed(ranges)} were used"
    if matcher.method == "network" and axis is GRID:
        used = (
            f"Bands at {_listed(stretches(SHARP))} and a coarse outline at "
            f"{_listed(stretches(BROAD))} were classified, and {_listed(ranges)} correlated"
        )
    elif axis is not GRID:
        used = f"Wavenumbers of {_listed(ranges)} were given to the transform"
    return ranges, f"{used}, as far as each spectrum was measured."


def _stretches(points: np.ndarray) -> list[list[int]]:
    parts = np.split(points, np.flatnonzero(np.diff(points) > _WIDEST_STEP) + 1)
    return [[round(part[0]), round(part[-1])] for part in parts if len(part)]


def _listed(ranges: list[list[int]]) -> str:
    return ", ".join(f"{low}–{high}" for low, high in ranges) + " cm⁻¹"
