"""What a clustering reports. Everything here is immutable."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ushapelet.clustering.assignment import UNMATCHED, Assignment
from ushapelet.clustering.measures import Condition
from ushapelet.clustering.model import Model
from ushapelet.dataset import as_dataset
from ushapelet.discovery.results import Shapelet
from ushapelet.display import Displayed

__all__ = ["UNMATCHED", "ClusterSnapshot", "Explanation", "summary"]


@dataclass(frozen=True, eq=False)
class Explanation:
    """One to three conditions that set a cluster apart, and how faithfully they do.

    shapelet    the real subsequence that best marks the cluster, scored on the whole input
    threshold   the distance to it that best parts the cluster from the rest
    conditions  all of which must hold or, if `either`, any one
    shapelets   for each condition, its subsequence; None for one on a level or a covariate
    selected    for each series, whether it meets the conditions
    precision   the share of the selected series that are in the cluster
    recall      the share of the cluster that is selected
    """

    cluster: int
    shapelet: Shapelet | None
    threshold: float
    conditions: tuple[Condition, ...]
    shapelets: tuple[Shapelet | None, ...]
    either: bool
    selected: np.ndarray = field(repr=False)
    precision: float = 0.0
    recall: float = 0.0

    @property
    def faithfulness(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.precision * self.recall / max(self.precision + self.recall, 1e-12)

    def sentence(self, data: Any) -> str:
        """In the names and units of `data`, which is what was clustered."""
        data = as_dataset(data)
        phrases = [condition.phrase(data) for condition in self.conditions]
        text = (", or " if self.either else ", and ").join(phrases) or "nothing sets it apart"
        return f"{text[0].upper()}{text[1:]}."


@dataclass(frozen=True, eq=False)
class ClusterSnapshot(Displayed):
    """The state of a clustering. The last snapshot is the result; earlier labels are provisional.

    labels        0..k-1 for each series, and UNMATCHED for one that is in no cluster (yet)
    note          what is going on or, at the end, what was found and how, as a sentence or two
    progress      an estimate of the share of the work that is done; it never falls
    approach      "patterns", "consensus" or "split"; "" while undecided, or with no structure
    agreement     for each number of clusters tried, how well the views agree (0 to 1)
    aspects       the share that shape, level, timing and covariates had in the result
    splits        for "split": each split's own u-shapelet and threshold, in order
    explanations  one for each cluster, in order
    confidence    for each series, from 0.5 (a toss-up) to 1
    places        (series, 2): a map on which similar series lie together
    model         assigns any series as it assigned these
    previous      the result before the last edit

    The last five are complete only in the result. The fields after them serve the edits.
    """

    labels: np.ndarray
    note: str
    progress: float
    approach: str = ""
    agreement: Mapping[int, float] = field(default_factory=dict)
    aspects: Mapping[str, float] = field(default_factory=dict)
    splits: tuple[Explanation, ...] = ()
    explanations: tuple[Explanation, ...] = ()
    confidence: np.ndarray | None = None
    places: np.ndarray | None = None
    model: Model | None = None
    previous: "ClusterSnapshot | None" = field(default=None, repr=False)
    classes: Assignment | None = field(default=None, repr=False)
    measured: tuple[np.ndarray, ...] = field(default=(), repr=False)
    regroup: "Callable[[int | None], Iterator[ClusterSnapshot]] | None" = field(
        default=None, repr=False
    )

    @property
    def done(self) -> bool:
        return self.model is not None

    @property
    def n_clusters(self) -> int:
        return len(self.model.names) if self.model else int(self.labels.max()) + 1

    @property
    def names(self) -> tuple[str, ...]:
        numbered = tuple(f"Cluster {number + 1}" for number in range(self.n_clusters))
        return self.model.names if self.model else numbered


def summary(labels: np.ndarray, count: int) -> str:
    unmatched = np.count_nonzero(labels == UNMATCHED)
    clusters = f"{count} cluster{'s' * (count != 1)}"
    return f"{clusters}, and {unmatched:,} series unmatched." if unmatched else f"{clusters}."
