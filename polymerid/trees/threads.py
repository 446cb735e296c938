"""Runs blocks of work on threads. Kernels release the GIL."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


def map_blocks(
    work: Callable[[slice], Result], count: int, largest: int, n_threads: int
) -> list[Result]:
    """`work` on consecutive slices of `range(count)`, none longer than `largest`."""
    # Several blocks to a thread, so that none waits long for the last.
    share = count if n_threads == 1 else count // (8 * n_threads)
    step = max(min(largest, share), 1)
    blocks = [slice(start, min(start + step, count)) for start in range(0, count, step)]
    if n_threads == 1 or len(blocks) < 2:
        return [work(block) for block in blocks]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(work, blocks))
