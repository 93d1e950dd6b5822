"""The finished runs on a tab's data, and whether they have been saved."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

import param

from ushapelet_app.project.contents import Outcome, Run
from ushapelet_app.state.analysis import Analysis
from ushapelet_app.state.outcomes import outcome_of
from ushapelet_app.work.edits import unedited

MOST_RUNS = 50


class History(param.Parameterized):
    """A run follows its edits, except that another number of clusters is a run of its own."""

    runs: param.Parameter[tuple[Run, ...]] = param.Parameter((), doc="Oldest first")
    shown: param.Parameter[Mapping[str, int]] = param.Parameter(
        {}, doc="For each analysis, the number of its last finished result"
    )
    unsaved = param.Boolean(doc="Whether any result is in no project file")

    def __init__(self) -> None:
        super().__init__()
        self._saved: list[Any] = []

    def reset(self, runs: tuple[Run, ...] = (), shown: Mapping[str, int] = {}) -> None:
        self.param.update(runs=runs, shown=shown)
        self.mark_saved(runs)

    def mark_saved(self, runs: tuple[Run, ...]) -> None:
        self._saved = [run.result for run in runs]
        self._check_saved()

    def note(self, analyses: Mapping[str, Analysis]) -> None:
        """Take in whatever has finished or been changed since the last call."""
        for name, analysis in analyses.items():
            if not analysis.job.active and (outcome := outcome_of(name, analysis)):
                self._enter(name, analysis, outcome)

    def _enter(self, name: str, analysis: Analysis, outcome: Outcome) -> None:
        origin, on_show = unedited(outcome.result), self.shown.get(name)
        same = [run for run in self.runs if run.result is outcome.result]
        edited = [r for r in self.runs if r.number == on_show and unedited(r.result) is origin]
        known = next(iter(same + edited), None)
        if known:
            run = replace(known, outcome=replace(outcome, settings=known.settings))
        else:
            number = max((run.number for run in self.runs), default=0) + 1
            now = datetime.now().astimezone().isoformat(timespec="seconds")
            leaders = tuple(getattr(analysis, "history", ()))
            run = Run(number, now, analysis.job.elapsed, outcome, leaders)
        if run == known and on_show == run.number:
            return
        shown = {**self.shown, name: run.number}
        runs = [run if one is known else one for one in self.runs] + [run] * (known is None)
        if len(runs) > MOST_RUNS:
            runs.remove(next(one for one in runs if one.number not in shown.values()))
        self.param.update(runs=tuple(runs), shown=shown)
        self._check_saved()

    def _check_saved(self) -> None:
        self.unsaved = any(run.result not in self._saved for run in self.runs)
