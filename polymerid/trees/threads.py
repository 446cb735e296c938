"""Runs blocks of work on threads. Kernels release the GIL."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


def threads_worth(cells: int, n_threads: int) -> int:
    """Starting a thread takes as long as some thousands of rows times trees or features."""
    return n_threads if cells >= 2**14 else 1


def map_blocks(
    work: Callable[[slice], Result], count: int, largest: int, n_threads: int
) -> list[Result]:
    """`work` on consecutive slices of `range(count)`, none longer than `largest`."""
    if n_threads > 1:  # With several blocks each, no thread waits long for the last.
        largest = min(largest, count // (4 * n_threads))
    step = max(largest, 1)
    blocks = [slice(start, min(start + step, count)) for start in range(0, count, step)]
    if n_threads == 1:
        return [work(block) for block in blocks]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(work, blocks))
