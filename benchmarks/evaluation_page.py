"""How long each study takes from the Evaluate page, with its defaults, on a bundled sample."""

import os
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from common import print_header, print_row
from ushapelet.evaluation import QUESTIONS

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from dashboard_driver import Server, Tab, find_chromium

STUDIES = {
    "Trace": ("advice", "classification"),
    "Power demand": ("prediction", "structure"),
    "Speech": ("reconstruction", "noise", "auditory", "hearing", "advice"),
}


def cpu_seconds(pid: int) -> float:
    """Of the server, where the system tells."""
    file = Path(f"/proc/{pid}/stat")
    if not file.exists():
        return float("nan")
    return sum(map(int, file.read_text().rpartition(")")[2].split()[11:13])) / os.sysconf(
        "SC_CLK_TCK"
    )


if __name__ == "__main__":
    with Server() as server, sync_playwright() as playwright:
        tab = Tab(playwright.chromium.launch(executable_path=find_chromium()), server.url)
        tab.page.set_default_timeout(600_000)
        print_header("Study", "Sample", "Seconds", "CPU seconds of the server")
        for sample, studies in STUDIES.items():
            tab.go("Data")
            tab.button("Samples").click()
            tab.card("samples").get_by_text(sample, exact=True).click()
            tab.page.locator(".source").get_by_text(sample).wait_for()
            tab.go("Evaluate")
            for study in studies:
                tab.card("questions").get_by_text(QUESTIONS[study]).click()
                tab.card("about").get_by_text(QUESTIONS[study]).wait_for()
                start, cpu = time.perf_counter(), cpu_seconds(server.process.pid)
                tab.button("Run the study").click()
                tab.plot(f"{study}-1", "view.has_finished()")
                took = time.perf_counter() - start
                print_row(study, sample, took, cpu_seconds(server.process.pid) - cpu)
