"""How the kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import binding

# Kernels own no memory, so they can do without numba's runtime. With it, every array that is
# passed or sliced costs two atomic operations, which is more than a small node's whole search.
_compile: Any = partial(
    numba.njit, _nrt=False, error_model="numpy", fastmath={"contract"}, no_cfunc_wrapper=True
)
# Typed as Any, because numba's annotations ask callers for a typing context that they never pass.
intrinsic: Any = numba.extending.intrinsic


def inline(function: Callable[..., Any]) -> Any:
    """A step of a kernel, compiled into its caller."""
    return _compile(function, forceinline=True, no_cpython_wrapper=True)


def kernel(function: Callable[..., Any]) -> Any:
    """An entry point from Python, which releases the GIL and is cached on disk.

    Call it with one set of argument types only. numba numbers a function's cache files as it
    writes them, so processes that write different versions at once can load each other's.
    """
    function.__qualname__ += f"_{_build_id()}"
    try:
        return _compile(function, cache=True, nogil=True)
    except RuntimeError:  # Neither the installation nor the user's cache can be written.
        return _compile(function, nogil=True)


def read_only(array: np.ndarray) -> np.ndarray:
    """A view that has the same numba type whether or not `array` can be written to."""
    view = array.view()
    view.flags.writeable = False
    return view


@cache
def _build_id() -> str:
    """Names the cache files after the processor, and after the callees that numba overlooks."""
    digest = hashlib.sha256(binding.get_host_cpu_name().encode())
    digest.update(binding.get_host_cpu_features().flatten().encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]
