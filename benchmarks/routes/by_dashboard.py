"""Each feature in Chromium, from the click to the last update of the page."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from common import peak_memory
from routes.catalogue import FEATURES, SECOND, STUDIES, SUBJECTS, Taken
from visiting import STARTS, Server, Visit, chromium

_PAGES = {"search": "Search", "cluster": "Clusters", "learn": "Kernels"}
_OPENING = ("load", "prepare")


def measure(folder: Path, features: list[str], environment: dict[str, str]) -> dict[str, Taken]:
    """Each input has a tab to itself."""
    with chromium() as browser:
        launched = time.perf_counter()
        with Server(**environment) as server:
            visit = Visit(browser, server)
            costs = {"start-up": Taken(time.perf_counter() - launched, peak_memory(visit.pid))}
            files = dict.fromkeys(FEATURES[name].file for name in features[1:])
            for number, file in enumerate(files):
                if number:
                    visit.page.close()
                    visit = Visit(browser, server)
                own = [name for name in features[1:] if FEATURES[name].file == file]
                if own[0] not in _OPENING:
                    visit.open(folder / file)
                for name in own:
                    actions = [_ready(visit, folder, name)]
                    actions += [visit.apply_steps] * (name == "prepare")
                    visit.settle()
                    parts = [visit.cost(action) for action in actions]
                    costs[name] = Taken(sum(p.seconds for p in parts), max(p.memory for p in parts))
    return costs


def _ready(visit: Visit, folder: Path, feature: str) -> Callable[[], Any]:
    """Go to where a feature is, and give the action that is timed."""
    if feature in _OPENING:
        visit.go("Data")
        return partial(visit.open, folder / FEATURES[feature].file)
    if feature in _PAGES:
        visit.go(_PAGES[feature])
        return partial(visit.run, STARTS[_PAGES[feature]])
    if feature in STUDIES:
        visit.go("Evaluate")
        visit.ask(feature)
        if feature == "subjects":
            visit.give("table-upload", folder / SUBJECTS)
        return partial(visit.run, "Run the study")
    if feature == "figure":
        visit.go("Map")
        arrow = visit.card("places").get_by_role("button", name="Download figure")
        return lambda: (arrow.click(), visit.fetch("PNG"), visit.page.keyboard.press("Escape"))
    if feature == "open":
        visit.go("Project")
        return partial(visit.give, "open", folder / "saved.ushapelet")
    if feature == "assign":
        visit.go("Clusters")
        visit.go("Second file")
        done = visit.button("Download its labels")
        return lambda: (visit.give("second-upload", folder / SECOND), visit.expect(done))
    return {
        "report": visit.open_report,
        "export": partial(visit.fetch, "Export everything"),
        "save": lambda: visit.fetch("Save project").rename(folder / "saved.ushapelet"),
    }[feature]
