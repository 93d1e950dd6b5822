"""What a job will take. Each job's formula is in the `cost.py` beside it."""

import time
from functools import cache
from typing import NamedTuple

import numpy as np

from ushapelet.memory import require_memory

# What `_pace` times takes this long on the core that the formulas were fitted on.
_REFERENCE_SECONDS = 2.2e-4
# No job that was measured took less than this share of its expected memory.
_SURE_SHARE = 0.5


class Cost(NamedTuple):
    """The expected time from start to result, and the most memory held beyond the data."""

    seconds: float
    bytes: int


class Need(NamedTuple):
    """Seconds of the reference core, and bytes.

    serial, parallel  the work that only one thread can do, and the work that all share
    held, per_thread  the memory of the job itself, and of each unit of work in progress
    """

    serial: float
    parallel: float
    held: float
    per_thread: float

    def bytes(self, threads: int) -> int:
        return int(self.held + threads * self.per_thread)

    def on(self, threads: int, cores: int) -> Cost:
        seconds = _pace() * (self.serial + self.parallel / min(threads, cores))
        return Cost(float(seconds), self.bytes(threads))

    def require(self, job: str, remedy: str) -> None:
        """Refuse the job if it cannot fit in memory even with one unit in progress."""
        require_memory(self.bytes(1), job, remedy, _SURE_SHARE)


@cache
def _pace() -> float:
    """How many times slower than the reference a core is. The best of many tries ignores load."""
    matrices, times = np.ones((32, 64, 64), np.float32), []  # too small for BLAS's threads
    for _ in range(12):
        start = time.perf_counter()
        matrices @ matrices
        times.append(time.perf_counter() - start)
    # Jobs also wait for memory and for Python, which differ less between processors.
    return float(np.clip((min(times) / _REFERENCE_SECONDS) ** 0.7, 0.5, 4))
