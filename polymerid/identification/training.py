"""Training a model on labelled libraries, and measuring it by cross-validation."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from polymerid import __version__
from polymerid.classes import CLASSES
from polymerid.datasets.libraries import load_library
from polymerid.datasets.names import DEFAULT, LIBRARIES, BuiltIn, library_name, resolve
from polymerid.errors import InputError
from polymerid.evaluation.duplicates import copied_from, library_copies
from polymerid.evaluation.folds import over_splits
from polymerid.evaluation.splits import Split, grouped_folds, merge_groups
from polymerid.identification.assessment import Assessment, predictions
from polymerid.identification.built_in import built_in_model
from polymerid.identification.labels import assign_materials
from polymerid.identification.libraries import Source, gather, labels_of
from polymerid.identification.methods import DEFAULT_METHOD, METHODS, unfitted
from polymerid.identification.model import Model
from polymerid.io import ReadOptions
from polymerid.models.base import ReferenceClassifier
from polymerid.models.calibrated import CalibratedClassifier
from polymerid.models.network.classifier import NetworkClassifier
from polymerid.models.recipes import (
    NO_AUGMENTATION,
    Recipe,
    build,
    has_grid,
    one_recipe,
    read_settings,
)
from polymerid.models.teaching import TaughtClassifier
from polymerid.models.unmixing import MixtureRules
from polymerid.spectra import Spectra, merge_libraries
from polymerid.techniques import INFRARED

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
    augmentation: Any = None,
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
        augmentation: For a model of the study: a disturbance, such as "field", or a transformer.
            The model is also trained on copies of the spectra that it has disturbed.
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
    if teach and any(given is not None for given in (method, transform, augmentation, config)):
        raise InputError(
            "A taught model keeps its own method, so leave out the method, transform, "
            "augmentation and config."
        )
    method = _method(method, transform, augmentation, config)
    titles = _titled_sources(libraries, names, name, reading)
    title = "+".join(titles.values())
    if teach:
        title = "+".join(dict.fromkeys([*teach.name.split("+"), *title.split("+")]))
    elif DEFAULT in titles and len(titles) > 1 and method == DEFAULT_METHOD and not afresh:
        teach = built_in_model(DEFAULT, DEFAULT_METHOD)
        del titles[DEFAULT]

    technique = teach.technique if teach else INFRARED
    axis = technique.grid.wavenumbers if isinstance(method, str) else None
    spellings = [*teach.materials, *CLASSES] if teach else []
    library, records = gather(titles, technique, axis, spellings, **reading)
    base = None
    if teach:
        assigned = {name: kind for name, kind in teach.materials.items() if kind != "unassigned"}
        method, known = teach.classifier.method, {**known, **assigned}
        base, library = _to_teach(teach.classifier, library, afresh)
        records = tuple(dict.fromkeys(teach.libraries + records))
    classes = sorted({*labels_of(library), *(base.classes_.tolist() if base else ())})
    materials = assign_materials(classes, plastic, natural, known)

    fit = partial(_fit, method=base or method, seed=seed)
    classifier = fit(library)
    threads = 2 if isinstance(method, str) else 1  # A user's own steps may not be thread-safe.
    fit_fold = partial(fit, effort=FOLD_EFFORT)
    assessment = cross_validate(library, fit_fold, folds, seed, threads) if folds else None

    settings = {"method": classifier.method, "seed": seed, "folds": folds, "polymerid": __version__}
    if isinstance(method, Recipe):
        steps = [step["name"] for step in method.steps]
        _, transform, augmentation = method.identity
        settings |= {"transform": transform, "augmentation": augmentation, "steps": steps}
    scores = assessment.scores.items() if assessment else ()
    quality = {score: value for score, value in scores if np.isfinite(value)}
    return Model(title, classifier, records, materials, settings, quality), assessment


def _fit(
    library: Spectra, method: str | Recipe | ReferenceClassifier, seed: int, effort: float = 1
) -> ReferenceClassifier:
    """`method` is one of METHODS, a recipe, or a fitted classifier to teach."""
    if isinstance(method, ReferenceClassifier):
        return TaughtClassifier.on(method).fit_library(library)
    if isinstance(method, str):
        return unfitted(method, seed, effort).fit_library(library)
    is_network = [step["name"] for step in method.steps] == ["mask", "network"]
    if not is_network or has_grid(method.steps) or method.augmentation:
        mixtures = MixtureRules(names_unknown=method.model == NetworkClassifier.method)
        calibrated = CalibratedClassifier(recipe=method, mixtures=mixtures, random_state=seed)
        return calibrated.fit_library(library)
    # The network has a confidence of its own, and takes a masked range as not measured.
    mask, network = map(build, method.steps)
    mask.set_params(wavenumbers=library.wavenumbers).fit([library.wavenumbers])
    masked = replace(library, absorbance=np.where(mask.masked_, np.nan, library.absorbance))
    return network.set_params(effort=effort * network.effort, random_state=seed).fit_library(masked)


def _titled_sources(
    libraries: LibrarySource | Sequence[LibrarySource],
    names: Mapping[Any, str],
    in_memory: str,
    reading: Mapping[str, Any],
) -> dict[Source, str]:
    """Each library once, with its name. The default is first, so its spellings are kept."""
    sources = [
        resolve(given, _BUILT_IN)
        if isinstance(given, str | Path)
        else load_library(given, **reading)
        for given in ([libraries] if isinstance(libraries, LibrarySource) else libraries)
    ]
    sources.sort(key=lambda source: source != DEFAULT)
    return {source: _name(source, names, in_memory) for source in sources}


def _name(source: Source, names: Mapping[Any, str], in_memory: str) -> str:
    """A user's library never gets a built-in name, or its model could pass for a simulated one."""
    if isinstance(source, Spectra) and source not in names:
        return in_memory
    name = names[source] if isinstance(source, Spectra) else library_name(source)
    return f"./{name}" if not isinstance(source, BuiltIn) and name in _BUILT_IN else name


def _to_teach(
    classifier: ReferenceClassifier, new: Spectra, afresh: bool
) -> tuple[ReferenceClassifier | None, Spectra]:
    """The classifier to correct and all its examples. Or None, and a library to train afresh on."""
    if isinstance(classifier, CalibratedClassifier):
        raise InputError(
            "A model of the study cannot be taught. Train it again on its own libraries and yours."
        )
    if isinstance(classifier, TaughtClassifier):
        # A spectrum that is given again has its new class.
        earlier = classifier.examples_[~copied_from(classifier.examples_, new)]
        classifier, new = classifier.base, merge_libraries([earlier, new]) if len(earlier) else new
    if len(new) > MOST_EXAMPLES:
        _log.info("Over %d examples are too many to teach. Training afresh.", MOST_EXAMPLES)
    elif isinstance(classifier, NetworkClassifier) and not afresh:
        return classifier, new
    own = classifier.references
    # As in the default library, the references of one substance are not independent.
    groups = np.where(own.substances == own.labels, own.ids, np.asarray(own.substances))
    return None, merge_libraries([replace(own, groups=groups), new])


def _method(method: Any, transform: Any, augmentation: Any, config: Any) -> str | Recipe:
    """One of METHODS, or else a recipe of the study."""
    if method == "correlation" and transform is not None:
        raise InputError(
            "The method `correlation` is a fixed search, and takes no transform. For the study's "
            "correlation model, which does, use the method `nearest`."
        )
    if method is None and config is None:
        method = DEFAULT_METHOD
    if method in METHODS and augmentation not in (None, NO_AUGMENTATION):
        raise InputError(
            "Augmentation is for a model of the study, such as the method `robust` or `nearest`. "
            "The network always trains on disturbed copies, and `correlation` learns nothing."
        )
    if method == "correlation" or (method in METHODS and transform is None and config is None):
        return method
    if isinstance(method, Recipe):
        if augmentation is not None:
            raise InputError("A `Recipe` has its own augmentation, so leave that out.")
        return method
    settings = read_settings(config) if isinstance(config, str | Path) else config or {}
    if augmentation is not None:
        settings = {**settings, "augmentation": [augmentation]}
    return one_recipe(method, transform, settings)


def cross_validate(
    library: Spectra,
    fit: Callable[[Spectra], ReferenceClassifier],
    folds: int,
    seed: int,
    threads: int = 1,
) -> Assessment | None:
    """Score each spectrum by a fit that has seen neither it, its replicates nor its copies.

    A class with one independent sample is never held out. Returns None if every class has only one.
    """
    labels = labels_of(library)
    groups = merge_groups(library_copies(library.wavenumbers, library.absorbance), library.groups)
    try:
        splits = grouped_folds(labels, groups, folds, seed)
    except InputError:
        return None

    def held_out(split: Split) -> pd.DataFrame:
        _log.info("Cross-validating: fold %d of %d", split.fold + 1, len(splits))
        classifier = fit(library[split.train])
        tested = library[split.test]
        return predictions(tested, classifier.match(tested)).assign(fold=split.fold + 1)

    table = pd.concat(over_splits(held_out, splits, threads), ignore_index=True)
    return Assessment(table, frozenset(labels))
