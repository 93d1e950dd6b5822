"""Clusters of unequal size: finer ones, joined where they are each other's neighbours.

Votes favour clusters of like size, so they would sooner halve a large kind than set a small one
apart.
"""

from collections.abc import Sequence

import numpy as np

from ushapelet.clustering.consensus.views import View


def links(views: Sequence[View], weights: np.ndarray, labels: np.ndarray, near: int) -> np.ndarray:
    """(cluster, cluster): how many of the first's `near` nearest neighbours lie in the second."""
    k, total = labels.max() + 1, 0.0
    for view, weight in zip(views, weights, strict=True):
        pairs = labels[:, np.newaxis] * k + labels[view.neighbours[:, :near]]
        total += weight * np.bincount(pairs.ravel(), minlength=k * k)
    return np.reshape(total, (k, k))


def leaks(table: np.ndarray) -> np.ndarray:
    """For each cluster, the share of its links that lead out of it."""
    return 1 - table.diagonal() / table.sum(axis=1)


def joined(table: np.ndarray, k: int) -> np.ndarray:
    """For each cluster, which of `k` groups it falls in, by average linkage."""
    table, groups = table + table.T, np.arange(len(table))
    while len(table) > k:
        density = table / np.outer(table.sum(axis=1), table.sum(axis=1))
        np.fill_diagonal(density, -1)
        first, second = np.unravel_index(density.argmax(), density.shape)
        step = np.arange(len(table))
        step[second] = first
        step = np.unique(step, return_inverse=True)[1]
        members = np.eye(len(table) - 1)[step]
        table, groups = members.T @ table @ members, step[groups]
    return groups
