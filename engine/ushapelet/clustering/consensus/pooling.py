"""Clusters of unequal size, from the votes on fewer, as many and more clusters taken together.

A large kind is whole in the coarser votes, and a small one apart in the finer.
"""

from collections.abc import Sequence

import numpy as np

from ushapelet.clustering.consensus.voting import Tally
from ushapelet.compiling import loop, summing_loop

# Of an equal share of the series. A smaller branch is strays, and joins the nearest cluster.
_LEAST_SHARE = 1 / 12
_FEWEST = 3


def pooled(tallies: Sequence[Tally], k: int) -> np.ndarray | None:
    """Average linkage of how often two series are parted. None if it has no `k` large branches."""
    # Slow to import, and a clustering by patterns or splits never comes here.
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    votes = np.stack([one for tally in tallies for one in tally.groupings], axis=1, dtype=np.int32)
    weights = np.concatenate([tally.weights * tally.strength for tally in tallies])
    parted = parting(votes, weights)
    tree, least = linkage(parted, "average"), max(_FEWEST, _LEAST_SHARE * len(votes) / k)
    for branches in range(k, 4 * k + 10):
        labels = fcluster(tree, branches, "maxclust") - 1
        sizes = np.bincount(labels)
        if np.count_nonzero(sizes >= least) >= k:
            kept = np.argsort(-sizes, kind="stable")[:k]
            shares = ((labels[:, np.newaxis] == kept) / sizes[kept]).astype(np.float32)
            return np.asarray((squareform(parted) @ shares).argmin(axis=1))
    return None


def parting(votes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each pair of rows, in SciPy's order, the share of the weight on which they differ."""
    parted = np.empty(len(votes) * (len(votes) - 1) // 2, np.float32)
    _part(votes, (weights / weights.sum()).astype(np.float32), parted)
    return parted


@loop
def _part(votes: np.ndarray, weights: np.ndarray, parted: np.ndarray) -> None:
    pair = 0
    for first in range(len(votes)):
        for second in range(first + 1, len(votes)):
            parted[pair] = _weight_against(votes[first], votes[second], weights)
            pair += 1


@summing_loop
def _weight_against(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> np.float32:
    total = np.float32(0)
    for vote in range(len(weights)):
        total += weights[vote] * np.float32(first[vote] != second[vote])
    return total
