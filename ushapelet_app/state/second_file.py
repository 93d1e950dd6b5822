"""Another file's series, assigned by the clustering's model."""

from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Any

import param

from ushapelet.clustering.results import ClusterSnapshot
from ushapelet.dataset import Dataset
from ushapelet_app.project.assigning import doubts_about, sort_into
from ushapelet_app.state.focus import Focus
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.work.sources import Question, Request, Source, answer


class SecondFile(param.Parameterized):
    """It is read with the first file's corrections, and assigned anew when the model changes."""

    source = param.Parameter(doc="The file as it was read; None before one is chosen")
    question = param.Parameter(doc="What must be answered before the file can be read")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(source=workspace.second)
        self._workspace, self._clusters = workspace, workspace.clusters
        self._request: Request | None = None
        self.focus = Focus(data=workspace.source.data)
        self._show()
        self._clusters.assignment.param.watch(self._show, "value")
        workspace.param.watch(lambda event: setattr(self, "source", event.new), "second")
        self._clusters.param.watch(lambda _: self._receive(None), "data")

    @property
    def error(self) -> str:
        return self._clusters.reading.error or self._clusters.assignment.job.error

    @property
    def doubts(self) -> list[str]:
        """The notes on the file, and reasons not to trust its assignment."""
        notes = list(self.source.notes if self.source else ())
        first, second = self._clusters.result, self.focus.grouping
        return notes + (doubts_about(first, self.focus.data, second) if first and second else [])

    def open(self, paths: list[Path]) -> None:
        first = self._workspace.source.request
        self._read(Request(tuple(paths), first.corrections if first else {}))

    def reply(self, value: Any) -> None:
        if self._request and self.question:
            self._read(self._request.corrected(self.question.option, value))

    def refuse(self, message: str) -> None:
        self._clusters.reading.reset()
        self._clusters.reading.param.update(status="failed", error=message)

    def assign(self) -> None:
        """Bring `focus` up to date with the file and the model."""
        result = self._clusters.result
        if self.source and result and result.model:
            work = partial(_assigned, self._clusters.data, result, self.source.data)
            self._clusters.assignment.ask(work)

    def _read(self, request: Request) -> None:
        self._request = request
        self._clusters.reading.call(partial(answer, request), self._receive)

    def _receive(self, outcome: Source | Question | None) -> None:
        self._clusters.assignment.clear()
        asks = isinstance(outcome, Question)
        self._workspace.second, self.question = (None, outcome) if asks else (outcome, None)

    def _show(self, *_: object) -> None:
        self.focus.adopt(*self._clusters.assignment.value or (self._clusters.data, None))


def _assigned(
    fitted: Dataset, first: ClusterSnapshot, raw: Dataset
) -> Generator[tuple[Dataset, ClusterSnapshot], None, None]:
    yield sort_into(first, fitted, raw)
