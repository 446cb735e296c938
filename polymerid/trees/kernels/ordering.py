"""Ranks each feature once for the forest, and orders a node's rows by those ranks.

A key is a rank in the high half of an int64, and the row's position in its node in the low half.
Neither sort branches on the data: a mispredicted branch costs as much as sorting three rows.
"""

from typing import NamedTuple

import numpy as np

from polymerid.trees.kernels.intrinsics import LANES, bit_length, count_below
from polymerid.trees.kernels.jit import inline, kernel

_FEW_BITS = 7
_FEW = 96
_DIGIT_BITS = 11
# Ranks share an int32 with a position below _FEW.
MAX_FEW_RANK = 2 ** (31 - _FEW_BITS) - 1
_NAN_CODE = 2**32 - 1


class Sorter(NamedTuple):
    keys: np.ndarray  # two halves: each pass of a sort moves the keys to the other
    short_keys: np.ndarray
    buckets: np.ndarray

    @classmethod
    def allocate(cls, n_rows: int) -> "Sorter":
        return cls(
            keys=np.empty((2, n_rows), np.int64),
            short_keys=np.empty(_FEW + LANES, np.int32),
            buckets=np.empty(2**_DIGIT_BITS, np.uint32),
        )


@inline
def make_key(rank: int, position: int) -> int:
    return np.int64(rank) << 32 | position  # type: ignore[return-value]


@inline
def rank_of(key: int) -> np.uint32:
    return np.uint32(key >> 32)


@inline
def position_of(key: int) -> np.uint32:
    return np.uint32(key)


@inline
def _sort_few(ranks: np.ndarray, rows: np.ndarray, sorter: Sorter) -> None:
    """A key's place is the number of keys below it: quadratic, but LANES at a time."""
    short_keys, n = sorter.short_keys, len(rows)
    for i in range(LANES):
        short_keys[n + i] = 2**31 - 1
    for i in range(n):
        short_keys[i] = ranks[rows[i]] << _FEW_BITS | i
    for i in range(n):
        key = short_keys[i]
        place = count_below(short_keys, 0, key)
        if n > LANES:
            place += count_below(short_keys, LANES, key)
        if n > 2 * LANES:
            place += count_below(short_keys, 2 * LANES, key)
        sorter.keys[0, place] = make_key(key >> _FEW_BITS, i)


@inline
def _sort_by_digit(keys: np.ndarray, out: np.ndarray, shift: int, buckets: np.ndarray) -> None:
    mask = len(buckets) - 1
    for digit in range(len(buckets)):
        buckets[digit] = 0
    for i in range(len(keys)):
        buckets[np.uint32(keys[i] >> shift & mask)] += 1
    start = 0
    for digit in range(len(buckets)):
        buckets[digit], start = start, start + buckets[digit]
    for i in range(len(keys)):
        key = keys[i]
        bucket = np.uint32(key >> shift & mask)
        place = buckets[bucket]
        buckets[bucket] = place + 1
        out[place] = key


@inline
def _sort_many(sorter: Sorter, n: int, rank_bits: int) -> int:
    """Radix sort, with digits narrow enough that buckets do not far outnumber keys."""
    widest = min(bit_length(n), _DIGIT_BITS)
    passes = (rank_bits + widest - 1) // widest
    for done in range(passes):
        low, high = rank_bits * done // passes, rank_bits * (done + 1) // passes
        keys, out = sorter.keys[done & 1][:n], sorter.keys[~done & 1]
        _sort_by_digit(keys, out, 32 + low, sorter.buckets[: 1 << (high - low)])
    return passes & 1


@inline
def sort_rows(ranks: np.ndarray, rows: np.ndarray, sorter: Sorter) -> int:
    """Sorts the keys of `rows` by rank. Returns which half of `sorter.keys` holds them."""
    n = len(rows)
    if n <= _FEW and len(ranks) <= MAX_FEW_RANK:
        _sort_few(ranks, rows, sorter)
        return 0
    first, varying = ranks[rows[0]], 0
    for i in range(n):
        rank = ranks[rows[i]]
        varying |= rank ^ first
        sorter.keys[0, i] = make_key(rank, i)
    return _sort_many(sorter, n, bit_length(varying))


@inline
def _order_code(bits: int) -> int:
    """Maps a float32's bits to an integer that sorts as it does, with both zeros equal."""
    magnitude = bits & 0x7FFFFFFF
    if magnitude > 0x7F800000:
        return _NAN_CODE
    return 2**31 - magnitude if bits >> 31 else 2**31 + magnitude


@kernel
def rank_features(features: np.ndarray, missing_ranks: np.ndarray, sorter: Sorter) -> None:
    """Replaces the float32 bits in each row of `features` by their ranks."""
    for feature in range(len(features)):
        values = features[feature]
        for row in range(len(values)):
            sorter.keys[0, row] = make_key(_order_code(np.int64(values[row])), row)
        keys = sorter.keys[_sort_many(sorter, len(values), 32)]
        rank, code = 0, rank_of(keys[0])
        for key in keys:
            rank += rank_of(key) != code
            code = rank_of(key)
            values[position_of(key)] = rank
        missing_ranks[feature] = rank + (code != _NAN_CODE)
