"""What a search and a clustering have in common: data, settings, a job and its newest result."""

from collections.abc import Generator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import param

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet_app.state.jobs import Job
from ushapelet_app.state.settings import SearchSettings

_LONGEST_SILENCE = 2.0  # seconds


class Analysis(param.Parameterized):
    """A result stays until the next run has something to put in its place, or the data changes."""

    data: param.Parameter[Dataset] = param.Parameter()
    snapshot = param.Parameter(doc="The newest snapshot; None before the first run")
    stale = param.Boolean(doc="Whether the settings have changed since the snapshot's run")
    news = param.Event(doc="Fires as a run goes on, ever less often, and when its result changes")
    expected = param.Number(0.0, doc="The seconds that a run would take; 0 where that is unknown")

    def __init__(self, data: Dataset, settings: SearchSettings) -> None:
        super().__init__(data=data)
        self.settings = settings
        self.job, self._estimating = Job(), Job()
        self.jobs = [self.job, self._estimating]
        self.machine: dict[str, Any] = {}  # where a run is done, which no result depends on
        self.ran_with: dict[str, Any] = {}
        self._running_with: dict[str, Any] = {}
        self._told_at = 0.0
        self.job.param.watch(self._tell, ["elapsed", "status"])
        self.param.watch(self._tell, "snapshot")
        settings.param.watch(lambda *_: self._check_settings(), list(settings.param))

    @property
    def waiting(self) -> bool:
        """Whether a run has started and has yet to report."""
        return self.job.active and self.ran_with is not self._running_with

    def start(self) -> None:
        self._running_with = self.settings.arguments()
        arguments = self._running_with | self.machine
        self.job.start(partial(self._work, self.data, arguments), self._accept)

    def foresee(self) -> None:
        """Work out `expected` for the present settings. A cluster's or a GPU's pace is unknown."""
        if not self.machine.keys() & {"executor", "device"}:
            work = partial(self._seconds_or_0, self.data, self.settings.arguments() | self.machine)
            self._estimating.call(work, partial(setattr, self, "expected"))

    def reset(self, data: Dataset) -> None:
        for job in self.jobs:
            job.reset()
        with param.parameterized.batch_call_watchers(self):
            self.param.update(data=data, snapshot=None, stale=False, expected=0.0)
            self._clear()

    def restore(self, ran_with: Mapping[str, Any], report: Any, done: bool, seconds: float) -> None:
        """Take a stored run's settings and last report, as if it had just ended."""
        for job in self.jobs:
            job.reset()
        with param.parameterized.batch_call_watchers(self):
            self.snapshot = None
            self._clear()
        self.take_settings(ran_with)
        self.ran_with = self._running_with = self.settings.arguments() | dict(ran_with)
        self.job.param.update(status="done" if done else "stopped", elapsed=seconds)
        self._accept(report)

    def take_settings(self, arguments: Mapping[str, Any]) -> None:
        """The reverse of `settings.arguments`. A value that its field cannot hold is left out."""
        settings = self.settings
        with param.parameterized.batch_call_watchers(settings):
            for name in settings.arguments().keys() & arguments.keys():
                value = settings.param[name].default if arguments[name] is None else arguments[name]
                if isinstance(value, list):
                    value = (", " if name == "length" else " ").join(map(str, value))
                with suppress(ValueError, TypeError):
                    setattr(settings, name, value)

    def _accept(self, report: Any) -> None:
        with param.parameterized.batch_call_watchers(self):
            if self.waiting:
                self.ran_with = self._running_with
                self._clear()
            self._receive(report)
            self._check_settings()

    def _tell(self, *_: object) -> None:
        """Each update lays the page out anew, and the browser shares the cores with the run."""
        now, then = self.job.elapsed, self._told_at
        if self.job.status != "running" or not 0 <= now - then < min(then / 4, _LONGEST_SILENCE):
            self._told_at = now
            self.news = True

    def _check_settings(self) -> None:
        self.stale = self.snapshot is not None and self.settings.arguments() != self.ran_with

    def _seconds_or_0(self, data: Dataset, arguments: dict[str, Any]) -> float:
        try:
            return self._seconds(data, arguments)
        except InputError:  # which a run will tell
            return 0.0

    def _seconds(self, data: Dataset, arguments: dict[str, Any]) -> float:
        """What `_work` would take. This too is called on a job's thread."""
        raise NotImplementedError

    def _work(self, data: Dataset, arguments: dict[str, Any]) -> Generator[Any, None, None]:
        """The reports of a run. This is called on the job's thread."""
        raise NotImplementedError

    def _receive(self, report: Any) -> None:
        """Store a report, `snapshot` included."""
        raise NotImplementedError

    def _clear(self) -> None:
        """Forget whatever was derived from the previous run."""
        raise NotImplementedError
