"""How loops are compiled: serial, without the GIL, and cached on disk where that is possible."""

import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba

from ushapelet.lanes import vector_lanes

# numba's cache notices edits to a loop's own file only, but loops call into distance/.
_CALLEES = zlib.crc32(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("distance/*.py")))
)
# Loops allocate nothing: without reference counts, threads do not contend for shared arrays.
_jit = partial(numba.njit, nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)


def cached(jit: Callable[..., Any], function: Callable[..., Any]) -> Any:
    function.__qualname__ += f"_{_CALLEES:08x}_{vector_lanes()}"
    try:
        return jit(cache=True)(function)
    except RuntimeError:  # no cache folder is writable
        return jit()(function)


def loop(function: Callable[..., Any]) -> Any:
    """Compile a loop that Python calls."""
    return cached(_jit, function)


def inner_loop(function: Callable[..., Any]) -> Any:
    """Compile a loop that only other loops call. It is cached as part of them."""
    return _jit(no_cpython_wrapper=True)(function)


def summing_loop(function: Callable[..., Any]) -> Any:
    """Compile an inner loop whose sums may be reordered, so that they vectorise."""
    return _jit(no_cpython_wrapper=True, fastmath={"reassoc", "contract"})(function)
