"""Tabs side by side, tabs closed mid-run, and jobs that fail. benchmarks/endurance.py has more."""

import numpy as np
import pytest

from crowd import COUNTING, FLAGS, SERVING, Member, alive
from dashboard_driver import Server, Tab
from light_tab import START, UNDER_WAY, visit
from ushapelet import samples

# While a file of that name is in the server's folder, runs fail, go on for ever or find no memory.
_ON_DEMAND = """
import functools, os, tempfile, time
import ushapelet, ushapelet.evaluation, ushapelet.io, ushapelet.kernels.learning, ushapelet.memory
from ushapelet_app.export.files import Export

def asked(name):
    return os.path.exists(os.path.join(tempfile.gettempdir(), name))

def check(name):
    if asked("fail"):
        raise RuntimeError(f"broken {name}")

def call(name, work):
    return lambda *given, **named: check(name) or work(*given, **named)

def run(name, work):
    def snapshots(*given, **named):
        for snapshot in work(*given, **named):
            yield snapshot
            check(name)
            while asked("linger"):
                time.sleep(0.05)
                yield snapshot
    return snapshots

free = ushapelet.memory.free_memory
ushapelet.memory.free_memory = lambda: 0 if asked("cramp") else free()
ushapelet.memory._SLIGHT_BYTES = 0

for wrap, owner, names in [
    (run, ushapelet, ["search", "cluster"]),
    (run, ushapelet.kernels.learning, ["learn"]),
    (run, ushapelet.evaluation, ["evaluate"]),
    (call, ushapelet.io, ["read"]),
    (call, Export, ["report"]),
]:
    for name in names:
        work = getattr(owner, name)
        setattr(owner, name, functools.wraps(work)(wrap(name, work)))
"""


@pytest.fixture(scope="module")
def server(browser):
    script = COUNTING + _ON_DEMAND + SERVING
    with Server(command=["-c", script, *FLAGS], NUMBA_THREADING_LAYER="workqueue") as running:
        yield running


@pytest.fixture
def demand(server):
    """Switches the server to "fail", "linger" or "cramp", or with None back."""

    def switch(name):
        for flag in "fail", "linger", "cramp":
            (server.temp / flag).unlink(missing_ok=True)
        if name:
            (server.temp / name).touch()

    yield switch
    switch(None)


def test_tabs_at_work_together_get_their_own_results(browser, server, demand):
    members = [Member(browser, server, page, 30 + i, i) for i, page in enumerate(START)]
    demand("linger")
    for member in members:
        member.start.click()
        member.button("Stop").wait_for()
    demand(None)
    for member in members:
        member.check()
        member.page.close()
    assert "Traceback" not in server.log


def test_tabs_closed_mid_run_leave_nothing_behind(server, demand, until):
    demand("linger")
    visit(server.url, START, until=UNDER_WAY)
    assert server.log.count("+Workspace") >= 3
    until(lambda: not any(alive(server).values()))
    assert "Traceback" not in server.log


def test_a_failed_job_says_so_and_can_be_run_again(browser, server, demand, tmp_path):
    def fail_then_work(name, act, result):
        demand("fail")
        act()
        tab.wait_for(f"Something went wrong (RuntimeError: broken {name})")
        demand(None)
        act()
        result.filter(visible=True).first.wait_for()
        tab.page.get_by_text("Something went wrong").filter(visible=True).wait_for(state="hidden")

    tab = Tab(browser, server.url)
    np.save(tmp_path / "next.npy", np.array(samples.cylinder_bell_funnel(24, 64).series))
    loaded = tab.page.get_by_text("24 series of 64 samples")
    fail_then_work("read", lambda: tab.upload(tmp_path / "next.npy"), loaded)
    demand("cramp")
    tab.go("Search")
    tab.button("Start search").click()
    tab.wait_for("of memory, and 0 MB is free")
    for page, name in zip(START, ("search", "cluster", "learn"), strict=True):
        tab.go(page)
        fail_then_work(name, tab.button(START[page]).click, tab.button("Next:"))
    tab.go("Evaluate")
    tab.card("questions").get_by_text("How few events").click()
    tab.status.get_by_text("How few events").wait_for()
    fail_then_work("evaluate", tab.button("Run the study").click, tab.page.get_by_text("Finished"))

    demand("fail")
    tab.go("Export")
    tab.wait_for("broken report")
    tab.button("Download the report").click()
    tab.wait_for("The file could not be made")
    demand(None)
    assert b"next.npy" in tab.download("Download the report")[1]
    assert not tab.errors
    tab.page.close()
