"""Each view proposes groupings, weighted by how cleanly they divide it, and a tally joins them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.special import xlogy

from ushapelet.clustering.axes import principal_axes, unit_rows
from ushapelet.clustering.consensus.linking import leaks, links
from ushapelet.clustering.consensus.views import View
from ushapelet.clustering.kmeans import kmeans
from ushapelet.metrics import adjusted_rand, contingency
from ushapelet.workers import serial_libraries

_SMOOTHING_STEPS = 4
# A little weight between all pairs keeps a stray handful of series from being a cluster.
_TELEPORT = 0.02
# No division counts as better than one that lacks this much of perfect.
_DOUBT = 0.05
_NEGLIGIBLE_WEIGHT = 0.02
# Three views of the raw values face two dozen of shape. With more say, idle levels begin to win.
_SAY_OF_VALUES = 2


class Ballot(NamedTuple):
    """A view's groupings, how clean each is, and how cleanly a normal cloud of its size divides."""

    aspect: str
    groupings: list[np.ndarray]
    cleanness: np.ndarray
    chance: float
    say: float

    @property
    def weights(self) -> np.ndarray:
        """Points along a line divide cleanly anywhere, so chance discounts a view."""
        return self.say * (1 + _DOUBT - self.chance) / (1 + _DOUBT - self.cleanness) ** 2


class Tally(NamedTuple):
    """The consensus, which has fewer clusters than asked for if too few series differ.

    agreement     the weighted mean adjusted Rand index between a grouping and the consensus
    view_weights  how much each view bears the consensus out
    aspects       each aspect's share of that
    leak          the share of neighbours that lie outside the cluster, in the leakiest cluster
    groupings, weights
                  the votes, whose weights add up to 1
    strength      their mean weight before that, which is the greater the cleaner they are
    """

    labels: np.ndarray
    agreement: float
    view_weights: np.ndarray
    aspects: dict[str, float]
    leak: float
    groupings: list[np.ndarray]
    weights: np.ndarray
    strength: float

    def support(self, labels: np.ndarray) -> float:
        """The agreement that `labels` would have."""
        return float(self.weights @ agreements(self.groupings, labels))


def agreements(groupings: Sequence[np.ndarray], labels: np.ndarray) -> np.ndarray:
    tables = (contingency(one, labels, (one.max() + 1, labels.max() + 1)) for one in groupings)
    return np.array([adjusted_rand(table) for table in tables])


@serial_libraries
def cast_votes(shared: tuple[int, int, bool], view: View) -> Ballot:
    """A unit of work: k-means on the points, and on the points smoothed over their neighbours.

    If thorough, also on the eigenvectors of the neighbour graph.
    """
    k, seed, thorough = shared
    rng, count = np.random.default_rng([seed, k]), len(view.points)
    graph = _graph(view.neighbours[:, : _reach(count, k)])
    embeddings = [view.points, _smoothed(view.points, graph)]
    if thorough and k < count - 1:
        embeddings.append(_eigenvectors(graph, k, rng))
    groupings = [kmeans(points, k, rng, 3 if thorough else 2) for points in embeddings]
    cloud = view.chance or view
    chance = cleanness(kmeans(cloud.points, k, rng, 1), cloud.neighbours, k)
    clean = np.array([cleanness(labels, view.neighbours, k) for labels in groupings])
    say = _SAY_OF_VALUES if view.plan.keys[0].measure in ("quantiles", "course") else 1
    return Ballot(view.plan.aspect, groupings, clean, chance, say)


def _reach(count: int, k: int) -> int:
    return max(3, int(1.2 * np.sqrt(count / k)))


def cleanness(labels: np.ndarray, neighbours: np.ndarray, k: int) -> float:
    """How much a series' cluster tells of its neighbours', from 0 to 1 (mutual information).

    It is 1 for clusters of equal size with no neighbour across them.
    """
    neighbours = neighbours[:, : max(3, min(len(labels) // (2 * k), 3 * _reach(len(labels), k)))]
    pairs = np.bincount((labels[:, np.newaxis] * k + labels[neighbours]).ravel(), minlength=k * k)
    joint = pairs.reshape(k, k) / pairs.sum()
    joint = (joint + joint.T) / 2
    shares = joint.sum(axis=1)
    return float((xlogy(joint, joint).sum() - 2 * xlogy(shares, shares).sum()) / np.log(k))


@serial_libraries
def tally(views: Sequence[View], ballots: Sequence[Ballot], k: int, seed: int) -> Tally:
    groupings = [labels for ballot in ballots for labels in ballot.groupings]
    weights = np.concatenate([ballot.weights for ballot in ballots])
    strength, weights = float(weights.mean()), weights / weights.sum()
    counted = np.flatnonzero(weights > _NEGLIGIBLE_WEIGHT * weights.max())
    columns = np.stack([groupings[i] + k * place for place, i in enumerate(counted)], axis=1)
    members = np.zeros((len(columns), k * len(counted)), np.float32)
    values = np.sqrt(weights[counted] / np.bincount(columns.ravel())[columns])
    np.put_along_axis(members, columns, values, axis=1)
    members -= members.mean(axis=0)
    points = unit_rows(members @ principal_axes(members, k))
    labels = kmeans(points, k, np.random.default_rng([seed, k]), 10)
    labels = np.unique(labels, return_inverse=True)[1]

    agreeing = agreements(groupings, labels)
    backing = weights * (np.maximum(agreeing, 0) ** 2 + 1e-3)
    backing = backing.reshape(len(ballots), -1).sum(axis=1)
    aspects = dict.fromkeys((ballot.aspect for ballot in ballots), 0.0)
    for ballot, share in zip(ballots, backing / backing.sum(), strict=True):
        aspects[ballot.aspect] += float(share)
    near = max(3, min(len(labels) // (2 * k), _reach(len(labels), k)))
    leak = float(leaks(links(views, backing, labels, near)).max())
    agreement = float(weights @ agreeing)
    return Tally(labels, agreement, backing, aspects, leak, groupings, weights, strength)


def _graph(neighbours: np.ndarray) -> sparse.csr_array:
    count, near = neighbours.shape
    links = (np.ones(count * near, np.float32), neighbours.ravel(), np.arange(count + 1) * near)
    graph = sparse.csr_array(links, (count, count))
    return graph + graph.T


def _smoothed(points: np.ndarray, graph: sparse.csr_array) -> np.ndarray:
    degrees = graph.sum(axis=1)[:, np.newaxis]
    for _ in range(_SMOOTHING_STEPS):
        points = graph @ points / degrees
    return unit_rows(points - points.mean(axis=0))


def _eigenvectors(graph: sparse.csr_array, k: int, rng: np.random.Generator) -> np.ndarray:
    count = graph.shape[0]
    teleport = _TELEPORT * float(graph.sum()) / count**2
    scale, links = (graph.sum(axis=1) + teleport * count) ** -0.5, graph.astype(float)

    def step(vector: np.ndarray) -> np.ndarray:
        vector = scale * vector.ravel()
        return scale * (links @ vector + teleport * vector.sum())

    operator = LinearOperator((count, count), step, dtype=float)
    return unit_rows(eigsh(operator, k, which="LA", tol=1e-3, v0=1 + rng.random(count), rng=rng)[1])
