"""Training a model on labelled libraries, and measuring it by cross-validation."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from polymerid import __version__
from polymerid.classes import CLASSES, UNKNOWN
from polymerid.datasets.checksums import library_checksum
from polymerid.datasets.libraries import load_library
from polymerid.datasets.names import DEFAULT, LIBRARIES, SIMULATED, BuiltIn, library_name, resolve
from polymerid.errors import InputError
from polymerid.evaluation.duplicates import copied_from, library_copies
from polymerid.evaluation.folds import over_splits
from polymerid.evaluation.splits import Split, grouped_folds, merge_groups
from polymerid.identification.assessment import Assessment, predictions
from polymerid.identification.built_in import built_in_model
from polymerid.identification.default_library import (
    DEFAULT_DATASETS,
    default_library,
    merge_libraries,
)
from polymerid.identification.labels import assign_materials, respell
from polymerid.identification.matcher import DEFAULT_METHOD, METHODS, Matcher, fit_matcher
from polymerid.identification.model import Library, Model
from polymerid.identification.teaching import TaughtMatcher
from polymerid.io import ReadOptions
from polymerid.models.grid import GRID
from polymerid.spectra import Spectra

if TYPE_CHECKING:
    from polymerid.models.recipes import Recipe

LibrarySource: TypeAlias = Spectra | pd.DataFrame | str | Path

# A fold trains for a shorter time than the model, so the scores may be a little too low.
FOLD_EFFORT = 0.25
MOST_EXAMPLES = 2000  # The time to teach grows with the cube of the number of examples.
_BUILT_IN = (DEFAULT, *LIBRARIES)

_log = logging.getLogger(__name__)


def train(libraries: LibrarySource | Sequence[LibrarySource], **options: Any) -> Model:
    """Train a model on labelled libraries. See `train_and_assess` for the options."""
    return train_and_assess(libraries, **options)[0]


def train_and_assess(
    libraries: LibrarySource | Sequence[LibrarySource],
    *,
    method: Any = None,
    transform: Any = None,
    config: Mapping[str, Any] | str | Path | None = None,
    teach: Model | None = None,
    name: str = "in memory",
    names: Mapping[Any, str] = MappingProxyType({}),
    afresh: bool = False,
    folds: int = 5,
    seed: int = 0,
    plastic: Iterable[str] = (),
    natural: Iterable[str] = (),
    known: Mapping[str, str] = MappingProxyType({}),
    **reading: Any,
) -> tuple[Model, Assessment | None]:
    """A model, and its cross-validated quality where the libraries allow that.

    Args:
        libraries: Paths, registry names, labelled `Spectra` or DataFrames. "default" is the
            default library.
        method: "network" (the default), "correlation" for a plain library search, or a model of
            the study: its name, an estimator, a list of steps, or a whole `Recipe`.
        transform: For a model of the study: a transform's name, or its steps.
        config: Settings of the study, or their YAML file, that define models and transforms.
        teach: The model to add the libraries to, with the examples that it has been taught.
        name: What the model calls a library that is in memory.
        names: The names of particular libraries in memory.
        afresh: Train a new network on the default library and yours. Otherwise yours teach the
            default model, and only its answers near your spectra change.
        folds: For cross-validation; 0 leaves it out.
        seed: Of the fit and the folds.
        plastic: Classes to count as plastics, beyond those known by name.
        natural: Classes to count as natural materials.
        known: The materials of classes that are in neither `plastic` nor `natural`.
        reading: Passed to `load_library`, such as `label_column`.
    """
    if folds < 0 or folds == 1:
        raise InputError(f"folds must be 0, or 2 or more, not {folds}.")
    ReadOptions(**reading)  # Refuses a misspelt option, even if no file is read.
    if teach and (method, transform, config) != (None, None, None):
        raise InputError(
            "A taught model keeps its own method, so leave out the method, transform and config."
        )
    method = _method(method, transform, config)
    sources = [
        resolve(each, _BUILT_IN) if isinstance(each, str | Path) else load_library(each, **reading)
        for each in ([libraries] if isinstance(libraries, LibrarySource) else libraries)
    ]
    # The default library goes first, so that its spelling of a class is the one kept.
    sources = sorted(dict.fromkeys(sources), key=lambda source: source != DEFAULT)
    titles = {source: _name(source, names, name) for source in sources}
    title = "+".join(titles.values())
    axis = GRID if isinstance(method, str) else None
    if teach is None and sources[1:] and sources[0] == DEFAULT and method == DEFAULT_METHOD:
        teach = None if afresh else built_in_model(DEFAULT, DEFAULT_METHOD, train)
        sources = sources[bool(teach) :]
    elif teach:
        title = "+".join(dict.fromkeys([*teach.name.split("+"), *title.split("+")]))
    library, records = _gather(
        sources, reading, titles, axis, [*teach.materials, *CLASSES] if teach else ()
    )
    base = None
    if teach:
        assigned = {name: kind for name, kind in teach.materials.items() if kind != "unassigned"}
        method, known = teach.matcher.method, {**known, **assigned}
        base, library = _to_teach(teach.matcher, library, afresh)
        records = tuple(dict.fromkeys(teach.libraries + records))

    def fit(examples: Spectra, effort: float = 1) -> Matcher:
        if base:
            return TaughtMatcher(base, examples)
        return fit_matcher(examples, method, seed, effort)

    classes = sorted({*_labels(library), *map(str, base.classes if base else ())})
    materials = assign_materials(classes, plastic, natural, known)
    matcher = fit(library)
    threads = 2 if isinstance(method, str) else 1  # A user's own steps may not be thread-safe.
    assessment = cross_validate(library, fit, folds, seed, threads) if folds else None
    settings = {"method": matcher.method, "seed": seed, "folds": folds, "polymerid": __version__}
    if not isinstance(method, str):
        settings |= {"transform": method.transform, "steps": [it["name"] for it in method.steps]}
    scores = assessment.scores.items() if assessment else ()
    quality = {score: value for score, value in scores if np.isfinite(value)}
    return Model(title, matcher, records, materials, settings, quality), assessment


def _to_teach(matcher: Matcher, new: Spectra, afresh: bool) -> tuple[Matcher | None, Spectra]:
    """The matcher to correct and all its examples. Or None, and a library to train afresh on."""
    if "recipe" in matcher.to_arrays():
        raise InputError(
            "A model of the study cannot be taught. Train it again on its own libraries and yours."
        )
    if isinstance(matcher, TaughtMatcher):  # A spectrum that is given again has its new class.
        earlier = matcher.examples[~copied_from(matcher.examples, new)]
        matcher, new = matcher.base, merge_libraries([earlier, new]) if len(earlier) else new
    if len(new) > MOST_EXAMPLES:
        _log.info("Over %d examples are too many to teach. Training afresh.", MOST_EXAMPLES)
    elif matcher.method == DEFAULT_METHOD and not afresh:
        return matcher, new
    own = matcher.references
    # As in the default library, the references of one substance are not independent.
    groups = np.where(own.substances == own.labels, own.ids, np.asarray(own.substances))
    return None, merge_libraries([replace(own, groups=groups), new])


def _method(method: Any, transform: Any, config: Any) -> str | Recipe:
    """One of METHODS, or else a recipe of the study."""
    if method == "correlation" and transform is not None:
        raise InputError(
            "The method `correlation` is a fixed search, and takes no transform. For the study's "
            "correlation model, which does, use the method `nearest`."
        )
    if method is None and config is None:
        method = DEFAULT_METHOD
    if method == "correlation" or (method in METHODS and transform is None and config is None):
        return method
    from polymerid.models.recipes import Recipe, one_recipe, read_settings

    if isinstance(method, Recipe):
        return method
    settings = read_settings(config) if isinstance(config, str | Path) else config or {}
    return one_recipe(method, transform, settings)


def cross_validate(
    library: Spectra,
    fit: Callable[[Spectra, float], Matcher],
    folds: int,
    seed: int,
    threads: int = 1,
) -> Assessment | None:
    """Score each spectrum by a fit that has seen neither it, its replicates nor its copies.

    A class with one independent sample is never held out. Returns None if every class has only one.
    """
    labels = _labels(library)
    groups = merge_groups(library_copies(library.wavenumbers, library.absorbance), library.groups)
    try:
        splits = grouped_folds(labels, groups, folds, seed)
    except InputError:
        return None

    def held_out(split: Split) -> pd.DataFrame:
        _log.info("Cross-validating: fold %d of %d", split.fold + 1, len(splits))
        matcher = fit(library[split.train], FOLD_EFFORT)
        tested = library[split.test]
        return predictions(tested, matcher.match(tested)).assign(fold=split.fold + 1)

    table = pd.concat(over_splits(held_out, splits, threads), ignore_index=True)
    return Assessment(table, frozenset(labels))


def _gather(
    sources: Sequence[Any],
    reading: dict[str, Any],
    names: Mapping[Any, str],
    axis: np.ndarray | None,
    classes: Iterable[str] = (),
) -> tuple[Spectra, tuple[Library, ...]]:
    """One library of all the sources, with `classes` spelt as given, and the record of each."""
    if not sources:
        raise InputError("Name at least one library to train on.")
    parts, records = [], []
    for source in sources:
        if source == DEFAULT:
            parts.append(default_library())
            records += [Library(it, library_checksum(BuiltIn(it))) for it in DEFAULT_DATASETS]
            continue
        parts.append(load_library(source, **reading))
        if isinstance(source, Spectra) or source == SIMULATED:  # These have no file.
            checksum = _checksum(parts[-1])
        else:
            checksum = library_checksum(source, reading.get("label_sheet"))
        records.append(Library(names[source], checksum))
    labels = np.concatenate([_labels(part) for part in parts])
    spellings = dict.fromkeys(respell(labels, [UNKNOWN, *classes]))
    if UNKNOWN in spellings:
        raise InputError(
            f"A class cannot be called {UNKNOWN!r}, which is the answer for no class. "
            "Rename those spectra, or leave them out."
        )
    parts = [replace(part, labels=respell(_labels(part), spellings)) for part in parts]
    return merge_libraries(parts, axis), tuple(records)


def _name(source: Spectra | str | Path, names: Mapping[Any, str], in_memory: str) -> str:
    """A user's library never gets a built-in name, or its model could pass for a simulated one."""
    if isinstance(source, Spectra) and source not in names:
        return in_memory
    name = names[source] if isinstance(source, Spectra) else library_name(source)
    return f"./{name}" if not isinstance(source, BuiltIn) and name in _BUILT_IN else name


def _labels(library: Spectra) -> np.ndarray:
    if library.labels is None:
        raise InputError("The spectra have no labels.")
    return library.labels


def _checksum(library: Spectra) -> str:
    digest = hashlib.sha256("\n".join(_labels(library)).encode())
    for values in (library.wavenumbers, library.absorbance):
        digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()
