"""How loops are compiled for the GPU."""

from collections.abc import Callable
from typing import Any

from numba import cuda

from ushapelet.compiling import cached

THREADS = 128  # in a block


def gpu_loop(function: Callable[..., Any]) -> Any:
    """Compile a loop that Python launches."""
    return cached(cuda.jit, function)


def inner_gpu_loop(function: Callable[..., Any]) -> Any:
    """Compile a loop into its callers, whose small arrays can then stay in registers."""
    return cuda.jit(function, device=True, inline="always")
