"""A user's visit to the dashboard in Chromium, with what each step costs. For Linux."""

import http.client
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import Browser, Locator, sync_playwright

from common import forget_peak, peak_memory
from ushapelet.evaluation import QUESTIONS

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from dashboard_driver import SAYS, Server, Tab, find_chromium

__all__ = ["SAYS", "STARTS", "Cost", "Server", "Tab", "Visit", "chromium"]

STARTS = {"Search": "Start search", "Clusters": "Find clusters", "Kernels": "Learn kernels"}
_PATIENCE_MS = 1_800_000
_QUIET_SECONDS, _IDLE_SHARE = 0.5, 0.07
# Counts what the server sends, and notes the longest task, during which a page cannot answer.
_METER = """
window.meter = {bytes: 0, last: 0, longest: 0}
window.WebSocket = class extends WebSocket {
    constructor(...given) {
        super(...given)
        this.addEventListener("message", ({data}) => {
            meter.bytes += data.byteLength ?? data.length
            meter.last = Date.now() / 1000
        })
    }
}
new PerformanceObserver(tasks => {
    for (const {startTime, duration} of tasks.getEntries()) {
        meter.longest = Math.max(meter.longest, duration)
        const end = (performance.timeOrigin + startTime + duration) / 1000
        meter.last = Math.max(meter.last, end)
    }
}).observe({entryTypes: ["longtask"]})
"""


class Cost(NamedTuple):
    """Memory is the server's peak, in MB. A stall is the longest time without an answer."""

    seconds: float
    server_cpu: float
    browser_cpu: float
    memory: float
    server_stall: float
    browser_stall: float
    bytes_sent: int


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


class _Knocker(threading.Thread):
    """Asks the server for a small file again and again, which only its event loop can answer."""

    def __init__(self, url: str) -> None:
        super().__init__(daemon=True)
        self.longest, self._connection = 0.0, http.client.HTTPConnection(urlsplit(url).netloc)

    def run(self) -> None:
        with suppress(OSError, http.client.HTTPException):  # the server has ended
            while True:
                began = time.perf_counter()
                self._connection.request("HEAD", "/static/js/bokeh-gl.min.js")
                self._connection.getresponse().read()
                self.longest = max(self.longest, time.perf_counter() - began)
                time.sleep(0.1)


class _Metered:
    """A browser whose pages have the meter."""

    def __init__(self, browser: Browser) -> None:
        self._browser = browser

    def new_page(self, **options: Any) -> Any:
        page = self._browser.new_page(**options)
        page.add_init_script(_METER)
        return page


class Visit(Tab):
    """Each action returns once its result is on the page."""

    def __init__(self, browser: Browser, server: Server) -> None:
        super().__init__(_Metered(browser), server.url, (1440, 860))
        self.page.set_default_timeout(_PATIENCE_MS)
        self.pid, self._knocker = server.process.pid, _Knocker(server.url)
        self._knocker.start()
        self._devtools = self.page.context.new_cdp_session(self.page)
        self._devtools.send("Performance.enable")

    def cost(self, action: Callable[[], Any]) -> Cost:
        """From the action to the last update that it brings, with the server at rest again."""
        self.page.evaluate("Object.assign(meter, {bytes: 0, longest: 0})")
        forget_peak(self.pid)
        self._knocker.longest, cpu, began = 0.0, self._cpu(), time.time()
        browser_cpu = self._browser_cpu()
        action()
        meter = self.settle()
        return Cost(
            max(meter["last"] - began, 0),
            self._cpu() - cpu,
            self._browser_cpu() - browser_cpu,
            peak_memory(self.pid),
            self._knocker.longest,
            meter["longest"] / 1000,
            meter["bytes"],
        )

    def settle(self) -> dict[str, Any]:
        while True:
            cpu = self._cpu()
            time.sleep(_QUIET_SECONDS)
            meter = self.page.evaluate("meter")
            idle = self._cpu() - cpu < _IDLE_SHARE * _QUIET_SECONDS
            if idle and time.time() - meter["last"] > _QUIET_SECONDS:
                return meter

    def open(self, *files: Path) -> None:
        """Files or a folder, up to the proposal of a cut."""
        self.go("Data")
        self.give("folder" if files[0].is_dir() else "upload", *files)
        self.expect(self.page.locator(".source").get_by_text(files[0].stem))

    def give(self, card: str, *files: Path) -> None:
        self.card(card).locator("input[type=file]").first.set_input_files(files)

    def apply_steps(self) -> None:
        self.button("Apply").click()
        self.expect(self.card("verdict").get_by_text("Ready"))

    def run(self, start: str) -> None:
        """Press a page's start button, and wait for the end."""
        self.button(start).click()
        self.expect(self.button("Next:"))

    def ask(self, study: str) -> None:
        self.card("questions").get_by_text(QUESTIONS[study]).click()
        self.card("about").get_by_text(QUESTIONS[study]).wait_for()

    def open_report(self) -> None:
        self.go("Export")
        self.expect(self.page.locator("iframe[title=Report]"))

    def fetch(self, label: str) -> Path:
        """The file that a button gives, left on the disk."""
        with self.page.expect_download() as arriving:
            self.page.get_by_role("button", name=label, exact=True).first.click()
        return Path(arriving.value.path())

    def expect(self, result: Locator) -> None:
        """Looked for only when the server rests: searching the page would take a core from it."""
        failure = self.page.locator(".notice.error").filter(visible=True)
        limit = time.monotonic() + _PATIENCE_MS / 1000
        while self.settle() and not result.filter(visible=True).count():
            if failure.count() or time.monotonic() > limit:
                raise RuntimeError(failure.all_inner_texts() or f"{result} never came")

    def _browser_cpu(self) -> float:
        metrics = self._devtools.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")

    def _cpu(self) -> float:
        return sum(psutil.Process(self.pid).cpu_times()[:2])
