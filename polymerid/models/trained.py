"""A recipe of the study as a method of identification, on the axis of its library."""

from __future__ import annotations

import json
import logging
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from polymerid.errors import InputError
from polymerid.evaluation.duplicates import library_copies
from polymerid.evaluation.seeds import generator
from polymerid.evaluation.splits import Split, grouped_folds, merge_groups
from polymerid.models.calibration import THRESHOLD, Calibration, Evidence
from polymerid.models.fitting import Fitted, fit, step_errors, tuned
from polymerid.models.grid import STEP
from polymerid.models.interface import Arrays, checked_array
from polymerid.models.network.features import SHARP, band_features
from polymerid.models.recipes import BUILT_IN, Recipe, Step, has_grid, untuned
from polymerid.models.references import Batch, ReferenceSearch, as_references
from polymerid.models.stored_steps import restore, store
from polymerid.models.training_set import Training
from polymerid.peaks import peak_heights
from polymerid.spectra import Spectra
from polymerid.storage.archives import RefusalError
from polymerid.threads import one_blas_thread

_TUNING_FOLDS = 3
_CALIBRATION_FOLDS = 5
_LEAST_RANGE = 240  # cm-1, about what a correlation needs.
_LARGEST_VALUE = 1e12
_PROBES = 16

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class RecipeClassifier:
    """`recipe` has its grids decided. `training` is `references` on the library's own axis."""

    recipe: Recipe
    references: Spectra
    training: Training
    seed: int
    fitted: Fitted
    calibration: Calibration = field(default_factory=Calibration)
    threshold: float = THRESHOLD

    def __post_init__(self) -> None:
        self.axis = np.asarray(self.training.wavenumbers)
        # At the bench, "correlation" is the plain library search.
        self.method = "nearest" if self.recipe.model == "correlation" else self.recipe.model
        steps = ", ".join(step["name"] for step in self.recipe.steps)
        self.description = (
            "Each spectrum was brought to the scale of its best correlated reference, and "
            f"classified by the model {self.method} on the transform {self.recipe.transform} "
            f"(steps: {steps})."
        )

    @classmethod
    @one_blas_thread()
    def fit(cls, library: Spectra, recipe: Recipe, seed: int) -> tuple[ReferenceSearch, Self]:
        """Tune, fit and calibrate, on the range that every spectrum of the library covers."""
        library = _shared_range(library)
        search = ReferenceSearch(as_references(library))
        if search.coverage.sum() * STEP < _LEAST_RANGE:
            raise InputError(
                f"The library's spectra must share {_LEAST_RANGE} cm-1 between 600 and 3700 cm-1."
            )
        axis, values = library.wavenumbers, library.absorbance.astype(float)
        groups = merge_groups(library_copies(axis, values), library.groups)
        training = Training(axis, values, search.codes, groups, search.classes)
        try:
            splits = grouped_folds(search.codes, groups, _CALIBRATION_FOLDS, seed)
        except InputError:
            _log.warning("No class has two independent samples, so the confidence is just r.")
            splits = []
        with step_errors(f"{recipe.model} on {recipe.transform}"):
            steps = untuned(recipe.steps)
            if splits and has_grid(recipe.steps):
                steps = tuned(recipe.steps, training, _TUNING_FOLDS, seed)[0]
            fitted = fit(steps, training, seed)
            made = cls(recipe._replace(steps=steps), search.references, training, seed, fitted)
            if splits:
                held_out = (part for split in splits for part in made._held_out(search, split))
                made.calibration = Calibration.fit(
                    *map(np.concatenate, zip(*held_out, strict=True))
                )
        return search, made

    def probabilities(self, batch: Batch) -> np.ndarray:
        return self.calibration.probabilities(self._evidence(batch))

    def _evidence(self, batch: Batch) -> Evidence:
        rows = np.arange(len(batch.values))
        correlation, measured = batch.correlation[rows], np.abs(batch.values) < _LARGEST_VALUE
        nearest = self.training.values[batch.nearest[rows, correlation.argmax(axis=1)]]
        scores = self.fitted.scores(_aligned(batch.values, measured, nearest))
        named = self.references.absorbance[batch.nearest[rows, scores.argmax(axis=1)]]
        shapes = _band_cosines(batch.absorbance[rows], np.nan_to_num(named), batch.measured[rows])
        return Evidence(scores, correlation, shapes, 1 - measured.mean(axis=1))

    def _held_out(self, search: ReferenceSearch, split: Split) -> Iterator[tuple[np.ndarray, ...]]:
        """The arguments of `Calibration.fit`, for a fold's spectra and two degraded versions."""
        seen = ReferenceSearch(search.references[split.train])
        training = self.training.rows(split.train)
        training = training._replace(codes=seen.codes, class_names=seen.classes)
        fitted = fit(self.recipe.steps, training, self.seed)
        of_fold = replace(self, references=seen.references, training=training, fitted=fitted)
        values, truth = self.training.values[split.test], search.classes[search.codes[split.test]]
        rng = generator(self.seed, "calibration", split.fold)
        values = np.vstack([values, _narrowed(values, rng), _with_drift_and_noise(values, rng)])
        untouched, truth = np.arange(len(values)) < len(truth), np.tile(truth, 3)
        for batch in seen.batches(self.axis, values):
            evidence = of_fold._evidence(batch)
            right = seen.classes[evidence.scores.argmax(axis=1)] == truth[batch.rows]
            yield evidence.inputs(), right, untouched[batch.rows]

    def to_arrays(self) -> dict[str, np.ndarray]:
        steps = [Step(name=step["name"], settings=step["settings"]) for step in self.recipe.steps]
        try:
            recipe = json.dumps(self.recipe._replace(steps=steps), default=_plain)
        except TypeError as error:
            raise InputError(f"The model cannot be saved: {error}") from error
        arrays = {
            "recipe": np.array(recipe),
            "seed": np.array(self.seed),
            "library_wavenumbers": self.axis,
            "library_absorbance": self.training.values,
            "library_groups": self.training.groups,
            **{name: np.asarray(value) for name, value in self.calibration._asdict().items()},
        }
        if not _imported(steps):
            return arrays | store(steps, self.fitted)
        # Only a pickle could store such a step, so opening the model fits it again. Try that now.
        arrays["probe_scores"] = self.fitted.scores(_probes(self.training))
        _fitted_again(json.loads(recipe)[-1], self.training, self.seed, arrays["probe_scores"])
        return arrays

    @classmethod
    def from_arrays(
        cls,
        arrays: Arrays,
        search: ReferenceSearch,
        threshold: float,
        allowed: Collection[str] = (),
    ) -> Self:
        """Steps that are named by import path are refused unless those names are `allowed`."""
        model, transform, listed = json.loads(str(checked_array(arrays, "recipe", "U")))
        steps = [Step(name=str(step["name"]), settings=dict(step["settings"])) for step in listed]
        if refused := [name for name in _imported(steps) if name not in allowed]:
            if not all(part.isidentifier() for name in refused for part in name.split(".")):
                raise InputError("a step's name is not an import path")
            options = " ".join(f"--allow-step {name}" for name in refused)
            raise RefusalError(
                "needs code beyond polymerid's built-in steps. If you trust the file and that "
                f"code, add {options}. In Python and in the workflow, it is allow_steps={refused}."
            )
        axis = checked_array(arrays, "library_wavenumbers", "f", (None,))
        values = checked_array(arrays, "library_absorbance", "f", (len(search.codes), len(axis)))
        groups = checked_array(arrays, "library_groups", "i", (len(values),))
        training = Training(axis, values, search.codes, groups, search.classes)
        seed = int(checked_array(arrays, "seed", "i"))
        if _imported(steps):
            try:
                fitted = _fitted_again(steps, training, seed, arrays["probe_scores"])
            except InputError as error:
                raise RefusalError(f"cannot be used here. {error}") from error
        else:
            fitted = restore(steps, arrays, training)
        calibration = Calibration(
            checked_array(arrays, "weights", "f", (None,)),
            float(checked_array(arrays, "intercept", "f")),
            float(checked_array(arrays, "usual_margin", "f")),
            checked_array(arrays, "least_likeness", "f", (2,)),
        )
        recipe = Recipe(str(model), str(transform), steps)
        made = cls(recipe, search.references, training, seed, fitted, calibration, threshold)
        try:
            whole = np.isfinite(made.probabilities(next(search.batches(axis, values[:1])))).all()
        except AttributeError as error:
            raise InputError(f"an array is missing: {error}") from error
        if not whole:
            raise InputError("the recipe's arrays are damaged")
        return made


def _shared_range(library: Spectra) -> Spectra:
    shared = np.isfinite(library.absorbance).all(axis=0)
    if not shared.any():
        raise InputError("No wavenumber was measured in every spectrum of the library.")
    values = library.absorbance[:, shared]
    return replace(library, wavenumbers=library.wavenumbers[shared], absorbance=values)


def _aligned(values: np.ndarray, measured: np.ndarray, references: np.ndarray) -> np.ndarray:
    """Each spectrum at its reference's mean and SD, and with that one's bands where it has none.

    Absolute absorbance depends on contact and thickness, but many recipes learn it.
    """
    weights = measured / measured.sum(axis=1, keepdims=True).clip(1)

    def moments(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean = np.einsum("ij,ij->i", weights, rows)[:, None]
        return mean, np.sqrt(np.einsum("ij,ij->i", weights, (rows - mean) ** 2))[:, None]

    values = np.where(measured, values, 0).astype(float)
    (mean, sd), (wanted_mean, wanted_sd) = moments(values), moments(references)
    values = (values - mean) * (wanted_sd / np.where(sd > 0, sd, np.inf)) + wanted_mean
    for row in np.flatnonzero(measured.any(axis=1) & ~measured.all(axis=1)):
        # The difference is carried across each gap, so that no step appears at its edges.
        seen, unseen = np.flatnonzero(measured[row]), np.flatnonzero(~measured[row])
        difference = np.interp(unseen, seen, (values[row] - references[row])[seen])
        values[row, unseen] = references[row, unseen] + difference
    return values


def _band_cosines(first: np.ndarray, second: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Weak bands count like strong ones here, which tells a silicate from cellulose. r cannot."""
    pair = np.array([band_features(rows, measured)[:, : len(SHARP)] for rows in (first, second)])
    return pair.prod(axis=0).sum(axis=1) / (np.linalg.norm(pair, axis=2).prod(axis=0) + 1e-9)


def _narrowed(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Without up to a quarter of the axis at its low end; half also lose much of its high end."""
    place, (low, high, both) = np.linspace(0, 1, values.shape[1]), rng.random((3, len(values), 1))
    return np.where((place >= low / 4) & (place <= 1 - 0.6 * high * (both < 0.5)), values, np.nan)


def _with_drift_and_noise(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With a curved baseline of up to the peak height, and noise of up to a twentieth of it."""
    shapes = np.polynomial.legendre.legvander(np.linspace(-1, 1, values.shape[1]), 4).T
    drift, noise = rng.random((2, len(values), 1)) ** 2 * peak_heights(values)[:, None]
    baseline = rng.uniform(-0.25, 0.25, (len(values), len(shapes))) @ shapes
    return values + drift * baseline + noise * rng.normal(0, 0.05, values.shape)


def _imported(steps: list[Step]) -> list[str]:
    return list(dict.fromkeys(step["name"] for step in steps if step["name"] not in BUILT_IN))


def _probes(training: Training) -> np.ndarray:
    """Blends of references: on these, two fits differ even if both name the library alike."""
    chosen = training.values[:: -(-len(training.values) // _PROBES)]
    return 0.6 * chosen + 0.4 * chosen[::-1]


@one_blas_thread()
def _fitted_again(steps: list[Step], training: Training, seed: int, scores: np.ndarray) -> Fitted:
    names = ", ".join(_imported(steps))
    with step_errors(f"A saved model fits {names} again from its settings, which fails"):
        fitted = fit(steps, training, seed)
        same = np.allclose(fitted.scores(_probes(training)), scores, atol=0.01 * np.ptp(scores))
    if not same:
        raise InputError(
            f"A saved model fits {names} again, and that gives other answers than in training. "
            "Its code has changed, or it has randomness that `random_state` does not set."
        )
    return fitted


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"a setting must be numbers, text or lists, not {value!r}.")
