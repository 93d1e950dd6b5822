"""How loops are compiled for the GPU."""

from collections.abc import Callable
from typing import Any

import numba.cuda

from ushapelet.compiling import cached

cuda: Any = numba.cuda  # its annotations describe the compiler, not what a loop sees
THREADS = 128  # in a block


def gpu_loop(function: Callable[..., Any]) -> Any:
    """Compile a loop that Python launches."""
    return cached(cuda.jit, function)


def inner_gpu_loop(function: Callable[..., Any]) -> Any:
    """Compile a loop into its callers, whose small arrays can then stay in registers."""
    return cuda.jit(function, device=True, inline="always")
