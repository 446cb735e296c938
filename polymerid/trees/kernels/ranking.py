"""Ranks each feature's values, once for the whole forest."""

import numpy as np

from polymerid.trees.kernels.jit import inline, kernel
from polymerid.trees.kernels.keys import make_key, position_of, rank_of
from polymerid.trees.kernels.layout import NO_RANK
from polymerid.trees.kernels.ordering import Sorter, radix_sort

_NAN_CODE = 2**32 - 1
# Below this share, skipping a value's rows loses more to mispredicted branches than it saves.
_DOMINANT_SHARE = 0.9


@inline
def _order_code(bits: int) -> int:
    """Maps a float32's bits to an integer that sorts as it does, with both zeros equal."""
    magnitude = bits & 0x7FFFFFFF
    if magnitude > 0x7F800000:
        return _NAN_CODE
    return 2**31 - magnitude if bits >> 31 else 2**31 + magnitude


@inline
def _dominant_rank(ranks: np.ndarray, median: int) -> int:
    count = 0
    for row in range(len(ranks)):
        count += ranks[row] == median
    return median if count >= _DOMINANT_SHARE * len(ranks) else NO_RANK


@kernel
def rank_features(
    features: np.ndarray, missing_ranks: np.ndarray, dominant_ranks: np.ndarray, sorter: Sorter
) -> None:
    """Replaces the float32 bits in each row of `features` by their ranks."""
    n_features, n_rows = features.shape
    for feature in range(n_features):
        values = features[feature]
        for row in range(n_rows):
            sorter.keys[0, row] = make_key(_order_code(np.int64(values[row])), row)
        keys = sorter.keys[radix_sort(sorter, n_rows, 32)][:n_rows]
        rank, code = 0, rank_of(keys[0])
        for key in keys:
            rank += rank_of(key) != code
            code = rank_of(key)
            values[position_of(key)] = rank
        missing_ranks[feature] = rank + (code != _NAN_CODE)
        dominant_ranks[feature] = _dominant_rank(values, values[position_of(keys[n_rows // 2])])
