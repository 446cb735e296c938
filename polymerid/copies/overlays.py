"""Which maps share their landmarks, and how one then lies on the other."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.copies.landmarks import TURNS, VIEWS

_FEWEST_SHARED = 4
_LEAST_SHARE = 0.1  # Of the landmarks that could be shared. Rounding changes many codes.
_LEAST_INSIDE = 0.9  # Of the smaller map. Tiles that overlap at their edges are no copies.
_PROPORTIONAL, _SAME_GAIN = 0.95, 0.1  # A correlation, and the logarithm of a ratio.


class Overlay(NamedTuple):
    """How the map `fine` lies on the map `coarse`, whose pixels are `side` times as wide."""

    fine: int
    coarse: int
    side: int = 1
    turn: np.ndarray = TURNS[0]
    shift: np.ndarray = np.zeros(2, int)

    def on_coarse(self, places: np.ndarray) -> np.ndarray:
        """Where these (pixels, 2) rows and columns of the map `fine` lie on the other."""
        return places // self.side @ self.turn + self.shift


def is_inside(places: np.ndarray, shape: Sequence[int] | np.ndarray) -> np.ndarray:
    return np.logical_and.reduce((places >= 0) & (places < shape), axis=1)


def find_overlays(
    landmarks: Sequence[np.ndarray], shapes: Sequence[tuple[int, int]]
) -> Iterator[Overlay]:
    """The pairs of maps that are one measurement, given each map's landmarks and shape."""
    if len(landmarks) < 2:
        return
    every = np.concatenate(landmarks)
    owners = np.repeat(np.arange(len(landmarks)), [len(some) for some in landmarks])
    first, second = _equal_codes(every, owners)
    # Each pair of equal codes is a vote for one way to lay the two maps on each other.
    turns = TURNS[every["turn"][first]].swapaxes(1, 2) @ TURNS[every["turn"][second]]
    shifts = every["place"][second] - np.einsum("pi,pij->pj", every["place"][first], turns)
    ways = [owners[first], owners[second], every["view"][first], *shifts.T, *turns.reshape(-1, 4).T]
    way_numbers = pd.DataFrame(np.column_stack(ways)).groupby(list(range(len(ways)))).ngroup()
    popular = np.flatnonzero(np.bincount(way_numbers)[way_numbers] >= _FEWEST_SHARED)
    for _, votes in pd.Series(popular).groupby(way_numbers.to_numpy()[popular]):
        vote = votes.iloc[0]
        fine, coarse, view = owners[first[vote]], owners[second[vote]], every["view"][first[vote]]
        overlay = Overlay(fine, coarse, VIEWS[view][0], turns[vote], shifts[vote])
        shared = every[first[votes]], every[second[votes]]
        possible = _could_be_shared(overlay, view, landmarks, shapes)
        if _is_enough(shared[0], possible) and _is_scaled_alike(*shared):
            yield overlay


def _equal_codes(every: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of landmarks on two maps. The second is in its map's own pixels."""
    table = pd.DataFrame({"band": every["band"], "code": every["code"]}).reset_index()
    pairs = table.merge(table[every["view"] == 0], on=["band", "code"])
    first, second = pairs["index_x"].to_numpy(), pairs["index_y"].to_numpy()
    is_coarsened = every["view"][first] > 0
    is_new = np.where(is_coarsened, owners[first] != owners[second], owners[first] < owners[second])
    return first[is_new], second[is_new]


def _could_be_shared(
    overlay: Overlay, view: int, landmarks: Sequence[np.ndarray], shapes: Sequence[tuple[int, int]]
) -> np.ndarray:
    """For each band, the most landmarks that both maps have where they overlap.

    There are none unless one map lies within the other.
    """
    sizes = np.array(shapes[overlay.fine]) // overlay.side, np.array(shapes[overlay.coarse])
    corners = overlay.on_coarse(np.array([[0, 0], sizes[0] - 1]) * overlay.side)
    low, high = corners.min(axis=0).clip(0), np.minimum(corners.max(axis=0) + 1, sizes[1])
    if np.prod(high - low) < _LEAST_INSIDE * min(map(np.prod, sizes)):
        return np.empty(0, int)
    fine, coarse = landmarks[overlay.fine], landmarks[overlay.coarse]
    fine, coarse = fine[fine["view"] == view], coarse[coarse["view"] == 0]
    fine = fine[is_inside(overlay.on_coarse(fine["place"] * overlay.side), sizes[1])]
    coarse = coarse[is_inside(coarse["place"] - low, high - low)]
    counts = map(np.bincount, (fine["band"], coarse["band"]))
    return np.array([min(both) for both in zip(*counts, strict=False)])


def _is_enough(shared: np.ndarray, possible: np.ndarray) -> bool:
    """Every band must agree, since in some the filter's own grain may outweigh the noise."""
    if not len(possible):
        return False
    counts = np.bincount(shared["band"], minlength=len(possible))[: len(possible)]
    return bool((counts + 1 >= _LEAST_SHARE * possible).all())


@np.errstate(all="ignore")
def _is_scaled_alike(first: np.ndarray, second: np.ndarray) -> bool:
    """False if one has the other's absorbance at one scale, and its noise at another."""
    in_band = first["band"] == np.bincount(first["band"]).argmax()
    x, y = (some["absorbance"][in_band] for some in (first, second))
    x, y = x - x.mean(), y - y.mean()
    is_proportional = x @ y > _PROPORTIONAL * np.linalg.norm(x) * np.linalg.norm(y)
    noise_gain = np.median(second["noise"][in_band] / first["noise"][in_band])
    gain = np.median(np.abs(y / x))
    return not (is_proportional and abs(np.log(noise_gain / gain)) > _SAME_GAIN)
