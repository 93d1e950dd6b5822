"""Ctrl-C, and the other signals that ask a process to end.

A KeyboardInterrupt waits for a compiled call to return, can be swallowed by an import or by the
compiler, and then waits for every thread. So the system itself ends a command, except in the few
stretches that have something to finish or to remove.
"""

import os
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
_PACKED = (".zip", ".gz")


def leave_to_the_system() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def handle_by(handle: Callable[[int], None]) -> ExitStack:
    """Until the result is closed. A signal that is ignored, as under `nohup`, stays so."""
    handling = ExitStack()
    for number in _SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:
            replaced = signal.signal(number, lambda arrived, _: handle(arrived))
            handling.callback(signal.signal, number, replaced)
    return handling


@contextmanager
def postponed() -> Iterator[list[int]]:
    """Signals are noted in the list, and take effect at the end."""
    arrived: list[int] = []
    try:
        with handle_by(arrived.append):
            yield arrived
    finally:
        if arrived:
            signal.raise_signal(arrived[0])


@contextmanager
def reading(files: Iterable[str | os.PathLike[str]]) -> Iterator[None]:
    """A signal first removes whatever has been unpacked from `files`."""
    from ushapelet import scratch

    def end(number: int) -> None:
        scratch.remove_all()
        handling.close()
        signal.raise_signal(number)

    with handle_by(end) if any(map(_may_be_packed, files)) else ExitStack() as handling:
        yield


def _may_be_packed(path: str | os.PathLike[str]) -> bool:
    return str(path).lower().endswith(_PACKED) or os.path.isdir(path)  # noqa: PTH112 - never raises
