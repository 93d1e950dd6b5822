"""A fitted model: plain data that says how any series is assigned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from ushapelet.clustering.assignment import UNMATCHED, Assigner, Assignment, assign_in_chunks
from ushapelet.clustering.measures import Condition, Covariate, Shape
from ushapelet.dataset import Dataset, as_dataset
from ushapelet.discovery.results import Shapelet
from ushapelet.errors import InputError
from ushapelet.timebase import TimeBase, require_spacing
from ushapelet.workers import Workers


@dataclass(frozen=True, eq=False)
class Rule:
    """A series that meets `condition` is in `cluster`; surely so, `doubt` past its threshold."""

    cluster: int
    condition: Condition
    doubt: float


def shape_rule(cluster: int, shapelet: Shapelet, threshold: float, data: Dataset) -> Rule:
    cut = shapelet.cut
    doubt = (cut.far_mean - cut.near_mean) / 2 if cut else 0.1
    return Rule(cluster, Condition(Shape.of(shapelet, data), threshold), doubt)


@dataclass(frozen=True, eq=False)
class Model:
    """A series goes to the cluster of the first rule that it meets, and otherwise to `assigner`.

    targets   the cluster of each of the assigner's classes and, last, of a series in none of them
    names     of the clusters
    recipe, channels, time
              of the data that it was fitted to
    edits     the expert's changes: names of functions in `edits`, each with its arguments
    """

    rules: tuple[Rule, ...]
    assigner: Assigner | None
    targets: tuple[int, ...]
    names: tuple[str, ...]
    recipe: tuple[Mapping[str, Any], ...]
    channels: tuple[str, ...]
    time: TimeBase | None
    edits: tuple[tuple[str, Mapping[str, Any]], ...] = ()

    @classmethod
    def of(
        cls,
        data: Dataset,
        rules: Sequence[Rule] = (),
        assigner: Assigner | None = None,
        targets: Sequence[int] = (UNMATCHED,),
    ) -> "Model":
        count = 1 + max([*targets, *(rule.cluster for rule in rules)])
        names = tuple(f"Cluster {number + 1}" for number in range(count))
        return cls(
            tuple(rules),
            assigner,
            tuple(map(int, targets)),
            names,
            data.recipe,
            data.channels,
            data.time,
        )

    def prepare(self, data: Any) -> Dataset:
        """Another file's data, cut and cleaned as the model's own was."""
        from ushapelet import prepare

        return prepare.apply(as_dataset(data), self.recipe)

    def assign(self, data: Any, n_jobs: int | None = None) -> Assignment:
        """Labels, confidence and map places of prepared series of any length."""
        data, workers = self.checked(data), Workers.create(n_jobs)
        classes = Assignment.uniform(len(data))
        if self.assigner:
            classes = Assignment.join(list(assign_in_chunks(self.assigner, data, workers)))
        return self.decide(
            classes, [r.condition.measure.measure(data, workers) for r in self.rules]
        )

    def decide(self, classes: Assignment, measured: Sequence[np.ndarray]) -> Assignment:
        """From the assigner's classes and each rule's measure."""
        labels, confidence = np.array(self.targets)[classes.labels], classes.confidence
        places = classes.places
        for rule, values in zip(self.rules[::-1], measured[::-1], strict=True):
            holds = rule.condition.holds(values)
            sure = expit(
                4 * np.nan_to_num(abs(values - rule.condition.threshold) / rule.doubt, nan=9)
            )
            labels = np.where(holds, rule.cluster, labels)
            confidence = np.where(holds, sure, np.minimum(confidence, sure))
            if isinstance(rule.condition.measure, Covariate):  # so that the map shows its cluster
                beyond = np.nan_to_num(values - rule.condition.threshold) / rule.doubt
                places = np.column_stack([places[:, 0], beyond])
        return Assignment(labels, confidence, places)

    def checked(self, data: Any) -> Dataset:
        data = as_dataset(data)
        if len(data.channels) != len(self.channels):
            raise InputError(
                f"The model was fitted to {len(self.channels)} channel(s), and these series have "
                f"{len(data.channels)}. Give the same channels."
            )
        if data.lengths.max() < 2:
            raise InputError(
                "Each of these series has a single sample. Give series in the rows of a 2-D array."
            )
        if data.channels != self.channels and set(data.channels) == set(self.channels):
            raise InputError(
                f"The channels are in another order. Give: {', '.join(self.channels)}."
            )
        require_spacing(self.time, data.time)
        return data
