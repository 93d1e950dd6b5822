"""Compile or load the engine's loops once per process, in the background."""

from concurrent.futures import Future
from functools import cache
from threading import Thread


@cache
def warm_up() -> Future[None]:
    """Starts on the first call. The future is done once a search would begin without delay."""
    ready: Future[None] = Future()

    def run() -> None:
        try:
            from ushapelet.discovery import warmup

            warmup.warm_up()
        finally:
            ready.set_result(None)

    Thread(target=run, name="ushapelet-warm-up", daemon=True).start()
    return ready
