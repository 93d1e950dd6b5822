"""The paper's clustering (section 3.4.2): peel off the near side of the best u-shapelet, repeat."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ushapelet.clustering.assignment import UNMATCHED, Assignment
from ushapelet.clustering.explanation import Explainer, by_shapelet, scored
from ushapelet.clustering.model import Model, shape_rule
from ushapelet.clustering.results import ClusterSnapshot, Explanation, summary
from ushapelet.dataset import Dataset
from ushapelet.discovery.gap import SMALLEST_SIDE
from ushapelet.discovery.results import Shapelet
from ushapelet.discovery.scoring import verify
from ushapelet.discovery.search import choose_lengths, refuse_flat, run_search
from ushapelet.discovery.settings import SearchSettings
from ushapelet.discovery.work import probe_work
from ushapelet.distance.probe import probe_distances
from ushapelet.distance.signals import Signals
from ushapelet.distance.windows import LARGEST_DISTANCE, Windows, draw_candidates
from ushapelet.workers import Workers

# Splitting stops at a gap under this share of the first.
_DECLINE = 0.5
_FAITHFUL = 0.9
_PATTERN_CANDIDATES = (64, 1024)
_PATTERN_WORK = 3e9
_PATTERN_SAMPLE = 200


def split(
    data: Dataset, settings: SearchSettings, workers: Workers, n_clusters: int | None
) -> Iterator[ClusterSnapshot]:
    splitter = _Splitter(data, n_clusters, replace(settings, places=1), workers)
    for snapshot in splitter.run():
        yield snapshot
    result = yield from splitter.conclude(snapshot)
    yield replace(result, regroup=partial(split, data, settings, workers))


class _Splitter:
    def __init__(
        self,
        data: Dataset,
        wanted: int | None,
        settings: SearchSettings,
        workers: Workers,
    ) -> None:
        self.data, self.wanted, self.settings, self.workers = data, wanted, settings, workers
        self.channels = [Signals.of(data, channel) for channel in range(len(data.channels))]
        self.lengths = choose_lengths(self.channels, settings.lengths)
        self.labels = np.full(len(data), UNMATCHED)
        self.rules: list[Explanation] = []

    @property
    def shapelets(self) -> list[Shapelet]:
        return [rule.shapelet for rule in self.rules if rule.shapelet]

    @property
    def left(self) -> np.ndarray:
        return np.flatnonzero(self.labels == UNMATCHED)

    def run(self) -> Iterator[ClusterSnapshot]:
        reason = "Stopped at the number of clusters asked for."
        while len(self.rules) != self.wanted:
            last = len(self.rules) + 1 == self.wanted
            if last and self.rules and self._shared_pattern():
                break
            searches = run_search(
                self.channels, self.lengths, self.settings, self.workers, self.left
            )
            for found in searches:
                if not self.rules:
                    refuse_flat(found)
                note = f"Searching {len(self.left):,} series for cluster {len(self.rules) + 1}."
                yield self._snapshot(note, 1 - 0.5 ** (len(self.rules) + found.progress))
            best = found.best
            if best is None or best.cut is None:
                reason = f"No u-shapelet divides {'the rest' if self.rules else 'these series'}."
                break
            # Gaps of different lengths are not comparable, so the first length stays.
            self.lengths = (best.length,)
            declined = bool(self.rules) and best.gap < _DECLINE * self.shapelets[0].gap
            if last and (declined or not self.rules):
                self._add(self._on_all(best), LARGEST_DISTANCE)
            elif declined and self.wanted is None:
                reason = f"Stopped when the gap fell to {best.gap:.2f}, under half of the first."
                break
            else:
                self._add(self._on_all(best), best.cut.threshold)
        if len(self.rules) != self.wanted and self.rules:
            self._place_remainder()
        yield self._snapshot(reason, 1.0)

    def conclude(self, last: ClusterSnapshot) -> Generator[ClusterSnapshot, None, ClusterSnapshot]:
        rules = [
            shape_rule(rule.cluster, shapelet, rule.threshold, self.data)
            for rule, shapelet in zip(self.rules, self.shapelets, strict=True)
        ]
        measured = tuple(shapelet.orderline for shapelet in self.shapelets)
        model, classes = Model.of(self.data, rules), Assignment.uniform(len(self.data))
        if rules:
            distances = np.nan_to_num(np.stack([*measured, 0 * measured[0]], axis=1), nan=1)
            distances -= distances.mean(axis=0)
            classes = classes._replace(places=distances @ np.linalg.svd(distances, False)[2][:2].T)
        # A rule that takes all that is left, or that earlier rules have cut into, explains little.
        explanations = list(self.rules)
        poor = [rule.cluster for rule in self.rules if rule.faithfulness < _FAITHFUL]
        if poor:
            explainer = Explainer(self.data, self.labels, self.settings.seed, self.workers)
            for found in explainer.explain(poor, self.lengths, ["shape"]):
                if found and found.faithfulness >= self.rules[found.cluster].faithfulness:
                    explanations[found.cluster] = found
                yield last
        return replace(
            last,
            note=f"{summary(self.labels, len(rules))} {last.note}" if rules else last.note,
            explanations=tuple(explanations),
            confidence=model.decide(classes, measured).confidence,
            places=classes.places,
            model=model,
            classes=classes,
            measured=measured,
            splits=tuple(self.rules),
        )

    def _place_remainder(self) -> None:
        if pattern := self._shared_pattern():
            shapelet, threshold = pattern
            self._add(shapelet, threshold if self.wanted is None else LARGEST_DISTANCE)
        elif self.wanted is not None:
            self._add(self.shapelets[-1], LARGEST_DISTANCE)

    def _add(self, shapelet: Shapelet, threshold: float) -> None:
        claimed = (self.labels == UNMATCHED) & (shapelet.orderline <= threshold)
        if claimed.any():
            self.labels = np.where(claimed, len(self.rules), self.labels)
            explanation = by_shapelet(len(self.rules), shapelet, threshold, self.data)
            self.rules.append(scored(explanation, self.labels))

    def _on_all(self, shapelet: Shapelet) -> Shapelet:
        """The shapelet with its cut as found, and its distances to the clustered series too."""
        whole = self._verify(shapelet.channel, shapelet.series, shapelet.start)
        return replace(shapelet, orderline=whole.orderline, positions=whole.positions)

    def _verify(self, channel: int, series: int, start: int) -> Shapelet:
        windows = Windows(self.channels[channel], self.lengths[0])
        return verify(windows, series, start, self.settings.balance, self.workers)

    def _shared_pattern(self) -> tuple[Shapelet, float] | None:
        """A pattern of the remainder's own, and its threshold.

        The remaining series must match it as closely as a cluster's members must match theirs,
        and some cluster must clearly lack it. Background fails: its patterns are everywhere.
        """
        rng = np.random.default_rng(self.settings.seed)
        groups = [np.flatnonzero(self.labels == k) for k in range(UNMATCHED, len(self.rules))]
        groups = [rng.permutation(group)[:_PATTERN_SAMPLE] for group in groups]
        loosest = max(rule.threshold for rule in self.rules)
        options = []
        for channel, signals in enumerate(self.channels):
            sources = Windows(signals, self.lengths[0], groups[0])
            if len(sources) < SMALLEST_SIDE:
                continue
            targets = Windows(signals, self.lengths[0], np.concatenate(groups))
            count = int(np.clip(_PATTERN_WORK / probe_work(targets), *_PATTERN_CANDIDATES))
            series, starts = draw_candidates(sources, count, rng)
            if not len(series):
                continue
            distances = probe_distances(targets, signals.cut(series, starts, targets.length))
            sides = [distances[:, self.labels[targets.series] == k] for k in range(-1, len(groups))]
            near_std = sides[0].std(axis=1)
            near = sides[0].mean(axis=1) + near_std
            for side in (side for side in sides[1:] if side.size):
                far = side.mean(axis=1) - side.std(axis=1)
                clear = (near <= loosest) & (far - near > near_std + side.std(axis=1))
                if clear.any():
                    i = np.argmax(np.where(clear, far - near, -1))
                    threshold = float(near[i] + far[i]) / 2
                    options.append((far[i] - near[i], threshold, channel, series[i], starts[i]))
        if not options:
            return None
        _, threshold, *place = max(options)
        return self._verify(*place), threshold

    def _snapshot(self, note: str, progress: float) -> ClusterSnapshot:
        found = tuple(self.rules)
        return ClusterSnapshot(
            self.labels,
            note,
            progress,
            "split",
            {},
            {"shape": 1.0},
            splits=found,
            explanations=found,
        )
