"""Method "auto": patterns among background if that is what the data holds, or else a consensus."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, islice
from typing import Any

import numpy as np

from ushapelet.clustering.assignment import UNMATCHED, Assigner, Assignment, assign_in_chunks
from ushapelet.clustering.background.peeling import Peeler, may_be_background, within_budget
from ushapelet.clustering.background.templates import Templates
from ushapelet.clustering.consensus.classifier import too_few_differ
from ushapelet.clustering.consensus.ensemble import Consensus, choose_count
from ushapelet.clustering.consensus.rare import rare_conditions, rare_groups
from ushapelet.clustering.evidence import has_structure, standardised
from ushapelet.clustering.explanation import Explainer
from ushapelet.clustering.model import Model, Rule
from ushapelet.clustering.results import ClusterSnapshot, summary
from ushapelet.dataset import Dataset
from ushapelet.discovery.lengths import ladder
from ushapelet.discovery.settings import SearchSettings
from ushapelet.errors import InputError
from ushapelet.workers import Workers, follow, serially

# Clusters are found among this many series; the model then assigns the rest.
PANEL = 2000
_PATTERN_PANEL_SAMPLES = 400_000
_FEWEST_FOR_PATTERNS = 12
_LONGEST_PATTERN_SHARE = 0.4
_WEAK_AGREEMENT = 0.5
_NO_STRUCTURE = "No cluster structure found: the series differ no more than surrogate noise does."
_ONE_KIND = "A few series stand clearly apart, and the others do not divide clearly."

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
    agreement: dict[int, float] = field(default_factory=dict)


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
        self._shuffled = _with_values(data, self._rng(0).permutation(len(data)))
        self._panel = np.sort(self._shuffled)
        self._consensus = Consensus(data.take(self._panel), settings.seed, workers)
        self._peeler: Peeler | None = None
        self._peeled = self._measured = False
        self._structured: bool | None = None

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
        elif k is not None and k < templates.classes:
            note = (
                "Each holds a pattern of its own, but so do some of the unmatched: "
                f"the data has {templates.classes} patterns."
            )
        return _Finding("patterns", note, templates, rest=rest, most=k)

    def _peel(self) -> Steps:
        """A Peeler, if its patterns leave nothing but noise."""
        data, rng = self._data, self._rng(1)
        count = max(100, int(_PATTERN_PANEL_SAMPLES / len(data.channels) / data.lengths.mean()))
        panel = np.sort(self._shuffled[:count])
        sizes = data.lengths[panel]
        if np.count_nonzero(sizes >= 20) < _FEWEST_FOR_PATTERNS:
            return None
        lengths = [n for n in ladder(sizes) if n <= _LONGEST_PATTERN_SHARE * np.median(sizes)]
        tried, effort = self._settings.lengths or lengths, self._settings.effort
        if not lengths or not within_budget(sizes, tried, effort):
            return None
        channels = [one.dithered(rng) for one in standardised(data.take(panel))]
        if not all(may_be_background(one, rng) for one in channels):
            return None
        peeler = Peeler(channels, tried, effort, rng, self._workers)
        note = "Looking for patterns that stand out from noise."
        yield from self._follow(peeler.run_round(), note, 0.02, 0.15)
        if not peeler.promising:
            return None
        self._show(panel, peeler.labels)
        yield from self._follow(peeler.run_round(), "Looking for rarer patterns.", 0.15, 0.25)
        note = "Comparing with surrogate data."
        checking = self._follow(peeler.leaves_background(), note, 0.25, 0.25)
        if not peeler.patterns or not (yield from checking):
            return None
        self._show(panel, peeler.labels)
        yield from self._follow(peeler.drop_chance(), note, 0.25, 0.35)
        return peeler if peeler.patterns else None

    def _by_consensus(self, k: int | None) -> Steps:
        consensus = self._consensus
        self._show(self._panel, np.full(len(self._panel), UNMATCHED))
        if not self._measured:
            measuring = consensus.measure(self._settings.lengths, self._matters)
            yield from self._follow(measuring, "Measuring u-shapelets in every series.", 0.15, 0.55)
            self._measured = True
        if k and k > 1:
            self._require_different(k)
        if k == 1 or not consensus.views:
            note = "" if consensus.views else "The series are all alike in what matters."
            return _Finding("consensus", note, rest=True)
        rules = self._rare_rules
        if k is None:
            if self._method == "auto" and not (yield from self._test_structure()):
                return self._one_kind(rules) if rules else _Finding("", _NO_STRUCTURE)
            shown = 0
            for share in consensus.scan():
                if shown < len(tallies := consensus.tallies):
                    self._show(self._panel, tallies[choose_count(tallies)].labels)
                    shown = len(tallies)
                yield self._report("Trying each number of clusters.", 0.55 + 0.3 * share)
        tally = yield from self._vote(k or choose_count(consensus.tallies), 0.55 if k else 0.85)
        # A few series that stand clearly apart say more than a weak division of all the others.
        weak = tally.agreement < _WEAK_AGREEMENT
        if rules and weak and k is None:
            return self._one_kind(rules)
        if k is not None:
            rules = rules[: k - 1] if weak else ()
            k -= len(rules)
            if k == 1:
                return self._one_kind(rules)
            if rules:
                tally = yield from self._vote(k, 1)
        finds_rare = k is None and self._method == "auto"
        rare = rare_groups(consensus.views, tally.labels) if finds_rare else []
        classifier, classes = consensus.settle(tally, k or 1, rare)
        note = f"Different ways of comparing the series agree on this to {tally.agreement:.0%}"
        weak = tally.agreement < _WEAK_AGREEMENT
        note += ", which is weak: the clusters overlap." if weak else "."
        added = len(rare) + len(rules)
        agreement = {count + added: one.agreement for count, one in consensus.tallies.items()}
        if agreement:
            agreement[classifier.classes + len(rules)] = tally.agreement
        return _Finding(
            "consensus",
            note,
            classifier,
            classes,
            rules=rules,
            aspects=tally.aspects,
            agreement=dict(sorted(agreement.items())),
        )

    def _one_kind(self, rules: tuple[Rule, ...]) -> _Finding:
        return _Finding("consensus", _ONE_KIND, *self._consensus.as_one(), rules=rules)

    def _vote(self, k: int, begin: float) -> Steps:
        return self._follow(self._consensus.vote(k), "Joining the views.", begin, 1)

    def _require_different(self, k: int) -> None:
        if not self._consensus.views:
            raise InputError(
                f"The series do not differ in {' or '.join(self._matters)}, so they cannot form "
                f"{k} clusters. Check that the right columns were read."
            )
        seen: set[bytes] = set()
        for series in self._data.take(self._panel).series:
            seen.add(series.tobytes())
            if len(seen) == k:
                return
        raise InputError(too_few_differ(len(seen), k))

    @cached_property
    def _rare_rules(self) -> tuple[Rule, ...]:
        found = rare_conditions(self._data) if "covariates" in self._matters else ()
        return tuple(Rule(0, condition, doubt) for condition, doubt in found)

    def _test_structure(self) -> Steps:
        if self._structured is None:
            panel, seed = self._data.take(self._panel), self._settings.seed
            tests = has_structure(panel, self._matters, seed, self._workers)
            note = "Comparing with surrogate data."
            self._structured = yield from self._follow(tests, note, 0.55, 0.6)
        return self._structured

    def _conclude(self, finding: _Finding) -> Iterator[ClusterSnapshot]:
        data, classes = self._data, Assignment.uniform(len(self._data))
        if finding.classes and len(data) == len(self._panel):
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
        aspects = _aspects(finding, len(model.names))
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
                if found:
                    explanations = (*self._state.explanations, found)
                    self._state = replace(self._state, explanations=explanations)
                yield self._state
        yield replace(
            self._state,
            note=f"{summary(labels, len(model.names))} {finding.note}".strip()
            if model.names
            else finding.note,
            progress=1.0,
            agreement=finding.agreement,
            confidence=confidence,
            places=places,
            model=model,
            classes=classes,
            measured=measured,
            regroup=self.run,
        )

    def _rng(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self._settings.seed, purpose])

    def _show(self, series: np.ndarray, labels: np.ndarray) -> None:
        """Numbered by size as the result will be, so that colours change little on the way."""
        shown = np.full(len(self._data), UNMATCHED)
        ranks = np.argsort(np.argsort(-np.bincount(labels + 1)[1:], kind="stable"))
        shown[series] = np.append(ranks, UNMATCHED)[labels]
        self._state = replace(self._state, labels=shown)

    def _report(self, note: str, share_of_fit: float) -> ClusterSnapshot:
        progress = max(self._state.progress, share_of_fit * self._fit_share)
        agreement = {k: tally.agreement for k, tally in self._consensus.tallies.items()}
        self._state = replace(self._state, note=note, progress=progress, agreement=agreement)
        return self._state

    def _follow(self, shares: Iterator[float], note: str, begin: float, end: float) -> Steps:
        return follow(shares, lambda share: self._report(note, begin + (end - begin) * share))


def _with_values(data: Dataset, order: np.ndarray) -> np.ndarray:
    """The first series that are not empty, up to a panel. Empty ones would form a cluster."""
    stretches = (data.values[data.starts[one] :][: data.lengths[one]] for one in order)
    filled = compress(order, (not np.isnan(values).all() for values in stretches))
    return np.fromiter(islice(filled, PANEL), np.int64)


def _aspects(finding: _Finding, clusters: int) -> dict[str, float]:
    """Each rule on a covariate draws one of the boundaries between the clusters."""
    by_rules = len(finding.rules) / max(1, clusters - 1)
    shares = {name: (1 - by_rules) * s for name, s in (finding.aspects or {"shape": 1.0}).items()}
    if by_rules:
        shares["covariates"] = shares.get("covariates", 0) + by_rules
    return shares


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
