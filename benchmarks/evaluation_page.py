"""How long each study takes from the Evaluate page, with its defaults, on a bundled sample."""

import os
import sys
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from common import print_header, print_row
from ushapelet.evaluation import QUESTIONS

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from dashboard_driver import Server, Tab, find_chromium

STUDIES = {
    "Trace": ("advice", "classification"),
    "Power demand": ("prediction", "structure"),
    "Speech": ("reconstruction", "noise", "auditory", "hearing"),
}


def cpu_seconds(pid: int) -> float:
    """Of the server, where the system tells."""
    file = Path(f"/proc/{pid}/stat")
    if not file.exists():
        return float("nan")
    return sum(map(int, file.read_text().rpartition(")")[2].split()[11:13])) / os.sysconf(
        "SC_CLK_TCK"
    )


def time_studies(browser: Browser, server: Server, sample: str) -> None:
    tab = Tab(browser, server.url)
    tab.page.set_default_timeout(600_000)
    tab.go("Data")
    tab.button("Samples").click()
    tab.card("samples").get_by_text(sample, exact=True).click()
    tab.page.locator(".source").get_by_text(sample).wait_for()
    tab.go("Evaluate")
    for study in STUDIES[sample]:
        tab.card("questions").get_by_text(QUESTIONS[study]).click()
        tab.card("about").get_by_text(QUESTIONS[study]).wait_for()
        start, cpu = time.perf_counter(), cpu_seconds(server.process.pid)
        tab.button("Run the study").click()
        tab.plot(f"{study}-1", "view.has_finished()")
        took = time.perf_counter() - start
        print_row(study, sample, took, cpu_seconds(server.process.pid) - cpu)
    tab.page.close()


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=find_chromium())
        print_header("Study", "Sample", "Seconds", "CPU seconds of the server")
        for name in STUDIES:
            with Server() as running:
                time_studies(chromium, running, name)
