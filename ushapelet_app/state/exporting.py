"""What a tab has to export, and its report made ready in the background."""

from collections.abc import Generator
from functools import partial

import param

from ushapelet_app.export.bundle import Bundle
from ushapelet_app.export.files import Export
from ushapelet_app.state.jobs import Job
from ushapelet_app.state.outcomes import PAGES, by_name, outcome_of
from ushapelet_app.state.workspace import Workspace


def bundle_of(workspace: Workspace) -> Bundle:
    """The results so far, each with the settings that made it. No analysis is made for this."""
    made = by_name(workspace.analyses)
    runs = {name: outcome_of(name, made[name]) for name in PAGES if name in made}
    studies = (r for one in workspace.analyses for r in getattr(one, "results", {}).values())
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
