"""The model that a user asks for: a file, or a built-in one that is trained once and cached."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from numbers import Real
from pathlib import Path

from polymerid.datasets.names import DEFAULT, MODELS, SIMULATED, BuiltIn, resolve
from polymerid.errors import InputError
from polymerid.identification.built_in import built_in_model
from polymerid.identification.methods import DEFAULT_METHOD, METHODS
from polymerid.identification.model import Model, read_model
from polymerid.models.library_search import CorrelationClassifier

ModelSource = Model | str | Path | None


def load_model(
    model: ModelSource = None,
    method: str | None = None,
    *,
    allow_steps: Collection[str] = (),
    threshold: float | None = None,
) -> Model:
    """Open a model file, or the built-in model "default" (also for None) or "simulated".

    `method="correlation"` searches the same references by plain correlation instead. `allow_steps`
    are the import paths of steps that the model may use. Their code is then run. `threshold` is
    the least confidence at which a spectrum is named, in place of the model's own.
    """
    if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise InputError(f"The threshold must be a number from 0 to 1, not {threshold!r}.")
    loaded = _open(model, method, allow_steps)
    return loaded if threshold is None else replace(loaded, chosen_threshold=float(threshold))


def _open(model: ModelSource, method: str | None, allow_steps: Collection[str]) -> Model:
    if not isinstance(model, Model):
        source = resolve(DEFAULT if model is None else model, MODELS, Path.is_file)
        if isinstance(source, BuiltIn):
            if method not in (None, *METHODS):
                raise InputError(
                    f"A built-in model has no method {method!r}, only {' and '.join(METHODS)}. "
                    "For another method, train a model with `polymerid train --method`."
                )
            return built_in_model(source, method or DEFAULT_METHOD)
        if not source.is_file():
            raise InputError(
                f"There is no model file {model}. The built-in models are {DEFAULT} and "
                f"{SIMULATED}; `polymerid train` makes others."
            )
        model = read_model(source, [allow_steps] if isinstance(allow_steps, str) else allow_steps)
    if method in (None, model.classifier.method):
        return model
    if method != "correlation":
        raise InputError(f"The model {model.name} was not trained for the method {method}.")
    classifier = CorrelationClassifier.in_place_of(model.classifier)
    return replace(
        model, classifier=classifier, settings={**model.settings, "method": method}, quality={}
    )
