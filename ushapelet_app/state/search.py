"""A tab's search: its result, and which u-shapelet and series the user is looking at."""

from collections.abc import Generator
from functools import partial
from typing import Any

import param

import ushapelet
from ushapelet.dataset import Dataset
from ushapelet.discovery.results import Candidate, SearchSnapshot, Shapelet
from ushapelet.errors import InputError
from ushapelet_app.state.analysis import Analysis
from ushapelet_app.state.jobs import Job
from ushapelet_app.state.settings import SearchSettings


class Search(Analysis):
    """`shown` follows the best u-shapelet until the user chooses another."""

    ranking = param.List(doc="The best u-shapelet, then the runners-up")
    history = param.List(doc="(seconds, gap, length) of each u-shapelet that has been the best")
    searched_for = param.Number(0.0, doc="The seconds of work behind `snapshot`")
    shown = param.ClassSelector(class_=Shapelet)
    origin: param.Selector[str] = param.Selector(
        objects=["best", "runner-up", "brushed", "candidate"]
    )
    series = param.Integer(0, doc="The position of the series on show")
    channel = param.Integer(0, doc="The channel on show")
    survey = param.Parameter(doc="The newest Survey of the best u-shapelet's length")

    def __init__(self, data: Dataset) -> None:
        super().__init__(data, SearchSettings())
        self.scoring, self.surveying = Job(), Job()
        self.jobs += [self.scoring, self.surveying]
        self._browsing = False
        self.job.param.watch(self._start_survey, "status")

    def choose(self, shapelet: Shapelet) -> None:
        """Show an entry of `ranking`. The first is followed as it improves."""
        self.scoring.reset()
        best = self.ranking and shapelet.candidate == self.ranking[0].candidate
        self._show(shapelet, origin="best" if best else "runner-up")

    def score(self, candidate: Candidate, origin: str) -> None:
        """Show any stretch of any series, once it has been compared with them all."""
        data = self.data
        balance = self.ran_with["balance"] if self.snapshot else self.settings.balance
        work = partial(score_stretch, data, candidate, balance)
        self.scoring.call(work, partial(self._show, origin=origin))

    def browse(self, series: int, channel: int | None = None) -> None:
        """Look at a series, and stay on it when a better u-shapelet arrives."""
        self.scoring.reset()
        self._browsing = True
        self.param.update(series=series, channel=self.channel if channel is None else channel)

    def find(self, name: str) -> int | None:
        """The series of that name or, failing that, the first whose name contains it."""
        ids = self.data.table["id"]
        for found in (ids == name, ids.str.contains(name, case=False, regex=False)):
            if found.any():
                return int(found.argmax())
        return None

    def reset(self, data: Dataset) -> None:
        with param.parameterized.batch_call_watchers(self):
            super().reset(data)
            self.param.update(series=0, channel=0)

    def _show(self, shapelet: Shapelet, origin: str) -> None:
        self._browsing = False
        self.param.update(
            shown=shapelet,
            origin=origin,
            series=int(shapelet.series),
            channel=int(shapelet.channel),
        )

    def _seconds(self, data: Dataset, arguments: dict[str, Any]) -> float:
        return ushapelet.estimate("search", data, **arguments).seconds

    def _work(self, data: Dataset, arguments: dict[str, Any]) -> Generator[Any, None, None]:
        yield from ushapelet.search(data, **arguments)

    def _receive(self, report: SearchSnapshot) -> None:
        self.snapshot, self.searched_for = report, self.job.elapsed
        best = report.best
        if best is None:
            return
        ranking = [best, *report.runners_up]
        before = [shapelet.candidate for shapelet in self.ranking]
        if [shapelet.candidate for shapelet in ranking] != before:
            self.ranking = ranking
        if [best.candidate] == before[:1]:
            return
        self.history = [*self.history, (self.job.elapsed, best.gap, best.length)]
        if self.origin == "best" and self._browsing:
            self.shown = best
        elif self.origin == "best":
            self._show(best, "best")

    def _clear(self) -> None:
        self.scoring.reset()
        self.surveying.reset()
        self._browsing = False
        self.param.update(ranking=[], history=[], shown=None, origin="best", survey=None)

    def _start_survey(self, event: param.parameterized.Event) -> None:
        if event.new not in ("done", "stopped") or not self.ranking:
            return
        data, best = self.data, self.ranking[0]
        options = {name: self.ran_with[name] for name in ("balance", "random_state")}
        self.surveying.start(
            lambda: ushapelet.survey(data, best, **options), partial(setattr, self, "survey")
        )


def score_stretch(data: Dataset, candidate: Candidate, balance: float) -> Shapelet:
    from ushapelet.discovery.lengths import SHORTEST_WINDOW

    if candidate.length < SHORTEST_WINDOW:
        raise InputError(
            f"That stretch is too short. Drag across {SHORTEST_WINDOW} samples or more."
        )
    return ushapelet.score(data, *candidate, balance=balance)
