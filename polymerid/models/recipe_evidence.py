"""A fitted recipe on spectra from another instrument: its scores, and what bears them out."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from polymerid.evaluation.seeds import generator
from polymerid.evaluation.splits import Split
from polymerid.models.calibration import Evidence
from polymerid.models.fitting import RecipePipeline, fit
from polymerid.models.network.features import BandFeatures
from polymerid.models.references import LARGEST_VALUE, Batch, ReferenceSearch
from polymerid.models.training_set import Training
from polymerid.peaks import peak_heights


class FittedRecipe:
    """`training` is the references of `search` on the axis that `pipeline` reads.

    `fitted_on` is `training`, with any disturbed copies.
    """

    def __init__(
        self,
        search: ReferenceSearch,
        training: Training,
        pipeline: RecipePipeline,
        fitted_on: Training,
    ) -> None:
        self.search, self.training, self.pipeline = search, training, pipeline
        self.fitted_on = fitted_on
        self._features = BandFeatures(search.technique)

    def evidence(self, batch: Batch) -> Evidence:
        rows = np.arange(len(batch.values))
        correlation, measured = batch.correlation[rows], np.abs(batch.values) < LARGEST_VALUE
        nearest = self.training.values[batch.nearest[rows, correlation.argmax(axis=1)]]
        scores = self.pipeline.class_scores(_aligned(batch.values, measured, nearest))
        named = self.search.references.absorbance[batch.nearest[rows, scores.argmax(axis=1)]]
        # Weak bands count like strong ones here, which tells a silicate from cellulose. r cannot.
        pair = batch.spectra.absorbance[rows], np.nan_to_num(named)
        slopes = np.array(
            [self._features.slopes(side, batch.spectra.measured[rows]) for side in pair]
        )
        lengths = np.linalg.norm(slopes, axis=2).prod(axis=0)
        cosines = slopes.prod(axis=0).sum(axis=1) / (lengths + 1e-9)
        return Evidence(scores, correlation, cosines, 1 - measured.mean(axis=1))

    def held_out(self, split: Split, seed: int) -> Iterator[tuple[np.ndarray, ...]]:
        """The arguments of `Calibration.fit`, for a fold's spectra and two degraded versions."""
        search = ReferenceSearch(self.search.references[split.train], self.search.technique)
        training = self.training.rows(split.train)
        training = training._replace(codes=search.codes, class_names=search.classes)
        copies = self.fitted_on.values.reshape(-1, *self.training.values.shape)[1:, split.train]
        fitted_on = training.with_copies(copies.reshape(-1, copies.shape[2]))
        pipeline = fit(self.pipeline.recipe_steps, fitted_on, seed)
        of_fold = FittedRecipe(search, training, pipeline, fitted_on)

        values = self.training.values[split.test]
        rng = generator(seed, "calibration", split.fold)
        values = np.vstack([values, _narrowed(values, rng), _with_drift_and_noise(values, rng)])
        truth = np.tile(self.search.classes[self.search.codes[split.test]], 3)
        is_untouched = np.arange(len(values)) < len(split.test)
        for batch in search.batches(np.asarray(training.wavenumbers), values):
            evidence = of_fold.evidence(batch)
            is_right = search.classes[evidence.scores.argmax(axis=1)] == truth[batch.rows]
            yield evidence.inputs(), is_right, is_untouched[batch.rows]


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


def _narrowed(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Without up to a quarter of the axis at its low end; half also lose much of its high end."""
    place = np.linspace(0, 1, values.shape[1])
    low, high, both = rng.random((3, len(values), 1))
    return np.where((place >= low / 4) & (place <= 1 - 0.6 * high * (both < 0.5)), values, np.nan)


def _with_drift_and_noise(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With a curved baseline of up to the peak height, and noise of up to a twentieth of it."""
    shapes = np.polynomial.legendre.legvander(np.linspace(-1, 1, values.shape[1]), 4).T
    drift, noise = rng.random((2, len(values), 1)) ** 2 * peak_heights(values)[:, None]
    baseline = rng.uniform(-0.25, 0.25, (len(values), len(shapes))) @ shapes
    return values + drift * baseline + noise * rng.normal(0, 0.05, values.shape)
