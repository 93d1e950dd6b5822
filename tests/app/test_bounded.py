"""Large data: what a page sends stops growing with it, and keeping it takes no copy."""

import dataclasses
import tracemalloc
from pkgutil import resolve_name

import numpy as np
import panel_material_ui as pmui
import pytest
from bokeh.core.json_encoder import serialize_json
from bokeh.core.serialization import Serializer
from bokeh.document import Document

from project_work import run, settle
from ushapelet import Dataset, samples
from ushapelet.clustering.unusual import UnusualSnapshot
from ushapelet_app.frame import PAGES
from ushapelet_app.project.archive import open_folder
from ushapelet_app.state.keeping import Keeping
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.work.sources import Request, Source, answer, from_sample

COUNT, SIZE = 37, 60


class Brush:
    """A painter that draws everything that is due, on show or not, when it is polled."""

    def __init__(self, workspace):
        self._workspace, self._due = workspace, {}

    def within(self, _):
        return self

    def follow(self, draw, *causes, **_):
        self._due[draw] = None
        for cause in causes:
            cause.owner.param.watch(lambda *_: self._due.setdefault(draw), cause.name)

    def when_idle(self, *_):
        pass

    def poll(self):
        self._workspace.poll()
        due, self._due = self._due, {}
        for draw in due:
            draw()
        return due or self._workspace.poll() or self._due


@pytest.fixture(scope="module")
def project():
    data = samples.hidden_patterns(COUNT, SIZE, 2, background=0)
    workspace = Workspace(Source("small", data, ""))
    run(workspace, "search", length="12")
    clusters = run(workspace, "clusters", method="split", length="12", n_clusters=2)
    clusters.unusual.value, clusters.unusual.job.status = UnusualSnapshot((), 1.0), "done"
    run(workspace, "kernels", n_kernels=2, length="12")
    return workspace.project()


def repeated(value, count):
    """A result as it would be with its series repeated, which spares the work of finding it."""
    if isinstance(value, np.ndarray) and value.shape[:1] == (COUNT,):
        return value[np.arange(count) % COUNT]
    if dataclasses.is_dataclass(value):
        names = (field.name for field in dataclasses.fields(value))
        return dataclasses.replace(value, **{n: repeated(getattr(value, n), count) for n in names})
    return tuple(repeated(one, count) for one in value) if type(value) is tuple else value


def grown(project, count, size):
    """More series, which go on in noise, as if cut from a recording."""
    small, rows = project.data, np.arange(count) % COUNT
    values = np.random.default_rng(0).normal(0, 0.25, (count, size)).astype(np.float32)
    values[:, :SIZE] = np.array(small.series)[rows]
    cut = {"source": "recording", "offset": size * np.arange(count), "interval": size}
    data = Dataset.from_series(values, labels=small.labels[rows], columns=cut)
    source = Source("large", data, "")
    return dataclasses.replace(project, source=source, history=repeated(project.history, count))


def bytes_of(page, project):
    """Of a page with all its views drawn."""
    workspace = Workspace(project)
    brush = Brush(workspace)
    layout = resolve_name(PAGES[page])(workspace, brush).__panel__()
    for menu in layout.select(pmui.TabMenu):
        for view in range(len(menu.items)):
            menu.active = view
            settle(brush.poll)
    assert [job.error for job in workspace.jobs if job.error] == []
    workspace.close()
    sent = Serializer().serialize(layout.get_root(Document()))
    return len(serialize_json(sent)) + sum(len(buffer.to_bytes()) for buffer in sent.buffers)


@pytest.mark.parametrize("page", ["Data", "Search", "Clusters", "Kernels"])
@pytest.mark.parametrize(
    ("large", "larger"),
    [((4_000, SIZE), (20_000, SIZE)), ((COUNT, 15_000), (COUNT, 75_000))],
    ids=["many", "long"],
)
def test_five_times_the_data_sends_no_more(project, page, large, larger):
    sizes = [bytes_of(page, grown(project, *shape)) for shape in (large, larger)]
    assert sizes[1] < 1.1 * sizes[0] < 4e6


def test_keeping_a_mapped_file_writes_it_once_and_holds_no_copy(tmp_path, monkeypatch):
    monkeypatch.setenv("USHAPELET_STATE", str(tmp_path))
    np.save(tmp_path / "large.npy", np.random.default_rng(0).random((100, 100_000)))
    workspace = Workspace(from_sample("trace"))
    keeping = Keeping(workspace)
    keeping.identify("5" * 64)
    workspace.adopt(answer(Request((tmp_path / "large.npy",))))
    search, size = workspace.search, workspace.source.data.values.nbytes
    tracemalloc.start()
    try:
        settle(keeping.poll)
        assert tracemalloc.get_traced_memory()[1] < size / 2
    finally:
        tracemalloc.stop()
    (samples_kept,) = (path for path in tmp_path.glob("kept/*/*/*") if path.stat().st_size > size)
    first = samples_kept.stat()
    search.settings.length = "30"
    settle(keeping.poll)
    assert samples_kept.stat().st_ino == first.st_ino
    assert open_folder(samples_kept.parent, "").settings["search"]["length"] == ["30"]
