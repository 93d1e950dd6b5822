"""Another file's series, assigned by the clustering's model."""

from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import param

from ushapelet.clustering.model import Model
from ushapelet.clustering.results import ClusterSnapshot, summary
from ushapelet.dataset import Dataset
from ushapelet_app.state.focus import Focus
from ushapelet_app.state.sources import Question, Request, Source, answer
from ushapelet_app.state.workspace import Workspace

_USUAL = (0.005, 0.995)


class SecondFile(param.Parameterized):
    """It is read with the first file's corrections, and assigned anew when the model changes."""

    source = param.Parameter(doc="The file as it was read; None before one is chosen")
    question = param.Parameter(doc="What must be answered before the file can be read")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._clusters = workspace, workspace.clusters
        self._request: Request | None = None
        self.focus = Focus(data=workspace.source.data)
        self._clusters.assignment.param.watch(self._show, "value")
        self._clusters.param.watch(lambda _: self._receive(None), "data")

    @property
    def error(self) -> str:
        return self._clusters.reading.error or self._clusters.assignment.job.error

    @property
    def doubts(self) -> list[str]:
        """The notes on the file, and reasons not to trust its assignment."""
        found = list(self.source.notes if self.source else ())
        first, second = self._clusters.result, self.focus.grouping
        if first is None or second is None:
            return found
        known, given = self._clusters.data.channels, self.focus.data.channels
        if known != given:
            found.append(
                f"Its channels are {', '.join(given)}, but the clusters were found in "
                f"{', '.join(known)}."
            )
        if first.places is not None:
            low, high = np.quantile(first.places, _USUAL, axis=0)
            outside = ((second.places < low) | (second.places > high)).any(axis=1).mean()
            if outside > 0.5:
                found.append(
                    f"{outside:.0%} of its series lie outside the first file’s map. They may be "
                    "of kinds that these clusters do not know, whatever their confidence."
                )
        return found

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
            self._clusters.assignment.ask(partial(_assigned, result.model, self.source.data))

    def _read(self, request: Request) -> None:
        self._request = request
        self._clusters.reading.call(partial(answer, request), self._receive)

    def _receive(self, outcome: Source | Question | None) -> None:
        self._clusters.assignment.clear()
        asks = isinstance(outcome, Question)
        self.param.update(source=None if asks else outcome, question=outcome if asks else None)

    def _show(self, event: param.parameterized.Event) -> None:
        self.focus.adopt(*event.new or (self._clusters.data, None))


def _assigned(model: Model, raw: Dataset) -> Generator[tuple[Dataset, ClusterSnapshot], None, None]:
    data = model.prepare(raw)
    labels, confidence, places = model.assign(data)
    note = summary(labels, len(model.names))
    yield (
        data,
        ClusterSnapshot(labels, note, 1.0, confidence=confidence, places=places, model=model),
    )
