"""Steps that are being tried out on a tab's data, and what they would give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import param

from ushapelet import prepare
from ushapelet.dataset import Dataset
from ushapelet.prepare import Step
from ushapelet_app.state.jobs import Job
from ushapelet_app.state.workspace import Workspace

_CHUNK = 1 << 22
Trail = tuple[tuple[Step, Dataset], ...]


@dataclass(frozen=True, eq=False)
class Entry:
    """A step as its form holds it, which may be incomplete or wrong."""

    kind: type[Step]
    values: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, step: Step) -> "Entry":
        return cls(type(step), {k: v for k, v in step.to_dict().items() if k != "step"})


@dataclass(frozen=True, eq=False)
class Outcome:
    """Data to look at.

    missing   for each series, the samples that lack a value in any channel
    trail     the draft's steps that led here, each with its result
    cut_from  the recordings, where the last of those steps is a cut
    """

    data: Dataset
    missing: np.ndarray
    trail: Trail = ()
    cut_from: Dataset | None = None


class Preparing(param.Parameterized):
    """The workspace's data changes only when the draft is applied."""

    draft = param.List(doc="The entries of the steps that have yet to be applied")
    reason = param.String(doc="Why the draft was proposed")
    offered = param.List(doc="The kinds of step that suit the data")
    outcome = param.Parameter(doc="The draft's result or, without one, the data; None at first")
    problem = param.String(doc="Why the draft, or a recipe, cannot be used")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.examining, self.proposing, self.trying = Job(), Job(), Job()
        self.jobs = [self.examining, self.proposing, self.trying]
        workspace.track(*self.jobs)
        self._plain: Outcome | None = None
        self._trail: Trail = ()
        for job in self.jobs:
            job.param.watch(self._report, "error")
        workspace.param.watch(self._adopt_source, "source")
        self._adopt_source()

    @property
    def data(self) -> Dataset:
        return self.workspace.source.data

    def input_of(self, position: int) -> Dataset:
        """The data that an entry of the draft will be given, as far as that is known."""
        return [self.data, *(result for _, result in self._trail)][: position + 1][-1]

    def choose(self, kind: type[Step]) -> None:
        """Draft a kind of step. One cut takes the place of another, and what precedes it stays."""
        swapped = self.draft and kind in prepare.CUTS and self.draft[-1].kind in prepare.CUTS
        before = [e for e in self.draft[:-1] if e.kind is not prepare.SetTime] if swapped else []
        if self.data.stamps is not None and kind.needs_even_spacing:
            before = before or [Entry(prepare.Resample)]
        if kind is prepare.CutCalendar and _needs_dates(self.data):
            before = [Entry(prepare.SetTime), *before]
        self._set_draft([*before, Entry(kind)])

    def edit(self, entry: Entry, name: str, value: Any) -> None:
        entry.values[name] = value
        self.reason = ""
        self._try()

    def discard(self) -> None:
        self._set_draft([])

    def apply(self) -> None:
        self._commit(self._settings())

    def leave_out(self, ids: Sequence[str]) -> None:
        self._commit([(prepare.LeaveOut, {"ids": tuple(ids)})])

    def undo(self) -> None:
        if self.workspace.source.earlier:
            self.workspace.adopt(self.workspace.source.undone())

    def use_recipe(self, path: Path) -> None:
        """Take a stored recipe's steps on the data as it was read, in place of those so far."""
        source = self.workspace.source
        source = replace(source, data=(*source.earlier, source.data)[0], earlier=())

        def work() -> Any:
            trail = _follow(source.data, prepare.load_recipe(path), ())
            return source.after([result for _, result in trail])

        self.problem = ""
        self.proposing.reset()
        self.trying.call(work, self.workspace.adopt)

    def _adopt_source(self, *_: object) -> None:
        self.trying.reset()
        self._plain, self._trail = None, ()
        self.param.update(draft=[], reason="", problem="", outcome=None, offered=[])
        self.examining.call(partial(_examine, self.data), self._receive_facts)
        self.proposing.call(partial(prepare.propose, self.data), self._receive_proposal)

    def _receive_facts(self, facts: tuple[Outcome, list[type[Step]]]) -> None:
        self._plain, self.offered = facts
        self.outcome = self.outcome or self._plain

    def _receive_proposal(self, proposal: prepare.Proposal | None) -> None:
        if proposal:
            self._set_draft([Entry.of(step) for step in proposal.steps], proposal.reason)

    def _set_draft(self, draft: list[Entry], reason: str = "") -> None:
        self.proposing.reset()
        self.param.update(draft=draft, reason=reason)
        self._try()

    def _settings(self) -> list[tuple[type[Step], Mapping[str, Any]]]:
        return [(entry.kind, dict(entry.values)) for entry in self.draft]

    def _try(self) -> None:
        self.problem = ""
        if self.draft:
            self.trying.call(partial(_outcome, self.data, self._settings(), self._trail), self._see)
        else:
            self.trying.reset()
            self._trail, self.outcome = (), self._plain

    def _see(self, outcome: Outcome) -> None:
        self._trail, self.outcome = outcome.trail, outcome

    def _commit(self, settings: list[tuple[type[Step], Mapping[str, Any]]]) -> None:
        source, known = self.workspace.source, self._trail

        def work() -> Any:
            trail = _follow(source.data, [kind(**values) for kind, values in settings], known)
            return source.after([result for _, result in trail])

        self.trying.call(work, self.workspace.adopt)

    def _report(self, event: param.parameterized.Event) -> None:
        if event.new:
            self.param.update(problem=event.new, outcome=self._plain)


def _needs_dates(data: Dataset) -> bool:
    return not prepare.is_dated(data) and not prepare.is_cut(data)


def _examine(data: Dataset) -> tuple[Outcome, list[type[Step]]]:
    # `choose` puts the resampling or the dating that a step needs before it.
    even = replace(data, stamps=None)
    offered = [
        kind
        for kind in prepare.STEPS
        if kind.applies(even) or (kind is prepare.CutCalendar and _needs_dates(data))
    ]
    return Outcome(data, _missing(data)), offered


def _follow(data: Dataset, steps: Sequence[Step], known: Trail) -> Trail:
    """Each step with its result. Those that `known` begins with are not worked out again."""
    trail: list[tuple[Step, Dataset]] = []
    for position, step in enumerate(steps):
        if position >= len(known) or known[position][0] != step:
            known = ()
        data = known[position][1] if known else step.apply(data)
        trail.append((step, data))
    return tuple(trail)


def _outcome(
    data: Dataset, settings: list[tuple[type[Step], Mapping[str, Any]]], known: Trail
) -> Outcome:
    trail = _follow(data, [kind(**values) for kind, values in settings], known)
    *_, before, result = data, *(result for _, result in trail)
    cut = isinstance(trail[-1][0], prepare.CUTS)
    return Outcome(result, _missing(result), trail, before if cut else None)


def _missing(data: Dataset) -> np.ndarray:
    counts = np.zeros(len(data), dtype=np.int64)
    for first in range(0, len(data.values), _CHUNK):
        part = data.values[first : first + _CHUNK]
        if np.isnan(part.min()):
            rows = first + np.flatnonzero(np.isnan(part).any(axis=1))
            counts += np.searchsorted(rows, data.starts + data.lengths)
            counts -= np.searchsorted(rows, data.starts)
    return counts
