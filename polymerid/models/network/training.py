"""Train the network on a library's distortions."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterator
from itertools import cycle

import numpy as np

from polymerid.models.network.features import BandFeatures
from polymerid.models.network.perceptron import Network, train_network
from polymerid.models.references import ReferenceSearch
from polymerid.techniques.simulation.randomness import Sampler
from polymerid.techniques.technique import Drawn, Examples, NoClass
from polymerid.threads import in_order

_HIDDEN = (256, 128)
_BATCH = 256
_STEPS = 5400  # For 23 classes.
_POOL_BATCHES = 64
_REUSE = 5
# Noise on every feature makes the network rely on many bands, not on one detail.
_NOISE = 0.8

_SECONDS_BETWEEN_NOTES = 10

_log = logging.getLogger(__name__)
Batches = Iterator[tuple[np.ndarray, np.ndarray]]


def fit_network(
    search: ReferenceSearch, features: BandFeatures, seed: int | None, effort: float
) -> Network:
    """A network with an output for each class, and then one for each `NoClass`."""
    technique, n_classes = search.technique, len(search.classes)
    rand = Sampler(np.random.default_rng(seed), technique.grid)
    examples = technique.examples(search.references, rand, features.slopes)
    steps = max(20, round(_STEPS * effort * np.clip((n_classes / 23) ** 0.5, 0.4, 2)))
    batches = _batches(examples, features, rand, pool=min(_POOL_BATCHES, steps // _REUSE))
    sizes = len(features), *_HIDDEN, n_classes + len(NoClass)
    return train_network(sizes, _with_progress(batches, steps), steps, rand.rng)


def _batches(examples: Examples, band_features: BandFeatures, rand: Sampler, pool: int) -> Batches:
    """Random batches from a slowly renewed pool: an example costs more to make than to use.

    Another thread makes the examples. It alone draws random numbers, so their order is fixed.
    """
    features = np.empty((pool * _BATCH, len(band_features)), np.float32)
    labels = np.empty(len(features), int)

    def renew(place: int, spectra: np.ndarray, measured: np.ndarray, classes: np.ndarray) -> None:
        rows = slice(place * _BATCH, (place + 1) * _BATCH)
        features[rows], labels[rows] = band_features(spectra, measured), classes

    for place, drawn in enumerate(in_order(examples.draw, [_BATCH] * pool, threads=1)):
        renew(place, *drawn)
    noise = _NOISE * rand.rng.standard_normal(2**18, np.float32)
    noises = np.lib.stride_tricks.sliding_window_view(noise, len(band_features))

    def draw_round(place: int) -> tuple[list[list[np.ndarray]], int, Drawn]:
        choices = len(features), len(noises)
        picks = [[rand.rng.integers(n, size=_BATCH) for n in choices] for _ in range(_REUSE)]
        return picks, place, examples.draw(_BATCH)

    for picks, place, drawn in in_order(draw_round, cycle(range(pool)), threads=1, waiting=4):
        for rows, noise_rows in picks:
            yield features[rows] + noises[noise_rows], labels[rows]
        renew(place, *drawn)


def _with_progress(batches: Batches, steps: int) -> Batches:
    noted = time.monotonic()
    for step, batch in enumerate(batches):
        if time.monotonic() - noted >= _SECONDS_BETWEEN_NOTES:
            _log.info("Training: %d%% done", 100 * step // steps)
            noted = time.monotonic()
        yield batch
