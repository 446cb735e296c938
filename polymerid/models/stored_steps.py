"""A fitted recipe as plain arrays, which need no library's internals to be read.

A built-in step's arrays are its attributes, so renaming one changes the model file's format. Only
a pickle could store a step that is named by its import path, so opening the model fits it again.
"""

from __future__ import annotations

import json
import math
from collections.abc import Collection
from typing import Any

import numpy as np

from polymerid.errors import InputError
from polymerid.models.fitting import RecipePipeline, fit, step_errors
from polymerid.models.forest_conversion import as_own_forest
from polymerid.models.recipes import BUILT_IN, Step, build
from polymerid.models.robust_views import Views
from polymerid.models.stored import Arrays
from polymerid.models.training_set import Training
from polymerid.preprocessing import Chain
from polymerid.storage.archives import RefusalError
from polymerid.threads import one_blas_thread

_PROBES = 16


def as_settings(steps: list[Step]) -> list[Step]:
    """The steps as they come back from JSON."""
    named = [Step(name=step["name"], settings=step["settings"]) for step in steps]
    try:
        return json.loads(json.dumps(named, default=_plain))
    except TypeError as error:
        raise InputError(f"The model cannot be saved: {error}") from error


def from_settings(listed: list[Any]) -> list[Step]:
    return [Step(name=str(step["name"]), settings=dict(step["settings"])) for step in listed]


def require_allowed(steps: list[Step], allowed: Collection[str]) -> None:
    """Refuse the steps that are named by import path, unless those names are `allowed`."""
    refused = [name for name in _imported(steps) if name not in allowed]
    if not all(part.isidentifier() for name in refused for part in name.split(".")):
        raise InputError("a step's name is not an import path")
    if refused:
        options = " ".join(f"--allow-step {name}" for name in refused)
        raise RefusalError(
            "needs code beyond polymerid's built-in steps. If you trust the file and that "
            f"code, add {options}. In Python and in the workflow, it is allow_steps={refused}."
        )


def is_fitted_on_opening(steps: list[Step]) -> bool:
    """Whether `restore` needs the very spectra that the steps were fitted on."""
    return bool(_imported(steps)) or steps[-1]["name"] == "nearest"


def store(pipeline: RecipePipeline, training: Training, seed: int) -> dict[str, np.ndarray]:
    steps = pipeline.recipe_steps
    if _imported(steps):
        scores = pipeline.class_scores(_probes(training))
        _fitted_again(as_settings(steps), training, seed, scores)  # It must work on opening.
        return {"probe_scores": scores}
    estimators = zip(steps, [*pipeline.chain_.steps_, pipeline.classifier_], strict=True)
    return {
        f"step{place}.{name}": array
        for place, (step, estimator) in enumerate(estimators)
        for name, array in sorted(_arrays_of(step["name"], estimator).items())
    }


def restore(steps: list[Step], arrays: Arrays, training: Training, seed: int) -> RecipePipeline:
    if _imported(steps):
        try:
            return _fitted_again(steps, training, seed, arrays["probe_scores"])
        except InputError as error:
            raise RefusalError(f"cannot be used here. {error}") from error
    pipeline = RecipePipeline(steps)
    pipeline.chain_, pipeline.classes_ = Chain(), np.unique(training.codes)
    *pipeline.chain_.steps_, pipeline.classifier_ = (
        _restored(step, _under(f"step{place}.", arrays)) for place, step in enumerate(steps)
    )
    if steps[-1]["name"] == "nearest":  # All that it learns is the library.
        pipeline.classifier_.fit(pipeline.chain_.transform(training.values), training.codes)
    return pipeline


def _arrays_of(name: str, estimator: Any) -> dict[str, np.ndarray]:
    if name == "nearest":
        return {}
    if name == "sklearn_forest" and not hasattr(estimator, "forest_"):  # Unless it was restored.
        estimator = as_own_forest(estimator)
    if hasattr(estimator, "to_arrays"):
        return estimator.to_arrays()
    state = {key: value for key, value in vars(estimator).items() if key.endswith("_")}
    if name == "robust":
        state |= {f"views.{key}": value for key, value in vars(state.pop("views_")).items()}
    return {key: np.asarray(value) for key, value in state.items() if value is not None}


def _restored(step: Step, arrays: Arrays) -> Any:
    name = step["name"]
    estimator = build(Step(name="forest", settings={}) if name == "sklearn_forest" else step)
    if hasattr(estimator, "from_arrays"):
        return estimator.from_arrays(arrays)
    state = {key: array if array.ndim else array.item() for key, array in arrays.items()}
    vars(estimator).update({"wavenumbers_out_": None} | state)
    if name == "robust":
        estimator.views_ = Views()
        vars(estimator.views_).update(_under("views.", state))
    return estimator


def _under(prefix: str, named: Arrays) -> dict[str, Any]:
    return {key.removeprefix(prefix): named[key] for key in named if key.startswith(prefix)}


def _imported(steps: list[Step]) -> list[str]:
    return list(dict.fromkeys(step["name"] for step in steps if step["name"] not in BUILT_IN))


def _probes(training: Training) -> np.ndarray:
    """Blends of references: on these, two fits differ even if both name the library alike."""
    chosen = training.values[:: math.ceil(len(training.values) / _PROBES)]
    return 0.6 * chosen + 0.4 * chosen[::-1]


@one_blas_thread()
def _fitted_again(
    steps: list[Step], training: Training, seed: int, scores: np.ndarray
) -> RecipePipeline:
    names = ", ".join(_imported(steps))
    with step_errors(f"A saved model fits {names} again from its settings, which fails"):
        pipeline = fit(steps, training, seed)
        again = pipeline.class_scores(_probes(training))
        is_same = np.allclose(again, scores, atol=0.01 * np.ptp(scores))
    if not is_same:
        raise InputError(
            f"A saved model fits {names} again, and that gives other answers than in training. "
            "Its code has changed, or it has randomness that `random_state` does not set."
        )
    return pipeline


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"a setting must be numbers, text or lists, not {value!r}.")
