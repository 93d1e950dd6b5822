"""What a tab has to export, and its report made ready in the background."""

from collections.abc import Generator
from functools import partial
from typing import TYPE_CHECKING, Any

import param

from ushapelet_app.export.bundle import Bundle, ClusterRun, KernelRun, SearchRun
from ushapelet_app.export.files import Export
from ushapelet_app.state.jobs import Job
from ushapelet_app.state.reports import Report
from ushapelet_app.state.workspace import Workspace

if TYPE_CHECKING:
    from ushapelet_app.state.clusters import Clusters
    from ushapelet_app.state.kernels import Kernels
    from ushapelet_app.state.search import Search


def bundle_of(workspace: Workspace) -> Bundle:
    """The results so far, each with the settings that made it. No analysis is made for this."""
    made: dict[str, Any] = {type(analysis).__name__: analysis for analysis in workspace.analyses}
    readers: dict[str, Any] = {"Search": _search, "Clusters": _clusters, "Kernels": _kernels}
    runs = {name.lower(): read(made[name]) for name, read in readers.items() if name in made}
    studies = made["Evaluate"].results.values() if "Evaluate" in made else ()
    return Bundle(workspace.source, **runs, studies=tuple(studies))


class Exporting(param.Parameterized):
    ready = param.Parameter(doc="`export`, once its tables and figures have been worked out")
    report = param.Parameter(doc="The report's bytes, once they are ready")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.job = workspace, Job()
        self.export, self._palette = Export(bundle_of(workspace)), ""
        workspace.track(self.job)

    def refresh(self, palette: str) -> None:
        """Start anew if the results or the palette have changed."""
        bundle = bundle_of(self._workspace)
        if bundle != self.export.bundle:
            self.export, self.ready = Export(bundle), None
        elif palette == self._palette:
            return
        self._palette, self.report = palette, None
        if bundle.analyses:
            self.job.start(partial(_prepared, self.export, palette), self._receive)
        else:
            self.job.reset()

    def _receive(self, report: bytes | None) -> None:
        if self.ready is None:
            self.ready = self.export
        self.report = report


def _prepared(export: Export, palette: str) -> Generator[bytes | None, None, None]:
    _ = export.tables, export.sections
    yield None
    yield export.report(palette)


def _search(search: "Search") -> SearchRun | None:
    result = search.snapshot
    if result is None or search.job.status == "running" or not (result.best or result.done):
        return None
    chosen = None if search.origin == "best" else search.shown
    survey = search.survey if search.surveying.status == "done" else None
    return SearchRun(search.ran_with, result, chosen, survey)


def _clusters(clusters: "Clusters") -> ClusterRun | None:
    if clusters.result is None:
        return None
    extras = clusters.unusual, clusters.stability, clusters.comparison, clusters.assignment
    return ClusterRun(clusters.began_with, clusters.result, *map(_finished, extras))


def _kernels(kernels: "Kernels") -> KernelRun | None:
    if kernels.result is None:
        return None
    settings = dict(kernels.ran_with)
    if settings.pop("origin") == "shapelets":
        settings["init"] = kernels.search.ranking[: settings["n_kernels"]]
    return KernelRun(settings, kernels.result)


def _finished(report: Report) -> Any:
    return report.value if report.job.status == "done" else None
