"""Names each piece against what it lies on: the filter, and any other matter around it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from polymerid.classes import NATURAL, UNKNOWN
from polymerid.maps.background import Background, match
from polymerid.maps.features import SAME_MATERIAL, directions, is_bandless, products, slopes
from polymerid.maps.pieces import Pieces
from polymerid.models.base import ReferenceClassifier
from polymerid.threads import in_order

_NO_LIGHT = 8  # Where the noise is this many times the usual, the filter lets no light through.
_THICKEST_FILTER = 1.5  # Times the filter beside a piece. Any more is a particle of its polymer.
_PULL = 0.25  # Towards subtracting a background just as it is seen beside the piece.
_LEAST_GROUND = 0.15  # The share of a piece's surroundings that other matter must cover.
_SURE = 0.9  # The confidence that a plastic needs if it shows only once its ground is subtracted.
_PIECES_AT_ONCE = 1000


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
    pieces.spectra[:, noise > _NO_LIGHT * np.median(noise)] = np.nan

    def name(spectra: np.ndarray) -> Names:
        found = match(classifier, axis, spectra)
        return Names(found.best_match, found.confidence, found.polymer != UNKNOWN)

    def on_filter(rows: np.ndarray) -> Names:
        filters = background.mean + pieces.under[rows] @ background.components
        pieces.spectra[rows] = _without(filters, pieces.spectra[rows], axis, _THICKEST_FILTER)
        return name(pieces.spectra[rows])

    names = Names(*_in_batches(on_filter, np.arange(len(pieces.mass))))
    ground, was_plastic = _grounds(pieces, names), names.is_plastic

    def on_ground(rows: np.ndarray) -> tuple[np.ndarray, ...]:
        rest = _without(ground[rows] @ pieces.spectra, pieces.spectra[rows], axis, np.inf)
        found = name(rest)
        is_better = np.where(
            was_plastic[rows],
            (found.best_match == names.best_match[rows])
            | (found.confidence > names.confidence[rows]),
            found.confidence > _SURE,
        )
        is_opaque = ~was_plastic[rows] & ~found.is_named & is_bandless(pieces.features[rows])
        holds = (found.is_plastic & is_better) | is_opaque
        return tuple(values[holds] for values in (rows, rest, *found))

    below = directions(ground @ pieces.features)
    own = pieces.features - below * products(pieces.features, below)[:, None]
    # A piece that differs from its ground only by noise is more of the same.
    differs = products(own, own) * pieces.pixels > 3 * own.shape[1]
    tried = np.flatnonzero(differs & below.any(axis=1))
    if len(tried):
        rows, rest, *answers = _in_batches(on_ground, tried)
        pieces.spectra[rows], pieces.features[rows] = rest, own[rows]
        for column, answer in zip(names, answers, strict=True):
            column[rows] = answer
    return names


def _grounds(pieces: Pieces, names: Names) -> csr_array:
    """(pieces, pieces): the mixture of other matter around each, if there is enough of it."""
    around, unit, is_plastic = pieces.around.tocoo(), directions(pieces.features), names.is_plastic
    piece, other = around.coords
    is_ground = ~is_plastic[other] & (piece != other)
    # The doubtful part of a plastic is no ground for the rest of it.
    akin = is_ground & is_plastic[piece] & (names.best_match[piece] == names.best_match[other])
    is_ground[akin] = products(unit[piece[akin]], unit[other[akin]]) < SAME_MATERIAL
    seen = np.bincount(piece, around.data * is_ground, len(unit))
    is_ground &= (seen > _LEAST_GROUND * (8 * pieces.pixels - around.diagonal()))[piece]
    piece, other, pairs = piece[is_ground], other[is_ground], around.data[is_ground]
    return csr_array((pairs / seen[piece], (piece, other)), around.shape, np.float32)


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
    order = np.argsort(ratios)  # `np.quantile` takes weights, but then loops over the rows.
    summed = np.take_along_axis(weights, order, axis=1).cumsum(axis=1)
    rows, middle = np.arange(len(order)), (summed > summed[:, -1:] / 2).argmax(axis=1)
    return spectra - ratios[rows, order[rows, middle], None].clip(0, most) * backgrounds
