"""A key is an int64: a rank in the high half, and a position in `Members` in the low half."""

import numpy as np

from polymerid.trees.kernels.jit import inline


@inline
def make_key(rank: int, position: int) -> np.int64:
    return np.int64(rank) << 32 | position


@inline
def rank_of(key: int) -> np.uint32:
    return np.uint32(key >> 32)


@inline
def position_of(key: int) -> np.uint32:
    return np.uint32(key)
