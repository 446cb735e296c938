"""Names each piece against what it lies on: the filter, and any other matter around it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from polymerid.classes import NATURAL, UNKNOWN
from polymerid.maps.background import Background, match
from polymerid.maps.features import directions, products, slopes
from polymerid.maps.pieces import Pieces
from polymerid.models.base import ReferenceClassifier
from polymerid.threads import in_order

_OPAQUE = 8  # Where the noise is this many times the usual, the filter lets no light through.
_THICKEST_FILTER = 1.5  # Times the filter beside a piece. Any more is a particle of its polymer.
_PULL = 0.25  # Towards subtracting a background just as it is seen beside the piece.
_LEAST_GROUND = 0.15  # The share of a piece's surroundings that other matter must cover.
_PIECES_AT_ONCE = 1000
SURE = 0.9
SIG = 3
OPQ=0.7


class Names(NamedTuple):
    """The model's answer for each piece."""

    best_match: np.ndarray
    confidence: np.ndarray
    is_named: np.ndarray

    @property
    def is_plastic(self) -> np.ndarray:
        return self.is_named & ~np.isin(self.best_match, list(NATURAL))


def name_pieces(
    pieces: Pieces, background: Background, axis: np.ndarray, classifier: ReferenceClassifier
) -> Names:
    """Also takes each piece's background off its `spectra` and `features`, in place."""
    noise = background.features.noise
    pieces.spectra[:, noise > _OPAQUE * np.median(noise)] = np.nan

    def name(spectra: np.ndarray) -> Names:
        found = match(classifier, axis, spectra)
        return Names(found.best_match, found.confidence, found.polymer != UNKNOWN)

    def on_filter(rows: np.ndarray) -> Names:
        filters = background.mean + pieces.under[rows] @ background.components
        pieces.spectra[rows] = _without(filters, pieces.spectra[rows], axis, _THICKEST_FILTER)
        return name(pieces.spectra[rows])

    names = Names(*_in_batches(on_filter, np.arange(len(pieces.mass))))

    around, unit = pieces.around.tocoo(), directions(pieces.features)
    piece, other = around.coords
    is_ground = ~names.is_plastic[other] & (piece != other)
    # The doubtful part of a plastic is no ground for the rest of it.
    same = is_ground & names.is_plastic[piece] & (names.best_match[piece] == names.best_match[other])
    is_ground[same] = products(unit[piece[same]], unit[other[same]]) < 0.9
    ground = csr_array((around.data * is_ground, around.coords), around.shape)
    ground.eliminate_zeros()
    within = around.diagonal()
    seen = ground.sum(axis=1)
    ground = ground.multiply(1 / seen.clip(1)[:, None]).tocsr()
    below = directions(ground @ pieces.features)
    own = pieces.features - below * products(pieces.features, below)[:, None]
    stands_out = products(own, own) * pieces.pixels > SIG * own.shape[1]
    tried = np.flatnonzero(stands_out & (seen > _LEAST_GROUND * (8 * pieces.pixels - within)))

    def on_ground(rows: np.ndarray) -> tuple[np.ndarray, ...]:
        rest = _without(ground[rows] @ pieces.spectra, pieces.spectra[rows], axis, np.inf)
        found = name(rest)
        before = np.where(names.is_plastic[rows], names.confidence[rows], SURE)
        is_same = names.is_plastic[rows] & (found.best_match == names.best_match[rows])
        holds = found.is_plastic & (is_same | (found.confidence > before))
        holds |= ~names.is_plastic[rows] & ~found.is_named & (np.nanmean(rest, axis=1) > OPQ)
        return rows[holds], rest[holds], *(answer[holds] for answer in found)

    if len(tried):
        rows, rest, *answers = _in_batches(on_ground, tried)
        pieces.spectra[rows], pieces.features[rows] = rest, own[rows]
        for before, answer in zip(names, answers, strict=True):
            before[rows] = answer
    return names


def _in_batches(work: Callable[[np.ndarray], tuple], rows: np.ndarray) -> list[np.ndarray]:
    batches = np.array_split(rows, len(rows) // _PIECES_AT_ONCE + 1)
    return [np.concatenate(parts) for parts in zip(*in_order(work, batches), strict=True)]


def _without(
    backgrounds: np.ndarray, spectra: np.ndarray, axis: np.ndarray, most: float
) -> np.ndarray:
    """Subtract as much of each background as leaves its spectrum smoothest.

    A particle may hide what it lies on, or lie where that is thicker. The least sum of absolute
    slopes is at the weighted median of their ratios.
    """
    own, theirs = slopes(axis, spectra), slopes(axis, backgrounds)
    with np.errstate(all="ignore"):
        ratios = own / theirs
    weights = np.where(np.isfinite(ratios), np.abs(theirs), 0)
    ratios = np.column_stack([np.nan_to_num(ratios), np.ones(len(ratios), np.float32)])
    weights = np.column_stack([weights, _PULL * weights.sum(axis=1) + 1e-9])
    order = np.argsort(ratios)
    summed = np.take_along_axis(weights, order, axis=1).cumsum(axis=1)
    rows, middle = np.arange(len(order)), (summed > summed[:, -1:] / 2).argmax(axis=1)
    return spectra - ratios[rows, order[rows, middle], None].clip(0, most) * backgrounds
