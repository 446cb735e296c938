"""How the kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding

# Kernels own no memory, so they can do without numba's runtime. With it, every array that is
# passed or sliced costs two atomic operations, which is more than a small node's whole search.
_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "fastmath": {"contract"},
}


def inline(function: Callable[..., Any]) -> Any:
    """A step of a kernel, compiled into its caller."""
    return numba.njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)


def kernel(function: Callable[..., Any]) -> Any:
    """An entry point from Python, which releases the GIL and is cached on disk.

    Call it with one set of argument types only. numba numbers a function's cache files as it
    writes them, so processes that write different versions at once can load each other's.
    """
    function.__qualname__ += f"_{_build_id()}"
    try:
        return numba.njit(function, cache=True, nogil=True, **_OPTIONS)
    except RuntimeError:  # Neither the installation nor the user's cache can be written.
        return numba.njit(function, nogil=True, **_OPTIONS)


@cache
def _build_id() -> str:
    """Names the cache files after the processor, and after the callees that numba overlooks."""
    digest = hashlib.sha256(binding.get_host_cpu_name().encode())
    digest.update(binding.get_host_cpu_features().flatten().encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]
