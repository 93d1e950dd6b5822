"""Everything that one browser tab holds."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import param

from ushapelet_app.project import Project, Run
from ushapelet_app.project.archive import from_files, is_project
from ushapelet_app.state import outcomes
from ushapelet_app.state.analysis import Analysis
from ushapelet_app.state.history import History
from ushapelet_app.state.jobs import Job
from ushapelet_app.state.uploads import Uploads
from ushapelet_app.work.sources import Question, Request, Source, answer

if TYPE_CHECKING:
    from ushapelet_app.state.clusters import Clusters
    from ushapelet_app.state.evaluate import Evaluate
    from ushapelet_app.state.kernels import Kernels
    from ushapelet_app.state.search import Search

AnyAnalysis = TypeVar("AnyAnalysis", bound=Analysis)


class Replacement(NamedTuple):
    """What is to take the place of the open work, and what to do once it has."""

    new: Source | Project
    then: Callable[[], None] | None = None


class Workspace(param.Parameterized):
    """Each analysis is imported and made when it is first asked for, so start-up pays for none.

    `machine` says where the work is done: the engine's `executor`, `device` or `n_jobs`.
    """

    source: param.Parameter[Source] = param.Parameter()
    second = param.Parameter(doc="The Source that the Clusters page sorts into its clusters")
    pending = param.Parameter(doc="A Replacement that would lose unsaved results, until answered")
    page = param.String("Search", doc="The name of the page on show")
    activity = param.Event(doc="Fires when a job's status, an analysis or its settings change")

    def __init__(self, start: Source | Project, machine: Mapping[str, Any] = {}) -> None:
        super().__init__(source=start.source if isinstance(start, Project) else start)
        self.history = History()
        self.machine = machine
        self.uploads = Uploads()
        self.loading = Job()
        self.attempt: Request | None = None  # the files of the latest load, whatever came of it
        self.question: Question | None = None
        self.analyses: list[Analysis] = []
        self.jobs: list[Job] = []
        self.track(self.loading)
        self.param.watch(self._stir, "second")
        self.history.param.watch(self._stir, "unsaved")
        if isinstance(start, Project):
            self._take(start)

    @cached_property
    def search(self) -> "Search":
        from ushapelet_app.state.search import Search

        return self.add(Search(self.source.data), on_device=True)

    @cached_property
    def clusters(self) -> "Clusters":
        from ushapelet_app.state.clusters import Clusters

        return self.add(Clusters(self.source.data), on_device=True)

    @cached_property
    def kernels(self) -> "Kernels":
        from ushapelet_app.state.kernels import Kernels

        return self.add(Kernels(self.source.data, self.search))

    @cached_property
    def evaluate(self) -> "Evaluate":
        from ushapelet_app.state.evaluate import Evaluate

        evaluate = self.add(Evaluate(self.source.data))
        for study in evaluate.studies.values():
            study.machine = {"n_jobs": self.machine.get("n_jobs")}  # a study takes no executor
            self._follow(study)
        return evaluate

    def analysis(self, name: str) -> Any:
        """One of `outcomes.PAGES`, or a study; None for an unknown name."""
        return getattr(self, name) if name in outcomes.PAGES else self.evaluate.studies.get(name)

    def add(self, analysis: AnyAnalysis, on_device: bool = False) -> AnyAnalysis:
        """Have an analysis follow the data, and its jobs be polled."""
        analysis.machine = {k: v for k, v in self.machine.items() if on_device or k != "device"}
        self.analyses.append(analysis)
        self.track(*analysis.jobs)
        self._follow(analysis)
        return analysis

    def track(self, *jobs: Job) -> None:
        self.jobs += jobs
        for job in jobs:
            job.param.watch(self._stir, "status")

    def load(
        self,
        read: Callable[[], Source | Project | Question],
        attempt: Request | None = None,
        then: Callable[[], None] | None = None,
    ) -> None:
        """Replace the data in the background. If `read` fails, data and results stay."""
        self.attempt, self.question = attempt, None
        self.loading.call(read, partial(self._receive, then))

    def open(self, request: Request) -> None:
        """Load files. Those that are loaded already keep the steps that were taken on them."""
        if request.at_hand and any(map(is_project, request.paths)):
            self.load(partial(from_files, request.paths), request)
            return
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
        self.history.note(outcomes.by_name(self.analyses))
        return any(job.status == "running" for job in self.jobs)

    def close(self) -> None:
        for job in self.jobs:
            with param.discard_events(job):  # there is no page left to tell
                job.reset()
        self.uploads.close()

    def project(self) -> Project:
        """All the finished work. It is immutable, so another thread can save it."""
        analyses = outcomes.by_name(self.analyses)
        self.history.note(analyses)
        settings = {name: outcomes.storable(a.settings.arguments()) for name, a in analyses.items()}
        runs, shown = self.history.runs, self.history.shown
        return Project(self.source, runs, shown, settings, self.second, self.page)

    def adopt(self, new: Source | Project, then: Callable[[], None] | None = None) -> None:
        """Replace the open work or, if it has unsaved results, wait for `go_on`."""
        self.history.note(outcomes.by_name(self.analyses))
        if self.history.unsaved:
            self.pending = Replacement(new, then)
        else:
            self._replace(new, then)

    def go_on(self) -> None:
        pending, self.pending = self.pending, None
        if pending:
            self._replace(*pending)

    def show(self, run: Run) -> None:
        """Bring a run of the history back to its page."""
        self._restore(run, has_second_file=False)
        self.history.note(outcomes.by_name(self.analyses))

    def _receive(self, then: Callable[[], None] | None, new: Source | Project | Question) -> None:
        if isinstance(new, Question):
            self.question = new
        else:
            self.adopt(new, then)

    def _replace(self, new: Source | Project, then: Callable[[], None] | None) -> None:
        source = new.source if isinstance(new, Project) else new
        for analysis in self.analyses:
            analysis.reset(source.data)
        self.history.reset()
        self.param.update(source=source, second=None, pending=None)
        if isinstance(new, Project):
            self._take(new)
        if then:
            then()
        self._stir()

    def _take(self, project: Project) -> None:
        self.second = project.second
        self.history.reset(project.history, project.shown)
        for run in project.runs.values():
            self._restore(run, project.second is not None)
        for name, settings in project.settings.items():
            if analysis := self.analysis(name):
                analysis.take_settings(outcomes.storable(settings))
        self.page = project.page

    def _restore(self, run: Run, has_second_file: bool) -> None:
        outcomes.restore(self.analysis(run.analysis), run, has_second_file)
        if run.analysis not in outcomes.PAGES:
            self.evaluate.chosen = run.analysis

    def _follow(self, analysis: Analysis) -> None:
        for part in analysis, analysis.settings:
            part.param.watch(self._stir, list(part.param))

    def _stir(self, *_: object) -> None:
        self.param.trigger("activity")
