"""Sharing work between threads, and keeping linear algebra on one.

The threads of linear algebra spin while they wait for each other. On products as small as ours they
gain little on an idle machine, and on a busy one they make a run many times slower. Their number
also changes the order of sums, and with it a trained model.
"""

from __future__ import annotations

import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

# For a process of our own, before NumPy is imported.
ONE_BLAS_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)

_lock, _limit, _callers = threading.Lock(), ExitStack(), 0


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int = 2, waiting: int = 1
) -> Generator[Result, None, None]:
    """`map` on other threads. Beyond those at work, only `waiting` items are taken in advance.

    Two threads suit most of our work: more would wait for the memory or for Python's lock.
    """
    pool, started = ThreadPoolExecutor(threads), deque[Future[Result]]()
    try:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) >= threads + waiting:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Also a decorator. The limit holds for the whole process, so the last caller out lifts it."""
    global _callers
    with _lock:
        if not _callers:
            libraries = _libraries(with_scipy="scipy.linalg" in sys.modules)
            _limit.enter_context(libraries.limit(limits=1, user_api="blas"))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()


@cache
def _libraries(with_scipy: bool) -> ThreadpoolController:
    """The loaded BLAS libraries. The search is slow, so it is repeated only once SciPy's loads."""
    return ThreadpoolController()
