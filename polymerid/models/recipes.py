"""Recipes: a transform and a model from the config, as one list of steps in plain data.

Nothing heavy is imported until a step is built, as the workflow reads recipes at every start.
"""

from __future__ import annotations

import copy
import importlib
import importlib.util
import inspect
import itertools
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, TypedDict

import yaml

from polymerid.config import Config, load_config, typed
from polymerid.errors import InputError, in_one_line, unknown_name
from polymerid.evaluation.folds import grid_points

TRANSFORMERS = {
    "norm": "polymerid.preprocessing.WavenumberScaling",
    "snv": "polymerid.preprocessing.SNV",
    "vector": "polymerid.preprocessing.VectorScaling",
    "minmax": "polymerid.preprocessing.MinMaxScaling",
    "root": "polymerid.preprocessing.SignedRoot",
    "savgol": "polymerid.preprocessing.SavitzkyGolay",
    "gaussian": "polymerid.preprocessing.GaussianSmoother",
    "difference": "polymerid.preprocessing.LaggedDifference",
    "emsc": "polymerid.preprocessing.EMSC",
    "baseline": "polymerid.preprocessing.BaselineCorrection",
    "mask": "polymerid.preprocessing.RangeMask",
    "select": "polymerid.preprocessing.RangeSelection",
    "pca": "polymerid.preprocessing.PCA",
}
CLASSIFIERS = {
    "forest": "polymerid.trees.ForestClassifier",
    "sklearn_forest": "sklearn.ensemble.RandomForestClassifier",
    "svm": "polymerid.models.classifiers.SupportVectorMachine",
    "plsda": "polymerid.models.classifiers.PLSDA",
    "nearest": "sklearn.neighbors.KNeighborsClassifier",
    "robust": "polymerid.models.robust.RobustClassifier",
    "network": "polymerid.models.network.classifier.NetworkClassifier",
}
BUILT_IN = TRANSFORMERS | CLASSIFIERS
NO_AUGMENTATION = "none"
FIELD = "field"  # All disturbances, as they are found together.
_OUR_DISTURBANCES = "polymerid.techniques.infrared.disturbances."


class Step(TypedDict):
    """`name` is a built-in step or an import path. A setting may be {"grid": [values]}.

    A step that was given as an object keeps it as `estimator`, since its name may not lead to it.
    """

    name: str
    settings: dict[str, Any]
    estimator: NotRequired[Any]


class ListedDisturbance(TypedDict):
    """The name of `step` is that of a technique's disturbance, or an import path."""

    step: Step
    severities: list[float]


class Augmentation(ListedDisturbance):
    """Each training spectrum gets this many disturbed `copies`."""

    copies: int


class Recipe(NamedTuple):
    """`steps` are the transform's, the mask, then the model's; the last is the classifier."""

    model: str
    transform: str
    steps: list[Step]
    augmentation: Augmentation | None = None

    @property
    def identity(self) -> tuple[str, str, str]:
        """Its `model`, `transform` and `augmentation`, as the study's tables name them."""
        copies = self.augmentation["step"]["name"] if self.augmentation else NO_AUGMENTATION
        return self.model, self.transform, copies

    @property
    def name(self) -> str:
        return recipe_name(*self.identity)


def recipe_name(model: str, transform: str, augmentation: str = NO_AUGMENTATION) -> str:
    copies = "" if augmentation == NO_AUGMENTATION else f" + {augmentation} copies"
    return f"{model} on {transform}{copies}"


def load_study_config(settings: Mapping[str, Any]) -> Config:
    """As `load_config`, but chains of steps and lists of disturbances may hold estimators."""
    chains = {
        key: {name: _entries(chain) for name, chain in settings[key].items()}
        for key in ("transform_steps", "model_steps")
        if isinstance(settings.get(key), Mapping)
    }
    lists = {
        key: _listed_disturbances(settings[key], key)
        for key in ("disturbances", "augmentation")
        if key in settings
    }
    config = load_config({**settings, **chains, **lists})  # This turns the objects into text.

    def with_objects(given: list[Any], checked: list[Any]) -> list[Any]:
        pairs = zip(given, checked, strict=True)
        return [entry if _is_estimator(entry) else plain for entry, plain in pairs]

    for key, by_name in chains.items():
        for name, chain in by_name.items():
            config[key][name] = with_objects(chain, config[key][name])
    return config | {key: with_objects(given, config[key]) for key, given in lists.items()}


def read_settings(path: str | Path) -> Config:
    try:
        settings = yaml.safe_load(Path(path).expanduser().read_bytes()) or {}
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path} cannot be read as a config: {in_one_line(error)}") from error
    if not isinstance(settings, dict):
        raise InputError(f"{path} is not a config: it holds no `setting: value` lines.")
    return settings


def one_recipe(model: Any, transform: Any, settings: Mapping[str, Any]) -> Recipe:
    """A model on a transform. Each is a name, a chain, or None for the one that is listed.

    Of several listed transforms it takes `raw`, and of several augmentations none.
    """
    settings = dict(settings)
    for kind, given in (("model", model), ("transform", transform)):
        if not isinstance(given, str | None):
            settings[f"{kind}_steps"], given = {"custom": given}, "custom"
        if given is not None:
            settings[f"{kind}s"] = [given]
    config = load_study_config(settings)
    model, *others = config["models"]
    if others:
        raise InputError(f"Choose one with --method: {', '.join(config['model_steps'])}.")
    if model not in config["model_steps"]:
        raise InputError(unknown_name("method", model, config["model_steps"]))
    listed = config["transforms"]
    if transform is None:
        listed = config["model_transforms"].get(model, listed)
    config["model_transforms"] = {model: ["raw"] if listed[1:] else listed}
    return (recipes_of if config["augmentation"][1:] else augmented_recipes)(config)[0]


def recipes_of(config: Config) -> list[Recipe]:
    """Every model on each of its transforms, in the config's order, with all names checked."""
    for transform in config["transforms"]:
        transform_steps(config, transform)
    for model in config["model_transforms"]:
        _chain(config, "model", model)
    recipes = [
        Recipe(
            model, transform, transform_steps(config, transform) + _chain(config, "model", model)
        )
        for model in config["models"]
        for transform in config["model_transforms"].get(model, config["transforms"])
    ]
    for recipe in recipes:
        for step in recipe.steps:
            _check(step, "predict" if step is recipe.steps[-1] else "transform", recipe)
    return recipes


def augmented_recipes(config: Config) -> list[Recipe]:
    """Each of `recipes_of` with each augmentation. Those without one come first."""
    entries, plain = config["augmentation"], recipes_of(config)
    listed = _disturbances(config, "augmentation", [e for e in entries if e != NO_AUGMENTATION])
    return (plain if NO_AUGMENTATION in entries else []) + [
        recipe._replace(augmentation=Augmentation(**each, copies=config["augmented_copies"]))
        for each in listed
        for recipe in plain
    ]


def disturbances_of(config: Config) -> list[ListedDisturbance]:
    return _disturbances(config, "disturbances", config["disturbances"])


def transform_steps(config: Config, transform: str) -> list[Step]:
    """A transform's steps, with the mask at the end unless it has placed it."""
    steps = _chain(config, "transform", transform)
    if any(step["name"] == "mask" for step in steps):
        return steps
    return [*steps, step_of(config, "mask")]


def step_of(config: Config, entry: Any) -> Step:
    """One entry of a chain, with the config's defaults for that step filled in."""
    if _is_estimator(entry):
        return _step_like(entry)
    [(name, settings)] = {entry: {}}.items() if isinstance(entry, str) else entry.items()
    if name not in BUILT_IN and "." not in name:
        raise InputError(f"Config: {unknown_name('step', name, [*BUILT_IN, 'an import path'])}")
    return Step(name=name, settings=typed(config["steps"].get(name, {}) | settings))


def build(step: Step) -> Any:
    if "estimator" in step:
        return copy.deepcopy(step["estimator"])
    return _class_of(step["name"])(**step["settings"])


def grids(step: Step) -> dict[str, list[Any]]:
    """The settings to tune, with the values to try."""
    settings = step["settings"].items()
    return {k: v["grid"] for k, v in settings if isinstance(v, dict) and list(v) == ["grid"]}


def has_grid(steps: list[Step]) -> bool:
    return any(map(grids, steps))


def candidates(steps: list[Step]) -> Iterator[tuple[str, list[Step]]]:
    """Every combination of the grids: a description such as "svm.C=10", and its plain steps."""
    for choice in itertools.product(*(grid_points(grids(step)) for step in steps)):
        pairs = list(zip(steps, choice, strict=True))
        named = (f"{step['name']}.{key}={point[key]}" for step, point in pairs for key in point)
        plain: list[Step] = [step | {"settings": step["settings"] | point} for step, point in pairs]
        yield "; ".join(named), plain


def untuned(steps: list[Step]) -> list[Step]:
    """The steps with the first value of each grid."""
    return next(candidates(steps))[1]


def _chain(config: Config, kind: str, name: str) -> list[Step]:
    chains = config[f"{kind}_steps"]
    if name not in chains:
        raise InputError(f"Config {kind}s: {unknown_name(kind, name, chains)}")
    return [step_of(config, entry) for entry in chains[name]]


def _disturbances(config: Config, key: str, entries: list[Any]) -> list[ListedDisturbance]:
    listed: dict[str, ListedDisturbance] = {}
    for entry in entries:
        if isinstance(entry, str) and "." not in entry:
            if entry not in config["severities"]:
                known = [*config["severities"], "an import path"]
                raise InputError(f"Config {key}: {unknown_name('disturbance', entry, known)}")
            step, severities = Step(name=entry, settings={}), config["severities"][entry]
        else:
            step = step_of(config, entry)
            severities = _own_severities(step, config["severities"].get(step["name"]), key)
            # One of ours keeps its short name, by which a flattered recipe is recognised.
            if step["name"].startswith(_OUR_DISTURBANCES):
                step["name"] = step["name"].removeprefix(_OUR_DISTURBANCES).lower()
        if step["name"] in listed:
            raise InputError(f"Config {key}: {step['name']} is listed twice.")
        listed[step["name"]] = ListedDisturbance(step=step, severities=severities)
    return list(listed.values())


def _listed_disturbances(given: Any, key: str) -> list[Any]:
    """Each entry is tried alone, so the steps of a pipeline must not become entries."""
    listed = list(given) if isinstance(given, list | tuple) else [given]
    if any(len(_entries(entry)) != 1 for entry in listed):
        raise InputError(
            f"Config {key}: give one disturbance here, and not a list or a pipeline. To apply "
            "several together, use `field`, or write one transformer that does."
        )
    return _entries(listed)


def _own_severities(step: Step, listed: list[float] | None, key: str) -> list[float]:
    """Those that the config lists for a user's transformer, or else the one that it has."""
    place = f"Config {key}: {step['name']}"
    try:
        transformer = build(step)
    except TypeError as error:
        raise InputError(f"{place} cannot take its settings: {error}") from error
    if not hasattr(transformer, "transform"):
        raise InputError(f"{place} is not a transformer.")
    if listed and not hasattr(transformer, "severity"):
        raise InputError(f"{place} has severities, but no parameter `severity`.")
    return listed or [getattr(transformer, "severity", 1)]


def _is_estimator(entry: Any) -> bool:
    return hasattr(entry, "fit")


def _is_regressor(estimator: Any) -> bool:
    """A step need not derive from scikit-learn's classes, and then has no tags."""
    has_tags = hasattr(estimator, "__sklearn_tags__")
    return has_tags and estimator.__sklearn_tags__().estimator_type == "regressor"


def _entries(chain: Any) -> list[Any]:
    """A chain's steps, with those of any `Pipeline` or `Chain` in its place."""
    if isinstance(chain, type):
        raise InputError(f"A step is an object, not a class: write {chain.__name__}().")
    if hasattr(chain, "named_steps"):
        chain = [step for _, step in chain.steps if _is_estimator(step)]
    elif _is_estimator(chain) and _path_of(type(chain)) == "polymerid.preprocessing.Chain":
        chain = chain.steps
    if isinstance(chain, list | tuple):
        return [entry for part in chain for entry in _entries(part)]
    return [chain]


def _step_like(estimator: Any) -> Step:
    path, defaults = _path_of(type(estimator)), inspect.signature(type(estimator)).parameters
    settings = {
        key: getattr(estimator, key)
        for key, parameter in defaults.items()
        if getattr(estimator, key, parameter.default) is not parameter.default
    }
    for name, home in BUILT_IN.items():
        if home == path:  # The recipe gives it the axis.
            settings.pop("wavenumbers", None)
            return Step(name=name, settings=settings)
    return Step(name=path, settings=settings, estimator=estimator)


def _path_of(kind: type) -> str:
    """The shortest import path of a class: sklearn.svm.SVC, not sklearn.svm._classes.SVC."""
    homes = itertools.accumulate(kind.__module__.split("."), "{}.{}".format)
    exporting = (home for home in homes if getattr(sys.modules.get(home), kind.__name__, 0) is kind)
    return f"{next(exporting, kind.__module__)}.{kind.__name__}"


def _class_of(name: str) -> Any:
    module, _, attribute = BUILT_IN.get(name, name).rpartition(".")
    package = module.partition(".")[0]
    try:
        if package not in sys.modules and not importlib.util.find_spec(package):
            sys.path.append(str(Path.cwd()))
        found = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, SyntaxError, ValueError) as error:
        raise InputError(f"The step {name} cannot be imported: {error}") from error
    # A model file chooses the arguments, so not even an allowed name may be just any function.
    if not (isinstance(found, type) and hasattr(found, "fit")):
        raise InputError(f"The step {name} is not a class with a `fit` method.")
    return found


def _check(step: Step, method: str, recipe: Recipe) -> None:
    place = f"Config: {step['name']}, in {recipe.model} on {recipe.transform},"
    if step["name"] in BUILT_IN:
        fits = step["name"] in (CLASSIFIERS if method == "predict" else TRANSFORMERS)
    else:
        try:
            estimator = build(*untuned([step]))
        except (TypeError, StopIteration) as error:
            raise InputError(f"{place} cannot take its settings: {error}") from error
        fits = hasattr(estimator, method) and not (method == "predict" and _is_regressor(estimator))
    if not fits:
        role = "classifier" if method == "predict" else "transformer"
        raise InputError(f"{place} is not a {role}. A classifier comes last, and only there.")
