"""Ranks each feature once for the forest, and orders a node's rows by those ranks.

A key is a rank in the high half of an int64, and the row's position in its node in the low half.
A node's rows are grouped if the feature has few values, sorted by a network if they are few, and
else sorted by radix. None of the three branches on the data.
"""

from typing import NamedTuple

import numpy as np

from polymerid.trees.kernels.intrinsics import bit_length
from polymerid.trees.kernels.jit import inline, kernel
from polymerid.trees.kernels.layout import Members, Table
from polymerid.trees.kernels.network import MAX_KEYS, MAX_RANK, sort_network

_DIGIT_BITS = 11
_NAN_CODE = 2**32 - 1


class Sorter(NamedTuple):
    keys: np.ndarray  # two halves: each pass of a sort moves the keys to the other
    ranks: np.ndarray  # of a small node
    buckets: np.ndarray

    @classmethod
    def allocate(cls, n_rows: int) -> "Sorter":
        return cls(
            keys=np.empty((2, max(n_rows, MAX_KEYS)), np.int64),
            ranks=np.zeros(MAX_KEYS, np.uint32),
            buckets=np.empty(2**_DIGIT_BITS, np.uint32),
        )


@inline
def make_key(rank: int, position: int) -> np.int64:
    return np.int64(rank) << 32 | position


@inline
def rank_of(key: int) -> np.uint32:
    return np.uint32(key >> 32)


@inline
def position_of(key: int) -> np.uint32:
    return np.uint32(key)


@inline
def _sort_few(ranks: np.ndarray, rows: np.ndarray, sorter: Sorter) -> None:
    n, keys = len(rows), sorter.keys[0]
    for i in range(n):
        sorter.ranks[i] = ranks[rows[i]]
    if n <= 8:
        sort_network(8, sorter.ranks, n, keys)
    elif n <= 16:
        sort_network(16, sorter.ranks, n, keys)
    elif n <= 32:
        sort_network(32, sorter.ranks, n, keys)
    elif n <= 64:
        sort_network(64, sorter.ranks, n, keys)
    elif n <= 128:
        sort_network(128, sorter.ranks, n, keys)
    else:
        sort_network(256, sorter.ranks, n, keys)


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
def _group(
    ranks: np.ndarray, rows: np.ndarray, members: Members, n_columns: int, n_groups: int
) -> None:
    """Sums the members of equal rank and class into further members, placed after the rows."""
    n = len(rows)
    sizes, weights, amounts = members.sizes[n:], members.weights[n:], members.amounts[n:]
    for i in range(n_groups):
        sizes[i], weights[i], amounts[i] = 0, 0, 0
    for i in range(n):
        group = ranks[rows[i]]
        if n_columns > 1:
            group = np.uint32(group * n_columns + members.labels[i])
        else:
            amounts[group] += members.amounts[i]
        sizes[group] += members.sizes[i]
        weights[group] += members.weights[i]


@inline
def _list_groups(
    members: Members, first: int, n_ranks: int, n_columns: int, keys: np.ndarray
) -> int:
    n_keys = 0
    for rank in range(n_ranks):
        for label in range(n_columns):
            position = np.uint32(first + rank * n_columns + label)
            members.labels[position] = label
            keys[np.uint32(n_keys)] = make_key(rank, position)
            n_keys += members.sizes[position] > 0
    return n_keys


@inline
def order_members(
    table: Table, feature: int, rows: np.ndarray, members: Members, sorter: Sorter
) -> tuple[int, int]:
    """Lists the node's keys in order of rank. Returns their half of `sorter.keys`, and how many.

    Where rows outnumber the feature's values, summing equal rows is quicker than any sort.
    """
    ranks, n = table.ranks[feature], len(rows)
    n_ranks = table.missing_ranks[feature] + 1
    if n_ranks * table.n_columns <= n:
        _group(ranks, rows, members, table.n_columns, n_ranks * table.n_columns)
        return 0, _list_groups(members, n, n_ranks, table.n_columns, sorter.keys[0])
    if n <= MAX_KEYS and n_ranks <= MAX_RANK:
        _sort_few(ranks, rows, sorter)
        return 0, n
    first, varying = ranks[rows[0]], 0
    for i in range(n):
        rank = ranks[rows[i]]
        varying |= rank ^ first
        sorter.keys[0, i] = make_key(rank, i)
    return _sort_many(sorter, n, bit_length(varying)), n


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
        keys = sorter.keys[_sort_many(sorter, len(values), 32)][: len(values)]
        rank, code = 0, rank_of(keys[0])
        for key in keys:
            rank += rank_of(key) != code
            code = rank_of(key)
            values[position_of(key)] = rank
        missing_ranks[feature] = rank + (code != _NAN_CODE)
