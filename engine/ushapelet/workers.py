"""Running units of work: pure functions of (shared data, block), merged in order."""

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import ContextDecorator
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from itertools import islice
from threading import Lock
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, TypeVar

from ushapelet.checks import one_of, whole_number
from ushapelet.errors import InputError
from ushapelet.pool import FairPool

if TYPE_CHECKING:
    from distributed import Client

DEVICES = ("cpu", "cuda")
# Tasks under way for each of a cluster's threads, to cover the time that they spend in transit.
_AHEAD = 3
_TASK_SECONDS = 0.2

# An executor, a Dask client or its scheduler's address; None for threads.
Where: TypeAlias = "Executor | Client | str | None"

Shared = TypeVar("Shared")
Block = TypeVar("Block")
Result = TypeVar("Result")


def available_cores() -> int:
    """Those that this process may use, within a container's quota too."""
    from joblib import cpu_count

    return int(cpu_count())


def thread_count(n_jobs: int | None) -> int:
    if n_jobs is None or n_jobs == -1:
        return available_cores()
    return whole_number("number of threads", n_jobs, 1)


def _has_gpu(*_: object) -> bool:
    from numba import cuda

    return bool(cuda.is_available())


@cache
def _thread_pool(threads: int) -> FairPool:
    """One pool for the process, so that jobs side by side share the cores."""
    return FairPool(threads)


if hasattr(os, "register_at_fork"):  # a forked child inherits the pools but not their threads
    os.register_at_fork(after_in_child=_thread_pool.cache_clear)


@dataclass(frozen=True)
class Workers:
    """An executor, how many blocks it runs at once, and where sweeps run."""

    executor: Executor
    threads: int
    device: str = "cpu"

    remote: ClassVar[bool] = False

    @classmethod
    def create(
        cls, n_jobs: int | None = None, executor: Where = None, device: str = "cpu"
    ) -> "Workers":
        """`n_jobs` threads (None or -1: one for each core), or the given executor."""
        device, threads = one_of("device", device, DEVICES), thread_count(n_jobs)
        if executor is None or isinstance(executor, Executor):
            workers = cls(executor or _thread_pool(threads), threads, device)
        else:
            workers = _Cluster.on(executor, device)
        if device == "cuda" and not all(workers.stream(_has_gpu, None, [None])):
            raise InputError(
                'No CUDA GPU was found. Device "cuda" needs an NVIDIA card with its driver, and '
                'ushapelet installed with the extra "cuda".'
            )
        return workers

    def stream(
        self, unit: Callable[[Shared, Block], Result], shared: Shared, blocks: Iterable[Block]
    ) -> Iterator[Result]:
        """The result of each block, in order. Closing the stream drops the blocks not begun."""
        pending: deque[Future[Result]] = deque()
        ahead = (_AHEAD if self.remote else 2) * self.threads
        try:
            for block in blocks:
                pending.append(self.executor.submit(unit, shared, block))
                if len(pending) > ahead:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


class _Cluster(Workers):
    remote = True

    @classmethod
    def on(cls, client: "Client | str", device: str) -> "_Cluster":
        if not find_spec("distributed"):
            raise InputError(
                'Running on a cluster needs ushapelet installed with the extra "dask".'
            )
        from ushapelet.remote import Courier

        courier = Courier(client)
        return cls(courier, courier.threads, device)

    def stream(
        self, unit: Callable[[Shared, Block], Result], shared: Shared, blocks: Iterable[Block]
    ) -> Iterator[Result]:
        """Quick blocks go several to a task, which costs milliseconds however small it is."""
        size, blocks = 1, iter(blocks)
        batches = iter(lambda: list(islice(blocks, size)), [])
        for results, seconds in super().stream(partial(_run_batch, unit), shared, batches):
            size = max(1, int(len(results) * min(_TASK_SECONDS / (seconds + 1e-6), 8)))
            yield from results


def _run_batch(unit: Callable[..., Any], shared: Any, blocks: list[Any]) -> tuple[list[Any], float]:
    start = time.perf_counter()
    return [unit(shared, block) for block in blocks], time.perf_counter() - start


class _SerialLibraries(ContextDecorator):
    """Keeps BLAS on one thread while any unit runs.

    Its threads would fight ours for the cores, and their number changes the rounding.
    """

    def __init__(self) -> None:
        self._lock, self._users = Lock(), 0
        self._limit: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = _libraries().limit(limits=1, user_api="blas")
                _let_go()
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()
                _let_go()


def _let_go() -> None:
    """threadpoolctl ignores all other threads until the one that set a limit leaves a `with`."""
    with _libraries().limit():
        pass


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401 - it brings a BLAS of its own, which must be loaded to be seen
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


serial_libraries = _SerialLibraries()


def follow(
    shares: Iterator[Block], report: Callable[[Block], Result]
) -> Generator[Result, None, Any]:
    """A snapshot for each share of work that a generator yields, and its return value."""
    while True:
        try:
            share = next(shares)
        except StopIteration as stop:
            return stop.value
        yield report(share)


def within(shares: Iterator[float], begin: float, end: float) -> Generator[float, None, Any]:
    """A generator's shares of its own work, as shares of a whole of which it is this part."""
    return follow(shares, lambda share: begin + (end - begin) * share)


def finish(shares: Generator[Any, None, Result]) -> Result:
    """Run a generator to its end, for its return value."""
    while True:
        try:
            next(shares)
        except StopIteration as stop:
            return stop.value


def serially(snapshots: Iterator[Result]) -> Generator[Result, None, None]:
    """The same snapshots, made under `serial_libraries`, which is lifted between them."""
    while True:
        with serial_libraries:
            snapshot = next(snapshots, None)
        if snapshot is None:
            return
        yield snapshot


def drain(snapshots: Iterable[Result]) -> Result:
    """Run a generator to its end and return its last snapshot, which is the result."""
    return deque(snapshots, maxlen=1)[0]
