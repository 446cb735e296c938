"""Orders a node's rows by one feature, in the way that suits their number.

Neither sort branches on the data, as a mispredicted branch costs more than sorting a row does.
"""

from typing import NamedTuple

import numpy as np

from polymerid.trees.kernels.grouping import list_groups
from polymerid.trees.kernels.impurity import Summary
from polymerid.trees.kernels.intrinsics import bit_length
from polymerid.trees.kernels.jit import inline
from polymerid.trees.kernels.keys import make_key
from polymerid.trees.kernels.layout import Members, Table
from polymerid.trees.kernels.network import MAX_KEYS, MAX_RANK, sort_network

_DIGIT_BITS = 11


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
def _network_sort(ranks: np.ndarray, rows: np.ndarray, sorter: Sorter) -> None:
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
def radix_sort(sorter: Sorter, n: int, rank_bits: int) -> int:
    """Sorts `sorter.keys[0, :n]`, and returns the half that then holds them."""
    # Digits are narrow enough that buckets do not far outnumber keys.
    widest = min(bit_length(n), _DIGIT_BITS)
    passes = (rank_bits + widest - 1) // widest
    for done in range(passes):
        low, high = rank_bits * done // passes, rank_bits * (done + 1) // passes
        keys, out = sorter.keys[done & 1][:n], sorter.keys[~done & 1]
        _sort_by_digit(keys, out, 32 + low, sorter.buckets[: 1 << (high - low)])
    return passes & 1


@inline
def order_members(
    table: Table, feature: int, rows: np.ndarray, node: Summary, members: Members, sorter: Sorter
) -> tuple[int, int]:
    """Lists the node's keys by rank. Returns their half of `sorter.keys`, and their number."""
    ranks, n = table.ranks[feature], len(rows)
    n_ranks = table.missing_ranks[feature] + 1
    if n_ranks * table.n_columns <= n:
        return 0, list_groups(table, feature, rows, node, members, sorter.keys[0])
    if n <= MAX_KEYS and n_ranks <= MAX_RANK:
        _network_sort(ranks, rows, sorter)
        return 0, n
    first, varying = ranks[rows[0]], 0
    for i in range(n):
        rank = ranks[rows[i]]
        varying |= rank ^ first
        sorter.keys[0, i] = make_key(rank, i)
    return radix_sort(sorter, n, bit_length(varying)), n
