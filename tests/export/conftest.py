import pytest

import ushapelet
from hostile import NAMES, write_table
from ushapelet.clustering import edits
from ushapelet.workers import drain
from ushapelet_app.export.bundle import Bundle, ClusterRun, KernelRun, SearchRun
from ushapelet_app.export.files import Export
from ushapelet_app.work.sources import Request, answer


@pytest.fixture(scope="package")
def export(tmp_path_factory):
    """A search, a clustering and kernels, on series at 100 Hz with hostile names."""
    path = write_table(tmp_path_factory.mktemp("data") / "日本 & co.csv")
    source = answer(Request((path,), {"rate": 100}))
    data, seed = source.data, {"random_state": 0}
    searching = {"length": ["20"], "strategy": "exact", **seed}
    clustering, learning = {"n_clusters": 3, **seed}, {"n_kernels": 2, "length": ["16"], **seed}
    found = drain(ushapelet.search(data, **searching))
    result = drain(ushapelet.cluster(data, **clustering))
    for cluster, name in enumerate(NAMES[::2]):
        result = edits.rename(result, data, cluster, name)
    return Export(
        Bundle(
            source,
            SearchRun(searching, found, survey=drain(ushapelet.survey(data, found.best))),
            ClusterRun(clustering, result, drain(ushapelet.unusual(data, result.labels))),
            KernelRun(learning, drain(ushapelet.learn(data, **learning))),
        )
    )
