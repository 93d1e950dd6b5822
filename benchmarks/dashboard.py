"""How quickly the dashboard answers in Chromium, on 2,000 series of 500 samples. For Linux.

    python benchmarks/dashboard.py [--repeats N]

Times run from the click, or from launching the server, to the frame that the browser paints.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser

import ushapelet
from common import peak_memory
from visiting import SAYS, Server, Tab, chromium

# Clicks a button, and gives the seconds until a frame with `text` in `element` has been painted.
# A plot's caption and its data arrive in one message.
_CLICK_AND_TIME = """
async (button, [element, text]) => {
    const frame = () => new Promise(requestAnimationFrame)
    const says = SAYS
    const start = performance.now()
    button.click()
    while (!says(element, text)) await frame()
    await frame()
    await frame()
    return (performance.now() - start) / 1000
}
""".replace("SAYS", SAYS.strip())


def timed_click(tab: Tab, button: str, card: str, text: str) -> float:
    return tab.button(button).evaluate(_CLICK_AND_TIME, [tab.card(card).element_handle(), text])


def fresh_install(folder: Path) -> dict[str, str]:
    """An environment as pip leaves it: Python's bytecode is there, and numba's cache is empty."""
    python = {"PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
    imports = "ushapelet_app.frame, holoviews.plotting.bokeh, ushapelet.discovery.warmup as w"
    subprocess.run(
        [sys.executable, "-c", f"import {imports}; w.warm_up()"],
        env=os.environ | python | {"NUMBA_CACHE_DIR": str(folder / "discarded")},
        check=True,
    )
    return python | {"NUMBA_CACHE_DIR": str(folder / "numba")}


def start_up(browser: Browser, file: Path, caches: dict[str, str]) -> tuple[float, float]:
    """Seconds from launch to the page, and to a first u-shapelet when Start is clicked at once."""
    launched = time.perf_counter()
    with Server(file, **caches) as server:
        tab = Tab(browser, server.url)
        page = time.perf_counter() - launched
        timed_click(tab, "Start search", "series", "The best u-shapelet")
        result = time.perf_counter() - launched
        tab.page.close()
    return page, result


def clicks(browser: Browser, server: Server) -> tuple[float, float]:
    """Seconds from Start to a first u-shapelet, and from Stop to its answer, in a new tab."""
    tab = Tab(browser, server.url)
    tab.page.wait_for_timeout(3000)  # a person reads the page first
    first = timed_click(tab, "Start search", "series", "The best u-shapelet")
    tab.page.wait_for_timeout(1000)
    stop = timed_click(tab, "Stop", "status", "Stopped")
    tab.page.close()
    return first, stop


def report(name: str, seconds: tuple[float, ...], target: float | None = None) -> None:
    spread = f" ({min(seconds):.2f} to {max(seconds):.2f})" if len(seconds) > 1 else ""
    aim = f"; target {target:g} s" if target else ""
    print(f"{name:<38}{statistics.median(seconds):6.2f} s{spread}{aim}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    print(f"{os.cpu_count()} cores, shared by the server and the browser")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        file, caches = Path(folder) / "series.csv", fresh_install(Path(folder))
        data = ushapelet.samples.hidden_patterns(2000, 500)
        np.savetxt(file, np.array(data.series), fmt="%.4f", delimiter=",")

        page, result = start_up(browser, file, caches)
        report("First start ever, to the page", (page,))
        report("First start ever, to a u-shapelet", (result,), 20)
        pages, results = zip(
            *(start_up(browser, file, caches) for _ in range(repeats)), strict=True
        )
        report("Later start, to the page", pages)
        report("Later start, to a u-shapelet", results, 5)
        with Server(file, **caches) as server:
            firsts, stops = zip(*(clicks(browser, server) for _ in range(repeats)), strict=True)
            report("Start search, to a u-shapelet", firsts, 1)
            report("Stop, to its answer", stops, 0.3)
            tab = Tab(browser, server.url)
            tab.search()
            peak = peak_memory(server.process.pid)
            print(f"Server's peak memory, after those and a whole search: {peak:.0f} MB")


if __name__ == "__main__":
    main()
