"""Run a generator of snapshots on a thread, with pause and stop."""

import logging
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any, NamedTuple

import param

from ushapelet.errors import OUT_OF_MEMORY, InputError

Work = Callable[[], Generator[Any, None, None]]

_log = logging.getLogger(__name__)


class _Delivery(NamedTuple):
    snapshot: Any


class _Worker:
    """Drains one generator. It only stores what it gets: the page's thread does the rest."""

    def __init__(self, work: Work) -> None:
        self.newest: _Delivery | None = None
        self.error = ""
        self.cancelled = False
        self.unpaused = threading.Event()
        self.unpaused.set()
        # A plain thread forgets its target when it ends. Libraries keep threads, and so its data.
        self.thread = threading.Thread(None, self._run, "ushapelet-job", [work], daemon=True)

    def cancel(self) -> None:
        self.cancelled = True
        self.unpaused.set()

    def _run(self, work: Work) -> None:
        try:
            with closing(work()) as snapshots:
                for snapshot in snapshots:
                    self.newest = _Delivery(snapshot)
                    self.unpaused.wait()
                    if self.cancelled:
                        return
        except BaseException as error:  # a panic in a Rust library is no Exception
            if not self.cancelled:
                self.error = _explain(error)


def _explain(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    _log.error("A job failed", exc_info=error)
    return (
        f"Something went wrong ({type(error).__name__}: {error}). "
        "The terminal that started ushapelet has the details."
    )


class Job(param.Parameterized):
    """A slot for one piece of background work at a time.

    Every method is for the page's thread, which calls `poll` while the job is running.
    """

    status: param.Selector[str] = param.Selector(
        objects=["idle", "running", "paused", "stopped", "done", "failed"]
    )
    error = param.String(doc="Why the job failed, in words for the user")
    elapsed = param.Number(0.0, doc="Seconds of work, pauses left out")

    def __init__(self) -> None:
        super().__init__()
        self._worker: _Worker | None = None
        self._receive: Callable[[Any], None] = lambda snapshot: None
        self._delivered: _Delivery | None = None
        self._clock = 0.0
        self._first_progress: tuple[float, float] | None = None

    @property
    def active(self) -> bool:
        return self.status in ("running", "paused")

    def start(self, work: Work, receive: Callable[[Any], None]) -> None:
        """Drain `work()` in place of any earlier work. `receive` gets the newest snapshots."""
        self._release()
        self._worker, self._receive = _Worker(work), receive
        self._clock = time.monotonic()
        self._worker.thread.start()
        self.param.update(status="running", error="", elapsed=0.0)

    def call(self, function: Callable[[], Any], receive: Callable[[Any], None]) -> None:
        """Like `start`, for work that has a single result."""

        def work() -> Generator[Any, None, None]:
            yield function()

        self.start(work, receive)

    def poll(self) -> None:
        """Hand over the newest snapshot, and notice the end."""
        worker = self._worker
        if worker is None or self.status != "running":
            return
        ended = not worker.thread.is_alive()  # read first, so as not to miss the last snapshot
        now = time.monotonic()
        self.elapsed += now - self._clock
        self._clock = now
        newest = worker.newest
        if newest is not None and newest is not self._delivered:
            self._delivered = newest
            progress = getattr(newest.snapshot, "progress", 0)
            if progress and self._first_progress is None:
                self._first_progress = (self.elapsed, progress)
            try:
                self._receive(newest.snapshot)
            except Exception as error:
                ended, worker.error = True, _explain(error)
        if ended and worker is self._worker:
            self._release()
            self.param.update(status="failed" if worker.error else "done", error=worker.error)

    def time_left(self, progress: float) -> float | None:
        """Seconds to go at the pace since the first progress, which leaves compiling out."""
        if self._first_progress is None:
            return None
        since, done = self._first_progress
        if progress <= done or self.elapsed - since < 0.5:
            return None
        return (self.elapsed - since) * (1 - progress) / (progress - done)

    def pause(self) -> None:
        self.poll()
        if self._worker and self.status == "running":
            self._worker.unpaused.clear()
            self.status = "paused"

    def resume(self) -> None:
        if self._worker and self.status == "paused":
            self._clock = time.monotonic()
            self._worker.unpaused.set()
            self.status = "running"

    def stop(self) -> None:
        """End at once with what has arrived. The thread leaves at its next snapshot."""
        self.poll()
        if self.active:
            self._release()
            self.status = "stopped"

    def reset(self) -> None:
        """Drop any work, and whatever it has yet to deliver."""
        self._release()
        self.param.update(status="idle", error="", elapsed=0.0)

    def _release(self) -> None:
        if self._worker:
            self._worker.cancel()
        self._worker = self._delivered = self._first_progress = None
