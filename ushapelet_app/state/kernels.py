"""A tab's kernels: the learning, what the user is looking at, and comparisons."""

from collections.abc import Generator, Sequence
from functools import partial
from typing import Any

import numpy as np
import param

import ushapelet
from ushapelet.dataset import Dataset
from ushapelet.discovery.results import Shapelet
from ushapelet.errors import InputError
from ushapelet.kernels.learning import learn
from ushapelet.kernels.matches import as_shapelet
from ushapelet.kernels.results import KernelSnapshot
from ushapelet_app.state.analysis import Analysis
from ushapelet_app.state.jobs import Job
from ushapelet_app.state.search import Search
from ushapelet_app.state.settings import SearchSettings, parse_lengths
from ushapelet_app.work import kernel_views as views


class KernelSettings(SearchSettings):
    length = param.String(
        "",
        label="Length",
        doc="In samples (64) or as a duration (20 ms); several, with commas. Empty chooses.",
    )
    method: param.Selector[str] = param.Selector(
        label="Method", objects={"Sparse coding": "sparse", "Clustering": "spherical", "NMF": "nmf"}
    )
    n_kernels: param.Selector[int] = param.Selector(
        label="Kernels",
        objects={"Automatic": 0, **{str(k): k for k in (*range(1, 13), 16, 24, 32, 48, 64)}},
    )
    sparsity: param.Selector[float] = param.Selector(
        label="Events",
        default=1.0,
        objects={"Only the strongest": 2.0, "Normal": 1.0, "More": 0.5, "Many more": 0.25},
        doc="Normal follows the data's noise. More events rebuild the signal more closely, and "
        "its noise with it.",
    )
    origin: param.Selector[str] = param.Selector(
        label="Start from",
        objects={"Stretches of the signal": "signal", "The u-shapelets": "shapelets"},
        doc="The u-shapelets are the best and the runners-up of the Search page.",
    )

    def arguments(self) -> dict[str, Any]:
        values = {
            name: getattr(self, name) for name in ("method", "sparsity", "random_state", "origin")
        }
        return values | {"length": parse_lengths(self.length), "n_kernels": self.n_kernels or None}


class Kernels(Analysis):
    """What needs an encoding follows `result`, and is computed in the background."""

    dictionary = param.Parameter(doc="The snapshot's, which stays while the events are counted")
    result = param.Parameter(doc="The snapshot at which learning ended, paused or was stopped")
    chosen = param.Integer(0, doc="The kernel on show")
    off = param.Parameter(frozenset(), doc="The kernels left out of the reconstruction")
    sort: param.Selector[str] = param.Selector(
        label="Sort by", objects=["Variance", "Use", "Frequency"]
    )
    part = param.Integer(0, doc="Which series, or part of a long one, is on show")
    channel = param.Integer(0)
    excerpt = param.Parameter(doc="That part, with its events and reconstruction")
    occurrences = param.Parameter(doc="For each kernel, some of the windows in which it occurs")
    scored = param.Parameter(doc="The chosen kernel as a u-shapelet")
    comparison = param.Parameter(doc="The newest Comparison of methods")

    def __init__(self, data: Dataset, search: Search) -> None:
        super().__init__(data, KernelSettings())
        self.search, self.parts = search, views.parts_of(data)
        # The u-shapelets that the result and the newest run began with. A later search has others.
        self.started_from: Sequence[Shapelet] = ()
        self._starting_from: Sequence[Shapelet] = ()
        self.encoding, self.aligning, self.scoring, self.comparing = (Job() for _ in range(4))
        self.jobs += [self.encoding, self.aligning, self.scoring, self.comparing]
        self.job.param.watch(self._settle, "status")
        self.param.watch(self._encode, ["part", "off"])
        self.param.watch(self._score, "chosen")

    @property
    def order(self) -> list[int]:
        """The kernels as they are listed. While they are learned, they keep their places."""
        if self.result is not self.snapshot:
            return list(range(len(self.snapshot.kernels)))
        centres = [spectrum.centre for spectrum in self.result.dictionary.spectra]
        keys = {"Variance": -self.result.shares, "Use": -self.result.uses, "Frequency": centres}
        return np.argsort(keys[self.sort], stable=True).tolist()

    def switch(self, kernel: int) -> None:
        self.off ^= {kernel}

    def start(self) -> None:
        count = self.settings.arguments()["n_kernels"]
        self._starting_from = self.search.ranking[:count]
        super().start()

    def start_from_shapelets(self) -> None:
        self.settings.param.update(origin="shapelets")
        self.start()

    def compare(self) -> None:
        """Every method on this data, at the number and length of the kernels so far."""
        settings, known = self.settings.arguments(), self.snapshot and self.snapshot.dictionary
        count = len(known) if known else settings["n_kernels"]
        length = known.lengths.tolist() if known else settings["length"]
        work = partial(views.compare, self.data, count, length)
        self.comparing.start(work, partial(setattr, self, "comparison"))

    def demonstrate(self) -> None:
        self.comparing.start(views.demonstrate, partial(setattr, self, "comparison"))

    def reset(self, data: Dataset) -> None:
        self.parts = views.parts_of(data)
        with param.parameterized.batch_call_watchers(self):
            super().reset(data)
            self.param.update(part=0, channel=0, comparison=None)
        self.settings.param.update(origin="signal")

    def _seconds(self, data: Dataset, arguments: dict[str, Any]) -> float:
        shapelets = self.search.ranking[: arguments["n_kernels"]]
        return ushapelet.estimate("learn", data, **_options(arguments, shapelets)).seconds

    def _work(self, data: Dataset, arguments: dict[str, Any]) -> Generator[Any, None, None]:
        yield from learn(data, **_options(arguments, self._starting_from))

    def _receive(self, report: KernelSnapshot) -> None:
        if len(report.kernels) <= self.chosen or report.done:
            self.param.update(chosen=0, off=frozenset())
        self._forget()
        self.snapshot = report
        if report.dictionary is not self.dictionary:
            self.dictionary = report.dictionary

    def _clear(self) -> None:
        self.started_from = self._starting_from
        self._forget()
        self.param.update(dictionary=None, chosen=0, off=frozenset())

    def _forget(self) -> None:
        for job in (self.encoding, self.aligning, self.scoring):
            job.reset()
        if self.result:
            self.param.update(result=None, excerpt=None, occurrences=None, scored=None)

    def _settle(self, event: param.parameterized.Event) -> None:
        if event.new in ("running", "idle") or self.snapshot is self.result:
            return
        self.result = self.snapshot
        self._encode()
        self._score()
        work = partial(views.occurrences, self.result.dictionary, self.data)
        self.aligning.call(work, partial(setattr, self, "occurrences"))

    def _encode(self, *_: object) -> None:
        if self.result:
            known = self.excerpt if self.excerpt and self.excerpt.part == self.part else None
            arguments = self.result.dictionary, self.data, self.part, self.off, known
            self.encoding.call(
                partial(views.excerpt, *arguments), partial(setattr, self, "excerpt")
            )

    def _score(self, *_: object) -> None:
        if self.result:
            work = partial(as_shapelet, self.result.dictionary, self.chosen, self.data)
            self.scoring.call(work, partial(setattr, self, "scored"))


def _options(arguments: dict[str, Any], shapelets: Sequence[Shapelet]) -> dict[str, Any]:
    """The settings as the engine takes them."""
    options = dict(arguments)
    if options.pop("origin") == "shapelets":
        if not shapelets:
            raise InputError("There are no u-shapelets to start from. Run a search first.")
        options["init"] = list(shapelets)
    return options
