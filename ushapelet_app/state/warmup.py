"""Compile or load the engine's loops once per process, in the background."""

from threading import Event, Lock, Thread

# Set once a search would begin without delay.
engine_ready = Event()
_once = Lock()


def start_warm_up() -> None:
    if _once.acquire(blocking=False):
        Thread(target=_warm_up, name="ushapelet-warm-up", daemon=True).start()


def _warm_up() -> None:
    try:
        from ushapelet.discovery.warmup import warm_up

        warm_up()
    finally:
        engine_ready.set()
