"""Any recipe of the study at the bench, with its scores turned into a confidence."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from polymerid.errors import InputError
from polymerid.evaluation.duplicates import library_copies
from polymerid.evaluation.splits import grouped_folds, merge_groups
from polymerid.models import stored_steps
from polymerid.models.base import ReferenceClassifier
from polymerid.models.calibration import Calibration
from polymerid.models.disturbing import augmented
from polymerid.models.fitting import fit, step_errors, tuned
from polymerid.models.recipe_evidence import FittedRecipe
from polymerid.models.recipes import Augmentation, Recipe, has_grid, untuned
from polymerid.models.references import Batch
from polymerid.models.stored import Arrays, Settings, checked_array
from polymerid.models.training_set import Training
from polymerid.spectra import Spectra

_TUNING_FOLDS = 3
_CALIBRATION_FOLDS = 5
_LEAST_RANGE = 240  # cm-1, about what a correlation needs.

_log = logging.getLogger(__name__)


@dataclass(eq=False, repr=False, kw_only=True)
class CalibratedClassifier(ReferenceClassifier):
    """Tunes, fits and calibrates `recipe`, on the range that all of the library covers."""

    recipe: Recipe
    random_state: int = 0

    kind = "calibrated"

    @property
    def method(self) -> str:
        # At the bench, "correlation" is the plain library search.
        return "nearest" if self.recipe.model == "correlation" else self.recipe.model

    @property
    def description(self) -> str:
        steps = ", ".join(step["name"] for step in self.recipe.steps)
        trained = ""
        if augmentation := self.recipe.augmentation:
            trained = (
                f" It was also trained on {augmentation['copies']} copies of each reference, with "
                f"the simulated disturbance {augmentation['step']['name']}."
            )
        return (
            "Each spectrum was brought to the scale of its best correlated reference, and "
            f"classified by the model {self.method} on the transform {self.recipe.transform} "
            f"(steps: {steps}).{trained}"
        )

    @property
    def score_name(self) -> str:
        return "confidence" if len(self.calibration_.weights) else "correlation r"

    @property
    def own_axis(self) -> np.ndarray | None:
        return self.fitted_.training.wavenumbers

    def confidence_rules(self) -> Iterator[str]:
        r, cosine = self.calibration_.least_likeness
        yield (
            f"The score was held under {self.threshold:g} if the match score was under {r:.2f}, or "
            f"the cosine between the band shapes of spectrum and reference under {cosine:.2f}."
        )

    def fit_library(self, library: Spectra) -> Self:
        shared = np.isfinite(library.absorbance).all(axis=0)
        if not shared.any():
            raise InputError("No wavenumber was measured in every spectrum of the library.")
        axis, values = library.wavenumbers[shared], library.absorbance[:, shared]
        super().fit_library(replace(library, wavenumbers=axis, absorbance=values))
        self.wavenumbers_ = library.wavenumbers
        return self

    def _learn(self, library: Spectra) -> None:
        search, grid, seed = self.search_, self.technique.grid, self.random_state
        if search.coverage.sum() * grid.step < _LEAST_RANGE:
            raise InputError(
                f"The library's spectra must share {_LEAST_RANGE} cm-1 between {grid.start:g} and "
                f"{grid.stop:g} cm-1."
            )
        axis, values = library.wavenumbers, library.absorbance.astype(float)
        groups = merge_groups(library_copies(axis, values), library.groups)
        training = Training(axis, values, search.codes, groups, search.classes)
        try:
            splits = grouped_folds(search.codes, groups, _CALIBRATION_FOLDS, seed)
        except InputError:
            _log.warning("No class has two independent samples, so the confidence is just r.")
            splits = []
        with step_errors(self.recipe.name):
            fitted_on = augmented(training, self.recipe.augmentation, seed)
            steps = untuned(self.recipe.steps)
            if splits and has_grid(self.recipe.steps):
                steps = tuned(self.recipe.steps, fitted_on, _TUNING_FOLDS, seed)[0]
            self.fitted_ = FittedRecipe(search, training, fit(steps, fitted_on, seed), fitted_on)
            self.calibration_ = Calibration()
            if splits:
                parts = [part for split in splits for part in self.fitted_.held_out(split, seed)]
                self.calibration_ = Calibration.fit(*map(np.concatenate, zip(*parts, strict=True)))

    def confidence(self, batch: Batch) -> np.ndarray:
        return self.calibration_.probabilities(self.fitted_.evidence(batch), self.threshold)

    def settings(self) -> Settings:
        """The recipe has its grids decided."""
        steps = stored_steps.as_settings(self.fitted_.pipeline.recipe_steps)
        recipe = self.recipe._replace(steps=steps)._asdict()
        if augmentation := self.recipe.augmentation:
            [step] = stored_steps.as_settings([augmentation["step"]])
            recipe["augmentation"] = augmentation | {"step": step}
        return super().settings() | {"recipe": recipe, "seed": self.random_state}

    @classmethod
    def _parameters(cls, settings: Settings) -> dict[str, Any]:
        model, transform, steps, copies = (settings["recipe"][key] for key in Recipe._fields)
        recipe = Recipe(str(model), str(transform), stored_steps.from_settings(steps))
        if copies:  # Only a record: opening a model never runs its disturbance.
            [step] = stored_steps.from_settings([copies["step"]])
            severities, count = list(map(float, copies["severities"])), int(copies["copies"])
            augmentation = Augmentation(step=step, severities=severities, copies=count)
            recipe = recipe._replace(augmentation=augmentation)
        return super()._parameters(settings) | {
            "recipe": recipe,
            "random_state": int(settings["seed"]),
        }

    def to_arrays(self) -> dict[str, np.ndarray]:
        training, fitted_on = self.fitted_.training, self.fitted_.fitted_on
        if not stored_steps.is_fitted_on_opening(self.recipe.steps):
            fitted_on = training
        return {
            **super().to_arrays(),
            "library_wavenumbers": np.asarray(training.wavenumbers),
            "library_absorbance": training.values,
            "library_groups": training.groups,
            "library_copies": fitted_on.values[len(training.values) :].astype(np.float32),
            **{name: np.asarray(value) for name, value in self.calibration_._asdict().items()},
            **stored_steps.store(self.fitted_.pipeline, fitted_on, self.random_state),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, allow_steps: Collection[str] = ()) -> Self:
        classifier = super().from_arrays(arrays)
        search, steps = classifier.search_, classifier.recipe.steps
        stored_steps.require_allowed(steps, allow_steps)
        axis = checked_array(arrays, "library_wavenumbers", "f", (None,))
        values = checked_array(arrays, "library_absorbance", "f", (len(search.codes), len(axis)))
        groups = checked_array(arrays, "library_groups", "i", (len(values),))
        training = Training(axis, values, search.codes, groups, search.classes)
        fitted_on = training.with_copies(
            checked_array(arrays, "library_copies", "f", (None, len(axis)))
        )
        pipeline = stored_steps.restore(steps, arrays, fitted_on, classifier.random_state)
        classifier.fitted_ = FittedRecipe(search, training, pipeline, fitted_on)
        classifier.calibration_ = Calibration(
            checked_array(arrays, "weights", "f", (None,)),
            float(checked_array(arrays, "intercept", "f")),
            float(checked_array(arrays, "usual_margin", "f")),
            checked_array(arrays, "least_likeness", "f", (2,)),
        )
        try:
            trial = classifier.confidence(next(search.batches(axis, values[:1])))
        except AttributeError as error:
            raise InputError(f"an array is missing: {error}") from error
        if not np.isfinite(trial).all():
            raise InputError("the recipe's arrays are damaged")
        return classifier
