"""What a clustering reports. Everything here is immutable, plain data."""

from dataclasses import dataclass

import numpy as np

from ushapelet.discovery.results import Shapelet

UNMATCHED = -1


@dataclass(frozen=True, eq=False)
class Rule:
    """A series within `threshold` of `shapelet` belongs to `cluster`.

    The shapelet's `series`, `orderline` and `positions` refer to the whole input.
    """

    cluster: int
    shapelet: Shapelet
    threshold: float


@dataclass(frozen=True, eq=False)
class ClusterSnapshot:
    """The state of a clustering. The last snapshot is the result.

    labels    0..k-1 for each series, and UNMATCHED for one that no rule claims (yet)
    rules     in the order in which they are tried
    note      what is going on or, at the end, why the clustering stopped, as a sentence
    progress  an estimate of the share of the work that is done; it never falls
    """

    labels: np.ndarray
    rules: tuple[Rule, ...]
    note: str
    progress: float
    done: bool

    @property
    def n_clusters(self) -> int:
        return int(self.labels.max()) + 1
