"""Run one of the engine's generators to its end, with a progress bar on a terminal."""

import sys
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from threading import RLock
from typing import Any, TypeVar

from ushapelet_app import stopping

Snapshot = TypeVar("Snapshot")

_LAYOUT = "{percentage:3.0f}% |{bar:24}| {elapsed} gone, {remaining} left  {desc}"
_GLANCE_SECONDS = 0.05


def follow(
    snapshots: Iterable[Snapshot],
    status: Callable[[Snapshot], str],
    show_so_far: Callable[[Snapshot], None] | None = None,
) -> Snapshot:
    """The last snapshot. Ctrl-C hands the newest to `show_so_far` before it ends the command."""
    from tqdm import tqdm

    tqdm.set_lock(RLock())  # its own is shared between processes, and would outlive this one
    newest: deque[Any] = deque(maxlen=1)
    stops: list[int] = []

    def drain() -> None:
        for snapshot in snapshots:
            newest.append(snapshot)
            if stops:
                return
            bar.set_description_str(status(snapshot), refresh=False)
            bar.update(min(newest[0].progress, 0.999) - bar.n)

    with tqdm(total=1.0, desc="Preparing", bar_format=_LAYOUT, disable=None, leave=False) as bar:
        if show_so_far is None:
            drain()
            return newest[0]
        # On a thread, since a signal is not heard during a compiled call.
        with ThreadPoolExecutor(1) as thread, stopping.postponed() as stops:
            work = thread.submit(drain)
            while not stops and not wait([work], _GLANCE_SECONDS).done:
                pass
            if stops and newest:
                bar.close()
                print(
                    "Stopped. This is the result so far, and no file is written.", file=sys.stderr
                )
                show_so_far(newest[0])
                sys.stdout.flush()
        work.result()
    return newest[0]
