"""Threads that jobs side by side share equally."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from time import thread_time
from typing import Any

# How far a job may fall behind the others, and make up for it, while it has no block waiting.
_CREDIT_SECONDS = 0.5


@dataclass(eq=False)
class _Account:
    seconds: float = 0.0
    blocks: deque[tuple[Future[Any], Callable[[], Any]]] = field(default_factory=deque)


class FairPool(Executor):
    """A free thread goes to the job that has had the least time. A job is a thread that submits.

    In order of arrival, a job of many small rounds would wait, at each, for all that the others
    have queued.
    """

    def __init__(self, threads: int) -> None:
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="ushapelet")
        self._lock, self._job = threading.Lock(), threading.local()
        self._waiting: list[_Account] = []
        self._par = 0.0  # what the jobs in progress have had

    def submit(self, function: Callable[..., Any], /, *given: Any, **named: Any) -> Future[Any]:
        future: Future[Any] = Future()
        account = vars(self._job).setdefault("account", _Account())
        with self._lock:
            if not account.blocks:
                account.seconds = max(account.seconds, self._par - _CREDIT_SECONDS)
                self._waiting.append(account)
            account.blocks.append((future, partial(function, *given, **named)))
        self._threads.submit(self._run_one)
        return future

    def _run_one(self) -> None:
        with self._lock:
            account = min(self._waiting, key=lambda waiting: waiting.seconds)
            self._par = max(self._par, account.seconds)
            future, block = account.blocks.popleft()
            if not account.blocks:
                self._waiting.remove(account)
        if not future.set_running_or_notify_cancel():
            return
        began = thread_time()
        try:
            future.set_result(block())
        except BaseException as error:
            future.set_exception(error)
        with self._lock:
            account.seconds += thread_time() - began
