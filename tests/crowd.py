"""Many tabs on one server, for the endurance tests and their benchmark."""

from collections import Counter

import numpy as np

import ushapelet
from dashboard_driver import Tab
from light_tab import START
from ushapelet.workers import drain
from ushapelet_app.project import open_project

# Goes before a server's script: its log then tells when each of these is made (+) and freed (-).
COUNTING = """
import os, weakref
from bokeh.document import Document
from bokeh.io import curdoc
from ushapelet_app.state.jobs import _Worker
from ushapelet_app.state.workspace import Workspace

def count(kind, begin):
    def counted(self, *given, **named):
        os.write(2, f"+{kind.__name__}\\n".encode())
        weakref.finalize(self, os.write, 2, f"-{kind.__name__}\\n".encode())
        begin(self, *given, **named)
    kind.__init__ = counted

curdoc()  # the one outside any tab, which lasts
for kind in Document, Workspace, _Worker:
    count(kind, kind.__init__)
"""
SERVING = "from ushapelet_app.cli import main; main()"
FLAGS = ["app", "--port", "0", "--no-browser"]

# For each page: the engine's function, the project's name for its result, and that as numbers.
_WORK = {
    "Search": ("search", "search", lambda found: [*found.best.candidate, *found.best.orderline]),
    "Clusters": ("cluster", "clusters", lambda found: [*found.labels, *found.confidence]),
    "Kernels": ("learn", "kernels", lambda found: np.concatenate(found.kernels)),
}


def alive(server):
    """How many documents, workspaces and job threads a `COUNTING` server holds."""
    lines = Counter(server.log.splitlines())
    return {k: lines[f"+{k}"] - lines[f"-{k}"] for k in ("Document", "Workspace", "_Worker")}


class Member(Tab):
    """A tab with data of its own, ready to start the run of `page`."""

    def __init__(self, browser, server, page, count, seed):
        super().__init__(browser, server.url)
        self.name, self._file = page, server.temp / f"series-{seed}.npy"
        self._data = np.array(
            ushapelet.samples.hidden_patterns(count, 120, random_state=seed).series
        )
        np.save(self._file, self._data)
        self.upload(self._file)
        self.wait_for(self._file.name)
        self.go(page)
        self.start = self.button(START[page])
        self.start.wait_for()

    def check(self):
        """Its project holds its own data and one run, equal to Python's. Gives the run."""
        self.button("Next:").wait_for()
        saved = self._file.with_suffix(".ushapelet")
        saved.write_bytes(self.download("Save project")[1])
        project, (function, analysis, numbers) = open_project(saved), _WORK[self.name]
        (run,) = project.history
        assert run.analysis == analysis and not self.errors
        np.testing.assert_array_equal(project.data.series, self._data)
        expected = drain(getattr(ushapelet, function)(self._data))
        np.testing.assert_allclose(numbers(run.result), numbers(expected), atol=1e-6)
        return run
