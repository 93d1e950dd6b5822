"""Method "auto": patterns among background if that is what the data holds, or else a consensus."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ushapelet.clustering.assignment import UNMATCHED, Assigner, Assignment, assign_in_chunks
from ushapelet.clustering.background.peeling import Peeler, may_be_background
from ushapelet.clustering.background.structure import contrast
from ushapelet.clustering.background.templates import Templates
from ushapelet.clustering.consensus.classifier import too_few_differ
from ushapelet.clustering.consensus.ensemble import Consensus, choose_count
from ushapelet.clustering.consensus.rare import has_valley, rare_conditions, rare_groups
from ushapelet.clustering.curves import Curves
from ushapelet.clustering.explanation import Explainer
from ushapelet.clustering.model import Model, Rule
from ushapelet.clustering.results import ClusterSnapshot, summary
from ushapelet.dataset import Dataset
from ushapelet.discovery.lengths import ladder
from ushapelet.discovery.search import SearchSettings
from ushapelet.errors import InputError
from ushapelet.workers import Workers, follow, serially

# Clusters are found among this many series; the model then assigns the rest.
PANEL = 2000
_PATTERN_PANEL_SAMPLES = 400_000
_FEWEST_FOR_PATTERNS = 12
_LONGEST_PATTERN_SHARE = 0.4
_WEAK_AGREEMENT = 0.5
_NO_STRUCTURE = "No cluster structure found: the series differ no more than surrogate noise does."

Steps = Generator[ClusterSnapshot, None, Any]


@dataclass
class _Finding:
    approach: str
    note: str
    assigner: Assigner | None = None
    classes: Assignment | None = None  # of the panel, where already known
    rest: bool = False  # whether the series in no class are a cluster
    most: int | None = None  # of the classes, the largest so many are clusters
    rules: tuple[Rule, ...] = ()
    aspects: dict[str, float] | None = None


class AutoClustering:
    """Keeps what it has measured, so that `run` is quick for another number of clusters."""

    def __init__(
        self,
        data: Dataset,
        method: str,
        matters: tuple[str, ...],
        settings: SearchSettings,
        workers: Workers,
    ) -> None:
        self._data, self._method, self._matters = data, method, matters
        self._settings, self._workers = settings, workers
        self._shuffled = self._rng(0).permutation(len(data))
        self._panel = np.sort(self._shuffled[:PANEL])
        self._consensus = Consensus(data.take(self._panel), settings.seed, workers)
        self._peeler: Peeler | None = None
        self._peeled = self._measured = False

    def run(self, k: int | None) -> Iterator[ClusterSnapshot]:
        return serially(self._run(k))

    def _run(self, k: int | None) -> Iterator[ClusterSnapshot]:
        self._state = ClusterSnapshot(np.full(len(self._data), UNMATCHED), "Preparing.", 0.0)
        # Beyond the panel, most of the work is to assign the other series.
        self._fit_share = 0.9 / (1 + max(0, len(self._data) - PANEL) / (8 * PANEL))
        yield self._state
        finding = yield from self._by_patterns(k)
        finding = finding or (yield from self._by_consensus(k))
        yield from self._conclude(finding)

    def _by_patterns(self, k: int | None) -> Steps:
        if not self._peeled and self._method == "auto" and "shape" in self._matters:
            self._peeler = yield from self._peel()
        self._peeled = True
        if self._peeler is None:
            return None
        templates = Templates.of(self._peeler.patterns, self._peeler.labels)
        rest = k == templates.classes + 1 and bool((self._peeler.labels == UNMATCHED).any())
        if k is not None and k > templates.classes and not rest:
            return None
        note = "Each holds a pattern of its own; the rest of the data is like noise."
        if rest:
            note = "All but one hold a pattern of their own, and that one is like noise."
        return _Finding("patterns", note, templates, rest=rest, most=k)

    def _peel(self) -> Steps:
        """A Peeler, if its patterns leave nothing but noise."""
        data, rng = self._data, self._rng(1)
        count = max(100, int(_PATTERN_PANEL_SAMPLES / len(data.channels) / data.lengths.mean()))
        panel = np.sort(self._shuffled[: min(PANEL, count)])
        sizes = data.lengths[panel]
        if np.count_nonzero(sizes >= 20) < _FEWEST_FOR_PATTERNS:
            return None
        lengths = [n for n in ladder(sizes) if n <= _LONGEST_PATTERN_SHARE * np.median(sizes)]
        channels = [one.dithered(rng) for one in self._standardised(panel)]
        if not lengths or not all(may_be_background(one, rng) for one in channels):
            return None
        peeler = Peeler(
            channels, self._settings.lengths or lengths, self._settings.effort, rng, self._workers
        )
        note = "Looking for patterns that stand out from noise."
        yield from self._follow(peeler.run_round(), note, 0.02, 0.15)
        if not peeler.promising:
            return None
        self._show(panel, peeler.labels)
        yield from self._follow(peeler.run_round(), "Looking for rarer patterns.", 0.15, 0.25)
        if peeler.patterns and peeler.leaves_background():
            self._show(panel, peeler.labels)
            yield from self._follow(
                peeler.drop_chance(), "Comparing with surrogate data.", 0.25, 0.35
            )
            return peeler if peeler.patterns else None
        return None

    def _by_consensus(self, k: int | None) -> Steps:
        consensus, rules = self._consensus, []
        self._show(self._panel, np.full(len(self._panel), UNMATCHED))
        if not self._measured:
            measuring = consensus.measure(self._settings.lengths, self._matters)
            yield from self._follow(measuring, "Measuring u-shapelets in every series.", 0.15, 0.55)
            self._measured = True
        if consensus.views and k and k > (distinct := self._count_distinct(k)):
            raise InputError(too_few_differ(distinct, k))
        if not consensus.views and (k or 1) > 1:
            raise InputError(
                f"The series do not differ in {' or '.join(self._matters)}, so they cannot form "
                f"{k} clusters. Check that the right columns were read."
            )
        if k == 1 or not consensus.views:
            note = "" if consensus.views else "The series are all alike in what matters."
            return _Finding("consensus", note, rest=True)
        chosen = k
        if chosen is None:
            if "covariates" in self._matters:
                rules = [Rule(0, *found) for found in rare_conditions(self._data)]
            if self._method == "auto" and not self._structured:
                note = _NO_STRUCTURE
                return (
                    _Finding("consensus", "", rest=True, rules=tuple(rules))
                    if rules
                    else _Finding("", note)
                )
            for share in consensus.scan():
                self._show(self._panel, consensus.tallies[choose_count(consensus.tallies)].labels)
                yield self._report("Trying each number of clusters.", 0.55 + 0.3 * share)
            chosen = choose_count(consensus.tallies)
        tally = yield from self._follow(
            consensus.vote(chosen), "Joining the views.", 0.55 if k else 0.85, 1
        )
        rare = (
            rare_groups(consensus.views, tally.labels)
            if k is None and self._method == "auto"
            else []
        )
        classifier, classes = consensus.settle(tally, k or 1, rare)
        note = f"The views of the data agree on this to {tally.agreement:.0%}"
        note += (
            ", which is weak: the clusters overlap." if tally.agreement < _WEAK_AGREEMENT else "."
        )
        return _Finding(
            "consensus", note, classifier, classes, rules=tuple(rules), aspects=tally.aspects
        )

    @cached_property
    def _structured(self) -> bool:
        if has_valley(self._data.take(self._panel), self._matters):
            return True
        channels = self._standardised(self._panel)
        return any(not contrast(one, self._rng(2), keep_course=True).is_noise for one in channels)

    def _conclude(self, finding: _Finding) -> Iterator[ClusterSnapshot]:
        data, classes = self._data, Assignment.uniform(len(self._data))
        if finding.classes and len(data) <= PANEL:
            classes = finding.classes
        elif finding.assigner:
            parts: list[Assignment] = []
            done = 0
            for part in assign_in_chunks(finding.assigner, data, self._workers):
                parts, done = [*parts, part], done + len(part.labels)
                share = self._fit_share + (0.9 - self._fit_share) * done / len(data)
                yield self._report("Assigning every series.", share / self._fit_share)
            classes = Assignment.join(parts)
        measured = tuple(r.condition.measure.measure(data, self._workers) for r in finding.rules)
        model = _numbered(data, finding, classes)
        labels, confidence, places = model.decide(classes, measured)
        aspects = finding.aspects or {"shape": 1.0}
        self._state = replace(
            self._state, labels=labels, approach=finding.approach, aspects=aspects
        )
        yield self._report("Explaining the clusters.", 0.9 / self._fit_share)
        if model.names:
            explainer = Explainer(data, labels, self._settings.seed, self._workers)
            by_shape = aspects.get("shape", 0) >= 0.5
            for found in explainer.explain(
                range(len(model.names)), self._settings.lengths, self._matters, by_shape
            ):
                self._state = replace(self._state, explanations=(*self._state.explanations, found))
                yield self._state
        yield replace(
            self._state,
            note=f"{summary(labels, len(model.names))} {finding.note}".strip()
            if model.names
            else finding.note,
            progress=1.0,
            confidence=confidence,
            places=places,
            model=model,
            classes=classes,
            measured=measured,
            regroup=self.run,
        )

    def _count_distinct(self, enough: int) -> int:
        seen: set[bytes] = set()
        for series in self._data.take(self._panel).series:
            if len(seen) < enough:
                seen.add(series.tobytes())
        return len(seen)

    def _standardised(self, series: np.ndarray) -> list[Curves]:
        part = self._data.take(series)
        return [Curves.of(part, channel).standardised() for channel in range(len(part.channels))]

    def _rng(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self._settings.seed, purpose])

    def _show(self, series: np.ndarray, labels: np.ndarray) -> None:
        shown = np.full(len(self._data), UNMATCHED)
        shown[series] = labels
        self._state = replace(self._state, labels=shown)

    def _report(self, note: str, share_of_fit: float) -> ClusterSnapshot:
        progress = max(self._state.progress, share_of_fit * self._fit_share)
        agreement = {k: tally.agreement for k, tally in self._consensus.tallies.items()}
        self._state = replace(self._state, note=note, progress=progress, agreement=agreement)
        return self._state

    def _follow(self, shares: Iterator[float], note: str, begin: float, end: float) -> Steps:
        return follow(shares, lambda share: self._report(note, begin + (end - begin) * share))


def _numbered(data: Dataset, finding: _Finding, classes: Assignment) -> Model:
    """Clusters are numbered from the largest, and those that rules define come last."""
    sizes = np.bincount(
        classes.labels + 1, minlength=1 + (finding.assigner.classes if finding.assigner else 0)
    )
    sizes = np.roll(sizes, -1)
    sizes[-1] *= finding.rest
    targets = np.full(len(sizes), UNMATCHED)
    kept = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)][: finding.most]
    targets[kept] = np.arange(len(kept))
    rules = [replace(rule, cluster=len(kept) + place) for place, rule in enumerate(finding.rules)]
    return Model.of(data, rules, finding.assigner, targets.tolist())
