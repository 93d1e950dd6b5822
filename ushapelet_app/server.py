"""Serve the dashboard to this computer alone."""

import gc
import logging
import os
import socket
import sys
import warnings
import webbrowser
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any
from weakref import WeakSet, finalize

from tornado.websocket import WebSocketClosedError

from ushapelet.errors import InputError
from ushapelet.memory import release_memory
from ushapelet.workers import Workers
from ushapelet_app import stopping
from ushapelet_app.state.warmup import start_warm_up

_LOOPBACK = "127.0.0.1"
_LAST_WRITE_SECONDS = 0.5
_FREEING_MS = 5000
_closed_tabs: WeakSet[Any] = WeakSet()


def serve(
    files: list[Path], port: int, open_browser: bool, machine: Mapping[str, Any] = {}
) -> None:
    """Serve until Ctrl-C. Every tab opens on `files`, or on a sample. Port 0 takes a free one."""
    port = _available(port)
    Workers.create(**machine)  # so that a missing cluster or GPU is refused now, not at each run
    with _without_garbage_collection():
        from panel.io import state
        from panel.io.server import get_server

        from ushapelet_app.project.archive import from_files

        with stopping.reading(files):
            source = from_files(files) if files else None

        def open_tab() -> Any:
            _end_when_closed(state.curdoc)
            finalize(state.curdoc, server.io_loop.add_callback, release_memory)
            return create_app(source, machine)

        server = get_server(
            {"/": open_tab},
            title="ushapelet",
            address=_LOOPBACK,
            port=port,
            websocket_origin=[f"{_LOOPBACK}:{port}", f"localhost:{port}"],
            check_unused_sessions_milliseconds=1000,
            # The wait for a slow browser. Panel's second try at a page would use the network.
            unused_session_lifetime_milliseconds=300_000,
            # Pings are for proxies, and one that meets a closing tab leaves a traceback.
            keep_alive_milliseconds=0,
        )
        _end_on_signals()
        # The port is open, so the browser can start while the rest is imported. Its request waits.
        address = f"http://{_LOOPBACK}:{port}/"
        print(f"ushapelet is running at {address} (Ctrl-C ends it)", flush=True)
        if open_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        from ushapelet_app.frame import create_app

        import_module("holoviews.plotting.bokeh")
    logging.getLogger("asyncio").addFilter(_matters)
    # Harmless, and comes whenever a table is added to a page that is already open.
    warnings.filterwarnings("ignore", "reference already known")
    sys.setswitchinterval(0.001)  # or each step of answering a click waits 5 ms for a busy job
    server.start()
    server.io_loop.call_later(1.5, start_warm_up)  # unless a tab has asked for it by then
    # Before any tab: the first callback starts a lasting task of Panel's, which keeps its caller.
    server.io_loop.add_callback(state.add_periodic_callback, _free_closed_tabs, _FREEING_MS)
    server.io_loop.start()


def _end_when_closed(document: Any) -> None:
    def end(_: object) -> None:
        document.session_context.session.request_expiration()
        _closed_tabs.add(document)

    document.on_event("connection_lost", end)


def _free_closed_tabs() -> None:
    """Panel collects once after a tab closes, which is too soon if its job has yet to stop."""
    if _closed_tabs:
        gc.collect()


def _end_on_signals() -> None:
    """Panel's and Bokeh's handlers wait for the event loop, for the jobs and for the compiler."""
    from ushapelet import scratch
    from ushapelet_app.project.kept import stop_writing

    def end(_: int) -> None:
        try:
            stop_writing(_LAST_WRITE_SECONDS)
            scratch.remove_all()
        finally:
            os._exit(0)

    stopping.handle_by(end)


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Imports make no garbage, and looking for it costs a sixth of their time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(20_000)  # building a page, too, makes many objects and little garbage
        gc.enable()


def _matters(record: logging.LogRecord) -> bool:
    """Panel leaves a traceback whenever a tab is closed while an update is on its way to it."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def _available(port: int) -> int:
    try:
        with socket.create_server((_LOOPBACK, port)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError):
        raise InputError(
            f"Port {port} is in use or not allowed. Choose another with --port, or --port 0 for "
            "any free one."
        ) from None
