"""Redraw what has changed: one drawing at a time, not too often, and only what is on show."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from copy import copy
from dataclasses import dataclass

import param
from bokeh.document import Document
from panel.io import hold, state
from panel.viewable import Viewable

# A click takes many turns of the event loop to arrive. With no break between drawings, it would
# wait for one at every turn.
_BREAK_MS = 40


@dataclass
class _Drawing:
    draw: Callable[[], None]
    holders: tuple[Viewable, ...]
    rest: float
    due_since: int | None = None
    next_time: float = 0.0


class _Loop:
    """Runs on the server's event loop, which is free for clicks between any two drawings."""

    def __init__(self, document: Document, poll: Callable[[], bool]) -> None:
        self.drawings: list[_Drawing] = []
        self._document, self._poll = document, poll
        self._scheduled = False
        self.ticks = 0

    def wake(self, delay: int = 0) -> None:
        if not self._scheduled:
            self._scheduled = True
            self._document.add_timeout_callback(self._tick, delay)

    def due(self) -> list[_Drawing]:
        """In the order of asking and, among those asked for together, of `follow`."""
        asked = (drawing for drawing in self.drawings if drawing.due_since is not None)
        on_show = (d for d in asked if all(holder.visible for holder in d.holders))
        return sorted(on_show, key=lambda drawing: drawing.due_since or 0)

    def _tick(self) -> None:
        working = True
        self.ticks += 1
        try:
            # Panel drops held changes until the browser has said that it is ready.
            with hold(self._document) if state.loaded else nullcontext():
                working = self._poll()
                ready = [d for d in self.due() if d.next_time <= time.monotonic()]
                if ready:
                    drawing = ready[0]
                    drawing.due_since = None
                    working = True  # a drawing may start a job, which the next turn must poll
                    drawing.draw()
                    drawing.next_time = time.monotonic() + drawing.rest
        finally:
            self._scheduled = False
            if working or self.due():
                self.wake(_BREAK_MS)


class Painter:
    """`poll` takes in the results of background work, and says whether more are to come."""

    def __init__(self, document: Document, poll: Callable[[], bool]) -> None:
        self._loop = _Loop(document, poll)
        self._holders: tuple[Viewable, ...] = ()

    def within(self, holder: Viewable) -> "Painter":
        """A painter whose drawings wait while `holder` is hidden."""
        inner = copy(self)
        inner._holders = (*self._holders, holder)
        self.wake_on(holder.param.visible)
        return inner

    def follow(
        self,
        draw: Callable[[], None],
        *causes: param.Parameter,
        rest: float = 0.3,
        delay: float = 0,
    ) -> None:
        """Call `draw` soon, and after any of `causes` changes.

        `rest` is the least time between two calls, and `delay` between a change and its call.
        """
        drawing = _Drawing(draw, self._holders, rest)
        self._loop.drawings.append(drawing)

        def request(*_: object) -> None:
            if drawing.due_since is None:
                drawing.due_since = self._loop.ticks
            if delay:
                drawing.next_time = time.monotonic() + delay
            self._loop.wake()

        for cause in causes:
            cause.owner.param.watch(request, cause.name)
        request()

    def when_idle(self, draw: Callable[[], None], *causes: param.Parameter) -> None:
        """Like `follow`, for work that can wait until the page has loaded and settled."""
        state.onload(lambda: self.follow(draw, *causes, delay=0.5))

    def wake_on(self, *causes: param.Parameter) -> None:
        for cause in causes:
            cause.owner.param.watch(lambda *_: self._loop.wake(), cause.name)
