"""Orders a node's rows by one feature, in the way that suits their number.

Neither sort branches on the data, as a mispredicted branch costs more than sorting a row does.
"""

from typing import NamedTuple

import numpy as np

from polymerid.trees.kernels.columns import Column, rank_at, stored_column
from polymerid.trees.kernels.grouping import can_group, list_groups
from polymerid.trees.kernels.impurity import Summary
from polymerid.trees.kernels.intrinsics import bit_length
from polymerid.trees.kernels.jit import inline
from polymerid.trees.kernels.keys import make_key, rank_of
from polymerid.trees.kernels.layout import NO_RANK, Members, Rules, Table
from polymerid.trees.kernels.network import MAX_KEYS, MAX_RANK, sort_network
from polymerid.trees.kernels.rare import add_common, find_rare

_DIGIT_BITS = 11


class Sorter(NamedTuple):
    keys: np.ndarray  # two halves: each pass of a sort moves the keys to the other
    ranks: np.ndarray  # of the node's rows
    buckets: np.ndarray

    @classmethod
    def allocate(cls, n_rows: int) -> "Sorter":
        return cls(
            keys=np.empty((2, max(n_rows + 1, MAX_KEYS)), np.int64),
            ranks=np.empty(max(n_rows, MAX_KEYS), np.uint32),
            buckets=np.empty(2**_DIGIT_BITS, np.uint32),
        )


@inline
def _four_ranks(column: Column, rows: np.ndarray, first: int) -> tuple:
    """Past the last row, its rank is repeated."""
    last = len(rows) - 1
    return (
        rank_at(column, rows[np.uint64(min(first, last))]),
        rank_at(column, rows[np.uint64(min(first + 1, last))]),
        rank_at(column, rows[np.uint64(min(first + 2, last))]),
        rank_at(column, rows[np.uint64(min(first + 3, last))]),
    )


@inline
def _sort_few(column: Column, rows: np.ndarray, keys: np.ndarray) -> None:
    """Keeps up to eight ranks in registers, because loading a vector just written is slow."""
    if len(rows) == 2:
        one, other = make_key(rank_at(column, rows[0]), 0), make_key(rank_at(column, rows[1]), 1)
        keys[0], keys[1] = min(one, other), max(one, other)
    else:
        eight = _four_ranks(column, rows, np.int64(0)) + _four_ranks(column, rows, np.int64(4))
        sort_network(8, eight, len(rows), keys)


@inline
def _network_sort(n: int, sorter: Sorter) -> None:
    keys = sorter.keys[0]
    if n <= 16:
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
def radix_sort(sorter: Sorter, n: int, varying: int) -> int:
    """Sorts `sorter.keys[0, :n]`, and returns the half that then holds them.

    `varying` has the bits in which their ranks differ. The bits above and below are passed over.
    """
    if varying == 0:
        return 0
    lowest = bit_length(varying & -varying) - 1
    rank_bits = bit_length(varying) - lowest
    # Digits are narrow enough that buckets do not far outnumber keys.
    widest = min(bit_length(n), _DIGIT_BITS)
    passes = (rank_bits + widest - 1) // widest
    for done in range(passes):
        low, high = rank_bits * done // passes, rank_bits * (done + 1) // passes
        keys, out = sorter.keys[done & 1][:n], sorter.keys[~done & 1]
        _sort_by_digit(keys, out, 32 + lowest + low, sorter.buckets[: 1 << (high - low)])
    return passes & 1


@inline
def _sort_keys(sorter: Sorter, n: int) -> int:
    keys, varying = sorter.keys[0], 0
    for i in range(n):
        varying |= keys[i] ^ keys[0]
    return radix_sort(sorter, n, rank_of(varying))


@inline
def order_members(
    table: Table,
    rules: Rules,
    feature: np.record,
    rows: np.ndarray,
    node: Summary,
    members: Members,
    sorter: Sorter,
) -> tuple[int, int]:
    """Lists the node's keys by rank. Returns their half of `sorter.keys`, and their number.

    There are none if every row has the feature's common rank.
    """
    n, n_ranks, keys = len(rows), feature["missing_rank"] + 1, sorter.keys[0]
    if feature["common_rank"] != NO_RANK:
        n_rare = find_rare(table, feature, rows, members, keys)
        if n_rare == 0:
            return 0, 0
        half = _sort_keys(sorter, n_rare)
        rare, keys = sorter.keys[half][:n_rare], sorter.keys[1 - half]
        return 1 - half, add_common(rare, feature["common_rank"], n, node, members, keys)
    column = stored_column(table.ranks, feature["column"], n)
    if n <= 8 and n_ranks <= MAX_RANK and not can_group(n, n_ranks, node, members):
        _sort_few(column, rows, keys)
        return 0, n
    ranks = sorter.ranks[:n]
    for i in range(n):
        ranks[i] = rank_at(column, rows[i])
    if can_group(n, n_ranks, node, members):
        return 0, list_groups(ranks, n_ranks, node, members, rules.min_leaf_size > 1, keys)
    if n <= MAX_KEYS and n_ranks <= MAX_RANK:
        _network_sort(n, sorter)
        return 0, n
    for i in range(n):
        keys[i] = make_key(ranks[i], i)
    return _sort_keys(sorter, n), n
