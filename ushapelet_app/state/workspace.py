"""Everything that one browser tab holds."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

import param

from ushapelet_app.state.analysis import Analysis
from ushapelet_app.state.jobs import Job
from ushapelet_app.state.sources import Question, Request, Source, answer
from ushapelet_app.state.uploads import Uploads

if TYPE_CHECKING:
    from ushapelet_app.state.clusters import Clusters
    from ushapelet_app.state.search import Search

AnyAnalysis = TypeVar("AnyAnalysis", bound=Analysis)


class Workspace(param.Parameterized):
    """Each analysis is imported and made when it is first asked for, so start-up pays for none.

    `machine` says where the work is done: the engine's `executor`, `device` or `n_jobs`.
    """

    source: param.Parameter[Source] = param.Parameter()
    page = param.String("Search", doc="The name of the page on show")
    activity = param.Event(doc="Fires when the status of any job changes")

    def __init__(self, source: Source, machine: Mapping[str, Any] = {}) -> None:
        super().__init__(source=source)
        self.machine = machine
        self.uploads = Uploads()
        self.loading = Job()
        self.attempt: Request | None = None  # the files of the latest load, whatever came of it
        self.question: Question | None = None
        self.analyses: list[Analysis] = []
        self.jobs: list[Job] = []
        self.track(self.loading)

    @cached_property
    def search(self) -> "Search":
        from ushapelet_app.state.search import Search

        return self.add(Search(self.source.data), on_device=True)

    @cached_property
    def clusters(self) -> "Clusters":
        from ushapelet_app.state.clusters import Clusters

        return self.add(Clusters(self.source.data), on_device=True)

    def add(self, analysis: AnyAnalysis, on_device: bool = False) -> AnyAnalysis:
        """Have an analysis follow the data, and its jobs be polled."""
        analysis.machine = {k: v for k, v in self.machine.items() if on_device or k != "device"}
        self.analyses.append(analysis)
        self.track(*analysis.jobs)
        return analysis

    def track(self, *jobs: Job) -> None:
        self.jobs += jobs
        for job in jobs:
            job.param.watch(lambda _: self.param.trigger("activity"), "status")

    def load(self, read: Callable[[], Source | Question], attempt: Request | None = None) -> None:
        """Replace the data in the background. If `read` fails, data and results stay."""
        self.attempt, self.question = attempt, None
        self.loading.call(read, self._receive)

    def open(self, request: Request) -> None:
        """Load files. Those that are loaded already keep the steps that were taken on them."""
        same = self.source.request and self.source.request.paths == request.paths
        self.load(partial(answer, request, self.source.data.recipe if same else ()), request)

    def refuse(self, message: str) -> None:
        """Report files that never arrived."""
        self.attempt = self.question = None
        self.loading.reset()
        self.loading.param.update(status="failed", error=message)

    def poll(self) -> bool:
        """Take in what the jobs have to report, and say whether any is still running."""
        for job in self.jobs:
            job.poll()
        return any(job.status == "running" for job in self.jobs)

    def close(self) -> None:
        for job in self.jobs:
            with param.discard_events(job):  # there is no page left to tell
                job.reset()
        self.uploads.close()

    def _receive(self, outcome: Source | Question) -> None:
        if isinstance(outcome, Question):
            self.question = outcome
        else:
            self.adopt(outcome)

    def adopt(self, source: Source) -> None:
        for analysis in self.analyses:
            analysis.reset(source.data)
        self.source = source
