"""Running units of work: pure functions of (shared data, block), merged in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from ushapelet.checks import whole_number

Shared = TypeVar("Shared")
Block = TypeVar("Block")
Result = TypeVar("Result")


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _thread_pool(threads: int) -> ThreadPoolExecutor:
    """One pool for the process, so that jobs side by side share the cores."""
    return ThreadPoolExecutor(threads, thread_name_prefix="ushapelet")


if hasattr(os, "register_at_fork"):  # a forked child inherits the pools but not their threads
    os.register_at_fork(after_in_child=_thread_pool.cache_clear)


@dataclass(frozen=True)
class Workers:
    """An executor, and how many blocks it is given ahead of the one awaited."""

    executor: Executor
    ahead: int

    @classmethod
    def create(cls, n_jobs: int | None = None, executor: Executor | None = None) -> "Workers":
        """`n_jobs` threads (None or -1: one for each core), or the given executor."""
        if n_jobs is None or n_jobs == -1:
            n_jobs = available_cores()
        n_jobs = whole_number("number of threads", n_jobs, 1)
        return cls(executor or _thread_pool(n_jobs), 2 * n_jobs)

    def stream(
        self, unit: Callable[[Shared, Block], Result], shared: Shared, blocks: Iterable[Block]
    ) -> Iterator[Result]:
        """The result of each block, in order. Closing the stream drops the blocks not begun."""
        pending: deque[Future[Result]] = deque()
        try:
            for block in blocks:
                pending.append(self.executor.submit(unit, shared, block))
                if len(pending) > self.ahead:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


def drain(snapshots: Iterable[Result]) -> Result:
    """Run a generator to its end and return its last snapshot, which is the result."""
    return deque(snapshots, maxlen=1)[0]
