"""What the studies share: counting their steps, learning kernels, and making snapshots."""

from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from copy import copy
from dataclasses import replace
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from ushapelet.checks import seed_from
from ushapelet.dataset import Dataset, class_codes
from ushapelet.evaluation.holdout import Parts
from ushapelet.evaluation.results import METHOD_NAMES, QUESTIONS, StudyResult
from ushapelet.io.problems import about
from ushapelet.kernels.learning import first_rounds, learn
from ushapelet.kernels.plan import is_audio
from ushapelet.kernels.results import Dictionary
from ushapelet.workers import Workers, available_cores, serial_libraries, serially

Snapshots = Generator[StudyResult, None, None]
Settings = ParamSpec("Settings")
Found = TypeVar("Found")
# Most of what learning gains, it gains in these rounds. Those of sound cost far more.
_ROUNDS, _SOUND_ROUNDS = 5, 3


def study(function: Callable[Settings, Snapshots]) -> Callable[Settings, Snapshots]:
    """Keep BLAS on one thread, so that a seed gives one result on any number of cores."""

    @wraps(function)
    def serial(*args: Settings.args, **kwargs: Settings.kwargs) -> Snapshots:
        with closing(function(*args, **kwargs)) as snapshots:
            yield from serially(snapshots)

    return serial


def rate_of(data: Dataset) -> float | None:
    return float(data.time.rate) if data.time else None


def in_sentence(name: str) -> str:
    """A method's name, within a sentence."""
    return name if name.isupper() or name.startswith("Wiener") else name[0].lower() + name[1:]


class Run:
    """A study under way, of about `steps` times the work of learning one dictionary."""

    def __init__(
        self, study: str, steps: float, random_state: Any, n_jobs: int | None, **settings: Any
    ) -> None:
        self.seed, self.n_jobs = seed_from(random_state), n_jobs
        self.rng, self.workers = np.random.default_rng(self.seed), Workers.create(n_jobs)
        self.steps, self._taken = steps, 0.0
        self._result = StudyResult(study, QUESTIONS[study], {**settings, "seed": self.seed})

    def report(self, stage: str, share: float = 0.0) -> StudyResult:
        """A snapshot, with `share` of the present step done."""
        progress = min((self._taken + share) / self.steps, 0.99)
        return replace(self._result, progress=progress, stage=stage)

    def step(self, stage: str, size: float = 1.0) -> StudyResult:
        """A snapshot as a step begins."""
        snapshot = self.report(stage)
        self.advance(size)
        return snapshot

    def advance(self, steps: float = 1.0) -> None:
        self._taken += steps

    def note_unlabelled(self, data: Dataset) -> None:
        """For a study that goes label by label."""
        known = 0 if data.labels is None else int((class_codes(data.labels)[0] >= 0).sum())
        if 0 < known < len(data):
            self.note(f"Left out, for want of a label: {len(data) - known:,} series.")

    def learn(
        self, data: Dataset, method: str, count: int, length: int, **options: Any
    ) -> Generator[StudyResult, None, Dictionary]:
        """One step: learn a dictionary, short of settling it and of counting in all the data."""
        stage = f"{METHOD_NAMES[method]}: learning {count} kernels of {length:,} samples"
        yield self.report(stage)
        rounds = options.setdefault("max_rounds", _SOUND_ROUNDS if is_audio(data) else _ROUNDS)
        options |= {"random_state": self.seed, "n_jobs": self.n_jobs}
        with about("In the part to learn from"):
            snapshots = learn(data, method, count, length, **options)
        with closing(snapshots):
            for snapshot in first_rounds(snapshots, rounds):
                yield self.report(stage, len(snapshot.objective) / (rounds + 1))
        self.advance()
        return snapshot.dictionary

    def each_method(
        self, work: Callable[["Run", str], Generator[StudyResult, None, Found]]
    ) -> Generator[StudyResult, None, dict[str, Found]]:
        """What `work(run, method)` returns for each method's name. They run side by side.

        Each has a run of its own, whose rows join this one's in the methods' order. They share
        `rng`, so at most one may draw from it.
        """
        branches = {method: self._branch() for method in METHOD_NAMES}
        found, shares = {}, dict.fromkeys(branches, 0.0)
        threads = available_cores() if self.n_jobs in (None, -1) else self.n_jobs
        with ExitStack() as stack:
            lanes = {m: stack.enter_context(closing(work(run, m))) for m, run in branches.items()}
            # Not the shared pool: its threads would all wait for blocks that none is free to take.
            pool = ThreadPoolExecutor(threads)
            stack.callback(pool.shutdown, cancel_futures=True)
            advance = serial_libraries(next)
            pending = {pool.submit(advance, lane): method for method, lane in lanes.items()}
            while pending:
                future = wait(pending, return_when=FIRST_COMPLETED).done.pop()
                method = pending.pop(future)
                try:
                    snapshot = future.result()
                except StopIteration as stop:
                    found[method] = stop.value
                    continue
                pending[pool.submit(advance, lanes[method])] = method
                shares[method] = snapshot.progress * self.steps
                yield self.report(snapshot.stage, sum(shares.values()))
        for branch in branches.values():
            self.advance(branch._taken)
            self.extend(**branch._result.tables)
        return {name: found[method] for method, name in METHOD_NAMES.items()}

    def _branch(self) -> "Run":
        branch = copy(self)
        branch._taken, branch._result = 0.0, replace(self._result, tables={})
        return branch

    def hold_out(
        self, split: Callable[..., Parts], data: Dataset, share: float, test: Any
    ) -> tuple[Dataset, Dataset]:
        """The part to learn from and the part to score on, with a note of which they are."""
        train, held, note = split(data, share, test, self.rng)
        self.settle(held_out=float(share) if test is None else None, rate=rate_of(data))
        self.note(note)
        return train, held

    def settle(self, **settings: Any) -> None:
        """Record settings that were chosen on the way."""
        self._result = replace(self._result, settings={**self._result.settings, **settings})

    def note(self, sentence: str) -> None:
        self._result = replace(self._result, notes=(*self._result.notes, sentence))

    def keep(self, **tables: pd.DataFrame) -> None:
        plain = {name: table.reset_index(drop=True) for name, table in tables.items()}
        self._result = replace(self._result, tables={**self._result.tables, **plain})

    def extend(self, **tables: pd.DataFrame) -> None:
        """Add rows to tables."""
        known = self._result.tables
        self.keep(**{name: pd.concat([known.get(name), rows]) for name, rows in tables.items()})

    def table(self, name: str) -> pd.DataFrame:
        return self._result.tables[name]

    def finish(self, finding: str, **arrays: np.ndarray) -> StudyResult:
        frozen = {name: np.array(array, float) for name, array in arrays.items()}
        for array in frozen.values():
            array.flags.writeable = False
        return replace(self._result, finding=finding, arrays=frozen, progress=1.0, stage="")
