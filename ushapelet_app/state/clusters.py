"""A tab's clustering: its run, and the expert's changes to the result."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from threading import Event, Lock
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import param

import ushapelet
from ushapelet.dataset import Dataset
from ushapelet_app.state.analysis import Analysis
from ushapelet_app.state.jobs import Job
from ushapelet_app.state.reports import Report
from ushapelet_app.state.settings import ClusterSettings
from ushapelet_app.work.labels import known_labels

if TYPE_CHECKING:  # the engine's clustering brings in numba, which a first page spares
    from ushapelet.clustering.results import ClusterSnapshot

Snapshots = Generator["ClusterSnapshot", None, None]

# Set once this process has finished a clustering, and so has its loops compiled.
has_clustered = Event()


class _Scored(NamedTuple):
    snapshot: "ClusterSnapshot"
    scores: dict[str, float] | None

    @property
    def progress(self) -> float:
        return self.snapshot.progress


def varying_covariates(data: Dataset) -> list[str]:
    return [str(name) for name, values in data.covariates.items() if values.max() > values.min()]


class Clusters(Analysis):
    grouping = param.Parameter(
        doc="The snapshot to draw: replaced only when a drawing would differ"
    )
    scores = param.Dict(None, doc="How well `result` agrees with the labels, if there are any")

    settings: ClusterSettings

    def __init__(self, data: Dataset) -> None:
        super().__init__(data, ClusterSettings())
        self.editing, self.scoring, self.reading = Job(), Job(), Job()
        self.unusual, self.separation, self.stability = Report(), Report(), Report()
        self.comparison, self.assignment = Report(), Report()
        self._of_labels = self.unusual, self.separation, self.stability, self.comparison
        self.jobs += [self.editing, self.scoring, self.reading, self.assignment.job]
        self.jobs += [report.job for report in self._of_labels]
        self.reported_at = 0.0  # the job's `elapsed` when the newest snapshot came
        self.take_drop: Callable[[list[Path]], None] | None = None  # while a second file is invited
        self._first_count: int | None = None
        self._regrouping, self._is_regrouping = Lock(), False
        self.settings.param.watch(self._regroup, "n_clusters")
        self.job.param.watch(self._give_up_regrouping, "status")

    @property
    def result(self) -> "ClusterSnapshot | None":
        return self.grouping if self.grouping and self.grouping.done else None

    @property
    def began_with(self) -> dict[str, Any]:
        """The settings of the result before its edits, which may have changed its number."""
        return self.ran_with | {"n_clusters": self._first_count}

    @property
    def busy(self) -> bool:
        return self.job.active or self.editing.active

    def start(self) -> None:
        self.editing.reset()
        self.reported_at, self._is_regrouping = 0.0, False
        super().start()

    def edit(self, change: Callable[..., "ClusterSnapshot"], *arguments: Any) -> None:
        """Apply one of the engine's edits to the result."""
        data, result = self.data, self.result
        if result and not self.busy:
            self.editing.call(lambda: scored(data, change(result, data, *arguments)), self._adopt)

    def undo(self) -> None:
        from ushapelet.clustering.edits import undo

        self.edit(lambda result, _: undo(result))

    def _seconds(self, data: Dataset, arguments: dict[str, Any]) -> float:
        return ushapelet.estimate("cluster", data, **arguments).seconds

    def _work(self, data: Dataset, arguments: dict[str, Any]) -> Generator[_Scored, None, None]:
        yield from _each_scored(data, ushapelet.cluster(data, **arguments))
        has_clustered.set()

    def _receive(self, report: _Scored) -> None:
        drawn, new = self.grouping, report.snapshot
        self.snapshot, self.reported_at = new, self.job.elapsed
        if new.done:
            self._first_count = self.ran_with["n_clusters"]
            self._adopt(report)
        elif (
            drawn is None
            or len(drawn.explanations) != len(new.explanations)
            or not np.array_equal(drawn.labels, new.labels)
        ):
            self.grouping = new

    def _adopt(self, report: _Scored) -> None:
        before, result = self.result, report.snapshot
        if before is None or not np.array_equal(before.labels, result.labels):
            for stale in self._of_labels:
                stale.clear()
        self.assignment.clear()
        assert result.model
        counts = [given["n_clusters"] for name, given in result.model.edits if name == "regroup"]
        count = counts[-1] if counts else self._first_count
        changed = count != self.ran_with["n_clusters"]
        self.ran_with["n_clusters"] = count
        self.param.update(snapshot=result, grouping=result, scores=report.scores)
        if changed:
            self.settings.n_clusters = count or 0
        self._check_settings()

    def _clear(self) -> None:
        self.editing.reset()
        self.scoring.reset()
        for report in (*self._of_labels, self.assignment):
            report.clear()
        self.param.update(grouping=None, scores=None)

    def _regroup(self, _: object) -> None:
        """Another number of clusters is taken up at once, unless other settings have changed."""
        data, result, wanted = self.data, self.result, self.settings.arguments()
        count = wanted["n_clusters"]
        if result is None or self.waiting or wanted != self.ran_with | {"n_clusters": count}:
            return
        if count == self.ran_with["n_clusters"]:
            if self.job.active and self._is_regrouping:
                self.job.reset()
            return
        self.editing.reset()
        self._running_with, self.reported_at, self._is_regrouping = self.ran_with, 0.0, True
        self.job.start(partial(self._regrouped, data, result, count), self._receive_regrouped)

    def _regrouped(
        self, data: Dataset, result: "ClusterSnapshot", count: int | None
    ) -> Generator[_Scored, None, None]:
        from ushapelet.clustering.edits import regroup

        # Regroupings share what was measured, and a cancelled one runs on to its next snapshot.
        with self._regrouping:
            yield from _each_scored(data, regroup(result, data, count))

    def _receive_regrouped(self, report: _Scored) -> None:
        self.reported_at = self.job.elapsed
        if report.snapshot.done:
            self._is_regrouping = False
            self._adopt(report)
        else:
            self.snapshot = report.snapshot

    def _give_up_regrouping(self, event: param.parameterized.Event) -> None:
        """The result stays, and so does its number of clusters."""
        if self.result is None or self.job.active:
            return
        self.snapshot = self.result
        if event.new in ("stopped", "failed") and self._is_regrouping:
            self.settings.n_clusters = self.ran_with["n_clusters"] or 0


def scored(data: Dataset, snapshot: "ClusterSnapshot") -> _Scored:
    if snapshot.done and snapshot.n_clusters and (labels := known_labels(data)) is not None:
        return _Scored(snapshot, ushapelet.metrics.agreement(labels, snapshot.labels))
    return _Scored(snapshot, None)


def _each_scored(data: Dataset, snapshots: Snapshots) -> Generator[_Scored, None, None]:
    with closing(snapshots):
        for snapshot in snapshots:
            yield scored(data, snapshot)
