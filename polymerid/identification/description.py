"""What a paper's methods must say of a model. Every number comes from the model's settings."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from polymerid.datasets import registry
from polymerid.datasets.citations import citations
from polymerid.datasets.names import SIMULATED
from polymerid.flags import EMPTY_FILTER
from polymerid.grid import points_of
from polymerid.identification.card import Library, LibraryFacts, ModelFacts
from polymerid.identification.model import Model
from polymerid.identification.reasons import threshold_text
from polymerid.models.network.classifier import NetworkClassifier
from polymerid.techniques.vetoes import NarrowRange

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


def model_facts(model: Model) -> ModelFacts:
    """The facts of a model as it is set up for a run, with its threshold and its empty filter."""
    score_name = model.untaught.score_name
    libraries = [_library(library) for library in model.libraries]
    ranges, range_sentence = _ranges(model)
    rules = [rule for rule in _unknown_rules(model) if rule]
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


def _unknown_rules(model: Model) -> Iterator[str]:
    """The threshold, what lowers the score, the vetoes, and then the exceptions."""
    classifier = model.untaught
    limit = f"under {threshold_text(model.threshold)}" if model.threshold else "0 or less"
    yield f"A spectrum was reported as unknown if its {classifier.score_name} was {limit}."
    yield from classifier.confidence_rules()
    for veto in classifier.technique.vetoes:
        yield veto.sentence(classifier.search_.classes.tolist())
    if model.empty_filter:
        yield (
            "A spectrum was unknown, and not counted, if only noise or a trace of the filter was "
            f"left after the empty filter was subtracted ({EMPTY_FILTER})."
        )
    if classifier.mixtures.names_unknown:
        yield (
            "A spectrum under the threshold was still named if it was the sum of references of two "
            "classes, one part reached the threshold, and the other reached "
            f"{classifier.mixtures.backed_share:.0%} of the threshold."
        )
    if classifier is not model.classifier:
        yield (
            "Close to the laboratory's examples, the confidence could rise or fall. A flagged "
            "spectrum could take the name of a very similar flagged example, unless its flag was "
            f"{NarrowRange.flag}."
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
    references = model.classifier.references
    text = f"The model holds {len(references):,} reference spectra "
    text += f"in {len(model.classifier.search_.classes)} classes"
    simulated = sum(name.startswith("simulated ") for name in np.asarray(references.substances))
    if simulated:
        share = "all" if simulated == len(references) else f"{simulated:,}"
        text += f", {share} of them simulated from a table of bands"
    if libraries:
        text += ". It draws on " + "; and on ".join(library["title"] for library in libraries)
    return f"{text}."


def _ranges(model: Model) -> tuple[list[list[int]], str]:
    classifier, grid = model.untaught, model.technique.grid.wavenumbers
    covered = classifier.search_.coverage
    if model.empty_filter:
        covered = covered & model.empty_filter.measured

    def covered_stretches(points: np.ndarray) -> list[list[int]]:
        return _stretches(points[np.interp(points, grid, covered, 0, 0) == 1])

    if classifier.own_axis is not None:  # It may reach beyond the grid.
        stretches = covered_stretches if model.empty_filter else _stretches
        ranges = stretches(classifier.own_axis)
        used = f"Wavenumbers of {_listed(ranges)} were given to the transform"
    elif isinstance(classifier, NetworkClassifier):
        ranges, windows = covered_stretches(grid), model.technique.windows
        used = (
            f"Bands at {_listed(covered_stretches(points_of(windows.sharp)))} and a coarse outline "
            f"at {_listed(covered_stretches(points_of(windows.broad)))} were classified, and "
            f"{_listed(ranges)} correlated"
        )
    else:
        ranges = covered_stretches(grid)
        used = f"Wavenumbers of {_listed(ranges)} were used"
    return ranges, f"{used}, as far as each spectrum was measured."


def _stretches(points: np.ndarray) -> list[list[int]]:
    parts = np.split(points, np.flatnonzero(np.diff(points) > _WIDEST_STEP) + 1)
    return [[round(part[0]), round(part[-1])] for part in parts if len(part)]


def _listed(ranges: list[list[int]]) -> str:
    return ", ".join(f"{low}–{high}" for low, high in ranges) + " cm⁻¹"
