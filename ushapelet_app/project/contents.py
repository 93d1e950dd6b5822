"""What a project holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ushapelet.dataset import Dataset
from ushapelet_app.export.bundle import ClusterRun, KernelRun, SearchRun, Settings
from ushapelet_app.work.sources import Source

if TYPE_CHECKING:
    from ushapelet.clustering.results import ClusterSnapshot
    from ushapelet.discovery.results import SearchSnapshot
    from ushapelet.evaluation import StudyResult
    from ushapelet.kernels.results import KernelSnapshot
    from ushapelet_app.project.assigning import Assigned


@dataclass(frozen=True)
class StudyRun:
    """`settings` are as the user gave them; the result also has those that the study chose."""

    settings: Settings
    result: "StudyResult"


Outcome = SearchRun | ClusterRun | KernelRun | StudyRun
_ANALYSES = {SearchRun: "search", ClusterRun: "clusters", KernelRun: "kernels"}


@dataclass(frozen=True)
class Run:
    """An entry of the history.

    finished  when, in ISO 8601 with the offset from UTC
    leaders   of a search: the seconds, gap and length of each u-shapelet that has been the best
    """

    number: int
    finished: str
    seconds: float
    outcome: Outcome
    leaders: tuple[tuple[float, float, int], ...] = ()

    @property
    def settings(self) -> Settings:
        return self.outcome.settings

    @property
    def result(self) -> Any:
        return self.outcome.result

    @property
    def analysis(self) -> str:
        """One of "search", "clusters" and "kernels", or the name of a study."""
        return _ANALYSES.get(type(self.outcome)) or self.result.study


@dataclass(frozen=True, repr=False)
class Project:
    """Two projects are equal if they hold the very same results.

    history   the finished runs, oldest first
    shown     for each analysis, the number of the run on its page
    settings  for each analysis, what its fields hold, which may have changed since its run
    second    the file that the Clusters page sorts into its clusters
    """

    source: Source
    history: tuple[Run, ...] = ()
    shown: Mapping[str, int] = field(default_factory=dict)
    settings: Mapping[str, Settings] = field(default_factory=dict)
    second: Source | None = None
    page: str = field(default="Data", compare=False)

    def __repr__(self) -> str:
        return f"<Project: {self.source.name}, {self.data.describe()}, {len(self.history)} runs>"

    @property
    def data(self) -> Dataset:
        return self.source.data

    @property
    def runs(self) -> dict[str, Run]:
        """The run on show of each analysis that has one."""
        return {run.analysis: run for run in self.history if run.number in self.shown.values()}

    @property
    def search(self) -> "SearchSnapshot | None":
        return self._result("search")

    @property
    def clusters(self) -> "ClusterSnapshot | None":
        return self._result("clusters")

    @property
    def kernels(self) -> "KernelSnapshot | None":
        return self._result("kernels")

    @property
    def studies(self) -> "dict[str, StudyResult]":
        runs = self.runs.items()
        return {name: run.result for name, run in runs if isinstance(run.outcome, StudyRun)}

    def assign(self, files: Any, **options: Any) -> "Assigned":
        """Read and prepare files as the project's were, and sort their series into its clusters.

        `options` are those of `ushapelet.load`, and go before the project's own corrections.
        """
        from ushapelet.io import read
        from ushapelet_app.project.assigning import assign_files

        return assign_files(
            self.source, self.clusters, lambda stored: read(files, **stored | options)
        )

    def _result(self, analysis: str) -> Any:
        run = self.runs.get(analysis)
        return run.result if run else None
